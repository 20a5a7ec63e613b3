//! The `xldiff` command. Each subcommand has its own file.

mod audit;
mod blame;
mod check;
mod common;
mod compare;
mod describe;
mod flatten;
mod git;
mod input;
mod log;
mod manual;
mod output;
mod remote;
mod review;
#[cfg(feature = "server")]
mod service;
mod trace;
mod versions;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Code review for Excel: flatten workbooks to text, keep them in git, and see what a person changed.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 for same or fine, 1 for different or found something, 2 for trouble."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Flatten(flatten::Args),
    Compare(compare::Args),
    Trace(trace::Args),
    Check(check::Args),
    Audit(audit::Args),
    Describe(describe::Args),
    Log(log::Args),
    Blame(blame::Args),
    Review(review::Args),
    Git(git::Args),
    #[cfg(feature = "server")]
    #[command(flatten)]
    Service(service::Command),
    #[command(flatten)]
    Manual(manual::Command),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Flatten(args) => flatten::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Trace(args) => trace::run(args),
        Command::Check(args) => check::run(args),
        Command::Audit(args) => audit::run(args),
        Command::Describe(args) => describe::run(args),
        Command::Log(args) => log::run(args),
        Command::Blame(args) => blame::run(args),
        Command::Review(args) => review::run(args),
        Command::Git(args) => git::run(args),
        Command::Manual(command) => manual::run(command),
        #[cfg(feature = "server")]
        Command::Service(command) => service::run(command),
    };
    outcome.unwrap_or_else(|error| {
        output::say("error", &format!("{error:#}"));
        ExitCode::from(2)
    })
}
