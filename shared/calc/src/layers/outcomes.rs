//! What a layer tells its users about a cell.

use xldiff_graph::Place;

use super::layer::{Purpose, Source, Verdict, View};
use super::results::{Entry, State};
use super::standing::agree;
use crate::operand::Reference;
use crate::scalar::VALUE;
use crate::{Outcome, Scalar, Status};

impl View<'_> {
    /// A cell's value in this layer, and its status.
    pub fn outcome(self, place: Place) -> Outcome {
        let cell = self.workbook.cells(place.0).get(place.1);
        let (view, anchor) = match self.source(place, cell) {
            Source::Formula { view, anchor } => (view, anchor),
            Source::Unreadable => return plain(Scalar::Error(VALUE), Status::Verified),
            Source::Known(value, trail) if trail.doubt.is_some() => {
                let reason =
                    Some("it is part of a pivot table whose source has changed".to_owned());
                return Outcome {
                    reason,
                    ..plain(value, Status::Uncertain)
                };
            }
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
        let reasons = [&view.layer.reasons, &view.layer.assumptions];
        let reason = reasons
            .iter()
            .find_map(|it| Some(it.borrow().get(&anchor)?.to_string()));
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
        match anchor.map_or(Verdict::Agrees(None), |anchor| self.verdict(anchor)) {
            Verdict::Agrees(_) => plain(value, Status::Verified),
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
            // A formula that is not calculated may be fed for all we know, and so may those after it.
            let is_unknown = |origin: Place| self.layer.reasons.borrow().contains_key(&origin);
            let trail = results.get(*place).map(|it| it.trail).unwrap_or_default();
            trail.is_fed || trail.doubt.is_some_and(|it| is_unknown(it.place()))
        };
        let others = self.layer.maybe_fed.iter().copied().filter(is_fed);
        let mut fed = Vec::from_iter(self.layer.surely_fed.iter().copied().chain(others));
        fed.sort_unstable();
        fed.dedup();
        fed
    }

    pub fn not_calculated(self) -> Vec<Place> {
        let mut places = Vec::from_iter(self.layer.reasons.borrow().keys().copied());
        places.sort_unstable();
        places
    }

    /// The circular references that have been met, here or below.
    pub fn cycles(self) -> Vec<Vec<Place>> {
        let mut cycles = Vec::from_iter(
            self.layers()
                .flat_map(|view| view.layer.cycles.borrow().clone()),
        );
        cycles.sort_unstable();
        cycles.dedup();
        cycles
    }

    /// The ranges that a formula works out from stored values, as with `OFFSET`. `None` if it is not calculated.
    pub fn computed_places(self, place: Place) -> Option<Vec<Reference>> {
        let result = self.stored().try_out(place);
        result.value.is_ok().then_some(result.computed_places)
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
