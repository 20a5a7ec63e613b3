//! `xldiff blame`

use std::process::ExitCode;

use crate::common::Common;
use crate::output::{self, TextOrJson};
use crate::remote::Request;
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
    let (reader, path) = (args.common.read.reader()?, args.common.output());
    let mut fields = args.workbook.fields(&args.common.remote)?;
    fields["cell"] = serde_json::json!(args.cell);
    let request = Request {
        route: "blame",
        inputs: &[],
        fields,
        link: args.format.link(),
    };
    if args.common.remote.print(request, &reader, path)?.is_none() {
        let history = args.workbook.history(&reader)?;
        let blame = xldiff_history::blame(&history.versions.list, &args.cell, &history)?;
        output::warn(&blame.warnings);
        args.format
            .write(path, &blame, xldiff_report::write_blame)?;
    }
    Ok(ExitCode::SUCCESS)
}
