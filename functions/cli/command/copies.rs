//! `xldiff merge` with more than two copies, or with no base.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ArgMatches;
use serde_json::{Value, json};
use xldiff_ops::commands::merge::{BASE, OURS, THEIRS};
use xldiff_ops::files::{self, Protected};
use xldiff_ops::sign_off::Recorded;
use xldiff_ops::{AnyCommand, App, FormatInfo, Options, Source};
use xldiff_report::printable;

use super::{arguments, many};
use crate::output::{self, Destination::Stdout};

pub fn paths(matches: &ArgMatches) -> Vec<PathBuf> {
    [BASE, OURS, THEIRS]
        .iter()
        .flat_map(|it| many::paths(matches, it.name))
        .collect()
}

pub fn lack_base(matches: &ArgMatches) -> bool {
    paths(matches).len() == 2 || matches.get_flag(many::FIND_BASE)
}

/// Gives the base, and then the copies.
pub fn sources(
    app: &App,
    matches: &ArgMatches,
    recorded: Option<Recorded<'_>>,
) -> Result<Vec<Source>> {
    let mut sources: Vec<Source> = paths(matches)
        .iter()
        .map(files::find)
        .collect::<Result<_, _>>()?;
    if lack_base(matches) {
        let base = app.find_base(&sources, recorded)?;
        output::say("note", &format!("the base is {}", base.name));
        sources.insert(0, base);
    }
    Ok(sources)
}

pub fn run(
    app: &App,
    command: &AnyCommand,
    options: Options,
    matches: &ArgMatches,
    format: FormatInfo,
    protected: Protected,
    mut sources: Vec<Source>,
) -> Result<u8> {
    let (kind, output) = command
        .makes
        .zip(arguments::output_path(matches))
        .context("say where to write, with -o")?;
    files::check_artifact(kind, output, &protected)?;
    let (base, ours) = (sources.remove(0), sources.remove(0));
    let replies = app.merge_copies(
        &serde_json::from_value(options.into())?,
        base,
        ours,
        sources,
    )?;
    replies.iter().for_each(|it| output::warn(&it.warnings));
    if let Some(artifact) = replies.last().and_then(|it| it.artifact.as_ref()) {
        files::write_artifact(artifact, output)?;
    }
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
    })?;
    Ok(replies
        .iter()
        .map(|it| it.exit_status)
        .max()
        .unwrap_or_default())
}
