//! Takes back the edits that one version of a workbook made: all of them, those to some cells, or one.

use xldiff_diff::{Change, Edit, Operation, Options, Rewriter, apply, compare};
use xldiff_edit::{without_changes, without_edit};
use xldiff_layout::locate;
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
        let changes = compare(&self.before, &self.version, &self.options()).changes;
        let as_applied = Rewriter::new(&self.before, changes.iter().map(|it| &it.operation));
        let is_named = |change: &Change| {
            let Operation::SetCell(edit) = &change.operation else {
                return false;
            };
            // A cell that was cleared with its whole line has only its old address.
            let place = (edit.new_place()).or_else(|| as_applied.alignment().forward(edit.from?));
            place.is_some_and(|(sheet, at)| {
                (ranges.iter()).any(|it| it.0 == sheet && it.1.contains(at))
            })
        };
        without_changes([&self.before, &self.version], &changes, is_named).map_err(Error::refused)
    }

    /// The comparison is made as `compare` makes it, so that an index names the same edit in both.
    fn without_entry(&self, entry: usize) -> Result<Snapshot> {
        let (before, version) = (&self.before, &self.version);
        let diff = xldiff_impact::compare_outputs(before, version, &self.options(), &[])?;
        let edit = diff.edits().into_iter().find(|it| it.index == entry);
        let edit =
            edit.ok_or_else(|| Error::options(format!("no edit begins at entry {entry}")))?;
        match edit.first.operation {
            Operation::RemoveSheet { .. } => self.put_sheet_back(&edit),
            _ => without_edit([before, version], &diff, &edit).map_err(Error::refused),
        }
    }

    /// Seen from a workbook that has only the deletion, the old one added the sheet, and a merge brings it in.
    fn put_sheet_back(&self, deletion: &Edit<'_>) -> Result<Snapshot> {
        let base = apply(&self.before, deletion.operations());
        let versions = Versions::new(Some(base), self.version.clone(), self.before.clone());
        // A formula that lost its reference, and was then corrected, stays corrected.
        let answers = Answers {
            preferred: Some(Preference::Ours),
            ..Answers::default()
        };
        let merged = versions.merge(&self.keys, &answers)?;
        let name = deletion.first.sheet_name().unwrap_or_default();
        let refusal = |why: &str| {
            Error::refused(format!(
                "the sheet {name} cannot be put back alone, since {why}; take back the whole version, or copy it in Excel"
            ))
        };
        if self.version.find_sheet(name).is_some() {
            return Err(refusal("another sheet has its name"));
        }
        let outcome = &merged.outcome;
        let mut disputes = outcome.conflicts.iter().chain(&outcome.resolved);
        if let Some(dispute) = disputes.find(|it| it.sheet.as_deref() == Some(name)) {
            return Err(refusal(&dispute.reason));
        }
        let overlap = || refusal("other edits of that version overlap it");
        let result = (self.context).read(merged.bytes.ok_or_else(overlap)?, &self.version)?;
        let size = |book: &Snapshot| {
            let cells = &book.sheets[book.sheet_index(name)?].cells;
            Some(cells.iter().filter(|it| !it.is_filled).count())
        };
        match size(&result) == size(&self.before) {
            true => Ok(result),
            false => Err(overlap()),
        }
    }
}
