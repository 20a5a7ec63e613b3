//! Gives each result its status, by comparing with what the workbook stored.

use std::rc::Rc;

use xldiff_formula::Axis;
use xldiff_graph::Place;

use super::layer::{Layer, Override, Purpose, Verdict, View};
use super::reader::Reader;
use super::results::{Entry, State, Trail};
use crate::operand::{Attempt, Operand, Reference, Stop};
use crate::scalar::SPILL;
use crate::{Scalar, Status};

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
    /// What the value is only right under, such as the language of a format.
    pub assumption: Option<Rc<str>>,
    /// The ranges that `OFFSET` and its kind gave.
    pub computed_places: Vec<Reference>,
    /// It read cells that it might have done without.
    pub could_read_less: bool,
}

impl Calculated {
    pub fn new(result: Attempt<Operand>, reader: Reader<'_>) -> Self {
        Self {
            value: match result {
                Ok(value) => Ok(value),
                Err(Stop::Error(error)) => Ok(Scalar::Error(error).into()),
                Err(Stop::Unknown(reason)) => Err(reason),
                Err(Stop::Waiting) => Err("it waits for another cell".into()),
            },
            trail: reader.trail,
            largest: reader.largest,
            assumption: reader.assumption,
            computed_places: reader.computed_places,
            could_read_less: reader.could_read_less,
        }
    }
}

pub(super) fn agree(ours: &Scalar, stored: &Scalar, slack: f64) -> bool {
    match (ours, stored) {
        (Scalar::Number(a), Scalar::Number(b)) => {
            (a - b).abs() <= slack + RELATIVE_TOLERANCE * b.abs()
        }
        (Scalar::Text(a), Scalar::Text(b)) => {
            a == b || a.replace("\r\n", "\n") == b.replace("\r\n", "\n")
        }
        // LibreOffice stores a truth value as 1 or 0 in a cell that has a number format.
        (Scalar::Boolean(a), Scalar::Number(b)) => f64::from(*a) == *b,
        _ => ours == stored,
    }
}

impl View<'_> {
    /// Whether a result is the stored one, in every cell that it fills.
    pub(super) fn is_stored(self, (sheet, at): Place, result: &Calculated, slack: f64) -> bool {
        let slack = slack + ROUNDING * result.largest;
        let Ok(value) = &result.value else {
            return false;
        };
        let range = self.workbook.stored_range((sheet, at));
        let has_its_size = Axis::BOTH
            .iter()
            .all(|&it| value.extent(it) == range.extent(it) as usize);
        let is_blocked = matches!(value, Operand::Scalar(Scalar::Error(SPILL)));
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

    /// `result` was calculated from stored values. If it differs after an assumption, that is to blame.
    fn judge(self, place: Place, result: &Calculated) -> Verdict {
        let slack = self.workbook.iteration.map_or(0.0, |it| it.tolerance);
        match (&result.value, &result.assumption) {
            (Ok(_), assumed) if self.is_stored(place, result, slack) => {
                Verdict::Agrees(assumed.clone())
            }
            (Err(reason), _) | (_, Some(reason)) => Verdict::NotCalculated(Rc::clone(reason)),
            _ => Verdict::Differs,
        }
    }

    /// Calculates a formula from the stored values of the cells that it reads.
    pub(super) fn verdict(self, place: Place) -> Verdict {
        let stored = self.stored();
        if stored.stored_result(place).is_none() {
            return Verdict::Agrees(None);
        }
        if let Some(known) = stored.layer.verdicts.borrow().get(&place) {
            return known.clone();
        }
        let is_verified = |layer: &&Layer| {
            let state = layer.results.borrow().get(place).map(|it| it.state);
            layer.purpose == Purpose::Recalculation && state == Some(State::Done(Status::Verified))
        };
        if self.below.iter().any(is_verified) {
            return Verdict::Agrees(None);
        }
        let result = stored.try_out(place);
        let verdict = self.judge(place, &result);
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
        let purpose = self.layer.purpose;
        let is_as_stored = purpose == Purpose::Recalculation && self.is_stored(place, &result, 0.0);
        let is_over_recalculation = self
            .below
            .iter()
            .any(|it| it.purpose == Purpose::Recalculation);
        // What the changes have not reached stays exactly as it was.
        let keeps_stored = purpose == Purpose::Audit
            || (purpose == Purpose::WhatIf
                && !result.trail.is_fed
                && !is_over_recalculation
                && self.below.iter().all(|it| it.overrides.is_empty()));
        let verdict = match purpose {
            _ if !has_stored || result.value.is_err() => Verdict::Agrees(None),
            _ if is_as_stored => Verdict::Agrees(result.assumption.clone()),
            _ if keeps_stored => self.judge(place, &result),
            _ => self.verdict(place),
        };
        let mut is_doubtful = !matches!(verdict, Verdict::Agrees(_));
        match (&verdict, result.assumption.take()) {
            (Verdict::NotCalculated(reason), Some(_)) => result.value = Err(Rc::clone(reason)),
            (Verdict::Agrees(Some(confirmed)), Some(assumed)) if *confirmed == assumed => {}
            (_, Some(assumed)) if result.value.is_ok() => {
                self.layer.assumptions.borrow_mut().insert(place, assumed);
                is_doubtful = true;
            }
            _ => {}
        }
        let is_new = !has_stored || purpose == Purpose::WhatIf;
        let status = match result.trail.doubt {
            _ if result.value.is_err() => Status::NotCalculated,
            _ if is_as_stored && has_stored => Status::Verified,
            _ if !is_new && !matches!(verdict, Verdict::Agrees(_)) => Status::Differs,
            doubt if doubt.is_some() || is_doubtful => Status::Uncertain,
            _ if is_new => Status::Calculated,
            // With no doubt before it, it is off only by the rounding that has built up.
            _ => Status::Verified,
        };
        result.trail.doubt = match status {
            Status::Verified | Status::Calculated => None,
            // Nothing suggests that a result which we cannot check is stale.
            Status::NotCalculated if has_stored && purpose == Purpose::Audit => result.trail.doubt,
            Status::NotCalculated if has_stored => own_doubt,
            Status::Differs => own_doubt,
            Status::NotCalculated | Status::Uncertain => result.trail.doubt.or(own_doubt),
        };
        if let (Ok(Operand::Scalar(value)), true) = (&mut result.value, keeps_stored && has_stored)
        {
            *value = self.stored_result(place).unwrap_or_default();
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
}
