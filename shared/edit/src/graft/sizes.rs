//! openpyxl fixes the size of every line that Excel fits by itself. So the script resized a line if the number in the XML differs.

use std::collections::BTreeSet;
use std::sync::Arc;

use xldiff_diff::{Appearance, FormatEdit, FormatOrigin, Operation, state_from};
use xldiff_formula::{Axis, Range};
use xldiff_snapshot::{LineState, Number, Snapshot};

use super::takings::{Sides, Takings, sheet_ref};

/// It gives this to a column that has a style and no width.
const ITS_OWN_WIDTH: f64 = 13.0;

/// Takes the sizes that the script set, and gives all other lines of `mended` those of the original.
pub(super) fn mend(sides: &Sides<'_>, mended: &mut Snapshot, takings: &mut Takings) {
    for pair in sides.alignment.pairs() {
        let (old, new) = (
            &sides.original.sheets[pair.old],
            &sides.copy.sheets[pair.new],
        );
        let mut appearance = Appearance::default();
        let mut resized = Vec::new();
        for axis in Axis::BOTH {
            let [before, after] = sides.stored_of(pair).map(|it| it.sizes(axis));
            let mut states = new.lines(axis).to_vec();
            for &line in BTreeSet::from_iter(before.keys().chain(after.keys())) {
                // Sizes stay where they are when a script inserts or deletes lines.
                let [was, is] = [before, after]
                    .map(|it| it.get(&line).copied().flatten().filter(|&it| it > 0.0));
                let is_same = match (was, is) {
                    (Some(was), Some(is)) => (was - is).abs() < 1e-6,
                    (None, Some(ITS_OWN_WIDTH)) => {
                        axis == Axis::Column && before.contains_key(&line)
                    }
                    _ => was == is,
                };
                let size = match is_same {
                    true => (pair.map(axis).slot_backward(line))
                        .and_then(|line| state_from(old, axis, line).0.size),
                    false => is.and_then(|it| Number::parse(format!("{it:.2}").as_bytes())),
                };
                resized.extend((!is_same).then(|| Range::lines(axis, line, line)));
                states.push(LineState {
                    first: line,
                    last: line,
                    size,
                    ..state_from(new, axis, line).0
                });
            }
            appearance.set_lines(axis, &states);
        }
        let sheet = &mut mended.sheets[pair.new];
        (sheet.rows, sheet.columns) = (appearance.rows.clone(), appearance.columns.clone());
        if !resized.is_empty() {
            takings.take(Operation::ResizeLines(FormatEdit {
                sheet: sheet_ref(sides.copy, pair),
                ranges: resized,
                origin: FormatOrigin::Person,
                fields: Vec::new(),
                appearance: Arc::new(appearance),
            }));
        }
    }
}
