//! The sheets of one workbook, for the web page to draw. Of a large sheet it holds a window.

use std::collections::BTreeSet;

use serde::Serialize;
use xldiff_diff::Place;
use xldiff_formula::{Axis, CellRef};
use xldiff_snapshot::{Snapshot, Visibility};

use super::lines::LABEL_COLUMNS;
use super::model::{Grid, GridCell, Headers, Line, line_count};
use super::painter::{Look, Painter};
use super::tried::{Figures, Recalculated, Results, is_doubtful};
use crate::calculation::status_name;
use crate::html::version::VersionFacts;

const WINDOW_CELLS: u32 = 60_000;
const WINDOW_COLUMNS: u32 = 200;
/// Once the grids hold this many cells, further sheets are only named.
const MAX_CELLS: usize = 200_000;

#[derive(Serialize)]
pub struct Grids {
    version: VersionFacts,
    figures: Figures,
    sheets: Vec<Tab>,
    styles: Vec<Look>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
struct Tab {
    name: String,
    hidden: bool,
    /// How many rows and columns the whole sheet has.
    size: [u32; 2],
    grid: Option<Grid>,
}

impl Grids {
    /// The cell at `wanted` is sure to be among those held.
    pub fn new(snapshot: &Snapshot, wanted: Option<Place>, recalculated: &Recalculated) -> Self {
        let (mut painter, mut cells) = (Painter::new(&[snapshot]), 0);
        let values = Values {
            missing: recalculated.missing_results(snapshot),
            tried: recalculated.tried_results(snapshot),
        };
        let tabs = snapshot.sheets.iter().enumerate().map(|(index, sheet)| {
            let around = wanted.filter(|place| place.0 == index).map(|place| place.1);
            let grid = (around.is_some() || cells < MAX_CELLS).then(|| {
                window(
                    snapshot,
                    (index, around.unwrap_or_default()),
                    &values,
                    &mut painter,
                )
            });
            cells += (grid.as_ref()).map_or(0, |grid| grid.rows.len() * grid.columns.len());
            Tab {
                name: sheet.name.clone(),
                hidden: sheet.visibility != Visibility::Visible,
                size: Axis::BOTH.map(|axis| line_count(sheet, axis)),
                grid,
            }
        });
        Self {
            version: VersionFacts::of(snapshot),
            figures: recalculated.figures(),
            sheets: tabs.collect(),
            styles: painter.looks(),
            warnings: snapshot.warnings.clone(),
        }
    }
}

struct Values<'c> {
    missing: Results<'c>,
    tried: Results<'c>,
}

impl Values<'_> {
    /// A cell that the what-if changes has its stored value as its old side.
    fn cell(&self, place: Place, painter: &mut Painter<'_>) -> GridCell {
        let mut cell = GridCell {
            new: painter.cell(0, place, painter.has_room()),
            ..GridCell::default()
        };
        let tried = self.tried.get(&place);
        for (result, is_tried) in [(self.missing.get(&place), false), (tried, true)] {
            let Some(result) = result else { continue };
            if is_tried {
                (cell.old, cell.mark) = (Some(cell.new.clone()), Some("modified"));
            }
            cell.new = Some(painter.with_value(cell.new, place, result.value.to_value()));
            cell.doubt = is_doubtful(result.status).then(|| status_name(result.status));
        }
        cell
    }
}

fn window(
    snapshot: &Snapshot,
    (index, around): Place,
    values: &Values<'_>,
    painter: &mut Painter<'_>,
) -> Grid {
    let sheet = &snapshot.sheets[index];
    let span = |axis, length: u32| {
        let middle = around.line(axis);
        let end = line_count(sheet, axis).max(middle + 1);
        let first = (middle.saturating_sub(length / 2)).min(end.saturating_sub(length));
        first..end.min(first + length)
    };
    let columns = span(Axis::Column, WINDOW_COLUMNS);
    let rows = span(Axis::Row, WINDOW_CELLS / columns.len() as u32);
    let headers = Headers::of(sheet, snapshot.calendar);
    let columns = BTreeSet::from_iter((0..LABEL_COLUMNS.min(columns.start)).chain(columns));
    let rows = BTreeSet::from_iter(headers.above(rows.start).chain(rows));

    let lines = [(Axis::Row, &rows), (Axis::Column, &columns)].map(|(axis, numbers)| {
        Vec::from_iter(numbers.iter().map(|&number| {
            let mut line = Line::new(Some(sheet), axis, Some(number), Some(number));
            line.header = axis == Axis::Row && headers.contains(number);
            line
        }))
    });
    let mut grid = Grid::new(&sheet.name, [None, Some(sheet)], lines);
    // Conditional formats go by the stored values, so they would mislead beside others.
    if values.tried.is_empty() {
        painter.apply_conditions(0, index, &grid.numbers(1));
    }
    for &row in &rows {
        let cells = columns.iter().enumerate().filter_map(|(column, &col)| {
            let at = CellRef::new(row, col);
            let cell = values.cell((index, at), painter);
            cell.new.is_some().then(|| GridCell {
                column,
                family: sheet.cells.get(at).and_then(|it| Some(it.formula?.index())),
                ..cell
            })
        });
        grid.cells.push(cells.collect());
    }
    grid
}
