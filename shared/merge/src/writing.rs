//! Writes a merge into our package. A step that the writer refuses becomes a conflict, and the merge is planned again.

use std::collections::BTreeMap;
use std::path::Path;

use xldiff_diff::{Alignment, Change, Diff, Flag, Operation, PartOf, Rewriter};
use xldiff_snapshot::Snapshot;
use xldiff_writer::{SourceWorkbook, WriteError, WriteStep, calculated};

use crate::conflict::{Answers, Choices};
use crate::ledger::MergeStep;
use crate::outcome::Outcome;
use crate::plan::{Merge, Plan};

pub struct Merged {
    pub outcome: Outcome,
    /// `None` if the outcome has a refusal.
    pub bytes: Option<Vec<u8>>,
}

/// Gives warnings about a result. It is also shown ours and theirs, each with the way to the result.
pub type Review<'f> = &'f dyn Fn(&Snapshot, &[(&Snapshot, &Alignment); 2]) -> Vec<String>;

fn has_no_edits(diff: &Diff) -> bool {
    diff.summary.entries == diff.summary.by_save
}

fn for_writer(step: &MergeStep) -> WriteStep {
    WriteStep {
        operation: step.change.operation.clone(),
        original: step.original.clone(),
    }
}

impl Merge<'_> {
    /// The error says what is wrong with one of the answers.
    pub fn write(&self, answers: &Answers, review: Review<'_>) -> Result<Merged, String> {
        let edits = [&self.our_diff, &self.their_diff].map(|diff| diff.summary.edits);
        let mut merged = match self
            .theirs
            .original
            .as_ref()
            .filter(|_| self.is_all_theirs())
        {
            Some(bytes) => {
                answers.check_used(&[], &[])?;
                let applied = self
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
            None => self.write_into_ours(edits, answers, review)?,
        };
        let sides = [
            ("the base", self.base),
            ("ours", self.ours),
            ("theirs", self.theirs),
        ];
        let unread = sides.into_iter().flat_map(|(side, it)| {
            it.warnings
                .iter()
                .map(move |warning| format!("{side}: {warning}"))
        });
        merged.outcome.warnings.splice(0..0, unread);
        Ok(merged)
    }

    /// Whether only they edited, and their program lost nothing, so that their file is the result as it is.
    fn is_all_theirs(&self) -> bool {
        let [ours, theirs] = [&self.ours, &self.theirs].map(|it| {
            Path::new(&it.provenance.workbook_filename)
                .extension()
                .map(|it| it.to_ascii_lowercase())
        });
        let is_untouched = self.ours.provenance.original_sha256
            == self.base.provenance.original_sha256
            && !self.base.sheets.is_empty();
        let is_lost = |it: &Change| {
            it.flags.contains(&Flag::ContentLost)
                && !matches!(it.operation, Operation::DropResults { .. })
        };
        // After another program's save, an edit of ours can pass for one of its habits.
        let is_unedited = has_no_edits(&self.our_diff) && self.our_diff.saved_by.is_none();
        ours == theirs
            && self.damaged.is_empty()
            && !self.their_diff.changes.iter().any(is_lost)
            && (is_untouched || (is_unedited && !has_no_edits(&self.their_diff)))
    }

    fn write_into_ours(
        &self,
        edits: [usize; 2],
        answers: &Answers,
        review: Review<'_>,
    ) -> Result<Merged, String> {
        let unwritable = xldiff_writer::unwritable(self.ours);
        // By their keys, the steps that failed only when they were tried.
        let mut refused: BTreeMap<String, String> = BTreeMap::new();
        let plan = |choices: &Choices, refused: &BTreeMap<String, String>| {
            self.plan(choices, &|step, to_output| {
                let source = SourceWorkbook {
                    snapshot: self.theirs,
                    to_output,
                };
                let known = (!refused.is_empty())
                    .then(|| refused.get(&step.key()).cloned())
                    .flatten();
                known.or_else(|| {
                    unwritable.is_none().then(|| {
                        xldiff_writer::refusal(&for_writer(step), self.ours, Some(&source))
                    })?
                })
            })
        };
        let unanswered = if answers.by_id.is_empty() {
            Vec::new()
        } else {
            plan(&Choices::default(), &refused).conflicts
        };
        let choices = answers.choices(&unanswered)?;
        let (plan, result) = loop {
            let plan = plan(&choices, &refused);
            let result = match (&self.ours.original, &unwritable) {
                (Some(bytes), _) if plan.steps.is_empty() => Ok((bytes.clone(), Vec::new())),
                (_, Some(why)) => Err(WriteError::Unwritable(why.clone())),
                _ => self.write_plan(&plan, review),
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
                    warnings,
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

    /// Gives the workbook, and the warnings about it.
    fn write_plan(
        &self,
        plan: &Plan<'_>,
        review: Review<'_>,
    ) -> Result<(Vec<u8>, Vec<String>), WriteError> {
        let steps = Vec::from_iter(plan.steps.iter().map(for_writer));
        let source = SourceWorkbook {
            snapshot: self.theirs,
            to_output: &plan.from_theirs,
        };
        let written = xldiff_writer::write(self.ours, &steps, Some(&source), &calculated)?;
        let from_ours = Rewriter::new(self.ours, steps.iter().map(|step| &step.operation));
        let sides = [
            (self.ours, from_ours.alignment()),
            (self.theirs, plan.from_theirs.alignment()),
        ];
        Ok((written.bytes, review(&written.snapshot, &sides)))
    }
}
