//! A job as clients see it.

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Serialize;

use crate::Service;
use crate::job::{FailureCode, Job, JobId, Stage, Status};
use crate::outcome::{BLOB, Fields, Outcome};

/// The body of `GET /jobs/{id}`, and of a callback.
#[derive(Serialize)]
pub(crate) struct JobView {
    job_id: JobId,
    status: Status,
    #[serde(rename = "type")]
    kind: String,
    progress: u8,
    stage: Stage,
    created_at: Timestamp,
    started_at: Option<Timestamp>,
    completed_at: Option<Timestamp>,
    expires_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Fields>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error_code: Option<FailureCode>,
}

impl Service {
    pub(crate) async fn outcome(&self, id: JobId) -> Result<Outcome> {
        let json = self.blobs.get(&id.key(BLOB)).await?;
        let json = json.with_context(|| format!("the result of job {id} is gone"))?;
        Ok(serde_json::from_slice(&json)?)
    }

    /// Without `base_url`, the result has no links.
    pub(crate) async fn view(&self, job: &Job, base_url: Option<&str>) -> Result<JobView> {
        let mut result = None;
        if job.status == Status::Success {
            let mut outcome = self.outcome(job.id).await?;
            for (field, download) in std::mem::take(&mut outcome.links) {
                if let Some(base_url) = base_url {
                    outcome.set(
                        &field,
                        &self.blobs.download_link(&download, base_url).await?,
                    )?;
                }
            }
            result = Some(outcome.fields);
        }
        let second = |time: Timestamp| Timestamp::from_second(time.as_second()).unwrap_or(time);
        Ok(JobView {
            job_id: job.id,
            status: job.status,
            kind: job.kind.clone(),
            progress: job.stage.percent(),
            stage: job.stage,
            created_at: second(job.created_at),
            started_at: job.started_at.map(second),
            completed_at: job.completed_at.map(second),
            expires_at: job.has_ended().then(|| second(job.expires_at)),
            result,
            error: job.failure.as_ref().map(|failure| failure.message.clone()),
            error_code: job.failure.as_ref().map(|failure| failure.code),
        })
    }
}
