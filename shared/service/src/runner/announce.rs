//! Tells `APPROVAL_CALLBACK_URL` that a version waits, or is decided.
//!
//! The news is stored as a job that has ended, so it is signed, sent and sent again as any callback is.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::json;
use url::Url;
use xldiff_history::approval::{Actor, Verdict};
use xldiff_history::record::{RecordedVersion, State, WorkbookRecord};
use xldiff_history::status::WorkbookStatus;

use super::attempt::Attempt;
use crate::job::{Failure, FailureCode, Job, JobId, Recipient};
use crate::outcome::{BLOB, Outcome};

const WAITING: &str = "version_waiting";
const DECIDED: &str = "version_decided";
pub(super) const EVENTS: [&str; 2] = [WAITING, DECIDED];

/// What is told of a version. A file that was put back has its hash a second time.
fn standings(versions: &[RecordedVersion]) -> Vec<(&str, usize, State, usize)> {
    let mut seen = HashMap::new();
    Vec::from_iter(versions.iter().map(|it| {
        let occurrence = *seen
            .entry(&it.sha256)
            .and_modify(|count| *count += 1)
            .or_insert(1);
        let approvers = if it.state == State::Waiting {
            it.people_who(Verdict::Approved).len()
        } else {
            0
        };
        (&*it.sha256, occurrence, it.state, approvers)
    }))
}

impl Attempt<'_> {
    /// Tells of each version whose standing this job has changed. Doing so again sends nothing more.
    pub async fn announce(&self, record: &WorkbookRecord) -> Result<(), Failure> {
        let Some(url) = &self.service.settings.approval_callback_url else {
            return Ok(());
        };
        let (own_id, mut without_job) = (self.job.id.to_string(), record.clone());
        without_job.lines.retain(|it| it.job_id != own_id);
        without_job.approvals.retain(|it| it.id != own_id);
        let (before, now) = (without_job.versions(), record.versions());
        let status = WorkbookStatus::new(record, now.clone(), &Actor::default())
            .map_err(|why| FailureCode::RepoFailed.because(why))?;
        let known = standings(&before);
        for (version, standing) in now.iter().zip(standings(&now)) {
            if version.state != State::Superseded && !known.contains(&standing) {
                self.tell(url, &status, version).await?;
            }
        }
        Ok(())
    }

    async fn tell(
        &self,
        url: &Url,
        status: &WorkbookStatus,
        version: &RecordedVersion,
    ) -> Result<(), Failure> {
        let service = self.service;
        let (kind, waits_for) = match version.state {
            State::Waiting => (WAITING, &status.waits_for[..]),
            _ => (DECIDED, &[][..]),
        };
        let mut outcome = Outcome::default();
        outcome.extend(&json!({
            "workbook": status.workbook,
            "snapshot_repo_url": self.remote()?.to_string(),
            "owner": status.owner,
            "state": version.state,
            "waits_for": waits_for,
            "version": version,
        }))?;

        let id = JobId::of_event(&format!("{} {}", self.job.id, version.snapshot_path));
        service
            .blobs
            .put(&id.key(BLOB), serde_json::to_vec(&outcome)?)
            .await?;
        let mut job = Job::new(
            id,
            kind,
            Some(Recipient::Callback {
                url: url.clone(),
                base_url: String::new(),
            }),
        );
        job.owner = self.job.owner.clone();
        job.end(None, service.settings.result_ttl);
        service.jobs.create(&job).await?;
        Ok(service.queue.send(id, Duration::ZERO).await?)
    }
}
