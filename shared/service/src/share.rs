//! Holds each user to their share of the queue and of storage.

use std::time::Duration;

use anyhow::Result;
use futures_util::future::try_join_all;
use jiff::Timestamp;

use crate::backend::Usage;
use crate::job::{Job, JobId};
use crate::service::Service;
use crate::users::User;

/// A job is counted before its record is made. One that has none after this was never accepted, or has expired.
const TIME_TO_ACCEPT: Duration = Duration::from_secs(5 * 60);

/// Bytes that expire within such a part of their lifetime are counted together, so a record stays small.
const STEPS: u32 = 50;

impl Service {
    /// Counts a job and some bytes to the user, or else says which share is used up.
    pub(crate) async fn admit(
        &self,
        user: &User,
        job: Option<JobId>,
        bytes: u64,
    ) -> Result<Result<(), String>> {
        let (most_jobs, most_bytes) = (
            self.settings.max_jobs_per_user,
            self.settings.max_bytes_per_user,
        );
        loop {
            let mut usage = self.usage_of(user).await?;
            if job.is_some() && usage.jobs.len() >= most_jobs {
                usage.jobs = self.without_ended(usage.jobs).await?;
                if usage.jobs.len() >= most_jobs {
                    return Ok(Err(format!(
                        "you have MAX_JOBS_PER_USER ({most_jobs}) jobs that have not ended; try again later"
                    )));
                }
            }
            if usage
                .stored
                .iter()
                .fold(bytes, |sum, it| sum.saturating_add(it.1))
                > most_bytes
            {
                return Ok(Err(format!(
                    "your files and results would be over MAX_BYTES_PER_USER ({most_bytes}); try again when some have expired"
                )));
            }
            usage.jobs.extend(job.map(|id| (id, Timestamp::now())));
            if self.store_usage(user, usage, bytes).await? {
                return Ok(Ok(()));
            }
        }
    }

    /// Counts bytes that are stored already.
    pub(crate) async fn charge(&self, user: &User, bytes: u64) -> Result<()> {
        while !self
            .store_usage(user, self.usage_of(user).await?, bytes)
            .await?
        {}
        Ok(())
    }

    async fn usage_of(&self, user: &User) -> Result<Usage> {
        let mut usage = self
            .usages
            .get(user.name.as_deref().unwrap_or_default())
            .await?
            .unwrap_or_default();
        usage.stored.retain(|it| it.0 > Timestamp::now());
        Ok(usage)
    }

    async fn store_usage(&self, user: &User, mut usage: Usage, bytes: u64) -> Result<bool> {
        let lifetime = self.settings.result_ttl;
        let expiry = Timestamp::now() + lifetime;
        match usage.stored.last_mut().filter(|last| last.0 >= expiry) {
            Some(last) => last.1 += bytes,
            None => usage.stored.push((expiry + lifetime / STEPS, bytes)),
        }
        usage.revision += 1;
        self.usages
            .replace(user.name.as_deref().unwrap_or_default(), &usage)
            .await
    }

    async fn without_ended(
        &self,
        jobs: Vec<(JobId, Timestamp)>,
    ) -> Result<Vec<(JobId, Timestamp)>> {
        let records = try_join_all(jobs.iter().map(|it| self.job(it.0))).await?;
        let is_open = |counted_at: Timestamp, record: &Option<Job>| match record {
            Some(job) => !job.has_ended(),
            None => Timestamp::now() < counted_at + TIME_TO_ACCEPT.min(self.settings.result_ttl),
        };
        Ok(jobs
            .into_iter()
            .zip(records)
            .filter(|((_, at), record)| is_open(*at, record))
            .map(|it| it.0)
            .collect())
    }
}
