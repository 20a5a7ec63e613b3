//! `compact`

use serde::{Deserialize, Serialize};
use xldiff_report::Compaction;
use xldiff_writer::compact::{self, Cleanup, CompactPlan};

use crate::{
    Answer, Artifact, ArtifactKind, Command, Context, Error, ErrorKind, Format, Input, Inputs,
    Result, SettingsUse, TextFile,
};

// A saving below both of these is not worth a second version of the file.
const WORTHWHILE_PERCENT: u64 = 10;
const WORTHWHILE_BYTES: u64 = 5_000_000;

/// Write a smaller copy of a workbook, without the formats and names that nothing uses
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Compact {
    /// Do only what this plan lists. `xldiff audit --plan` writes one
    #[arg(long, value_name = "FILE")]
    pub plan: Option<TextFile>,
    /// Leave out one kind of operation. Repeatable
    #[arg(long, value_name = "OPERATION", value_parser = ["empty-cells", "cell-formats", "named-styles", "broken-name", "compression"])]
    pub skip: Vec<String>,
    /// Turn the formulas that read this workbook into their stored values, and drop the link. Repeatable
    #[arg(long, value_name = "SOURCE")]
    pub freeze: Vec<String>,
    /// Write the copy even if it saves under 10% and under 5 MB
    #[arg(long)]
    pub force: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Headline {
    pub written: bool,
}

impl Command for Compact {
    const NAME: &str = "compact";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);
    const SETTINGS: SettingsUse = SettingsUse::Nothing;
    const MAKES: Option<ArtifactKind> = Some(ArtifactKind::Workbook { may_replace: false });

    type Report = Compaction;
    type Headline = Headline;

    fn formats() -> Vec<Format<Compaction>> {
        vec![
            Format::text("compact.txt", |it, _, out| {
                xldiff_report::write_compaction(it, out)
            }),
            Format::json("compact.json"),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let snapshot = context.whole_snapshot(Input::FILE)?;
        let mut plan: CompactPlan = match &self.plan {
            Some(TextFile(json)) => serde_json::from_str(json).map_err(|error| {
                ErrorKind::OptionFile("plan").because(format!(
                    "this is not a plan from xldiff audit --plan: {error}"
                ))
            })?,
            None => compact::plan(&snapshot).map_err(Error::refused)?,
        };
        plan.operations
            .retain(|it| !self.skip.iter().any(|name| name == it.name()));
        plan.freeze(&snapshot, &self.freeze)
            .map_err(Error::refused)?;
        let compacted = compact::run(&snapshot, &plan).map_err(Error::refused)?;

        let input_bytes = snapshot.original.as_ref().map_or(0, Vec::len) as u64;
        let output_bytes = compacted.bytes.len() as u64;
        let saved = input_bytes.saturating_sub(output_bytes);
        let is_worthwhile =
            saved >= WORTHWHILE_BYTES || saved * 100 >= input_bytes * WORTHWHILE_PERCENT;
        // A link is frozen for its own sake, not to save space.
        let freezes = compacted
            .done
            .iter()
            .any(|it| matches!(it, Cleanup::Freeze { .. }));
        let written = is_worthwhile || freezes || self.force;
        let manifest = Compaction {
            schema_version: plan.schema_version,
            written,
            input_sha256: plan.input_sha256,
            input_bytes,
            output_sha256: xldiff_snapshot::sha256(&compacted.bytes),
            output_bytes,
            operations: compacted.done,
            kept: plan.kept,
        };
        let mut answer = Answer::new(snapshot.warnings, Headline { written }, manifest);
        answer.artifact = written.then_some(Artifact::Workbook {
            filename: snapshot.provenance.workbook_filename,
            bytes: compacted.bytes,
        });
        Ok(answer)
    }
}
