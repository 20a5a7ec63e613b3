//! `xldiff review`: one Markdown review of all the workbooks that a range of commits changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::ArgMatches;
use serde_json::{Value, json};
use xldiff_diff::{Category, Flag, Options};
use xldiff_history::git::{Blob, ChangedFile, Repo};
use xldiff_ops::commands::compare::{Compare, DiffOptions, NEW, OLD, compare_or_empty};
use xldiff_ops::{Command, Content, FieldValues, Reader, Source};
use xldiff_report::escape_markdown;

use crate::input::{ReadArgs, has_workbook_name};
use crate::operation::given_values;
use crate::output::{self, Destination, Protected};
use crate::remote::Remote;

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
    after_help = "Exit status: 1 if an edit matches --fail-on, 2 if a workbook cannot be read, else 0."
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
    diff: DiffOptions,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    remote: Remote,
}

fn trigger(text: &str) -> Result<String, String> {
    let names = Flag::ALL
        .iter()
        .map(|flag| flag.name())
        .chain(Category::ALL.iter().map(|category| category.name()));
    let (names, word): (Vec<&str>, _) =
        (names.chain(["any"]).collect(), text.trim().to_lowercase());
    if word.is_empty() || names.contains(&&*word) {
        Ok(word)
    } else {
        Err(format!("it is none of {}", names.join(", ")))
    }
}

/// Excel keeps a lock file, whose name starts with `~$`, beside each open workbook.
fn is_workbook(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    has_workbook_name(name) && !name.starts_with("~$")
}

struct Reviewer {
    repo: Repo,
    reader: Reader,
    options: Options,
    redact: bool,
    remote: Remote,
    /// The same options, for a service.
    values: FieldValues,
}

/// The review of one workbook.
struct Section {
    markdown: String,
    /// The diff's summary, as its JSON has it.
    summary: Value,
}

impl Section {
    fn matches(&self, trigger: &str) -> bool {
        let counts = |list: &str| self.summary[list].get(trigger).is_some();
        match trigger {
            "any" => self.summary["edits"] != 0,
            _ => counts("edits_by_flag") || counts("edits_by_category"),
        }
    }
}

impl Reviewer {
    fn section(&self, file: &ChangedFile, most_bytes: usize) -> Result<Section> {
        let (old, new) = match (self.source(&file.old)?, self.source(&file.new)?) {
            (Some(old), Some(new)) if self.remote.is_named() => {
                return self.section_from_service(old, new, most_bytes);
            }
            sides => sides,
        };
        let open = |side: Option<Source>| side.map(|it| self.reader.open(&it)).transpose();
        let diff = compare_or_empty(open(old)?, open(new)?, &self.options);
        let diff = if self.redact { diff.redacted() } else { diff };
        let mut markdown = Vec::new();
        xldiff_report::write_markdown(
            &diff,
            xldiff_report::Length::Summarised,
            most_bytes,
            &mut markdown,
        )?;
        Ok(Section {
            markdown: String::from_utf8(markdown)?,
            summary: json!(diff.summary),
        })
    }

    fn section_from_service(&self, old: Source, new: Source, most_bytes: usize) -> Result<Section> {
        let sources = BTreeMap::from([(OLD.name, old), (NEW.name, new)]);
        let (compare, values) = (Command::of::<Compare>(), self.values.clone());
        let reply = self.remote.run(&compare, values, &sources, &self.reader)?;
        let markdown = String::from_utf8(reply.download("markdown_url")?)?;
        Ok(Section {
            markdown: cut(markdown, most_bytes),
            summary: reply.result["summary"].clone(),
        })
    }

    fn source(&self, side: &Option<Blob>) -> Result<Option<Source>> {
        let Some(blob) = side else {
            return Ok(None);
        };
        let content = Content::Bytes(self.repo.read(blob)?);
        Ok(Some(Source::new(&blob.path, content)))
    }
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

/// Ends a service's Markdown before the first edit that does not fit.
fn cut(text: String, most_bytes: usize) -> String {
    const NOTE: &str = "\n\nMore edits are not shown here; `xldiff compare` lists them all.\n";
    if text.len() <= most_bytes {
        return text;
    }
    let fitting = &text[..text.floor_char_boundary(most_bytes.saturating_sub(NOTE.len()))];
    format!(
        "{}{NOTE}",
        &fitting[..fitting.rfind("\n- ").or(fitting.find('\n')).unwrap_or(0)]
    )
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
    let reviewer = Reviewer {
        repo: Repo::at("."),
        reader: args.read.reader()?,
        options: args.diff.checked()?,
        redact: args.redact,
        remote: args.remote,
        values: given_values(&Command::of::<Compare>(), matches)?,
    };
    let files = reviewer
        .repo
        .changed(&args.range, &args.paths, is_workbook)?;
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
                let matching = args.fail_on.iter().filter(|it| section.matches(it));
                review.failed_on.extend(matching.cloned());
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
