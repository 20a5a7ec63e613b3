//! `xldiff rules`: the registry on disk, and who is asking. The rules themselves are in `xldiff_rules`.

mod adding;
mod listing;
mod passing;
mod registry;
mod verify;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use registry::Registry;

/// Keep a team's rules in git: draft them, verify them, and have people approve and publish them
#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 for fine, 1 if a rule needs attention, 2 if the run is refused and nothing is written."
)]
pub struct Args {
    /// The folder of rules [default: rules, at the top of the git repo]
    #[arg(long, global = true, value_name = "DIR", env = "XLDIFF_RULES")]
    registry: Option<PathBuf>,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    Scaffold(adding::Scaffold),
    Import(adding::Import),
    Verify(verify::Verify),
    Review(passing::Review),
    Publish(passing::Publish),
    List(listing::List),
}

pub fn run(args: Args) -> Result<ExitCode> {
    let registry = Registry::open(args.registry)?;
    let needs_attention = match args.action {
        Action::Scaffold(it) => it.run(registry)?,
        Action::Verify(it) => it.run(registry)?,
        Action::Import(it) => it.run(registry).map(|()| false)?,
        Action::Review(it) => it.run(registry).map(|()| false)?,
        Action::Publish(it) => it.run(registry).map(|()| false)?,
        Action::List(it) => it.run(&registry).map(|()| false)?,
    };
    Ok(ExitCode::from(u8::from(needs_attention)))
}
