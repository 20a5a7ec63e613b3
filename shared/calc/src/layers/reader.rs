//! Reads cells for one attempt at one formula, and notes what it had to wait for.

use std::collections::BTreeSet;
use std::rc::Rc;

use xldiff_formula::{Axis, CellRef, Range};
use xldiff_graph::Place;
use xldiff_snapshot::{Cell, FillKind};

use super::layer::{Source, View};
use super::results::{State, Trail};
use crate::Scalar;
use crate::evaluator::CellValues;
use crate::operand::{Attempt, Reference, Stop};
use crate::scalar::{REF, SPILL};

/// What has to be calculated before a formula can be.
#[derive(Clone, Copy)]
pub(super) enum Need {
    Cell(Place),
    /// The formulas in a range. It is one need, so that needs take no more memory than formulas.
    Range(Reference),
}

pub(super) struct Reader<'v> {
    pub view: View<'v>,
    /// Cells that were started before this are waiting for another calculation than ours.
    first_order: u32,
    pub needs: Vec<Need>,
    pub trail: Trail,
    /// The earliest of the unfinished cells that it read: they form a cycle with it.
    pub cycle_from: Option<u32>,
    /// The largest number that it read, by which rounding errors are judged.
    pub largest: f64,
    pub assumption: Option<Rc<str>>,
    pub computed_places: Vec<Reference>,
    pub is_careful: bool,
    pub could_read_less: bool,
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
            assumption: None,
            computed_places: Vec::new(),
            is_careful: false,
            could_read_less: false,
        }
    }

    #[inline]
    fn read(&mut self, place: Place, cell: Option<Cell<'_>>) -> Attempt<Scalar> {
        let value = match self.view.source(place, cell) {
            Source::Known(value, trail) => {
                self.trail.join(trail);
                value
            }
            Source::Unreadable => {
                return Err(Stop::unknown("it reads a picture or a linked data type"));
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
            let Some(common) = range.intersection(cells.range) else {
                continue;
            };
            self.view.workbook.budget.spend(common.cell_count())?;
            added.extend(common.cells().filter(|&at| snapshot.get(at).is_none()));
        }
        Ok(added)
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

    fn is_careful(&mut self) -> bool {
        self.could_read_less = !self.is_careful;
        self.is_careful
    }

    fn note_computed(&mut self, cells: Reference) {
        self.computed_places.push(cells);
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
            _ => fill.map_or(at.into(), |fill| fill.range),
        })
    }
}
