//! What both sides' edits leave doubtful, though neither touched the other's cells.

use std::collections::BTreeSet;

use xldiff_diff::{Change, Operation, PartOf, Rewriter, SheetPair};
use xldiff_formula::{Axis, CellRef, Range};

use crate::ledger::{Clash, Ledger, Spot};
use crate::output::Output;
use crate::side::{EditedCopy, brief};

pub(crate) fn note(output: &Output<'_>, ledger: &mut Ledger<'_>) {
    let (us, them) = (
        (&output.sides.ours, output.from_ours),
        (&output.sides.theirs, output.from_theirs),
    );
    for (writer, other, is_ours) in [(us, them, true), (them, us, false)] {
        torn_references(output, writer, other.0, is_ours, ledger);
        ledger.warnings.extend(unfilled_cell(output, writer, other));
    }
}

/// Whether a side put some lines of a base range in another order, and others not. A reference to it
/// could then mean those lines, or those places.
fn tears(pair: &SheetPair, sorts: &[&Change], range: Range) -> bool {
    let by_moves = Axis::BOTH.into_iter().any(|axis| {
        let ((first, last), map) = (range.span(axis), pair.map(axis));
        let mut moved = map
            .moved()
            .filter(|it| it.old <= last && first < it.old_end());
        moved.any(|it| {
            map.span((first, last)).is_none_or(|(top, bottom)| {
                !(top..=bottom).contains(&(first.max(it.old) - it.old + it.new))
            })
        })
    });
    by_moves
        || sorts.iter().any(|sort| {
            let axis = sort.operation.lines().map_or(Axis::Row, |lines| lines.axis);
            let Some(now) = pair.range(range).filter(|&now| {
                sort.place()
                    .is_some_and(|it| it.intersection(now).is_some())
            }) else {
                return false;
            };
            let holds = |range: Range, line: u32| {
                (range.first.line(axis)..=range.last.line(axis)).contains(&line)
            };
            sort.operation
                .order()
                .iter()
                .any(|line| holds(range, line.old) != holds(now, line.new))
        })
}

/// One conflict for each sheet in which the other side reordered what a new reference reads.
fn torn_references(
    output: &Output<'_>,
    (writer, to_output): (&EditedCopy<'_>, &Rewriter<'_>),
    other: &EditedCopy<'_>,
    is_ours: bool,
    ledger: &mut Ledger<'_>,
) {
    let reorders = |side: &EditedCopy<'_>, base: usize| {
        let changes = side
            .pair(base)
            .map_or(&[][..], |pair| side.on_sheet(pair.new));
        changes.iter().any(|it| {
            matches!(it.operation, Operation::MoveLines { .. }) || !it.operation.order().is_empty()
        })
    };
    let sheets = output.sides.base.sheets.iter().enumerate();
    for (base, sheet) in
        sheets.filter(|&(base, _)| reorders(other, base) && !reorders(writer, base))
    {
        let Some(reordered) = other.pair(base) else {
            continue;
        };
        let mut sorts = other.on_sheet(reordered.new).to_vec();
        sorts.retain(|it| !it.operation.order().is_empty());
        // A formula that reads its own row goes along with that row.
        let reads_own_row = |range: Range, change: &Change| {
            let own = writer
                .place_of(change)
                .zip(writer.pair(base))
                .filter(|((own, _), pair)| *own == pair.new);
            range.extent(Axis::Row) == 1
                && own.is_some_and(|((_, at), pair)| {
                    pair.rows.backward(at.row) == Some(range.first.row)
                })
        };
        let mut torn = writer.references_to(base).filter(|&(range, change)| {
            !reads_own_row(range, change) && tears(reordered, &sorts, range)
        });
        let Some((range, change)) = torn.next() else {
            continue;
        };
        let place = writer
            .place_of(change)
            .and_then(|place| to_output.alignment().forward(place));
        let reason = format!(
            "one wrote a reference to {}!{range} of the base, and the other put those cells in a new order; the result has both, so check what it reads now",
            sheet.name
        );
        let clash = Clash::new(
            change.category(),
            format!("torn reference to {} {is_ours}", sheet.name),
            place.map_or(Spot::Workbook, Spot::cell),
            reason,
        );
        let [written, reordered] = [brief(change), "sorted or moved lines".to_owned()].map(Some);
        let (ours, theirs) = if is_ours {
            (written, reordered)
        } else {
            (reordered, written)
        };
        ledger.decide(clash.between(None, ours, theirs).only_ours());
    }
}

/// A warning, if one side filled a formula down a column and the other added a row that lacks it.
fn unfilled_cell(
    output: &Output<'_>,
    (filler, from_filler): (&EditedCopy<'_>, &Rewriter<'_>),
    (adder, from_adder): (&EditedCopy<'_>, &Rewriter<'_>),
) -> Option<String> {
    let added = adder
        .diff
        .changes
        .iter()
        .filter(|it| it.part_of == Some(PartOf::Row));
    let added = added.filter_map(|it| {
        from_adder
            .alignment()
            .forward(it.operation.cell_edit()?.new_place()?)
    });
    let new_rows: BTreeSet<(usize, u32)> = added.map(|(sheet, at)| (sheet, at.row)).collect();
    let has_cell = |side: &EditedCopy<'_>, from: &Rewriter<'_>, place| {
        from.alignment()
            .backward(place)
            .is_some_and(|(sheet, at)| side.snapshot.sheets[sheet].cells.get(at).is_some())
    };
    let edits = filler
        .diff
        .changes
        .iter()
        .take_while(|_| !new_rows.is_empty())
        .filter_map(|it| it.operation.cell_edit());
    edits.filter(|edit| edit.old.is_none()).find_map(|edit| {
        let (own, at) = edit.new_place()?;
        let formula = |row| filler.snapshot.sheets[own].cells.get(CellRef::new(row, at.col))?.formula;
        formula(at.row).filter(|&id| formula(at.row.wrapping_sub(1)) == Some(id))?;
        let (sheet, at) = from_filler.alignment().forward((own, at))?;
        let below = (sheet, CellRef::new(at.row + 1, at.col));
        let is_missing = new_rows.contains(&(sheet, below.1.row)) && !has_cell(filler, from_filler, below) && !has_cell(adder, from_adder, below);
        is_missing.then(|| format!("new after the merge: {}!{}: one side added this row, so it lacks the formula that the other filled down its column", output.sheets[sheet].tab.name, below.1))
    })
}
