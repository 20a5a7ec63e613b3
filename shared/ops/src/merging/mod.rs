//! Runs a merge, and checks its result.

mod answers;
mod base;
mod copies;
mod saves;

use xldiff_diff::{Alignment, Options};
use xldiff_merge::Merge;
pub use xldiff_merge::Merged;
use xldiff_snapshot::Snapshot;

use crate::commands::compare::empty_like;
use crate::{Error, ErrorKind};
pub use answers::{Answers, Preference};
pub use copies::MergedCopies;

/// Of the findings that a merge brought about, so many are named.
const MAX_FINDINGS: usize = 20;

pub struct Versions {
    pub base: Snapshot,
    pub ours: Snapshot,
    pub theirs: Snapshot,
}

impl Versions {
    /// There is no base if both sides added the workbook.
    pub fn new(base: Option<Snapshot>, ours: Snapshot, theirs: Snapshot) -> Self {
        Self {
            base: base.unwrap_or_else(|| empty_like(Some(&ours))),
            ours,
            theirs,
        }
    }

    /// Takes each side as it is.
    pub fn merge(&self, keys: &[String], answers: &Answers) -> Result<Merged, Error> {
        let merge = Merge::new(&self.base, &self.ours, &self.theirs, &self.options(keys)?);
        written(&merge, answers)
    }

    /// Merges copies that were made from the base, without what their saves did to them.
    pub fn merge_edits(&self, keys: &[String], answers: &Answers) -> Result<Merged, Error> {
        let sides = [&self.ours, &self.theirs];
        saves::merge_edits(&self.base, sides, &self.options(keys)?, &|it| {
            written(it, answers)
        })
    }

    fn options(&self, keys: &[String]) -> Result<Options, Error> {
        xldiff_diff::check_keys(&self.ours, keys).map_err(|why| {
            Error::options(format!("{why}; correct it after --key, or in .xldiff.yaml"))
        })?;
        Ok(Options {
            keys: keys.to_vec(),
            ..Options::default()
        })
    }

    /// Refuses a base that is most likely one of the copies.
    pub fn check_base(&self) -> Result<(), Error> {
        let Some(likelier) = xldiff_merge::likelier_base(&self.base, [&self.ours, &self.theirs])
        else {
            return Ok(());
        };
        let [given, likelier] = [&self.base, likelier].map(|it| &it.provenance.workbook_filename);
        Err(ErrorKind::Refused.because(format!(
            "{likelier} seems to be the base, and not {given}: it was saved first, and both others are nearer to it \
             than to each other. Give it first, or add --force to merge as given"
        )))
    }
}

fn written(merge: &Merge<'_>, answers: &Answers) -> Result<Merged, Error> {
    merge
        .write(&answers.for_merge(), &new_findings)
        .map_err(answers::invalid)
}

/// What is wrong in the result that was wrong on neither side.
fn new_findings(result: &Snapshot, sides: &[(&Snapshot, &Alignment); 2]) -> Vec<String> {
    let findings = xldiff_check::new_findings(result, sides);
    let told = findings.iter().take(MAX_FINDINGS).map(|it| {
        let place = it
            .sheet
            .as_ref()
            .zip(it.range)
            .map(|(sheet, range)| format!("{sheet}!{range}: "));
        format!(
            "new after the merge: {}{}",
            place.unwrap_or_default(),
            it.message
        )
    });
    let more = findings
        .len()
        .checked_sub(MAX_FINDINGS)
        .filter(|&more| more > 0);
    let more = more.map(|more| {
        format!("new after the merge: {more} more findings; `xldiff check` lists them")
    });
    told.chain(more).collect()
}
