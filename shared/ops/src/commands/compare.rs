//! `compare`

use std::io::{self, Write};

use clap::ArgAction;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use xldiff_annotate::Withheld;
use xldiff_contract::Template;
use xldiff_diff::{Category, Diff, Options, outline};
use xldiff_report::{Length, Worklist};
use xldiff_settings::Settings;
use xldiff_snapshot::{Kind, Object, Snapshot};

use crate::{API_ONLY, Answer, Context, Error, Format, Inline, Input, Inputs, Operation, TextFile};

pub const OLD: Input = Input::new(
    "old",
    "_a",
    "A workbook, a snapshot folder or an archive of one; in git, as HEAD~1:model.xlsx",
);
pub const NEW: Input = Input::new("new", "_b", "The same, for the later version");

/// Say what a person changed between two workbooks
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Compare {
    /// Lines of context in a unified patch
    #[arg(long = "context", default_value_t = 3, value_name = "N")]
    diff_context: usize,
    /// Also compare each cell as Excel displays it
    #[arg(long)]
    #[serde(default)]
    include_evaluated: bool,
    /// List every edit, and what saving changed, instead of summarising a long report
    #[arg(long)]
    #[serde(default)]
    all: bool,
    /// Show each edit's effect on this cell, name or label of the new workbook. Repeatable [default: the key outputs]
    #[arg(long = "key-output", value_name = "OUTPUT")]
    #[serde(default)]
    key_outputs: Vec<String>,
    /// Show places, kinds and flags, but no values, labels or code
    #[arg(long)]
    #[serde(default)]
    redact: bool,
    /// What one entry of .xldiff.yaml says, as YAML or JSON. Addresses are those of the new workbook
    #[arg(long, help_heading = API_ONLY)]
    #[serde(default)]
    settings: Option<TextFile>,
    /// The old workbook is a master and the new one a filled-in copy: leave out the edits to input cells
    #[arg(long, help_heading = API_ONLY)]
    #[serde(default)]
    template: bool,
    /// With --template: a range, name or label of the master that may be filled in. Repeatable [default: its unlocked cells]
    #[arg(long = "input", value_name = "CELLS")]
    #[serde(default)]
    inputs: Vec<String>,
    /// Also write the report as a workbook, at xlsx_url
    #[arg(long, help_heading = API_ONLY)]
    #[serde(default)]
    xlsx: bool,
    /// Which of diff_json (json) and diff_unified (text) the result holds inline
    #[arg(long, default_value = "both", help_heading = API_ONLY)]
    output: InlineForms,
    #[command(flatten)]
    options: DiffOptions,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum InlineForms {
    Both,
    Json,
    Text,
}

// The options that every command which compares has.
#[derive(clap::Args, Serialize, Deserialize)]
#[command(next_help_heading = "Comparing")]
pub struct DiffOptions {
    /// Compare cells by address, without finding inserted rows and columns
    #[arg(long = "no-align", action = ArgAction::SetFalse)]
    align: bool,
    /// A column that identifies a row, by header or letter: SKU, Orders!SKU, Orders!B. Repeatable
    #[arg(long = "key", value_name = "COLUMN")]
    keys: Vec<String>,
    /// Take numbers that differ by no more than this as the same
    #[arg(long, default_value_t = 0.0, value_name = "AMOUNT")]
    tolerance: f64,
    /// The same, as a part of the larger number: 0.001 is a tenth of a percent
    #[arg(long, default_value_t = 0.0, value_name = "PART")]
    relative_tolerance: f64,
    /// Leave out a sheet. Repeatable
    #[arg(long = "ignore-sheet", value_name = "SHEET")]
    ignore_sheets: Vec<String>,
    /// Leave out a range such as Model!A1:B9, by its new address. Repeatable
    #[arg(long = "ignore-range", value_name = "RANGE")]
    ignore_ranges: Vec<String>,
    /// Leave out categories, such as format,print
    #[arg(
        long = "ignore-category",
        value_name = "CATEGORY",
        value_delimiter = ','
    )]
    ignore_categories: Vec<Category>,
    /// Do not work out which outputs each edit reaches
    #[arg(long = "no-impact", action = ArgAction::SetFalse)]
    impact: bool,
}

impl DiffOptions {
    pub fn checked(&self) -> Result<Options, Error> {
        let options = Options {
            align: self.align,
            keys: self.keys.clone(),
            tolerance: self.tolerance,
            relative_tolerance: self.relative_tolerance,
            ignore_sheets: self.ignore_sheets.clone(),
            ignore_ranges: self.ignore_ranges.clone(),
            ignore_categories: self.ignore_categories.clone(),
            impact: self.impact,
        };
        options.check().map_err(Error::invalid)?;
        Ok(options)
    }
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Comparison {
    diff: Diff,
    #[serde(skip)]
    old: Snapshot,
    #[serde(skip)]
    new: Snapshot,
    #[serde(skip)]
    context_lines: usize,
    #[serde(skip)]
    length: Length,
    /// Empty unless it was asked for.
    #[serde(skip)]
    xlsx: Vec<u8>,
}

impl Operation for Compare {
    const NAME: &str = "compare";
    const INPUTS: Inputs = Inputs::Workbooks(&[OLD, NEW]);

