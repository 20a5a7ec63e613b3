//! When a table grows, Excel extends each reference that ran over all its records or all its columns.

use xldiff_formula::{Axis, Range};
use xldiff_snapshot::Object;

use super::alignment::SheetPair;

/// A table that gained rows at its foot, or columns at its right, without any shift.
#[derive(Debug)]
pub(crate) struct TableGrowth {
    new_sheet: usize,
    /// Where the old records are now.
    before: Range,
    after: Range,
}

impl TableGrowth {
    pub fn between(old: &Object, new: &Object, pair: &SheetPair) -> Option<Self> {
        let (before, after) = (
            pair.range(old.as_table().records()?)?,
            new.as_table().records()?,
        );
        (before != after && after.encloses(before)).then_some(Self {
            new_sheet: pair.new,
            before,
            after,
        })
    }

    /// What becomes of a reference that has already followed the inserts and deletes.
    pub fn extend(&self, sheet: usize, range: Range) -> Option<Range> {
        let mut grown = range
            .intersection(self.before)
            .filter(|_| sheet == self.new_sheet)
            .and(Some(range))?;
        for axis in Axis::BOTH {
            let ((first, last), all) = (range.span(axis), self.before.span(axis));
            // It may take in the header, too.
            let header = u32::from(axis == Axis::Row);
            if first < last
                && last == all.1
                && (all.0.saturating_sub(header)..=all.0).contains(&first)
            {
                grown = grown.with_span(axis, (first, self.after.span(axis).1));
            }
        }
        (grown != range).then_some(grown)
    }
}
