//! Plans a merge, writes it, and checks the result.

mod answers;

use std::collections::BTreeMap;
use std::path::Path;

use xldiff_diff::{Diff, Options, PartOf, Rewriter};
use xldiff_merge::{Choices, Merge, MergeStep, Outcome, Plan};
use xldiff_snapshot::Snapshot;
use xldiff_writer::{SourceWorkbook, WriteError, Written};

use crate::Error;
use crate::commands::compare::empty_like;
pub use answers::{Answers, Preference};

/// Of the findings that a merge brought about, so many are named.
const MAX_FINDINGS: usize = 20;

pub struct Versions {
    pub base: Snapshot,
    pub ours: Snapshot,
    pub theirs: Snapshot,
}

pub struct Merged {
    pub outcome: Outcome,
    /// `None` if the outcome has a refusal.
    pub bytes: Option<Vec<u8>>,
}

fn has_no_edits(diff: &Diff) -> bool {
    diff.summary.entries == diff.summary.by_save
}

fn for_writer(step: &MergeStep) -> xldiff_writer::WriteStep {
    xldiff_writer::WriteStep {
        operation: step.change.operation.clone(),
        original: step.original.clone(),
    }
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

    pub fn merge(&self, keys: &[String], answers: &Answers) -> Result<Merged, Error> {
        xldiff_diff::check_keys(&self.ours, keys).map_err(|why| {
            Error::options(format!("{why}; correct it after --key, or in .xldiff.yaml"))
        })?;
        let options = Options {
            keys: keys.to_vec(),
            ..Options::default()
        };
        let merge = Merge::new(&self.base, &self.ours, &self.theirs, &options);
        let edits = [&merge.our_diff, &merge.their_diff].map(|diff| diff.summary.edits);
        let mut merged = match self
            .theirs
            .original
            .as_ref()
            .filter(|_| self.is_all_theirs(&merge))
        {
            Some(bytes) => {
                answers.check_used(&[], &[])?;
                let applied = merge
                    .their_diff
                    .changes
                    .iter()
                    .filter(|it| it.part_of != Some(PartOf::Save));
                let outcome =
                    Outcome::new(edits, applied.cloned().collect(), Vec::new(), Vec::new());
                Merged {
                    outcome,
                    bytes: Some(bytes.clone()),
                }
            }
            None => self.write(&merge, edits, answers)?,
        };
        let sides = [
            ("the base", &self.base),
            ("ours", &self.ours),
            ("theirs", &self.theirs),
        ];
        let unread = sides.into_iter().flat_map(|(side, it)| {
            it.warnings
                .iter()
                .map(move |warning| format!("{side}: {warning}"))
        });
        merged.outcome.warnings.splice(0..0, unread);
        Ok(merged)
    }

    /// Whether only they edited, so that their file is the result as it is.
    fn is_all_theirs(&self, merge: &Merge<'_>) -> bool {
        let [ours, theirs] = [&self.ours, &self.theirs].map(|it| {
            Path::new(&it.provenance.workbook_filename)
                .extension()
                .map(|it| it.to_ascii_lowercase())
        });
        let is_untouched = self.ours.provenance.original_sha256
            == self.base.provenance.original_sha256
            && !self.base.sheets.is_empty();
        ours == theirs
            && (is_untouched || (has_no_edits(&merge.our_diff) && !has_no_edits(&merge.their_diff)))
    }

    fn write(
        &self,
        merge: &Merge<'_>,
        edits: [usize; 2],
        answers: &Answers,
    ) -> Result<Merged, Error> {
        let unwritable = xldiff_writer::unwritable(&self.ours);
        // By their keys, the steps that failed only when they were tried.
        let mut refused: BTreeMap<String, String> = BTreeMap::new();
        let plan = |choices: &Choices, refused: &BTreeMap<String, String>| {
            merge.plan(choices, &|step, to_output| {
                let source = SourceWorkbook {
                    snapshot: &self.theirs,
                    to_output,
                };
                let known = (!refused.is_empty())
                    .then(|| refused.get(&step.key()).cloned())
                    .flatten();
                known.or_else(|| {
                    unwritable.is_none().then(|| {
                        xldiff_writer::refusal(&for_writer(step), &self.ours, Some(&source))
                    })?
                })
            })
        };
        let unanswered = if answers.by_id.is_empty() {
            Vec::new()
        } else {
            plan(&Choices::default(), &refused).conflicts
        };
        let choices = answers.choices(&unanswered, self.ours.calendar)?;
        let (plan, result) = loop {
            let plan = plan(&choices, &refused);
            let result = match (&self.ours.original, &unwritable) {
                (Some(bytes), _) if plan.steps.is_empty() => Ok((bytes.clone(), Vec::new())),
                (_, Some(why)) => Err(WriteError::Unwritable(why.clone())),
                _ => self.write_plan(&plan),
            };
            let count = refused.len();
            if let Err(WriteError::Refused { steps, reason }) = &result {
                refused.extend(
                    steps
                        .iter()
                        .map(|&index| (plan.steps[index].key(), reason.clone())),
                );
            }
            if refused.len() == count {
                break (plan, result);
            }
        };
        answers.check_used(&[&plan.conflicts[..], &unanswered].concat(), &plan.settled)?;
        let outcome = Outcome::new(
            edits,
            plan.steps.into_iter().map(|step| step.change).collect(),
            plan.conflicts,
            plan.settled,
        );
        Ok(match result {
            Ok((bytes, warnings)) => Merged {
                outcome: Outcome {
                    warnings: [plan.warnings, warnings].concat(),
                    ..outcome
                },
                bytes: Some(bytes),
            },
            Err(why) => Merged {
                outcome: outcome.refused(why.to_string()),
                bytes: None,
            },
        })
    }

    /// Gives the workbook, and what is wrong in it that was wrong on neither side.
    fn write_plan(&self, plan: &Plan<'_>) -> Result<(Vec<u8>, Vec<String>), WriteError> {
        let steps = Vec::from_iter(plan.steps.iter().map(for_writer));
        let source = SourceWorkbook {
            snapshot: &self.theirs,
            to_output: &plan.from_theirs,
        };
        let Written {
            bytes, snapshot, ..
        } = xldiff_writer::write(
            &self.ours,
            &steps,
            Some(&source),
            &xldiff_writer::calculated,
        )?;
        let from_ours = Rewriter::new(&self.ours, steps.iter().map(|step| &step.operation));
        let sides = [
            (&self.ours, from_ours.alignment()),
            (&self.theirs, plan.from_theirs.alignment()),
        ];
        let findings = xldiff_check::new_findings(&snapshot, &sides);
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
        Ok((
            bytes,
            told.chain(more.map(|more| {
                format!("new after the merge: {more} more findings; `xldiff check` lists them")
            }))
            .collect(),
        ))
    }
}
