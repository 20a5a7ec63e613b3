//! Carries over what they typed and cleared.

use std::collections::BTreeMap;
use std::sync::Arc;

use xldiff_diff::{
    Action, Category, CellEdit, Change, Content, Flag, Operation, PartOf, Place, Rewriter,
    broken_references,
};
use xldiff_formula::{Axis, CellRef, Expr, Range};
use xldiff_snapshot::{Cells, Fill, FillKind, Kind, Snapshot};

use crate::conflict::Choice;
use crate::layout::{Kinship, SheetLayout};
use crate::ledger::{Clash, Ledger, Spot};
use crate::output::{Output, Places, is_rearranged};

pub(crate) fn merge(output: &Output<'_>, sheet: &SheetLayout, ledger: &mut Ledger<'_>) {
    let Some(pair) = sheet
        .theirs
        .as_ref()
        .filter(|_| matches!(sheet.tab.kinship, Kinship::Edited | Kinship::TakeTheirs))
    else {
        return;
    };
    let (them, cells) = (
        &output.sides.theirs,
        &output.sides.theirs.snapshot.sheets[pair.old].cells,
    );
    // Their cells that may differ from ours, each with the change that says so.
    let mut places: BTreeMap<CellRef, Option<&Change>> = BTreeMap::new();
    match (&sheet.ours, sheet.tab.kinship) {
        (Some(ours), Kinship::Edited) => {
            let added = Axis::BOTH.into_iter().flat_map(|axis| {
                ours.map(axis)
                    .added()
                    .into_iter()
                    .map(move |span| (axis, span))
            });
            for (axis, (first, last)) in added {
                let own = (first..=last).filter_map(|line| pair.map(axis).slot_backward(line));
                let lines = own
                    .clone()
                    .min()
                    .zip(own.max())
                    .map(|(first, last)| Range::lines(axis, first, last));
                let in_new_line = |at: &CellRef| {
                    pair.map(axis)
                        .slot(at.line(axis))
                        .is_some_and(|line| (first..=last).contains(&line))
                };
                places.extend(
                    lines
                        .into_iter()
                        .flat_map(|it| cells.within(it))
                        .map(|cell| cell.at)
                        .filter(in_new_line)
                        .map(|at| (at, None)),
                );
            }
        }
        (ours, _) => {
            let ours = ours
                .iter()
                .flat_map(|ours| output.sides.ours.snapshot.sheets[ours.old].cells.iter());
            places.extend(cells.iter().chain(ours).map(|cell| (cell.at, None)));
        }
    }
    places.extend(
        them.on_sheet(pair.old)
            .iter()
            .filter_map(|&change| Some((them.place_of(change)?.1, Some(change)))),
    );
    for (&at, &change) in &places {
        if let Some(places) = output.locate(sheet, (pair.old, at)) {
            merge_cell(output, sheet, places, change, ledger);
        }
    }
    follow_their_references(output, sheet, cells, &places, ledger);
}

/// What a cell of a side holds, as it reads in the result.
fn content(
    snapshot: &Snapshot,
    rewriter: &Rewriter<'_>,
    from: Place,
    to: Place,
) -> Option<Content> {
    let content = Content::at(snapshot, from)?;
    let Some(formula) = content.formula() else {
        return Some(content);
    };
    let fill = content.fill().map(|fill| {
        let range = rewriter
            .alignment()
            .range(from.0, fill.range)
            .map(|(_, range)| range);
        Fill {
            range: range.filter(|it| it.first == to.1).unwrap_or(to.1.into()),
            ..fill
        }
    });
    Some(Content::of_formula(
        &rewriter.in_cell(formula, from, to),
        fill,
    ))
}

fn same(ours: &Option<Content>, theirs: &Option<Content>) -> bool {
    let fill = |it: &Content| {
        it.fill().map(|fill| {
            (
                fill.kind,
                Some(fill.range).filter(|_| fill.kind != FillKind::Spill),
            )
        })
    };
    match (ours, theirs) {
        (Some(a), Some(b)) => {
            a.formula() == b.formula()
                && a.value().plain() == b.value().plain()
                && fill(a) == fill(b)
        }
        (a, b) => a.is_none() && b.is_none(),
    }
}

