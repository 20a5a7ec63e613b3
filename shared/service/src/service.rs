//! The service's parts, and the reading and changing of its job records.

use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use tokio::sync::Semaphore;
use xldiff_ops::{AnyCommand, Recording};
use xldiff_snapshot::folder::Scratch;

use crate::backend::{Blobs, JobRecords, Queue, Stat, Usages};
use crate::job::{Failure, Job, JobId};
use crate::request::Call;
use crate::settings::Settings;

pub struct Service {
    pub settings: Settings,
    /// Each has a route of its name.
    pub commands: Vec<AnyCommand>,
    pub blobs: Arc<dyn Blobs>,
    pub jobs: Arc<dyn JobRecords>,
    pub queue: Arc<dyn Queue>,
    pub usages: Arc<dyn Usages>,
    /// Where those who dropped a file find its outcome.
    pub outbox: Option<Arc<dyn Blobs>>,
    pub scratch: Scratch,
    pub lookups: Lookups,
}

/// Who reads the Snapshot Repo for a `GET` that waits for the answer.
pub enum Lookups {
    /// The process that serves the route, ahead of the queue and this many at a time.
    Here(Semaphore),
    /// A worker, because the API holds no git credential.
    Worker,
}

impl Service {
    /// Expiry is checked here, since a back end may take days to delete.
    pub(crate) async fn job(&self, id: JobId) -> Result<Option<Job>> {
        let job = self.jobs.get(id).await?;
        Ok(job.filter(|job| job.expires_at > Timestamp::now()))
    }

    /// Applies `change` to the newest record and stores that, unless `change` returns false.
    /// Returns the record as it then stands.
    pub(crate) async fn update(
        &self,
        id: JobId,
        mut change: impl FnMut(&mut Job) -> bool,
    ) -> Result<Option<Job>> {
        while let Some(mut job) = self.job(id).await? {
            if !change(&mut job) {
                return Ok(Some(job));
            }
            job.revision += 1;
            if self.jobs.replace(&job).await? {
                return Ok(Some(job));
            }
        }
        Ok(None)
    }

    pub(crate) fn command(&self, name: &str) -> Option<&AnyCommand> {
        self.commands.iter().find(|command| command.name == name)
    }

    /// What a call puts on a workbook's record.
    pub(crate) fn recording(&self, call: &Call) -> Option<Recording> {
        self.command(&call.name)?.recording(&call.options)
    }

    /// For the failure of a job that earlier workers had, where the Snapshot Repo was not asked.
    pub(crate) fn with_doubt(&self, job: &Job, mut failure: Failure) -> Failure {
        let may_commit = self
            .command(&job.kind)
            .map_or(job.kind == "extract", |it| it.may_record);
        let doubt = xldiff_repo::in_doubt(&job.id.to_string());
        if may_commit && !failure.message.ends_with(&doubt) {
            failure.message += &format!("; {doubt}");
        }
        failure
    }

    /// The greatest number of workbooks that one request can have. `extract` takes one.
    pub(crate) fn most_inputs(&self) -> usize {
        let counts = self.commands.iter().map(|it| it.inputs.workbooks().len());
        counts.fold(1, usize::max)
    }

    /// A blob that belongs to no job, unless it has expired.
    pub(crate) async fn fresh_blob(&self, key: &str) -> Result<Option<Stat>> {
        let stat = self.blobs.stat(key).await?;
        Ok(stat.filter(|stat| stat.modified + self.settings.result_ttl > Timestamp::now()))
    }
}
