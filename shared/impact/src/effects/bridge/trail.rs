//! Turns an output's values, state after state, into the steps of a bridge.

use xldiff_calc::{Scalar, Scenario, Status};
use xldiff_diff::{Bridge, BridgeStep, OtherCause, Output, Place, StepStatus};
use xldiff_layout::Spot;

use crate::effects::versions::Versions;

/// A change this small beside the values is rounding.
const NOISE: f64 = 1e-10;

fn is_noise(before: f64, after: f64) -> bool {
    (after - before).abs() <= NOISE * before.abs().max(after.abs()).max(1.0)
}

/// What leads from one state to the next.
#[derive(Clone)]
pub(super) enum Mover {
    /// Each is the index of an edit's first change.
    Edits(Vec<usize>),
    Other(OtherCause),
    /// The old workbook is calculated afresh.
    Recalculation,
    /// The new workbook's stored results take the place of the calculated ones.
    Storing,
    /// The state should be the same as the one before, reached by another way.
    Nothing,
}

pub(super) struct State {
    pub mover: Mover,
    pub readings: Vec<Reading>,
}

/// One output in one state.
#[derive(Clone, Default)]
pub(super) struct Reading {
    /// `None` if it is not calculated, and has no stored result either.
    pub value: Option<Scalar>,
    pub is_uncertain: bool,
    /// The formula, at the output or before it, where the doubt begins.
    pub origin: Option<Place>,
    pub reason: Option<String>,
}

impl Reading {
    pub fn all(scenario: &Scenario<'_>, places: &[Option<Place>]) -> Vec<Self> {
        let reading = |place: Place| {
            let outcome = scenario.outcome(place);
            let is_uncertain = outcome.status > Status::Calculated;
            Self {
                value: outcome.value,
                is_uncertain,
                origin: is_uncertain.then(|| outcome.origin.unwrap_or(place)),
                reason: outcome.reason,
            }
        };
        places
            .iter()
            .map(|place| place.map(reading).unwrap_or_default())
            .collect()
    }

    pub fn number(&self) -> Option<f64> {
        self.value.as_ref()?.number()
    }

    pub fn all_close(these: &[Self], those: &[Self]) -> bool {
        these
            .iter()
            .zip(those)
            .all(|(a, b)| match a.number().zip(b.number()) {
                Some((a, b)) => is_noise(a, b),
                None => a.value == b.value,
            })
    }
}

struct Move {
    edits: Vec<usize>,
    cause: Option<OtherCause>,
    change: f64,
    is_uncertain: bool,
}

pub(super) struct Trail<'a, 'v> {
    versions: &'a Versions<'v>,
    moves: Vec<Move>,
    /// The last state in which the output was a number.
    last: Reading,
    /// The edits since then, and the first other cause.
    pending: Vec<usize>,
    pending_cause: Option<OtherCause>,
    /// By how much results that agree with their formulas are off them all the same.
    rounding: f64,
    is_uncertain: bool,
    reason: Option<String>,
}

impl<'a, 'v> Trail<'a, 'v> {
    pub fn new(versions: &'a Versions<'v>, start: &Reading) -> Self {
        Self {
            versions,
            moves: Vec::new(),
            last: start.clone(),
            pending: Vec::new(),
            pending_cause: None,
            rounding: 0.0,
            is_uncertain: false,
            reason: None,
        }
    }

