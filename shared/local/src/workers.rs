//! Hands the queue's messages to the runner, and deletes what has expired.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use tokio::task::{self, JoinError, JoinSet};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use xldiff_service::backend::{Blobs, JobRecords};
use xldiff_service::{MOST_WAITING, Pool, Service, Worker};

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

/// While the Snapshot Repo is down, further extracts stay in the queue. That leaves half of the waiting
/// room for callbacks and lookups.
const MOST_EXTRACTS: usize = MOST_WAITING / 2;

/// Returns when `stop` is cancelled and the running jobs have ended.
pub(crate) async fn run(service: &Arc<Service>, database: &Database, stop: &CancellationToken) {
    let workers = service.settings.worker_concurrency;
    let pool = Pool::new(workers);
    let mut running = JoinSet::new();
    let mut taken: HashMap<task::Id, Message> = HashMap::new();
    while let Some(worker) = stop.run_until_cancelled(pool.worker()).await {
        while let Some(ended) = running.try_join_next_with_id() {
            taken.remove(&id_of(ended));
        }
        let extracts = taken.values().filter(|it| it.starts_extract).count();
        let passed_over = taken.values().map(|message| message.id).collect();
        let next = database.peek(passed_over, extracts < MOST_EXTRACTS.max(workers));
        let sleep_for = match next.await {
            Ok(Some(message)) => match Timestamp::now().duration_until(message.due).try_into() {
                Ok(wait) => LONGEST_SLEEP.min(wait),
                Err(_) => {
                    let delivery = deliver(service.clone(), database.clone(), message, worker);
                    taken.insert(running.spawn(delivery).id(), message);
                    continue;
                }
            },
            Ok(None) => LONGEST_SLEEP,
            Err(error) => {
                tracing::error!("cannot read the queue: {error:#}");
                PAUSE_AFTER_ERROR
            }
        };
        drop(worker);
        tokio::select! {
            Some(ended) = running.join_next_with_id() => {
                taken.remove(&id_of(ended));
            }
            () = database.sent.notified() => {}
            () = sleep(sleep_for) => {}
            () = stop.cancelled() => {}
        }
    }
    while running.join_next().await.is_some() {}
}

fn id_of(ended: Result<(task::Id, ()), JoinError>) -> task::Id {
    ended.map_or_else(|panic| panic.id(), |(id, ())| id)
}

async fn deliver(service: Arc<Service>, database: Database, message: Message, worker: Worker) {
    let handled = async {
        service.handle(message.job, &worker, Duration::MAX).await?;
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
    for folder in ["uploads", "snapshots"] {
        for name in files.older_than(folder, ttl).await? {
            files.delete(&format!("{folder}/{name}")).await?;
        }
    }
    Ok(())
}
