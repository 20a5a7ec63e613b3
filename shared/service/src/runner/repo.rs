//! What an attempt reads from the Snapshot Repo: its lists, and snapshots as folders or zips.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use xldiff_history::list::{Line, SNAPSHOTS};
use xldiff_history::record::WorkbookRecord;
use xldiff_repo::{Remote, RepoPath, SnapshotRepo};
use xldiff_snapshot::archive::{self, ArchiveFormat};
use xldiff_snapshot::{Manifest, escape_name, sha256};

use super::attempt::Attempt;
use crate::backend::Download;
use crate::job::{Failure, FailureCode};
use crate::outcome::Outcome;
use crate::request::{Call, InputLocation};
use crate::sandbox::Results;

/// Someone is waiting for a read, so it does not sit out an outage as a commit does.
pub(super) const READ_PATIENCE: Duration = Duration::from_secs(5);

/// Where the zip of a snapshot is kept for downloads.
pub(crate) fn archive_of(remote: &Remote, path: &RepoPath) -> Download {
    let hash = sha256(format!("{remote}\n{path}").as_bytes());
    let mut names = path.names().rev().filter(|name| *name != SNAPSHOTS);
    let version = names.next().unwrap_or_default();
    let workbook = escape_name(names.next().unwrap_or_default());
    Download {
        key: format!("snapshots/{hash}.zip"),
        filename: format!("{workbook}-snapshot-{version}.zip"),
    }
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Listing<'a> {
    Workbooks(Vec<RepoPath>),
    Versions(Vec<ListedVersion<'a>>),
}

#[derive(Serialize)]
struct ListedVersion<'a> {
    snapshot_path: String,
    #[serde(flatten)]
    line: &'a Line,
}

impl Attempt<'_> {
    pub async fn list_workbooks(&self, results: &mut Results) -> Result<(), Failure> {
        let listing = Listing::Workbooks(self.read_repo(|repo| repo.workbooks()).await?);
        results.json("workbooks_url", "workbooks.json", &listing)?;
        Ok(())
    }

    pub async fn list_versions(
        &self,
        workbook: RepoPath,
        results: &mut Results,
    ) -> Result<(), Failure> {
        let folder = workbook.to_string();
        let list = self.read_repo(move |repo| repo.versions(&workbook)).await?;
        let versions = list.iter().map(|line| ListedVersion {
            snapshot_path: line.snapshot_path(&folder),
            line,
        });
        let listing = Listing::Versions(versions.collect());
        results.json("versions_url", "versions.json", &listing)?;
        Ok(())
    }

    pub async fn download(&self, path: RepoPath) -> Result<Outcome, Failure> {
        let mut download = archive_of(&self.remote()?, &path);
        if !path.is_fixed() {
            download.key = self.job.id.key("snapshot.zip");
        }
        self.export(path, self.snapshot_folder()).await?;
        self.worker.resume().await;
        self.store_archive(&download.key).await?;
        self.charge(self.snapshot_zip().metadata()?.len()).await?;
        let mut outcome = Outcome::default();
        outcome.links.insert("archive_url".to_owned(), download);
        Ok(outcome)
    }

    /// A job that reads snapshots of the repo obeys their workbook's stored settings, unless it brings its own.
    pub async fn record_with_settings(
        &self,
        call: &Call,
    ) -> Result<Option<WorkbookRecord>, Failure> {
        let workbooks =
            BTreeSet::from_iter(self.request.inputs.iter().filter_map(
                |input| match &input.source {
                    InputLocation::Snapshot(path) => path.workbook(),
                    _ => None,
                },
            ));
        let reads_settings = self
            .service
            .command(&call.name)
            .is_some_and(|it| it.reads_settings);
        if workbooks.is_empty()
            || !reads_settings
            || call.options.contains_key(xldiff_ops::SETTINGS)
        {
            return Ok(None);
        }
        let mut records: Vec<_> = self
            .read_repo(move |repo| workbooks.iter().map(|it| repo.record(it)).collect())
            .await?;
        records.retain(|it| it.settings.is_some());
        match records.len() {
            0 | 1 => Ok(records.pop()),
            _ => Err(FailureCode::InvalidInput.because("these snapshots are of workbooks that each have stored settings; send those that are to count as settings")),
        }
    }

    pub async fn original(&self, path: RepoPath, results: &mut Results) -> Result<(), Failure> {
        let folder = self.snapshot_folder();
        self.export(path.clone(), folder.clone()).await?;
        let missing =
            || FailureCode::NotFound.because(format!("{path} does not hold its workbook"));
        let original = fs::read_dir(folder.join("original"))
            .into_iter()
            .flatten()
            .flatten()
            .next()
            .ok_or_else(missing)?;
        let filename = manifest_in(&folder)?.provenance.workbook_filename;
        Ok(fs::rename(
            original.path(),
            results.link("workbook_url", "workbook.bin", &filename),
        )?)
    }

    pub async fn store_archive(&self, key: &str) -> Result<(), Failure> {
        let (folder, zip) = (self.snapshot_folder(), self.snapshot_zip());
        let pack = move || {
            let root = manifest_in(&folder)?.provenance.folder_name();
            // The manifest may come from a repo that others write to.
            let root = root.replace(['/', '\\'], "_");
            let zip = fs::File::create(zip)?;
            Ok(archive::pack(&folder, &root, ArchiveFormat::Zip, zip)?)
        };
        // A snapshot that was handed over came as this zip.
        let zip = self.snapshot_zip();
        if !zip.exists() {
            self.blocking(pack).await?;
        }
        Ok(self.service.blobs.put_file(key, &zip).await?)
    }

    pub async fn export(&self, path: RepoPath, to: PathBuf) -> Result<(), Failure> {
        self.read_repo(move |repo| repo.export(&path, &to)).await
    }

    pub fn remote(&self) -> Result<Remote, Failure> {
        let requested = self.request.repo_url.as_deref();
        Ok(self.service.settings.remote(requested)?)
    }

    pub fn repo(&self, patience: Duration) -> Result<SnapshotRepo, Failure> {
        let mut config = self.service.settings.repo_config.clone();
        config.folders = self.request.user().folders;
        Ok(SnapshotRepo {
            remote: self.remote()?,
            config,
            deadline: self.deadline,
            patience,
        })
    }

    /// Leaves the worker at rest.
    pub async fn read_repo<T: Send + 'static>(
        &self,
        read: impl FnOnce(&SnapshotRepo) -> Result<T, xldiff_repo::Error> + Send + 'static,
    ) -> Result<T, Failure> {
        let repo = self.repo(READ_PATIENCE)?;
        self.worker.rest().await;
        self.blocking(move || Ok(read(&repo)?)).await
    }
}

pub(super) fn manifest_in(folder: &Path) -> Result<Manifest, Failure> {
    parse_manifest(&fs::read(folder.join(Manifest::PATH))?)
}

pub(super) fn parse_manifest(json: &[u8]) -> Result<Manifest, Failure> {
    Manifest::parse(json).map_err(|error| FailureCode::InvalidInput.because(error))
}
