//! What a layer tells its users about a cell.

use xldiff_graph::Place;

use super::layer::{Purpose, Source, Verdict, View};
use super::results::{Entry, State};
use super::standing::agree;
use crate::{Outcome, Scalar, Status};

impl View<'_> {
    /// A cell's value in this layer, and its status.
    pub fn outcome(self, place: Place) -> Outcome {
        let cell = self.workbook.cells(place.0).get(place.1);
        let (view, anchor) = match self.source(place, cell) {
            Source::Formula { view, anchor } => (view, anchor),
            Source::Known(value, trail) if trail.is_fed => return plain(value, Status::Calculated),
            Source::Known(value, _) => return self.outcome_of_stored(place, value),
        };
        view.calculate(anchor);
        let Some(Entry {
            value,
            state: State::Done(status),
            trail,
        }) = view.layer.results.borrow().get(anchor).cloned()
        else {
            return plain(Scalar::Empty, Status::NotCalculated);
        };
        let has_value = value != Scalar::Empty;
        let value = if place == anchor {
            value
        } else {
            view.value_in_array(anchor, place.1, &value)
        };
        let is_as_stored =
            view.layer.purpose == Purpose::WhatIf && !trail.is_fed && status == Status::Calculated;
        if is_as_stored && view.stored_result(anchor).is_some() {
            return self.outcome_of_stored(place, value);
        }
        // One cell of an array may well be right where another is stale.
        let is_right = place != anchor
            && view.layer.purpose == Purpose::Recalculation
            && matches!(status, Status::Differs | Status::Uncertain)
            && view
                .stored_result(place)
                .is_some_and(|stored| agree(&value, &stored, 0.0));
        if is_right {
            return plain(value, Status::Verified);
        }
        let reason = view
            .layer
            .reasons
            .borrow()
            .get(&anchor)
            .map(|it| it.to_string());
        Outcome {
            value: (has_value || value != Scalar::Empty).then_some(value),
            status,
            reason,
            origin: trail
                .doubt
                .map(|it| it.place())
                .filter(|&origin| origin != anchor),
        }
    }

    /// For a cell that keeps what the workbook has in it.
    fn outcome_of_stored(self, place: Place, value: Scalar) -> Outcome {
        let (sheet, at) = place;
        let cell = self.workbook.cells(sheet).get(at);
        let anchor = match cell {
            Some(cell) if cell.formula.is_some() => Some(place),
            Some(cell) if cell.is_filled => self.anchor_of(place),
            _ => None,
        };
        match anchor.map_or(Verdict::Agrees, |anchor| self.verdict(anchor)) {
            Verdict::Agrees => plain(value, Status::Verified),
            Verdict::Differs => plain(value, Status::Differs),
            Verdict::NotCalculated(reason) => Outcome {
                reason: Some(reason.to_string()),
                ..plain(value, Status::NotCalculated)
            },
        }
    }

    /// The formulas that a what-if's changes feed, with the changed cells, in the workbook's order.
    pub fn fed(self) -> Vec<Place> {
        let is_fed = |place: &Place| {
            self.outcome(*place);
            let results = self.layer.results.borrow();
            results
                .get(*place)
                .is_some_and(|it| it.trail.is_fed || it.trail.doubt.is_some())
        };
        let others = self.layer.maybe_fed.iter().copied().filter(is_fed);
        let mut fed = Vec::from_iter(self.layer.surely_fed.iter().copied().chain(others));
        fed.sort_unstable();
        fed.dedup();
        fed
    }
}

fn plain(value: Scalar, status: Status) -> Outcome {
    Outcome {
        value: Some(value),
        status,
        reason: None,
        origin: None,
    }
}
