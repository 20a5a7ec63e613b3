//! Each changed sheet as one grid in which the old and the new line up. Of a large sheet it holds
//! only the lines around the changes, so the report's size follows the diff.

use std::collections::HashMap;

use xldiff_diff::{Action, Alignment, Category, Change, Diff, Edit, Place};
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{Sheet, Snapshot};

use super::lines::{ChangedSheet, LABEL_COLUMNS, MAX_LINES, side_of};
use super::model::{Area, Grid, GridCell, Headers, Line};
use super::painter::Painter;

/// A sheet of no more cells is there whole, so that its folds can be opened.
const WHOLE_CELLS: u64 = 40_000;
/// A row that is held only in part has this many columns on each side of an edit.
const BESIDE: usize = 2;

/// The version and the range at which an edit starts. Of an object or a format in several places,
/// that is the first.
fn start_of(edit: &Edit<'_>) -> Option<(usize, Range)> {
    let first = edit.first.operation.ranges().first().copied();
    Some((side_of(edit.first), first.or(edit.place())?))
}

/// The index of an edit's grid, and its area there if it has one.
pub fn find(grids: &[Grid], edit: &Edit<'_>) -> Option<(usize, Option<Area>)> {
    let name = edit.first.sheet_name()?;
    let index = grids.iter().position(|grid| grid.name == name)?;
    let area = start_of(edit).and_then(|(side, range)| grids[index].area(side, range));
    Some((index, area))
}

/// The grids hold about `budget` cells, but each of the `listed` edits has its place in one.
pub fn all(
    diff: &Diff,
    listed: &[Edit<'_>],
    snapshots: [&Snapshot; 2],
    painter: &mut Painter<'_>,
    warnings: &mut Vec<String>,
    mut budget: usize,
) -> Vec<Grid> {
    let by_sheet: Vec<&[Change]> = diff
        .changes
        .chunk_by(|a, b| a.sheet_name() == b.sheet_name())
        .filter(|changes| changes[0].sheet_name().is_some())
        .collect();
    let mut grids = Vec::new();
    for (done, &changes) in by_sheet.iter().enumerate() {
        let name = changes[0].sheet_name().unwrap_or_default();
        let new = snapshots[1].sheet_index(name);
        let pair = new.and_then(|new| diff.alignment.of_new(new));
        let old = match new {
            Some(_) => pair.map(|pair| pair.old),
            None => snapshots[0].sheet_index(name),
        };
        let indexes = [old, new];
        let sheets = [0, 1].map(|side| Some(&snapshots[side].sheets[indexes[side]?]));
        let own = listed
            .iter()
            .filter(|it| it.first.sheet_name() == Some(name));
        let sheet = ChangedSheet {
            sheets,
            headers: [0, 1].map(|side| Some(Headers::of(sheets[side]?, snapshots[side].calendar))),
            maps: Axis::BOTH.map(|axis| pair.map(|pair| pair.map(axis))),
            changes,
            starts: own.filter_map(start_of).collect(),
        };
        let (mut grid, is_cut) = empty_grid(name, &sheet, budget / (by_sheet.len() - done).min(2));
        for (side, sheet) in (0..2).filter_map(|side| Some((side, indexes[side]?))) {
            painter.apply_conditions(side, sheet, &grid.numbers(side));
        }
        Marks::new(&diff.alignment, indexes, changes).fill(&mut grid, painter);
        budget = budget.saturating_sub(grid.rows.len() * grid.columns.len());
        warnings.extend(is_cut.then(|| {
            format!(
                "the grid of {name} shows where each edit starts, but not all of the large ones"
            )
        }));
        grids.push(grid);
    }
    grids
}

/// The grid, and whether changes were left out to keep it near `budget` cells.
fn empty_grid(name: &str, sheet: &ChangedSheet<'_>, budget: usize) -> (Grid, bool) {
    let is_small = |sheet: &&Sheet| {
        let extent = sheet.cells.extent();
        extent.is_none_or(|it| Range::new(CellRef::default(), it.last).cell_count() <= WHOLE_CELLS)
    };
    let is_whole = sheet.sheets.iter().flatten().all(is_small);
    let (columns, lacks_columns) = sheet.lines(Axis::Column, is_whole, MAX_LINES);
    let room = budget / columns.len().max(1);
    let (rows, lacks_rows) = sheet.lines(Axis::Row, is_whole, room);
    let mut grid = Grid::new(name, sheet.sheets, [rows, columns]);
    grid.fate = match sheet.sheets {
        [None, _] => Some(Action::Added),
        [_, None] => Some(Action::Removed),
        _ => None,
    };
    let is_overfull = grid.rows.len() > room;
    if is_overfull {
        thin_out(&mut grid, &sheet.starts);
    }
    (grid, lacks_columns || lacks_rows || is_overfull)
}

/// Keeps of each row only its labels, and the columns around the edits that start in it. The first
/// few headers stay whole.
fn thin_out(grid: &mut Grid, starts: &[(usize, Range)]) {
    const WHOLE_HEADERS: usize = 20;
    let (width, mut headers) = (grid.columns.len(), 0);
    for row in &mut grid.rows {
        headers += usize::from(row.header);
        row.header &= headers <= WHOLE_HEADERS;
        row.only = (!row.header).then(|| (0..width.min(LABEL_COLUMNS as usize)).collect());
    }
    for &(side, range) in starts {
        if let Some([top, _, left, _]) = grid.area(side, range)
            && let Some(only) = &mut grid.rows[top].only
        {
            only.extend(left.saturating_sub(BESIDE)..width.min(left + BESIDE + 1));
        }
    }
    for only in grid.rows.iter_mut().filter_map(|row| row.only.as_mut()) {
        only.sort_unstable();
        only.dedup();
    }
}

/// What happened to the cells of one sheet.
struct Marks<'a> {
    alignment: &'a Alignment,
    /// The sheet's index in the old version and in the new.
    sheets: [Option<usize>; 2],
    /// By version and address.
    content: HashMap<(usize, CellRef), Action>,
    formatted: Vec<&'a Range>,
    moved: Vec<&'a Range>,
}

