//! `compact`

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use xldiff_writer::compact::{self, Cleanup, CompactPlan};

use crate::{
    Answer, Artifact, ArtifactKind, Context, Error, Format, Input, Inputs, Operation, TextFile,
};

// A saving below both of these is not worth a second version of the file.
const WORTHWHILE_PERCENT: u64 = 10;
const WORTHWHILE_BYTES: u64 = 5_000_000;

/// Write a smaller copy of a workbook, without the formats and names that nothing uses
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Compact {
    /// Do only what this plan lists. `xldiff audit --plan` writes one
    #[arg(long, value_name = "FILE")]
    plan: Option<TextFile>,
    /// Leave out one kind of operation. Repeatable
    #[arg(long, value_name = "OPERATION", value_parser = ["empty-cells", "cell-formats", "named-styles", "broken-name"])]
    skip: Vec<String>,
    /// Turn the formulas that read this workbook into their stored values, and drop the link. Repeatable
    #[arg(long, value_name = "SOURCE")]
    freeze: Vec<String>,
    /// Write the copy even if it saves under 10% and under 5 MB
    #[arg(long)]
    force: bool,
}

/// What was done. It holds no cell's value and no path.
#[derive(Serialize)]
pub struct Manifest {
    schema_version: u32,
    written: bool,
    input_sha256: String,
    input_bytes: u64,
    /// Of the copy, which was made and checked even if it is not written.
    output_sha256: String,
    output_bytes: u64,
    operations: Vec<Cleanup>,
    kept: Vec<String>,
}

impl Manifest {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (before, after) = (self.input_bytes, self.output_bytes);
        let verb = if self.written {
            "Removed"
        } else {
            "Could remove"
        };
        let removed = self.operations.iter().map(|it| format!("{verb} {it}"));
        for line in removed.chain(self.kept.iter().map(|it| format!("Kept {it}"))) {
            writeln!(out, "{}", line.replace(char::is_control, " "))?;
        }
        let percent = before.saturating_sub(after) * 100 / before.max(1);
        writeln!(out, "{before} bytes → {after} bytes, {percent}% smaller")?;
        match self.written {
            true => writeln!(
                out,
                "SHA-256 {} → {}",
                self.input_sha256, self.output_sha256
            ),
            false => writeln!(
                out,
                "That saves under 10% and under 5 MB, so nothing was written. Add --force to write it."
            ),
        }
    }
}

impl Operation for Compact {
    const NAME: &str = "compact";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::FILE]);
    const MAKES: Option<ArtifactKind> = Some(ArtifactKind::Workbook { may_replace: false });

    type Report = Manifest;

    fn formats() -> Vec<Format<Manifest>> {
        vec![
            Format::text("compact.txt", |it: &Manifest, _, out| it.write_text(out)),
            Format::json("compact.json"),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Manifest>, Error> {
        let snapshot = context.snapshot(Input::FILE)?;
        let mut plan: CompactPlan = match &self.plan {
            Some(TextFile(json)) => {
                serde_json::from_str(json).map_err(|error| Error::InvalidFile {
                    field: "plan",
                    why: format!("this is not a plan from xldiff audit --plan: {error}"),
                })?
            }
            None => compact::plan(&snapshot).map_err(Error::invalid)?,
        };
        plan.operations
            .retain(|it| !self.skip.iter().any(|name| name == it.name()));
        plan.freeze(&snapshot, &self.freeze)
            .map_err(Error::invalid)?;
        let compacted = compact::run(&snapshot, &plan).map_err(Error::invalid)?;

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
        let manifest = Manifest {
            schema_version: plan.schema_version,
            written,
            input_sha256: plan.input_sha256,
            input_bytes,
            output_sha256: xldiff_snapshot::sha256(&compacted.bytes),
            output_bytes,
            operations: compacted.done,
            kept: plan.kept,
        };
        let mut answer = Answer::new(snapshot.warnings, manifest).with_headline("written", written);
        answer.artifact = written.then_some(Artifact::Workbook {
            filename: snapshot.provenance.workbook_filename,
            bytes: compacted.bytes,
        });
        Ok(answer)
    }
}
