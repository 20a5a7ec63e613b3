//! Gives each result its status, by comparing with what the workbook stored.

use std::rc::Rc;

use xldiff_graph::Place;

use super::layer::{Override, Purpose, Source, Verdict, View};
use super::reader::Reader;
use super::results::{Entry, State, Trail};
use crate::operand::{Attempt, Operand, Stop};
use crate::{Outcome, Scalar, Status};

/// Two results agree if they are this close, relative to their size. Functions that iterate, such
/// as `IRR`, stop at about this precision in Excel.
const RELATIVE_TOLERANCE: f64 = 1e-8;
/// A snapshot has 15 digits of each number, so a difference of large numbers is off by this share of them.
const ROUNDING: f64 = 1e-13;

/// What one formula came to.
pub(super) struct Calculated {
    /// A scalar or an array, or else why there is none.
    pub value: Result<Operand, Rc<str>>,
    pub trail: Trail,
    /// The largest number that it read.
    pub largest: f64,
}

impl Calculated {
    pub fn new(result: Attempt<Operand>, reader: &Reader<'_>) -> Self {
        Self {
            value: match result {
                Ok(value) => Ok(value),
                Err(Stop::Error(error)) => Ok(Scalar::Error(error).into()),
                Err(Stop::Unknown(reason)) => Err(reason),
                Err(Stop::Waiting) => Err("it waits for another cell".into()),
            },
            trail: reader.trail,
            largest: reader.largest,
        }
    }
}

fn agree(ours: &Scalar, stored: &Scalar, slack: f64) -> bool {
    match (ours, stored) {
        (Scalar::Number(a), Scalar::Number(b)) => {
            (a - b).abs() <= slack + RELATIVE_TOLERANCE * b.abs()
        }
        (Scalar::Text(a), Scalar::Text(b)) => {
            a == b || a.replace("\r\n", "\n") == b.replace("\r\n", "\n")
        }
        _ => ours == stored,
    }
}

impl View<'_> {
    /// Whether a result is the stored one, in every cell that it fills.
    fn is_stored(self, (sheet, at): Place, result: &Calculated, slack: f64) -> bool {
        let slack = slack + ROUNDING * result.largest;
        let Ok(value) = &result.value else {
            return false;
        };
        let range = self.workbook.stored_range((sheet, at));
        let has_its_size = xldiff_formula::Axis::BOTH
            .iter()
            .all(|&it| value.extent(it) == range.extent(it) as usize);
        let is_blocked = matches!(value, Operand::Scalar(Scalar::Error(crate::scalar::SPILL)));
        match value {
            Operand::Array(array) if has_its_size => {
                self.workbook.cells(sheet).within(range).all(|cell| {
                    let ours = array.get(
                        (cell.at.row - at.row) as usize,
                        (cell.at.col - at.col) as usize,
                    );
                    agree(ours, &cell.value.into(), slack)
                })
            }
            Operand::Scalar(ours) if has_its_size || is_blocked => self
                .stored_result((sheet, at))
                .is_some_and(|stored| agree(ours, &stored, slack)),
            _ => false,
        }
    }

    /// Calculates a formula from the stored values of the cells that it reads.
    fn verdict(self, place: Place) -> Verdict {
        let stored = self.stored();
        if stored.stored_result(place).is_none() {
            return Verdict::Agrees;
        }
        if let Some(known) = stored.layer.verdicts.borrow().get(&place) {
            return known.clone();
        }
        let result = stored.try_out(place);
        let slack = self
            .workbook
            .iteration
            .map_or(0.0, |iteration| iteration.tolerance);
        let verdict = match &result.value {
            Err(reason) => Verdict::NotCalculated(Rc::clone(reason)),
            Ok(_) if stored.is_stored(place, &result, slack) => Verdict::Agrees,
            Ok(_) => Verdict::Differs,
        };
        // A recalculation asks once for each cell, and a spent budget may be renewed.
        if self.layer.purpose == Purpose::WhatIf && self.workbook.budget.left() > 0 {
            stored
                .layer
                .verdicts
                .borrow_mut()
                .insert(place, verdict.clone());
        }
        verdict
    }

    /// Judges a formula's result, and keeps it.
    pub(super) fn finish(self, place: Place, mut result: Calculated) {
        let is_set = matches!(self.override_of(place), Some(Override::Formula(_)));
        result.trail.is_fed |= is_set;
        let has_stored = !is_set && self.stored_result(place).is_some();
        let own_doubt = Some(place.into());
        let inherited = match result.trail.doubt {
            Some(_) => Status::Uncertain,
            None => Status::Calculated,
        };
        let status = match self.layer.purpose {
            _ if result.value.is_err() => Status::NotCalculated,
            _ if !has_stored => inherited,
            Purpose::Stored => inherited,
            Purpose::Recalculation if self.is_stored(place, &result, 0.0) => Status::Verified,
            Purpose::Recalculation => match self.verdict(place) {
                Verdict::Agrees => inherited,
                _ => Status::Differs,
            },
            Purpose::WhatIf if !result.trail.is_fed => inherited,
            Purpose::WhatIf => match self.verdict(place) {
                Verdict::Agrees => inherited,
                _ => {
                    result.trail.doubt = result.trail.doubt.or(own_doubt);
                    Status::Uncertain
                }
            },
        };
        match status {
            Status::Verified => result.trail.doubt = None,
            Status::Differs => result.trail.doubt = own_doubt,
            Status::NotCalculated if has_stored => result.trail.doubt = own_doubt,
            Status::NotCalculated => result.trail.doubt = result.trail.doubt.or(own_doubt),
            Status::Calculated | Status::Uncertain => {}
        }
        // What the changes have not reached stays exactly as it was.
        let is_over_stored = self
            .below
            .is_some_and(|below| below.layer.purpose == Purpose::Stored);
        if self.layer.purpose == Purpose::WhatIf
            && is_over_stored
            && !result.trail.is_fed
            && let (Ok(Operand::Scalar(value)), Some(stored)) =
                (&mut result.value, self.stored_result(place))
        {
            *value = stored;
        }
        self.keep(place, result, status, has_stored);
    }

    fn keep(self, place: Place, result: Calculated, status: Status, has_stored: bool) {
        let stored = || {
            self.stored_result(place)
                .filter(|_| has_stored)
                .unwrap_or_default()
        };
        let mut arrays = self.layer.arrays.borrow_mut();
        let value = match result.value {
            Err(reason) => {
                self.layer.reasons.borrow_mut().insert(place, reason);
                arrays.remove(&place);
                stored()
            }
            Ok(Operand::Array(array)) => {
                let first = array.get(0, 0).clone();
                arrays.insert(place, array);
                first
            }
            Ok(Operand::Scalar(value)) => value,
            Ok(_) => stored(),
        };
        *self.layer.results.borrow_mut().entry(place) = Entry {
            value,
            state: State::Done(status),
            trail: result.trail,
        };
    }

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
