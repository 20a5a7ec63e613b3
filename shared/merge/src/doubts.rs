//! What both sides' edits leave doubtful, though neither touched the other's cells.

use std::collections::BTreeMap;

use xldiff_diff::{Category, Change, Flag, Operation, Rewriter, SheetPair};
use xldiff_formula::{Axis, Prefix, Range};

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
        doubtful_copies(output, writer.0, other.0, is_ours, ledger);
    }
    our_losses(output, ledger);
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
        let reordered = "sorted or moved lines".to_owned();
        ledger.decide(clash.made_by(is_ours, brief(change), reordered).only_ours());
    }
}

/// A side that renamed a sheet and gave its name to a new one may as well have kept a copy of it. If no
/// formula followed the sheet, the files do not show which of the two the other side's edits are for.
fn doubtful_copies(
    output: &Output<'_>,
    renamer: &EditedCopy<'_>,
    other: &EditedCopy<'_>,
    is_ours: bool,
    ledger: &mut Ledger<'_>,
) {
    let base = output.sides.base;
    for pair in renamer.diff.alignment.pairs() {
        let (name, now) = (
            &base.sheets[pair.old].name,
            &renamer.snapshot.sheets[pair.new].name,
        );
        let heir = renamer.snapshot.sheet_index(name);
        let is_read = || {
            let formulas = base.sheets.iter().flat_map(|it| it.cells.formulas());
            formulas
                .flat_map(|it| it.references())
                .any(|it| Prefix::parse(it.prefix).sheet == *name)
        };
        let others = other
            .pair(pair.old)
            .filter(|it| other.snapshot.sheets[it.new].name == *name);
        let edit = others.and_then(|it| {
            other
                .on_sheet(it.new)
                .iter()
                .find(|it| it.operation.cell_edit().is_some())
        });
        if let Some(edit) = edit
            && heir.is_some_and(|heir| renamer.diff.alignment.of_new(heir).is_none())
            && !is_read()
        {
            let reason = format!(
                "one has both {now} and a new {name}, and the other's edits to {name} may be for either; the result has them in {now}"
            );
            let clash = Clash::new(
                Category::Sheet,
                format!("copy of sheet {name}"),
                Spot::Workbook,
                reason,
            );
            let clash = clash.named(name).made_by(
                is_ours,
                format!("renamed or copied it to {now}"),
                brief(edit),
            );
            ledger.decide(clash.only_ours());
        }
    }
}

pub(crate) fn damaged(side: &str) -> Clash {
    let reason = format!(
        "the edits of {side} cannot be parted from what its save destroyed, so the result may hold that damage"
    );
    let key = format!("damage in {side}");
    Clash::new(Category::Workbook, key, Spot::Workbook, reason).only_ours()
}

/// What the program that saved ours lost is not in the result, though they still have it.
fn our_losses(output: &Output<'_>, ledger: &mut Ledger<'_>) {
    let losses = |copy: &EditedCopy<'_>| {
        let lost = copy
            .diff
            .changes
            .iter()
            .filter(|it| it.flags.contains(&Flag::ContentLost));
        let others = lost.filter(|it| !matches!(it.operation, Operation::DropResults { .. }));
        let others = others.filter(|it| !crate::objects::is_lost_object(it));
        BTreeMap::from_iter(others.rev().map(|it| {
            (
                (it.category(), it.operation.sheet().map(|it| it.old)),
                brief(it),
            )
        }))
    };
    let theirs = losses(&output.sides.theirs);
    for ((category, sheet), lost) in losses(&output.sides.ours)
        .into_iter()
        .filter(|it| !theirs.contains_key(&it.0))
    {
        let own = sheet
            .flatten()
            .and_then(|base| output.sides.ours.pair(base));
        let spot = own.map_or(Spot::Workbook, |it| Spot::Ours(it.new, None));
        let clash = Clash::new(
            category,
            format!("our loss of {category} on {sheet:?}"),
            spot,
            crate::objects::LOST_BY_OURS,
        );
        ledger.decide(clash.between(None, Some(lost), None).only_ours());
    }
}
