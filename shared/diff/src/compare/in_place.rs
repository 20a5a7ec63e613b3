//! Lines that a person would call added or removed, though nothing shifted.

use std::collections::BTreeMap;

use xldiff_formula::{Axis, CellRef};
use xldiff_snapshot::Cells;

use super::differences::content;
use crate::mapping::{Mapper, SheetPair};

/// Runs of lines, each by its first and its last, in order.
pub(super) type Spans = Vec<(u32, u32)>;

/// A column counts as filled with a third of the sheet's rows, but never needs more cells than this.
const CELLS_OF_A_FULL_COLUMN: usize = 10;
/// A row with fewer cells is a label and a value, and no record.
const MIN_RECORD_WIDTH: usize = 3;
/// Fewer blank rows than this, filled amid the content, are listed cell by cell.
const MIN_ROWS_IN_A_GAP: usize = 5;

/// The new lines that were filled and the old lines that were emptied, given the old and the new
/// place of each edited cell.
pub(super) fn lines(
    mapper: &Mapper<'_>,
    pair: &SheetPair,
    axis: Axis,
    edits: &[(CellRef, CellRef)],
) -> [Spans; 2] {
    let old = &mapper.old.sheets[pair.old].cells;
    let new = &mapper.new.sheets[pair.new].cells;
    let [old_end, new_end] =
        [old, new].map(|cells| cells.extent().map(|extent| extent.last.line(axis)));
    // A block beyond the content makes its lines no longer wholly new.
    let blocks = mapper.alignment.blocks().iter();
    let pasted = blocks.clone().filter(|block| block.new_sheet == pair.new);
    let pasted = pasted.map(|block| block.new.last.line(axis) + 1).max();
    let cut = blocks.filter(|block| block.old_sheet == pair.old);
    let cut = cut.map(|block| block.old.last.line(axis) + 1).max();

    let lines = edits
        .iter()
        .map(|(from, to)| (from.line(axis), to.line(axis)));
    let filled = lines
        .clone()
        .filter(|&(from, to)| Some(from) > old_end && Some(to) >= pasted);
    let emptied = lines.filter(|&(from, to)| Some(to) > new_end && Some(from) >= cut);
    let width = match axis {
        Axis::Row => 2,
        // A column must be filled for a good part of the sheet's height.
        Axis::Column => (old.row_count() / 3).clamp(2, CELLS_OF_A_FULL_COLUMN),
    };
    let mut filled = whole_lines(filled.map(|(_, to)| to), width, 1);
    let mut emptied = whole_lines(emptied.map(|(from, _)| from), width, 1);
    if axis == Axis::Row {
        let was_blank = |row: u32| Some(row) < old_end && old.row(row).is_none();
        let on_blanks = edits.iter().filter(|(from, _)| was_blank(from.row));
        filled.extend(whole_lines(
            on_blanks.map(|(_, to)| to.row),
            MIN_RECORD_WIDTH,
            MIN_ROWS_IN_A_GAP,
        ));
        for (from, to) in typed_over(old, new, edits, &pair.keys) {
            emptied.push(from);
            filled.push(to);
        }
    }
    [filled, emptied].map(spans_of)
}

fn spans_of(mut lines: Vec<u32>) -> Spans {
    lines.sort_unstable();
    lines.dedup();
    let runs = lines.chunk_by(|a, b| a + 1 == *b);
    runs.map(|run| (run[0], run[run.len() - 1])).collect()
}

/// Given the line of each cell, the runs of at least `length` lines that are `width` cells wide
/// somewhere, or are many.
fn whole_lines(cells: impl Iterator<Item = u32>, width: usize, length: usize) -> Vec<u32> {
    let mut counts: BTreeMap<u32, usize> = BTreeMap::new();
    cells.for_each(|line| *counts.entry(line).or_default() += 1);
    let counts: Vec<(u32, usize)> = counts.into_iter().collect();
    let runs = counts.chunk_by(|a, b| a.0 + 1 == b.0).filter(|run| {
        run.len() > 2 * length || (run.len() >= length && run.iter().any(|line| line.1 >= width))
    });
    runs.flatten().map(|&(line, _)| line).collect()
}

/// Old and new rows in one place that are different records: their named key differs, or else
/// their first cell and nearly all others.
fn typed_over(
    old: &Cells,
    new: &Cells,
    edits: &[(CellRef, CellRef)],
    keys: &[u32],
) -> Vec<(u32, u32)> {
    let mut edits = edits.to_vec();
    edits.sort_unstable();
    let is_other_record = |row: &&[(CellRef, CellRef)]| {
        let (Some(before), Some(after)) = (old.row(row[0].0.row), new.row(row[0].1.row)) else {
            return false;
        };
        let widths = [before, after].map(|row| row.cells().len());
        let is_formula = |cells, at| content(cells, at).is_some_and(|cell| cell.formula.is_some());
        let loses_formula = row
            .iter()
            .any(|&(from, to)| is_formula(old, from) && !is_formula(new, to));
        let starts_otherwise = before
            .cells()
            .next()
            .is_some_and(|first| first.at == row[0].0 && first.is_hardcoded());
        if !keys.is_empty() {
            return row.iter().any(|(_, to)| keys.contains(&to.col));
        }
        let mostly_differs = 4 * row.len() >= 3 * widths[0].max(widths[1]);
        widths[0].min(widths[1]) >= MIN_RECORD_WIDTH
            && starts_otherwise
            && mostly_differs
            && !loses_formula
    };
    let rows = edits
        .chunk_by(|a, b| a.0.row == b.0.row)
        .filter(is_other_record);
    rows.map(|row| (row[0].0.row, row[0].1.row)).collect()
}
