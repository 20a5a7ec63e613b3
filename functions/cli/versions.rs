//! What `log` and `blame` share: naming a workbook in a repo, and loading its versions.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use xldiff_history::Store;
use xldiff_history::git::Versions;
use xldiff_snapshot::Snapshot;

use crate::input::{Input, Reader};
use crate::remote::Remote;

#[derive(clap::Args)]
pub struct Workbook {
    /// The workbook's path in an ordinary repo, or its folder (or just its name) in a Snapshot Repo
    workbook: PathBuf,
    /// The repo's folder or URL [default: the one that the current folder is in]
    #[arg(long, value_name = "REPO")]
    repo: Option<String>,
    /// Start from this commit
    #[arg(long, default_value = "HEAD", value_name = "COMMIT")]
    rev: String,
}

pub struct History<'a> {
    pub versions: Versions,
    reader: &'a Reader,
}

impl Workbook {
    /// For a service, which has its own Snapshot Repo.
    pub fn fields(&self, remote: &Remote) -> Result<Value> {
        ensure!(
            self.rev == "HEAD" || !remote.is_named(),
            "a service reads only the tip of its Snapshot Repo; to use --rev, give --server ''"
        );
        Ok(json!({"path": self.workbook.to_string_lossy(), "snapshot_repo_url": self.repo}))
    }

    pub fn history<'a>(&self, reader: &'a Reader) -> Result<History<'a>> {
        let place = self.repo.as_deref().unwrap_or(".");
        let versions = Versions::find(place, &self.rev, &self.workbook)?;
        Ok(History { versions, reader })
    }
}

impl Store for History<'_> {
    fn load(&self, index: usize) -> Result<Snapshot, String> {
        let name = self.versions.list[index].path.clone();
        let content = self.versions.content(index);
        let snapshot = content.and_then(|bytes| self.reader.open(Input::Bytes { name, bytes }));
        snapshot.map_err(|error| format!("{error:#}"))
    }

    fn read(&self, original: Vec<u8>, filename: &str) -> Result<Snapshot, String> {
        let snapshot = self.reader.read(original, filename);
        snapshot.map_err(|error| format!("{error:#}"))
    }
}
