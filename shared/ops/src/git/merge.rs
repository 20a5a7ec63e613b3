//! The merge driver: what `git merge`, `rebase`, `cherry-pick`, `revert` and `stash pop` run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use xldiff_history::git::Repo;
use xldiff_merge::Outcome;

use super::diff::ChangedInGit;
use crate::app::App;
use crate::artifact::Artifact;
use crate::commands::merge::{BASE, Merge, OURS, THEIRS};
use crate::error::{Error, Result};
use crate::fields::TextFile;
use crate::files::{read_file, write_file};
use crate::given::Given;
use crate::merging::Merged;
use crate::reader::{Content, Source};

// git has made the three files, and `path` is the workbook's own.
#[derive(clap::Args)]
pub struct MergeFiles {
    pub base: PathBuf,
    pub ours: PathBuf,
    pub theirs: PathBuf,
    pub path: PathBuf,
}

impl MergeFiles {
    fn source(&self, file: &Path, side: &str) -> Result<Source> {
        let version = ChangedInGit {
            path: &self.path,
            file,
        };
        let source = match file.exists() {
            true => version.source()?,
            false => Source::new("", Content::Missing),
        };
        Ok(Source {
            name: format!("{side}/{}", source.file_name()),
            ..source
        })
    }

    /// Whether someone has changed the workbook since git stopped, so that it is neither ours nor `merged`.
    pub fn was_edited(&self, merged: &[u8]) -> Result<bool> {
        let working = read_file(&self.path)?;
        Ok(working != merged && working != self.source(&self.ours, "ours")?.bytes()?)
    }
}

impl App {
    /// Merges git's three files, and writes nothing. Each answer is `ours`, `theirs` or a value, under
    /// its conflict's id.
    pub fn merge_files(
        &self,
        files: &MergeFiles,
        answers: &BTreeMap<String, String>,
    ) -> Result<Merged> {
        let given = Given::from([
            (BASE, files.source(&files.base, "base")?),
            (OURS, files.source(&files.ours, "ours")?),
            (THEIRS, files.source(&files.theirs, "theirs")?),
        ]);
        let resolve = Some(TextFile(serde_json::json!(answers).to_string()));
        let answer = self.answer(
            Merge {
                resolve,
                // Git knows which version is the base.
                force: true,
                ..Merge::default()
            },
            given,
        )?;
        let bytes = match answer.artifact {
            Some(Artifact::Workbook { bytes, .. }) => Some(bytes),
            _ => None,
        };
        Ok(Merged {
            outcome: answer.report,
            bytes,
        })
    }

    /// The result takes the place of ours, as git asks of a driver.
    pub fn git_merge(&self, files: &MergeFiles) -> Result<Outcome> {
        let merged = self.merge_files(files, &BTreeMap::new())?;
        if let Some(bytes) = &merged.bytes {
            let stored = Repo::at(".").cleaned(bytes, &files.path.to_string_lossy());
            write_file(&files.ours, stored.map_err(Error::git)?)?;
        }
        Ok(merged.outcome)
    }
}
