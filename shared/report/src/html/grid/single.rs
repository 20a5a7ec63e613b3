//! The sheets of one workbook, for the web page to draw. Of a large sheet it holds a window.

use std::collections::BTreeSet;

use serde::Serialize;
use xldiff_diff::Place;
use xldiff_formula::{Axis, CellRef};
use xldiff_snapshot::{Snapshot, Visibility};

use super::lines::LABEL_COLUMNS;
use super::model::{Grid, GridCell, Headers, Line, line_count};
use super::painter::{Look, Painter};
use crate::html::version::Version;

const WINDOW_CELLS: u32 = 60_000;
const WINDOW_COLUMNS: u32 = 200;
/// Once the grids hold this many cells, further sheets are only named.
const MAX_CELLS: usize = 200_000;

#[derive(Serialize)]
pub struct Grids {
    version: Version,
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
    pub fn new(snapshot: &Snapshot, wanted: Option<Place>) -> Self {
        let (mut painter, mut cells) = (Painter::new(&[snapshot]), 0);
        let tabs = snapshot.sheets.iter().enumerate().map(|(index, sheet)| {
            let around = wanted.filter(|place| place.0 == index).map(|place| place.1);
            let grid = (around.is_some() || cells < MAX_CELLS)
                .then(|| window(snapshot, (index, around.unwrap_or_default()), &mut painter));
            cells += (grid.as_ref()).map_or(0, |grid| grid.rows.len() * grid.columns.len());
            Tab {
                name: sheet.name.clone(),
                hidden: sheet.visibility != Visibility::Visible,
                size: Axis::BOTH.map(|axis| line_count(sheet, axis)),
                grid,
            }
        });
        Self {
            version: Version::of(snapshot),
            sheets: tabs.collect(),
            styles: painter.looks(),
            warnings: snapshot.warnings.clone(),
        }
    }
}

fn window(snapshot: &Snapshot, (index, around): Place, painter: &mut Painter<'_>) -> Grid {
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
    for &row in &rows {
        let cells = columns.iter().enumerate().filter_map(|(column, &col)| {
            let place = (index, CellRef::new(row, col));
            Some(GridCell {
                column,
                new: Some(painter.cell(0, place, painter.has_room())?),
                old: None,
                mark: None,
            })
        });
        grid.cells.push(cells.collect());
    }
    grid
}