fn merge_cell(
    output: &Output<'_>,
    sheet: &SheetLayout,
    places: Places,
    change: Option<&Change>,
    ledger: &mut Ledger<'_>,
) {
    let (us, them) = (&output.sides.ours, &output.sides.theirs);
    let ours = places
        .ours
        .and_then(|from| content(us.snapshot, output.from_ours, from, places.output));
    let mut new = content(
        them.snapshot,
        output.from_theirs,
        places.theirs,
        places.output,
    );
    if same(&ours, &new)
        || (places.base.is_none() && ledger.is_unmoved(places.output.0, places.output.1.into()))
    {
        return;
    }
    let reason = objection(output, places, &ours, &new, change)
        .filter(|_| sheet.tab.kinship == Kinship::Edited);
    let mut source = change;
    if let Some(reason) = reason {
        let base = places
            .base
            .and_then(|place| Content::at(output.sides.base, place));
        let has_formula = [&base, &ours, &new]
            .into_iter()
            .flatten()
            .any(Content::is_formula);
        let category = if has_formula {
            Category::Formula
        } else {
            Category::ValueHardcoded
        };
        let key = format!(
            "cell {}!{}",
            them.snapshot.sheets[places.theirs.0].name, places.theirs.1
        );
        let [base_text, our_text, their_text] =
            [&base, &ours, &new].map(|it| Some(it.as_ref()?.text.to_string()));
        match ledger.decide(
            Clash::new(category, key, Spot::cell(places.output), reason)
                .between(base_text, our_text, their_text),
        ) {
            Choice::Ours => return,
            Choice::Theirs => {}
            Choice::Value(value) if same(&ours, &value) => return,
            Choice::Value(value) => (new, source) = (value, None),
        }
    }
    set(output, places, ours, new, source, ledger);
}

fn set(
    output: &Output<'_>,
    places: Places,
    ours: Option<Content>,
    new: Option<Content>,
    source: Option<&Change>,
    ledger: &mut Ledger<'_>,
) {
    let sheet = &output.sheets[places.output.0];
    let old = places
        .ours
        .and_then(|place| Content::at(output.sides.ours.snapshot, place))
        .filter(|_| ours.is_some());
    let edit = CellEdit {
        sheet: Arc::clone(&sheet.handle),
        from: places.ours,
        to: Some(places.output.1),
        old,
        new,
    };
    ledger.push(Operation::SetCell(edit), source);
    let part_of = match &sheet.ours {
        None => Some(PartOf::Sheet),
        Some(pair) if pair.rows.slot_backward(places.output.1.row).is_none() => Some(PartOf::Row),
        Some(pair) if pair.columns.slot_backward(places.output.1.col).is_none() => {
            Some(PartOf::Column)
        }
        // What they typed into blank lines has no insert to belong to here.
        Some(_) => source
            .filter(|it| !it.is_carried())
            .and_then(|it| it.part_of),
    };
    ledger
        .steps
        .last_mut()
        .into_iter()
        .for_each(|step| step.change.part_of = part_of);
}

/// Why their content cannot simply take the place of ours.
fn objection(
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

/// Programs differ in how references follow a sort or a move. Where only they did such a thing, an
/// unedited formula gets the references that their program gave it.
fn follow_their_references(
    output: &Output<'_>,
    sheet: &SheetLayout,
    cells: &Cells,
    done: &BTreeMap<CellRef, Option<&Change>>,
    ledger: &mut Ledger<'_>,
) {
    let (us, them) = (&output.sides.ours, &output.sides.theirs);
    let reorders = |alignment: &xldiff_diff::Alignment| {
        alignment.pairs().iter().any(|pair| {
            is_rearranged(alignment, pair.new)
                || Axis::BOTH
                    .iter()
                    .any(|&axis| pair.map(axis).moved().next().is_some())
        })
    };
    let Some(own) = sheet
        .tab
        .theirs
        .filter(|_| reorders(&them.diff.alignment) && !reorders(&us.diff.alignment))
    else {
        return;
    };
    for cell in cells
        .iter()
        .filter(|cell| cell.formula.is_some() && !done.contains_key(&cell.at))
    {
        let Some(places) = output.locate(sheet, (own, cell.at)) else {
            continue;
        };
        let Some(from) = places.ours.filter(|place| !us.edited.contains(place)) else {
            continue;
        };
        let ours = content(us.snapshot, output.from_ours, from, places.output);
        let theirs = content(
            them.snapshot,
            output.from_theirs,
            places.theirs,
            places.output,
        );
        if !same(&ours, &theirs) {
            set(output, places, ours, theirs, None, ledger);
        }
    }
}
