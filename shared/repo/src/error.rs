//! What can go wrong with a Snapshot Repo, in words for its users.

use xldiff_history::list::{ListError, TRAILER};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// A URL or path that cannot be used.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    NotFound(String),
    #[error("cannot reach the Snapshot Repo {url}: {said}")]
    Unreachable { url: String, said: String },
    /// Trying again would get the same answer: a wrong credential, a protected branch, a size limit.
    #[error("the Snapshot Repo {url} refused: {said}")]
    Refused { url: String, said: String },
    #[error("others kept pushing to the Snapshot Repo first, until time ran out: {0}")]
    Overtaken(String),
    #[error("the Snapshot Repo {0} did not answer in time")]
    TimedOut(String),
    /// A push was sent, and neither an answer nor its commit was seen.
    #[error("{cause}; {}", in_doubt(.job_id))]
    Unanswered { cause: Box<Error>, job_id: String },
    #[error("cannot run git, which the Snapshot Repo needs: {0}")]
    NoGit(String),
    #[error("the Snapshot Repo is damaged: {0}")]
    Damaged(String),
    #[error("cannot use the Snapshot Repo's local cache: {0}")]
    Cache(String),
}

/// What to tell the sender of an extract that failed, where a push may have been on its way.
pub fn in_doubt(job_id: &str) -> String {
    format!(
        "its commit may have arrived all the same, so before sending it again, \
         look for \"{TRAILER}: {job_id}\" in the Snapshot Repo's log"
    )
}

impl Error {
    /// Whether the same attempt could succeed later.
    pub(crate) fn may_pass(&self) -> bool {
        matches!(
            self,
            Self::Overtaken(_) | Self::TimedOut(_) | Self::Unreachable { .. }
        )
    }

    pub(crate) fn cache(error: impl std::error::Error) -> Self {
        let causes = std::iter::successors(error.source(), |cause| cause.source());
        Self::Cache(causes.fold(error.to_string(), |all, cause| format!("{all}: {cause}")))
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::cache(error)
    }
}

impl From<gix::Error> for Error {
    fn from(error: gix::Error) -> Self {
        Self::cache(error)
    }
}

impl From<ListError> for Error {
    fn from(error: ListError) -> Self {
        match error {
            ListError::Damaged(..) => Self::Damaged(error.to_string()),
            _ => Self::Invalid(error.to_string()),
        }
    }
}
