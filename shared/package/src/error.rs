//! Why a workbook could not be read, in words that its owner can act on.

use std::{fmt, io};

/// A named bound on something that a file controls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limit {
    pub name: &'static str,
    pub max: u64,
    pub unit: &'static str,
}

impl Limit {
    pub const fn new(name: &'static str, max: u64, unit: &'static str) -> Self {
        Self { name, max, unit }
    }

    /// Refuses an `amount` over the limit.
    pub fn check(self, amount: u64) -> Result<(), ReadError> {
        if amount > self.max {
            return Err(ReadError::Limit(self));
        }
        Ok(())
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The file is something else. The text says what.
    #[error("this is not a workbook: {0}")]
    NotAWorkbook(String),
    #[error("the file is damaged: {0}")]
    Damaged(String),
    /// Well-formed, but built in a way that no spreadsheet program writes and that is unsafe to read.
    #[error("the file is refused: {0}")]
    Refused(String),
    #[error("the file is over the limit on {} ({} {})", .0.name, .0.max, .0.unit)]
    Limit(Limit),
    #[error("the workbook is encrypted: give its password, or save a copy without one")]
    PasswordNeeded,
    #[error("the workbook is encrypted, and the password given is not its password")]
    WrongPassword,
    #[error("the workbook is encrypted with {0}, which xldiff cannot open: save a copy without it")]
    UnsupportedEncryption(String),
    #[error(transparent)]
    TooLarge(#[from] xldiff_snapshot::TooLarge),
    #[error("{0}")]
    Converter(String),
    /// An error, and the part or sheet that it was met in.
    #[error("{error} (in {place})")]
    At {
        place: String,
        error: Box<ReadError>,
    },
}

impl ReadError {
    pub fn damaged(what: impl fmt::Display) -> Self {
        Self::Damaged(what.to_string())
    }

    /// Names the part or sheet where this happened.
    pub fn at(self, place: impl fmt::Display) -> Self {
        Self::At {
            place: place.to_string(),
            error: Box::new(self),
        }
    }

    /// The error without its places.
    pub fn cause(&self) -> &ReadError {
        match self {
            Self::At { error, .. } => error.cause(),
            other => other,
        }
    }
}

/// Readers only read from memory, so an I/O error means bad bytes.
impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::damaged)
    }
}

impl From<quick_xml::Error> for ReadError {
    fn from(error: quick_xml::Error) -> Self {
        match error {
            quick_xml::Error::Io(error) => Self::damaged(error),
            other => Self::damaged(format_args!("invalid XML: {other}")),
        }
    }
}
