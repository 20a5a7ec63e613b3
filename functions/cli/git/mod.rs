//! `xldiff git`: the drivers that git runs on workbooks, and their set-up.

mod diff;
mod install;
mod merge;
mod mergetool;
mod versions;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use xldiff_history::git::Repo;

use crate::input;
use install::Scope;

/// Make git show what changed in workbooks, and merge them
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    read: input::ReadArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Set up the diff and merge drivers for this repo. No tracked file is changed
    Install(Scope),
    /// Remove what install set up
    Uninstall(Scope),
    /// What `git diff` runs: PATH [OLD HEX MODE NEW HEX MODE [NEW-PATH NOTE]]
    #[command(hide = true)]
    Diff {
        #[arg(required = true)]
        words: Vec<PathBuf>,
    },
    /// What `git show` and `git log -p` run, since they use no other driver unless asked
    #[command(hide = true)]
    Textconv { file: PathBuf },
    /// What `git merge` runs. The result takes the place of OURS
    #[command(hide = true)]
    Merge(merge::Files),
    /// What `git mergetool` runs. The result takes the place of PATH
    #[command(hide = true)]
    Mergetool(merge::Files),
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (repo, reader) = (Repo::at("."), args.read.reader()?);
    match args.command {
        Command::Install(scope) => scope.install(&repo),
        Command::Uninstall(scope) => scope.uninstall(&repo),
        Command::Diff { words } => diff::diff(&repo, &reader, &words),
        Command::Textconv { file } => diff::textconv(&repo, &reader, &file),
        Command::Merge(files) => return merge::run(&repo, &reader, &files),
        Command::Mergetool(files) => return mergetool::run(&repo, &reader, &files),
    }?;
    Ok(ExitCode::SUCCESS)
}
