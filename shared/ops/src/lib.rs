//! Each operation, once.
//!
//! An [`Operation`] states its inputs, its options and the formats of its result. [`Command`] is the
//! same with the types erased. From a list of commands the command line makes its subcommands and its
//! `--server` calls, and the service makes its routes, its jobs and its OpenAPI document.
//!
//! The operations themselves are in [`commands`], one file each.

mod artifact;
mod command;
pub mod commands;
mod context;
mod error;
mod fields;
mod format;
mod input;
pub mod merging;
mod operation;
mod reader;

pub use artifact::{Artifact, ArtifactKind, FAILED_INSPECTION, FailedInspection, Folder};
pub use command::{Command, Finished, Options};
pub use context::Context;
pub use error::Error;
pub use fields::{API_ONLY, Field, FieldKind, FieldValues, TextFile, parse_flag};
pub use format::{Format, FormatInfo, Inline, Style};
pub use input::{Input, Inputs};
pub use operation::{Answer, Operation};
pub use reader::{Content, Reader, Source, is_null_device};
