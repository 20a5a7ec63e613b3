//! The cells around one cell.

use xldiff_formula::{Axis, CellRef, Expr, Formula, Specifier};
use xldiff_snapshot::{Cell, FormulaId, Sheet};

/// Steps along `Axis::Row` go from row to row, and negative ones go up or to the left.
pub(crate) struct Around<'a> {
    pub sheet: &'a Sheet,
    pub at: CellRef,
}

impl<'a> Around<'a> {
    pub fn cell(&self, axis: Axis, steps: i32) -> Option<Cell<'a>> {
        self.off_line(axis, steps, 0)
    }

    pub fn formula(&self, axis: Axis, steps: i32) -> Option<FormulaId> {
        self.cell(axis, steps)?.formula
    }

    /// The formula so many steps along the axis, and so many across it.
    pub fn diagonal(&self, axis: Axis, along: i32, across: i32) -> Option<FormulaId> {
        self.off_line(axis, along, across)?.formula
    }

    fn off_line(&self, axis: Axis, along: i32, across: i32) -> Option<Cell<'a>> {
        self.sheet.cells.get(match axis {
            Axis::Row => self.at.offset(along, across)?,
            Axis::Column => self.at.offset(across, along)?,
        })
    }
}

/// Whether filling the formula along the axis changes the cells that it reads.
pub(crate) fn moves(formula: &Formula, axis: Axis) -> bool {
    let mut areas = formula.references().map(|reference| reference.area);
    let is_own_row = |expr: &Expr<'_>| matches!(expr, Expr::Table { specifier, .. } if Specifier::parse(specifier).is_this_row());
    areas.any(|area| !area.first.is_fixed(axis) || !area.last.is_fixed(axis))
        || formula.tree().is_ok_and(|tree| tree.any(is_own_row))
}
