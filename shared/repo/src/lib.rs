//! The Snapshot Repo: commits snapshots to a git remote and reads them back, at a cost that
//! follows the snapshot's size and not the repo's. `docs/reference/snapshot-repo.md` gives the layout.
//!
//! gix builds and reads the objects. The `git` program moves them, since gix can neither push nor
//! fetch with a filter.
//!
//! Large files are stored in parts, and not with git-lfs, so that any host takes them with no second protocol,
//! credential or quota. `versions.jsonl` lets a job find its own commit without fetching history.

mod archive;
mod cache;
mod commit;
mod config;
mod delivery;
mod error;
mod git;
mod history;
mod home;
mod path;
mod person;
mod prune;
mod pusher;
mod read;
mod records;
mod remote;
mod retry;
mod tree;

pub use archive::{Archived, ArchivedWorkbook, Retention};
pub use commit::{Committed, NewSnapshot};
pub use config::{Config, SnapshotRepo};
pub use delivery::OVERTIME;
pub use error::{Error, in_doubt};
pub use history::History;
pub use path::RepoPath;
pub use person::Person;
pub use remote::{Login, Remote, without_credentials};
