//! The routes that read the Snapshot Repo. Each is a job that the request waits for.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::access::{authorize, take_share};
use super::client::{Client, Shared};
use super::error::ApiError;
use super::form::Form;
use super::submit::{accepted, check_room, jump_the_queue};
use crate::job::{FailureCode, Job, JobId};
use crate::request::{Request, Work};
use crate::runner::archive_of;
use crate::{NewJob, Service};

/// Between looks at the job. Most lookups end within milliseconds, and a slow one should cost few reads.
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

/// More than this does not fit in a Lambda's answer.
const MOST_INLINE: u64 = 3 << 20;

pub(super) async fn download(
    State(service): Shared,
    client: Client,
    mut form: Form,
) -> Result<Response, ApiError> {
    let path = form.repo_path("path")?;
    look_up(service, client, form, Work::Download { path }).await
}

pub(super) async fn original(
    State(service): Shared,
    client: Client,
    mut form: Form,
) -> Result<Response, ApiError> {
    let path = form.repo_path("path")?;
    look_up(service, client, form, Work::Original { path }).await
}

pub(super) async fn workbooks(
    State(service): Shared,
    client: Client,
    form: Form,
) -> Result<Response, ApiError> {
    look_up(service, client, form, Work::Workbooks).await
}

pub(super) async fn versions(
    State(service): Shared,
    client: Client,
    mut form: Form,
) -> Result<Response, ApiError> {
    let workbook = form.repo_path("workbook")?;
    look_up(service, client, form, Work::Versions { workbook }).await
}

async fn look_up(
    service: Arc<Service>,
    client: Client,
    mut form: Form,
    work: Work,
) -> Result<Response, ApiError> {
    let deadline = Instant::now() + service.settings.lookup_wait;
    let mut request = Request::new(work, Vec::new());
    request.repo_url = form.text("snapshot_repo_url")?;
    request.user = client.user;
    form.finish()?;
    authorize(&service, &request, std::iter::empty())?;
    let remote = service.settings.remote(request.repo_url.as_deref());
    let remote = remote.map_err(ApiError::invalid)?;
    if let Work::Download { path } = &request.work {
        let stored = archive_of(&remote, path);
        if service.fresh_blob(&stored.key).await?.is_some() {
            let user = request.user().name;
            tracing::info!(target: "audit", user, uploader_ip = client.caller.address, path = path.as_str(), "snapshot downloaded");
            return Ok(service.blobs.respond(&stored).await?);
        }
    }

    check_room(&service).await?;
    let (id, caller) = (JobId::random(), client.caller);
    take_share(&service, request.user.as_ref(), Some(id), 0).await?;
    let new = NewJob {
        id,
        request,
        notify: None,
        caller,
    };
    service.accept(new).await?;
    tokio::spawn(jump_the_queue(Arc::clone(&service), id));
    let mut pause = FIRST_PAUSE;
    while Instant::now() + pause < deadline {
        tokio::time::sleep(pause).await;
        pause = pause.mul_f32(1.5).min(LONGEST_PAUSE);
        if let Some(job) = service.job(id).await?.filter(Job::has_ended) {
            return answer(&service, job).await;
        }
    }
    Ok(([(header::RETRY_AFTER, "5")], accepted(id)).into_response())
}

async fn answer(service: &Service, job: Job) -> Result<Response, ApiError> {
    if let Some(failure) = job.failure {
        let status = match failure.code {
            FailureCode::NotFound => StatusCode::NOT_FOUND,
            FailureCode::InvalidInput => StatusCode::BAD_REQUEST,
            FailureCode::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::BAD_GATEWAY,
        };
        return Err(ApiError::new(status, failure));
    }
    let links = service.outcome(job.id).await?.links;
    let file = links
        .into_values()
        .next()
        .context("a lookup left no file")?;
    // A list is sent as it is where it can be, so that `curl` needs no `-L`.
    let stat = service.blobs.stat(&file.key).await?;
    if file.key.ends_with(".json") && stat.is_some_and(|stat| stat.size <= MOST_INLINE) {
        let json = service.blobs.get(&file.key).await?.unwrap_or_default();
        return Ok(([(header::CONTENT_TYPE, file.content_type())], json).into_response());
    }
    Ok(service.blobs.respond(&file).await?)
}
