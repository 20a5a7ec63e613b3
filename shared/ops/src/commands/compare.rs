//! `compare`

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use xldiff_annotate::Withheld;
use xldiff_annotate::version_mark;
use xldiff_contract::{InputCells, Template};
use xldiff_diff::{Diff, Summary, outline};
use xldiff_report::{Length, Worklist};
use xldiff_snapshot::{Kind, Object, Snapshot};

use super::DiffOptions;
use crate::fields::defaults;
use crate::{
    API_ONLY, Answer, Command, Context, Error, Format, Inline, Input, Inputs, Result, SettingsUse,
    hiding,
};

/// Say what a person changed between two workbooks
#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub struct Compare {
    /// Lines of context in a unified patch
    #[arg(long = "context", default_value_t = 3, value_name = "N")]
    pub diff_context: usize,
    /// Also compare each cell as Excel displays it
    #[arg(long)]
    #[serde(default)]
    pub include_evaluated: bool,
    /// List every edit, and what saving changed, instead of summarising a long report
    #[arg(long)]
    #[serde(default)]
    pub all: bool,
    /// Show each edit's effect on this cell, name or label of the new workbook. Repeatable [default: the key outputs]
    #[arg(long = "key-output", value_name = "OUTPUT")]
    #[serde(default)]
    pub key_outputs: Vec<String>,
    /// Show places, kinds and flags, but no values, labels or code
    #[arg(long)]
    #[serde(default)]
    pub redact: bool,
    /// The greatest size of the report in Markdown, which then lists the riskiest edits that fit
    #[arg(long, value_name = "BYTES", help_heading = API_ONLY)]
    #[serde(default)]
    pub max_markdown_bytes: Option<usize>,
    /// The old workbook is a master and the new one a filled-in copy: leave out the edits to input cells
    #[arg(long, help_heading = API_ONLY)]
    #[serde(default)]
    pub template: bool,
    /// With --template: a range, name or label of the master that may be filled in. Repeatable [default: its unlocked cells]
    #[arg(long = "input", value_name = "CELLS")]
    #[serde(default)]
    pub inputs: Vec<String>,
    /// Also write the report as a workbook, at xlsx_url
    #[arg(long, help_heading = API_ONLY)]
    #[serde(default)]
    pub xlsx: bool,
    /// Which of diff_json (json) and diff_unified (text) the result holds inline
    #[arg(long, default_value = "both", help_heading = API_ONLY)]
    pub output: InlineForms,
    #[command(flatten)]
    pub options: DiffOptions,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InlineForms {
    Both,
    Json,
    Text,
}

