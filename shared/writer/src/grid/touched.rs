//! Which rows of a sheet cannot be copied as they are.

use xldiff_diff::Operation;
use xldiff_formula::{Axis, MAX_ROWS, Range};
use xldiff_package::editing::StoredRow;
use xldiff_snapshot::{Cell, Kind, Row, Sheet};

use crate::plan::{Plan, Tab};

pub(crate) struct Touched<'a> {
    old: Option<&'a Sheet>,
    new: &'a Sheet,
    /// From this row on, rows may have moved or changed their looks.
    first_unsettled: u32,
    /// Where a step sets cells, formats or the states of lines: in order, and not overlapping.
    edited: Vec<(u32, u32)>,
    /// Rows may come, go and move, but each keeps its cells and their looks.
    keeps_rows_whole: bool,
    renumbers_links: bool,
    pub(super) has_columns: bool,
}

impl<'a> Touched<'a> {
    pub fn new(plan: &'a Plan, tab: &Tab, renumbers_links: bool) -> Self {
        let alignment = plan.target.to_output.alignment();
        let restyles_all = plan
            .workbook_edits()
            .any(|(_, it)| it.object().kind == Kind::Theme)
            || plan
                .steps
                .iter()
                .any(|it| matches!(it.operation, Operation::SetDefaultFormat { .. }));
        let pair = alignment.of_new(tab.index);
        let pair = pair.filter(|pair| pair.columns.is_identity() && !restyles_all);
        let mut first_unsettled = pair.map_or(0, |pair| {
            let first = pair.rows.segments().first();
            let unmoved = first
                .filter(|it| (it.old, it.new) == (0, 0))
                .map_or(0, |it| it.len);
            pair.rows
                .sorts()
                .iter()
                .flatten()
                .fold(unmoved, |row, line| row.min(line.0))
        });
        for block in alignment
            .blocks()
            .iter()
            .filter(|it| Some(it.old_sheet) == tab.old)
        {
            first_unsettled = first_unsettled.min(block.old.first.row);
        }
        let mut edited: Vec<Range> = Vec::new();
        for operation in tab.operations() {
            match operation {
                Operation::MoveBlock { to: range, .. } | Operation::SortRange { range, .. } => {
                    first_unsettled = first_unsettled.min(range.first.row);
                }
                Operation::SetCell(edit) => edited.extend(edit.to.map(Range::from)),
                Operation::SetFormats(edit) | Operation::ResizeLines(edit) => {
                    edited.extend(&edit.ranges)
                }
                Operation::SetLineState { lines, .. } => edited.push(lines.range),
                _ => {}
            }
        }
        let mut edited: Vec<_> = edited.iter().map(|range| range.span(Axis::Row)).collect();
        edited.sort_unstable();
        edited.dedup_by(|next, kept| {
            let overlaps = next.0 <= kept.1;
            kept.1 = if overlaps { kept.1.max(next.1) } else { kept.1 };
            overlaps
        });
        let new = &plan.intended.sheets[tab.index];
        // The last row decides what the columns look like, and every other row is told apart from them.
        let reaches_last_row = edited.last().is_some_and(|span| span.1 == MAX_ROWS - 1);
        let has_columns = pair.is_none() || reaches_last_row;
        let rearranges = tab.operations().any(|it| {
            matches!(
                it,
                Operation::SortLines { .. } | Operation::SortRange { .. }
            )
        });
        Self {
            keeps_rows_whole: !has_columns && !rearranges && alignment.blocks().is_empty(),
            old: tab.old.map(|old| &plan.target.snapshot.sheets[old]),
            new,
            first_unsettled: if has_columns { 0 } else { first_unsettled },
            edited,
            renumbers_links,
            has_columns: has_columns || first_unsettled < MAX_ROWS,
        }
    }

    /// Whether the sheet's `sheetData` and `cols` can stay as they are.
    pub fn spares_all(&self) -> bool {
        let Some(old) = self.old else {
            return false;
        };
        let has_links = || {
            old.cells
                .formulas()
                .iter()
                .any(|it| it.without_areas().contains('!'))
        };
        let mut rows = old.cells.rows().zip(self.new.cells.rows());
        self.first_unsettled == MAX_ROWS
            && self.edited.is_empty()
            && !(self.renumbers_links && has_links())
            && old.cells.len() == self.new.cells.len()
            && rows.all(|(before, after)| {
                before.number == after.number && self.is_same(old, before, after)
            })
    }

    /// Whether a stored row can be copied to `row`, with at most its addresses changed.
    pub(super) fn spares(&self, stored: &StoredRow, row: u32) -> bool {
        let span = self
            .edited
            .get(self.edited.partition_point(|span| span.1 < row));
        let is_touched = (row >= self.first_unsettled
            && !(self.keeps_rows_whole && stored.is_plain()))
            || span.is_some_and(|span| span.0 <= row)
            || (self.renumbers_links && stored.xml.contains('['))
            || !stored.has_number;
        let Some(old) = self.old.filter(|_| !is_touched) else {
            return false;
        };
        match (old.cells.row(stored.number), self.new.cells.row(row)) {
            (Some(before), Some(after)) => self.is_same(old, before, after),
            (before, after) => before.is_none() && after.is_none(),
        }
    }

    fn is_same(&self, old: &Sheet, before: Row, after: Row) -> bool {
        let is_same = |(a, b): (Cell, Cell)| {
            let same_formula = match (a.formula, b.formula) {
                (Some(x), Some(y)) => {
                    old.cells.formula(x) == self.new.cells.formula(y)
                        && old.cells.fill_from(a.at) == self.new.cells.fill_from(b.at)
                }
                (x, y) => x == y,
            };
            a.at.col == b.at.col && a.value == b.value && same_formula
        };
        before.cells().len() == after.cells().len()
            && before.cells().zip(after.cells()).all(is_same)
    }
}
