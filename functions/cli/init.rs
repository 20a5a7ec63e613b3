//! `xldiff init`

use anyhow::Result;
use xldiff_ops::settings::Init;

use crate::app::ReadArgs;
use crate::output::{self, Destination::Stdout};

/// Propose a settings file, .xldiff.yaml, from the workbooks in a folder
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    init: Init,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: Args) -> Result<u8> {
    let proposed = args.read.app()?.init(&args.init)?;
    output::warn(&proposed.warnings);
    let file = proposed.file.display();
    Stdout.write(|out| writeln!(out, "Wrote {file}. Read it, cut it down, and commit it."))?;
    Ok(0)
}
