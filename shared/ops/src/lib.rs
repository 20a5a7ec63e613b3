//! The whole application. Each front end builds an [`App`] and calls it.
//!
//! ```text
//! let app = App { settings: vec![Finder::on_disk()], ..App::default() };
//! let given = Given::from([(Input::OLD, files::find("v1.xlsx")?), (Input::NEW, files::find("v2.xlsx")?)]);
//! let answer = app.answer(Compare::default(), given)?;
//! ```
//!
//! A [`Command`] states its inputs, its options and the formats of its result. [`AnyCommand`] is the
//! same with the types erased. From a list of those the command line makes its subcommands, and the
//! service makes its routes, its jobs and its OpenAPI document. The commands are in [`commands`], one
//! file each. [`many`], [`review`], [`git`] and [`rules`] are built on them.

mod any_command;
mod app;
mod artifact;
mod command;
pub mod commands;
mod context;
mod error;
mod fields;
pub mod files;
mod format;
pub mod git;
mod given;
mod hiding;
mod history;
mod input;
mod linked;
pub mod many;
pub mod merging;
mod progress;
mod reader;
mod reply;
pub mod review;
pub mod rules;
mod service;
pub mod settings;
pub mod sign_off;
mod triggers;
mod undoing;

pub use any_command::{AnyCommand, AnyReply, Options};
pub use app::App;
pub use artifact::{Artifact, ArtifactKind, FAILED_INSPECTION, Folder};
pub use command::{Answer, Command, NoHeadline, Recording, SettingsUse};
pub use context::Context;
pub use error::{Error, ErrorKind, Result};
pub use fields::{API_ONLY, Field, FieldKind, FieldValues, TextFile, parse_flag};
pub use format::{Format, FormatInfo, Inline, Style};
pub use given::Given;
pub use history::{WorkbookInRepo, folder_of_this_build};
pub use input::{Input, Inputs};
pub use progress::{Listener, Progress};
pub use reader::{Content, Reader, Source, is_null_device};
pub use reply::Reply;
pub use service::{FORMATS, SETTINGS, Service};
pub use xldiff_graph::OpenWorkbook;
