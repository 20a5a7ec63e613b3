//! Accepting a job. When this returns, the job will end, whatever is killed afterwards.

use std::time::Duration;

use anyhow::Result;

use crate::job::{Failure, Job, JobId, Recipient};
use crate::request::{self, Request, Work};
use crate::{Service, VERSION};

/// Who sent a job, for the audit log.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub address: String,
    /// What a proxy, or the client itself, put in `X-Forwarded-For`.
    pub forwarded_for: Option<String>,
}

/// A job whose stored inputs are in place.
pub struct NewJob {
    pub id: JobId,
    pub request: Request,
    pub notify: Option<Recipient>,
    pub caller: Caller,
}

impl Service {
    /// Accepting the same id again starts nothing new.
    pub async fn accept(&self, new: NewJob) -> Result<()> {
        let request = serde_json::to_vec(&new.request)?;
        self.blobs.put(&new.id.key(request::BLOB), request).await?;
        let mut job = Job::new(new.id, new.request.work.kind(), new.notify.clone());
        job.owner = new.request.user().name;
        self.record(job, &new.caller, Some(&new.request)).await
    }

    /// Records a job that failed before it began, for a sender who gets no reply to learn it from.
    pub async fn refuse(
        &self,
        id: JobId,
        failure: Failure,
        notify: Recipient,
        caller: &Caller,
    ) -> Result<()> {
        let mut job = Job::new(id, "extract", Some(notify));
        job.end(Some(failure), self.settings.result_ttl);
        self.record(job, caller, None).await
    }

    /// Deletes what a job was sent: its workbooks, and the request with its passwords.
    pub(crate) async fn discard_inputs(&self, id: JobId) {
        let inputs = (0..self.most_inputs()).map(|index| id.input_key(index));
        for key in inputs.chain([id.key(request::BLOB)]) {
            self.discard(id, &key).await;
        }
    }

    pub(crate) async fn discard(&self, id: JobId, key: &str) {
        if let Err(error) = self.blobs.delete(key).await {
            tracing::warn!(job_id = %id, "{key} stays until it expires: {error:#}");
        }
    }

    async fn record(&self, job: Job, caller: &Caller, request: Option<&Request>) -> Result<()> {
        let is_new = self.jobs.create(&job).await?;
        // Even if it is not new: whoever made the record may have died before this line.
        self.queue.send(job.id, Duration::ZERO).await?;
        if is_new {
            let origin = request.and_then(|request| match &request.work {
                Work::Extract(extract) => Some(&extract.origin),
                _ => None,
            });
            tracing::info!(
                target: "audit",
                job_id = %job.id,
                job_type = job.kind,
                user = job.owner,
                paths = request.map(|it| it.paths().join(", ")).filter(|it| !it.is_empty()),
                uploader_ip = caller.address,
                forwarded_for = caller.forwarded_for,
                origin_repo = origin.and_then(|origin| origin.origin_repo.as_deref()),
                origin_path = origin.and_then(|origin| origin.origin_path.as_deref()),
                origin_commit = origin.and_then(|origin| origin.origin_commit.as_deref()),
                extractor_version = VERSION,
                "job accepted"
            );
        }
        Ok(())
    }
}
