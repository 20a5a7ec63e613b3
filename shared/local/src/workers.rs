//! Hands the queue's messages to the runner, and deletes what has expired.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use tokio::task::{self, JoinSet};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use xldiff_service::Service;
use xldiff_service::backend::{Blobs, JobRecords};

use crate::blobs::Files;
use crate::database::{Database, Message};

/// A new message wakes the workers at once, so this only guards against a change of the clock.
const LONGEST_SLEEP: Duration = Duration::from_secs(60);

/// Expiry is checked on reading too, so this only decides how soon the disk space comes back.
const SWEEP_INTERVAL: Duration = Duration::from_secs(60);

/// A job's files are stored before its record. Those that are still without one after this were left
/// by a crash.
const LONGEST_WITHOUT_RECORD: Duration = Duration::from_secs(3600);

/// So that a full disk does not fill the log as well.
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(2);

/// Returns when `stop` is cancelled and the running jobs have ended.
pub(crate) async fn run(service: &Arc<Service>, database: &Database, stop: &CancellationToken) {
    let most = service.settings.worker_concurrency;
    let mut running = JoinSet::new();
    let mut taken: HashMap<task::Id, i64> = HashMap::new();
    while !stop.is_cancelled() {
        let mut sleep_for = LONGEST_SLEEP;
        let messages = database.peek(most + 1).await.unwrap_or_else(|error| {
            tracing::error!("cannot read the queue: {error:#}");
            sleep_for = PAUSE_AFTER_ERROR;
            Vec::new()
        });
        for message in messages {
            if taken.len() == most || taken.values().any(|id| *id == message.id) {
                continue;
            }
            if let Ok(wait) = Timestamp::now().duration_until(message.due).try_into() {
                sleep_for = sleep_for.min(wait);
                break;
            }
            let id = message.id;
            let task = running.spawn(deliver(service.clone(), database.clone(), message));
            taken.insert(task.id(), id);
        }
        tokio::select! {
            Some(ended) = running.join_next_with_id() => {
                taken.remove(&ended.map_or_else(|panic| panic.id(), |(id, ())| id));
            }
            () = database.sent.notified() => {}
            () = sleep(sleep_for) => {}
            () = stop.cancelled() => {}
        }
    }
    while running.join_next().await.is_some() {}
}

async fn deliver(service: Arc<Service>, database: Database, message: Message) {
    let handled = async {
        service.handle(message.job, Duration::MAX).await?;
        database.delete_message(message.id).await
    };
    if let Err(error) = handled.await {
        tracing::error!(job_id = %message.job, "the job will be tried again: {error:#}");
        sleep(PAUSE_AFTER_ERROR).await;
    }
}

/// Never returns.
pub(crate) async fn sweep(service: &Service, database: &Database, files: &Files) {
    let ttl = service.settings.result_ttl;
    loop {
        if let Err(error) = sweep_once(database, files, ttl).await {
            tracing::error!("cannot delete what has expired: {error:#}");
        }
        sleep(ttl.min(SWEEP_INTERVAL)).await;
    }
}

async fn sweep_once(database: &Database, files: &Files, ttl: Duration) -> Result<()> {
    for id in database.delete_expired().await? {
        files.delete_job(id).await?;
    }
    for name in files
        .older_than("jobs", ttl.max(LONGEST_WITHOUT_RECORD))
        .await?
    {
        if let Ok(id) = name.parse()
            && database.get(id).await?.is_none()
        {
            files.delete_job(id).await?;
        }
    }
    for folder in ["uploads", "ssleep_forshots"] {
        for name in files.older_than(folder, ttl).await? {
            files.delete(&format!("{folder}/{name}")).await?;
        }
    }
    Ok(())
}
