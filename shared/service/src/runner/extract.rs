//! The commit of an extract job. A job that has a commit succeeds, whatever else befalls it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use xldiff_repo::{Committed, NewSnapshot, OVERTIME, SnapshotRepo};

use super::attempt::Attempt;
use super::repo::{READ_PATIENCE, archive_of, manifest_in, parse_manifest};
use crate::Lookups;
use crate::backend::Queue;
use crate::job::{Failure, Stage};
use crate::outcome::Outcome;
use crate::request::Extract;

pub(super) enum Extracted {
    Committed(Outcome),
    LeftFor(Arc<dyn Queue>),
}

impl Attempt<'_> {
    /// An earlier worker may have pushed before it died, and its git may be pushing still. So its
    /// commit is looked for both before the work and after a failure.
    pub async fn extract(&self, extract: &Extract) -> Result<Extracted, Failure> {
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
            Err(_) => Err(self.job.with_doubt(failure)),
        }
    }

    async fn read_and_commit(&self, extract: &Extract) -> Result<Extracted, Failure> {
        let mut outcome = self.run_in_time().await?;
        self.progress.send_replace(Stage::Committing);
        if let Some(queue) = self.leave_snapshot().await? {
            return Ok(Extracted::LeftFor(queue));
        }
        self.worker.rest().await;
        let (repo, extract) = (self.repo(Duration::MAX)?, extract.clone());
        let folder = self.snapshot_folder();
        let (job_id, accepted_at) = (self.job.id.to_string(), self.job.created_at);
        let commit = move || {
            Ok(repo.commit(&NewSnapshot {
                provenance: manifest_in(&folder)?.provenance,
                folder,
                workbook: extract.workbook,
                job_id,
                accepted_at,
                sequencer: extract.sequencer,
            })?)
        };
        let committed = self.blocking(commit).await?;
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
