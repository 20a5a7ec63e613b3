//! The web page, from `web/`. It holds no data, so it needs no token; its script calls the API as any
//! client does.

use axum::Router;
use axum::http::header;
use axum::routing::get;
use xldiff_report::{REPORT_FILES, WebFile, web_files};

/// Links to blobs lead to S3 on AWS, so connections cannot be held to this origin.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; \
                      connect-src *; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const PAGE_FILES: &[WebFile] = web_files![
    "index.html",
    "page/page.css",
    "page/backend.js",
    "page/book.js",
    "page/cell.js",
    "page/compare.js",
    "page/comparison.js",
    "page/conflicts.js",
    "page/listing.js",
    "page/merge.js",
    "page/page.js",
    "page/panels.js",
    "page/repo.js",
    "page/slots.js",
    "page/task.js",
    "page/workbook.js",
    "server/api.js",
    "server/start.js",
];

pub(super) fn routes() -> Router {
    let mut router = Router::new();
    for &(path, content) in PAGE_FILES.iter().chain(REPORT_FILES) {
        let (route, media_type) = match path.rsplit('.').next() {
            Some("html") => ("", "text/html; charset=utf-8"),
            Some("css") => (path, "text/css; charset=utf-8"),
            _ => (path, "text/javascript; charset=utf-8"),
        };
        let headers = [
            (header::CONTENT_TYPE, media_type),
            (header::CONTENT_SECURITY_POLICY, POLICY),
        ];
        router = router.route(&format!("/{route}"), get((headers, content)));
    }
    router
}
