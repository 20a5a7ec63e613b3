//! The command line. Most subcommands follow from a [`Command`] of `xldiff_ops`, through `operation`.
//! Those that work on git, on the Snapshot Repo or on the program itself have a file each.

mod folders;
mod git;
mod input;
mod manual;
mod operation;
mod output;
mod remote;
mod review;
mod rules;
#[cfg(feature = "server")]
mod service;
mod settings;
mod unmask;
mod versions;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{FromArgMatches, Subcommand};
use xldiff_ops::{Command, FAILED_INSPECTION, FailedInspection};

/// As for diff(1).
const TROUBLE: u8 = 2;

#[derive(Subcommand)]
enum Other {
    Review(Box<review::Args>),
    Init(settings::init::Args),
    Rules(Box<rules::Args>),
    Git(git::Args),
    #[cfg(feature = "server")]
    #[command(flatten)]
    Service(service::Subcommand),
    #[command(flatten)]
    Manual(manual::Subcommand),
}

pub fn main(commands: Vec<Command>) -> ExitCode {
    run(commands).unwrap_or_else(|error| {
        output::say("error", &format!("{error:#}"));
        ExitCode::from(exit_status(&error))
    })
}

fn exit_status(error: &anyhow::Error) -> u8 {
    let cause = error.downcast_ref().and_then(std::io::Error::get_ref);
    match cause.is_some_and(|cause| cause.is::<FailedInspection>()) {
        true => FAILED_INSPECTION,
        false => TROUBLE,
    }
}

fn definition(commands: &[Command]) -> clap::Command {
    let operations = commands.iter().map(|command| match command.name {
        "mask" => unmask::add_to(operation::definition(command)),
        _ => folders::add_to(operation::definition(command)),
    });
    Other::augment_subcommands(clap::Command::new("xldiff").subcommands(operations))
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION").trim_end_matches('.'))
        .after_help(
            "Exit status: 0 for same or fine, 1 for different or found something, 2 for trouble.",
        )
        .subcommand_required(true)
        .arg_required_else_help(true)
}

fn run(commands: Vec<Command>) -> Result<ExitCode> {
    let all_matches = definition(&commands).get_matches();
    let (name, matches) = all_matches.subcommand().context("name a subcommand")?;
    if let Some(folder) = unmask::folder(matches) {
        return unmask::run(folder, matches);
    }
    if let Some(command) = commands.iter().find(|command| command.name == name) {
        let status = match folders::task(command, matches) {
            Some(task) => folders::run(task, command, matches),
            None => operation::run(command, matches),
        };
        return status.map(ExitCode::from);
    }
    match Other::from_arg_matches(&all_matches)? {
        Other::Review(args) => review::run(*args, matches),
        Other::Init(args) => settings::init::run(args),
        Other::Rules(args) => rules::run(*args),
        Other::Git(args) => git::run(args),
        Other::Manual(subcommand) => manual::run(subcommand, definition(&commands)),
        #[cfg(feature = "server")]
        Other::Service(subcommand) => service::run(subcommand, commands),
    }
}

#[test]
fn no_two_arguments_of_a_subcommand_clash() {
    definition(&xldiff_ops::commands::all()).debug_assert();
}
