//! `flatten`

use serde::{Deserialize, Serialize};
use xldiff_snapshot::archive::ArchiveFormat;

use crate::{API_ONLY, Answer, Artifact, ArtifactKind, Context, Format, NoHeadline, Result};
use crate::{Command, Input, Inputs, SettingsUse};

pub const WORKBOOK: Input = Input::new("file", "", "The workbook").workbook_only();

/// Write a workbook as a snapshot: text that git can keep and diff
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Flatten {
    /// Also write each cell as Excel displays it
    #[arg(long)]
    #[serde(default)]
    pub include_evaluated: bool,
    /// The kind of archive
    #[arg(long, default_value = "zip", help_heading = API_ONLY)]
    pub format: Archive,
}

#[derive(Clone, Copy, Default, clap::ValueEnum, Serialize, Deserialize)]
pub enum Archive {
    #[default]
    #[serde(rename = "zip")]
    Zip,
    #[serde(rename = "tar.gz")]
    #[value(name = "tar.gz")]
    TarGz,
}

impl Command for Flatten {
    const NAME: &str = "flatten";
    const INPUTS: Inputs = Inputs::Workbooks(&[WORKBOOK]);
    const SETTINGS: SettingsUse = SettingsUse::Nothing;
    const MAKES: Option<ArtifactKind> = Some(ArtifactKind::Snapshot);

    /// The snapshot is the whole answer.
    type Report = ();
    type Headline = NoHeadline;

    fn formats() -> Vec<Format<()>> {
        Vec::new()
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let mut snapshot = Box::new(context.whole_snapshot(WORKBOOK)?);
        snapshot.provenance.include_evaluated = self.include_evaluated;
        let archive = match self.format {
            Archive::Zip => ArchiveFormat::Zip,
            Archive::TarGz => ArchiveFormat::TarGz,
        };
        let answer = Answer::new(snapshot.warnings.clone(), NoHeadline {}, ());
        Ok(answer.with_artifact(Artifact::Snapshot { snapshot, archive }))
    }
}
