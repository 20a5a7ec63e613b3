//! `mask`

use serde::{Deserialize, Serialize};
use xldiff_mask::{Files, Manifest, Masked};

use crate::{
    Answer, Artifact, ArtifactKind, Context, Error, FAILED_INSPECTION, Folder, Format, Result,
};
use crate::{Command, Input, Inputs};

/// Make a copy of a workbook's logic, without its values, that can be shared
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Mask {
    /// Keep headers, row labels, and the names of sheets, tables and ranges
    #[arg(long)]
    pub keep_labels: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Headline {
    pub raw_value_occurrences: usize,
}

impl Command for Mask {
    const NAME: &str = "mask";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);
    const MAKES: Option<ArtifactKind> = Some(ArtifactKind::Folder);

    type Report = Manifest;
    type Headline = Headline;

    fn formats() -> Vec<Format<Manifest>> {
        vec![
            Format::text("mask.txt", |it, _, out| xldiff_report::write_mask(it, out)),
            Format::json("mask.json"),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        // Without the labels, no value at all reaches the package.
        let snapshot = match self.keep_labels {
            true => context.snapshot(Input::FILE)?,
            false => context.whole_snapshot(Input::FILE)?,
        };
        let Masked {
            files,
            manifest,
            secrets,
        } = xldiff_mask::mask(
            &snapshot,
            self.keep_labels,
            xldiff_report::write_description,
        )
        .map_err(Error::refused)?;
        let inspect = move |written: &Files| match secrets.in_package(written) {
            Ok(0) => Ok(()),
            Ok(count) => Err(format!(
                "words or numbers of the workbook stood {count} times in the files as written"
            )),
            Err(error) => Err(format!(
                "the files as written could not be checked: {error}"
            )),
        };
        let folder = Folder {
            files,
            inspection: Some(Box::new(inspect)),
        };
        let headline = Headline {
            raw_value_occurrences: manifest.raw_value_occurrences,
        };
        Ok(Answer::new(snapshot.warnings, headline, manifest)
            .with_artifact(Artifact::Folder(folder)))
    }

    fn exit_status(headline: &Headline) -> u8 {
        if headline.raw_value_occurrences == 0 {
            0
        } else {
            FAILED_INSPECTION
        }
    }
}
