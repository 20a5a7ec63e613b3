//! The places where cells differ. They are cheap to find, so `refine` weighs its readings by them.

use xldiff_formula::{CellRef, Range};
use xldiff_snapshot::{Cell, Cells};

use crate::mapping::SortedList;
use crate::model::Place;

/// A place where the content differs. A cell that only shows a result counts as empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Difference {
    /// Where the cell was, unless it is in an added row or column. It may have been empty.
    pub old: Option<Place>,
    /// Where it is, unless it went with its row or column. It may be empty.
    pub new: Option<Place>,
    /// Only the references of its formula differ.
    pub is_repointed: bool,
}

impl Difference {
    /// The old place and the new, if it has both.
    pub fn both(&self) -> Option<(Place, Place)> {
        self.old.zip(self.new)
    }
}

/// A formula that was left with `#REF!`, and the old cells that it lost.
#[derive(Debug)]
pub(crate) struct BrokenFormula {
    pub holder: Place,
    pub old_sheet: usize,
    pub old_range: Range,
}

#[derive(Debug)]
pub(crate) struct ListSort {
    pub list: SortedList,
    /// The cells that differ from the old ones that the sort put there.
    pub edits: Vec<Difference>,
}

/// Those of one pair of sheets.
#[derive(Debug, Default)]
pub(crate) struct Differences {
    pub list: Vec<Difference>,
    /// The lists that were sorted on their own. What differs within them is theirs, and not in `list`.
    pub sorts: Vec<ListSort>,
    /// How many formulas the spreadsheet program rewrote by itself.
    pub shifted: usize,
    /// How many numbers differ within the tolerance.
    pub tolerated: usize,
    pub broken: Vec<BrokenFormula>,
}

impl Differences {
    pub(super) fn merged(mut self, mut other: Self) -> Self {
        self.list.append(&mut other.list);
        self.broken.append(&mut other.broken);
        Self {
            shifted: self.shifted + other.shifted,
            tolerated: self.tolerated + other.tolerated,
            ..self
        }
    }

    pub(super) fn push(&mut self, old: Option<Place>, new: Option<Place>, is_repointed: bool) {
        self.list.push(Difference {
            old,
            new,
            is_repointed,
        });
    }
}

/// The cell, unless it only shows a result of another.
#[inline]
pub(crate) fn content(cells: &Cells, at: CellRef) -> Option<Cell<'_>> {
    cells.get(at).filter(|cell| !cell.is_filled)
}
