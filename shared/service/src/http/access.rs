//! Who may call the routes that take or give data.

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use sha2::{Digest, Sha256};

use super::client::Shared;
use super::error::ApiError;

pub(super) async fn check(
    State(service): Shared,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let tokens = &service.settings.api_tokens;
    let headers = request.headers();
    let header = |name: &str| headers.get(name)?.to_str().ok();
    if tokens.is_empty() {
        // Any page that the user visits could otherwise post a form to their own machine.
        let is_foreign = matches!(header("sec-fetch-site"), Some("cross-site" | "same-site"));
        if is_foreign && !request.method().is_safe() {
            let message = "pages of other sites may not send jobs";
            return Err(ApiError::new(StatusCode::FORBIDDEN, message));
        }
    } else {
        let credentials = header("authorization").and_then(|value| value.split_once(' '));
        let bearer = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        // Comparing digests takes no longer for a near miss.
        let given = bearer.map(|(_, token)| Sha256::digest(token.trim()));
        if !tokens
            .iter()
            .any(|token| Some(Sha256::digest(token)) == given)
        {
            let message = "send a token of this service, as Authorization: Bearer <token>";
            return Err(ApiError::new(StatusCode::UNAUTHORIZED, message));
        }
    }
    Ok(next.run(request).await)
}
