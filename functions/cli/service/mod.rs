//! The subcommands of the service.

mod data;
mod extract;
mod recorded;
mod repo;
mod serve;
mod token;
mod track;

use anyhow::Result;
use xldiff_ops::AnyCommand;
use xldiff_service::sandbox;

pub use data::RepoArgs;
pub use recorded::{run as run_command, with_repo_args};

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Commit a workbook's snapshot to the Snapshot Repo, and push it
    Extract(Box<extract::Args>),
    /// Find the versions of each workbook in a folder of copies, and commit them to the Snapshot Repo
    Track(Box<track::Args>),
    /// Look after the Snapshot Repo
    #[command(subcommand)]
    Repo(repo::Subcommand),
    /// Serve the HTTP API and the web page
    Serve(serve::Args),
    /// Make a token for a user of the service, and the hash to store of it
    Token,
    #[command(name = sandbox::ARGUMENT, hide = true)]
    Sandbox,
}

pub fn run(subcommand: Subcommand, commands: Vec<AnyCommand>) -> Result<u8> {
    match subcommand {
        Subcommand::Extract(args) => extract::run(*args),
        Subcommand::Track(args) => track::run(*args),
        Subcommand::Repo(subcommand) => repo::run(subcommand),
        Subcommand::Serve(args) => serve::run(args, commands).map(|()| 0),
        Subcommand::Token => token::run(),
        Subcommand::Sandbox => sandbox::main(&commands).map(|()| 0),
    }
}
