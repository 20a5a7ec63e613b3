//! Passes a snapshot from the worker that made it to one that commits many at once.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use uuid::Uuid;
use xldiff_snapshot::archive;

use super::attempt::Attempt;
use super::repo::manifest_in;
use super::work::input_gone;
use crate::Service;
use crate::backend::Queue;
use crate::job::{Failure, Job, JobId, Stage};
use crate::sandbox::Results;

pub(super) const BLOB: &str = "handed-over.zip";

/// Ten snapshots must fit on one worker's disk. A larger one is committed where it was made.
const MOST_BYTES: u64 = 64 << 20;

impl Attempt<'_> {
    /// Stores the snapshot, if another worker should commit it, and names that worker's queue.
    pub async fn leave_snapshot(&self) -> Result<Option<Arc<dyn Queue>>, Failure> {
        let Some(queue) = &self.worker.commit_queue else {
            return Ok(None);
        };
        let folder = self.snapshot_folder();
        let files = manifest_in(&folder)?.files.into_iter();
        let sizes = files.map(|file| Ok(fs::metadata(folder.join(file.path))?.len()));
        if sizes.sum::<std::io::Result<u64>>()? > MOST_BYTES {
            return Ok(None);
        }
        self.store_archive(&self.job.id.key(BLOB)).await?;
        Ok(Some(Arc::clone(queue)))
    }

    pub async fn take_snapshot(&self, results: &mut Results) -> Result<(), Failure> {
        let (zip, folder) = (self.snapshot_zip(), self.snapshot_folder());
        let key = self.job.id.key(BLOB);
        if !self.service.blobs.get_file(&key, &zip).await? {
            return Err(input_gone());
        }
        let unpack = move || {
            archive::unzip(&zip, &folder)?;
            manifest_in(&folder)
        };
        Ok(results.manifest(&self.blocking(unpack).await?)?)
    }
}

impl Service {
    pub(super) async fn hand_over(&self, id: JobId, holder: Uuid, queue: &dyn Queue) -> Result<()> {
        let release = |job: &mut Job| {
            let is_ours = job.is_held_by(holder);
            if is_ours {
                job.handed_over = true;
                job.stage = Stage::Committing;
                job.lease = None;
                // The next worker goes on with this attempt.
                job.attempts -= 1;
            }
            is_ours
        };
        self.update(id, release).await?;
        queue.send(id, Duration::ZERO).await
    }
}
