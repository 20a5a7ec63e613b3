//! `xldiff track`

use std::time::Duration;

use anyhow::Result;
use xldiff_history::TrackedWorkbook;
use xldiff_local::{TrackOptions, Tracked, Tracker};
use xldiff_report::write_lineage;

use super::data::RepoArgs;
use crate::app::{ReadArgs, ServerArgs, app};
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
    place: RepoArgs,
    #[command(flatten)]
    server: ServerArgs,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: Args) -> Result<u8> {
    let app = app(&args.read, &args.server, false)?;
    let local = args.place.open(&app)?;
    let recorded = args.place.recorded(&app, local.as_ref());
    let mut tracker = Tracker::new(
        &args.options,
        recorded,
        local.as_ref(),
        &args.place.data.open()?,
    )?;
    let first = tracker.round()?;
    let status = first.as_ref().map_or(Ok(0), |it| report(it, &args))?;
    let mut told = first.map(|it| it.lineage.warnings).unwrap_or_default();
    if !args.options.watch {
        return Ok(status);
    }
    loop {
        std::thread::sleep(PAUSE);
        let warnings = match tracker.round() {
            Ok(None) => continue,
            Ok(Some(mut tracked)) => {
                let has_new = |workbook: &TrackedWorkbook| {
                    workbook
                        .versions
                        .iter()
                        .any(|it| tracked.added.contains(&it.sha256))
                };
                tracked.lineage.workbooks.retain(has_new);
                if !tracked.added.is_empty() {
                    write(&tracked, &args)?;
                }
                tracked.lineage.warnings
            }
            Err(why) => vec![format!("{why:#}")],
        };
        warnings
            .iter()
            .filter(|it| !told.contains(it))
            .for_each(|it| output::say("warning", it));
        told = warnings;
    }
}

fn report(tracked: &Tracked, args: &Args) -> Result<u8> {
    output::warn(&tracked.lineage.warnings);
    write(tracked, args).map(|()| u8::from(tracked.is_incomplete))
}

fn write(tracked: &Tracked, args: &Args) -> Result<()> {
    Stdout.write(|out| match args.format {
        TextOrJson::Json => writeln!(out, "{:#}", serde_json::json!(tracked.lineage)),
        TextOrJson::Text => {
            write_lineage(&tracked.lineage, &tracked.added, args.options.dry_run, out)
        }
    })
}
