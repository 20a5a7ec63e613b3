//! `xldiff compare`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;
use xldiff_diff::{Category, Diff, Options};
use xldiff_snapshot::{Kind, Object, Snapshot};

use crate::common::Common;
use crate::input::Input;
use crate::output;
use crate::remote::Request;

/// Say what a person changed between two workbooks
#[derive(clap::Args)]
pub struct Args {
    /// A workbook, a snapshot folder or an archive of one; in git, as HEAD~1:model.xlsx
    old: PathBuf,
    /// The same, for the later version
    new: PathBuf,
    #[arg(long, default_value = "text")]
    format: Format,
    /// Lines of context in a unified patch
    #[arg(long, default_value_t = 3, value_name = "N")]
    context: usize,
    /// Also compare each cell as Excel displays it
    #[arg(long)]
    include_evaluated: bool,
    #[command(flatten)]
    diff: DiffArgs,
    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// A patch of the snapshot text
    Unified,
    Markdown,
    /// A visual report in one file
    Html,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Comparing")]
pub struct DiffArgs {
    /// Compare cells by address, without finding inserted rows and columns
    #[arg(long)]
    no_align: bool,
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
    #[arg(long)]
    no_impact: bool,
}

impl DiffArgs {
    pub fn options(&self) -> Result<Options> {
        let options = Options {
            align: !self.no_align,
            keys: self.keys.clone(),
            tolerance: self.tolerance,
            relative_tolerance: self.relative_tolerance,
            ignore_sheets: self.ignore_sheets.clone(),
            ignore_ranges: self.ignore_ranges.clone(),
            ignore_categories: self.ignore_categories.clone(),
            impact: !self.no_impact,
        };
        options.check()?;
        Ok(options)
    }
}

/// A side that is missing is a workbook with nothing in it.
pub fn either(old: Option<Snapshot>, new: Option<Snapshot>, options: &Options) -> Diff {
    let mut empty = Snapshot::new(Default::default());
    if let Some(other) = old.as_ref().or(new.as_ref()) {
        let is_usual =
            |object: &&Object| matches!(object.kind, Kind::CellStyle | Kind::Theme | Kind::Setting);
        empty.objects = other.objects.iter().filter(is_usual).cloned().collect();
        (empty.provenance, empty.formats, empty.calendar) = (
            other.provenance.clone(),
            other.formats.clone(),
            other.calendar,
        );
    }
    xldiff_insight::compare(
        old.as_ref().unwrap_or(&empty),
        new.as_ref().unwrap_or(&empty),
        options,
    )
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (options, reader, path) = (
        args.diff.options()?,
        args.common.read.reader()?,
        args.common.output(),
    );
    let (old, new) = (Input::find(&args.old)?, Input::find(&args.new)?);
    let mut fields = json!(options);
    fields["diff_context"] = args.context.into();
    fields["include_evaluated"] = args.include_evaluated.into();
    let link = match args.format {
        Format::Text => "text_url",
        Format::Json => "diff_json_url",
        Format::Unified => "diff_unified_url",
        Format::Markdown => "markdown_url",
        Format::Html => "report_url",
    };
    let request = Request {
        route: "compare",
        inputs: &[("_a", &old), ("_b", &new)],
        fields,
        link,
    };
    if let Some(result) = args.common.remote.print(request, &reader, path)? {
        return Ok(ExitCode::from(u8::from(result["summary"]["entries"] != 0)));
    }

    let (old, new) = rayon::join(|| reader.open(old), || reader.open(new));
    let (mut old, mut new) = (old?, new?);
    old.provenance.include_evaluated |= args.include_evaluated;
    new.provenance.include_evaluated |= args.include_evaluated;
    xldiff_diff::with_same_reader(&mut old, &mut new, |bytes, name| reader.read(bytes, name));
    let diff = xldiff_insight::compare(&old, &new, &options);
    output::warn(&diff.warnings);
    match args.format {
        Format::Text => output::write_listing(path, |color, out| {
            xldiff_report::write_text(&diff, color, out)
        }),
        Format::Json => output::write(path, |out| xldiff_report::write_json(&diff, out)),
        Format::Unified => {
            output::write(path, |out| diff.write_patch(&old, &new, args.context, out))
        }
        Format::Markdown => output::write(path, |out| {
            xldiff_report::write_markdown(&diff, usize::MAX, out)
        }),
        Format::Html => output::write(path, |out| {
            xldiff_report::write_html(&diff, &old, &new, out)
        }),
    }?;
    let status = ExitCode::from(u8::from(!diff.changes.is_empty()));
    output::leave((old, new, diff));
    Ok(status)
}
