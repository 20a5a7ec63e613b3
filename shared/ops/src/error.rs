//! Why an operation gave no answer.

use std::fmt::Display;
use std::io;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The user can put this right: a wrong option, a cell that does not exist, a damaged workbook.
    #[error("{0}")]
    Invalid(String),
    /// The text of a [`crate::TextFile`] option is wrong. The command line adds the file's path.
    #[error("{why}")]
    InvalidFile { field: &'static str, why: String },
    #[error("cannot read {name}: {cause}")]
    Io { name: String, cause: io::Error },
}

impl Error {
    pub fn invalid(why: impl Display) -> Self {
        Self::Invalid(why.to_string())
    }
}
