//! Bounds on the work. They count steps and never time, so a result does not depend on the machine.

use std::cell::Cell;

use crate::operand::{Attempt, Stop};

/// A step is one operator or one cell read, some tens of nanoseconds. This is about a second.
const STEPS_PER_FORMULA: u64 = 40_000_000;
/// A workbook's budget is this, and `STEPS_PER_CELL` for each of its cells.
const STEPS_PER_WORKBOOK: u64 = 400_000_000;
const STEPS_PER_CELL: u64 = 500;
/// Making a value of an array costs more than reading one, so that the budget bounds memory too.
const STEPS_PER_NEW_VALUE: u64 = 4;
/// Four whole columns, or about 100 MB.
const LARGEST_ARRAY: u64 = 4 << 20;

pub(crate) struct Budget {
    left: Cell<u64>,
    left_for_formula: Cell<u64>,
}

impl Budget {
    pub fn for_cells(cells: usize) -> Self {
        Self {
            left: Cell::new(STEPS_PER_WORKBOOK + STEPS_PER_CELL * cells as u64),
            left_for_formula: Cell::new(STEPS_PER_FORMULA),
        }
    }

    pub fn left(&self) -> u64 {
        self.left.get()
    }

    pub fn set(&self, steps: u64) {
        self.left.set(steps);
    }

    /// Runs the work of one formula, which may interrupt that of another.
    pub fn for_formula<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = self.left_for_formula.replace(STEPS_PER_FORMULA);
        let result = work();
        self.left_for_formula.set(outer);
        result
    }

    /// Work that is refused costs nothing, so one huge formula does not starve the others.
    #[inline]
    pub fn spend(&self, steps: u64) -> Attempt<()> {
        let for_formula = self.left_for_formula.get().checked_sub(steps);
        match (for_formula, self.left.get().checked_sub(steps)) {
            (Some(for_formula), Some(left)) => {
                self.left_for_formula.set(for_formula);
                self.left.set(left);
                Ok(())
            }
            (None, _) => Err(Stop::unknown(
                "it takes more work than one formula's budget",
            )),
            (_, None) => {
                self.left.set(0);
                Err(Stop::unknown("the budget for the calculation is spent"))
            }
        }
    }

    /// For work that was done already.
    pub fn deduct(&self, steps: u64) {
        self.left.set(self.left.get().saturating_sub(steps));
    }

    /// Pays for an array before it is made.
    pub fn spend_on_array(&self, rows: usize, columns: usize) -> Attempt<()> {
        match (rows as u64).saturating_mul(columns as u64) {
            size @ ..=LARGEST_ARRAY => self.spend(STEPS_PER_NEW_VALUE * size),
            _ => Err(Stop::unknown(format!(
                "it makes an array of more than {LARGEST_ARRAY} values, which is over the budget"
            ))),
        }
    }
}
