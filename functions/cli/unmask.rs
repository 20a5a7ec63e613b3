//! `xldiff mask --reverse`. It reads no workbook, and its map must not leave this computer, so it is
//! no command of `xldiff_ops` and never goes to a service.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Arg, ArgMatches, value_parser};

use xldiff_ops::files::{Protected, read_text};

use crate::command::{OUTPUT, output_path};
use crate::output::{self, Destination};

const REVERSE: &str = "reverse";
const FILE: &str = xldiff_ops::Input::FILE.name;

/// Adds `--reverse` to the subcommand `mask`.
pub fn add_to(mask: clap::Command) -> clap::Command {
    let reverse = Arg::new(REVERSE)
        .long(REVERSE)
        .value_name("DIR")
        .value_parser(value_parser!(PathBuf))
        .conflicts_with("keep_labels")
        .help_heading(None)
        .help("Put the real names back into a text, by the map in a folder that mask wrote. FILE is then that text [default: standard input], and -o a file");
    let optional = |arg: Arg| arg.required(false).required_unless_present(REVERSE);
    mask.arg(reverse)
        .mut_arg(FILE, optional)
        .mut_arg(OUTPUT, optional)
}

/// The folder after `--reverse`, if a subcommand was given one.
pub fn folder(matches: &ArgMatches) -> Option<&Path> {
    Some(matches.try_get_one::<PathBuf>(REVERSE).ok()??)
}

pub fn run(folder: &Path, matches: &ArgMatches) -> Result<u8> {
    let map_path = match folder.is_file() {
        true => folder.to_owned(),
        false => folder.join(xldiff_mask::MAP),
    };
    let text_path = matches.get_one::<PathBuf>(FILE).map(PathBuf::as_path);
    let mut protected = Protected::default();
    protected.extend([map_path.as_path()].into_iter().chain(text_path));
    let destination = Destination::for_report(output_path(matches), &protected)?;

    let map = read_text(&map_path)?;
    let text = match text_path {
        Some(path) => read_text(path)?,
        None => io::read_to_string(io::stdin()).context("cannot read standard input")?,
    };
    anyhow::ensure!(
        !text.contains('\0'),
        "--reverse takes a text, and this is a workbook or another binary file"
    );
    let reversed = xldiff_mask::reverse(&text, &map)
        .with_context(|| format!("{} is not a map that mask wrote", map_path.display()))?;
    if !reversed.unknown.is_empty() {
        output::warn(&[format!(
            "the map does not have {}; is it of another package?",
            reversed.unknown.join(", ")
        )]);
    }
    destination.write(|out| out.write_all(reversed.text.as_bytes()))?;
    Ok(0)
}
