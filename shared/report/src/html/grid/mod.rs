//! Each changed sheet as one grid in which the old and the new line up. Of a large sheet it holds
//! only the lines around the changes, so the report's size follows the diff.

mod lines;

use std::collections::HashMap;

use serde::Serialize;
use xldiff_diff::{Action, Category, Change, Diff, Edit, LineMap, Place};
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{Formatter, Sheet, Snapshot, Value};

use self::lines::Line;
use super::styles::Looks;
use crate::wording::shortened;

/// A sheet of no more cells is there whole, so that its folds can be opened.
const WHOLE_CELLS: u64 = 40_000;
/// Of one range that changed, and of a sheet's columns.
const MAX_LINES: usize = 400;
const MAX_CELLS: usize = 600_000;

#[derive(Serialize)]
pub(super) struct Grid {
    name: String,
    /// `added` or `removed`, for a whole sheet.
    fate: Option<Action>,
    rows: Vec<Line>,
    columns: Vec<Line>,
    /// For each row, its cells that have something to show.
    cells: Vec<Vec<GridCell>>,
}

/// The text as displayed, the formula, the look, and whether it is a number.
type Side = (String, Option<String>, usize, bool);

#[derive(Serialize)]
struct GridCell {
    #[serde(rename = "c")]
    column: usize,
    #[serde(rename = "n", skip_serializing_if = "Option::is_none")]
    new: Option<Side>,
    /// Left out if it is as the new one.
    #[serde(rename = "o", skip_serializing_if = "Option::is_none")]
    old: Option<Option<Side>>,
    /// The action, or `format`.
    #[serde(rename = "k", skip_serializing_if = "Option::is_none")]
    mark: Option<&'static str>,
}

pub(super) fn all(
    diff: &Diff,
    snapshots: [&Snapshot; 2],
    looks: &mut Looks<'_>,
    warnings: &mut Vec<String>,
) -> Vec<Grid> {
    let (formatters, mut budget) = (snapshots.map(Formatter::new), MAX_CELLS);
    let sheets: Vec<&[Change]> = diff
        .changes
        .chunk_by(|a, b| a.sheet_name() == b.sheet_name())
        .filter(|changes| changes[0].sheet_name().is_some())
        .collect();
    let mut grids = Vec::new();
    for (done, changes) in sheets.iter().enumerate() {
        let name = changes[0].sheet_name().unwrap_or_default();
        let new = snapshots[1].sheet_index(name);
        let pair = new.and_then(|new| diff.alignment.of_new(new));
        let old = if new.is_some() {
            pair.map(|pair| pair.old)
        } else {
            snapshots[0].sheet_index(name)
        };
        let maps = Axis::BOTH.map(|axis| pair.map(|pair| pair.map(axis)));
        let builder = Builder {
            diff,
            snapshots,
            formatters: &formatters,
            sheets: [old, new],
            maps,
            changes,
        };
        let share = budget / (sheets.len() - done).min(2);
        let (grid, is_cut) = builder.grid(name, looks, share);
        budget -= grid.rows.len() * grid.columns.len();
        warnings.extend(is_cut.then(|| {
            format!("the grid of {name} shows only its first changes; the list has the rest")
        }));
        grids.push(grid);
    }
    grids
}

