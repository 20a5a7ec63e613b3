//! Where the formulas of validations and conditional formats stand.

use xldiff_formula::{CellRef, Range};

/// The cell that a stored rule's relative references are written for.
pub fn origin(ranges: &[Range]) -> CellRef {
    let bounds = ranges.iter().copied().reduce(Range::union);
    bounds.unwrap_or_default().first
}
