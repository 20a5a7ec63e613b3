//! Takes back the edits that one version of a workbook made: all of them, those to some cells, or one.

use std::collections::HashSet;
use std::ptr;

use xldiff_diff::{Action, Change, Edit, Operation, Options, apply, compare};
use xldiff_edit::{EditStep, without_changes};
use xldiff_formula::Axis;
use xldiff_layout::{Spot, locate};
use xldiff_report::counted;
use xldiff_snapshot::Snapshot;

use crate::merging::{Answers, Preference, Versions};
use crate::{Context, Error, Result};

pub(crate) struct Undoing<'a> {
    pub context: &'a Context<'a>,
    pub keys: Vec<String>,
    pub before: Snapshot,
    pub version: Snapshot,
}

impl Undoing<'_> {
    /// Undoing is a merge into `now`, in which the other side went back from the version.
    pub fn apply_to(
        self,
        now: &Snapshot,
        cells: &[String],
        entry: Option<usize>,
    ) -> Result<Snapshot> {
        let in_part = match entry {
            Some(entry) => Some(self.without_entry(entry)?),
            None if cells.is_empty() => None,
            None => Some(self.without_cells(cells)?),
        };
        let hash = |it: &Snapshot| it.provenance.original_sha256.clone();
        let back = match in_part {
            Some(back) if hash(now) == hash(&self.version) => return Ok(back),
            back => back.unwrap_or(self.before),
        };
        let versions = Versions::new(Some(self.version), now.clone(), back);
        let merged = versions.merge(&self.keys, &Answers::default())?;
        let conflicts = merged.outcome.summary.conflicts;
        let bytes = merged.bytes.filter(|_| conflicts == 0).ok_or_else(|| {
            Error::refused(format!(
                "that version's edits cannot be taken back cleanly ({} with later edits); name the cells to take back, or use merge",
                counted(conflicts, "conflict")
            ))
        })?;
        self.context.read(bytes, now)
    }

    fn options(&self) -> Options {
        Options {
            keys: self.keys.clone(),
            ..Options::default()
        }
    }

    fn without_cells(&self, cells: &[String]) -> Result<Snapshot> {
        let ranges = cells.iter().map(|it| locate(&self.version, it));
        let ranges = ranges.collect::<Result<Vec<_>, _>>()?;
        let is_named = |change: &Change| {
            let place = change.operation.cell_edit().and_then(|it| it.new_place());
            place.is_some_and(|(sheet, at)| {
                (ranges.iter()).any(|it| it.0 == sheet && it.1.contains(at))
            })
        };
        let changes = compare(&self.before, &self.version, &self.options()).changes;
        without_changes([&self.before, &self.version], &changes, is_named).map_err(Error::refused)
    }

    /// The comparison is made as `compare` makes it, so that an index names the same edit in both.
    fn without_entry(&self, entry: usize) -> Result<Snapshot> {
        let (before, version) = (&self.before, &self.version);
        let diff = xldiff_impact::compare_outputs(before, version, &self.options(), &[])?;
        let edit = diff.edits().into_iter().find(|it| it.index == entry);
        let edit =
            edit.ok_or_else(|| Error::options(format!("no edit begins at entry {entry}")))?;
        if let Some(step) = opposite(&edit.first.operation) {
            return xldiff_edit::edit(version, &[step], &mut Vec::new()).map_err(Error::refused);
        }
        match (&edit.first.operation, edit.first.action()) {
            (Operation::DeleteLines { .. } | Operation::RemoveSheet { .. }, _) => {
                self.put_back(&edit)
            }
            (_, Action::Moved | Action::Reordered | Action::Refreshed) => Err(Error::refused(
                "a move, a sort or a refresh cannot be taken back alone",
            )),
            _ => {
                let own: HashSet<_> = edit.operations().map(ptr::from_ref).collect();
                let is_own = |it: &Change| own.contains(&ptr::from_ref(&it.operation));
                without_changes([before, version], &diff.changes, is_own).map_err(Error::refused)
            }
        }
    }

    /// Seen from a workbook that has only the deletion, the old one added those cells, and a merge brings them in.
    fn put_back(&self, deletion: &Edit<'_>) -> Result<Snapshot> {
        let base = apply(&self.before, deletion.operations());
        let versions = Versions::new(Some(base), self.version.clone(), self.before.clone());
        // A formula that lost its reference, and was then corrected, stays corrected.
        let answers = Answers {
            preferred: Some(Preference::Ours),
            ..Answers::default()
        };
        let merged = versions.merge(&self.keys, &answers)?;
        let is_whole = merged.outcome.summary.applied > 0;
        let bytes = merged.bytes.filter(|_| is_whole).ok_or_else(|| {
            Error::refused("what was deleted cannot be put back beside the other edits")
        })?;
        self.context.read(bytes, &self.version)
    }
}

/// The step that takes back an insertion or a new name.
fn opposite(operation: &Operation) -> Option<EditStep> {
    Some(match operation {
        Operation::InsertLines { lines, .. } => {
            let (sheet, range) = (lines.sheet.name.clone(), lines.range);
            let at = Spot { sheet, range }.to_string();
            match lines.axis {
                Axis::Row => EditStep::DeleteRows { at, count: None },
                Axis::Column => EditStep::DeleteColumns { at, count: None },
            }
        }
        Operation::AddSheet { sheet, .. } => EditStep::RemoveSheet {
            sheet: sheet.name.clone(),
        },
        Operation::RenameSheet { sheet, old_name } => EditStep::RenameSheet {
            sheet: sheet.name.clone(),
            name: old_name.clone(),
        },
        _ => return None,
    })
}