struct Builder<'a> {
    diff: &'a Diff,
    snapshots: [&'a Snapshot; 2],
    formatters: &'a [Formatter; 2],
    sheets: [Option<usize>; 2],
    maps: [Option<&'a LineMap>; 2],
    changes: &'a [Change],
}

impl Builder<'_> {
    fn sheet(&self, side: usize) -> Option<&Sheet> {
        Some(&self.snapshots[side].sheets[self.sheets[side]?])
    }

    fn side(&self, side: usize, (sheet, at): Place, looks: &mut Looks<'_>) -> Option<Side> {
        let sheet = &self.snapshots[side].sheets[sheet];
        let (format, cell) = (sheet.formats.at(at), sheet.cells.get(at));
        let look = looks.of(side, format);
        let Some(cell) = cell else {
            return (look > 0).then(|| (String::new(), None, look, false));
        };
        let formula = cell
            .formula
            .map(|id| shortened(&sheet.cells.formula(id).text(at), 1000));
        let text = if cell.value == Value::Empty {
            String::new()
        } else {
            self.formatters[side].display(cell.value, format)
        };
        Some((
            shortened(&text, 300),
            formula,
            look,
            cell.value.number().is_some(),
        ))
    }

    /// The grid, and whether it had to be cut to `budget` cells.
    fn grid(&self, name: &str, looks: &mut Looks<'_>, budget: usize) -> (Grid, bool) {
        let is_small = |side| {
            self.sheet(side)
                .and_then(|sheet| sheet.cells.extent())
                .is_none_or(|extent| {
                    Range::new(CellRef::default(), extent.last).cell_count() <= WHOLE_CELLS
                })
        };
        let [mut rows, mut columns] =
            Axis::BOTH.map(|axis| self.lines(axis, is_small(0) && is_small(1)));
        let is_cut = columns.len() > MAX_LINES || rows.len() * columns.len() > budget;
        columns.truncate(MAX_LINES);
        rows.truncate(budget / columns.len().max(1));
        let marks: HashMap<(bool, CellRef), Action> = self
            .changes
            .iter()
            .filter(|change| change.category().is_content())
            .filter_map(|change| {
                Some(((change.has_old_address(), change.cell()?), change.action()))
            })
            .collect();
        let ranges = |category| {
            self.changes
                .iter()
                .filter(move |change| change.category() == category && change.is_edit())
                .flat_map(|change| change.operation.ranges())
                .take(MAX_LINES)
        };
        let (formatted, moved): (Vec<&Range>, Vec<&Range>) = (
            ranges(Category::Format)
                .filter(|range| !range.is_lines(Axis::Column) && !range.is_lines(Axis::Row))
                .collect(),
            ranges(Category::Range).collect(),
        );

        let mut cell = |row: &Line, (column, line): (usize, &Line)| {
            let place = |side: usize, row: Option<u32>, col: Option<u32>| {
                Some((self.sheets[side]?, CellRef::new(row?, col?)))
            };
            let (from, to) = (place(0, row.old, line.old), place(1, row.new, line.new));
            let marked =
                |is_old: bool, place: Option<Place>| Some(marks.get(&(is_old, place?.1))?.name());
            let within = |ranges: &[&Range]| {
                to.is_some_and(|(_, at)| ranges.iter().any(|range| range.contains(at)))
            };
            let was_moved = from.is_some_and(|from| {
                self.diff
                    .alignment
                    .blocks()
                    .iter()
                    .any(|block| block.old_sheet == from.0 && block.old.contains(from.1))
            });
            let mark = marked(false, to)
                .or(marked(true, from))
                .or((within(&moved) || was_moved).then_some("moved"))
                .or(within(&formatted).then_some("format"));
            // An edited cell that a block or a sort carried here is shown beside its old self.
            let own = to
                .filter(|_| marked(false, to).is_some())
                .and_then(|to| self.diff.alignment.backward(to));
            let (old, new) = (
                own.or(from).and_then(|place| self.side(0, place, looks)),
                to.and_then(|place| self.side(1, place, looks)),
            );
            (old.is_some() || new.is_some() || mark.is_some()).then(|| GridCell {
                column,
                old: (old != new).then_some(old),
                new,
                mark,
            })
        };
        let cells = rows
            .iter()
            .map(|row| {
                columns
                    .iter()
                    .enumerate()
                    .filter_map(|column| cell(row, column))
                    .collect()
            })
            .collect();
        let fate = match self.sheets {
            [None, _] => Some(Action::Added),
            [_, None] => Some(Action::Removed),
            _ => None,
        };
        (
            Grid {
                name: name.to_owned(),
                fate,
                rows,
                columns,
                cells,
            },
            is_cut,
        )
    }
}

impl Grid {
    /// Where an edit is, if it is on this grid, which is the `index`-th.
    pub fn find(&self, index: usize, edit: &Edit<'_>) -> Option<[usize; 5]> {
        if edit.first.sheet_name() != Some(&self.name) {
            return None;
        }
        // Of an object or a format in several places, the first.
        let range = edit
            .first
            .operation
            .ranges()
            .first()
            .copied()
            .or(edit.place());
        let Some(range) = range else {
            return Some([index, 1, 0, 1, 0]);
        };
        let span = |lines: &[Line], axis: Axis| {
            let (first, last) = range.span(axis);
            if edit.first.has_old_address() && range.extent(axis) < axis.size() {
                let is_inside =
                    |line: &Line| line.old.is_some_and(|old| (first..=last).contains(&old));
                return lines
                    .iter()
                    .position(is_inside)
                    .zip(lines.iter().rposition(is_inside));
            }
            let start = if first == 0 {
                0
            } else {
                lines.partition_point(|line| line.order < (Some(first), None))
            };
            Some((
                start,
                lines
                    .partition_point(|line| line.order <= (Some(last), None))
                    .checked_sub(1)?,
            ))
            .filter(|span| span.0 <= span.1)
        };
        let ((top, bottom), (left, right)) = span(&self.rows, Axis::Row)
            .zip(span(&self.columns, Axis::Column))
            .unwrap_or(((1, 0), (1, 0)));
        Some([index, top, bottom, left, right])
    }
}
