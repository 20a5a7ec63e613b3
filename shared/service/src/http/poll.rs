//! The route that gives a job's status. Someone else's job is as if it were not there.

use std::time::Duration;

use axum::Json;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use tokio::time::Instant;

use super::client::{Client, Shared};
use super::error::ApiError;
use crate::view::JobView;

pub(super) async fn job(
    State(service): Shared,
    client: Client,
    headers: HeaderMap,
    id: Result<Path<String>, PathRejection>,
) -> Result<Json<JobView>, ApiError> {
    let unknown = || ApiError::new(StatusCode::NOT_FOUND, "no such job, or it has expired");
    let id = id.ok().and_then(|id| id.parse().ok()).ok_or_else(unknown)?;
    let deadline = Instant::now() + wished_wait(&headers).unwrap_or_default().min(LONGEST_WAIT);
    let mut pause = Duration::from_millis(20);
    loop {
        let job = service
            .job(id)
            .await?
            .filter(|it| it.owner.as_deref() == client.name());
        let job = job.ok_or_else(unknown)?;
        if job.has_ended() || Instant::now() >= deadline {
            return Ok(Json(service.view(&job, Some(&client.base_url)).await?));
        }
        tokio::time::sleep_until(deadline.min(Instant::now() + pause)).await;
        pause = (2 * pause).min(Duration::from_millis(500));
    }
}

/// API Gateway ends a request after 30 seconds.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

/// Reads `Prefer: wait=10` (RFC 7240, 4.3). A preference that cannot be read is passed over.
fn wished_wait(headers: &HeaderMap) -> Option<Duration> {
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
