//! Tells `APPROVAL_CALLBACK_URL` that a version waits, or is decided.
//!
//! The news is stored as a job that has ended, so it is signed, sent and sent again as any callback is.

use std::time::Duration;

use serde_json::json;
use xldiff_history::approval::{Actor, Verdict};
use xldiff_history::record::{RecordedVersion, State, WorkbookRecord};
use xldiff_history::status::WorkbookStatus;

use super::attempt::Attempt;
use crate::job::{Failure, FailureCode, Job, JobId, Recipient};
use crate::outcome::{BLOB, Outcome};

const WAITING: &str = "version_waiting";
const DECIDED: &str = "version_decided";
pub(super) const EVENTS: [&str; 2] = [WAITING, DECIDED];

impl Attempt<'_> {
    /// Tells of the version that this job added or gave a verdict on. Doing so again sends nothing more.
    pub async fn announce(&self, record: &WorkbookRecord) -> Result<(), Failure> {
        let (service, own_id) = (self.service, self.job.id.to_string());
        let added = record.lines.iter().find(|it| it.job_id == own_id);
        let is_own = |version: &&RecordedVersion| {
            added.is_some_and(|it| it.snapshot == version.snapshot())
                || version
                    .approvals
                    .iter()
                    .any(|it| it.id == own_id && it.verdict != Verdict::Comment)
        };
        let versions = record.versions();
        let version = versions
            .iter()
            .find(is_own)
            .filter(|it| it.state != State::Superseded)
            .cloned();
        let (Some(url), Some(version)) = (service.settings.approval_callback_url.clone(), version)
        else {
            return Ok(());
        };
        let status = WorkbookStatus::new(record, versions, &Actor::default())
            .map_err(|why| FailureCode::RepoFailed.because(why))?;
        let (kind, waits_for) = match version.state {
            State::Waiting => (WAITING, status.waits_for),
            _ => (DECIDED, Vec::new()),
        };
        let mut outcome = Outcome::default();
        outcome.extend(&json!({
            "workbook": record.folder,
            "snapshot_repo_url": self.remote()?.to_string(),
            "owner": status.owner,
            "state": version.state,
            "waits_for": waits_for,
            "version": version,
        }))?;

        let id = JobId::of_event(&format!("{own_id} {}", record.folder));
        service
            .blobs
            .put(&id.key(BLOB), serde_json::to_vec(&outcome)?)
            .await?;
        let mut job = Job::new(
            id,
            kind,
            Some(Recipient::Callback {
                url,
                base_url: String::new(),
            }),
        );
        job.owner = self.job.owner.clone();
        job.end(None, service.settings.result_ttl);
        service.jobs.create(&job).await?;
        Ok(service.queue.send(id, Duration::ZERO).await?)
    }
}
