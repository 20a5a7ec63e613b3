//! `xldiff rules`

use std::path::PathBuf;

use anyhow::Result;
use xldiff_ops::rules::{Import, List, Publish, Registry, Review, Scaffold, Verify};
use xldiff_report::{printable, write_json};

use crate::app::ReadArgs;
use crate::output::{self, Destination::Stdout, TextOrJson};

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
    Scaffold(Formatted<Reading<Scaffold>>),
    Import(Import),
    Verify(Formatted<Reading<Verify>>),
    Review(Reading<Review>),
    Publish(Publish),
    List(Formatted<List>),
}

#[derive(clap::Args)]
struct Reading<T: clap::Args> {
    #[command(flatten)]
    action: T,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(clap::Args)]
struct Formatted<T: clap::Args> {
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    rest: T,
}

pub fn run(args: Args) -> Result<u8> {
    let (registry, text) = (Registry::open(args.registry)?, TextOrJson::Text);
    let (listing, format) = match args.action {
        Action::Scaffold(Formatted { format, rest }) => (
            rest.action
                .run(&rest.read.app()?, registry, rest.read.protected())?,
            format,
        ),
        Action::Verify(Formatted { format, rest }) => {
            (rest.action.run(&rest.read.app()?, registry)?, format)
        }
        Action::Import(it) => (it.run(registry)?, text),
        Action::Review(it) => (it.action.run(&it.read.app()?, registry)?, text),
        Action::Publish(it) => (it.run(registry)?, text),
        Action::List(it) => (it.rest.run(&registry)?, it.format),
    };
    output::warn(&listing.warnings);
    Stdout.write(|out| match format {
        TextOrJson::Text => {
            (listing.lines.iter()).try_for_each(|line| writeln!(out, "{}", printable(line)))
        }
        TextOrJson::Json => write_json(&listing.json, out),
    })?;
    Ok(listing.needs_attention.into())
}
