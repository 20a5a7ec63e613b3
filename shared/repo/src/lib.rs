//! The Snapshot Repo: commits snapshots to a git remote and reads them back, at a cost that
//! follows the snapshot's size and not the repo's. `docs/snapshot-repo.md` gives the layout.
//!
//! gix builds and reads the objects. The `git` program moves them, since gix can neither push nor
//! fetch with a filter.

mod cache;
mod commit;
mod error;
mod git;
mod history;
mod path;
mod person;
mod read;
mod remote;
mod tree;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use commit::{Committed, NewSnapshot, OVERTIME};
pub use error::{Error, in_doubt};
pub use path::RepoPath;
pub use person::Person;
pub use remote::{Login, Remote, without_credentials};

use cache::Cache;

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
    /// Replaces the `ssh` command that git runs.
    pub ssh_command: Option<String>,
    /// Whether git may ask at the terminal for a password.
    pub interactive: bool,
}

/// One operation's access to a Snapshot Repo.
#[derive(Clone)]
pub struct SnapshotRepo {
    pub remote: Remote,
    pub config: Config,
    /// A push that loses a race is tried again until then. Nothing runs past it but the search for
    /// a push that got no answer, by [`OVERTIME`].
    pub deadline: Instant,
    /// How long to keep trying a remote that cannot be reached.
    pub patience: Duration,
}

impl SnapshotRepo {
    /// Runs `attempt` on the locked cache, again and again while its failures may pass.
    fn retrying<T>(
        &self,
        mut attempt: impl FnMut(&mut Cache) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut pause = Duration::from_millis(100);
        let mut down_since = None;
        loop {
            let error = match Cache::with(self, &mut attempt) {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            let worth_retrying = match error {
                Error::Overtaken(_) => true,
                Error::Unreachable { .. } => {
                    down_since.get_or_insert_with(Instant::now).elapsed() < self.patience
                }
                _ => false,
            };
            // The margin lets the last error be the remote's own, and not our timeout.
            if !worth_retrying || Instant::now() + pause + Duration::from_secs(1) > self.deadline {
                return Err(error);
            }
            std::thread::sleep(pause.mul_f64(fastrand::f64()));
            pause = (pause * 2).min(Duration::from_secs(5));
        }
    }
}
