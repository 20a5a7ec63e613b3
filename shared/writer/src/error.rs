//! Why nothing was written.

use xldiff_package::ReadError;

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// See [`crate::unwritable`].
    #[error("{0}")]
    Unwritable(String),
    /// These steps, by their index, cannot be written. The others may be, without them.
    #[error("{reason}")]
    Refused { steps: Vec<usize>, reason: String },
    /// The output would be wrong, and no step can be blamed.
    #[error("nothing was written, because {0}")]
    Unsound(String),
    #[error("nothing was written, because {0}")]
    Read(#[from] ReadError),
}

/// The writer works in memory, so an I/O error means bad bytes.
impl From<std::io::Error> for WriteError {
    fn from(error: std::io::Error) -> Self {
        Self::Read(error.into())
    }
}

pub(crate) type Result<T> = std::result::Result<T, WriteError>;
