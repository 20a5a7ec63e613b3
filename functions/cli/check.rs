//! `xldiff check`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::json;
use xldiff_insight::Contract;

use crate::common::Common;
use crate::input::{self, Input};
use crate::output;
use crate::remote::Request;

/// Find errors and slips in a workbook, and test it against a contract
#[derive(clap::Args)]
pub struct Args {
    /// A workbook, a snapshot folder or an archive of one
    file: PathBuf,
    /// A YAML file that says what the workbook's tables must be like
    #[arg(long, value_name = "FILE")]
    contract: Option<PathBuf>,
    /// An earlier version: report only the findings that it does not have
    #[arg(long, value_name = "OLD")]
    baseline: Option<PathBuf>,
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
}

/// The contract, and its text for a service.
fn contract(path: &Path) -> Result<(Contract, String)> {
    let bytes = input::read_file(path)?;
    let contract = Contract::parse(&bytes).with_context(|| path.display().to_string())?;
    Ok((contract, xldiff_workbook::xml::to_text(&bytes).into_owned()))
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (reader, input, path) = (
        args.common.read.reader()?,
        Input::find(&args.file)?,
        args.common.output(),
    );
    let (contract, yaml) = args.contract.as_deref().map(contract).transpose()?.unzip();
    let baseline = args.baseline.as_deref().map(Input::find).transpose()?;
    let inputs: Vec<_> = [("", &input)]
        .into_iter()
        .chain(baseline.iter().map(|old| ("_baseline", old)))
        .collect();
    let link = match args.format {
        Format::Text => "text_url",
        Format::Json => "json_url",
        Format::Sarif => "sarif_url",
    };
    let request = Request {
        route: "check",
        inputs: &inputs,
        fields: json!({"contract": yaml}),
        link,
    };
    if let Some(result) = args.common.remote.print(request, &reader, path)? {
        return Ok(ExitCode::from(u8::from(result["passed"] != true)));
    }
    let baseline = baseline.map(|old| reader.open(old)).transpose()?;
    let check = xldiff_insight::check(&reader.open(input)?, contract.as_ref(), baseline.as_ref());
    output::warn(&check.warnings);
    match args.format {
        Format::Text => output::write_listing(path, |color, out| {
            xldiff_report::write_check(&check, color, out)
        }),
        Format::Json => output::write(path, |out| xldiff_report::write_json(&check, out)),
        Format::Sarif => output::write(path, |out| {
            xldiff_report::write_sarif(&check, &args.file.to_string_lossy(), out)
        }),
    }?;
    Ok(ExitCode::from(u8::from(!check.passed)))
}