    pub fn follow(&mut self, mover: &Mover, reading: &Reading) {
        let stale = |(sheet, at): Place, snapshot| OtherCause {
            address: Spot::new(snapshot, sheet, at).to_string(),
            others: 0,
            reason: "its stored result is stale, or xldiff calculates it wrongly".to_owned(),
        };
        let Versions {
            old,
            new,
            alignment,
        } = self.versions;
        let cause = match mover {
            Mover::Other(cause) => Some(cause.clone()),
            Mover::Recalculation => reading.origin.map(|it| match alignment.forward(it) {
                Some(now) => stale(now, new.snapshot),
                None => stale(it, old.snapshot),
            }),
            Mover::Storing => self.last.origin.map(|it| stale(it, new.snapshot)),
            Mover::Edits(_) | Mover::Nothing => None,
        };
        self.pending_cause = self.pending_cause.take().or(cause);
        if let Mover::Edits(edits) = mover {
            self.pending.extend(edits);
        }
        self.is_uncertain |= reading.is_uncertain;
        self.reason = self.reason.take().or_else(|| reading.reason.clone());
        let Some(now) = reading.number() else {
            return;
        };
        let (edits, cause) = (std::mem::take(&mut self.pending), self.pending_cause.take());
        let last = std::mem::replace(&mut self.last, reading.clone());
        let Some(before) = last.number().filter(|&it| !is_noise(it, now)) else {
            return;
        };
        let is_uncertain =
            last.is_uncertain || reading.is_uncertain || (cause.is_some() && !edits.is_empty());
        let (cause, change) = (cause.filter(|_| edits.is_empty()), now - before);
        // A cell that is stale in both versions has one step, or none if it is off by as much in each.
        let same = self.moves.iter().position(|it| {
            (cause.is_some() || !edits.is_empty()) && it.cause == cause && it.edits == edits
        });
        match (same, mover) {
            (Some(index), _) if is_noise(before, now + self.moves[index].change) => {
                drop(self.moves.remove(index))
            }
            (Some(index), _) => {
                self.moves[index].change += change;
                self.moves[index].is_uncertain |= is_uncertain;
            }
            _ if cause.is_some() || !edits.is_empty() => self.moves.push(Move {
                edits,
                cause,
                change,
                is_uncertain,
            }),
            (_, Mover::Recalculation | Mover::Storing) => self.rounding += change,
            _ => {}
        }
    }

    /// `ends` are the old value and the new. `is_complete` says that every edit was tried.
    pub fn finish(
        mut self,
        output: Output,
        ends: [Option<f64>; 2],
        is_complete: bool,
        number_format: &str,
    ) -> Bridge {
        let [old_value, new_value] = ends;
        let mut bridge = Bridge {
            output,
            old_value,
            new_value,
            total: None,
            steps: Vec::new(),
            unexplained: None,
            reason: None,
            number_format: number_format.to_owned(),
        };
        let Some((old, new)) = old_value.zip(new_value) else {
            bridge.reason = Some(
                self.reason
                    .unwrap_or_else(|| "it is not a number in both versions".to_owned()),
            );
            return bridge;
        };
        let explained: f64 = self.moves.iter().map(|step| step.change).sum();
        let rest = new - old - explained;
        let rounding = if self.moves.is_empty() {
            0.0
        } else {
            self.rounding
        };
        if !is_noise(old + explained + rounding, new) {
            bridge.unexplained = Some(bridge.amount(rest));
            bridge.reason = Some(match self.reason {
                _ if !is_complete => {
                    "some edits were not calculated, since that would take too long".to_owned()
                }
                Some(reason) => reason,
                None if self.is_uncertain => {
                    "a stored result on the way is stale, or cannot be calculated".to_owned()
                }
                None => "stored results moved with no edit".to_owned(),
            });
        } else if let Some(largest) = self
            .moves
            .iter_mut()
            .max_by(|a, b| a.change.abs().total_cmp(&b.change.abs()))
        {
            largest.change += rest;
        }
        let step = |Move {
                        edits,
                        cause,
                        change,
                        is_uncertain,
                    }| BridgeStep {
            entries: edits,
            cause,
            amount: bridge.amount(change),
            status: if is_uncertain {
                StepStatus::Uncertain
            } else {
                StepStatus::Calculated
            },
        };
        bridge.steps = self.moves.into_iter().map(step).collect();
        bridge.total = Some(bridge.amount(if is_noise(old, new) { 0.0 } else { new - old }));
        bridge
    }
}
