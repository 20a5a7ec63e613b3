//! The job runner: leases, and what a message about a job leads to.
//!
//! Whoever begins something that may be cut short first sends a delayed message to look at the job
//! again. So no back end has to notice a dead worker, and a message can always be deleted once
//! [`Service::handle`] has returned.

mod announce;
mod answers;
mod attempt;
mod extract;
mod fetch;
mod hand_over;
mod notify;
mod outage;
mod repo;
mod work;
mod worker;

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::sync::watch;
use uuid::Uuid;
use xldiff_repo::OVERTIME;

pub(crate) use repo::archive_of;
pub use worker::{MOST_WAITING, Pool, Worker};

use work::Ending;

use crate::Service;
use crate::job::{FailureCode, Job, JobId, Lease, Stage, Status};

/// How often a running job's progress is stored.
const TICK: Duration = Duration::from_millis(500);

/// So that a lease outlasts one renewal that fails and another that is late.
const RENEWALS_PER_LEASE: u32 = 3;

impl Service {
    /// Does what the job needs next. Its work, and any overtime, ends within `time_left`. After an
    /// error the message must come again.
    pub async fn handle(&self, id: JobId, worker: &Worker, time_left: Duration) -> Result<()> {
        let holder = Uuid::new_v4();
        let other_queue = |job: &Job| worker.commit_queue.as_ref().filter(|_| job.handed_over);
        let take = |job: &mut Job| {
            let is_free =
                !job.has_ended() && job.lease_left().is_none() && other_queue(job).is_none();
            if is_free {
                job.status = Status::Running;
                if !job.handed_over {
                    job.stage = Stage::Fetching;
                }
                job.attempts += 1;
                job.started_at.get_or_insert_with(Timestamp::now);
                job.lease = Some(self.lease_for(holder));
            }
            is_free
        };
        let mut job = self.update(id, take).await?;
        if let Some(running) = job.take_if(|job| !job.has_ended()) {
            let look_again = running.lease_left();
            let queue = other_queue(&running).filter(|_| look_again.is_none());
            let queue = queue.unwrap_or(&self.queue);
            queue.send(id, look_again.unwrap_or_default()).await?;
            if running.is_held_by(holder) {
                let limit = time_left
                    .saturating_sub(OVERTIME)
                    .min(self.settings.timeout);
                job = self.run(&running, worker, holder, limit).await?;
            }
        }
        match job {
            Some(job) if job.has_ended() => self.notify(&job, worker).await,
            _ => Ok(()),
        }
    }

    /// Fails a job whose message no worker could handle.
    pub async fn abandon(&self, id: JobId) -> Result<()> {
        let failure = FailureCode::Internal.because(
            "no worker could take this job; send it again, and if that fails too, \
             ask the service's operator to read the worker's log",
        );
        let mut had_ended = false;
        let give_up = |job: &mut Job| {
            had_ended = job.has_ended();
            let is_free = !had_ended && job.lease_left().is_none();
            if is_free {
                let failure = match job.attempts {
                    0 => failure.clone(),
                    _ => self.with_doubt(job, failure.clone()),
                };
                job.end(Some(failure), self.settings.result_ttl);
            }
            is_free
        };
        match self.update(id, give_up).await? {
            Some(job) if !had_ended => {
                if job.has_ended() {
                    self.clear_up(&job).await;
                }
                let delay = job.lease_left().unwrap_or_default();
                self.queue.send(id, delay).await
            }
            _ => Ok(()),
        }
    }

    fn lease_for(&self, holder: Uuid) -> Lease {
        let until = Timestamp::now() + self.settings.lease;
        Lease { holder, until }
    }

    /// Returns the ended job, or `None` if it is now another worker's.
    async fn run(
        &self,
        job: &Job,
        worker: &Worker,
        holder: Uuid,
        limit: Duration,
    ) -> Result<Option<Job>> {
        let (progress, stage) = watch::channel(job.stage);
        let ending = tokio::select! {
            ending = self.attempt(job, worker, limit, &progress) => ending?,
            () = self.hold(job.id, holder, stage) => return Ok(None),
        };
        let result = match ending {
            Ending::Ended(result) => result,
            Ending::HandOver(queue) => {
                self.hand_over(job.id, holder, &*queue).await?;
                return Ok(None);
            }
            Ending::Postponed { is_in_doubt } => {
                // The lease runs out by itself, and a message is due by then. Only a push that may have
                // arrived counts as an attempt.
                let undo = |job: &mut Job| {
                    let is_undone = job.is_held_by(holder) && !is_in_doubt;
                    job.attempts -= u32::from(is_undone);
                    is_undone
                };
                return self.update(job.id, undo).await.map(|_| None);
            }
        };
        let finish = |job: &mut Job| {
            let is_ours = job.is_held_by(holder);
            if is_ours {
                job.end(result.clone().err(), self.settings.result_ttl);
            }
            is_ours
        };
        let job = self.update(job.id, finish).await?.filter(Job::has_ended);
        if let Some(job) = &job {
            self.clear_up(job).await;
        }
        Ok(job)
    }

    /// Renews the lease and stores the progress. Returns only if the lease is lost.
    async fn hold(&self, id: JobId, holder: Uuid, stage: watch::Receiver<Stage>) {
        let mut stored_stage = *stage.borrow();
        let mut renewed_at = Instant::now();
        loop {
            tokio::time::sleep(TICK).await;
            let now = *stage.borrow();
            let renewal_interval = self.settings.lease / RENEWALS_PER_LEASE;
            if now == stored_stage && renewed_at.elapsed() < renewal_interval {
                continue;
            }
            let renew = |job: &mut Job| {
                let is_ours = job.is_held_by(holder);
                if is_ours {
                    job.stage = now;
                    job.lease = Some(self.lease_for(holder));
                }
                is_ours
            };
            match self.update(id, renew).await {
                Ok(Some(job)) if job.is_held_by(holder) => {
                    stored_stage = now;
                    renewed_at = Instant::now();
                }
                Ok(_) => return,
                Err(error) => tracing::warn!(job_id = %id, "cannot renew the lease: {error:#}"),
            }
        }
    }

    /// Logs the job's end, and deletes its inputs and passwords.
    async fn clear_up(&self, job: &Job) {
        tracing::info!(
            target: "audit",
            job_id = %job.id,
            job_type = job.kind,
            user = job.owner,
            success = job.failure.is_none(),
            // Further lines, such as a contract's findings, may quote cells.
            error = job.failure.as_ref().and_then(|failure| failure.message.lines().next()),
            "job ended"
        );
        self.discard_inputs(job.id).await;
        if job.handed_over {
            self.discard(job.id, &job.id.key(hand_over::BLOB)).await;
        }
    }
}
