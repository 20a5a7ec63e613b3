//! Why a command gave no answer.

use std::fmt::Display;
use std::io;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The message is for a person, and the kind for a program.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// An option is wrong, or does not fit the others.
    Options,
    /// The text of the [`crate::TextFile`] option with this name is wrong.
    OptionFile(&'static str),
    /// A file cannot be read or written.
    Io(io::ErrorKind),
    /// A file is no workbook, is damaged, or is past a limit.
    Workbook,
    /// A workbook is encrypted, and its password is missing or wrong.
    Password,
    /// A sheet, cell, name or label is not in the workbook.
    Place,
    /// A settings file is not valid, or does not fit its workbook.
    Settings,
    /// The answer would give away a sensitive value.
    Sensitive,
    Git,
    /// A service cannot be reached, or its job failed.
    Service,
    /// The workbook fails its contract.
    Contract,
    /// The command would lose work or break a rule, so it did nothing.
    Refused,
    /// What the command made failed its own check, and was thrown away.
    Inspection,
    Bug,
}

impl ErrorKind {
    pub fn because(self, why: impl Display) -> Error {
        Error {
            kind: self,
            message: format!("{why:#}"),
        }
    }

    /// Gives an error of this kind unless `holds`.
    pub(crate) fn unless(self, holds: bool, why: impl Display) -> Result<()> {
        holds.then_some(()).ok_or_else(|| self.because(why))
    }
}

impl Error {
    /// Puts what was being done, or the file's name, before the message.
    pub fn within(self, context: impl Display) -> Self {
        self.kind.because(format_args!("{context}: {self}"))
    }

    pub(crate) fn options(why: impl Display) -> Self {
        ErrorKind::Options.because(why)
    }

    pub(crate) fn git(why: impl Display) -> Self {
        ErrorKind::Git.because(why)
    }

    pub(crate) fn refused(why: impl Display) -> Self {
        ErrorKind::Refused.because(why)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        ErrorKind::Io(error.kind()).because(error)
    }
}

impl From<xldiff_layout::PlaceError> for Error {
    fn from(error: xldiff_layout::PlaceError) -> Self {
        ErrorKind::Place.because(error)
    }
}

impl From<xldiff_impact::CalcError> for Error {
    fn from(error: xldiff_impact::CalcError) -> Self {
        match error {
            xldiff_impact::CalcError::Place(error) => error.into(),
            other => Self::options(other),
        }
    }
}

impl From<xldiff_settings::SettingsError> for Error {
    fn from(error: xldiff_settings::SettingsError) -> Self {
        ErrorKind::Settings.because(error)
    }
}

impl From<xldiff_rules::Refusal> for Error {
    fn from(error: xldiff_rules::Refusal) -> Self {
        Self::refused(error)
    }
}
