//! Rows and columns that were hidden, shown, grouped or resized.

use xldiff_formula::{Axis, Range};
use xldiff_snapshot::{LineState, Number, Sheet};

use super::formats::format_edit;
use crate::mapping::{Mapper, SheetPair, span_from};
use crate::model::{FieldChange, FormatEdit, FormatOrigin, Lines, Operation};

/// Sizes are stored in characters and points, but kept in pixels, so a save on another screen
/// changes them by this part.
const DRIFT: f64 = 0.08;

/// The state of a line, and the last line that surely shares it.
pub fn state_from(sheet: &Sheet, axis: Axis, line: u32) -> (LineState, u32) {
    let (state, last) = span_from(sheet.lines(axis), |it| (it.first, it.last), axis, line);
    (state.copied().unwrap_or_default(), last)
}

fn push(
    list: &mut Vec<(Range, FieldChange)>,
    axis: Axis,
    (first, last): (u32, u32),
    change: FieldChange,
) {
    match list.last_mut() {
        Some((range, before)) if *before == change && range.last.line(axis) + 1 == first => {
            *range = range.union(Range::lines(axis, first, last));
        }
        _ => list.push((Range::lines(axis, first, last), change)),
    }
}

pub(crate) fn compare_line_states(mapper: &Mapper<'_>, pair: &SheetPair) -> Vec<Operation> {
    let (old, new) = (&mapper.old.sheets[pair.old], &mapper.new.sheets[pair.new]);
    let mut operations = Vec::new();
    for axis in Axis::BOTH {
        let (mut shown, mut grouped, mut sized) = (Vec::new(), Vec::new(), Vec::new());
        for segment in pair.map(axis).segments() {
            // What an insert or delete moved over the sheet's edge says nothing.
            let edge = axis
                .size()
                .saturating_sub(segment.old.max(segment.new) + segment.old.abs_diff(segment.new));
            let (mut done, len) = (0, segment.len.min(edge));
            while done < len {
                let (a, a_last) = state_from(old, axis, segment.old + done);
                let (b, b_last) = state_from(new, axis, segment.new + done);
                let end = (a_last + 1 - segment.old)
                    .min(b_last + 1 - segment.new)
                    .min(len);
                let span = (segment.new + done, segment.new + end - 1);
                let change = |field: &str, [old, new]: [Option<String>; 2]| FieldChange {
                    field: field.to_owned(),
                    old,
                    new,
                };
                if a.hidden != b.hidden {
                    let word = |state: LineState| {
                        Some(if state.hidden { "hidden" } else { "visible" }.to_owned())
                    };
                    push(
                        &mut shown,
                        axis,
                        span,
                        change("visibility", [a, b].map(word)),
                    );
                }
                if a.level != b.level {
                    push(
                        &mut grouped,
                        axis,
                        span,
                        change(
                            "outline level",
                            [a, b].map(|state| Some(state.level.to_string())),
                        ),
                    );
                }
                if a.hidden == b.hidden && resized(a.size, b.size) {
                    let field = if axis == Axis::Row { "height" } else { "width" };
                    push(
                        &mut sized,
                        axis,
                        span,
                        change(
                            field,
                            [a, b].map(|state| state.size.map(|size| size.to_string())),
                        ),
                    );
                }
                done = end;
            }
        }
        for (range, field) in shown.into_iter().chain(grouped) {
            operations.push(Operation::SetLineState {
                lines: Lines {
                    sheet: mapper.sheets.of_new(pair.new),
                    axis,
                    range,
                },
                field: Box::new(field),
                appearance: mapper.sheets.appearance(mapper.new, pair.new),
            });
        }
        // Other programs write a size for lines that Excel fits by itself, and none for the commonest.
        let is_by_save = |(_, size): &(Range, FieldChange)| {
            mapper.resave.is_some() && (size.old.is_none() || size.new.is_none())
        };
        let (by_save, by_hand): (Vec<_>, Vec<_>) = sized.into_iter().partition(is_by_save);
        for (sized, origin) in [
            (by_hand, FormatOrigin::Person),
            (by_save, FormatOrigin::Save),
        ] {
            let placed = |(range, size): (Range, FieldChange)| {
                (
                    range,
                    FieldChange {
                        field: format!("{} of {range}", size.field),
                        ..size
                    },
                )
            };
            let (ranges, fields): (Vec<_>, _) = sized.into_iter().map(placed).unzip();
            if !ranges.is_empty() {
                operations.push(Operation::ResizeLines(FormatEdit {
                    origin,
                    ..format_edit(mapper, pair, ranges, fields)
                }));
            }
        }
    }
    operations
}

/// Whether two measures differ by no more than a save explains, or than `least`.
pub(crate) fn drifts(old: f64, new: f64, least: f64) -> bool {
    (old - new).abs() <= (DRIFT * old.max(new)).max(least)
}

fn resized(old: Option<Number>, new: Option<Number>) -> bool {
    match old.zip(new).map(|(old, new)| (old.to_f64(), new.to_f64())) {
        Some((old, new)) => !drifts(old, new, 0.5),
        None => old != new,
    }
}

/// Whether two widths or heights differ by no more than a save on another screen does.
pub fn is_same_size(one: Option<Number>, other: Option<Number>) -> bool {
    one == other
        || one
            .zip(other)
            .is_some_and(|(one, other)| drifts(one.to_f64(), other.to_f64(), 0.5))
}
