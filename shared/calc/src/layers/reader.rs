//! Reads cells for one attempt at one formula, and notes what it had to wait for.

use std::collections::BTreeSet;
use std::rc::Rc;

use xldiff_formula::{Axis, CellRef, Range};
use xldiff_graph::Place;
use xldiff_snapshot::{Cell, FillKind};

use super::layer::{KnownRange, KnownSum, Layer, Source, View};
use super::results::{State, Trail};
use crate::Scalar;
use crate::array::Array;
use crate::evaluator::CellValues;
use crate::operand::{Attempt, Reference, Stop};
use crate::scalar::{REF, SPILL};
use crate::sum::Sum;

/// A smaller range is quicker to read again than to keep.
const SMALLEST_KEPT_RANGE: u64 = 16;
/// In rows, for the same reason.
const SHORTEST_KEPT_SUM: u32 = 64;
/// About 100 MB of kept ranges. Past it they are all dropped.
const MOST_KEPT_VALUES: usize = 4 << 20;
/// Up to so many empty rows at the end of a range are spelled out. More are one repeated row.
const MOST_EMPTY_ROWS: usize = 200;

/// What has to be calculated before a formula can be.
#[derive(Clone, Copy)]
pub(super) enum Need {
    Cell(Place),
    /// The formulas in a range. It is one need, so that needs take no more memory than formulas.
    Range(Reference),
}

pub(super) struct Reader<'v> {
    view: View<'v>,
    /// Cells that were started before this are waiting for another calculation than ours.
    first_order: u32,
    pub needs: Vec<Need>,
    pub trail: Trail,
    /// The earliest of the unfinished cells that it read: they form a cycle with it.
    pub cycle_from: Option<u32>,
    /// The largest number that it read, by which rounding errors are judged.
    pub largest: f64,
}

impl<'v> Reader<'v> {
    pub fn new(view: View<'v>, first_order: u32) -> Self {
        Self {
            view,
            first_order,
            needs: Vec::new(),
            trail: Trail::default(),
            cycle_from: None,
            largest: 0.0,
        }
    }

    #[inline]
    fn read(&mut self, place: Place, cell: Option<Cell<'_>>) -> Attempt<Scalar> {
        let value = match self.view.source(place, cell) {
            Source::Known(value, trail) => {
                self.trail.join(trail);
                value
            }
            Source::Formula { view, anchor } => self.result(view, anchor, place.1)?,
        };
        self.largest = self.largest.max(value.number().unwrap_or(0.0).abs());
        Ok(value)
    }

    fn result(&mut self, owner: View<'_>, anchor: Place, at: CellRef) -> Attempt<Scalar> {
        let is_own = std::ptr::eq(owner.layer, self.view.layer);
        if !is_own {
            owner.calculate(anchor);
        }
        let results = owner.layer.results.borrow();
        let Some(entry) = results.get(anchor).filter(|it| it.state != State::Pending) else {
            self.needs.push(Need::Cell(anchor));
            return Err(Stop::Waiting);
        };
        self.trail.join(entry.trail);
        let first = match entry.state {
            State::Open { order } if is_own && order >= self.first_order => {
                self.cycle_from = Some(self.cycle_from.map_or(order, |it| it.min(order)));
                // The first round of a cycle starts from the stored result, as Excel's does.
                let latest = Some(entry.value.clone()).filter(|it| *it != Scalar::Empty);
                latest
                    .or_else(|| owner.stored_result(anchor))
                    .unwrap_or_default()
            }
            State::Open { .. } => {
                return Err(Stop::unknown(
                    "it is part of a circular reference through a what-if table",
                ));
            }
            _ if entry.value == Scalar::Empty => {
                self.trail.doubt = entry.trail.doubt;
                let reason = owner.layer.reasons.borrow().get(&anchor).cloned();
                return Err(Stop::Unknown(
                    reason.unwrap_or_else(|| "it has no result".into()),
                ));
            }
            _ => entry.value.clone(),
        };
        Ok(if at == anchor.1 {
            first
        } else {
            owner.value_in_array(anchor, at, &first)
        })
    }

