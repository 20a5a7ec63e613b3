//! A model's inputs: the values that people type and formulas read.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::HashSet;
use xldiff_formula::{CellRef, Range};
use xldiff_graph::{Graph, Place, Reach};
use xldiff_snapshot::{
    Background, Cell, Cells, FillKind, Format, Kind, Sheet, Snapshot, Theme, Value,
};

use crate::headings::headings;
use crate::outputs::named_cells;
use crate::place::Captions;
use crate::words::{INPUTS, UNIT_FACTORS};

/// A larger range that formulas read is data, not a set of inputs.
const LARGEST_INPUT: u64 = 60;
/// So many like rows under each other are one list, and not so many inputs. Rows with labels may be more.
const LONG_LIST: usize = 12;
const LONG_LABELLED_LIST: usize = 60;
/// A number counts if so many more follow it or lead up to it in steps of one.
const SHORTEST_COUNTER: i32 = 3;
const UNIT_SIZES: [f64; 13] = [
    12.0, 24.0, 52.0, 60.0, 100.0, 360.0, 365.0, 3600.0, 8760.0, 1e3, 1e6, 1e9, 1e-3,
];
/// The input that feeds the most formulas gets these, and the others their share.
const POINTS_FOR_FEEDING: f64 = 30.0;
/// So many inputs of each sheet are looked at.
const MOST_MARKED: usize = 2000;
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

/// Gives the inputs of each sheet. Those side by side, or in a long list, are one range.
pub fn input_ranges(graph: &Graph<'_>) -> Vec<Vec<Range>> {
    let sheets = &graph.snapshot.sheets;
    let mut read: Vec<BTreeSet<Range>> = vec![BTreeSet::new(); sheets.len()];
    for (on, range) in graph.ranges_read() {
        if range.cell_count() <= LARGEST_INPUT {
            on.for_each(|sheet| _ = read[sheet].insert(range));
        }
    }
    let captions = Captions::new(graph.snapshot);
    let of_sheet = |(index, read): (usize, BTreeSet<Range>)| {
        let cells = &sheets[index].cells;
        let typed = read.into_iter().flat_map(|range| cells.within(range));
        let typed = typed
            .filter(|cell| is_typed(cells, cell) && !is_scaffolding(&captions, index, cell))
            .map(|cell| cell.at);
        joined(&Vec::from_iter(BTreeSet::from_iter(typed)), |at| {
            captions.labels(index).row(at)
        })
    };
    read.into_iter().enumerate().map(of_sheet).collect()
}

/// `cells` are in order, row by row.
fn joined(cells: &[CellRef], label: impl Fn(CellRef) -> Option<String>) -> Vec<Range> {
    let side_by_side = cells.chunk_by(|a, b| a.offset(0, 1) == Some(*b));
    let rows = Vec::from_iter(side_by_side.map(|row| Range::new(row[0], row[row.len() - 1])));
    let is_right_under =
        |a: &Range, b: &Range| a.first.offset(1, 0) == Some(b.first) && a.last.col == b.last.col;
    let mut ranges = Vec::new();
    for list in rows.chunk_by(is_right_under) {
        match list {
            [first, .., last]
                if list.len() >= LONG_LABELLED_LIST
                    || (list.len() >= LONG_LIST && label(first.first) == label(last.first)) =>
            {
                ranges.push(first.union(*last))
            }
            _ => ranges.extend(list),
        }
    }
    ranges
}

/// Whether a number only counts the rows or the periods, heads a what-if table, or converts a unit.
fn is_scaffolding(captions: &Captions<'_>, index: usize, cell: &Cell<'_>) -> bool {
    let (cells, at) = (&captions.snapshot.sheets[index].cells, cell.at);
    let Some(number) = cell.value.number().map(|it| it.to_f64()) else {
        return false;
    };
    let counts = |(rows, cols): (i32, i32)| {
        let step = |by: i32| {
            let other = at.offset(rows * by, cols * by).and_then(|it| cells.get(it));
            other
                .and_then(|it| it.value.number())
                .is_some_and(|it| it.to_f64() == number + f64::from(by))
        };
        let length = |sign: i32| {
            (1..=SHORTEST_COUNTER)
                .take_while(|by| step(sign * by))
                .count()
        };
        // A start year is an input, though the years after it are counted on from it.
        let starts_series = cell.value.is_year()
            && length(-1) == 0
            && at
                .offset(rows, cols)
                .and_then(|it| cells.get(it))
                .is_some_and(|it| it.formula.is_some());
        length(-1) + length(1) >= SHORTEST_COUNTER as usize
            && !(starts_series
                && captions
                    .labels(index)
                    .timeline(at)
                    .is_none_or(|it| it.row() != at.row))
    };
    let heads_table = cells.fills().iter().any(|fill| {
        let corner = fill
            .range
            .first
            .offset(-1, -1)
            .filter(|_| fill.kind == FillKind::DataTable);
        corner.is_some_and(|corner| Range::new(corner, fill.range.last).contains(at))
    });
    let converts = || {
        UNIT_SIZES.contains(&number)
            && captions
                .labels(index)
                .row(at)
                .is_none_or(|it| UNIT_FACTORS.are_in(&it))
    };
    (number.fract() == 0.0 && (counts((0, 1)) || counts((1, 0)))) || heads_table || converts()
}

