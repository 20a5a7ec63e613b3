//! Hides some ranges of a workbook, and leaves the rest of a diff as it is.

use std::sync::Arc;

use xldiff_formula::Range;
use xldiff_snapshot::{CellsBuilder, Kind, RichText, Sheet, Snapshot, Value};

use super::changes::{HIDDEN, change};
use crate::diff::Diff;
use crate::model::{Change, Content, Output, Place};

/// Ranges of the new workbook, each with its sheet.
pub struct Secrets(pub Vec<(usize, Range)>);

impl Secrets {
    fn is_on(&self, sheet: usize) -> bool {
        self.0.iter().any(|it| it.0 == sheet)
    }

    fn overlaps(&self, sheet: usize, range: Range) -> bool {
        self.0
            .iter()
            .any(|it| it.0 == sheet && it.1.intersection(range).is_some())
    }

    /// The snapshots lose those cells too, since the visual report and the patch are made from them.
    pub fn hide(&self, mut diff: Diff, [old, new]: [&mut Snapshot; 2]) -> Diff {
        if self.0.is_empty() {
            return diff;
        }
        let alignment = &diff.alignment;
        // Whatever was deleted from such a sheet may have been in the range.
        let was_secret = |place: Place| match alignment.forward(place) {
            Some((sheet, at)) => self.overlaps(sheet, at.into()),
            None => alignment
                .of_old(place.0)
                .is_some_and(|pair| self.is_on(pair.new)),
        };
        // Any text of such a sheet can be another cell's label. Gives whether the cell is secret.
        let hide_output = |output: &mut Output| {
            let Some(sheet) = new.sheet_index(&output.sheet).filter(|&it| self.is_on(it)) else {
                return false;
            };
            output.label = None;
            let is_secret = self.overlaps(sheet, output.cell.into());
            for value in [&mut output.old, &mut output.new]
                .into_iter()
                .flatten()
                .filter(|_| is_secret)
            {
                HIDDEN.clone_into(value);
            }
            is_secret
        };
        let hide_change = |mut own: Change| {
            own.impact
                .iter_mut()
                .flat_map(|it| &mut Arc::make_mut(it).outputs)
                .for_each(|it| _ = hide_output(it));
            let Some(sheet) = own
                .operation
                .sheet()
                .and_then(|it| it.new)
                .filter(|&it| self.is_on(it))
            else {
                return own;
            };
            let is_secret = own.has_old_address()
                || own.place().is_some_and(|range| self.overlaps(sheet, range));
            if is_secret {
                change(own)
            } else {
                Change {
                    labels: Default::default(),
                    ..own
                }
            }
        };
        diff.changes = diff.changes.into_iter().map(hide_change).collect();
        let results = &mut diff.results;
        results
            .outputs
            .retain_mut(|bridge| !hide_output(&mut bridge.output));
        let lists = [
            &mut results.breaches,
            &mut results.new_errors,
            &mut results.failed_checks,
            &mut results.unexplained,
        ];
        lists
            .into_iter()
            .flat_map(|list| &mut list.cells)
            .for_each(|it| _ = hide_output(&mut it.output));

        for pair in alignment.pairs().iter().filter(|pair| self.is_on(pair.new)) {
            let is_secret = |range: Range| {
                pair.range(range)
                    .is_none_or(|now| self.overlaps(pair.new, now))
                    || was_secret((pair.old, range.first))
            };
            blank(&mut old.sheets[pair.old], &is_secret);
        }
        for (index, sheet) in new
            .sheets
            .iter_mut()
            .enumerate()
            .filter(|&(index, _)| self.is_on(index))
        {
            blank(sheet, &|range| self.overlaps(index, range));
        }
        diff
    }
}

/// Leaves only the type of each secret cell, and drops the notes, filters and rules that lie on them.
fn blank(sheet: &mut Sheet, is_secret: &dyn Fn(Range) -> bool) {
    let (old, mut cells) = (&sheet.cells, CellsBuilder::default());
    for cell in old.iter() {
        let stand_in = cell
            .value_type()
            .filter(|_| is_secret(cell.at.into()))
            .map(|kind| Content::hidden(kind, "").text().to_owned());
        let (value, formula) = match &stand_in {
            Some(text) => (Value::Text(&**text), None),
            None => (
                cell.value,
                cell.formula
                    .map(|id| cells.formula(old.formula(id).clone())),
            ),
        };
        let value = value.map(|text| cells.text(text));
        cells.push(cell.at, value, formula);
    }
    old.fills()
        .iter()
        .filter(|fill| !is_secret(fill.range.first.into()))
        .for_each(|&fill| cells.fill(fill));
    sheet.cells = cells.finish();
    sheet.rich_text = RichText::new(
        sheet
            .rich_text
            .iter()
            .filter(|&(at, _)| !is_secret(at.into()))
            .map(|(at, runs)| (at, runs.into()))
            .collect(),
    );
    sheet
        .objects
        .retain(|it| it.kind == Kind::Table || !it.ranges.iter().any(|&range| is_secret(range)));
}
