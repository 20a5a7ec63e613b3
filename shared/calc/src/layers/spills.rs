//! Fits a formula's result to its cells, and follows spills that grow.

use std::rc::Rc;

use xldiff_formula::{Axis, CellRef, Range};
use xldiff_graph::Place;
use xldiff_snapshot::{FillKind, Kind};

use super::layer::{Layer, Override, Purpose, Source, View};
use crate::Scalar;
use crate::array::Array;
use crate::operand::{Attempt, Operand, Reference};
use crate::scalar::SPILL;
use crate::workbook::Workbook;

/// A spill that grows may make another grow. Each such step takes one more round.
const MOST_ROUNDS: usize = 8;

impl View<'_> {
    /// A formula that gives an empty cell shows 0.
    fn shown(self, place: Place, value: &Scalar) -> Scalar {
        match value {
            Scalar::Empty => Scalar::Number(0.0),
            other => self.workbook.as_kept(place, other.clone()),
        }
    }

    /// The result as its cells show it: an array formula has the size that it was entered with, and
    /// a spill needs empty cells.
    pub(super) fn shaped(self, place: Place, result: Operand) -> Attempt<Operand> {
        let (sheet, at) = place;
        let fill = self.workbook.cells(sheet).fill_from(at);
        let entered = fill.filter(|it| it.kind != FillKind::Spill && it.range.cell_count() > 1);
        let array = match result {
            Operand::Array(array) => array,
            Operand::Scalar(value) if entered.is_some() => Rc::new(Array::single(value)),
            Operand::Scalar(value) => return Ok(self.shown(place, &value).into()),
            _ => return Ok(0.0.into()),
        };
        let range = match fill {
            Some(fill) if fill.kind != FillKind::Spill => fill.range,
            _ => match at.offset(array.rows as i32 - 1, array.columns as i32 - 1) {
                Some(last) if last == at || !self.is_blocked(place, Range::new(at, last)) => {
                    Range::new(at, last)
                }
                _ => return Ok(Scalar::Error(SPILL).into()),
            },
        };
        let [rows, columns] = Axis::BOTH.map(|axis| range.extent(axis) as usize);
        self.workbook.budget.spend_on_array(rows, columns)?;
        let values = (0..rows * columns).map(|index| {
            let (row, column) = (index / columns, index % columns);
            let cell = CellRef::new(at.row + row as u32, at.col + column as u32);
            self.shown((sheet, cell), array.stretched(row, column))
        });
        Ok(Operand::of_array(Array::new(
            rows,
            columns,
            values.collect(),
        )))
    }

    fn is_blocked(self, anchor: Place, range: Range) -> bool {
        let (index, at) = anchor;
        let sheet = &self.workbook.snapshot.sheets[index];
        let is_taken = |other| match self.override_of((index, other)) {
            Some(Override::Value(Scalar::Empty)) => false,
            Some(_) => other != at,
            None => other != at && sheet.cells.get(other).is_some_and(|cell| !cell.is_filled),
        };
        let cells = Reference {
            sheet: index,
            range,
        };
        let overridden = self
            .layers()
            .filter_map(|view| view.layer.overridden.get(&index));
        let objects = sheet
            .objects_of(Kind::MergedRange)
            .chain(sheet.objects_of(Kind::Table));
        sheet.cells.within(range).any(|cell| is_taken(cell.at))
            || overridden
                .flat_map(|it| it.crossing(range))
                .any(|(cell, ())| is_taken(cell.first))
            || objects
                .flat_map(|it| &it.ranges)
                .any(|it| it.intersection(range).is_some())
            || self.filled_ranges(cells).any(|other| other.first != at)
    }

    /// The cells that a formula of this layer has given values to.
    pub(super) fn result_range(self, place: Place) -> Range {
        let (_, at) = place;
        match self.layer.arrays.borrow().get(&place) {
            Some(array) => {
                let last = at.offset(array.rows as i32 - 1, array.columns as i32 - 1);
                Range::new(at, last.unwrap_or(at))
            }
            None if self.layer.reasons.borrow().contains_key(&place) => {
                self.workbook.stored_range(place)
            }
            None => at.into(),
        }
    }

    /// The cells that a formula's result takes here, be they more or fewer than in the saved workbook.
    pub fn spilled_over(self, place: Place) -> Range {
        match self.source(place, self.workbook.cells(place.0).get(place.1)) {
            Source::Formula { view, anchor } => {
                view.calculate(anchor);
                view.result_range(anchor)
            }
            _ => self.workbook.stored_range(place),
        }
    }

    /// The cells that a formula fills, here or in the saved workbook.
    pub fn filled_by(self, place: Place) -> Range {
        let stored = self.workbook.stored_range(place);
        let mut grown = self.layers().flat_map(|view| &view.layer.grown);
        let own = grown.find(|it| (it.sheet, it.range.first) == place);
        own.map_or(stored, |own| own.range.union(stored))
    }
}

impl Layer {
    /// Calculates the layer's spills. Any cell may have been read as empty before a spill grew into
    /// it, so when one does, the layer starts again.
    pub fn settle_spills(&mut self, workbook: &Workbook<'_>, below: &[&Layer]) {
        for _ in 0..MOST_ROUNDS {
            let view = View {
                workbook,
                layer: self,
                below,
            };
            let is_own = |&place: &Place| {
                let source = view.source(place, workbook.cells(place.0).get(place.1));
                matches!(source, Source::Formula { view: owner, .. } if std::ptr::eq(owner.layer, view.layer))
            };
            let anchors = match self.purpose {
                Purpose::WhatIf => Vec::from_iter(
                    self.surely_fed
                        .iter()
                        .chain(&self.maybe_fed)
                        .copied()
                        .filter(|&it| is_spill(workbook, it)),
                ),
                _ => spills(workbook),
            };
            let mut grown = Vec::new();
            for place in anchors.into_iter().filter(is_own) {
                view.calculate(place);
                let (known, range) = (view.filled_by(place), view.result_range(place));
                if !known.encloses(range) {
                    grown.push(Reference {
                        sheet: place.0,
                        range: range.union(known),
                    });
                }
            }
            if grown.is_empty() {
                return;
            }
            // The latest range of a spill is found first.
            grown.append(&mut self.grown);
            self.grown = grown;
            self.reset();
            if let (Purpose::WhatIf, Some(below)) = (self.purpose, View::of(workbook, below)) {
                self.mark_fed(below);
            }
        }
    }
}

fn is_spill(workbook: &Workbook<'_>, (sheet, at): Place) -> bool {
    let fill = workbook.cells(sheet).fill_from(at);
    fill.is_some_and(|fill| fill.kind == FillKind::Spill)
}

fn spills(workbook: &Workbook<'_>) -> Vec<Place> {
    let sheets = 0..workbook.snapshot.sheets.len();
    let anchors = sheets.flat_map(|sheet| {
        workbook
            .cells(sheet)
            .fills()
            .iter()
            .map(move |it| (sheet, it.range.first))
    });
    anchors.filter(|&place| is_spill(workbook, place)).collect()
}
