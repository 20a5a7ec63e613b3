//! A workbook that is prepared for calculation, and the scenarios that are calculated on it.

use xldiff_formula::Range;
use xldiff_graph::{Graph, Place};

use crate::layers::{Layer, Purpose, View};
use crate::workbook::Workbook;
use crate::{Change, Outcome};

/// Preparing one is cheap. Formulas are compiled and verified when a scenario first needs them, and
/// once for all scenarios.
pub struct Model<'a> {
    workbook: Workbook<'a>,
    stored: Layer,
}

impl<'a> Model<'a> {
    pub fn new(graph: &'a Graph<'a>) -> Self {
        let workbook = Workbook::new(graph);
        let mut stored = Layer::new(Purpose::Stored);
        stored.settle_spills(&workbook, None);
        Self { workbook, stored }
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
        self.scenario(Layer::new(Purpose::Recalculation))
    }

    /// The formulas that the changes feed are calculated. All others keep their stored results, as
    /// they would in Excel, or are calculated if they have none. The work follows the cells fed.
    pub fn what_if(&self, changes: &[Change]) -> Scenario<'_> {
        self.scenario(match changes {
            [] => Layer::new(Purpose::WhatIf),
            _ => Layer::what_if(self.stored_view(), changes),
        })
    }

    fn scenario(&self, mut layer: Layer) -> Scenario<'_> {
        let below = self.stored_view();
        layer.settle_spills(&self.workbook, Some(&below));
        Scenario { below, layer }
    }

    fn stored_view(&self) -> View<'_> {
        View {
            workbook: &self.workbook,
            layer: &self.stored,
            below: None,
        }
    }
}

/// A state of the workbook. Only the cells that are asked for, and those behind them, are calculated.
pub struct Scenario<'m> {
    below: View<'m>,
    layer: Layer,
}

impl Scenario<'_> {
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

    fn view(&self) -> View<'_> {
        View {
            workbook: self.below.workbook,
            layer: &self.layer,
            below: Some(&self.below),
        }
    }
}
