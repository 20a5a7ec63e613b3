//! The merge driver: what `git merge`, `rebase`, `cherry-pick`, `revert` and `stash pop` run.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use xldiff_history::git::Repo;
use xldiff_ops::Reader;
use xldiff_ops::merging::{Answers, Versions};
use xldiff_report::printable;

use super::install::shell_word;
use super::versions::open;
use crate::output::{self, Destination::Stdout};
use crate::settings::Finder;

/// Three files that git has made, and the workbook's own path.
#[derive(clap::Args)]
pub struct Files {
    base: PathBuf,
    ours: PathBuf,
    theirs: PathBuf,
    pub path: PathBuf,
}

impl Files {
    pub fn read(&self, repo: &Repo, reader: &Reader) -> Result<Versions> {
        let read = |file: &Path, side: &str| {
            let exists = file.metadata().is_ok_and(|it| it.len() > 0);
            let snapshot = exists
                .then(|| open(repo, reader, file, &self.path))
                .transpose();
            snapshot
                .map(Option::flatten)
                .with_context(|| format!("cannot read {side}"))
        };
        let (base, (ours, theirs)) = rayon::join(
            || read(&self.base, "the base"),
            || rayon::join(|| read(&self.ours, "ours"), || read(&self.theirs, "theirs")),
        );
        Ok(Versions::new(
            base?,
            ours?.context("ours is empty")?,
            theirs?.context("theirs is empty")?,
        ))
    }

    /// The columns that identify a row, as the settings have them.
    pub fn keys(&self) -> Result<Vec<String>> {
        let found = Finder::default().for_workbook(&self.path)?;
        Ok(found.map(|(_, own)| own.settings.keys).unwrap_or_default())
    }

    /// The path as one word for a shell.
    pub fn quoted(&self) -> String {
        shell_word(&printable(&self.path.to_string_lossy()))
    }
}

pub fn run(repo: &Repo, reader: &Reader, files: &Files) -> Result<ExitCode> {
    let path = files.quoted();
    let by_hand = format!(
        "Keep one side with `git checkout --ours -- {path}` or `--theirs`, redo the other's edits by hand, and run `git add {path}`."
    );
    let versions = files
        .read(repo, reader)
        .with_context(|| format!("{path} is not merged, and ours stays as it is"))?;
    let merged = versions.merge(&files.keys()?, &Answers::default())?;
    if let Some(bytes) = &merged.bytes {
        let stored = repo.cleaned(bytes, &files.path.to_string_lossy())?;
        output::write_whole(&files.ours, |out| out.write_all(&stored))
            .with_context(|| format!("cannot write {path}, so ours stays as it is"))?;
    }
    let outcome = &merged.outcome;
    let advice = match (&outcome.refusal, &outcome.conflicts[..]) {
        (Some(_), _) => Some(by_hand),
        (None, []) => None,
        (None, _) => Some(format!(
            "To settle them one by one, run `git mergetool --tool=xldiff -- {path}`. Or edit the workbook, and run `git add {path}`."
        )),
    };
    Stdout.write_listing(|color, out| {
        writeln!(out, "xldiff {}", printable(&files.path.to_string_lossy()))?;
        xldiff_report::write_merge(outcome, color, out)?;
        advice
            .iter()
            .try_for_each(|advice| writeln!(out, "{advice}"))
    })?;
    output::warn(&outcome.warnings);
    Ok(ExitCode::from(u8::from(advice.is_some())))
}
