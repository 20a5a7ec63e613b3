//! `xldiff log`

use std::process::ExitCode;

use crate::common::Common;
use crate::output::{self, TextOrJson};
use crate::remote::Request;
use crate::versions;

/// List a workbook's versions, with a summary of what each changed
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    workbook: versions::Workbook,
    /// Show only this many versions
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (reader, path) = (args.common.read.reader()?, args.common.output());
    let mut fields = args.workbook.fields(&args.common.remote)?;
    fields["limit"] = serde_json::json!(args.limit);
    let request = Request {
        route: "log",
        inputs: &[],
        fields,
        link: args.format.link(),
    };
    if args.common.remote.print(request, &reader, path)?.is_none() {
        let history = args.workbook.history(&reader)?;
        let log = xldiff_history::log(
            &history.versions.list,
            args.limit.unwrap_or(usize::MAX),
            &history,
        );
        output::warn(&log.warnings);
        args.format.write(path, &log, xldiff_report::write_log)?;
    }
    Ok(ExitCode::SUCCESS)
}
