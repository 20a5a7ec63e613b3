//! `xldiff audit`

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use crate::common::Common;
use crate::input::Input;
use crate::output;
use crate::remote::Request;

/// Say why a workbook is large, and what it depends on
#[derive(clap::Args)]
pub struct Args {
    /// A workbook, a snapshot folder or an archive of one
    file: PathBuf,
    /// Show the folders, servers and commands of links and connections. Passwords stay masked
    #[arg(long)]
    reveal_paths: bool,
    #[arg(long, default_value = "text")]
    format: output::TextOrJson,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (reader, input, path) = (
        args.common.read.reader()?,
        Input::find(&args.file)?,
        args.common.output(),
    );
    let request = Request {
        route: "audit",
        inputs: &[("", &input)],
        fields: json!({"reveal_paths": args.reveal_paths}),
        link: args.format.link(),
    };
    if args.common.remote.print(request, &reader, path)?.is_none() {
        let audit =
            xldiff_insight::audit(&reader.open(input)?, reader.password(), args.reveal_paths);
        output::warn(&audit.warnings);
        args.format
            .write(path, &audit, xldiff_report::write_audit)?;
    }
    Ok(ExitCode::SUCCESS)
}
