//! Small functions in which IronCalc gives another result than Excel, or none.

use super::Engine;
use crate::Scalar;
use crate::budget::Budget;
use crate::operand::{Attempt, Operand};
use crate::scalar::{NUM, VALUE};

/// `AND`, `OR` and `XOR`. An error counts even after the answer is clear.
pub(super) fn logical(function: &str, arguments: &[Operand], budget: &Budget) -> Attempt<bool> {
    let (mut count, mut trues) = (0, 0);
    for argument in arguments {
        let mut add = |value: &Scalar, times: usize| {
            count += times;
            trues += times * usize::from(value.to_boolean()?);
            Attempt::Ok(())
        };
        match argument {
            Operand::Array(array) => {
                budget.spend(array.stored().len() as u64)?;
                let counts = |(_, value): &(usize, &Scalar)| {
                    !matches!(value, Scalar::Empty | Scalar::Text(_))
                };
                for (index, value) in array.stored().iter().enumerate().filter(counts) {
                    add(value, array.times(index))?;
                }
            }
            Operand::Scalar(Scalar::Empty) => {}
            Operand::Scalar(value @ Scalar::Text(_)) if value.to_boolean().is_err() => {}
            Operand::Scalar(value) => add(value, 1)?,
            _ => add(&Scalar::Boolean(false), 1)?,
        }
    }
    Ok(match function {
        _ if count == 0 => return Err(VALUE.into()),
        "AND" => trues == count,
        "OR" => trues > 0,
        _ => trues % 2 == 1,
    })
}

/// `HOUR`, `MINUTE` and `SECOND`, of a time that is rounded to the second as it is shown.
pub(super) fn part_of_time(function: &str, serial: f64) -> Attempt<f64> {
    const END_OF_9999: f64 = 2_958_466.0;
    if !(0.0..END_OF_9999).contains(&serial) {
        return Err(NUM.into());
    }
    let seconds = (serial.fract() * 86_400.0).round() as u32;
    Ok(f64::from(match function {
        "HOUR" => seconds / 3600 % 24,
        "MINUTE" => seconds / 60 % 60,
        _ => seconds % 60,
    }))
}

impl Engine {
    /// `RATE` with a guess, by Newton's method.
    pub(super) fn rate(&self, arguments: &[Operand]) -> Attempt<f64> {
        const ROUNDS: usize = 200;
        let number = |index: usize, if_left_out| match &arguments[index] {
            Operand::Scalar(value) => self.number(value),
            _ => Ok(if_left_out),
        };
        let [periods, payment, present, future, due] = [0, 1, 2, 3, 4].map(|it| number(it, 0.0));
        let (periods, payment, present, future, due) = (
            periods?,
            payment?,
            present?,
            future?,
            f64::from(due? != 0.0),
        );
        let balance = |rate: f64| {
            let growth = (periods * rate.ln_1p()).exp_m1();
            let annuity = if rate == 0.0 { periods } else { growth / rate };
            present * (growth + 1.0) + payment * (1.0 + rate * due) * annuity + future
        };
        let mut rate = number(5, 0.1)?;
        for _ in (0..ROUNDS).filter(|_| periods > 0.0) {
            let nudge = 1e-7 * (1.0 + rate);
            let step =
                balance(rate) * 2.0 * nudge / (balance(rate + nudge) - balance(rate - nudge));
            // No rate is below -100%.
            rate = (rate - step).max(rate.midpoint(-1.0));
            if step.abs() < 1e-12 {
                return Ok(rate);
            }
        }
        Err(NUM.into())
    }
}
