//! Excel's functions, from IronCalc. It is given one call at a time, with arguments that are
//! values already, so it never sees a name, a table, a sheet or the order of calculation.

mod adapt;
mod cost;
mod scratch;

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use xldiff_formula::Function;
use xldiff_snapshot::Calendar;

use crate::Scalar;
use crate::budget::Budget;
use crate::operand::{Attempt, Operand, Stop};
use crate::scalar::VALUE;
use scratch::Scratch;

pub(crate) struct Engine {
    calendar: Calendar,
    /// Made when first needed, and again after a panic.
    scratch: RefCell<Option<Scratch>>,
}

impl Engine {
    pub fn new(calendar: Calendar) -> Self {
        Self {
            calendar,
            scratch: RefCell::new(None),
        }
    }

    /// Each argument is a scalar, an array or missing. An array is given to the function as a range.
    pub fn call(
        &self,
        function: &'static Function,
        arguments: &mut [Operand],
        budget: &Budget,
    ) -> Attempt<Operand> {
        cost::charge(function, arguments, budget)?;
        adapt::arguments(function, arguments, self.calendar);
        let result = self.run(function, arguments, 0)?;
        let result = match cost::repeated_rows(function, arguments) {
            0 => result,
            // One row more shows what each of the like rows at the end of `A:A` adds.
            rows => match (result, self.run(function, arguments, 1)?) {
                (Operand::Scalar(Scalar::Number(sum)), Operand::Scalar(Scalar::Number(next))) => {
                    (sum + (next - sum) * rows as f64).into()
                }
                (other, _) => other,
            },
        };
        Ok(adapt::result(function, result, self.calendar))
    }

    /// The number that a text such as `12%` or `2026-01-31` stands for.
    pub fn number_in(&self, text: &str, budget: &Budget) -> Attempt<f64> {
        let is_plain = text
            .bytes()
            .all(|it| it.is_ascii_digit() || b".-".contains(&it));
        if let Some(number) = text
            .parse()
            .ok()
            .filter(|it: &f64| is_plain && it.is_finite())
        {
            return Ok(number);
        }
        let value =
            Function::named("VALUE").filter(|_| text.contains(|c: char| c.is_ascii_digit()));
        match self.call(value.ok_or(VALUE)?, &mut [text.into()], budget)? {
            Operand::Scalar(Scalar::Number(number)) => Ok(number),
            _ => Err(VALUE.into()),
        }
    }

    fn run(
        &self,
        function: &'static Function,
        arguments: &[Operand],
        more_rows: usize,
    ) -> Attempt<Operand> {
        let failed = || Stop::unknown(format!("the engine failed in {}", function.name));
        let mut slot = self.scratch.borrow_mut();
        if slot.is_none() {
            *slot = Scratch::new();
        }
        let scratch = slot.as_mut().ok_or_else(failed)?;
        let call = AssertUnwindSafe(|| scratch.call(function, arguments, more_rows));
        catch_unwind(call).unwrap_or_else(|_| {
            *slot = None;
            Err(failed())
        })
    }
}
