//! Gives the Snapshot Repo to the commands that can use it.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, bail, ensure};
use clap::{Args, FromArgMatches};
use xldiff_history::approval::Verdict;
use xldiff_ops::sign_off::Recorded;
use xldiff_ops::sign_off::approve::Headline;
use xldiff_ops::{AnyCommand, Given, Inputs, WorkbookInRepo};
use xldiff_report::printable;

use super::data::{DataArgs, RepoArgs};
use crate::command::Invocation;

pub fn with_repo_args(command: &AnyCommand, cli: clap::Command) -> clap::Command {
    let about = cli.get_about().cloned().unwrap_or_default();
    let cli = match command.inputs {
        Inputs::History => DataArgs::augment_args(cli.next_help_heading(None::<&str>)),
        Inputs::Records(_) => RepoArgs::augment_args(cli),
        _ if command.name == "merge" => RepoArgs::augment_args(cli),
        _ => cli,
    };
    cli.about(about)
}

pub fn run(mut invocation: Invocation<'_>) -> Result<u8> {
    let (command, matches, app) = (
        invocation.command,
        invocation.matches,
        invocation.app.clone(),
    );
    if let (Inputs::History, None) = (command.inputs, &app.service) {
        let workbook = WorkbookInRepo::from_arg_matches(matches)?;
        return invocation.run(
            Given {
                in_repo: Some(DataArgs::from_arg_matches(matches)?.with_repo(workbook)?),
                ..Given::default()
            },
            None,
        );
    }
    let is_merge = command.name == "merge";
    if !(is_merge || matches!(command.inputs, Inputs::Records(_))) {
        return invocation.run(Given::default(), None);
    }
    let place = RepoArgs::from_arg_matches(matches)?;
    // A merge needs no repo, so it makes none, and does without one that was not named and cannot be opened.
    let local = match is_merge && place.repo.is_none() {
        true => place
            .data
            .may_have_repo()
            .then(|| place.open(&app).ok())
            .flatten()
            .flatten(),
        false => place.open(&app)?,
    };
    if local.is_none() && app.service.is_none() {
        return invocation.run(Given::default(), None);
    }
    let recorded = place.recorded(&app, local.as_ref());
    if command.name == "approve"
        && invocation.options["version"].is_null()
        && invocation.options["dry_run"] == false
    {
        let version = shown_version(&invocation, recorded)?;
        invocation.options.insert("version".into(), version.into());
    }
    invocation.run(recorded.given(), Some(recorded))
}

/// Shows the newest version's changes, and at a terminal asks before anything is recorded. The verdict is
/// then for that very version, whatever has come meanwhile.
fn shown_version(invocation: &Invocation<'_>, recorded: Recorded<'_>) -> Result<String> {
    let mut options = invocation.options.clone();
    options.insert("dry_run".into(), true.into());
    let reply = invocation.command.run(
        &invocation.app,
        options,
        invocation.with_sources(recorded.given())?,
    )?;
    let shown: Headline = serde_json::from_value(reply.headline.clone().into())?;
    if let Some(objection) = shown.objection {
        bail!(objection);
    }
    crate::output::warn(&reply.warnings);
    let changes = reply.text(&invocation.command.formats[0], Default::default())?;
    changes
        .lines()
        .try_for_each(|line| writeln!(io::stderr(), "{}", printable(line)))?;
    if io::stdin().is_terminal() {
        let verb = match shown.verdict {
            Verdict::Approved => "Approve",
            Verdict::Rejected => "Reject",
            Verdict::Comment => "Comment on",
        };
        write!(io::stderr(), "\n{verb} this version? [y/N] ")?;
        let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
        ensure!(
            matches!(&*answer.trim().to_lowercase(), "y" | "yes"),
            "nothing was recorded"
        );
    }
    writeln!(io::stderr())?;
    Ok(shown.version)
}
