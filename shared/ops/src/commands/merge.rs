//! `merge`

use serde::{Deserialize, Serialize};
use xldiff_merge::{MergeSummary, Outcome};

use crate::merging::{Answers, Preference, Versions};
use crate::{
    Answer, Artifact, ArtifactKind, Command, Context, Format, Input, Inputs, Result, TextFile,
    hiding,
};

pub const BASE: Input = Input::new(
    "base",
    "_base",
    "The version that both started from; an empty file if there is none",
);
pub const OURS: Input = Input::new(
    "ours",
    "_ours",
    "Our version. The result is this workbook, with their edits in it",
);
pub const THEIRS: Input = Input::new("theirs", "_theirs", "Their version");

/// Merge two people's edits to one workbook
#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Merge {
    /// Settle every conflict for this side
    #[arg(long, value_name = "SIDE")]
    pub prefer: Option<Preference>,
    /// A JSON file that settles conflicts by their ids: {"3f9a1c07d2": "theirs", "b81e44a9c0": 0.28}
    #[arg(long, value_name = "FILE")]
    pub resolve: Option<TextFile>,
    /// A column that identifies a row, as for compare. Repeatable
    #[arg(long = "key", value_name = "COLUMN")]
    pub keys: Vec<String>,
    /// Merge even if save times and content say that another of the files is the base
    #[arg(long)]
    #[serde(default)]
    pub force: bool,
}

impl Merge {
    fn answers(&self) -> Result<Answers> {
        let answers = self
            .resolve
            .as_ref()
            .map(|TextFile(json)| Answers::parse(json))
            .transpose()?;
        Ok(Answers {
            preferred: self.prefer,
            ..answers.unwrap_or_default()
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Headline {
    pub summary: MergeSummary,
    /// These name our file and theirs, each with the person who saved it.
    #[serde(default)]
    pub copies: [String; 2],
}

impl Command for Merge {
    const NAME: &str = "merge";
    const INPUTS: Inputs = Inputs::Workbooks(&[BASE, OURS, THEIRS]);
    const MAIN: Input = OURS;
    const MAKES: Option<ArtifactKind> = Some(ArtifactKind::Workbook { may_replace: true });

    type Report = Outcome;
    type Headline = Headline;

    fn formats() -> Vec<Format<Outcome>> {
        vec![
            Format::text("merge.txt", |it: &Outcome, style, out| {
                xldiff_report::write_merge(it, style.color, out)
            }),
            Format::json("merge.json"),
        ]
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        let answers = self.answers()?;
        let has_base = !context.source(BASE)?.is_empty();
        let (base, sides) = rayon::join(
            || has_base.then(|| context.whole_snapshot(BASE)).transpose(),
            || context.whole_pair(OURS, THEIRS),
        );
        let (mut base, [mut ours, theirs]) = (base?, sides?);
        if let Some(base) = &mut base {
            context.with_same_reader([(BASE, base), (OURS, &mut ours)]);
        }
        let versions = Versions::new(base, ours, theirs);
        if !self.force {
            versions.check_base()?;
        }
        let mut merged = versions.merge_edits(&context.keys(self.keys), &answers)?;
        if context.has_secrets() {
            hiding::in_merge(&mut merged, &versions, context)?;
        }
        let (warnings, summary) = (
            merged.outcome.warnings.clone(),
            merged.outcome.summary.clone(),
        );
        let copies = [&versions.ours, &versions.theirs].map(|copy| {
            let saver = copy
                .metadata
                .get("last_modified_by")
                .filter(|it| !it.is_empty());
            copy.provenance.workbook_filename.clone()
                + &saver.map_or(String::new(), |it| format!(", saved by {it}"))
        });
        let mut answer = Answer::new(warnings, Headline { summary, copies }, merged.outcome);
        let filename = versions.ours.provenance.workbook_filename;
        answer.artifact = merged
            .bytes
            .map(|bytes| Artifact::Workbook { filename, bytes });
        Ok(answer)
    }

    fn exit_status(headline: &Headline) -> u8 {
        match headline.summary.written {
            true => u8::from(headline.summary.conflicts != 0),
            false => 2,
        }
    }
}
