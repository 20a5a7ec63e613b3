//! The routes. `docs/automation/api.md` describes them for people, and `openapi.json` for programs.

mod access;
mod client;
mod error;
mod form;
mod inputs;
mod kinds;
mod lookup;
mod openapi;
mod page;
mod poll;
mod submit;
mod uploads;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use serde_json::json;

pub use client::Peer;
pub use error::ApiError;

use self::client::Shared;
use crate::{Service, VERSION};

/// `extra` holds a back end's own routes, which see to their own access.
pub fn router(service: Arc<Service>, extra: Router) -> Router {
    let guarded = submit::routes(&service)
        .route("/uploads", post(uploads::create))
        .route("/me", get(access::me))
        .route("/jobs/{job_id}", get(poll::job))
        .route("/snapshots/original", get(lookup::original))
        .route("/snapshots/download", get(lookup::download))
        .route("/snapshots/workbooks", get(lookup::workbooks))
        .route("/snapshots/versions", get(lookup::versions))
        .route_layer(middleware::from_fn_with_state(
            service.clone(),
            access::check,
        ));
    let api = guarded
        .route("/sign-in", get(access::sign_in))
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

async fn health() -> impl IntoResponse {
    Json(json!({ "status": "ok", "version": VERSION }))
}

async fn openapi(State(service): Shared) -> Result<impl IntoResponse, ApiError> {
    Ok(Json(openapi::document(&service.commands)?))
}
