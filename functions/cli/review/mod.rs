//! `xldiff review`: one Markdown review of all the workbooks that a range of commits changed.

mod section;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::ArgMatches;
use xldiff_history::git::{Blob, ChangedFile, Repo};
use xldiff_ops::Command;
use xldiff_ops::commands::compare::{Compare, DiffOptions};
use xldiff_report::escape_markdown;

use crate::input::{ReadArgs, is_workbook_path};
use crate::operation::given_values;
use crate::output::{self, Destination, Protected};
use crate::remote::Remote;
use crate::settings::{Finder, SettingsArgs};
use section::{Reviewer, trigger};

/// Lets a script find its earlier comment.
const MARKER: &str = "<!-- xldiff review -->";
/// Room for the verdict, and for the line that says what was left out.
const RESERVE: usize = 700;
/// With less room than this, a workbook's section could not show even a few edits.
const SMALLEST_SECTION: usize = 1000;
/// The `###` and the line ends around a section's title.
const TITLE_MARKUP: usize = 8;

/// Review the workbooks that a range of commits changed, in Markdown for a pull request
#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 1 if an edit matches --fail-on or a workbook breaks its settings, 2 if a workbook cannot be read, else 0."
)]
pub struct Args {
    /// As git diff takes it: origin/main...HEAD, A..B, or one commit against the work tree
    range: String,
    /// Only these files and folders
    paths: Vec<String>,
    /// Flags and categories that fail the review, such as formula_overwritten,vba; or any
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = trigger)]
    fail_on: Vec<String>,
    /// The review's greatest size. GitHub takes 65,536 characters in a comment
    #[arg(long, default_value_t = 60_000, value_name = "BYTES")]
    #[arg(value_parser = clap::value_parser!(u32).range(2000..))]
    max_bytes: u32,
    /// Show places, kinds and flags, but no values, labels or code
    #[arg(long)]
    redact: bool,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    diff: DiffOptions,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    remote: Remote,
}

fn title(file: &ChangedFile) -> String {
    let path = |side: &Option<Blob>| side.as_ref().map(|blob| escape_markdown(&blob.path));
    match (path(&file.old), path(&file.new)) {
        (Some(old), Some(new)) if old != new => format!("{old} → {new}"),
        (Some(_), Some(new)) => new,
        (old, None) => format!("{} (deleted)", old.unwrap_or_default()),
        (None, Some(new)) => format!("{new} (added)"),
    }
}

#[derive(Default)]
struct Review {
    workbooks: usize,
    sections: String,
    failed_on: BTreeSet<String>,
    unreadable: usize,
    /// The workbooks for which there was no room.
    left_out: usize,
}

impl Review {
    fn markdown(&self) -> String {
        let mut text = format!("{MARKER}\n## Workbook review\n\n");
        text += &match self.workbooks {
            0 => "No workbook changed.\n".to_owned(),
            1 => "1 workbook changed.\n".to_owned(),
            count => format!("{count} workbooks changed.\n"),
        };
        if !self.failed_on.is_empty() {
            let reasons: Vec<String> = self.failed_on.iter().map(|it| format!("`{it}`")).collect();
            text += &format!("\n**Failed on** {}.\n", reasons.join(", "));
        }
        text += &self.sections;
        if self.left_out > 0 {
            let count = self.left_out;
            text += &format!(
                "\n{count} more are not shown here; `xldiff compare` lists their edits.\n"
            );
        }
        text
    }

    fn exit_status(&self) -> u8 {
        match self.unreadable {
            0 => u8::from(!self.failed_on.is_empty()),
            _ => 2,
        }
    }
}

pub fn run(args: Args, matches: &ArgMatches) -> Result<ExitCode> {
    let mut protected = Protected::default();
    protected.extend(args.read.password_file());
    let destination = Destination::for_report(args.output.as_deref(), &protected)?;
    let repo = Repo::at(".");
    let files = repo.changed(&args.range, &args.paths, is_workbook_path)?;
    let top = repo.top()?;
    let reviewer = Reviewer {
        base: (!args.settings.no_settings)
            .then_some(Finder::in_commit(top, repo.base_of(&args.range)?)),
        repo,
        reader: args.read.reader()?,
        options: args.diff.checked()?,
        redact: args.redact,
        remote: args.remote,
        values: given_values(&Command::of::<Compare>(), matches)?,
    };
    let mut review = Review {
        workbooks: files.len(),
        ..Review::default()
    };
    for (done, file) in files.iter().enumerate() {
        let title = title(file);
        let room = (args.max_bytes as usize).saturating_sub(review.sections.len() + RESERVE);
        let share = (room / (files.len() - done))
            .max(SMALLEST_SECTION)
            .min(room)
            .saturating_sub(title.len() + TITLE_MARKUP);
        let markdown = match reviewer.section(file, share) {
            Ok(section) => {
                let matching = args
                    .fail_on
                    .iter()
                    .chain(&section.fail_on)
                    .filter(|it| section.matches(it));
                review.failed_on.extend(matching.cloned());
                review
                    .failed_on
                    .extend(section.breaks_settings.then(|| ".xldiff.yaml".to_owned()));
                section.markdown
            }
            Err(error) => {
                let why = format!("{error:#}");
                output::say("error", &why);
                review.unreadable += 1;
                let why = if args.redact {
                    "the cause is in the error output"
                } else {
                    &why
                };
                format!("**Cannot be compared:** {}\n", escape_markdown(why))
            }
        };
        if markdown.len() <= share {
            review.sections += &format!("\n### {title}\n\n{markdown}");
        } else {
            review.left_out += 1;
        }
    }
    destination.write(|out| out.write_all(review.markdown().as_bytes()))?;
    Ok(ExitCode::from(review.exit_status()))
}
