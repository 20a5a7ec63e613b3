//! The 16th and 17th digits of typed numbers. Nobody sees them, so they are never a change, but Excel
//! calculates with them, and a small difference of two large numbers shows them.

use xldiff_formula::CellRef;

use super::{Cells, HARDCODED, Packed};
use crate::Value;

/// The last byte of a kind from here on tells how many doubles away from its 15 digits a number is.
pub(super) const FIRST_KIND: u16 = 0xff00;

impl Packed {
    pub(super) fn has_more_digits(self) -> bool {
        self.kind >= FIRST_KIND && self.source == HARDCODED
    }

    /// Gives whether the cell is a typed number, and `exact` has more digits than it.
    #[inline]
    pub(super) fn keep_digits(&mut self, exact: f64) -> bool {
        let (Value::Number(number), HARDCODED) = (self.value(), self.source) else {
            return false;
        };
        let distance = exact.to_bits().wrapping_sub(number.to_f64().to_bits()) as i64;
        let distance = i8::try_from(distance).ok().filter(|&it| it != 0);
        distance
            .inspect(|&it| self.kind = FIRST_KIND | u16::from(it as u8))
            .is_some()
    }
}

impl Cells {
    pub fn has_more_digits(&self) -> bool {
        self.has_more_digits
    }

    /// The number that is typed in a cell, if it has more than 15 digits.
    #[inline]
    pub fn all_digits(&self, at: CellRef) -> Option<f64> {
        let packed = self.packed[self.index_of(at)?];
        let (Value::Number(number), true) = (packed.value(), packed.has_more_digits()) else {
            return None;
        };
        let distance = i64::from(packed.kind as i8);
        Some(f64::from_bits(
            number.to_f64().to_bits().wrapping_add_signed(distance),
        ))
    }

    pub fn keep_digits(&mut self, at: CellRef, exact: f64) {
        if let Some(index) = self.index_of(at) {
            self.has_more_digits |= self.packed[index].keep_digits(exact);
        }
    }

    #[inline]
    fn index_of(&self, at: CellRef) -> Option<usize> {
        let row = self.rows.binary_search_by_key(&at.row, |row| row.0).ok()?;
        let cells = self.nth_row(row).packed;
        let within = cells
            .binary_search_by_key(&at.col, |it| it.col.into())
            .ok()?;
        Some(self.rows[row].1 + within)
    }
}
