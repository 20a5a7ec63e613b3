//! Rectangles of cells with one formula, and what a reference means across such a rectangle.

use foldhash::HashMap;
use xldiff_formula::{Area, Axis, CellRef, Range};
use xldiff_snapshot::{Cells, FormulaId, Row};

/// A sheet, by its place in the workbook, and a cell on it.
pub type Place = (usize, CellRef);

/// A rectangle of cells with one formula.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub sheet: usize,
    pub range: Range,
    pub formula: FormulaId,
}

/// Some cells of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RunCells {
    /// Its place in [`crate::Graph::runs`].
    pub run: usize,
    pub cells: Range,
}

/// The runs of a sheet, in the order of their first cells.
pub(crate) fn runs_of(sheet: usize, cells: &Cells) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    if cells.formulas().is_empty() {
        return runs;
    }
    // For each column, the latest run that starts in it.
    let mut latest: HashMap<u32, usize> = HashMap::default();
    let mut in_row = Vec::new();
    for row in cells.rows() {
        add_runs_in_row(sheet, row, &mut in_row);
        for run in in_row.drain(..) {
            let above = latest.get(&run.range.first.col);
            match above.map(|&index| &mut runs[index]) {
                Some(above)
                    if above.formula == run.formula
                        && above.range.last.offset(1, 0) == Some(run.range.last) =>
                {
                    above.range.last = run.range.last;
                }
                _ => {
                    latest.insert(run.range.first.col, runs.len());
                    runs.push(run);
                }
            }
        }
    }
    runs
}

fn add_runs_in_row(sheet: usize, row: Row<'_>, runs: &mut Vec<Run>) {
    for cell in row.cells() {
        let Some(formula) = cell.formula else {
            continue;
        };
        match runs.last_mut() {
            Some(left) if left.formula == formula && left.range.last.col + 1 == cell.at.col => {
                left.range.last = cell.at;
            }
            _ => runs.push(Run {
                sheet,
                range: cell.at.into(),
                formula,
            }),
        }
    }
}

/// All the cells that an area stands for in some cell of `hosts`.
pub fn swept(area: Area, hosts: Range) -> Range {
    let from_first = area.placed_at(hosts.first).range();
    from_first.union(area.placed_at(hosts.last).range())
}

/// The cells of `hosts` in which an area takes in some of `cells`.
pub(crate) fn hosts_reading(area: Area, hosts: Range, cells: Range) -> Option<Range> {
    // Both ends of the area only move on as its host does, so each test splits the hosts in two.
    let along = |axis: Axis| {
        let (first, last) = hosts.span(axis);
        let (low, high) = cells.span(axis);
        let read_from = |line| {
            let host = CellRef::on(axis, line, hosts.first.line(axis.other()));
            area.placed_at(host).range()
        };
        let start = first_where(first, last, |line| read_from(line).last.line(axis) >= low);
        let end = first_where(first, last, |line| read_from(line).first.line(axis) > high);
        (start < end).then(|| (start, end - 1))
    };
    let rows = hosts.with_span(Axis::Row, along(Axis::Row)?);
    Some(rows.with_span(Axis::Column, along(Axis::Column)?))
}

/// The first line from `first` to `last` from which on the test holds, or else `last + 1`.
fn first_where(first: u32, last: u32, holds: impl Fn(u32) -> bool) -> u32 {
    let (mut from, mut to) = (first, last + 1);
    while from < to {
        let middle = from.midpoint(to);
        match holds(middle) {
            true => to = middle,
            false => from = middle + 1,
        }
    }
    from
}
