//! The routes. `docs/api.md` describes them for people, and `openapi.json` for programs.

mod access;
mod client;
mod error;
mod form;
mod inputs;
mod kinds;
mod lookup;
mod openapi;
mod page;
mod submit;
mod uploads;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use serde_json::json;
use std::time::Duration;
use tokio::time::Instant;

pub use client::Peer;
pub use error::ApiError;

use self::client::{Client, Shared};
use crate::view::JobView;
use crate::{Service, VERSION};

/// `extra` holds a back end's own routes, which see to their own access.
pub fn router(service: Arc<Service>, extra: Router) -> Router {
    let guarded = submit::routes(&service)
        .route("/uploads", post(uploads::create))
        .route("/jobs/{job_id}", get(job))
        .route("/snapshots/download", get(lookup::download))
        .route("/snapshots/workbooks", get(lookup::workbooks))
        .route("/snapshots/versions", get(lookup::versions))
        .route_layer(middleware::from_fn_with_state(
            service.clone(),
            access::check,
        ));
    let api = guarded
        .route("/health", get(health))
        .route("/openapi.json", get(openapi));
    Router::new()
        .nest("/api/v1", api)
        .with_state(service)
        .merge(page::routes())
        .merge(extra)
        .fallback(async || ApiError::new(StatusCode::NOT_FOUND, "there is no such route"))
        .method_not_allowed_fallback(async || {
            ApiError::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "this route takes another method",
            )
        })
        // The form has limits of its own, and names them when it refuses.
        .layer(DefaultBodyLimit::disable())
        .layer(middleware::map_response(private))
}

async fn private(mut response: Response) -> Response {
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
    ] {
        let value = HeaderValue::from_static(value);
        response.headers_mut().insert(name, value);
    }
    response
}

async fn job(
    State(service): Shared,
    client: Client,
    headers: axum::http::HeaderMap,
    id: Result<Path<String>, axum::extract::rejection::PathRejection>,
) -> Result<Json<JobView>, ApiError> {
    let unknown = || ApiError::new(StatusCode::NOT_FOUND, "no such job, or it has expired");
    let id = id.ok().and_then(|id| id.parse().ok()).ok_or_else(unknown)?;
    let deadline = Instant::now() + wished_wait(&headers).unwrap_or_default().min(LONGEST_WAIT);
    let mut pause = Duration::from_millis(20);
    loop {
        let job = service.job(id).await?.ok_or_else(unknown)?;
        if matches!(
            job.status,
            crate::job::Status::Success | crate::job::Status::Failed
        ) || Instant::now() >= deadline
        {
            return Ok(Json(service.view(&job, Some(&client.base_url)).await?));
        }
        tokio::time::sleep_until(deadline.min(Instant::now() + pause)).await;
        pause = (2 * pause).min(Duration::from_millis(500));
    }
}

/// API Gateway ends a request after 30 seconds.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

/// Reads `Prefer: wait=10` (RFC 7240, 4.3). A preference that cannot be read is passed over.
fn wished_wait(headers: &axum::http::HeaderMap) -> Option<Duration> {
    let preferences = headers
        .get_all("prefer")
        .iter()
        .filter_map(|it| it.to_str().ok())
        .flat_map(|it| it.split(','));
    let mut pairs = preferences.filter_map(|it| it.split(';').next()?.split_once('='));
    let (_, seconds) = pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case("wait"))?;
    seconds
        .trim()
        .trim_matches('"')
        .parse()
        .ok()
        .map(Duration::from_secs)
}

async fn health() -> impl IntoResponse {
    Json(json!({ "status": "ok", "version": VERSION }))
}

async fn openapi(State(service): Shared) -> Result<impl IntoResponse, ApiError> {
    Ok(Json(openapi::document(&service.commands)?))
}
