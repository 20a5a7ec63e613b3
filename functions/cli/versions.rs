//! What `log` and `blame` share: naming a workbook in a repo, and loading its versions.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use xldiff_history::Store;
use xldiff_history::git::Versions;
use xldiff_snapshot::Snapshot;

use crate::common::Common;
use crate::input::{Input, Reader};
use crate::output::TextOrJson;
use crate::remote::Request;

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
    /// Has a service run `route` with one more field, if one is named. Otherwise gives the versions to `locally`.
    pub fn report(
        &self,
        route: &'static str,
        (key, value): (&str, Value),
        format: TextOrJson,
        common: &Common,
        locally: impl FnOnce(&History<'_>) -> Result<()>,
    ) -> Result<ExitCode> {
        let reader = common.read.reader()?;
        ensure!(
            self.rev == "HEAD" || !common.remote.is_named(),
            "a service reads only the tip of its Snapshot Repo; to use --rev, give --server ''"
        );
        let path = self.workbook.to_string_lossy();
        let request = Request {
            route,
            inputs: &[],
            fields: json!({"path": path, "snapshot_repo_url": self.repo, key: value}),
            link: format.link(),
        };
        if common
            .remote
            .print(request, &reader, common.output())?
            .is_none()
        {
            let place = self.repo.as_deref().unwrap_or(".");
            let versions = Versions::find(place, &self.rev, &self.workbook)?;
            locally(&History {
                versions,
                reader: &reader,
            })?;
        }
        Ok(ExitCode::SUCCESS)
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
