//! `xldiff trace`

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;
use xldiff_insight::{Direction, TraceOptions};

use crate::common::Common;
use crate::input::Input;
use crate::output;
use crate::remote::Request;

/// Show what feeds a cell, and what it feeds
#[derive(clap::Args)]
pub struct Args {
    /// A workbook, a snapshot folder or an archive of one
    file: PathBuf,
    /// A cell such as 'Model!H101', a range or a defined name [default: the whole workbook]
    cell: Option<String>,
    #[arg(long, default_value = "both")]
    direction: Way,
    /// How many steps to follow [default: all]
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Way {
    Both,
    Precedents,
    Dependents,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Mermaid,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let direction = match args.direction {
        Way::Both => Direction::Both,
        Way::Precedents => Direction::Precedents,
        Way::Dependents => Direction::Dependents,
    };
    let options = TraceOptions {
        cell: args.cell,
        direction,
        depth: args.depth,
    };
    let (reader, input, path) = (
        args.common.read.reader()?,
        Input::find(&args.file)?,
        args.common.output(),
    );
    let link = match args.format {
        Format::Text => "text_url",
        Format::Json => "json_url",
        Format::Mermaid => "mermaid_url",
    };
    let request = Request {
        route: "trace",
        inputs: &[("", &input)],
        fields: json!(options),
        link,
    };
    if args.common.remote.print(request, &reader, path)?.is_some() {
        return Ok(ExitCode::SUCCESS);
    }
    let trace = xldiff_insight::trace(&reader.open(input)?, &options)?;
    output::warn(&trace.warnings);
    match args.format {
        Format::Text => output::write_listing(path, |color, out| {
            xldiff_report::write_trace(&trace, direction, color, out)
        }),
        Format::Json => output::write(path, |out| xldiff_report::write_json(&trace, out)),
        Format::Mermaid => output::write(path, |out| xldiff_report::write_mermaid(&trace, out)),
    }?;
    Ok(ExitCode::SUCCESS)
}
