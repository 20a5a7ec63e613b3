//! Finds a person's edits among what the diff puts down to a save by Excel, LibreOffice or the like.
//!
//! A program that fixes the size of a line writes about the size that the line had, so any other size is a person's.

use std::sync::Arc;

use xldiff_diff::{
    Appearance, Change, Diff, FieldChange, FormatEdit, FormatOrigin, Operation, PartOf, SheetPair,
    Summary, is_same_size, state_from,
};
use xldiff_formula::{Axis, Range};
use xldiff_snapshot::{Kind, Number, Snapshot};
use xldiff_writer::StoredSheet;

use super::takings::sheet_ref;
use crate::wording::{listed, subject};

/// Adds the sizes that a person set to `diff`, which leads from the original to the copy.
/// Gives a warning that names what may be an edit too, and is still put down to the save.
pub fn reclaim_edits(books @ [_, copy]: [&Snapshot; 2], diff: &mut Diff) -> Option<String> {
    let mut doubts = Vec::from_iter(diff.changes.iter().filter_map(doubt_about));
    let (count, mut stored) = (diff.changes.len(), None);
    for pair in diff.alignment.pairs() {
        let (mut ranges, mut fields) = (Vec::new(), Vec::new());
        for axis in Axis::BOTH {
            let runs = runs(books, pair, axis);
            // A save on another screen changes most sizes, and a person changes a few.
            let sized = runs.iter().filter(|it| it.old.and(it.new).is_some());
            let drifted = sized.clone().filter(|it| it.has_drifted(axis)).count();
            let is_steady = 2 * drifted <= sized.count();
            for run in runs.iter().filter(|it| it.old != it.new) {
                let is_edit = match run.old.and(run.new) {
                    Some(_) if run.has_drifted(axis) => is_steady.then_some(true),
                    None if diff.saved_by.is_some() => {
                        let read = || books.map(|it| StoredSheet::all(it).unwrap_or_default());
                        let [old, new] = stored.get_or_insert_with(read);
                        let sheets = old.get(pair.old).zip(new.get(pair.new));
                        sheets.map(|(old, new)| run.looks_different([old, new], axis))
                    }
                    _ => continue,
                };
                let range = Range::lines(axis, run.first[1], run.first[1] + run.more);
                let measure = if axis == Axis::Row { "height" } else { "width" };
                let field = format!("{measure} of {range}");
                match is_edit {
                    Some(true) => {
                        let [old, new] = [run.old, run.new].map(|it| Some(it?.to_string()));
                        ranges.push(range);
                        fields.push(FieldChange { field, old, new });
                    }
                    Some(false) => {}
                    None => doubts.push(format!("the {field} on {}", copy.sheets[pair.new].name)),
                }
            }
        }
        if !ranges.is_empty() {
            let resizing = Operation::ResizeLines(FormatEdit {
                sheet: sheet_ref(copy, pair),
                ranges,
                origin: FormatOrigin::Person,
                fields,
                appearance: Arc::new(Appearance::of(copy, pair.new)),
            });
            diff.changes.push(Change::new(resizing, None));
        }
    }
    if diff.changes.len() > count {
        diff.summary = Summary::of(&diff.changes);
    }
    let lead = "these changes are left behind, since the copy's save may have made them";
    listed(lead, &doubts)
}

/// Programs draw and print each in its own way, which hides what a person changed there.
fn doubt_about(change: &Change) -> Option<String> {
    let edit = change.operation.object_edit()?;
    let is_only_respelled = matches!(
        edit.object().kind,
        Kind::CellStyle | Kind::Comment | Kind::ConditionalFormat | Kind::Validation
    );
    if change.part_of != Some(PartOf::Save) || is_only_respelled {
        return None;
    }
    let fields = edit.fields.iter().map(|it| it.field.as_str());
    let fields = Vec::from_iter(fields.filter(|it| !it.ends_with("margin")));
    (!fields.is_empty()).then(|| format!("{} ({})", subject(change), fields.join(", ")))
}

/// Neighbouring lines that show in both workbooks, with one size in each.
struct Run {
    /// The first line in the original, and in the copy.
    first: [u32; 2],
    more: u32,
    old: Option<Number>,
    new: Option<Number>,
}

impl Run {
    /// Whether it changed by more than rounding to a pixel, and too little for the diff to list it.
    fn has_drifted(&self, axis: Axis) -> bool {
        let rounding = if axis == Axis::Row { 0.8 } else { 0.2 };
        let change = (self.old.zip(self.new)).map(|(old, new)| old.to_f64() - new.to_f64());
        is_same_size(self.old, self.new) && change.is_some_and(|it| it.abs() > rounding)
    }

    fn looks_different(&self, sheets: [&StoredSheet; 2], axis: Axis) -> bool {
        let mut lines = [0, self.more].into_iter();
        lines.any(|line| {
            let [old, new] = [0, 1].map(|it| sheets[it].shown_size(axis, self.first[it] + line));
            !is_same_size(old, new)
        })
    }
}

fn runs([original, copy]: [&Snapshot; 2], pair: &SheetPair, axis: Axis) -> Vec<Run> {
    let (map, mut runs, mut line) = (pair.map(axis), Vec::new(), 0);
    while line < axis.size() {
        let (new, last) = state_from(&copy.sheets[pair.new], axis, line);
        let mut more = (last - line).min(map.run_from(line, false));
        if let Some(before) = map.backward(line) {
            let (old, last) = state_from(&original.sheets[pair.old], axis, before);
            more = more.min(last - before);
            // What an insert or delete moved over the sheet's edge says nothing.
            let is_at_edge = before != line && before.min(line) > axis.size() / 2;
            runs.extend((!old.hidden && !new.hidden && !is_at_edge).then_some(Run {
                first: [before, line],
                more,
                old: old.size,
                new: new.size,
            }));
        }
        line += more + 1;
    }
    runs
}
