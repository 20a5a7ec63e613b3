//! A grid in the shape of its JSON, which `web/grid/model.js` reads.

use serde::Serialize;
use xldiff_diff::Action;
use xldiff_formula::{Axis, Range};
use xldiff_layout::Labels;
use xldiff_snapshot::{Calendar, Kind, Sheet};

/// The first and last row, then the first and last column, as indexes into a grid's lines.
pub(crate) type Area = [usize; 4];

#[derive(Serialize)]
pub(crate) struct Grid {
    pub name: String,
    /// `added` or `removed`, for a whole sheet.
    pub fate: Option<Action>,
    pub rows: Vec<Line>,
    pub columns: Vec<Line>,
    /// For each row, its cells that have something to show.
    pub cells: Vec<Vec<GridCell>>,
    /// Of the old version, and of the new.
    merges: [Vec<Area>; 2],
    /// By version and then by axis: each line's number and its index, in the order of the numbers.
    #[serde(skip)]
    indexes: [[Vec<(u32, usize)>; 2]; 2],
}

#[derive(Clone, Serialize)]
pub(crate) struct Line {
    pub old: Option<u32>,
    pub new: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fate: Option<Action>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    hidden: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    width: Option<u32>,
    /// In points.
    #[serde(skip_serializing_if = "Option::is_none")]
    height: Option<u32>,
    /// A row that names the columns under it, and so is kept in view.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub header: bool,
    /// Of a row that the grid holds only in part, the indexes of the columns that it holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only: Option<Vec<usize>>,
}

impl Line {
    /// `sheet` is the newest version that has the line.
    pub fn new(sheet: Option<&Sheet>, axis: Axis, old: Option<u32>, new: Option<u32>) -> Self {
        let state = sheet.and_then(|sheet| sheet.line(axis, new.or(old)?));
        let size = |of| Some(state.filter(|_| axis == of)?.size?.to_f64() as u32);
        Self {
            old,
            new,
            fate: None,
            hidden: state.is_some_and(|state| state.hidden),
            width: size(Axis::Column),
            height: size(Axis::Row),
            header: false,
            only: None,
        }
    }
}

/// The text as displayed, the formula, the look, and whether it is a number.
pub(crate) type CellVersion = (String, Option<String>, usize, bool);

#[derive(Default, Serialize)]
pub(crate) struct GridCell {
    #[serde(rename = "c")]
    pub column: usize,
    #[serde(rename = "n", skip_serializing_if = "Option::is_none")]
    pub new: Option<CellVersion>,
    /// Left out if it is as the new one.
    #[serde(rename = "o", skip_serializing_if = "Option::is_none")]
    pub old: Option<Option<CellVersion>>,
    /// The action, or `format`.
    #[serde(rename = "k", skip_serializing_if = "Option::is_none")]
    pub mark: Option<&'static str>,
    /// The cells of one filled formula have one number. Only the grids of a single workbook have it.
    #[serde(rename = "f", skip_serializing_if = "Option::is_none")]
    pub family: Option<usize>,
    /// This is the status of a value that was calculated here, if it is not to be trusted.
    #[serde(rename = "d", skip_serializing_if = "Option::is_none")]
    pub doubt: Option<&'static str>,
}

impl Grid {
    /// A grid that has no cells yet. `sheets` are the old version and the new.
    pub fn new(name: &str, sheets: [Option<&Sheet>; 2], [rows, columns]: [Vec<Line>; 2]) -> Self {
        let index = |side: usize, lines: &[Line]| {
            let numbers = lines.iter().map(|line| [line.old, line.new][side]);
            let pairs = numbers.enumerate();
            let mut pairs = Vec::from_iter(pairs.filter_map(|(at, number)| Some((number?, at))));
            pairs.sort_unstable();
            pairs
        };
        let mut grid = Self {
            name: name.to_owned(),
            fate: None,
            indexes: [0, 1].map(|side| [index(side, &rows), index(side, &columns)]),
            rows,
            columns,
            cells: Vec::new(),
            merges: Default::default(),
        };
        grid.merges = [0, 1].map(|side| {
            let merged = sheets[side].into_iter();
            let merged = merged.flat_map(|sheet| sheet.objects_of(Kind::MergedRange));
            let ranges = merged.flat_map(|object| &object.ranges);
            ranges.filter_map(|&range| grid.area(side, range)).collect()
        });
        grid
    }

    /// The numbers of the rows and of the columns that it holds of the old version (0) or the new (1), in order.
    pub fn numbers(&self, side: usize) -> [Vec<u32>; 2] {
        (self.indexes[side].each_ref()).map(|pairs| pairs.iter().map(|it| it.0).collect())
    }

    /// What the grid holds of a range of the old version (0) or the new (1).
    pub fn area(&self, side: usize, range: Range) -> Option<Area> {
        let span = |pairs: &[(u32, usize)], axis| {
            let (first, last) = range.span(axis);
            let start = pairs.partition_point(|&(number, _)| number < first);
            let inside = &pairs[start..pairs.partition_point(|&(number, _)| number <= last)];
            let (a, b) = (inside.first()?.1, inside.last()?.1);
            Some((a.min(b), a.max(b)))
        };
        let [rows, columns] = &self.indexes[side];
        let ((top, bottom), (left, right)) = (span(rows, Axis::Row)?, span(columns, Axis::Column)?);
        Some([top, bottom, left, right])
    }
}

/// How many rows or columns a sheet has, up to its last cell.
pub(super) fn line_count(sheet: &Sheet, axis: Axis) -> u32 {
    let extent = sheet.cells.extent();
    extent.map_or(0, |extent| extent.last.line(axis) + 1)
}

/// The rows that read as headers or end the frozen panes, from top to bottom.
pub(super) struct Headers(Vec<u32>);

impl Headers {
    pub fn of(sheet: &Sheet, calendar: Calendar) -> Self {
        let mut rows = Labels::new(sheet, calendar).header_rows();
        let settings = sheet.objects_of(Kind::Setting);
        let frozen = settings.filter(|setting| setting.name == "frozen panes");
        let frozen = frozen.flat_map(|setting| &setting.ranges);
        rows.extend((frozen.filter(|range| range.is_lines(Axis::Row))).map(|range| range.last.row));
        rows.sort_unstable();
        rows.dedup();
        Self(rows)
    }

    pub fn contains(&self, row: u32) -> bool {
        self.0.binary_search(&row).is_ok()
    }

    /// Those that may name a row's columns: the sheet's first few, and the nearest above the row.
    pub fn above(&self, row: u32) -> impl Iterator<Item = u32> {
        let above = &self.0[..self.0.partition_point(|&header| header < row)];
        above.iter().take(3).chain(above.last()).copied()
    }
}
