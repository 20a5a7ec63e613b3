//! What all the routes that start a job have in common.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{FromRequest, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::json;

use super::access::{authorize, take_share};
use super::client::{Client, Shared};
use super::error::ApiError;
use super::form::Form;
use super::inputs::{GivenInput, outside_url};
use super::kinds::{self, Submission};
use crate::job::{JobId, Recipient};
use crate::request::{Request, Work};
use crate::{Lookups, NewJob, Service, Worker};

pub(super) fn routes(service: &Service) -> Router<Arc<Service>> {
    let mut router = Router::new();
    let names = service.commands.iter().map(|command| command.name);
    for name in names.chain(["extract"]) {
        let handler = move |service, client, request| submit(name, service, client, request);
        router = router.route(&format!("/{name}"), post(handler));
    }
    router
}

async fn submit(
    route: &str,
    State(service): Shared,
    client: Client,
    http: axum::extract::Request,
) -> Result<Response, ApiError> {
    check_room(&service).await?;
    let settings = &service.settings;
    let mut form = Form::from_request(http, &service).await?;
    let include_evaluated = form.flag("include_evaluated")?;
    let Submission { work, inputs } = match service.command(route) {
        Some(command) => kinds::command(command, &mut form, &service, &client).await?,
        None => kinds::extract(&mut form, &service, &client).await?,
    };
    let is_awaited = service.command(route).is_some_and(|it| it.is_awaited);
    let is_extract = matches!(work, Work::Extract(_));

    let mut request = Request::new(work, Vec::new());
    request.include_evaluated = include_evaluated.unwrap_or(settings.include_evaluated_default);
    if let Some(command) = service.command(route) {
        request.formats = kinds::formats(command, &mut form)?;
    }
    request.repo_url = form.text("snapshot_repo_url")?;
    request.user = client.user;
    authorize(
        &service,
        &request,
        inputs.iter().filter_map(GivenInput::snapshot_path),
    )?;
    let callback = outside_url(&mut form, "callback_url", settings)?;
    if callback.is_some() && !settings.callbacks_enabled {
        return Err(ApiError::invalid(
            "callback_url needs CALLBACKS_ENABLED on the service",
        ));
    }
    let password = form.text("password")?;
    // A hook's payload may say much else.
    if !(is_extract && form.is_json) {
        form.finish()?;
    }

    let id = JobId::random();
    take_share(
        &service,
        request.user.as_ref(),
        Some(id),
        inputs.iter().map(GivenInput::sent_bytes).sum(),
    )
    .await?;
    let (caller, base_url) = (client.caller, client.base_url);
    let notify = callback.map(|url| Recipient::Callback { url, base_url });
    // In a task of its own, so that a client who hangs up cannot stop it half-way.
    let accepting = tokio::spawn(async move {
        let accept = async {
            for (index, mut input) in inputs.into_iter().enumerate() {
                input.or_password(password.as_deref());
                request.inputs.push(input.store(&service, id, index).await?);
            }
            let new = NewJob {
                id,
                request,
                notify,
                caller,
            };
            service.accept(new).await
        };
        let accepted = accept.await;
        if accepted.is_err() {
            service.discard_inputs(id).await;
        } else if is_awaited {
            tokio::spawn(jump_the_queue(service, id));
        }
        accepted
    });
    accepting.await.map_err(anyhow::Error::from)??;
    Ok(accepted(id))
}

pub(super) async fn check_room(service: &Service) -> Result<(), ApiError> {
    let most = service.settings.max_queued_jobs;
    if service.queue.waiting().await? >= most {
        let message = format!("the queue is at MAX_QUEUED_JOBS ({most}); try again later");
        return Err(ApiError::new(StatusCode::TOO_MANY_REQUESTS, message));
    }
    Ok(())
}

pub(super) fn accepted(id: JobId) -> Response {
    let location = [(header::LOCATION, format!("/api/v1/jobs/{id}"))];
    let body = Json(json!({ "status": "accepted", "job_id": id }));
    (StatusCode::ACCEPTED, location, body).into_response()
}

/// Runs a job that a person waits for. It is in the queue as well, so nothing is lost if this fails.
pub(super) async fn jump_the_queue(service: Arc<Service>, id: JobId) {
    if let Lookups::Here(turns) = &service.lookups {
        let _turn = turns.acquire().await;
        let _ = service.handle(id, &Worker::default(), Duration::MAX).await;
    }
}
