//! Says why their content cannot simply take the place of ours.

use crate::output::{Output, Places};
use xldiff_diff::{Action, Change, Content, Flag, Place, broken_references};
use xldiff_formula::{Axis, Expr, Range};
use xldiff_snapshot::{Cells, Kind, Snapshot, ValueType};

/// Why their content cannot simply take the place of ours.
pub(super) fn objection(
    output: &Output<'_>,
    places: Places,
    ours: &Option<Content>,
    theirs: &Option<Content>,
    change: Option<&Change>,
) -> Option<&'static str> {
    let (base, us, them) = (output.sides.base, &output.sides.ours, &output.sides.theirs);
    let is_our_edit = |place: Place| {
        us.edited.contains(&place)
            || (ours.is_some() && us.diff.alignment.backward(place) != places.base)
    };
    if places.ours.is_some_and(is_our_edit) {
        return Some("both changed it");
    }
    if change.is_some_and(|change| change.flags.contains(&Flag::ContentLost)) {
        return Some("the program that saved theirs probably changed it, and no person");
    }
    if theirs.is_some() && ours.is_none() && is_in_disputed_row(output, places) {
        return Some("both added this record, with different content");
    }
    if theirs.is_some() && is_under_our_merge(output, places) {
        return Some("we merged this cell into another, which would hide their content");
    }
    if us.snapshot.calendar != base.calendar
        && them.snapshot.calendar == base.calendar
        && theirs
            .as_ref()
            .is_some_and(|it| it.kind() == ValueType::Date)
    {
        return Some("we changed the date system, so their date would shift by four years");
    }
    if let Some(formula) = theirs.as_ref().and_then(Content::formula) {
        let written = Content::at(them.snapshot, places.theirs);
        let loses_cells = broken_references(formula)
            > written
                .as_ref()
                .and_then(Content::formula)
                .map_or(0, broken_references);
        if loses_cells || uses_removed_name(output, formula) {
            return Some("their formula refers to what we deleted");
        }
    }
    let is_filled = |snapshot: &Snapshot, place: Option<Place>| {
        place
            .and_then(|(sheet, at)| snapshot.sheets[sheet].cells.get(at))
            .is_some_and(|it| it.is_filled)
    };
    if theirs.is_some() && is_filled(us.snapshot, places.ours) && !is_filled(base, places.base) {
        return Some("an array formula of ours fills this cell");
    }
    let fill = theirs
        .as_ref()
        .and_then(Content::fill)
        .filter(|fill| fill.range.cell_count() > 1);
    let is_covered = |&place: &Place| {
        let to = output.from_ours.alignment().forward(place);
        to.zip(fill)
            .is_some_and(|(to, fill)| to.0 == places.output.0 && fill.range.contains(to.1))
            && Content::at(us.snapshot, place).is_some()
    };
    if fill.is_some() && us.edited.iter().any(is_covered) {
        return Some("their array formula covers cells that we changed");
    }
    is_among_equal_lines(output, places).then_some("we inserted or deleted one of several equal lines, so it is not clear which one they changed")
}

/// Whether both added the cell's row, and ours has a typed value that theirs has not.
fn is_in_disputed_row(output: &Output<'_>, places: Places) -> bool {
    let (us, them) = (&output.sides.ours, &output.sides.theirs);
    let is_new = |&(sheet, at): &Place| {
        us.diff.alignment.of_new(sheet).is_some_and(|pair| {
            pair.rows
                .backward(at.row)
                .is_none_or(|row| output.sides.base.sheets[pair.old].cells.row(row).is_none())
        })
    };
    let Some((sheet, at)) = places.ours.filter(is_new) else {
        return false;
    };
    let mut typed = us.snapshot.sheets[sheet]
        .cells
        .within(Range::lines(Axis::Row, at.row, at.row))
        .filter(|it| it.is_hardcoded());
    let their_value = |at| {
        let (own, at) = output
            .from_theirs
            .alignment()
            .backward(output.from_ours.alignment().forward((sheet, at))?)?;
        Some(
            them.snapshot.sheets[own]
                .cells
                .get(at)
                .map(|cell| cell.value.plain()),
        )
    };
    // Two notes in one blank row are no record.
    let Some(first) = typed.next() else {
        return false;
    };
    their_value(first.at) == Some(Some(first.value.plain()))
        && typed.any(|cell| {
            their_value(cell.at).is_some_and(|theirs| theirs != Some(cell.value.plain()))
        })
}

