//! `xldiff init`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use xldiff_ops::{Content, Source};

use super::found::{FILE_NAME, relative};
use crate::input::{self, ReadArgs};
use crate::output::{self, Destination::Stdout};

const START: &str = "\
# The outputs and checks below are xldiff's guesses. Keep those that you sign for.
# To fail a review when an output moves too far, add a line under it such as `tolerance: 2%`.
workbooks:
  - path: '*'
    fail_on: [new_error, check_failed, formula_overwritten, broken_reference]
";

/// Propose a settings file, .xldiff.yaml, from the workbooks in a folder
#[derive(clap::Args)]
pub struct Args {
    #[arg(default_value = ".")]
    folder: PathBuf,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (file, reader) = (args.folder.join(FILE_NAME), args.read.reader()?);
    ensure!(
        !file.exists(),
        "{} exists, so nothing was written",
        file.display()
    );
    let workbooks: Vec<PathBuf> = input::workbooks_in(&args.folder).collect::<Result<_, _>>()?;
    ensure!(
        !workbooks.is_empty(),
        "{} holds no workbook",
        args.folder.display()
    );
    let entry = |path: &Path| {
        let snapshot = reader.open(&Source::new(
            path.to_string_lossy(),
            Content::Path(path.to_owned()),
        ));
        let snapshot = snapshot
            .inspect_err(|why| output::say("warning", &why.to_string()))
            .ok()?;
        xldiff_settings::propose(&relative(path, &args.folder)?, &snapshot)
    };
    let entries: String = workbooks
        .par_iter()
        .filter_map(|path| entry(path))
        .collect();
    output::write_whole(&file, |out| write!(out, "{START}{entries}"))
        .with_context(|| format!("cannot write {}", file.display()))?;
    Stdout.write(|out| {
        writeln!(
            out,
            "Wrote {}. Read it, cut it down, and commit it.",
            file.display()
        )
    })?;
    Ok(ExitCode::SUCCESS)
}
