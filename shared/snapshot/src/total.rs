//! Whether a total leaves out amounts that stand beside its range. `check` asks this of every total, and
//! a comparison of those next to new cells.

use xldiff_formula::{CellRef, Formula, Prefix, Range, Shape};

use crate::{Cell, Snapshot};

/// A formula, and one range that it adds up.
pub struct Total<'a> {
    pub snapshot: &'a Snapshot,
    pub formula: &'a Formula,
    /// The formula's sheet and cell.
    pub place: (usize, CellRef),
    pub summed: (usize, Range),
}

impl Total<'_> {
    /// Whether `beside`, on the sheet of the range, holds an amount that belongs in the total.
    pub fn leaves_out(&self, beside: Range) -> bool {
        let (sheet, summed) = self.summed;
        let cells = &self.snapshot.sheets[sheet].cells;
        // A subtotal of the same cells cannot be in the total, nor can a forecast that is made from it.
        let is_amount = |cell: Cell<'_>| match cell.formula.map(|id| cells.formula(id)) {
            None => cell.value.number().is_some(),
            Some(formula) => {
                let is_barred = |(shape, on, range): (Shape, usize, Range)| {
                    (shape == Shape::Block && on == sheet && range.intersection(summed).is_some())
                        || (on == self.place.0 && range.contains(self.place.1))
                };
                cell.value.text().is_none()
                    && !self.read_by(formula, (sheet, cell.at)).any(is_barred)
            }
        };
        // `=SUM(B2:B8)-B9` has not forgotten B9.
        let is_read = |at| {
            let mut read = self.read_by(self.formula, self.place);
            read.any(|(_, on, range)| on == sheet && range.contains(at))
        };
        cells
            .within(beside)
            .any(|cell| is_amount(cell) && !is_read(cell.at))
    }

    fn read_by(
        &self,
        formula: &Formula,
        (own, at): (usize, CellRef),
    ) -> impl Iterator<Item = (Shape, usize, Range)> {
        formula.references().filter_map(move |reference| {
            let sheet = match reference.prefix {
                "" => own,
                prefix => self.snapshot.sheet_index(&Prefix::parse(prefix).sheet)?,
            };
            Some((
                reference.area.shape,
                sheet,
                reference.area.placed_at(at).range(),
            ))
        })
    }
}