fn is_under_our_merge(output: &Output<'_>, places: Places) -> bool {
    let hides = |snapshot: &Snapshot, (sheet, at): Place| {
        let mut merged = snapshot.sheets[sheet]
            .objects_of(Kind::MergedRange)
            .flat_map(|it| &it.ranges);
        merged.any(|range| range.contains(at) && range.first != at)
    };
    let us = &output.sides.ours;
    let has_merged = us
        .diff
        .summary
        .edits_by_category
        .contains_key(&xldiff_diff::Category::MergedRange);
    has_merged
        && places.ours.is_some_and(|place| {
            hides(us.snapshot, place)
                && !places.base.is_some_and(|it| hides(output.sides.base, it))
                && !hides(output.sides.theirs.snapshot, places.theirs)
        })
}

fn uses_removed_name(output: &Output<'_>, formula: &str) -> bool {
    let us = &output.sides.ours;
    let is_removed = |name: &str| {
        let has = |snapshot: &Snapshot| {
            [Kind::Name, Kind::Table]
                .into_iter()
                .flat_map(|kind| snapshot.objects_of(kind))
                .any(|(_, it)| it.name.eq_ignore_ascii_case(name))
        };
        us.diff.summary.edits > 0
            && has(output.sides.base)
            && !has(us.snapshot)
            && !output.sides.theirs.diff.changes.iter().any(|it| {
                it.action() != Action::Removed
                    && it
                        .operation
                        .name()
                        .is_some_and(|it| it.eq_ignore_ascii_case(name))
            })
    };
    Expr::parse(formula).is_ok_and(|tree| tree.any(|expr| matches!(*expr, Expr::Name { name, .. } | Expr::Table { table: name, .. } if is_removed(name))))
}

/// Whether the cell's line is one of a run that all looked the same, and that we made longer or shorter.
fn is_among_equal_lines(output: &Output<'_>, places: Places) -> bool {
    /// A longer run is taken to end here.
    const LONGEST_RUN: u32 = 1000;
    let Some(((sheet, at), pair)) = places
        .base
        .and_then(|place| Some((place, output.sides.ours.pair(place.0)?)))
    else {
        return false;
    };
    let (base, ours) = (
        &output.sides.base.sheets[sheet].cells,
        &output.sides.ours.snapshot.sheets[pair.new].cells,
    );
    Axis::BOTH
        .into_iter()
        .filter(|&axis| !pair.map(axis).is_identity())
        .any(|axis| {
            fn looks(
                cells: &Cells,
                axis: Axis,
                line: u32,
            ) -> impl Iterator<Item = xldiff_snapshot::Value<&str>> {
                cells
                    .within(Range::lines(axis, line, line))
                    .map(|cell| cell.value.plain())
            }
            let (line, map) = (at.line(axis), pair.map(axis));
            let is_equal = |cells: &Cells, other: u32| {
                other < axis.size() && looks(cells, axis, other).eq(looks(base, axis, line))
            };
            let reaches_gap = |step: i32| {
                let run = |cells, start: u32| {
                    (1..LONGEST_RUN)
                        .map(move |by| start.wrapping_add_signed(step * by as i32))
                        .take_while(move |&other| is_equal(cells, other))
                };
                run(base, line).any(|other| map.slot(other).is_none())
                    || map.slot(line).is_some_and(|own| {
                        run(ours, own).any(|other| map.slot_backward(other).is_none())
                    })
            };
            looks(base, axis, line).next().is_some() && (reaches_gap(-1) || reaches_gap(1))
        })
}
