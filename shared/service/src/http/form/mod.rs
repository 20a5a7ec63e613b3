//! Reads a request's fields from its query or its body, which may be multipart, JSON or a plain form.

mod fields;
mod multipart;

use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use axum::http::header;

pub(super) use fields::{Form, SentFile};

use self::fields::{MAX_TEXT_BYTES, too_much_text, unreadable};
use super::error::ApiError;
use crate::Service;

impl FromRequest<Arc<Service>> for Form {
    type Rejection = ApiError;

    async fn from_request(request: Request, service: &Arc<Service>) -> Result<Self, ApiError> {
        if request.method().is_safe() {
            return Self::from_query(request.uri().query().unwrap_or_default().as_bytes());
        }
        let headers = request.headers();
        let header = |name| headers.get(name)?.to_str().ok();
        let content_type = header(header::CONTENT_TYPE)
            .unwrap_or_default()
            .to_lowercase();
        if content_type.starts_with("multipart/") {
            return multipart::read(request, service).await;
        }
        let body = axum::body::to_bytes(request.into_body(), MAX_TEXT_BYTES).await;
        let body = body.map_err(|error| match error.into_inner() {
            cause if cause.is::<http_body_util::LengthLimitError>() => too_much_text(),
            cause => unreadable(cause),
        })?;
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
        // `curl -d '{...}'` calls its JSON a form.
        if content_type.contains("json") || body.trim_ascii_start().starts_with(b"{") {
            Self::from_json(body, "the body")
        } else if body.is_empty() || content_type.starts_with("application/x-www-form") {
            Self::from_query(body)
        } else {
            Err(ApiError::invalid(
                "send multipart/form-data or application/json",
            ))
        }
    }
}
