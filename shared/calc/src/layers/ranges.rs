//! Reads whole ranges, and keeps them for the next formula. A filled column reads either the same range
//! in every row, or one that grows, shrinks or slides. Those are read in stretches that they all share.

use std::rc::Rc;

use xldiff_formula::{Axis, MAX_ROWS, Range};

use super::layer::{KnownColumn, KnownRange, KnownSum, Layer};
use super::reader::Reader;
use super::results::Trail;
use crate::Scalar;
use crate::array::{Array, stretches};
use crate::evaluator::{CellValues, RangeValues, all};
use crate::operand::{Attempt, Reference};
use crate::summary::Summary;

/// A smaller range is quicker to read again than to keep.
const SMALLEST_KEPT_RANGE: u64 = 16;
/// In rows, for the same reason.
const SHORTEST_KEPT_SUM: u32 = 64;
/// About 100 MB of kept ranges. Past it they are all dropped.
const MOST_KEPT_VALUES: usize = 4 << 20;
/// Up to so many empty rows at the end of a range are spelled out. More are one repeated row.
const MOST_EMPTY_ROWS: usize = 200;

/// A range with fewer rows is always read whole.
const SHORTEST_SPLIT: usize = 64;

/// A window has at most so many rows, and a column keeps at most four times as many for them.
const TALLEST_WINDOW: u32 = 1024;
/// A column is kept once its ranges have had so many times the rows of the one at hand.
const READINGS_BEFORE_WINDOWS: usize = 2;

fn whole_columns(cells: Reference) -> Reference {
    Reference {
        range: cells.range.with_span(Axis::Row, (0, MAX_ROWS - 1)),
        ..cells
    }
}

impl<'v> Reader<'v> {
    fn count_rows(&self, cells: Reference) {
        if cells.range.extent(Axis::Row) as usize >= SHORTEST_SPLIT {
            let rows = self
                .view
                .workbook
                .cells(cells.sheet)
                .rows_between(cells.range.first.row, cells.range.last.row);
            *self
                .keeper(cells)
                .rows_read
                .borrow_mut()
                .entry(whole_columns(cells))
                .or_default() += rows.len();
        }
    }

    /// A range that a what-if does not touch is kept below it, where every what-if finds it.
    fn keeper(&self, cells: Reference) -> &'v Layer {
        let mut layers = self.view.layers().map(|view| view.layer);
        layers
            .find(|layer| layer.touches(cells))
            .unwrap_or(self.view.layer)
    }

    /// Also gives the trail of that reading alone, unless it met an open cycle and must not be kept.
    fn apart<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Attempt<T>,
    ) -> Attempt<(T, Option<Trail>)> {
        let (outer_trail, outer_cycle) = (std::mem::take(&mut self.trail), self.cycle_from.take());
        let result = read(self);
        let own_trail = self.cycle_from.is_none().then_some(self.trail);
        self.trail.join(outer_trail);
        self.cycle_from = self.cycle_from.into_iter().chain(outer_cycle).min();
        Ok((result?, own_trail))
    }

    fn add_up(&mut self, cells: Reference, mut sum: Summary) -> Attempt<Summary> {
        self.for_each(cells, &mut |_, value| sum.add(&value, 1))?;
        self.count_rows(cells);
        Ok(sum)
    }

    fn read_array(&mut self, cells: Reference) -> Attempt<Array> {
        let first = cells.range.first;
        let [rows, columns] = Axis::BOTH.map(|axis| cells.range.extent(axis) as usize);
        let mut filled = Vec::new();
        self.for_each(cells, &mut |at, value| filled.push((at, value)))?;
        self.count_rows(cells);
        let used_rows = filled
            .iter()
            .map(|(at, _)| (at.row - first.row) as usize + 1)
            .max()
            .unwrap_or(0);
        let stored_rows = if rows - used_rows > MOST_EMPTY_ROWS {
            used_rows + 1
        } else {
            rows
        };
        self.view
            .workbook
            .budget
            .spend_on_array(stored_rows, columns)?;
        let mut values = vec![Scalar::Empty; stored_rows * columns];
        for (at, value) in filled {
            values[(at.row - first.row) as usize * columns + (at.col - first.col) as usize] = value;
        }
        Ok(Array::new(rows, columns, values))
    }
}

