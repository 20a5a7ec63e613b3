//! `xldiff merge`, which takes any number of copies, with or without their base.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ArgMatches;
use serde_json::{Value, json};
use xldiff_ops::commands::merge::{BASE, Headline, OURS, THEIRS};
use xldiff_ops::files::{self, Protected};
use xldiff_ops::merging::MergedCopies;
use xldiff_ops::sign_off::Recorded;
use xldiff_ops::{AnyCommand, App, FormatInfo, Options, Reply, Source};
use xldiff_report::printable;

use super::{arguments, many};
use crate::output::{self, Destination::Stdout};

pub fn run(
    app: &App,
    command: &AnyCommand,
    options: Options,
    matches: &ArgMatches,
    mut protected: Protected,
    recorded: Option<Recorded<'_>>,
) -> Result<u8> {
    let paths: Vec<PathBuf> = [BASE, OURS, THEIRS]
        .iter()
        .flat_map(|it| many::paths(matches, it.name))
        .collect();
    let sources: Vec<Source> = paths.iter().map(files::find).collect::<Result<_, _>>()?;
    protected.extend(paths);
    let (kind, output) = command
        .makes
        .zip(arguments::output_path(matches))
        .context("say where to write, with -o")?;
    files::check_artifact(kind, output, &protected)?;

    let merge = serde_json::from_value(options.into())?;
    let merged = output::with_spinner(app, |app| {
        match sources.len() == 2 || matches.get_flag(many::FIND_BASE) {
            true => app.merge_copies(&merge, &sources, recorded),
            false => app.merge_with_base(&merge, &sources, recorded),
        }
    });
    let MergedCopies {
        found_base,
        replies,
    } = merged.map_err(|error| arguments::explained(error, matches))?;
    if let Some(base) = found_base {
        output::say(
            "note",
            &format!(
                "these are all copies of {}, which is taken as the base",
                base.name
            ),
        );
        protected.extend(base.home);
        protected.check(output)?;
    }
    replies.iter().for_each(|it| output::warn(&it.warnings));
    if let Some(artifact) = replies.last().and_then(|it| it.artifact.as_ref()) {
        files::write_artifact(artifact, output)?;
    }
    let format = arguments::format(command, matches).unwrap_or(command.formats[0]);
    match &replies[..] {
        [only] => Stdout.write_report(only, &format)?,
        _ => write_reports(&replies, format)?,
    }
    Ok(replies
        .iter()
        .map(|it| it.exit_status)
        .max()
        .unwrap_or_default())
}

fn write_reports(replies: &[Reply<Headline>], format: FormatInfo) -> Result<()> {
    let (mut text, mut merges) = (String::new(), Vec::new());
    for (index, reply) in replies.iter().enumerate() {
        let ([ours, theirs], report) = (
            &reply.headline.copies,
            reply.text(&format, Default::default())?,
        );
        match format.name {
            "json" => merges
                .push(json!({"theirs": theirs, "report": serde_json::from_str::<Value>(&report)?})),
            _ => {
                let ours = if index == 0 {
                    printable(ours)
                } else {
                    "the result so far".into()
                };
                text += &format!("Ours: {ours}\nTheirs: {}\n\n{report}\n", printable(theirs));
            }
        }
    }
    Stdout.write(|out| match format.name {
        "json" => writeln!(
            out,
            "{:#}",
            json!({"schema_version": xldiff_snapshot::SCHEMA_VERSION, "merges": merges})
        ),
        _ => writeln!(out, "{}", text.trim_end()),
    })
}
