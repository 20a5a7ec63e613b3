//! The web page. It holds no data, so it needs no token; its script calls the API as any client does.

use axum::Router;
use axum::http::header;
use axum::routing::get;

/// Links to blobs lead to S3 on AWS, so connections and frames cannot be held to this origin.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; \
                      connect-src *; frame-src *; base-uri 'none'; form-action 'none'; \
                      frame-ancestors 'none'";

struct File {
    path: &'static str,
    media_type: &'static str,
    content: &'static str,
}

const FILES: [File; 4] = [
    File {
        path: "/",
        media_type: "text/html",
        content: include_str!("page/index.html"),
    },
    File {
        path: "/page.css",
        media_type: "text/css",
        content: include_str!("page/page.css"),
    },
    File {
        path: "/page.js",
        media_type: "text/javascript",
        content: include_str!("page/page.js"),
    },
    File {
        path: "/api.js",
        media_type: "text/javascript",
        content: include_str!("page/api.js"),
    },
];

pub(super) fn routes() -> Router {
    let mut router = Router::new();
    for file in FILES {
        let headers = [
            (
                header::CONTENT_TYPE,
                format!("{}; charset=utf-8", file.media_type),
            ),
            (header::CONTENT_SECURITY_POLICY, POLICY.to_owned()),
        ];
        router = router.route(file.path, get((headers, file.content)));
    }
    router
}
