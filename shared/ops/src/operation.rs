//! What an operation states about itself.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::artifact::{Artifact, ArtifactKind};
use crate::context::Context;
use crate::error::Error;
use crate::format::Format;
use crate::input::Inputs;

/// The implementing struct is the operation's options, and its doc comment is the operation's help.
///
/// Each field is a flag or argument on the command line, as clap's attributes say, and a field of the
/// API under its own name. A queued job stores the struct as JSON, so an option that is added after a
/// release needs `#[serde(default)]`.
pub trait Operation: clap::Args + Serialize + DeserializeOwned {
    /// The subcommand, the route and the job's `type`.
    const NAME: &str;
    const INPUTS: Inputs;
    const MAKES: Option<ArtifactKind> = None;

    /// What the formats are written from.
    type Report: 'static;

    /// The first is the default.
    fn formats() -> Vec<Format<Self::Report>>;

    /// Refuses options that do not fit together, before any workbook is read or any job is accepted.
    fn validate(&self) -> Result<(), Error> {
        Ok(())
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self::Report>, Error>;

    /// 0 for same or fine, and 1 for different or found something. It is told from the answer's
    /// headline, because that is all that a `--server` call is sure to get back.
    fn exit_status(_headline: &Value) -> u8 {
        0
    }
}

pub struct Answer<T> {
    pub report: T,
    pub warnings: Vec<String>,
    /// The fields that a job's result holds however large the report is.
    pub headline: Map<String, Value>,
    pub artifact: Option<Artifact>,
    /// The names of the formats that a job's result is not to repeat, even if they are small.
    pub not_inline: Vec<&'static str>,
}

impl<T> Answer<T> {
    pub fn new(warnings: Vec<String>, report: T) -> Self {
        Self {
            report,
            warnings,
            headline: Map::new(),
            artifact: None,
            not_inline: Vec::new(),
        }
    }

    pub fn with_headline(mut self, field: &str, value: impl Serialize) -> Self {
        self.headline.insert(field.to_owned(), json!(value));
        self
    }

    pub fn with_artifact(mut self, artifact: Artifact) -> Self {
        self.artifact = Some(artifact);
        self
    }
}
