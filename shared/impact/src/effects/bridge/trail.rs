//! Turns an output's values, state after state, into the steps of a bridge.

use xldiff_calc::{Outcome, Scalar, Status};
use xldiff_diff::{Bridge, Output, Step, StepStatus};

/// A change this small beside the values is rounding.
const NOISE: f64 = 1e-10;

fn is_noise(before: f64, after: f64) -> bool {
    (after - before).abs() <= NOISE * before.abs().max(after.abs()).max(1.0)
}

/// The outputs after some more edits were applied.
pub(super) struct State {
    /// By the indexes of their first changes. The state that a run of states starts from has none.
    pub edits: Vec<usize>,
    pub readings: Vec<Reading>,
}

/// One output in one state.
#[derive(Clone, Default)]
pub(super) struct Reading {
    /// `None` if it is not calculated.
    pub value: Option<Scalar>,
    pub is_uncertain: bool,
    pub reason: Option<String>,
}

impl Reading {
    pub fn of(outcome: Outcome) -> Self {
        Self {
            value: outcome
                .value
                .filter(|_| outcome.status != Status::NotCalculated),
            is_uncertain: outcome.status > Status::Calculated,
            reason: outcome.reason,
        }
    }

    pub fn number(&self) -> Option<f64> {
        self.value.as_ref()?.number()
    }

    pub fn is_close_to(&self, value: Option<&Scalar>) -> bool {
        match self.number().zip(value.and_then(Scalar::number)) {
            Some((own, other)) => is_noise(own, other),
            None => self.value.as_ref() == value,
        }
    }
}

struct Move {
    edits: Vec<usize>,
    change: f64,
    is_uncertain: bool,
}

#[derive(Default)]
pub(super) struct Trail {
    moves: Vec<Move>,
    /// The last number that the output was, and whether that was uncertain.
    last: Option<(f64, bool)>,
    /// The edits since then.
    pending: Vec<usize>,
    is_uncertain: bool,
    reason: Option<String>,
}

impl Trail {
    /// Each item is some edits, and the output after them.
    pub fn follow<'a>(&mut self, states: impl Iterator<Item = (&'a [usize], &'a Reading)>) {
        for (edits, reading) in states {
            self.pending.extend(edits);
            self.is_uncertain |= reading.is_uncertain;
            self.reason = self.reason.take().or_else(|| reading.reason.clone());
            let Some(now) = reading.number() else {
                continue;
            };
            let edits = std::mem::take(&mut self.pending);
            if let Some((before, was_uncertain)) = self.last.replace((now, reading.is_uncertain))
                && !edits.is_empty()
                && !is_noise(before, now)
            {
                self.moves.push(Move {
                    edits,
                    change: now - before,
                    is_uncertain: was_uncertain || reading.is_uncertain,
                });
            }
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
        if !is_noise(old + explained, new) {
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
                        change,
                        is_uncertain,
                    }| Step {
            entries: edits,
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
