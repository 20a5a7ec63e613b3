//! Commits the new versions that `track` has found, here or through a service.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde_json::json;
use tempfile::TempDir;
use xldiff_history::Records;
use xldiff_history::list::claimed_author;
use xldiff_history::record::WorkbookRecord;
use xldiff_ops::sign_off::{Recorded, Versions};
use xldiff_ops::{Content, ErrorKind, Service, Source, files};
use xldiff_repo::{NewSnapshot, RepoPath};
use xldiff_service::job::JobId;
use xldiff_snapshot::{Origin, folder, sha256};

use super::options::TrackOptions;
use crate::repo::LocalRecords;

/// So many snapshots lie on the disk at once.
const BATCH: usize = 128;

pub(super) struct NewVersion<'a> {
    /// This is the workbook's name in the lineage.
    pub name: &'a str,
    pub workbook: RepoPath,
    pub version: &'a xldiff_history::FileVersion,
    pub time: Timestamp,
    /// These are the hashes of the recorded versions that were made from it.
    pub children: Vec<String>,
    /// The newest of a workbook is committed after the others, and only it may be assessed.
    pub is_newest: bool,
    pub is_assessed: bool,
}

pub(super) struct Committer<'a> {
    pub options: &'a TrackOptions,
    pub recorded: Recorded<'a>,
    pub local: Option<&'a LocalRecords>,
}

impl Committer<'_> {
    /// Gives each version with what became of it.
    pub fn commit<'v>(&self, all: &'v [NewVersion<'v>]) -> Vec<(&'v NewVersion<'v>, Result<()>)> {
        let (newest, earlier): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.is_newest);
        let mut results = Vec::new();
        for batch in earlier.chunks(BATCH).chain(newest.chunks(BATCH)) {
            let committed = match (&self.recorded.app.service, self.local) {
                (Some(service), _) => self.each(batch, |new| self.send(&**service, new)),
                (None, Some(local)) => self.commit_here(local, batch),
                (None, None) => break,
            };
            results.extend(batch.iter().copied().zip(committed));
        }
        results
    }

    fn each<R: Send + Sync>(
        &self,
        batch: &[&NewVersion<'_>],
        work: impl Fn(&NewVersion<'_>) -> Result<R> + Sync,
    ) -> Vec<Result<R>> {
        let results = self.recorded.app.each(batch, |new| {
            work(new).map_err(|why| ErrorKind::Refused.because(why))
        });
        results.into_iter().map(|it| Ok(it?)).collect()
    }

    fn source(&self, new: &NewVersion<'_>) -> Result<Source> {
        let bytes = files::read_file(&self.options.folder.join(&new.version.file))?;
        ensure!(
            sha256(&bytes) == new.version.sha256,
            "it was saved again meanwhile, and waits for the next run"
        );
        Ok(Source::new(&new.version.file, Content::Bytes(bytes)))
    }

    fn send(&self, service: &dyn Service, new: &NewVersion<'_>) -> Result<()> {
        let own = json!({
            "workbook": new.workbook,
            "parents": new.version.parents,
            "children": new.children,
            "assess": new.is_assessed,
            "quiet": !new.is_newest,
            "snapshot_repo_url": self.recorded.repo_url,
            "password": self.recorded.app.reader.options.password,
            "allow_plaintext": self.options.allow_plaintext,
        });
        let fields =
            [json!(origin(new)), own].map(|it| it.as_object().cloned().unwrap_or_default());
        service.run(
            "extract",
            fields.into_iter().flatten().collect(),
            &[("", &self.source(new)?)],
        )?;
        Ok(())
    }

    fn commit_here(&self, local: &LocalRecords, batch: &[&NewVersion<'_>]) -> Vec<Result<()>> {
        let records = batch[0]
            .is_newest
            .then(|| local.read(&Default::default()).ok())
            .flatten();
        let prepared = self.each(batch, |new| {
            let own = |it: &&WorkbookRecord| it.folder == new.workbook.as_str();
            let record = records
                .as_ref()
                .filter(|_| new.is_assessed)
                .map(|all| all.workbooks.iter().find(own).cloned().unwrap_or_default());
            self.prepare(local, new, record)
        });
        let ready = Vec::from_iter(prepared.iter().flatten().map(|it| &it.0));
        let mut committed = local.repo().commit_all(&ready).into_iter();
        prepared
            .into_iter()
            .map(|it| it.and_then(|_| Ok(committed.next().transpose().map(drop)?)))
            .collect()
    }

    fn prepare(
        &self,
        local: &LocalRecords,
        new: &NewVersion<'_>,
        record: Option<WorkbookRecord>,
    ) -> Result<(NewSnapshot, TempDir)> {
        let reader = &self.recorded.app.reader;
        let mut snapshot = reader.open(&self.source(new)?)?;
        snapshot.provenance.origin = origin(new);
        snapshot.provenance.include_evaluated = local.settings.include_evaluated_default;
        let place = tempfile::tempdir_in(local.scratch.path())?;
        let folder = place.path().join("snapshot");
        let provenance = folder::write(&snapshot, &folder)?.provenance;
        let load = |path: &str| local.load(path);
        let ready = NewSnapshot {
            folder,
            workbook: new.workbook.clone(),
            provenance,
            job_id: JobId::random().to_string(),
            accepted_at: Timestamp::now(),
            sequencer: None,
            has_no_ref: true,
            submitted_by: None,
            parents: new.version.parents.clone(),
            children: new.children.clone(),
            assessment: record
                .and_then(|it| Versions::new(reader, &it, &load).assess_new(snapshot).ok()),
        };
        Ok((ready, place))
    }
}

fn origin(new: &NewVersion<'_>) -> Origin {
    Origin {
        origin_commit_message: Some(new.version.file.clone()),
        origin_author: Some(claimed_author(new.version.saved_by.as_deref())),
        origin_committed_at: Some(new.time),
        ..Origin::default()
    }
}
