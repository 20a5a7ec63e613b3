//! Lines that one side deleted are gone, unless the other has a stake in them.

use xldiff_diff::{Category, Change, Operation, SheetPair};
use xldiff_formula::{Axis, Range};

use super::matching::Signature;
use super::pieces::Span;
use crate::ledger::{Clash, Ledger, Spot};
use crate::side::{EditedCopy, MergeInputs, brief};

/// The base's lines that stay though one side deleted them.
pub(super) struct Spared {
    pub from_their_deletes: Vec<Span>,
    pub from_our_deletes: Vec<Span>,
}

pub(super) fn settle(
    sides: &MergeInputs<'_>,
    [ours, theirs]: [&SheetPair; 2],
    axis: Axis,
    ledger: &mut Ledger<'_>,
) -> Spared {
    let clash = |span: Span, our_change: Option<&Change>, their_change: Option<&Change>| {
        let lines = Range::lines(axis, span.0, span.1);
        let told = |change: Option<&Change>| {
            Some(change.map_or_else(|| format!("deleted {lines} of the base"), brief))
        };
        // Lines that are gone from ours are told at the line before them.
        let here = ours.map(axis).span(span).or_else(|| {
            ours.map(axis)
                .span((0, span.1))
                .map(|(_, last)| (last, last))
        });
        let spot = Spot::Ours(
            ours.new,
            here.map(|(first, last)| Range::lines(axis, first, last)),
        );
        let key = format!("deleted {lines} of {}", sides.base.sheets[ours.old].name);
        let reason = "one deleted what the other changed, or wrote a reference to";
        Clash::new(Category::of_lines(axis), key, spot, reason).between(
            None,
            told(our_change),
            told(their_change),
        )
    };
    let mut spared = Spared {
        from_their_deletes: Vec::new(),
        from_our_deletes: Vec::new(),
    };
    for (span, change) in stakes(&sides.ours, ours, theirs, axis) {
        if !ledger.takes_theirs(clash(span, Some(change), None)) {
            spared.from_their_deletes.push(span);
        }
    }
    for (span, change) in stakes(&sides.theirs, theirs, ours, axis) {
        if ledger.takes_theirs(clash(span, None, Some(change))) {
            spared.from_our_deletes.push(span);
        }
    }
    spared
}

/// Each run of lines that the `other` side deleted, with a change of `side` that needs it.
fn stakes<'a>(
    side: &EditedCopy<'a>,
    own: &SheetPair,
    other: &SheetPair,
    axis: Axis,
) -> Vec<(Span, &'a Change)> {
    let deleted = other.map(axis).removed();
    if deleted.is_empty() {
        return Vec::new();
    }
    let touched = side.touched(own, axis);
    let stake = |(first, last): Span| {
        let changed = touched
            .range(first..=last)
            .next()
            .map(|(_, &change)| change);
        Some((
            (first, last),
            changed.or_else(|| side.refers_into(own.old, Range::lines(axis, first, last)))?,
        ))
    };
    deleted.into_iter().filter_map(stake).collect()
}

/// If both deleted from one run of equal lines, the files do not show whether they meant the same ones.
pub(super) fn note_doubtful(sides: &MergeInputs<'_>, base: usize, ledger: &mut Ledger<'_>) {
    let [our_file, their_file] =
        [&sides.ours, &sides.theirs].map(|side| &side.snapshot.provenance.original_sha256);
    let Some((ours, theirs)) = sides
        .ours
        .pair(base)
        .zip(sides.theirs.pair(base))
        .filter(|_| our_file != their_file)
    else {
        return;
    };
    let sheet = &sides.base.sheets[base];
    for axis in Axis::BOTH {
        let signature = |line| Signature::of(&sheet.cells, axis, line, &Some);
        // At the end of the content, a delete looks like clearing the last lines.
        let deletes = |side: &EditedCopy<'_>, pair: &SheetPair| {
            let cleared =
                side.on_sheet(pair.new)
                    .iter()
                    .filter_map(|change| match &change.operation {
                        Operation::EmptyLines { lines } if lines.axis == axis => Some(lines.span()),
                        _ => None,
                    });
            Vec::from_iter(cleared.chain(pair.map(axis).removed()))
        };
        let their_deletes = deletes(&sides.theirs, theirs);
        for (first, last) in deletes(&sides.ours, ours) {
            let twins = [(first.wrapping_sub(1), last), (last + 1, first)];
            let is_twin = |&(kept, gone): &(u32, u32)| {
                kept < axis.size()
                    && !signature(gone).cells.is_empty()
                    && signature(kept) == signature(gone)
            };
            let is_shared = their_deletes
                .iter()
                .any(|&(start, end)| start <= last && first <= end);
            let Some((kept, _)) = twins.into_iter().filter(|_| is_shared).find(is_twin) else {
                continue;
            };
            let key = format!(
                "both deleted {} of {}",
                Range::lines(axis, first, last),
                sheet.name
            );
            let spot = Spot::Ours(
                ours.new,
                ours.map(axis)
                    .slot(kept)
                    .map(|line| Range::lines(axis, line, line)),
            );
            let reason = "both deleted from a run of equal lines, and it is not clear whether they meant the same ones; the result takes it that they did";
            ledger.decide(Clash::new(Category::of_lines(axis), key, spot, reason).only_ours());
        }
    }
}
