//! Why a job failed.

use std::fmt;

use serde::{Deserialize, Serialize};

/// In bytes. A message may quote a workbook, and the job's record must stay small.
const LONGEST_MESSAGE: usize = 8000;

/// The message is in words that the job's sender can act on.
#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub code: FailureCode,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureCode {
    InvalidInput,
    NotFound,
    FetchFailed,
    RepoFailed,
    ContractFailed,
    Timeout,
    Internal,
}

impl FailureCode {
    pub fn because(self, message: impl fmt::Display) -> Failure {
        let mut message = message.to_string();
        message.truncate(message.floor_char_boundary(LONGEST_MESSAGE));
        Failure {
            code: self,
            message,
        }
    }
}

impl Failure {
    pub(crate) fn out_of_memory() -> Self {
        FailureCode::InvalidInput
            .because("the job needs more memory than MAX_JOB_MEMORY_BYTES allows")
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        FailureCode::Internal.because(format!("the server could not do this job: {error:#}"))
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::OutOfMemory => Self::out_of_memory(),
            _ => anyhow::Error::from(error).into(),
        }
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        anyhow::Error::from(error).into()
    }
}

impl From<xldiff_repo::Error> for Failure {
    fn from(error: xldiff_repo::Error) -> Self {
        let code = match error {
            xldiff_repo::Error::Invalid(_) => FailureCode::InvalidInput,
            xldiff_repo::Error::NotFound(_) => FailureCode::NotFound,
            _ => FailureCode::RepoFailed,
        };
        code.because(error)
    }
}

impl From<xldiff_ops::Error> for Failure {
    fn from(error: xldiff_ops::Error) -> Self {
        match error.kind {
            xldiff_ops::ErrorKind::Io(kind) => std::io::Error::new(kind, error).into(),
            _ => FailureCode::InvalidInput.because(error),
        }
    }
}
