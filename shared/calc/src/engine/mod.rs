//! Excel's functions, from IronCalc. It is given one call at a time, with arguments that are
//! values already, so it never sees a name, a table, a sheet or the order of calculation.

mod adapt;
mod cost;
mod dates;
mod scratch;
mod shortcuts;

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use xldiff_formula::Function;
use xldiff_snapshot::{Calendar, FormatCode, Locale, Reading, TextReader};

use crate::Scalar;
use crate::budget::Budget;
use crate::operand::{Attempt, Operand, Stop};
use crate::scalar::{CALC, VALUE};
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
        if let Some(result) = shortcuts::result(function.name, arguments) {
            return Ok(result.into());
        }
        if let Some(result) = self.without_ironcalc(function, arguments, budget)? {
            return Ok(result.into());
        }
        // `B2/MAX(B:B)`, filled down, asks the same of one array in every row.
        let [Operand::Array(array)] = arguments else {
            return self.by_ironcalc(function, arguments, budget);
        };
        let array = Rc::clone(array);
        if let Some(known) = array.totals.borrow().get(function.name) {
            return Ok(known.clone().into());
        }
        let result = self.by_ironcalc(function, arguments, budget)?;
        if let Operand::Scalar(total) = &result {
            array
                .totals
                .borrow_mut()
                .insert(function.name, total.clone());
        }
        Ok(result)
    }

    fn by_ironcalc(
        &self,
        function: &'static Function,
        arguments: &mut [Operand],
        budget: &Budget,
    ) -> Attempt<Operand> {
        cost::charge(function, arguments, budget)?;
        adapt::check(function, arguments)?;
        adapt::arguments(function, arguments, self.calendar);
        let is_turned = adapt::turn_series(function, arguments);
        let correction = adapt::avoid_celsius(function, arguments);
        let result = self.run(function, arguments, 0)?;
        let mut result = match cost::repeated_rows(function, arguments) {
            0 => result,
            // One row more shows what each of the like rows at the end of `A:A` adds.
            rows => match (result, self.run(function, arguments, 1)?) {
                (Operand::Scalar(Scalar::Number(sum)), Operand::Scalar(Scalar::Number(next))) => {
                    (sum + (next - sum) * rows as f64).into()
                }
                (other, _) => other,
            },
        };
        if let (Operand::Scalar(Scalar::Number(number)), Some(correction)) =
            (&mut result, correction)
        {
            *number += correction;
        }
        if is_turned {
            adapt::transpose(&mut result);
        }
        Ok(adapt::result(function, result, self.calendar))
    }

    /// The few functions in which IronCalc lacks what real workbooks use.
    fn without_ironcalc(
        &self,
        function: &Function,
        arguments: &[Operand],
        budget: &Budget,
    ) -> Attempt<Option<Scalar>> {
        let value = |index: usize| match &arguments[index] {
            Operand::Scalar(value) => value,
            _ => &Scalar::Empty,
        };
        if dates::argument_count(function.name) == Some(arguments.len()) {
            let takes_booleans = !matches!(function.name, "EDATE" | "EOMONTH");
            let numbers = (0..arguments.len()).map(|index| match value(index) {
                Scalar::Boolean(_) if !takes_booleans => Err(VALUE.into()),
                other => self.number(other, budget),
            });
            let numbers = numbers.collect::<Attempt<Vec<f64>>>()?;
            return Ok(Some(
                dates::call(function.name, &numbers, self.calendar)?.into(),
            ));
        }
        Ok(match (function.name, arguments.len()) {
            ("TEXT", 2) => {
                let shown = match value(0) {
                    Scalar::Text(_) | Scalar::Empty => self
                        .number(value(0), budget)
                        .map_or(value(0).clone(), Scalar::from),
                    other => other.clone(),
                };
                // Each `@` of the format repeats the text.
                let length = shown.to_text()?.len() * value(1).to_text()?.len();
                budget.spend(cost::STEPS_PER_CALL + length as u64 / cost::BYTES_PER_STEP)?;
                let code = FormatCode::parse(&value(1).to_text()?, Locale::US).ok_or(VALUE)?;
                if code.is_unknown() {
                    return Err(Stop::unknown(
                        "TEXT has a format of another language or calendar",
                    ));
                }
                let text = match shown {
                    Scalar::Number(number) => {
                        code.show_number(number, self.calendar).ok_or(VALUE)?
                    }
                    other => code.show_text(&other.to_text()?),
                };
                Some(text.as_str().into())
            }
            ("VALUE", 1) if matches!(value(0), Scalar::Text(_)) => {
                Some(self.number(value(0), budget)?.into())
            }
            ("DATEVALUE" | "TIMEVALUE", 1) => {
                let reading = self
                    .reading(&value(0).to_text()?)
                    .filter(Reading::is_moment);
                let serial = reading.ok_or(VALUE)?.number;
                Some(match function.name {
                    "DATEVALUE" => serial.floor().into(),
                    _ => serial.fract().into(),
                })
            }
            ("ERROR.TYPE", 1) if *value(0) == Scalar::Error(CALC) => Some(14.0.into()),
            _ => None,
        })
    }

    /// A value as arithmetic reads it.
    #[inline]
    pub fn number(&self, value: &Scalar, budget: &Budget) -> Attempt<f64> {
        match value {
            Scalar::Number(number) => Ok(*number),
            Scalar::Empty => Ok(0.0),
            Scalar::Boolean(truth) => Ok(f64::from(*truth)),
            Scalar::Text(text) => self.number_in(text, budget),
            Scalar::Error(error) => Err(Stop::Error(error)),
        }
    }

    /// The number that a text such as `12%` or `2026-01-31` stands for.
    fn number_in(&self, text: &str, budget: &Budget) -> Attempt<f64> {
        budget.spend(text.len() as u64 / cost::BYTES_PER_STEP)?;
        Ok(self.reading(text).ok_or(VALUE)?.number)
    }

    fn reading(&self, text: &str) -> Option<Reading> {
        let reader = TextReader::new(Locale::US, self.calendar);
        reader.read(text).filter(|it| !it.is_foreign)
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