/// A convolution such as `SUMPRODUCT(C2:C$200,OFFSET(D$2,0,0,n))` reads another part of the same column
/// in every row. Copying those values is many times quicker than finding each in the layers.
impl Reader<'_> {
    /// Gives `None` if the range is to be read in the usual way.
    fn window(&mut self, cells: Reference, keeper: &Layer) -> Attempt<Option<Array>> {
        let (Range { first, last }, rows) = (cells.range, cells.range.extent(Axis::Row));
        let stored_rows = || {
            self.view
                .workbook
                .cells(cells.sheet)
                .rows_between(first.row, last.row)
                .len()
        };
        let rows_read = || {
            keeper
                .rows_read
                .borrow()
                .get(&whole_columns(cells))
                .copied()
                .unwrap_or(0)
        };
        if first.col != last.col
            || rows > TALLEST_WINDOW
            || rows_read() < READINGS_BEFORE_WINDOWS * rows as usize
            || stored_rows() + MOST_EMPTY_ROWS < rows as usize
        {
            return Ok(None);
        }
        // Reading may calculate other formulas, which look for the column too.
        let key = (cells.sheet, first.col);
        let mut column = keeper
            .known_columns
            .borrow_mut()
            .remove(&key)
            .unwrap_or_default();
        let is_new = self
            .cover(&mut column, cells)
            .map(|is_covered| is_covered && column.windows.insert(cells.range));
        let window = matches!(is_new, Ok(true)).then(|| {
            let own = &column.cells[(first.row - column.first_row) as usize..][..rows as usize];
            let mut values = Vec::with_capacity(own.len());
            for (value, trail) in own.iter().flatten() {
                self.trail.join(*trail);
                if let Scalar::Number(number) = value
                    && number.abs() > self.largest
                {
                    self.largest = number.abs();
                }
                values.push(value.clone());
            }
            Array::column(values)
        });
        keeper.known_columns.borrow_mut().insert(key, column);
        if is_new? {
            self.view.workbook.budget.spend_on_array(rows as usize, 1)?;
            self.count_rows(cells);
        }
        Ok(window)
    }

    /// Reads the cells that the column lacks. Gives false if one is in an open cycle, and must not be kept.
    fn cover(&mut self, column: &mut KnownColumn, cells: Reference) -> Attempt<bool> {
        let (top, end) = (cells.range.first.row, cells.range.last.row + 1);
        let known_end = column.first_row + column.cells.len() as u32;
        if end.max(known_end) - top.min(column.first_row) > 4 * TALLEST_WINDOW {
            column.first_row = top;
            column.cells.clear();
        }
        if top < column.first_row {
            column
                .cells
                .splice(..0, (top..column.first_row).map(|_| None));
            column.first_row = top;
        }
        let [top, end] = [top, end].map(|row| (row - column.first_row) as usize);
        column.cells.resize(column.cells.len().max(end), None);
        let (outer, mut row) = (self.trail, cells.range.first.row);
        for stretch in column.cells[top..end].chunk_by_mut(|a, b| a.is_some() == b.is_some()) {
            let range = cells
                .range
                .with_span(Axis::Row, (row, row + stretch.len() as u32 - 1));
            row = range.last.row + 1;
            if stretch[0].is_some() {
                continue;
            }
            // This waits for all their formulas at once.
            self.for_each(Reference { range, ..cells }, &mut |_, _| {})?;
            for (at, known) in range.cells().zip(stretch) {
                let (value, Some(trail)) = self.apart(|this| this.value((cells.sheet, at)))? else {
                    return Ok(false);
                };
                *known = Some((value, trail));
            }
        }
        self.trail = outer;
        Ok(true)
    }
}

