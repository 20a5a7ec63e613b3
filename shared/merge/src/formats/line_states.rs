//! Carries over the rows and columns that they hid, grouped or resized.

use xldiff_diff::{Appearance, Category, Change, LineMap, is_same_size, state_from};
use xldiff_formula::{Axis, Range};
use xldiff_snapshot::{LineState, Sheet};

use crate::layout::SheetLayout;
use crate::ledger::{Clash, Ledger, Spot};
use crate::output::Output;

/// The state of a line, and how many more lines surely share it.
fn state_at(sheet: Option<&Sheet>, axis: Axis, line: Option<u32>) -> (LineState, u32) {
    let (Some(sheet), Some(line)) = (sheet, line) else {
        return (LineState::default(), axis.size());
    };
    let (state, last) = state_from(sheet, axis, line);
    (
        LineState {
            first: 0,
            last: 0,
            ..state
        },
        last - line,
    )
}

fn pick<T: PartialEq>([base, ours, theirs]: [T; 3]) -> T {
    if ours == base { theirs } else { ours }
}

/// Writes the merged states into `appearance`. Gives each change that altered some, with those lines
/// of the result.
pub(crate) fn merge<'a>(
    output: &Output<'_>,
    sheet: &SheetLayout,
    changes: &[&'a Change],
    appearance: &mut Appearance,
    ledger: &mut Ledger<'_>,
) -> Vec<(&'a Change, Vec<Range>)> {
    let (sides, mut altered) = (output.sides, Vec::new());
    let (Some(ours), Some(theirs)) = (&sheet.ours, &sheet.theirs) else {
        return altered;
    };
    let from_base = sides.theirs.diff.alignment.of_new(theirs.old);
    let sheets = [
        from_base.map(|it| &sides.base.sheets[it.old]),
        Some(&sides.ours.snapshot.sheets[ours.old]),
        Some(&sides.theirs.snapshot.sheets[theirs.old]),
    ];
    let mut new_states = [Vec::new(), Vec::new()];
    for &change in changes {
        let whole = Axis::BOTH.map(|axis| (axis, Range::SHEET));
        let of_lines = |range: &Range| {
            (
                if range.is_lines(Axis::Column) {
                    Axis::Column
                } else {
                    Axis::Row
                },
                *range,
            )
        };
        let ranges = match &change.operation {
            xldiff_diff::Operation::AddSheet { .. } => whole.to_vec(),
            xldiff_diff::Operation::ResizeLines(edit) => edit.ranges.iter().map(of_lines).collect(),
            xldiff_diff::Operation::SortLines { .. } => continue,
            operation => Vec::from_iter(operation.lines().map(|lines| (lines.axis, lines.range))),
        };
        let mut ranges_altered = Vec::new();
        for (axis, range) in ranges {
            let (mut line, last) = range.span(axis);
            while line <= last {
                let to = theirs.map(axis).slot(line);
                let back = |map: Option<&LineMap>, line: Option<u32>| map?.slot_backward(line?);
                let lines = [
                    back(from_base.map(|it| it.map(axis)), Some(line)),
                    back(Some(ours.map(axis)), to),
                    Some(line),
                ];
                let found = [0, 1, 2].map(|side| state_at(sheets[side], axis, lines[side]));
                let runs = [
                    Some(theirs.map(axis).run_from(line, true)),
                    from_base.map(|it| it.map(axis).run_from(line, false)),
                    to.map(|to| ours.map(axis).run_from(to, false)),
                ];
                let more = found
                    .iter()
                    .map(|it| it.1)
                    .chain(runs.into_iter().flatten())
                    .fold(last - line, u32::min);
                let all @ [base, our_state, their_state] = found.map(|it| it.0);
                if let Some(first) = to.filter(|_| lines[1].is_some()) {
                    let range = Range::lines(axis, first, first + more);
                    // Lines that a change names were resized, however little.
                    let is_resized = match change.operation {
                        xldiff_diff::Operation::ResizeLines(_) => base.size != their_state.size,
                        _ => !is_same_size(base.size, their_state.size),
                    };
                    let mut merged = LineState {
                        hidden: pick(all.map(|it| it.hidden)),
                        level: pick(all.map(|it| it.level)),
                        size: if is_same_size(base.size, our_state.size) && is_resized {
                            their_state.size
                        } else {
                            our_state.size
                        },
                        ..our_state
                    };
                    if ![base.size, merged.size]
                        .iter()
                        .any(|&size| is_same_size(size, their_state.size))
                        && !matches!(
                            change.operation,
                            xldiff_diff::Operation::SetLineState { .. }
                        )
                    {
                        let [base, our_size, their_size] =
                            all.map(|it| it.size.map(|size| size.to_string()));
                        let key = format!(
                            "size of {} on {:?}",
                            Range::lines(axis, line, line + more),
                            change.sheet_name()
                        );
                        let clash = Clash::new(
                            Category::Format,
                            key,
                            Spot::Output(ours.new, Some(range)),
                            "both changed its size",
                        );
                        merged.size =
                            if ledger.takes_theirs(clash.between(base, our_size, their_size)) {
                                their_state.size
                            } else {
                                merged.size
                            };
                    }
                    if merged != our_state {
                        new_states[usize::from(axis == Axis::Column)].push(LineState {
                            first,
                            last: first + more,
                            ..merged
                        });
                        ranges_altered.push(range);
                    }
                }
                line += more + 1;
            }
        }
        altered.extend((!ranges_altered.is_empty()).then_some((change, ranges_altered)));
    }
    for (axis, states) in Axis::BOTH.into_iter().zip(new_states) {
        appearance.set_lines(axis, &states);
    }
    altered
}
