//! A workbook's history: what each version changed, and which versions changed one cell.
//!
//! [`log`] and [`blame`] do not know where versions are kept. The caller lists them, newest first, and
//! loads each when asked; no more than two are in memory at a time. [`git`] finds them in a user's repo.

mod blame;
pub mod git;
pub mod list;
mod log;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use xldiff_diff::{Diff, Options};
use xldiff_snapshot::Snapshot;

pub use blame::{Blame, BlameError, CellChange, blame};
pub use log::{Log, LogEntry, log};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    /// In a Snapshot Repo, the Origin Repo's commit if extract was told it, or else its own.
    pub commit: Option<String>,
    /// `Name <email>`
    pub author: Option<String>,
    pub date: Timestamp,
    pub subject: String,
    /// In its repo, then: of the workbook, or of the snapshot's folder.
    pub path: String,
}

/// Where versions come from. An error is a message for the user.
pub trait Store {
    /// Newest first, and never empty.
    fn versions(&self) -> &[Version];

    /// The snapshot of the `index`-th version of the list.
    fn load(&self, index: usize) -> Result<Snapshot, String>;

    /// Reads an original with today's reader, for snapshots that different readers made.
    fn read(&self, original: Vec<u8>, filename: &str) -> Result<Snapshot, String>;
}

fn compare(
    store: &dyn Store,
    old: &mut Snapshot,
    new: &mut Snapshot,
    warnings: &mut Vec<String>,
) -> Diff {
    old.provenance.include_evaluated = false;
    new.provenance.include_evaluated = false;
    xldiff_diff::with_same_reader(old, new, |original, filename| {
        store.read(original, filename)
    });
    let diff = xldiff_diff::compare(old, new, &Options::default());
    for warning in &diff.warnings {
        warnings.extend((!warnings.contains(warning)).then(|| warning.clone()));
    }
    diff
}
