//! Reads a git repo through the `git` program, so that its own settings and git-lfs apply.
//!
//! It goes through the `git` program, so that the user's own settings and git-lfs apply.

mod changed;
mod commits;
mod process;
mod repo;
mod simplify;
mod versions;

pub use changed::{Blob, ChangedFile};
pub use process::run;
pub use repo::Repo;
pub use versions::Versions;