impl<'a> Marks<'a> {
    fn new(alignment: &'a Alignment, sheets: [Option<usize>; 2], changes: &'a [Change]) -> Self {
        let ranges = |category| {
            let edits =
                (changes.iter()).filter(move |it| it.category() == category && it.is_edit());
            edits.flat_map(|it| it.operation.ranges()).take(MAX_LINES)
        };
        Self {
            alignment,
            sheets,
            content: changes
                .iter()
                .filter(|change| change.category().is_content())
                .filter_map(|change| Some(((side_of(change), change.cell()?), change.action())))
                .collect(),
            formatted: ranges(Category::Format)
                .filter(|range| !range.is_lines(Axis::Column) && !range.is_lines(Axis::Row))
                .collect(),
            moved: ranges(Category::Range).collect(),
        }
    }

    fn fill(&self, grid: &mut Grid, painter: &mut Painter<'_>) {
        let all = Vec::from_iter(0..grid.columns.len());
        for row in &grid.rows {
            let held = row.only.as_ref().unwrap_or(&all).iter();
            let cells = held.filter_map(|&at| self.cell([row, &grid.columns[at]], at, painter));
            grid.cells.push(cells.collect());
        }
    }

    fn cell(
        &self,
        [row, line]: [&Line; 2],
        column: usize,
        painter: &mut Painter<'_>,
    ) -> Option<GridCell> {
        let place = |side: usize, row: Option<u32>, col: Option<u32>| {
            Some((self.sheets[side]?, CellRef::new(row?, col?)))
        };
        let (from, to) = (place(0, row.old, line.old), place(1, row.new, line.new));
        let marked = |side, place: Option<Place>| Some(self.content.get(&(side, place?.1))?.name());
        let within = |ranges: &[&Range]| {
            to.is_some_and(|(_, at)| ranges.iter().any(|range| range.contains(at)))
        };
        let was_moved = from.is_some_and(|(sheet, at)| {
            let mut blocks = self.alignment.blocks().iter();
            blocks.any(|block| block.old_sheet == sheet && block.old.contains(at))
        });
        let mark = marked(1, to)
            .or(marked(0, from))
            .or((within(&self.moved) || was_moved).then_some("moved"))
            .or(within(&self.formatted).then_some("format"));
        // An edited cell that a block or a sort carried here is shown beside its old self.
        let own = to.filter(|_| marked(1, to).is_some());
        let own = own.and_then(|to| self.alignment.backward(to));
        let is_whole = mark == Some("modified") || painter.has_room();
        let old = own.or(from).and_then(|at| painter.cell(0, at, is_whole));
        let new = to.and_then(|at| painter.cell(1, at, is_whole));
        (old.is_some() || new.is_some() || mark.is_some()).then(|| GridCell {
            column,
            old: (old != new).then_some(old),
            new,
            mark,
            ..GridCell::default()
        })
    }
}

#[cfg(test)]
mod tests {
    use xldiff_diff::Options;
    use xldiff_testkit::Book;

    use super::*;

    /// 200 rows of 30 numbers, with an edit in every tenth row.
    fn list(is_edited: bool) -> Snapshot {
        let row = |row: u32| {
            let number = |col: u32| match is_edited && row % 10 == 9 && col == row % 30 {
                true => format!("{row}.5"),
                false => (100 * row + col).to_string(),
            };
            Vec::from_iter((0..30).map(number)).join(" | ")
        };
        let rows = Vec::from_iter((0..200).map(row));
        Book::new().sheet("S", &rows.join("\n")).build()
    }

    #[test]
    fn however_small_the_budget_each_edit_has_its_cell() {
        let (old, new) = (list(false), list(true));
        let diff = xldiff_impact::compare(&old, &new, &Options::default());
        let edits = diff.edits();
        assert_eq!(edits.len(), 20);
        for (budget, most_cells, warning_count) in [(900, 900, 0), (0, 300, 1)] {
            let (mut painter, mut warnings) = (Painter::new(&[&old, &new]), Vec::new());
            let grids = all(
                &diff,
                &edits,
                [&old, &new],
                &mut painter,
                &mut warnings,
                budget,
            );
            assert_eq!(warnings.len(), warning_count);
            assert!(grids[0].cells.iter().flatten().count() <= most_cells);
            for edit in &edits {
                let [row, _, column, _] = find(&grids, edit).unwrap().1.unwrap();
                let cell = grids[0].cells[row].iter().find(|it| it.column == column);
                let shown = &cell.unwrap().new.as_ref().unwrap().0;
                assert_eq!(*shown, format!("{}.5", edit.place().unwrap().first.row));
            }
        }
    }
}
