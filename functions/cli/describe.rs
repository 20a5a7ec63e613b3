//! `xldiff describe`

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use crate::common::Common;
use crate::input::Input;
use crate::output;
use crate::remote::Request;

/// Describe a workbook for a newcomer or a language model
#[derive(clap::Args)]
pub struct Args {
    /// A workbook, a snapshot folder or an archive of one
    file: PathBuf,
    #[arg(long, default_value = "markdown")]
    format: Format,
    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "text")]
    Markdown,
    Json,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (reader, input, path) = (
        args.common.read.reader()?,
        Input::find(&args.file)?,
        args.common.output(),
    );
    let link = match args.format {
        Format::Markdown => "markdown_url",
        Format::Json => "json_url",
    };
    let request = Request {
        route: "describe",
        inputs: &[("", &input)],
        fields: json!({}),
        link,
    };
    if args.common.remote.print(request, &reader, path)?.is_none() {
        let description = xldiff_insight::describe(&reader.open(input)?);
        output::warn(&description.warnings);
        output::write(path, |out| match args.format {
            Format::Markdown => xldiff_report::write_description(&description, out),
            Format::Json => xldiff_report::write_json(&description, out),
        })?;
    }
    Ok(ExitCode::SUCCESS)
}
