//! Which Snapshot Repo to use, and how.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::person::Person;
use crate::remote::Remote;

/// How to reach and write Snapshot Repos.
#[derive(Clone)]
pub struct Config {
    /// Holds one bare, filtered cache for each remote.
    pub cache_dir: PathBuf,
    /// `None` means the remote's default branch.
    pub branch: Option<String>,
    pub committer: Person,
    /// When set, only versions from this ref of the Origin Repo move `latest/`.
    pub tracked_ref: Option<String>,
    /// A larger file is kept in parts.
    pub max_file_bytes: usize,
    /// Replaces the `ssh` command that git runs.
    pub ssh_command: Option<String>,
    /// Whether git may ask at the terminal for a password.
    pub interactive: bool,
    /// A remote that takes longer than this to list its branches counts as out of reach.
    pub first_answer_within: Option<Duration>,
    /// Only these folders can be read or written, or all if it is empty.
    pub folders: Vec<String>,
}

/// One operation's access to a Snapshot Repo.
#[derive(Clone)]
pub struct SnapshotRepo {
    pub remote: Remote,
    pub config: Config,
    /// A push that loses a race is tried again until then. Nothing runs past it but the search for
    /// a push that got no answer, by [`crate::OVERTIME`].
    pub deadline: Instant,
    /// How long to keep trying a remote that cannot be reached.
    pub patience: Duration,
}
