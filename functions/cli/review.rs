//! `xldiff review`: one Markdown review of all the workbooks that a range of commits changed.

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};
use xldiff_diff::{Category, Flag, Options};
use xldiff_history::git::{Blob, Repo};
use xldiff_report::escape_markdown;

use crate::common::Common;
use crate::compare::{self, DiffArgs};
use crate::input::{EXTENSIONS, Input, Reader};
use crate::output;
use crate::remote::{Remote, Request};

/// Lets a script find its earlier comment.
const MARKER: &str = "<!-- xldiff review -->";
/// Room for the verdict, and for the line that says what was left out.
const RESERVE: usize = 700;
const SMALLEST_SECTION: usize = 1000;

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
    #[command(flatten)]
    diff: DiffArgs,
    #[command(flatten)]
    common: Common,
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

fn is_workbook(path: &str) -> bool {
    let (name, extension) = (
        path.rsplit('/').next().unwrap_or(path),
        path.rsplit_once('.').map_or("", |(_, end)| end),
    );
    !name.starts_with("~$")
        && EXTENSIONS
            .iter()
            .any(|known| known.eq_ignore_ascii_case(extension))
}

struct Reviewer<'a> {
    repo: Repo,
    reader: Reader,
    options: Options,
    remote: &'a Remote,
}

impl Reviewer<'_> {
    /// The Markdown, and the summary as JSON.
    fn section(&self, sides: &[Option<Blob>; 2], most_bytes: usize) -> Result<(String, Value)> {
        let input = |side: &Option<Blob>| side.as_ref().map(|blob| self.input(blob)).transpose();
        let [old, new] = sides.each_ref().map(input);
        let (old, new, mut text) = (old?, new?, Vec::new());
        if let (Some(old), Some(new)) = (&old, &new) {
            let request = Request {
                route: "compare",
                inputs: &[("_a", old), ("_b", new)],
                fields: json!(self.options),
                link: "markdown_url",
            };
            if let Some(mut result) = self.remote.run(request, &self.reader, &mut text)? {
                return Ok((
                    cut(String::from_utf8(text)?, most_bytes),
                    result["summary"].take(),
                ));
            }
        }
        let [old, new] =
            [old, new].map(|input| input.map(|input| self.reader.open(input)).transpose());
        let diff = compare::either(old?, new?, &self.options);
        xldiff_report::write_markdown(&diff, most_bytes, &mut text)?;
        Ok((String::from_utf8(text)?, json!(diff.summary)))
    }

    fn input(&self, blob: &Blob) -> Result<Input> {
        Ok(Input::Bytes {
            name: blob.path.clone(),
            bytes: self.repo.read(blob)?,
        })
    }
}

fn title(sides: &[Option<Blob>; 2]) -> String {
    let path = |side: &Option<Blob>| side.as_ref().map(|blob| escape_markdown(&blob.path));
    match sides.each_ref().map(path) {
        [Some(old), Some(new)] if old != new => format!("{old} → {new}"),
        [Some(_), Some(new)] => new,
        [old, None] => format!("{} (deleted)", old.unwrap_or_default()),
        [None, Some(new)] => format!("{new} (added)"),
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

pub fn run(args: Args) -> Result<ExitCode> {
    let reviewer = Reviewer {
        repo: Repo::at("."),
        reader: args.common.read.reader()?,
        options: args.diff.options()?,
        remote: &args.common.remote,
    };
    let pairs = reviewer
        .repo
        .changed(&args.range, &args.paths, is_workbook)?;
    let (mut body, mut failed_on, mut unread, mut unshown) = (String::new(), BTreeSet::new(), 0, 0);
    for (done, sides) in pairs.iter().enumerate() {
        let title = title(sides);
        let room = (args.max_bytes as usize).saturating_sub(body.len() + RESERVE);
        let share = (room / (pairs.len() - done))
            .max(SMALLEST_SECTION)
            .min(room)
            .saturating_sub(title.len() + 8);
        let text = match reviewer.section(sides, share) {
            Ok((text, summary)) => {
                let has = |word: &str| {
                    ["edits_by_flag", "edits_by_category"]
                        .iter()
                        .any(|list| summary[list].get(word).is_some())
                };
                failed_on.extend(
                    args.fail_on
                        .iter()
                        .filter(|&word| has(word) || (word == "any" && summary["edits"] != 0)),
                );
                text
            }
            Err(error) => {
                output::say("error", &format!("{error:#}"));
                unread += 1;
                format!(
                    "**Cannot be compared:** {}\n",
                    escape_markdown(&format!("{error:#}"))
                )
            }
        };
        if text.len() <= share {
            body += &format!("\n### {title}\n\n{text}");
        } else {
            unshown += 1;
        }
    }
    let mut head = format!("{MARKER}\n## Workbook review\n\n");
    head += &match pairs.len() {
        0 => "No workbook changed.\n".to_owned(),
        1 => "1 workbook changed.\n".to_owned(),
        count => format!("{count} workbooks changed.\n"),
    };
    let reasons: Vec<String> = failed_on.iter().map(|word| format!("`{word}`")).collect();
    head.extend(
        (!reasons.is_empty()).then(|| format!("\n**Failed on** {}.\n", reasons.join(", "))),
    );
    body.extend((unshown > 0).then(|| {
        format!("\n{unshown} more are not shown here; `xldiff compare` lists their edits.\n")
    }));
    output::write(args.common.output(), |out| write!(out, "{head}{body}"))?;
    Ok(ExitCode::from(if unread > 0 {
        2
    } else {
        u8::from(!failed_on.is_empty())
    }))
}
