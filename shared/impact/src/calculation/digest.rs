//! Picks out what a person wants to see of a calculation: the outputs, and where trouble begins.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use xldiff_calc::{Scalar, Scenario, Status};
use xldiff_graph::{Graph, Place};

use super::results::{Cause, CellResult, Digest, ReasonCount, ShownCell};
use xldiff_layout::key_outputs;
use xldiff_layout::{Captions, Spot};

// The digest should fit a screen or two. The JSON has every cell.
const MOST_OUTPUTS: usize = 8;
const MOST_SHOWN: usize = 20;
const MOST_ASKED: usize = 1000;

pub(super) fn digest(
    graph: &Graph<'_>,
    scenario: &Scenario<'_>,
    cells: &[CellResult],
    set: &BTreeSet<Place>,
    are_asked_for: bool,
) -> Digest {
    let snapshot = graph.snapshot;
    let captions = Captions::new(snapshot);
    let sheets: HashMap<&str, usize> = snapshot
        .sheets
        .iter()
        .map(|it| it.name.as_str())
        .zip(0..)
        .collect();
    let place = |cell: &CellResult| (sheets[cell.sheet.as_str()], cell.cell);
    let show = |place: Place| shown(graph, &captions, scenario, place);
    let is_new = |cell: &&CellResult| {
        matches!(
            cell.status,
            Status::Calculated | Status::Uncertain | Status::Differs
        ) && cell.value.to_value() != cell.stored.to_value()
    };
    let mut digest = Digest {
        is_what_if: !set.is_empty(),
        set: set.iter().take(MOST_SHOWN).copied().map(show).collect(),
        reasons: reasons(cells, |cell| {
            Spot::new(snapshot, place(cell).0, cell.cell).to_string()
        }),
        ..Digest::default()
    };
    if are_asked_for {
        digest.outputs = cells.iter().take(MOST_ASKED).map(place).map(show).collect();
        digest.outputs_left_out = cells.len() - digest.outputs.len();
        return digest;
    }

    let mut outputs = Vec::new();
    if cells.iter().any(|cell| is_new(&cell)) {
        outputs.extend(
            key_outputs(graph, MOST_OUTPUTS)
                .iter()
                .map(|it| (it.sheet, it.cell)),
        );
        let is_listed = |output: &Place| {
            cells
                .binary_search_by_key(output, place)
                .is_ok_and(|it| cells[it].status != Status::Verified)
        };
        outputs.retain(|output| is_listed(output) && !set.contains(output));
    }
    digest.outputs = outputs.iter().copied().map(show).collect();
    if digest.is_what_if {
        let moved = cells
            .iter()
            .filter(is_new)
            .map(place)
            .filter(|it| !set.contains(it));
        let mut others = moved.filter(|it| !outputs.contains(it));
        digest.others = others.by_ref().take(MOST_SHOWN).map(show).collect();
        digest.others_left_out = others.count();
        return digest;
    }

    let mut followers: HashMap<&str, usize> = HashMap::default();
    for origin in cells
        .iter()
        .filter_map(|cell| cell.cause.as_ref()?.begins_at.as_deref())
    {
        *followers.entry(origin).or_default() += 1;
    }
    let followers_of = |(sheet, at): Place| match followers.is_empty() {
        true => 0,
        false => followers
            .get(&*Spot::new(snapshot, sheet, at).to_string())
            .copied()
            .unwrap_or(0),
    };
    // Only the top few are kept, since every cell of a large workbook may differ.
    let mut top = BTreeSet::new();
    let differing = cells.iter().filter(|cell| cell.status == Status::Differs);
    let candidates = if followers.is_empty() {
        MOST_SHOWN
    } else {
        usize::MAX
    };
    for place in differing.take(candidates).map(place) {
        top.insert((Reverse(followers_of(place)), place));
        if top.len() > MOST_SHOWN {
            top.pop_last();
        }
    }
    let with_followers = |(Reverse(followers), place)| ShownCell {
        followers,
        ..show(place)
    };
    digest.differing = top.into_iter().map(with_followers).collect();
    digest
}

fn shown(
    graph: &Graph<'_>,
    captions: &Captions<'_>,
    scenario: &Scenario<'_>,
    place: Place,
) -> ShownCell {
    let (snapshot, (sheet, at)) = (graph.snapshot, place);
    let cells = &snapshot.sheets[sheet].cells;
    let outcome = scenario.outcome(place);
    let stored = cells
        .get(at)
        .map_or(Scalar::Empty, |cell| cell.value.into());
    let value = match outcome.status {
        Status::Verified => stored.clone(),
        _ => outcome.value.clone().unwrap_or_default(),
    };
    let [stored, value] = captions.display_pair(place, [stored.to_value(), value.to_value()]);
    ShownCell {
        address: Spot::new(snapshot, sheet, at).to_string(),
        label: captions.label(sheet, at.into()),
        formula: cells
            .get(at)
            .and_then(|cell| Some(cells.formula(cell.formula?).text(at))),
        stored,
        value,
        status: outcome.status,
        cause: Some(Arc::new(Cause::of(snapshot, &outcome))),
        followers: 0,
    }
}

fn reasons(cells: &[CellResult], address: impl Fn(&CellResult) -> String) -> Vec<ReasonCount> {
    let mut by_reason: BTreeMap<&str, ReasonCount> = BTreeMap::new();
    for cell in cells
        .iter()
        .filter(|cell| cell.status == Status::NotCalculated)
    {
        let Some(Cause {
            reason: Some(reason),
            begins_at,
        }) = cell.cause.as_deref()
        else {
            continue;
        };
        let count = by_reason.entry(reason).or_insert_with(|| ReasonCount {
            reason: reason.clone(),
            cells: 0,
            first_address: begins_at.clone().unwrap_or_else(|| address(cell)),
        });
        count.cells += 1;
    }
    let mut reasons = Vec::from_iter(by_reason.into_values());
    reasons.sort_by_key(|reason| Reverse(reason.cells));
    reasons
}
