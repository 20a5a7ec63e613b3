//! What moved with no edit: the values that a link keeps, and formulas that cannot be calculated, such as
//! those that read the clock.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use xldiff_calc::{self as calc, Model, Scalar, linked_sheet};
use xldiff_diff::{Change, OtherCause, Place};
use xldiff_formula::{Prefix, Range};
use xldiff_layout::Spot;
use xldiff_snapshot::Value;

use super::cell_edits::Batch;
use super::trail::Mover;
use crate::effects::versions::Versions;

/// A cell of the new workbook or of one of its links, with the value that it had before.
type Moved = (Place, Scalar);

/// `unknown` and `old_unknown` are the formulas behind the outputs that are not calculated.
pub(super) fn batches(
    versions: &Versions<'_>,
    changes: &[Change],
    unknown: &[Place],
    old_unknown: &[Place],
) -> Vec<Batch> {
    let mut batches = refreshed_links(versions);
    let carried = old_unknown
        .iter()
        .filter_map(|&it| versions.alignment.forward(it));
    let mut unknown = BTreeSet::from_iter(unknown.iter().copied().chain(carried));
    if unknown.is_empty() {
        return batches;
    }
    let edited = changes
        .iter()
        .filter(|it| it.is_edit())
        .filter_map(|it| it.operation.cell_edit()?.new_place());
    let edited = HashSet::from_iter(edited);
    unknown.retain(|place| !edited.contains(place));

    let snapshot = versions.new.snapshot;
    let model = Model::new(versions.new.graph());
    let as_stored = model.trusting(&[]);
    let mut by_reason: BTreeMap<String, Vec<Moved>> = BTreeMap::new();
    for (sheet, at) in unknown {
        let cells = &snapshot.sheets[sheet].cells;
        let range = cells
            .fill_from(at)
            .map_or(Range::from(at), |fill| fill.range);
        let moved = Vec::from_iter(cells.within(range).filter_map(|cell| {
            let before = versions
                .old
                .value(versions.alignment.backward((sheet, cell.at)))?;
            (before != cell.value.plain() && before != Value::Empty)
                .then(|| ((sheet, cell.at), before.into()))
        }));
        if let Some(reason) = moved
            .first()
            .and_then(|_| as_stored.outcome((sheet, at)).reason)
        {
            by_reason.entry(reason).or_default().extend(moved);
        }
    }
    for (reason, moved) in by_reason {
        let (sheet, at) = moved[0].0;
        batches.push(batch(
            Spot::new(snapshot, sheet, at).to_string(),
            reason,
            moved,
        ));
    }
    batches
}

fn batch(address: String, reason: String, moved: Vec<Moved>) -> Batch {
    let others = moved.len() - 1;
    let undo = |(place, value)| calc::Change {
        place,
        content: calc::Content::Value(value),
    };
    Batch {
        mover: Mover::Other(OtherCause {
            address,
            others,
            reason,
        }),
        undo: moved.into_iter().map(undo).collect(),
        redo: Vec::new(),
        resizes_array: false,
    }
}

fn refreshed_links(versions: &Versions<'_>) -> Vec<Batch> {
    let (old, new) = (versions.old.snapshot, versions.new.snapshot);
    let mut batches = Vec::new();
    for (index, book) in new.linked.iter().enumerate() {
        // A link that was pointed to another file keeps its place among the others.
        let namesake = old.linked.iter().find(|it| it.name == book.name);
        let replaced = old
            .linked
            .get(index)
            .filter(|it| new.linked.iter().all(|own| own.name != it.name));
        let Some(before) = namesake.or(replaced) else {
            continue;
        };
        let (mut moved, mut address) = (Vec::new(), None);
        for (number, sheet) in book.sheets.iter().enumerate() {
            let Some(earlier) = before
                .sheet_index(&sheet.name)
                .map(|it| &before.sheets[it].cells)
            else {
                continue;
            };
            // A cell that only one version keeps may just not have been read in the other.
            for cell in earlier.iter().filter(|it| {
                sheet
                    .cells
                    .get(it.at)
                    .is_some_and(|now| now.value != it.value)
            }) {
                moved.push((
                    (linked_sheet(new, index, number), cell.at),
                    cell.value.into(),
                ));
                address.get_or_insert_with(|| {
                    let prefix = Prefix {
                        book: Some(book.name.clone()),
                        ..Prefix::sheet(&sheet.name)
                    };
                    format!("{prefix}{}", cell.at)
                });
            }
        }
        batches
            .extend(address.map(|it| batch(it, "the link brought new values".to_owned(), moved)));
    }
    batches
}
