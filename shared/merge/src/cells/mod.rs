//! Carries over what they typed and cleared.

mod disputes;
mod objections;
mod records;

use std::collections::BTreeMap;
use std::sync::Arc;

use xldiff_diff::{CellEdit, Change, Content, Operation, PartOf, Place, Rewriter};
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{Cells, Fill, FillKind, Snapshot};

use crate::layout::{Kinship, SheetLayout};
use crate::ledger::{Ledger, MergeStep};
use crate::meaning::agreed_formula;
use crate::output::{Output, Places, is_rearranged};
use crate::widening::widest;
pub(crate) use disputes::{Dispute, Settled, settle};
use objections::objection;
pub(crate) use records::{REPLACED, Records};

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
    let (mut disputes, mut origins) = (Vec::new(), BTreeMap::new());
    for (&at, &change) in &places {
        if let Some(places) = output.locate(sheet, (pair.old, at))
            && let Some(dispute) = merge_cell(output, sheet, places, change, ledger)
        {
            origins.insert(dispute.place, change);
            disputes.push(dispute);
        }
    }
    for Settled {
        place,
        content,
        is_theirs,
    } in settle(disputes, ledger)
    {
        set(
            output,
            place,
            content,
            origins[&place].filter(|_| is_theirs),
            ledger,
        );
    }
    follow_their_references(output, sheet, cells, &places, ledger);
}

/// What a cell of a side holds, as it reads in the result.
pub(crate) fn content(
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

/// Carries one of their cells over, or gives the dispute that stands in the way.
fn merge_cell(
    output: &Output<'_>,
    sheet: &SheetLayout,
    places: Places,
    change: Option<&Change>,
    ledger: &mut Ledger<'_>,
) -> Option<Dispute> {
    let (us, them) = (&output.sides.ours, &output.sides.theirs);
    let ours = our_content(output, places.output);
    let mut new = content(
        them.snapshot,
        output.from_theirs,
        places.theirs,
        places.output,
    );
    if same(&ours, &new)
        || (places.base.is_none() && ledger.is_unmoved(places.output.0, places.output.1.into()))
    {
        return None;
    }
    let formulas = ours
        .as_ref()
        .zip(new.as_ref())
        .filter(|(a, b)| a.fill().is_none() && b.fill().is_none());
    let formulas = formulas.filter(|_| places.ours.is_some_and(|place| us.edited.contains(&place)));
    let joined = formulas.and_then(|(a, b)| {
        let (a, b) = (a.formula()?, b.formula()?);
        widest(output, Some(places.output.0), a, b)
            .or_else(|| agreed_formula(output, places, [a, b]))
    });
    if let Some(formula) = joined {
        new = Some(Content::of_formula(&formula, None));
    } else if sheet.tab.kinship != Kinship::TakeTheirs {
        // A formula is filled in whichever record its row holds.
        let is_typed = !new.as_ref().is_some_and(Content::is_formula);
        let record = is_typed
            .then(|| output.records.dispute_at(places.theirs))
            .flatten();
        let reason = record
            .map(|_| REPLACED)
            .or_else(|| objection(output, places, &ours, &new, change));
        if let Some(reason) = reason {
            let base = places
                .base
                .and_then(|place| Content::at(output.sides.base, place));
            let name = &them.snapshot.sheets[places.theirs.0].name;
            return Some(Dispute {
                place: places.output,
                key: format!("cell {name}!{}", places.theirs.1),
                versions: [base, ours, new],
                reason: reason.to_owned(),
                record,
            });
        }
    }
    set(output, places.output, new, change, ledger);
    None
}

fn our_content(output: &Output<'_>, place: Place) -> Option<Content> {
    let own = output.from_ours.alignment().backward(place)?;
    content(output.sides.ours.snapshot, output.from_ours, own, place)
}

/// Gives cells of the result these contents, whatever earlier steps gave them.
pub(crate) fn overrule(
    output: &Output<'_>,
    contents: Vec<(Place, Option<Content>)>,
    ledger: &mut Ledger<'_>,
) {
    let mut contents = BTreeMap::from_iter(contents);
    if contents.is_empty() {
        return;
    }
    ledger.steps.retain_mut(|step| {
        let Operation::SetCell(edit) = &mut step.change.operation else {
            return true;
        };
        let Some((place, new)) = edit.new_place().and_then(|it| contents.remove_entry(&it)) else {
            return true;
        };
        edit.new = new;
        !same(&our_content(output, place), &edit.new)
    });
    for (place, new) in contents {
        set(output, place, new, None, ledger);
    }
}

/// Adds the step that gives a cell of the result its content, unless ours has that already.
fn set(
    output: &Output<'_>,
    place: Place,
    new: Option<Content>,
    source: Option<&Change>,
    ledger: &mut Ledger<'_>,
) {
    if same(&our_content(output, place), &new) {
        return;
    }
    let sheet = &output.sheets[place.0];
    let from = output.from_ours.alignment().backward(place);
    let edit = CellEdit {
        sheet: Arc::clone(&sheet.handle),
        from,
        to: Some(place.1),
        old: from.and_then(|place| Content::at(output.sides.ours.snapshot, place)),
        new,
    };
    ledger.push(Operation::SetCell(edit), source);
    let part_of = match &sheet.ours {
        None => Some(PartOf::Sheet),
        Some(pair) if pair.rows.slot_backward(place.1.row).is_none() => Some(PartOf::Row),
        Some(pair) if pair.columns.slot_backward(place.1.col).is_none() => Some(PartOf::Column),
        // What they typed into blank lines has no insert to belong to here.
        Some(_) => source
            .filter(|it| !it.is_carried())
            .and_then(|it| it.part_of),
    };
    if let Some(MergeStep { change, .. }) = ledger.steps.last_mut() {
        change.part_of = part_of;
        // So those cells count as one edit for each sheet, under a number that no other group has.
        if part_of.is_none() && source.is_none_or(Change::is_carried) {
            change.group = std::num::NonZeroU32::new(u32::MAX - place.0 as u32);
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
        if places.ours.is_some_and(|place| !us.edited.contains(&place)) {
            let theirs = content(
                them.snapshot,
                output.from_theirs,
                places.theirs,
                places.output,
            );
            set(output, places.output, theirs, None, ledger);
        }
    }
}
