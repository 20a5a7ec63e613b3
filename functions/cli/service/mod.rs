//! The subcommands of the service.

mod data;
mod extract;
mod repo;
mod serve;
mod track;

use anyhow::Result;
use xldiff_ops::AnyCommand;
use xldiff_service::sandbox;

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
    #[command(name = sandbox::ARGUMENT, hide = true)]
    Sandbox,
}

pub fn run(subcommand: Subcommand, commands: Vec<AnyCommand>) -> Result<u8> {
    match subcommand {
        Subcommand::Extract(args) => extract::run(*args),
        Subcommand::Track(args) => track::run(*args),
        Subcommand::Repo(subcommand) => repo::run(subcommand),
        Subcommand::Serve(args) => serve::run(args, commands).map(|()| 0),
        Subcommand::Sandbox => sandbox::main(&commands).map(|()| 0),
    }
}
