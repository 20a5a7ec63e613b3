//! What a command states about itself.
//!
//! | You want | Write |
//! |---|---|
//! | More workbooks | An `Input::new("theirs", "_theirs", help)` for each. `.optional()` makes it a flag. |
//! | Two versions | `context.whole_pair(Input::OLD, Input::NEW)` |
//! | A workbook's versions in a repo | `Inputs::History`, and `context.history()` |
//! | An option that can be repeated | A `Vec<T>`, where `T` has `FromStr` and serde's traits |
//! | An option that names a text file | An `Option<TextFile>` |
//! | An option of the API alone | `#[arg(help_heading = API_ONLY)]` |
//! | Another format | `Format::markdown`, `Format::html` or `Format::new` |
//! | To write a workbook or a folder | `const MAKES`, and `Answer::with_artifact` |
//!
//! A field's name is its name in the API and in queued jobs, so it cannot change after a release. A command opens and
//! writes no file itself, so that all take the same care of the user's files. The work belongs in a crate below this
//! one, and the wording in `report`.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::artifact::{Artifact, ArtifactKind};
use crate::context::Context;
use crate::error::Result;
use crate::format::Format;
use crate::given::Given;
use crate::input::{Input, Inputs};

/// The implementing struct is the command's options, and its doc comment is the command's help.
///
/// Each field is a flag or argument on the command line, as clap's attributes say, and a field of the
/// API under its own name. A queued job stores the struct as JSON, so an option that is added after a
/// release needs `#[serde(default)]`.
pub trait Command: clap::Args + Serialize + DeserializeOwned + 'static {
    /// This names the subcommand, the route and the job's `type`.
    const NAME: &str;
    const INPUTS: Inputs;
    /// The settings are those of this input, and their addresses are its addresses.
    const MAIN: Input = Input::FILE;
    const SETTINGS: SettingsUse = SettingsUse::SecretsAndKeys;
    const MAKES: Option<ArtifactKind> = None;
    /// What it puts on a workbook's record, unless `recording` says otherwise.
    const RECORDS: Option<Recording> = None;
    /// A person waits for it, and it is quick, so a service runs it ahead of its queue.
    const IS_AWAITED: bool = false;

    /// The formats are written from this.
    type Report: Send + Sync + 'static;
    /// A job's result holds these fields however large the report is, so a caller is sure of them
    /// wherever the command ran.
    type Headline: Serialize + DeserializeOwned;

    /// The first format is the default.
    fn formats() -> Vec<Format<Self::Report>>;

    /// Refuses options that do not fit together, before any workbook is read or any job is accepted.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    /// Adds the inputs that follow from those that were given.
    fn add_inputs(_given: &mut Given<'_>) -> Result<()> {
        Ok(())
    }

    /// Fills in the options that follow from where the files are, which a service cannot know.
    /// `contract` is the text of the one that the settings name.
    fn prepare(&mut self, _given: &Given<'_>, _contract: Option<String>) {}

    /// What it puts on a workbook's record with these options. With `None`, a service lets it write nothing.
    fn recording(&self) -> Option<Recording> {
        Self::RECORDS
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>>;

    /// This is 0 for same or fine, and 1 for different or found something.
    fn exit_status(_headline: &Self::Headline) -> u8 {
        0
    }
}

/// Each of these needs another role in a service that has users.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recording {
    Comment,
    Verdict,
    Settings,
}

/// How much of a workbook's settings a command obeys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingsUse {
    /// The command gives no report of a workbook's content.
    Nothing,
    SecretsAndKeys,
    All,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NoHeadline {}

pub struct Answer<C: Command> {
    pub report: C::Report,
    pub headline: C::Headline,
    pub warnings: Vec<String>,
    pub artifact: Option<Artifact>,
    /// The names of the formats that a job's result is not to repeat, even if they are small.
    pub not_inline: Vec<&'static str>,
}

impl<C: Command> Answer<C> {
    pub fn new(warnings: Vec<String>, headline: C::Headline, report: C::Report) -> Self {
        Self {
            report,
            headline,
            warnings,
            artifact: None,
            not_inline: Vec::new(),
        }
    }

    pub fn with_artifact(mut self, artifact: impl Into<Option<Artifact>>) -> Self {
        self.artifact = artifact.into();
        self
    }
}
