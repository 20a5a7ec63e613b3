//! Carries over what they typed and cleared.

mod objections;

use std::collections::BTreeMap;
use std::sync::Arc;

use xldiff_diff::{Category, CellEdit, Change, Content, Operation, PartOf, Place, Rewriter};
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{Cells, Fill, FillKind, Snapshot};

use crate::conflict::Choice;
use crate::layout::{Kinship, SheetLayout};
use crate::ledger::{Clash, Ledger, MergeStep, Spot};
use crate::output::{Output, Places, is_rearranged};
use crate::widening::widest;
use objections::objection;

pub(crate) fn merge(output: &Output<'_>, sheet: &SheetLayout, ledger: &mut Ledger<'_>) {
    let Some(pair) = sheet.theirs.as_ref().filter(|_| {
        matches!(
            sheet.tab.kinship,
            Kinship::Edited | Kinship::SameCells | Kinship::TakeTheirs
        )
    }) else {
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
        // Equal formulas may still read other lines of another sheet.
        (_, Kinship::SameCells) => {}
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
    let formulas = ours
        .as_ref()
        .zip(new.as_ref())
        .filter(|(a, b)| a.fill().is_none() && b.fill().is_none());
    let widened = formulas
        .and_then(|(a, b)| widest(output, Some(places.output.0), a.formula()?, b.formula()?));
    if let Some(formula) =
        widened.filter(|_| places.ours.is_some_and(|place| us.edited.contains(&place)))
    {
        let new = Some(Content::of_formula(&formula, None));
        if !same(&ours, &new) {
            set(output, places, ours, new, change, ledger);
        }
        return;
    }
    let reason = objection(output, places, &ours, &new, change)
        .filter(|_| sheet.tab.kinship != Kinship::TakeTheirs);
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
            [&base, &ours, &new].map(|it| Some(it.as_ref()?.text().to_owned()));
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
    if let Some(MergeStep { change, .. }) = ledger.steps.last_mut() {
        change.part_of = part_of;
        // So those cells count as one edit for each sheet, under a number that no other group has.
        if part_of.is_none() && source.is_none_or(Change::is_carried) {
            change.group = Some(u32::MAX - places.output.0 as u32);
        }
    }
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
