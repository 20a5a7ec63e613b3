//! The arguments that name a workbook in a repo, and the loading of its versions.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;
use serde_json::{Value, json};
use xldiff_history::git::{Repo, Versions};
use xldiff_history::record::StoredSettings;
use xldiff_history::{Store, Version};
use xldiff_snapshot::{Snapshot, sha256};

use crate::error::{Error, ErrorKind, Result};
use crate::reader::{Content, Reader, Source};

#[derive(Clone, clap::Args)]
pub struct WorkbookInRepo {
    /// The workbook's path in an ordinary repo, or its folder (or just its name) in a Snapshot Repo
    pub workbook: PathBuf,
    /// The repo's folder or URL [default: the one that the current folder is in, or else the Snapshot Repo]
    #[arg(long, value_name = "REPO")]
    pub repo: Option<String>,
    /// Start from this commit
    #[arg(long, default_value = "HEAD", value_name = "COMMIT")]
    pub rev: String,
}

impl WorkbookInRepo {
    fn repo(&self) -> &str {
        self.repo.as_deref().unwrap_or(".")
    }

    pub fn path_in_work_tree(&self) -> PathBuf {
        Path::new(self.repo()).join(&self.workbook)
    }

    /// Whether no repo is named, and the current folder is in none.
    pub fn lacks_repo(&self) -> bool {
        self.repo.is_none() && Repo::at(".").text(&["rev-parse", "--git-dir"]).is_err()
    }

    fn versions(&self) -> Result<Versions> {
        Versions::find(self.repo(), &self.rev, &self.workbook).map_err(Error::git)
    }

    pub(crate) fn newest(&self) -> Result<Source> {
        let bytes = self.versions()?.content(0).map_err(Error::git)?;
        Ok(Source::new(
            self.workbook.to_string_lossy(),
            Content::Bytes(bytes),
        ))
    }

    pub(crate) fn history<'a>(&self, reader: &'a Reader) -> Result<History<'a>> {
        let versions = self.versions()?;
        let steps = (versions.lasting_git_dir())
            .and_then(|it| folder_of_this_build(&it.join("xldiff-cache")).ok());
        Ok(History {
            versions,
            reader,
            steps,
        })
    }

    /// Names the same workbook to a service.
    pub(crate) fn fields(&self) -> Result<[(String, Value); 2]> {
        let why =
            "a service reads only the tip of its Snapshot Repo; to use --rev, give --server ''";
        ErrorKind::Options.unless(self.rev == "HEAD", why)?;
        Ok([
            ("path".into(), json!(self.workbook.to_string_lossy())),
            ("snapshot_repo_url".into(), json!(self.repo)),
        ])
    }
}

/// Gives a folder in the cache `all`. Another build may work differently, so each has its own, and removes the others'.
pub fn folder_of_this_build(all: &Path) -> io::Result<PathBuf> {
    let program = std::env::current_exe()?.metadata()?;
    let version = env!("CARGO_PKG_VERSION");
    let build = format!("{version} {} {:?}", program.len(), program.modified()?);
    let folder = all.join(&sha256(build.as_bytes())[..16]);
    if !folder.is_dir() {
        let _ = fs::remove_dir_all(all);
        fs::create_dir_all(&folder)?;
    }
    Ok(folder)
}

pub(crate) struct History<'a> {
    versions: Versions,
    reader: &'a Reader,
    steps: Option<PathBuf>,
}

impl History<'_> {
    fn open(
        &self,
        index: usize,
        bytes: Result<Vec<u8>, impl std::fmt::Display>,
    ) -> Result<Snapshot, String> {
        let bytes = bytes.map_err(|error| format!("{error:#}"))?;
        let source = Source::new(&self.versions.list[index].path, Content::Bytes(bytes));
        self.reader.open(&source).map_err(|why| why.to_string())
    }
}

impl Store for History<'_> {
    fn versions(&self) -> &[Version] {
        &self.versions.list
    }

    fn parents(&self, index: usize) -> Vec<usize> {
        self.versions.parents(index).to_vec()
    }

    fn settings(&self) -> Option<&StoredSettings> {
        self.versions.settings.as_ref()
    }

    fn load(&self, index: usize) -> Result<Snapshot, String> {
        self.open(index, self.versions.content(index))
    }

    fn load_all(&self, indexes: &[usize]) -> Vec<Result<Snapshot, String>> {
        let Some(contents) = self.versions.contents(indexes) else {
            return indexes.iter().map(|&index| self.load(index)).collect();
        };
        let both = indexes.par_iter().zip(contents);
        both.map(|(&index, bytes)| self.open(index, bytes))
            .collect()
    }

    fn step_file(&self, old: usize, new: usize) -> Option<PathBuf> {
        let version = |index| (self.versions.object(index), &self.versions.list[index].path);
        let options = &self.reader.options;
        let inputs = format!("{:?}", (version(old), version(new), &options.converter));
        Some(self.steps.as_ref()?.join(sha256(inputs.as_bytes())))
    }

    fn read(&self, original: Vec<u8>, filename: &str) -> Result<Snapshot, String> {
        let snapshot = self.reader.read(original, filename, None);
        snapshot.map_err(|why| why.to_string())
    }
}