impl Default for Compare {
    fn default() -> Self {
        defaults()
    }
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Comparison {
    pub diff: Diff,
    #[serde(skip)]
    old: Snapshot,
    #[serde(skip)]
    new: Snapshot,
    #[serde(skip)]
    context_lines: usize,
    #[serde(skip)]
    length: Length,
    #[serde(skip)]
    markdown_bytes: usize,
    /// This is empty unless it was asked for.
    #[serde(skip)]
    pub(crate) xlsx: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct Headline {
    pub schema_version: u32,
    pub summary: Summary,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub redacted: bool,
    /// So many results break the settings. It is there only if there are settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub breaches: Option<usize>,
    #[serde(flatten)]
    pub copy: Option<CopyOfTemplate>,
}

#[derive(Serialize, Deserialize)]
pub struct CopyOfTemplate {
    pub input_cells: InputCells,
    pub last_saved_by: Option<String>,
}

impl Command for Compare {
    const NAME: &str = "compare";
    const INPUTS: Inputs = Inputs::Workbooks(&[Input::OLD, Input::NEW]);
    const MAIN: Input = Input::NEW;
    const SETTINGS: SettingsUse = SettingsUse::All;

    type Report = Comparison;
    type Headline = Headline;

    fn formats() -> Vec<Format<Comparison>> {
        vec![
            Format::text("diff.txt", |it: &Comparison, style, out| {
                xldiff_report::write_text(&it.diff, it.length, style.color, out)
            }),
            Format::json("diff.json").link("diff_json_url"),
            Format::new(
                "unified",
                "diff_unified_url",
                "diff.patch",
                |it: &Comparison, _, out| match it.diff.redacted {
                    true => write_as_new_file(&it.diff, out),
                    false => it.diff.write_patch(&it.old, &it.new, it.context_lines, out),
                },
            )
            .inline(Inline::Text("diff_unified"))
            .help("A patch of the snapshot text"),
            Format::markdown("diff.md", |it: &Comparison, _, out| {
                xldiff_report::write_markdown(&it.diff, it.length, it.markdown_bytes, out)
            }),
            Format::html(|it: &Comparison, _, out| match it.diff.redacted {
                true => {
                    xldiff_report::write_html(&it.diff, &outline(&it.old), &outline(&it.new), out)
                }
                false => xldiff_report::write_html(&it.diff, &it.old, &it.new, out),
            }),
            Format::xlsx(|it: &Comparison, _, out| out.write_all(&it.xlsx)),
        ]
    }

    fn validate(&self) -> Result<()> {
        if !self.template && !self.inputs.is_empty() {
            return Err(Error::options(
                "input cells are those of a template, so give --template too",
            ));
        }
        self.options.checked().map(drop)
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Self>> {
        self.of_versions(
            versions(context)?,
            context.source(Input::NEW)?.is_missing(),
            context,
        )
    }

    fn exit_status(Headline { summary, .. }: &Headline) -> u8 {
        u8::from(summary.entries != summary.by_save)
    }
}

impl Compare {
    /// In a deleted workbook, the settings cannot find their cells.
    pub(super) fn of_versions(
        self,
        [mut old, mut new]: [Snapshot; 2],
        is_deleted: bool,
        context: &Context<'_>,
    ) -> Result<Answer<Self>> {
        old.provenance.include_evaluated |= self.include_evaluated;
        new.provenance.include_evaluated |= self.include_evaluated;
        let template = self
            .template
            .then(|| Template::new(&old, &self.inputs))
            .transpose()?;
        let mut options = self.options.checked()?;
        if let Some(template) = &template {
            options = template.best_options(&new, &options);
        }
        let redact = self.redact || (is_deleted && context.has_secrets());
        let settings = context.settings().filter(|_| !is_deleted);
        let mut diff = match settings {
            Some(settings) => settings.compare([&old, &new], &options, &self.key_outputs)?,
            None => xldiff_impact::compare_outputs(&old, &new, &options, &self.key_outputs)?,
        };
        let choices = settings.map(|it| it.findings.clone()).unwrap_or_default();
        diff.findings = xldiff_check::findings_brought_in([&old, &new], &diff, &choices);
        let copy = template.map(|template| {
            template.leave_out_inputs(&mut diff);
            let saver = new.metadata.get("last_modified_by").filter(|_| !redact);
            CopyOfTemplate {
                input_cells: template.input_cells,
                last_saved_by: saver.map(String::from),
            }
        });
        let shown = match settings {
            Some(_) => hiding::in_diff(&mut diff, [&old, &new], &options, context)?,
            None => None,
        };
        let withheld = Withheld::new(redact, shown.is_some());
        let hidden_version = shown
            .as_ref()
            .map(|_| new.provenance.original_sha256.clone());
        let [old, new] = shown.unwrap_or([old, new]);
        let diff = if redact { diff.redacted() } else { diff };
        let headline = Headline {
            schema_version: diff.schema_version,
            summary: diff.summary.clone(),
            redacted: redact,
            breaches: context.settings().map(|_| diff.results.breaches.count),
            copy,
        };
        let (mut warnings, mut xlsx) = (diff.warnings.clone(), Vec::new());
        if self.xlsx {
            let names = [&old, &new].map(|it| it.provenance.workbook_filename.as_str());
            let mut list = Worklist::of_diff(&diff, names);
            list.title
                .extend(hidden_version.as_deref().map(version_mark));
            xlsx = annotated(&new, &list, withheld, &mut warnings)?;
        }
        let comparison = Comparison {
            xlsx,
            diff,
            old,
            new,
            length: if self.all {
                Length::All
            } else {
                Length::Summarised
            },
            markdown_bytes: self.max_markdown_bytes.unwrap_or(usize::MAX),
            // No file has more lines than this, and sums of it cannot overflow.
            context_lines: self.diff_context.min(u32::MAX as usize),
        };
        let mut answer = Answer::new(warnings, headline, comparison);
        answer.not_inline = match self.output {
            InlineForms::Both => Vec::new(),
            InlineForms::Json => vec!["unified"],
            InlineForms::Text => vec!["json"],
        };
        Ok(answer)
    }
}

/// A version that does not exist counts as a workbook with nothing in it.
fn versions(context: &Context<'_>) -> Result<[Snapshot; 2]> {
    let [old, new] = [Input::OLD, Input::NEW];
    if !context.source(old)?.is_missing() && !context.source(new)?.is_missing() {
        return context.whole_pair(old, new);
    }
    let (old, new) = (
        context.whole_snapshot_if_any(old)?,
        context.whole_snapshot_if_any(new)?,
    );
    let empty = empty_like(old.as_ref().or(new.as_ref()));
    Ok([old, new].map(|version| version.unwrap_or_else(|| empty.clone())))
}

/// Gives a report as a workbook. Where that falls short of the original, `warnings` gets the reason.
pub(super) fn annotated(
    workbook: &Snapshot,
    list: &Worklist,
    withheld: Withheld,
    warnings: &mut Vec<String>,
) -> Result<Vec<u8>> {
    let annotated = xldiff_annotate::annotate(workbook, list, withheld).map_err(|why| {
        let why = match withheld {
            Withheld::Nothing => why.to_string(),
            _ => "the cause could show a hidden value".to_owned(),
        };
        Error::refused(format!(
            "cannot write the report as a workbook ({why}); choose another format"
        ))
    })?;
    warnings.extend(annotated.warnings);
    Ok(annotated.bytes)
}

/// A patch of the snapshots would be all values and code, so a redacted one adds the report as a file.
fn write_as_new_file(diff: &Diff, out: &mut dyn Write) -> io::Result<()> {
    if diff.changes.is_empty() {
        return Ok(());
    }
    let mut text = Vec::new();
    xldiff_report::write_text(diff, Length::All, false, &mut text)?;
    let text = String::from_utf8_lossy(&text);
    writeln!(
        out,
        "--- /dev/null\n+++ b/edits.txt\n@@ -0,0 +1,{} @@",
        text.lines().count()
    )?;
    text.lines().try_for_each(|line| writeln!(out, "+{line}"))
}

/// A workbook with nothing in it but what every workbook has, and that as in `other`.
pub fn empty_like(other: Option<&Snapshot>) -> Snapshot {
    let mut empty = Snapshot::new(Default::default());
    if let Some(other) = other {
        let is_in_every_workbook =
            |object: &&Object| matches!(object.kind, Kind::CellStyle | Kind::Theme | Kind::Setting);
        let objects = other.objects.iter().filter(is_in_every_workbook);
        empty.objects = objects.cloned().collect();
        empty.provenance = other.provenance.clone();
        empty.formats = other.formats.clone();
        empty.calendar = other.calendar;
    }
    empty
}
