//! Where versions come from.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use xldiff_snapshot::Snapshot;

use crate::record::StoredSettings;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    /// In a Snapshot Repo, the Origin Repo's commit if extract was told it, or else its own.
    pub commit: Option<String>,
    /// `Name <email>`
    pub author: Option<String>,
    pub date: Timestamp,
    pub subject: String,
    /// Where the workbook, or the snapshot's folder, was in its repo at that time.
    pub path: String,
}

impl Version {
    /// What to call it in a message.
    pub fn name(&self) -> &str {
        self.commit.as_ref().unwrap_or(&self.path)
    }
}

/// A version is known by its index in [`Store::versions`]. An error is a message for the user.
pub trait Store {
    /// Never empty. The first is the current version, and each comes before those that it was made from.
    fn versions(&self) -> &[Version];

    /// The versions that this one was made from. A merge has several, with the side that was merged
    /// into first. Unless a store says otherwise, its history is one line.
    fn parents(&self, index: usize) -> Vec<usize> {
        (index + 1..self.versions().len()).take(1).collect()
    }

    /// These are the settings that a Snapshot Repo holds for the workbook.
    fn settings(&self) -> Option<&StoredSettings> {
        None
    }

    fn load(&self, index: usize) -> Result<Snapshot, String>;

    /// A store may load many at once faster than one by one.
    fn load_all(&self, indexes: &[usize]) -> Vec<Result<Snapshot, String>> {
        indexes.iter().map(|&index| self.load(index)).collect()
    }

    /// Where to keep what changed from one version to another, for later runs. The name must differ
    /// whenever the result could.
    fn step_file(&self, _old: usize, _new: usize) -> Option<PathBuf> {
        None
    }

    /// Reads an original with today's reader, for snapshots that different readers made.
    fn read(&self, original: Vec<u8>, filename: &str) -> Result<Snapshot, String>;
}