pub struct Input {
    pub sheet: usize,
    pub cells: Range,
}

fn is_under_inputs(sheet: &Sheet, at: CellRef) -> bool {
    INPUTS.are_in(&sheet.name) || headings(sheet, at).any(|it| INPUTS.are_in(it))
}

fn is_blue(snapshot: &Snapshot, format: &Format) -> bool {
    let color = format
        .font
        .color
        .and_then(|it| Theme::of(snapshot).resolve(it));
    color.is_some_and(|[red, green, blue]| blue > 150 && red < 100 && green < blue - 30)
}

/// Whether its heading or its blue font says that a cell is an input.
pub fn is_marked_input(captions: &Captions<'_>, (index, at): Place) -> bool {
    let (snapshot, sheet) = (captions.snapshot, &captions.snapshot.sheets[index]);
    is_blue(snapshot, snapshot.format(sheet.formats.at(at))) || is_under_inputs(sheet, at)
}

/// Counts what marks some cells as inputs, besides their being read.
fn marks(
    captions: &Captions<'_>,
    named: &HashSet<Place>,
    Input {
        sheet: index,
        cells,
    }: &Input,
) -> i32 {
    let (snapshot, at) = (captions.snapshot, cells.first);
    let sheet = &snapshot.sheets[*index];
    let format = snapshot.format(sheet.formats.at(at));
    let label = at
        .offset(0, -1)
        .map(|left| snapshot.format(sheet.formats.at(left)));
    let mut rules = sheet.objects_of(Kind::Validation).flat_map(|it| &it.ranges);
    let value = sheet.cells.get(at).map_or(Value::Empty, |it| it.value);
    let signs = [
        (30, is_under_inputs(sheet, at)),
        (15, is_blue(snapshot, format)),
        (
            10,
            format.fill != Background::None && label.is_none_or(|it| it.fill != format.fill),
        ),
        (15, format.protection.unlocked),
        (15, rules.any(|range| range.contains(at))),
        (15, named.contains(&(*index, at))),
        // Rates and other single assumptions often enter late, and feed less than a series of past figures.
        (
            20,
            cells.cell_count() == 1
                && captions
                    .labels(*index)
                    .timeline(at)
                    .is_none_or(|it| !it.has_period(at.col)),
        ),
        (15, format.number.contains('%')),
        (-30, value.text().is_some()),
        (-15, value.number().is_some_and(|it| it.to_f64() == 0.0)),
        (-15, captions.labels(*index).row(at).is_none()),
        (-40, sheet.hides(at)),
    ];
    signs.iter().filter(|sign| sign.1).map(|sign| sign.0).sum()
}

/// Gives the labelled inputs that are most plainly marked as such and that feed the most, in the
/// workbook's order.
pub fn main_inputs(graph: &Graph<'_>, inputs: &[Vec<Range>], count: usize) -> Vec<Input> {
    let captions = Captions::new(graph.snapshot);
    let named = HashSet::from_iter(named_cells(graph).into_keys());
    let all = inputs.iter().enumerate();
    let all = all.flat_map(|(sheet, ranges)| {
        ranges
            .iter()
            .take(MOST_MARKED)
            .map(move |&cells| Input { sheet, cells })
    });
    let labelled = all.filter(|it| captions.label(it.sheet, it.cells).is_some());
    let mut marked = Vec::from_iter(labelled.map(|it| (marks(&captions, &named, &it), it)));
    // A text is an input only where it is marked as one, as a choice from a list is.
    marked.retain(|(points, it)| {
        *points > 0
            || captions
                .value(it.sheet, it.cells.first)
                .is_none_or(|it| !it.contains(char::is_alphabetic))
    });
    marked.sort_by_key(|&(points, _)| Reverse(points));
    marked.truncate(MOST_WEIGHED);
    let fed = Vec::from_iter(marked.iter().map(|(_, input)| {
        let mut reach = Reach::new(graph, STEPS_PER_INPUT);
        reach.feed(input.sheet, input.cells, 1);
        reach.spread();
        (reach.reached.values().map(|it| it.count).sum::<usize>() as f64).ln_1p()
    }));
    let most_fed = fed.iter().copied().fold(1.0, f64::max);
    for ((points, _), fed) in marked.iter_mut().zip(fed) {
        *points += (POINTS_FOR_FEEDING * fed / most_fed) as i32;
    }
    marked.sort_by_key(|&(points, _)| Reverse(points));
    // Twelve sheets for twelve months have the same inputs.
    let mut labels = HashSet::default();
    marked.retain(|(_, it)| labels.insert(captions.label(it.sheet, it.cells)));
    let mut inputs = Vec::from_iter(marked.into_iter().take(count).map(|(_, input)| input));
    inputs.sort_by_key(|input| (input.sheet, input.cells));
    inputs
}
