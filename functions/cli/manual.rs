//! `xldiff completions` and `xldiff man`, made from the same definitions as `--help`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::output::Destination;

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    Man { folder: PathBuf },
}

pub fn run(subcommand: Subcommand, mut definition: clap::Command) -> Result<u8> {
    match subcommand {
        Subcommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut definition, "xldiff", &mut script);
            Destination::Stdout.write(|out| out.write_all(&script))?;
        }
        Subcommand::Man { folder } => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(definition, &folder))
            .with_context(|| format!("cannot write {}", folder.display()))?,
    }
    Ok(0)
}
