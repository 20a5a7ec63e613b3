//! The commit of an extract job. A job that has a commit succeeds, whatever else befalls it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use xldiff_history::list::Assessment;
use xldiff_history::record::WorkbookRecord;
use xldiff_repo::{Committed, Error, NewSnapshot, OVERTIME, SnapshotRepo};

use super::attempt::Attempt;
use super::outage;
use super::repo::{READ_PATIENCE, archive_of, manifest_in, parse_manifest};
use crate::Lookups;
use crate::backend::Queue;
use crate::job::{Failure, Stage, time_to};
use crate::outcome::Outcome;
use crate::request::{Channel, Extract};
use crate::sandbox::ASSESSMENT;

pub(super) enum Extracted {
    Committed(Outcome),
    LeftFor(Arc<dyn Queue>),
    Postponed { is_in_doubt: bool },
}

/// A worker that must not be held up waits this long for a remote's first word.
const FIRST_ANSWER_WITHIN: Duration = Duration::from_secs(10);

const ASSESSMENT_BLOB: &str = "assessment.json";

impl Attempt<'_> {
    pub async fn extract(&self, extract: &Extract) -> Result<Extracted, Failure> {
        if self.may_postpone() && outage::is_down(&self.remote()?) {
            return Ok(Extracted::Postponed { is_in_doubt: false });
        }
        let extracted = self.commit_once(extract).await?;
        if matches!(extracted, Extracted::Committed(_))
            && self.service.settings.approval_callback_url.is_some()
            && !extract.quiet
        {
            let (repo, workbook) = (self.repo_in_overtime()?, extract.workbook.clone());
            self.announce(&self.blocking(move || Ok(repo.record(&workbook)?)).await?)
                .await?;
        }
        Ok(extracted)
    }

    /// The workers that jobs are handed to commit for all repos, so they do not sit out one's outage.
    fn may_postpone(&self) -> bool {
        let last_try = self
            .job
            .started_at
            .map(|it| it + self.service.settings.timeout);
        self.job.handed_over && last_try.and_then(time_to).is_some()
    }

    /// Gives `None` if the version is not to be assessed, or the repo cannot be read now.
    pub async fn record_to_assess(&self, extract: &Extract) -> Option<WorkbookRecord> {
        let mut repo = self
            .repo(Duration::ZERO)
            .ok()
            .filter(|it| extract.assess && !outage::is_down(&it.remote))?;
        repo.config.first_answer_within = Some(FIRST_ANSWER_WITHIN);
        let workbook = extract.workbook.clone();
        self.worker.rest().await;
        let read = move || {
            let record = repo.record(&workbook);
            if let Err(Error::Unreachable { .. }) = record {
                outage::note(&repo.remote);
            }
            Ok(record?)
        };
        self.blocking(read).await.ok()
    }

    /// The assessment is stored, since another worker may make the commit.
    async fn assessment(&self, outcome: &mut Outcome) -> Result<Option<Assessment>, Failure> {
        let (blobs, key) = (&self.service.blobs, self.job.id.key(ASSESSMENT_BLOB));
        let json = match outcome.fields.remove(ASSESSMENT) {
            Some(made) => {
                blobs.put(&key, made.get().into()).await?;
                Some(made.get().into())
            }
            None if self.job.handed_over => blobs.get(&key).await?,
            None => None,
        };
        Ok(json.map_or(Ok(None), |it| serde_json::from_slice(&it))?)
    }

    /// An earlier worker may have pushed before it died, and its git may be pushing still. So its
    /// commit is looked for both before the work and after a failure.
    async fn commit_once(&self, extract: &Extract) -> Result<Extracted, Failure> {
        if self.job.attempts == 1 {
            return self.read_and_commit(extract).await;
        }
        if let Ok(Some(committed)) = self.earlier_commit(extract).await {
            return self.outcome_of(committed).await;
        }
        let failure = match self.read_and_commit(extract).await {
            Ok(extracted) => return Ok(extracted),
            Err(failure) => failure,
        };
        match self.earlier_commit(extract).await {
            Ok(Some(committed)) => self.outcome_of(committed).await,
            Ok(None) => Err(failure),
            Err(_) => Err(self.service.with_doubt(self.job, failure)),
        }
    }

    async fn read_and_commit(&self, extract: &Extract) -> Result<Extracted, Failure> {
        let mut outcome = self.run_in_time().await?;
        let assessment = self.assessment(&mut outcome).await?;
        self.progress.send_replace(Stage::Committing);
        if let Some(queue) = self.leave_snapshot().await? {
            return Ok(Extracted::LeftFor(queue));
        }
        self.worker.rest().await;
        let mut repo = self.repo(Duration::MAX)?;
        if self.job.handed_over {
            (repo.patience, repo.config.first_answer_within) =
                (Duration::ZERO, Some(FIRST_ANSWER_WITHIN));
        }
        let folder = self.snapshot_folder();
        let new = NewSnapshot {
            provenance: manifest_in(&folder)?.provenance,
            folder,
            workbook: extract.workbook.clone(),
            job_id: self.job.id.to_string(),
            accepted_at: self.job.created_at,
            sequencer: extract.sequencer.clone(),
            has_no_ref: extract.comes_from == Channel::Folder || extract.sequencer.is_some(),
            submitted_by: self.job.owner.clone(),
            parents: extract.parents.clone(),
            children: extract.children.clone(),
            assessment,
        };
        let committed = match self.blocking(move || Ok(repo.commit(&new))).await? {
            Err(error @ (Error::Unreachable { .. } | Error::Unanswered { .. }))
                if self.may_postpone() =>
            {
                tracing::warn!(job_id = %self.job.id, "the commit will be tried again: {error}");
                outage::note(&self.remote()?);
                return Ok(Extracted::Postponed {
                    is_in_doubt: matches!(error, Error::Unanswered { .. }),
                });
            }
            committed => committed?,
        };
        self.has_commit.store(true, Relaxed);
        outcome.extend(&committed)?;

        // A download would otherwise wait for a worker. It is not worth failing or overrunning for.
        if matches!(self.service.lookups, Lookups::Worker) {
            let download = archive_of(&self.remote()?, &committed.snapshot_path);
            let store = self.store_archive(&download.key);
            if let Ok(Err(failure)) = tokio::time::timeout_at(self.deadline.into(), store).await {
                tracing::warn!(job_id = %self.job.id, "cannot keep the snapshot's zip: {failure}");
            }
        }
        Ok(Extracted::Committed(outcome))
    }

    fn repo_in_overtime(&self) -> Result<SnapshotRepo, Failure> {
        let mut repo = self.repo(READ_PATIENCE)?;
        repo.deadline += OVERTIME;
        Ok(repo)
    }

    async fn earlier_commit(&self, extract: &Extract) -> Result<Option<Committed>, Failure> {
        let repo = self.repo_in_overtime()?;
        let (workbook, id) = (extract.workbook.clone(), self.job.id.to_string());
        self.worker.rest().await;
        self.blocking(move || Ok(repo.commit_of(&workbook, &id)?))
            .await
    }

    async fn outcome_of(&self, committed: Committed) -> Result<Extracted, Failure> {
        self.has_commit.store(true, Relaxed);
        let (repo, path) = (self.repo_in_overtime()?, committed.snapshot_path.clone());
        let manifest = self.blocking(move || parse_manifest(&repo.manifest(&path)?));
        let mut results = self.results()?;
        results.manifest(&manifest.await?)?;
        results.outcome.extend(&committed)?;
        self.store(results).await.map(Extracted::Committed)
    }
}
