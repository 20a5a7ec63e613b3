//! `xldiff blame`

use std::process::ExitCode;

use crate::common::Common;
use crate::output::{self, TextOrJson};
use crate::versions;

/// Say when, in which commit and by whom a cell was changed
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    workbook: versions::Workbook,
    /// A cell of the newest version, such as 'Model!H101', or a defined name
    cell: String,
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (field, format, common) = (
        ("cell", serde_json::json!(args.cell)),
        args.format,
        &args.common,
    );
    args.workbook
        .report("blame", field, format, common, |history| {
            let blame = xldiff_history::blame(&history.versions.list, &args.cell, history)?;
            output::warn(&blame.warnings);
            format.write(common.output(), &blame, xldiff_report::write_blame)
        })
}
