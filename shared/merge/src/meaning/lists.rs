//! Tells the records of a list from its header, its totals and its gaps.

use xldiff_formula::{Axis, Range};
use xldiff_snapshot::{Cell, Cells};

use super::author::areas;

/// So many cells of a line say enough about it.
const MOST_CELLS: usize = 200;

/// The rows, or the columns, of a sheet.
#[derive(Clone, Copy)]
pub(super) struct Lines<'a> {
    pub cells: &'a Cells,
    pub axis: Axis,
}

impl<'a> Lines<'a> {
    fn line(self, line: u32) -> impl Iterator<Item = Cell<'a>> {
        self.cells
            .within(Range::lines(self.axis, line, line))
            .take(MOST_CELLS)
    }

    pub fn is_blank(self, line: u32) -> bool {
        self.line(line).next().is_none()
    }

    /// Whether a cell adds up other lines of its own sheet, as `=SUM(C2:C7)` does in C8.
    fn is_total(self, cell: Cell<'_>) -> bool {
        let Some(formula) = cell.formula.map(|id| self.cells.formula(id)) else {
            return false;
        };
        let (along, across) = (cell.at.line(self.axis), cell.at.line(self.axis.other()));
        areas(formula, cell.at).any(|(prefix, area)| {
            let [(first, last), (start, end)] =
                [self.axis, self.axis.other()].map(|it| area.range().span(it));
            prefix.is_empty()
                && first < last
                && (start..=end).contains(&across)
                && !(first..=last).contains(&along)
        })
    }

    /// Whether `line` is one more record like the line `model`: it has words and amounts in the same
    /// places, and is no total.
    pub fn is_like(self, line: u32, model: u32) -> bool {
        let is_words = |cell: Cell<'_>| cell.formula.is_none() && cell.value.text().is_some();
        let (mut same, mut different) = (0, 0);
        for cell in self.line(line) {
            let at = xldiff_formula::CellRef::on(self.axis, model, cell.at.line(self.axis.other()));
            let other = self.cells.get(at);
            if self.is_total(cell) != other.is_some_and(|it| self.is_total(it)) {
                return false;
            }
            match other.map(|other| is_words(other) == is_words(cell)) {
                Some(true) => same += 1,
                Some(false) => different += 1,
                None => {}
            }
        }
        // A heading has only a label in common with a record.
        let is_enough = same >= 2 || (same == 1 && self.line(model).nth(1).is_none());
        is_enough && 4 * different <= same
    }

    /// Whether the list goes on past the line `end`, which is its first if `step` is -1 and its last if 1.
    /// A line that opens its block is a header, even if it holds years.
    pub fn goes_on(self, end: u32, next: Option<u32>, step: i32) -> bool {
        let opens_block =
            |line: u32| step < 0 && line.checked_sub(1).is_none_or(|it| self.is_blank(it));
        next.is_some_and(|next| {
            self.is_like(next, end) && !(self.axis == Axis::Row && opens_block(next))
        })
    }
}
