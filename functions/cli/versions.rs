//! The arguments that name a workbook in a repo, and the loading of its versions.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xldiff_history::git::Versions;
use xldiff_history::{Store, Version};
use xldiff_ops::{Content, FieldValues, Reader, Source};
use xldiff_snapshot::Snapshot;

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
        Ok(History { versions, reader })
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

pub struct History<'a> {
    versions: Versions,
    reader: &'a Reader,
}

impl Store for History<'_> {
    fn versions(&self) -> &[Version] {
        &self.versions.list
    }

    fn parents(&self, index: usize) -> Vec<usize> {
        self.versions.parents(index).to_vec()
    }

    fn load(&self, index: usize) -> Result<Snapshot, String> {
        let bytes = self.versions.content(index);
        let bytes = bytes.map_err(|error| format!("{error:#}"))?;
        let source = Source::new(&self.versions.list[index].path, Content::Bytes(bytes));
        self.reader.open(&source).map_err(|why| why.to_string())
    }

    fn read(&self, original: Vec<u8>, filename: &str) -> Result<Snapshot, String> {
        let snapshot = self.reader.read(original, filename, None);
        snapshot.map_err(|why| why.to_string())
    }
}
