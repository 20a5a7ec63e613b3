//! The web page, from `web/`. It holds no data, so it needs no token; its script calls the API as any
//! client does.

use axum::Router;
use axum::http::header;
use axum::routing::get;
use base64::prelude::{BASE64_STANDARD, Engine};
use xldiff_report::{REPORT_FILES, WebFile, web_files};

/// Links to blobs lead to S3 on AWS, so connections cannot be held to this origin.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; \
                      connect-src *; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const SCRIPT: &str = "text/javascript; charset=utf-8";

const PAGE_FILES: &[WebFile] = web_files![
    "index.html",
    "page/page.css",
    "page/archive.js",
    "page/backend.js",
    "page/book.js",
    "page/cell.js",
    "page/compare.js",
    "page/comparison.js",
    "page/conflicts.js",
    "page/dialog.js",
    "page/drafts.js",
    "page/editing.js",
    "page/findings.js",
    "page/frame.js",
    "page/listing.js",
    "page/merge.js",
    "page/merging.js",
    "page/order.js",
    "page/page.js",
    "page/panels.js",
    "page/repo.js",
    "page/review.js",
    "page/sample.js",
    "page/sensitivity.js",
    "page/slots.js",
    "page/stored.js",
    "page/subject.js",
    "page/task.js",
    "page/trying.js",
    "page/verdict.js",
    "page/workbook.js",
    "server/account.js",
    "server/api.js",
    "server/start.js",
];

/// The script that `web/page/sample.js` loads. `scripts/build-page` writes the same for the static page.
fn sample_workbooks() -> String {
    let old = BASE64_STANDARD.encode(include_bytes!("../../../../fixtures/model-v1.xlsx"));
    let new = BASE64_STANDARD.encode(include_bytes!("../../../../fixtures/model-v2.xlsx"));
    format!(r#"export default {{ "model-v1.xlsx": "{old}", "model-v2.xlsx": "{new}" }};"#)
}

pub(super) fn routes() -> Router {
    let sample = async || ([(header::CONTENT_TYPE, SCRIPT)], sample_workbooks());
    let mut router = Router::new().route("/sample-workbooks.js", get(sample));
    for &(path, content) in PAGE_FILES.iter().chain(REPORT_FILES) {
        let (route, media_type) = match path.rsplit('.').next() {
            Some("html") => ("", "text/html; charset=utf-8"),
            Some("css") => (path, "text/css; charset=utf-8"),
            _ => (path, SCRIPT),
        };
        let headers = [
            (header::CONTENT_TYPE, media_type),
            (header::CONTENT_SECURITY_POLICY, POLICY),
        ];
        router = router.route(&format!("/{route}"), get((headers, content)));
    }
    router
}
