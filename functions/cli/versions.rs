//! The arguments that name a workbook in a repo, and the loading of its versions.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use xldiff_history::git::Versions;
use xldiff_history::{Store, Version};
use xldiff_ops::{Content, FieldValues, Reader, Source};
use xldiff_snapshot::{Snapshot, sha256};

#[derive(clap::Args)]
pub struct WorkbookInRepo {
    /// The workbook's path in an ordinary repo, or its folder (or just its name) in a Snapshot Repo
    workbook: PathBuf,
    /// The repo's folder or URL [default: the one that the current folder is in]
    #[arg(long, value_name = "REPO")]
    repo: Option<String>,
    /// Start from this commit
    #[arg(long, default_value = "HEAD", value_name = "COMMIT")]
    rev: String,
}

impl WorkbookInRepo {
    fn repo(&self) -> &str {
        self.repo.as_deref().unwrap_or(".")
    }

    pub fn path_in_work_tree(&self) -> PathBuf {
        Path::new(self.repo()).join(&self.workbook)
    }

    pub fn history<'a>(&self, reader: &'a Reader) -> Result<History<'a>> {
        let versions = Versions::find(self.repo(), &self.rev, &self.workbook)?;
        let steps = (versions.lasting_git_dir()).and_then(|it| folder_for_steps(&it).ok());
        Ok(History {
            versions,
            reader,
            steps,
        })
    }

    /// The same workbook, as a service is asked for it.
    pub fn fields(&self) -> Result<FieldValues> {
        ensure!(
            self.rev == "HEAD",
            "a service reads only the tip of its Snapshot Repo; to use --rev, give --server ''"
        );
        let path = self.workbook.to_string_lossy().into_owned();
        Ok(FieldValues::from([
            ("path".into(), vec![path]),
            (
                "snapshot_repo_url".into(),
                Vec::from_iter(self.repo.clone()),
            ),
        ]))
    }
}

/// Another build may compare differently, so each has its own folder, and removes the others'.
fn folder_for_steps(git_dir: &Path) -> io::Result<PathBuf> {
    let program = std::env::current_exe()?.metadata()?;
    let version = env!("CARGO_PKG_VERSION");
    let build = format!("{version} {} {:?}", program.len(), program.modified()?);
    let all = git_dir.join("xldiff-cache");
    let folder = all.join(&sha256(build.as_bytes())[..16]);
    if !folder.is_dir() {
        let _ = fs::remove_dir_all(all);
        fs::create_dir_all(&folder)?;
    }
    Ok(folder)
}

pub struct History<'a> {
    versions: Versions,
    reader: &'a Reader,
    steps: Option<PathBuf>,
}

impl History<'_> {
    fn open(&self, index: usize, bytes: Result<Vec<u8>>) -> Result<Snapshot, String> {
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