impl RangeValues for Reader<'_> {
    fn array(&mut self, cells: Reference) -> Attempt<Rc<Array>> {
        if cells.range.cell_count() < SMALLEST_KEPT_RANGE {
            return self.read_array(cells).map(Rc::new);
        }
        let keeper = self.keeper(cells);
        if let Some(known) = keeper.known_ranges.borrow().get(&cells) {
            self.trail.join(known.trail);
            self.largest = self.largest.max(known.largest);
            return Ok(Rc::clone(&known.array));
        }
        if let Some(window) = self.window(cells, keeper)? {
            return Ok(Rc::new(window));
        }
        let (array, trail) = self.apart(|this| this.read_array(cells))?;
        let array = Rc::new(array);
        if let Some(trail) = trail {
            let mut known = keeper.known_ranges.borrow_mut();
            if keeper.known_values.get() > MOST_KEPT_VALUES {
                keeper.known_values.set(0);
                known.clear();
            }
            keeper.known_values.update(|it| it + array.stored().len());
            let sizes = array
                .stored()
                .iter()
                .filter_map(Scalar::number)
                .map(f64::abs);
            known.insert(
                cells,
                KnownRange {
                    array: Rc::clone(&array),
                    trail,
                    largest: sizes.fold(0.0, f64::max),
                },
            );
        }
        Ok(array)
    }

    /// Stretches add up in another order than Excel's, so a range is only split once its columns have
    /// been read over and over.
    fn stretches(&self, cells: Reference) -> Option<Vec<std::ops::Range<usize>>> {
        const REREADINGS: usize = 16;
        const FEW_ROWS: usize = 100_000;
        let (top, rows) = (
            cells.range.first.row as usize,
            cells.range.extent(Axis::Row) as usize,
        );
        if rows < SHORTEST_SPLIT || cells == whole_columns(cells) {
            return None;
        }
        let keeper = self.keeper(cells);
        let rows_read = *keeper.rows_read.borrow().get(&whole_columns(cells))?;
        let is_worth_it = rows_read > FEW_ROWS.max(REREADINGS * rows.min(FEW_ROWS / 4))
            && !keeper.known_ranges.borrow().contains_key(&cells);
        is_worth_it.then(|| {
            stretches(top..top + rows)
                .map(|it| it.start - top..it.end - top)
                .collect()
        })
    }

    fn summary(&mut self, cells: Reference) -> Attempt<Summary> {
        let Range { first, last } = cells.range;
        let rows = |from, to| Reference {
            range: cells.range.with_span(Axis::Row, (from, to)),
            ..cells
        };
        if cells.range.extent(Axis::Row) < SHORTEST_KEPT_SUM {
            return self.add_up(cells, Summary::default());
        }
        let (keeper, key) = (self.keeper(cells), rows(first.row, first.row));
        let same = keeper.known_sums.borrow().get(&cells).copied();
        let known = same.or_else(|| keeper.known_sums.borrow().get(&key).copied());
        let known = known.filter(|known| known.last_row <= last.row);
        let is_nearly_known = known.is_some_and(|it| last.row - it.last_row < SHORTEST_KEPT_SUM);
        if !is_nearly_known && let Some(stretches) = self.stretches(cells) {
            let stretch = |it: std::ops::Range<usize>| {
                rows(first.row + it.start as u32, first.row + it.end as u32 - 1)
            };
            let mut summary = Summary::default();
            for array in all(stretches.into_iter().map(|it| self.array(stretch(it))))? {
                summary.append(array.summary());
            }
            return Ok(summary);
        }
        let (summary, trail) = self.apart(|this| {
            let Some(known) = known else {
                return this.add_up(cells, Summary::default());
            };
            this.trail.join(known.trail);
            this.largest = this.largest.max(known.summary.largest());
            match known.last_row < last.row {
                true => this.add_up(rows(known.last_row + 1, last.row), known.summary),
                false => Ok(known.summary),
            }
        })?;
        if let (Some(trail), None) = (trail, same) {
            let known = KnownSum {
                last_row: last.row,
                summary,
                trail,
            };
            let mut sums = keeper.known_sums.borrow_mut();
            sums.insert(key, known);
            if !is_nearly_known {
                sums.insert(cells, known);
            }
        }
        Ok(summary)
    }
}
