//! `xldiff track`

use std::time::Duration;

use anyhow::Result;
use xldiff_local::{TrackOptions, Tracked, Tracker};
use xldiff_report::write_lineage;

use super::data::DataArgs;
use crate::app::ReadArgs;
use crate::output::{self, Destination::Stdout, TextOrJson};

/// Shared and synced folders often send no events, so the folder is looked at this often.
const PAUSE: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: TrackOptions,
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: Args) -> Result<u8> {
    let app = args.read.app()?;
    let mut tracker = Tracker::new(&app, &args.options, args.data.open()?.settings()?);
    let mut status = tracker.round()?.map_or(Ok(0), |it| report(&it, &args));
    while args.options.watch && status.is_ok() {
        std::thread::sleep(PAUSE);
        match tracker.round() {
            Ok(tracked) => status = tracked.map_or(Ok(0), |it| report(&it, &args)),
            Err(why) => output::say("warning", &format!("{why:#}")),
        }
    }
    status
}

fn report(tracked: &Tracked, args: &Args) -> Result<u8> {
    output::warn(&tracked.lineage.warnings);
    Stdout.write(|out| match args.format {
        TextOrJson::Json => writeln!(out, "{:#}", serde_json::json!(tracked.lineage)),
        TextOrJson::Text => {
            write_lineage(&tracked.lineage, &tracked.added, args.options.dry_run, out)
        }
    })?;
    Ok(u8::from(tracked.is_incomplete))
}
