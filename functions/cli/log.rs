//! `xldiff log`

use std::process::ExitCode;

use crate::common::Common;
use crate::output::{self, TextOrJson};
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
    let (field, format, common) = (
        ("limit", serde_json::json!(args.limit)),
        args.format,
        &args.common,
    );
    args.workbook
        .report("log", field, format, common, |history| {
            let log = xldiff_history::log(
                &history.versions.list,
                args.limit.unwrap_or(usize::MAX),
                history,
            );
            output::warn(&log.warnings);
            format.write(common.output(), &log, xldiff_report::write_log)
        })
}
