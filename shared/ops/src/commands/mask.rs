//! `mask`

use serde::{Deserialize, Serialize};
use serde_json::Value;
use xldiff_mask::{Files, Manifest, Masked};

use crate::{Answer, Artifact, ArtifactKind, Context, Error, FAILED_INSPECTION, Folder, Format};
use crate::{Input, Inputs, Operation};

/// Make a copy of a workbook's logic, without its values, that can be shared
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Mask {
    /// Keep headers, row labels, and the names of sheets, tables and ranges
    #[arg(long)]
    keep_labels: bool,
}

impl Operation for Mask {
    const NAME: &str = "mask";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);
    const MAKES: Option<ArtifactKind> = Some(ArtifactKind::Folder);

    type Report = Manifest;

    fn formats() -> Vec<Format<Manifest>> {
        vec![
            Format::text("mask.txt", |it: &Manifest, _, out| {
                out.write_all(it.summary().as_bytes())
            }),
            Format::json("mask.json"),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Manifest>, Error> {
        let snapshot = context.snapshot(Input::FILE)?;
        let Masked {
            files,
            manifest,
            secrets,
        } = xldiff_mask::mask(&snapshot, self.keep_labels).map_err(Error::invalid)?;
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
        let occurrences = manifest.raw_value_occurrences;
        let answer = Answer::new(snapshot.warnings, manifest);
        Ok(answer
            .with_headline("raw_value_occurrences", occurrences)
            .with_artifact(Artifact::Folder(folder)))
    }

    fn exit_status(headline: &Value) -> u8 {
        match headline["raw_value_occurrences"] == 0 {
            true => 0,
            false => FAILED_INSPECTION,
        }
    }
}
