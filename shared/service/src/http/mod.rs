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
    id: Result<Path<String>, axum::extract::rejection::PathRejection>,
) -> Result<Json<JobView>, ApiError> {
    let unknown = || ApiError::new(StatusCode::NOT_FOUND, "no such job, or it has expired");
    let id = id.ok().and_then(|id| id.parse().ok()).ok_or_else(unknown)?;
    let job = service.job(id).await?.ok_or_else(unknown)?;
    Ok(Json(service.view(&job, Some(&client.base_url)).await?))
}

async fn health() -> impl IntoResponse {
    Json(json!({ "status": "ok", "version": VERSION }))
}

async fn openapi(State(service): Shared) -> Result<impl IntoResponse, ApiError> {
    Ok(Json(openapi::document(&service.commands)?))
}
