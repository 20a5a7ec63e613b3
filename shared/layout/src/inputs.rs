//! A model's inputs: the values that people type and formulas read.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use xldiff_formula::{CellRef, Range};
use xldiff_graph::{Graph, Reach};
use xldiff_snapshot::{Cell, Cells};

use crate::place::Captions;

/// A larger range that formulas read is data, not a set of inputs.
const LARGEST_INPUT: u64 = 60;
/// So many like rows under each other are one list, and not so many inputs.
const LONG_LIST: usize = 12;
/// How many inputs are weighed, and how many steps of the graph each may take.
const MOST_WEIGHED: usize = 400;
const STEPS_PER_INPUT: usize = 2000;

/// Whether a person typed the cell's value, be it as `0.05` or as `=5%`.
pub fn is_typed(cells: &Cells, cell: &Cell<'_>) -> bool {
    let Some(formula) = cell.formula.map(|id| cells.formula(id)) else {
        return !cell.is_filled;
    };
    formula.references().len() == 0 && formula.tree().is_ok_and(|tree| tree.is_constant())
}

/// For each sheet, its inputs. Those side by side, or in a long list, are one range.
pub fn input_ranges(graph: &Graph<'_>) -> Vec<Vec<Range>> {
    let sheets = &graph.snapshot.sheets;
    let mut read: Vec<BTreeSet<Range>> = vec![BTreeSet::new(); sheets.len()];
    for (on, range) in graph.ranges_read() {
        if range.cell_count() <= LARGEST_INPUT {
            on.for_each(|sheet| _ = read[sheet].insert(range));
        }
    }
    let of_sheet = |(index, read): (usize, BTreeSet<Range>)| {
        let cells = &sheets[index].cells;
        let typed = read.into_iter().flat_map(|range| cells.within(range));
        let typed = typed
            .filter(|cell| is_typed(cells, cell))
            .map(|cell| cell.at);
        joined(&Vec::from_iter(BTreeSet::from_iter(typed)))
    };
    read.into_iter().enumerate().map(of_sheet).collect()
}

/// `cells` are in order, row by row.
fn joined(cells: &[CellRef]) -> Vec<Range> {
    let side_by_side = cells.chunk_by(|a, b| a.offset(0, 1) == Some(*b));
    let rows = Vec::from_iter(side_by_side.map(|row| Range::new(row[0], row[row.len() - 1])));
    let is_right_under =
        |a: &Range, b: &Range| a.first.offset(1, 0) == Some(b.first) && a.last.col == b.last.col;
    let mut ranges = Vec::new();
    for list in rows.chunk_by(is_right_under) {
        match list {
            [first, .., last] if list.len() >= LONG_LIST => ranges.push(first.union(*last)),
            _ => ranges.extend(list),
        }
    }
    ranges
}

pub struct Input {
    pub sheet: usize,
    pub cells: Range,
    formulas_fed: usize,
}

/// The labelled numbers that feed the most formulas, in the workbook's order.
pub fn main_inputs(graph: &Graph<'_>, inputs: &[Vec<Range>], count: usize) -> Vec<Input> {
    let captions = Captions::new(graph.snapshot);
    let all = inputs.iter().enumerate();
    let all = all.flat_map(|(sheet, ranges)| ranges.iter().map(move |&cells| (sheet, cells)));
    let labelled = all.filter(|&(sheet, cells)| captions.label(sheet, cells).is_some());
    let labelled = labelled.filter(|&(sheet, cells)| {
        let first = graph.snapshot.sheets[sheet].cells.get(cells.first);
        first.is_some_and(|cell| cell.value.text().is_none())
    });
    let weigh = |(sheet, cells)| {
        let mut reach = Reach::new(graph, STEPS_PER_INPUT);
        reach.feed(sheet, cells, 1);
        reach.spread();
        let formulas_fed = reach.reached.values().map(|reached| reached.count).sum();
        Input {
            sheet,
            cells,
            formulas_fed,
        }
    };
    let mut inputs = Vec::from_iter(labelled.take(MOST_WEIGHED).map(weigh));
    inputs.sort_by_key(|input| Reverse(input.formulas_fed));
    // Rates and other single assumptions often enter late, and would all be crowded out by series.
    let stands_alone = |input: &Input| {
        input.cells.cell_count() == 1
            && captions
                .labels(input.sheet)
                .column(input.cells.first)
                .is_none()
    };
    let singles = Vec::from_iter(inputs.extract_if(.., |it| stands_alone(it)).take(count / 2));
    inputs.truncate(count - singles.len());
    inputs.extend(singles);
    inputs.sort_by_key(|input| (input.sheet, input.cells));
    inputs
}
