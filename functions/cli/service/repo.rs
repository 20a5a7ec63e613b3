//! `xldiff repo`

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;
use indicatif::HumanBytes;
use serde_json::json;
use xldiff_history::Moment;
use xldiff_local::open_repo;
use xldiff_repo::{Archived, Remote, Retention};

use super::data::RepoArgs;
use crate::output::{Destination, TextOrJson};

/// Archiving moves a whole repo three times, so a job's timeout would be too short.
const TIME_TO_ARCHIVE: Duration = Duration::from_secs(24 * 3600);

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Copy the Snapshot Repo to an archive, check the copy, and then drop old versions
    Archive(ArchiveArgs),
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("retention").required(true).multiple(true))]
pub struct ArchiveArgs {
    /// The archive: an empty repo, or a new folder. It gets every version
    #[arg(long, value_name = "URL")]
    to: String,
    /// Drop only versions that were made before this date (2025-01-31, in UTC) or time
    #[arg(long, value_name = "DATE", group = "retention")]
    before: Option<Moment>,
    /// Keep each workbook's newest N versions, however old [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), group = "retention")]
    keep: Option<u32>,
    /// Say what would be dropped, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    place: RepoArgs,
}

pub fn run(Subcommand::Archive(args): Subcommand) -> Result<u8> {
    let settings = args.place.data.open()?.settings()?;
    let repo = open_repo(&settings, args.place.repo.as_deref(), TIME_TO_ARCHIVE)?;
    let archive = open_repo(&settings, Some(&args.to), TIME_TO_ARCHIVE)?;
    let retention = Retention {
        newest: args.keep.unwrap_or(1).try_into()?,
        since: args.before.map(Moment::start),
    };
    let archived = repo.archive(&archive, &retention, args.dry_run)?;
    Destination::Stdout.write(|out| match args.format {
        TextOrJson::Text => write_text(&archived, &archive.remote, args.dry_run, out),
        TextOrJson::Json => {
            let mut result = json!(archived);
            result["schema_version"] = json!(1);
            result["dry_run"] = json!(args.dry_run);
            writeln!(out, "{result:#}")
        }
    })?;
    Ok(0)
}

fn write_text(
    archived: &Archived,
    archive: &Remote,
    dry_run: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    if archived.workbooks.is_empty() {
        return writeln!(
            out,
            "No version is old enough to drop. Nothing was changed."
        );
    }
    writeln!(out, "dropped  kept  workbook")?;
    for it in &archived.workbooks {
        let name = xldiff_report::printable(it.workbook.as_str());
        writeln!(out, "{:>7}  {:>4}  {name}", it.dropped.len(), it.kept)?;
    }
    let [before, after] = [archived.bytes_before, archived.bytes_after].map(HumanBytes);
    if dry_run {
        writeln!(out, "The Snapshot Repo would go from {before} to {after}.")?;
        return writeln!(out, "This was a dry run. Nothing was changed.");
    }
    writeln!(
        out,
        "{archive} holds every version, and was read back whole."
    )?;
    writeln!(
        out,
        "The Snapshot Repo goes from {before} to {after} once its host collects garbage."
    )
}
