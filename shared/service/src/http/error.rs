//! A refusal: a status and `{"error": "..."}`.

use std::fmt::Display;
use std::io;

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;

/// A response that is made from one has it among its extensions.
#[derive(Clone, Debug)]
pub struct ApiError {
    status: StatusCode,
    pub(super) message: String,
}

impl ApiError {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        let message = message.to_string();
        Self { status, message }
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn too_large(what: &str, limit: u64) -> Self {
        let message = format!("{what} is over MAX_UPLOAD_BYTES ({limit})");
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    }
}

/// Our own trouble. The log gets the cause, which may name paths and buckets.
impl From<anyhow::Error> for ApiError {
    fn from(error: anyhow::Error) -> Self {
        tracing::error!("a request failed: {error:#}");
        let mut causes = error
            .chain()
            .filter_map(|cause| cause.downcast_ref::<io::Error>());
        if causes.any(|cause| cause.kind() == io::ErrorKind::StorageFull) {
            let message = "the server's disk is full; nothing was accepted, so send it again later";
            return Self::new(StatusCode::INSUFFICIENT_STORAGE, message);
        }
        let message = "the server failed; its log has the cause";
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }
}

impl From<io::Error> for ApiError {
    fn from(error: io::Error) -> Self {
        anyhow::Error::from(error).into()
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(json!({ "error": self.message }))).into_response();
        response.extensions_mut().insert(self);
        let (name, value) = match response.status() {
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer"),
            StatusCode::TOO_MANY_REQUESTS
            | StatusCode::SERVICE_UNAVAILABLE
            | StatusCode::INSUFFICIENT_STORAGE => (header::RETRY_AFTER, "10"),
            _ => return response,
        };
        let value = HeaderValue::from_static(value);
        response.headers_mut().insert(name, value);
        response
    }
}