    type Report = Comparison;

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
                xldiff_report::write_markdown(&it.diff, it.length, usize::MAX, out)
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

    fn validate(&self) -> Result<(), Error> {
        if !self.template && !self.inputs.is_empty() {
            return Err(Error::invalid(
                "input cells are those of a template, so give --template too",
            ));
        }
        parse_settings(self.settings.as_ref())?;
        self.options.checked().map(drop)
    }

    fn run(self, context: &Context<'_>) -> Result<Answer<Comparison>, Error> {
        let [mut old, mut new] = context.pair(OLD, NEW)?;
        old.provenance.include_evaluated |= self.include_evaluated;
        new.provenance.include_evaluated |= self.include_evaluated;
        let settings = parse_settings(self.settings.as_ref())?.unwrap_or_default();
        // The settings take the sensitive cells out of the snapshots, and a template needs them all.
        let master = self.template.then(|| old.clone());
        let template = master.as_ref().map(|it| Template::new(it, &self.inputs));
        let template = template.transpose().map_err(Error::invalid)?;
        let mut options = self.options.checked()?;
        if let Some(template) = &template {
            options = template.best_options(&new, &options);
        }
        let secrets = settings.sensitive_ranges(&new).map_err(Error::invalid)?;
        let mut diff = settings
            .compare([&mut old, &mut new], &options, &self.key_outputs)
            .map_err(Error::invalid)?;
        let mut about_copy = Map::new();
        if let Some(template) = &template {
            template.leave_out_inputs(&mut diff);
            let saver = new
                .metadata
                .get("last_modified_by")
                .filter(|_| !self.redact);
            about_copy.insert("input_cells".to_owned(), json!(template.input_cells));
            about_copy.insert("last_saved_by".to_owned(), json!(saver));
        }
        let breaches = self
            .settings
            .is_some()
            .then(|| ("breaches".to_owned(), diff.results.breaches.count.into()));
        let diff = if self.redact { diff.redacted() } else { diff };
        let (mut warnings, summary) = (diff.warnings.clone(), diff.summary.clone());
        let mut xlsx = Vec::new();
        if self.xlsx {
            let names = [&old, &new].map(|it| it.provenance.workbook_filename.as_str());
            let list = Worklist::of_diff(&diff, names);
            xlsx = annotated(
                &new,
                &list,
                Withheld::new(self.redact, secrets),
                &mut warnings,
            )?;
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
            // No file has more lines than this, and sums of it cannot overflow.
            context_lines: self.diff_context.min(u32::MAX as usize),
        };
        let mut answer = Answer::new(warnings, comparison)
            .with_headline("schema_version", xldiff_snapshot::SCHEMA_VERSION)
            .with_headline("summary", summary);
        answer
            .headline
            .extend(self.redact.then(|| ("redacted".to_owned(), true.into())));
        answer.headline.extend(breaches);
        answer.headline.extend(about_copy);
        answer.not_inline = match self.output {
            InlineForms::Both => Vec::new(),
            InlineForms::Json => vec!["unified"],
            InlineForms::Text => vec!["json"],
        };
        Ok(answer)
    }

    fn exit_status(headline: &Value) -> u8 {
        u8::from(
            headline["summary"]["entries"] != headline["summary"]["by_save"].as_u64().unwrap_or(0),
        )
    }
}

/// A report as a workbook. Where that falls short of the original, `warnings` gets the reason.
pub(super) fn annotated(
    workbook: &Snapshot,
    list: &Worklist,
    withheld: Withheld,
    warnings: &mut Vec<String>,
) -> Result<Vec<u8>, Error> {
    let annotated = xldiff_annotate::annotate(workbook, list, &withheld).map_err(|why| {
        let why = match withheld {
            Withheld::Nothing => why.to_string(),
            _ => "the cause could show a hidden value".to_owned(),
        };
        Error::Invalid(format!(
            "cannot write the report as a workbook ({why}); choose another format"
        ))
    })?;
    warnings.extend(annotated.warnings);
    Ok(annotated.bytes)
}

pub(super) fn parse_settings(text: Option<&TextFile>) -> Result<Option<Settings>, Error> {
    text.map(|TextFile(text)| Settings::parse(text).map_err(Error::invalid))
        .transpose()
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

/// Compares two versions of a file that may have been added or deleted. A side that is missing counts
/// as a workbook with nothing in it.
pub fn compare_or_empty(
    old: Option<Snapshot>,
    new: Option<Snapshot>,
    options: &Options,
    settings: &Settings,
) -> Result<Diff, Error> {
    let is_deleted = new.is_none();
    let empty = empty_like(old.as_ref().or(new.as_ref()));
    let (mut old, mut new) = match (old, new) {
        (Some(old), new) => (old, new.unwrap_or(empty)),
        (None, new) => (empty, new.unwrap_or_else(|| empty_like(None))),
    };
    if !is_deleted {
        return settings
            .compare([&mut old, &mut new], options, &[])
            .map_err(Error::invalid);
    }
    // Nothing is left in which the settings could find their cells.
    let diff = xldiff_impact::compare(&old, &new, options);
    Ok(if settings.has_secrets() {
        diff.redacted()
    } else {
        diff
    })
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
