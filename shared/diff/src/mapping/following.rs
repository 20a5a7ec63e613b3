//! How a reference follows its cells, as in Excel. The rewriter writes what these rules give, and the
//! comparison takes a reference that they explain for no edit.

use xldiff_formula::{Area, Axis, CellRef, Range};

use super::alignment::Alignment;
use super::renames::Renames;
use crate::model::Place;

/// The cell that holds a formula, before and after. A formula of the workbook has no sheet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Host {
    pub old_sheet: Option<usize>,
    pub new_sheet: Option<usize>,
    /// How far a sort carried the cell. A sort copies formulas, so their relative references go along.
    pub sorted_by: CellRef,
}

impl Host {
    pub fn of(old_sheet: Option<usize>, new_sheet: Option<usize>) -> Self {
        Self {
            old_sheet,
            new_sheet,
            sorted_by: CellRef::default(),
        }
    }

    /// The host of a formula that was at `from` and is at `to`.
    #[inline]
    pub fn of_cell(alignment: &Alignment, from: Place, to: Place) -> Self {
        let mut host = Self::of(Some(from.0), Some(to.0));
        let pair = alignment.of_old(from.0);
        if let Some(pair) = pair.filter(|it| !it.is_identity() || alignment.has_sorted_lists())
            && alignment.block_from(from).is_none()
        {
            let [rows, columns] = Axis::BOTH.map(|axis| {
                let slot = pair.map(axis).slot(from.1.line(axis));
                slot.map_or(0, |slot| to.1.line(axis).wrapping_sub(slot))
            });
            host.sorted_by = CellRef::new(rows, columns);
        }
        host
    }
}

/// What a reference to an old sheet becomes, and on which new sheet. `None` if its cells are all gone.
/// `sorted_by` is how far a sort copied the reference.
#[inline]
pub(crate) fn followed(
    alignment: &Alignment,
    renames: &Renames,
    (sheet, area): (usize, Area),
    sorted_by: CellRef,
) -> Option<(usize, Area)> {
    let (sheet, range) = alignment.range(sheet, area.range())?;
    let range = renames.grown(sheet, range).unwrap_or(range);
    Some((sheet, area.with_range(range).placed_at(sorted_by)))
}

/// What a reference through a span of old sheets becomes. It shifts only if all were edited alike.
pub(crate) fn followed_through(
    alignment: &Alignment,
    sheets: std::ops::Range<usize>,
    range: Range,
) -> Range {
    let mut moved = sheets
        .filter_map(|sheet| alignment.of_old(sheet))
        .map(|pair| pair.range(range));
    let first = moved.next().flatten();
    first
        .filter(|_| moved.all(|other| other == first))
        .unwrap_or(range)
}
