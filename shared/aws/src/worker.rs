//! What the worker and the dead-letter function do with an SQS event.

use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::Deserialize;
use xldiff_service::Service;
use xldiff_service::job::JobId;

/// Kept back from Lambda's deadline, to record the job's end and clear up.
const MARGIN: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
pub struct SqsEvent {
    #[serde(rename = "Records")]
    records: Vec<Message>,
}

#[derive(Deserialize)]
struct Message {
    body: String,
}

impl SqsEvent {
    fn jobs(&self) -> impl Iterator<Item = JobId> {
        self.records.iter().filter_map(|message| {
            let parsed = message.body.parse();
            parsed
                .inspect_err(|_| tracing::warn!("dropping a message that names no job"))
                .ok()
        })
    }
}

/// An error fails the invocation, so that SQS delivers the message again.
pub async fn work(service: &Service, event: SqsEvent, deadline: SystemTime) -> Result<()> {
    for id in event.jobs() {
        let left = deadline.duration_since(SystemTime::now())?;
        service.handle(id, left.saturating_sub(MARGIN)).await?;
    }
    Ok(())
}

pub async fn give_up(service: &Service, event: SqsEvent) -> Result<()> {
    for id in event.jobs() {
        service.abandon(id).await?;
    }
    Ok(())
}
