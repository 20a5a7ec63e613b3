//! An assumption feeds nothing.
//!
//! "Inflation 2%" stands among the inputs, and no formula reads it. Whoever changes it will think that
//! the model has followed.
//!
//! Link it to the formulas that should use it, or take it out.

use crate::assumptions::Assumption;
use crate::audit::Audit;
use crate::{Fault, Rule};

/// It must stand within so many rows of an assumption that is read.
const NEAR: u32 = 3;

pub(crate) fn find(audit: &Audit<'_>, all: &[Assumption], faults: &mut Vec<Fault>) {
    // `INDIRECT` and `OFFSET` may read any cell.
    if audit.graph.unresolved_count() > 0 {
        return;
    }
    for (
        index,
        Assumption {
            place: (sheet, at), ..
        },
    ) in all
        .iter()
        .enumerate()
        .filter(|(_, it)| it.is_marked && !it.is_read)
    {
        let mut around = all[index.saturating_sub(8)..].iter().take(16);
        if around.any(|it| {
            it.is_read
                && (it.place.0, it.place.1.col) == (*sheet, at.col)
                && it.place.1.row.abs_diff(at.row) <= NEAR
        }) {
            faults.push(Fault::at(
                Rule::UnusedInput,
                (*sheet, *at),
                "no formula reads this input",
            ));
        }
    }
}
