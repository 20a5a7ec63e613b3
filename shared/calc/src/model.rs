//! A workbook that is prepared for calculation, and the scenarios that are calculated on it.

use xldiff_formula::Range;
use xldiff_graph::{Graph, Place};

use crate::layers::{Layer, Purpose, View, learn_locale};
use crate::workbook::Workbook;
use crate::{Change, Outcome};

/// Preparing one is cheap. Formulas are compiled and verified when a scenario first needs them, and
/// once for all scenarios.
pub struct Model<'a> {
    workbook: Workbook<'a>,
    stored: Layer,
    audit: Layer,
}

impl<'a> Model<'a> {
    pub fn new(graph: &'a Graph<'a>) -> Self {
        let workbook = Workbook::new(graph);
        learn_locale(&workbook);
        let mut stored = Layer::new(Purpose::Stored);
        stored.settle_spills(&workbook, &[]);
        let audit = Layer::new(Purpose::Audit);
        Self {
            workbook,
            stored,
            audit,
        }
    }

    /// How many steps all scenarios together may still take. A step is some tens of nanoseconds.
    /// At 0, whatever is not calculated yet is [`crate::Status::NotCalculated`].
    pub fn budget(&self) -> u64 {
        self.workbook.budget.left()
    }

    pub fn set_budget(&self, steps: u64) {
        self.workbook.budget.set(steps);
    }

    /// Every formula is calculated afresh from the typed values, and compared with its stored result.
    pub fn recalculation(&self) -> Scenario<'_> {
        Scenario::new(
            &self.workbook,
            vec![&self.stored],
            Layer::new(Purpose::Recalculation),
        )
    }

    /// The formulas that the changes feed are calculated. All others keep their stored results, as
    /// they would in Excel, or are calculated if they have none. Each stored result that a value
    /// rests on is verified, once for all what-ifs.
    pub fn what_if(&self, changes: &[Change]) -> Scenario<'_> {
        Scenario::with_changes(&self.workbook, vec![&self.stored, &self.audit], changes)
    }

    /// As [`Self::what_if`], but the stored results that the changes do not feed are taken on trust.
    /// So the work follows only the cells that are fed.
    pub fn trusting(&self, changes: &[Change]) -> Scenario<'_> {
        Scenario::with_changes(&self.workbook, vec![&self.stored], changes)
    }
}

/// A state of the workbook. Only the cells that are asked for, and those behind them, are calculated.
pub struct Scenario<'m> {
    workbook: &'m Workbook<'m>,
    below: Vec<&'m Layer>,
    layer: Layer,
}

impl<'m> Scenario<'m> {
    fn new(workbook: &'m Workbook<'m>, below: Vec<&'m Layer>, mut layer: Layer) -> Self {
        layer.settle_spills(workbook, &below);
        Self {
            workbook,
            below,
            layer,
        }
    }

    fn with_changes(workbook: &'m Workbook<'m>, below: Vec<&'m Layer>, changes: &[Change]) -> Self {
        let layer = match View::of(workbook, &below).filter(|_| !changes.is_empty()) {
            Some(view) => Layer::what_if(view, changes),
            None => Layer::new(Purpose::WhatIf),
        };
        Self::new(workbook, below, layer)
    }

    /// This state with some changes. What they do not feed is calculated once, here.
    pub fn what_if(&self, changes: &[Change]) -> Scenario<'_> {
        Scenario::with_changes(self.workbook, self.view().stack(), changes)
    }

    /// Of any cell, be it empty or typed.
    pub fn outcome(&self, place: Place) -> Outcome {
        self.view().outcome(place)
    }

    /// The cells that a what-if changes and the formulas that they feed, in the workbook's order.
    pub fn fed(&self) -> Vec<Place> {
        self.view().fed()
    }

    /// The cells that the formula in a cell fills: more than its own if it gives an array.
    pub fn filled_by(&self, place: Place) -> Range {
        self.view().filled_by(place)
    }

    /// The same without the cells that a spill has left.
    pub fn spilled_over(&self, place: Place) -> Range {
        self.view().spilled_over(place)
    }

    /// The formulas that have been met so far and are not calculated, in the workbook's order.
    pub fn not_calculated(&self) -> Vec<Place> {
        self.view().not_calculated()
    }

    pub(crate) fn view(&self) -> View<'_> {
        View {
            workbook: self.workbook,
            layer: &self.layer,
            below: &self.below,
        }
    }
}
