//! What the worker and the dead-letter function do with an SQS event.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use futures_util::future::{join_all, try_join_all};
use serde::Deserialize;
use xldiff_service::backend::Queue;
use xldiff_service::job::JobId;
use xldiff_service::{Service, Worker};

use crate::Backend;
use crate::queue::Sqs;

/// Kept back from Lambda's deadline, to record the job's end and clear up.
const MARGIN: Duration = Duration::from_secs(10);
/// Lambda brings ten messages at most. When commits queue up, a worker fetches this many more batches,
/// so that they share its push.
const MORE_BATCHES: usize = 2;

#[derive(Deserialize)]
pub struct SqsEvent {
    #[serde(rename = "Records")]
    records: Vec<Message>,
}

#[derive(Deserialize)]
struct Message {
    body: String,
    #[serde(default, rename = "eventSourceARN")]
    queue_arn: String,
}

impl SqsEvent {
    fn jobs(&self) -> impl Iterator<Item = JobId> {
        self.records.iter().filter_map(|it| job_in(&it.body))
    }
}

fn job_in(body: &str) -> Option<JobId> {
    body.parse()
        .inspect_err(|_| tracing::warn!("dropping a message that names no job"))
        .ok()
}

/// An error fails the invocation, so that SQS delivers its messages again.
pub async fn work(backend: &Backend, event: SqsEvent, deadline: SystemTime) -> Result<()> {
    // All of an event's messages come from one queue.
    let source = event.records.first().map_or("", |it| &it.queue_arn);
    let other_than_source = |queue: &Option<Arc<Sqs>>| {
        let other = queue.clone().filter(|queue| !queue.has_arn(source));
        other.map(|queue| queue as Arc<dyn Queue>)
    };
    let worker = Worker::handing_over(
        other_than_source(&backend.commit_queue),
        other_than_source(&backend.callback_queue),
    );
    let commits = backend.commit_queue.as_ref();
    let backlog = commits.filter(|queue| queue.has_arn(source) && event.records.len() > 1);
    let mut more = Vec::new();
    if let Some(queue) = backlog {
        for _ in 0..MORE_BATCHES {
            match queue.receive().await {
                Ok(messages) => more.extend(messages),
                Err(error) => tracing::warn!("this push is shared by fewer jobs: {error:#}"),
            }
        }
    }
    let jobs = event
        .jobs()
        .chain(more.iter().filter_map(|it| job_in(it.body()?)));
    let left = deadline.duration_since(SystemTime::now())?;
    let handle = |id| (backend.service).handle(id, &worker, left.saturating_sub(MARGIN));
    let results = join_all(jobs.map(handle)).await;
    results.into_iter().collect::<Result<()>>()?;
    if let Some(queue) = backlog {
        try_join_all(more.into_iter().map(|it| queue.delete(it))).await?;
    }
    Ok(())
}

pub async fn give_up(service: &Service, event: SqsEvent) -> Result<()> {
    for id in event.jobs() {
        service.abandon(id).await?;
    }
    Ok(())
}
