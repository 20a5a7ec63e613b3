//! `xldiff review`

use std::path::PathBuf;

use anyhow::Result;
use xldiff_ops::review::Review;

use crate::app::{ReadArgs, ServerArgs, SettingsArgs, app};
use crate::output::{self, Destination};

/// Review the workbooks that a range of commits changed, in Markdown for a pull request
#[derive(clap::Args)]
pub struct Args {
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    review: Review,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    server: ServerArgs,
}

pub fn run(args: Args) -> Result<u8> {
    let destination = Destination::for_report(args.output.as_deref(), &args.read.protected())?;
    let report = app(&args.read, &args.server, !args.settings.no_settings)?.review(&args.review)?;
    report
        .errors
        .iter()
        .for_each(|why| output::say("error", why));
    destination.write(|out| out.write_all(report.markdown().as_bytes()))?;
    Ok(report.exit_status())
}
