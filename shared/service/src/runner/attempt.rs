//! What one attempt at a job has to work with.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use tempfile::TempDir;
use tokio::sync::watch;

use super::worker::Worker;
use crate::Service;
use crate::job::{Failure, Job, Stage};
use crate::outcome::Outcome;
use crate::request::Request;
use crate::sandbox::{self, Results};

pub(super) struct Attempt<'a> {
    pub service: &'a Service,
    pub job: &'a Job,
    pub worker: &'a Worker,
    pub request: Request,
    /// How long the attempt may take, which is until `deadline`.
    pub limit: Duration,
    pub deadline: Instant,
    pub progress: &'a watch::Sender<Stage>,
    /// Shared with blocking work, which runs on when the attempt is dropped.
    pub folder: Arc<TempDir>,
    /// Once the job is known to have a commit, a failure leads to another attempt.
    pub has_commit: AtomicBool,
}

impl Attempt<'_> {
    pub fn results(&self) -> std::io::Result<Results> {
        Results::new(self.job.id, self.folder.path())
    }

    pub fn snapshot_folder(&self) -> PathBuf {
        self.folder.path().join(sandbox::SNAPSHOT)
    }

    pub fn snapshot_zip(&self) -> PathBuf {
        self.snapshot_folder().with_extension("zip")
    }

    pub async fn store(&self, results: Results) -> Result<Outcome, Failure> {
        let mut bytes = 0;
        for (file, key) in results.files() {
            bytes += file.metadata()?.len();
            self.service.blobs.put_file(key, &file).await?;
        }
        self.charge(bytes).await?;
        Ok(results.outcome)
    }

    /// Counts stored bytes to the share of the job's user.
    pub async fn charge(&self, bytes: u64) -> Result<(), Failure> {
        if let Some(user) = &self.request.user {
            self.service.charge(user, bytes).await?;
        }
        Ok(())
    }

    pub async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let folder = Arc::clone(&self.folder);
        let done = tokio::task::spawn_blocking(move || {
            let _in_use = folder;
            work()
        });
        done.await.map_err(anyhow::Error::from)?
    }
}
