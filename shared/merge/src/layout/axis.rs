//! The rows, or the columns, of one sheet on both sides.

use super::matching::Signature;
use crate::side::{EditedCopy, MergeInputs};
use xldiff_diff::{LineMap, SheetPair};
use xldiff_formula::Axis;
use xldiff_snapshot::Cells;

pub(super) const OURS: usize = 0;

pub(super) const THEIRS: usize = 1;

/// Each array has ours, then theirs.
pub(super) struct AxisMerge<'a> {
    pub sides: &'a MergeInputs<'a>,
    pub pairs: [&'a SheetPair; 2],
    pub axis: Axis,
    /// A place along a line, in terms that both sides share.
    pub across: [&'a dyn Fn(u32) -> Option<u32>; 2],
    pub keeps_ours: bool,
}

impl AxisMerge<'_> {
    pub fn side(&self, side: usize) -> &EditedCopy<'_> {
        [&self.sides.ours, &self.sides.theirs][side]
    }

    pub fn map(&self, side: usize) -> &LineMap {
        self.pairs[side].map(self.axis)
    }

    pub fn cells(&self, side: usize) -> &Cells {
        &self.side(side).snapshot.sheets[self.pairs[side].new].cells
    }

    pub fn signature(&self, side: usize, line: u32) -> Signature {
        Signature::of(self.cells(side), self.axis, line, self.across[side])
    }
}
