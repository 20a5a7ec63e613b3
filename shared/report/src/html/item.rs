//! An edit, as the report lists it.

use serde::Serialize;
use xldiff_diff::{Action, Category, Change, Edit, Results};
use xldiff_formula::{Axis, Range};

use super::contents::{ContentWriter, Contents};
use super::drawings::{Drawing, Drawings};
use super::grid::{Grid, compared};
use crate::marks::changed_tokens;
use crate::wording::{self, ImpactWriter};

#[derive(Serialize)]
pub(super) struct Item<'a> {
    /// The index of its first entry in the diff.
    entry: usize,
    category: Category,
    action: Action,
    sheet: Option<&'a str>,
    subject: String,
    labels: Option<String>,
    text: Option<String>,
    /// Before and after, in stretches with whether each changed.
    values: Option<[Vec<(String, bool)>; 2]>,
    notes: Option<String>,
    risks: Vec<String>,
    impact: Vec<String>,
    code: Option<String>,
    /// The index of its grid, and its first and last row and column there.
    at: Option<(usize, Option<[usize; 4]>)>,
    /// All the cells that it touches.
    ranges: Vec<Range>,
    #[serde(flatten)]
    contents: Contents,
    /// A chart or a picture, before and after.
    #[serde(skip_serializing_if = "Option::is_none")]
    drawings: Option<[Option<Drawing>; 2]>,
}

fn marked(change: &Change) -> Option<[Vec<(String, bool)>; 2]> {
    let [old, new] = wording::values(change)?;
    if !wording::has_two_formulas(change) {
        return Some([old, new].map(|text| vec![(text, false)]));
    }
    Some(
        changed_tokens(change, &old, &new)
            .map(|side| side.into_iter().filter(|it| !it.0.is_empty()).collect()),
    )
}

pub(super) fn item<'a>(
    edit: &Edit<'a>,
    grids: &[Grid],
    results: &Results,
    contents: &mut ContentWriter<'_>,
    drawings: &mut Drawings<'_>,
) -> Item<'a> {
    let (change, at) = (edit.first, compared::find(grids, edit));
    Item {
        entry: edit.index,
        category: change.category(),
        action: change.action(),
        sheet: change.sheet_name(),
        subject: wording::subject(edit),
        labels: wording::labels(edit),
        text: change
            .operation
            .cell_edit()
            .is_none()
            .then(|| wording::happened(edit)),
        values: marked(change),
        notes: wording::notes(edit),
        risks: wording::risks(edit)
            .map(|flag| wording::warning(flag, edit))
            .collect(),
        impact: ImpactWriter::new(results, false).lines(edit),
        code: change.operation.text_diff(),
        at,
        contents: contents.of(edit, at.map(|(index, _)| &grids[index])),
        drawings: drawings.of(change),
        ranges: ranges(edit),
    }
}

/// An edit's places, with neighbours joined, so that a fill of a million cells is one range.
fn ranges(edit: &Edit<'_>) -> Vec<Range> {
    let mut ranges: Vec<Range> = Vec::new();
    for change in edit.changes().chain(edit.consequences().iter().copied()) {
        let cell = change.cell().map(Range::from);
        for &range in cell.iter().chain(change.operation.ranges()) {
            if ranges.first().is_none_or(|first| !first.encloses(range)) {
                ranges.push(range);
            }
        }
    }
    for axis in [Axis::Column, Axis::Row] {
        ranges.sort_unstable_by_key(|range| (range.span(axis.other()), range.span(axis)));
        ranges.dedup_by(|next, kept| {
            let is_neighbour = next.span(axis.other()) == kept.span(axis.other())
                && next.first.line(axis) <= kept.last.line(axis) + 1;
            if is_neighbour {
                *kept = kept.union(*next);
            }
            is_neighbour
        });
    }
    ranges
}
