//! The command line. It builds an `App` from the arguments, calls it, and prints what it gives. Most
//! subcommands follow from an [`AnyCommand`], through `command`. The others have a file each.

mod app;
mod command;
mod git;
mod help;
mod init;
mod manual;
#[cfg(feature = "server")]
mod mcp;
mod mergetool;
mod output;
#[cfg(all(test, feature = "server"))]
mod reference;
mod review;
mod rules;
#[cfg(feature = "server")]
mod service;
mod unmask;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{FromArgMatches, Subcommand};
use xldiff_ops::{AnyCommand, ErrorKind, FAILED_INSPECTION};

pub use app::app_from_environment;
#[cfg(feature = "server")]
pub use service::RepoArgs;

/// diff(1) gives this status too.
const TROUBLE: u8 = 2;

#[derive(Subcommand)]
enum Other {
    Review(Box<review::Args>),
    Init(init::Args),
    Rules(Box<rules::Args>),
    Git(git::Args),
    #[cfg(feature = "server")]
    Mcp(mcp::Args),
    #[cfg(feature = "server")]
    #[command(flatten)]
    Service(service::Subcommand),
    #[command(flatten)]
    Manual(manual::Subcommand),
}

pub fn main(commands: Vec<AnyCommand>) -> ExitCode {
    ExitCode::from(run(commands).unwrap_or_else(|error| {
        output::say("error", &format!("{error:#}"));
        match error.downcast_ref::<xldiff_ops::Error>().map(|it| it.kind) {
            Some(ErrorKind::Inspection) => FAILED_INSPECTION,
            _ => TROUBLE,
        }
    }))
}

fn definition(commands: &[AnyCommand]) -> clap::Command {
    let subcommands = commands.iter().map(|command| match command.name {
        "mask" => unmask::add_to(command::definition(command)),
        // Only the page has a use for these.
        "grid" | "order" => command::definition(command).hide(true),
        #[cfg(feature = "server")]
        _ => service::with_repo_args(
            command,
            command::with_many_inputs(command::definition(command)),
        ),
        #[cfg(not(feature = "server"))]
        _ => command::with_many_inputs(command::definition(command)),
    });
    let command = Other::augment_subcommands(clap::Command::new("xldiff").subcommands(subcommands))
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION").trim_end_matches('.'))
        .after_help(
            "Exit status: 0 for same or fine, 1 for different or found something, 2 for trouble.",
        )
        .subcommand_required(true)
        .arg_required_else_help(true);
    help::grouped(command)
}

fn run(commands: Vec<AnyCommand>) -> Result<u8> {
    #[cfg(feature = "server")]
    let commands = xldiff_ops::sign_off::with_sign_off(commands);
    let all_matches = definition(&commands).get_matches();
    let (name, matches) = all_matches.subcommand().context("name a subcommand")?;
    if let Some(folder) = unmask::folder(matches) {
        return unmask::run(folder, matches);
    }
    if let Some(command) = commands.iter().find(|command| command.name == name) {
        let invocation = command::Invocation::new(command, matches)?;
        #[cfg(feature = "server")]
        return service::run_command(invocation);
        #[cfg(not(feature = "server"))]
        return invocation.run(Default::default(), None);
    }
    match Other::from_arg_matches(&all_matches)? {
        Other::Review(args) => review::run(*args),
        Other::Init(args) => init::run(args),
        Other::Rules(args) => rules::run(*args),
        Other::Git(args) => git::run(args),
        #[cfg(feature = "server")]
        Other::Mcp(args) => mcp::run(args, commands),
        Other::Manual(subcommand) => manual::run(subcommand, definition(&commands)),
        #[cfg(feature = "server")]
        Other::Service(subcommand) => service::run(subcommand, commands),
    }
}

#[test]
fn no_two_arguments_of_a_subcommand_clash() {
    definition(&xldiff_ops::sign_off::with_sign_off(
        xldiff_ops::commands::all(),
    ))
    .debug_assert();
}
