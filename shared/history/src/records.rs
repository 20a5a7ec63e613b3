//! The Snapshot Repo, as `status`, `approve` and `evidence` see it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use xldiff_snapshot::Snapshot;

use crate::approval::{Actor, Decision};
use crate::record::WorkbookRecord;

/// An error is a message for the user.
pub trait Records: Sync {
    fn actor(&self) -> &Actor;
    fn read(&self, selection: &Selection) -> Result<RepoRecords, String>;
    /// Whether the commit is the tip, or came before it.
    fn has_commit(&self, commit: &str) -> Result<bool, String>;
    fn load(&self, snapshot_path: &str) -> Result<Snapshot, String>;
    /// Commits each entry to its workbook, and gives the records as they then stand.
    fn add(&self, entries: Vec<(String, NewEntry)>) -> Result<Vec<WorkbookRecord>, String>;
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Selection {
    /// Each is a workbook's folder, a folder above some, or the end of either. None means all.
    pub names: Vec<String>,
    /// Without one, the tip is read.
    pub commit: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RepoRecords {
    /// An empty repo has none.
    pub commit: Option<String>,
    /// These are the folders that were read, or none for the whole repo.
    pub folders: Vec<String>,
    /// Each has at least one version.
    pub workbooks: Vec<WorkbookRecord>,
}

/// Something other than a version, to be put on a workbook's record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum NewEntry {
    Decision(Decision),
    Settings(Value),
}

/// Whether `path` is one of the folders or below one. No folders means all.
pub fn is_within(path: &str, folders: &[String]) -> bool {
    let is_below = |folder: &String| {
        path.strip_prefix(folder)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    folders.is_empty() || folders.iter().any(is_below)
}