    /// The cells of a range that the snapshot does not have, but a change or an array may fill.
    fn added_cells(&self, cells: Reference) -> Attempt<BTreeSet<CellRef>> {
        let overridden = self
            .view
            .layers()
            .filter_map(|view| view.layer.overridden.get(&cells.sheet));
        let overridden = overridden
            .flat_map(|index| index.crossing(cells.range))
            .map(|(range, ())| range);
        let mut added = BTreeSet::new();
        let snapshot = self.view.workbook.cells(cells.sheet);
        for range in overridden.chain(self.view.filled_ranges(cells)) {
            let Some(common @ Range { first, last }) = range.intersection(cells.range) else {
                continue;
            };
            self.view.workbook.budget.spend(common.cell_count())?;
            for row in first.row..=last.row {
                let row = (first.col..=last.col).map(|col| CellRef::new(row, col));
                added.extend(row.filter(|&at| snapshot.get(at).is_none()));
            }
        }
        Ok(added)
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

    fn add_up(&mut self, cells: Reference, mut sum: Sum) -> Attempt<Sum> {
        self.for_each(cells, &mut |_, value| sum.add(&value, 1))?;
        Ok(sum)
    }

    fn read_array(&mut self, cells: Reference) -> Attempt<Array> {
        let first = cells.range.first;
        let [rows, columns] = Axis::BOTH.map(|axis| cells.range.extent(axis) as usize);
        let mut filled = Vec::new();
        self.for_each(cells, &mut |at, value| filled.push((at, value)))?;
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

impl CellValues for Reader<'_> {
    fn value(&mut self, place: Place) -> Attempt<Scalar> {
        self.read(place, self.view.workbook.cells(place.0).get(place.1))
    }

    fn for_each(
        &mut self,
        cells: Reference,
        visit: &mut dyn FnMut(CellRef, Scalar),
    ) -> Attempt<()> {
        let Reference { sheet, range } = cells;
        let workbook = self.view.workbook;
        for row in workbook
            .cells(sheet)
            .rows_between(range.first.row, range.last.row)
        {
            let row = row.between(range.first.col, range.last.col).cells();
            workbook.budget.spend(row.len().max(1) as u64)?;
            for cell in row {
                match self.read((sheet, cell.at), Some(cell)) {
                    Ok(Scalar::Empty) => {}
                    Ok(value) => visit(cell.at, value),
                    Err(Stop::Waiting) => {
                        let range = range.with_span(Axis::Row, (cell.at.row, range.last.row));
                        self.needs.push(Need::Range(Reference { sheet, range }));
                        return Err(Stop::Waiting);
                    }
                    Err(stop) => return Err(stop),
                }
            }
        }
        for at in self.added_cells(cells)? {
            match self.read((sheet, at), None)? {
                Scalar::Empty => {}
                value => visit(at, value),
            }
        }
        Ok(())
    }

    fn array(&mut self, cells: Reference) -> Attempt<Rc<Array>> {
        if cells.range.cell_count() < SMALLEST_KEPT_RANGE {
            return self.read_array(cells).map(Rc::new);
        }
        let keeper = self.keeper(cells);
        if let Some(known) = keeper.known_ranges.borrow().get(&cells) {
            self.trail.join(known.trail);
            return Ok(Rc::clone(&known.array));
        }
        let (array, trail) = self.apart(|this| this.read_array(cells))?;
        let array = Rc::new(array);
        if let Some(trail) = trail {
            let mut known = keeper.known_ranges.borrow_mut();
            if keeper.known_values.get() > MOST_KEPT_VALUES {
                keeper.known_values.set(0);
                known.clear();
            }
            keeper
                .known_values
                .set(keeper.known_values.get() + array.stored().len());
            known.insert(
                cells,
                KnownRange {
                    array: Rc::clone(&array),
                    trail,
                },
            );
        }
        Ok(array)
    }

    fn sum(&mut self, cells: Reference) -> Attempt<Sum> {
        let Range { first, last } = cells.range;
        let rows = |from, to| Reference {
            range: cells.range.with_span(Axis::Row, (from, to)),
            ..cells
        };
        if cells.range.extent(Axis::Row) < SHORTEST_KEPT_SUM {
            return self.add_up(cells, Sum::default());
        }
        let (keeper, key) = (self.keeper(cells), rows(first.row, first.row));
        let same = keeper.known_sums.borrow().get(&cells).copied();
        let known = same.or_else(|| keeper.known_sums.borrow().get(&key).copied());
        let known = known.filter(|known| known.last_row <= last.row);
        let (sum, trail) = self.apart(|this| {
            let Some(known) = known else {
                return this.add_up(cells, Sum::default());
            };
            this.trail.join(known.trail);
            this.largest = this.largest.max(known.largest);
            match known.last_row < last.row {
                true => this.add_up(rows(known.last_row + 1, last.row), known.sum),
                false => Ok(known.sum),
            }
        })?;
        if let (Some(trail), None) = (trail, same) {
            let rows_read = last.row - known.map_or(first.row, |known| known.last_row);
            let known = KnownSum {
                last_row: last.row,
                sum,
                trail,
                largest: self.largest,
            };
            let mut sums = keeper.known_sums.borrow_mut();
            sums.insert(key, known);
            if rows_read >= SHORTEST_KEPT_SUM {
                sums.insert(cells, known);
            }
        }
        Ok(sum)
    }

    fn spill(&mut self, place: Place) -> Attempt<Range> {
        let (sheet, at) = place;
        let cells = self.view.workbook.cells(sheet);
        let fill = cells
            .fill_from(at)
            .filter(|fill| fill.kind != FillKind::DataTable);
        let value = self.value(place)?;
        let has_formula = cells.get(at).is_some_and(|cell| cell.formula.is_some());
        if !has_formula || value == Scalar::Error(SPILL) {
            return Err(REF.into());
        }
        Ok(match self.view.source(place, cells.get(at)) {
            Source::Formula { view, .. } => view.result_range(place),
            Source::Known(..) => fill.map_or(at.into(), |fill| fill.range),
        })
    }
}
