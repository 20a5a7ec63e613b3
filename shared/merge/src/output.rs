//! The result's layout, and how to get there from each of the three workbooks.

use xldiff_diff::{Alignment, Place, Rewriter};
use xldiff_formula::Axis;

use crate::cells::Records;
use crate::layout::{Kinship, SheetLayout};
use crate::side::MergeInputs;

pub(crate) struct Output<'a> {
    pub sides: &'a MergeInputs<'a>,
    pub sheets: &'a [SheetLayout],
    pub from_ours: &'a Rewriter<'a>,
    pub from_theirs: &'a Rewriter<'a>,
    pub records: &'a Records<'a>,
}

/// One of their cells in the other workbooks.
#[derive(Clone, Copy)]
pub(crate) struct Places {
    pub base: Option<Place>,
    pub ours: Option<Place>,
    pub theirs: Place,
    pub output: Place,
}

/// Whether some cell is not simply where its row and its column are.
pub(crate) fn is_rearranged(alignment: &Alignment, sheet: usize) -> bool {
    let is_sorted = alignment.of_new(sheet).is_some_and(|pair| {
        Axis::BOTH
            .iter()
            .any(|&axis| !pair.map(axis).sorts().is_empty())
    });
    is_sorted || !alignment.blocks().is_empty() || alignment.has_sorted_lists()
}

impl Output<'_> {
    /// Whether either side sorted or moved cells of this sheet.
    pub fn is_rearranged(&self, sheet: &SheetLayout) -> bool {
        let by =
            |alignment, own: Option<usize>| own.is_some_and(|own| is_rearranged(alignment, own));
        sheet.tab.kinship == Kinship::Edited
            && (by(&self.sides.ours.diff.alignment, sheet.tab.ours)
                || by(&self.sides.theirs.diff.alignment, sheet.tab.theirs))
    }

    /// Follows the cell's content. `None` if we deleted its row or column.
    pub fn locate(&self, sheet: &SheetLayout, theirs: Place) -> Option<Places> {
        let MergeInputs {
            base: base_snapshot,
            ours: us,
            theirs: them,
        } = self.sides;
        let base = them.diff.alignment.backward(theirs);
        let is_new_record = |(own, at): Place| {
            sheet.has_contested_lines && base_snapshot.sheets[own].cells.get(at).is_none()
        };
        let slot = || {
            sheet
                .theirs
                .as_ref()
                .and_then(|pair| Some((pair.new, pair.forward(theirs.1)?)))
        };
        let output = match base.filter(|&base| self.is_rearranged(sheet) && !is_new_record(base)) {
            Some(base) => match us.diff.alignment.forward(base) {
                Some(ours) => self.from_ours.alignment().forward(ours)?,
                None => {
                    slot().filter(|&place| self.from_ours.alignment().backward(place).is_none())?
                }
            },
            None => slot()?,
        };
        Some(Places {
            base,
            ours: self.from_ours.alignment().backward(output),
            theirs,
            output,
        })
    }

    /// The same by the row and the column alone, whatever was sorted or moved.
    pub fn locate_slot(&self, sheet: &SheetLayout, theirs: Place) -> Option<Places> {
        let pair = sheet.theirs.as_ref()?;
        let output = (pair.new, pair.forward(theirs.1)?);
        let base = self
            .sides
            .theirs
            .diff
            .alignment
            .of_new(theirs.0)
            .and_then(|it| Some((it.old, it.slot_backward(theirs.1)?)));
        let ours = sheet
            .ours
            .as_ref()
            .and_then(|it| Some((it.old, it.slot_backward(output.1)?)));
        Some(Places {
            base,
            ours,
            theirs,
            output,
        })
    }
}
