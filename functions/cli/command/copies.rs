//! `xldiff merge` with more than two copies.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ArgMatches;
use serde_json::{Value, json};
use xldiff_ops::commands::merge::{BASE, OURS, THEIRS};
use xldiff_ops::files::{self, Protected};
use xldiff_ops::{AnyCommand, App, FormatInfo, Options};
use xldiff_report::printable;

use super::arguments;
use crate::output::{self, Destination::Stdout};

pub fn are_many(command: &AnyCommand, matches: &ArgMatches) -> bool {
    command.name == "merge"
        && matches
            .get_many::<PathBuf>(THEIRS.name)
            .is_some_and(|it| it.len() > 1)
}

pub fn run(
    app: &App,
    command: &AnyCommand,
    options: Options,
    matches: &ArgMatches,
    format: FormatInfo,
    mut protected: Protected,
) -> Result<u8> {
    let paths = Vec::from_iter(
        [BASE, OURS, THEIRS]
            .iter()
            .flat_map(|it| matches.get_many::<PathBuf>(it.name))
            .flatten(),
    );
    protected.extend(paths.clone());
    let (kind, output) = command
        .makes
        .zip(arguments::output_path(matches))
        .context("say where to write, with -o")?;
    files::check_artifact(kind, output, &protected)?;
    let mut sources = paths
        .into_iter()
        .map(files::find)
        .collect::<Result<Vec<_>, _>>()?;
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
