//! Excel's functions. Most come from IronCalc, which is given one call at a time, with arguments that are
//! values already, so it never sees a name, a table, a sheet or the order of calculation. The others are
//! those in which it gives another result than Excel on real workbooks.

mod adapt;
mod corrections;
mod cost;
mod dates;
mod locales;
mod regression;
mod scratch;
mod shortcuts;
mod sorting;
mod statistics;
mod texts;

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use xldiff_formula::Function;
use xldiff_snapshot::{Calendar, Snapshot};

use crate::Scalar;
use crate::array::Array;
use crate::budget::Budget;
use crate::notes::{Key, SHORTEST_INDEXED};
use crate::operand::{Attempt, Operand, Stop};
use crate::scalar::CALC;
use locales::Locales;
use scratch::Scratch;

pub(crate) struct Engine {
    calendar: Calendar,
    /// It stands in for the clock where a date has no year.
    year_saved: i64,
    pub locales: Locales,
    /// The first thing that had to be assumed for the formula at hand.
    assumption: RefCell<Option<Rc<str>>>,
    /// How many values the arrays have that are kept as answers.
    remembered_values: Cell<usize>,
    /// Made when first needed, and again after a panic.
    scratch: RefCell<Option<Scratch>>,
}

impl Engine {
    pub fn new(snapshot: &Snapshot) -> Self {
        /// It is a leap year, so that every day exists.
        const ANY_YEAR: i64 = 2024;
        let saved = snapshot.metadata.get("modified");
        Self {
            calendar: snapshot.calendar,
            year_saved: saved
                .and_then(|it| it.get(..4)?.parse().ok())
                .unwrap_or(ANY_YEAR),
            locales: Locales::default(),
            assumption: RefCell::default(),
            remembered_values: Cell::new(0),
            scratch: RefCell::new(None),
        }
    }

    /// Notes that the formula's result is right only under an assumption, which a stored result may confirm.
    pub fn assume(&self, reason: &str) {
        self.assumption
            .borrow_mut()
            .get_or_insert_with(|| reason.into());
    }

    pub fn swap_assumption(&self, other: Option<Rc<str>>) -> Option<Rc<str>> {
        self.assumption.replace(other)
    }

    /// Whether one more array may be kept as an answer. All of them together take up to about 100 MB.
    pub fn has_room_for(&self, array: &Array) -> bool {
        self.remembered_values
            .update(|it| it + array.stored().len());
        self.remembered_values.get() <= 4 << 20
    }

    /// Does the work of a call, unless it has been done for the same values: `B2/STDEV(B:B)`, filled down,
    /// asks the same of one array in every row.
    pub fn remembered(
        &self,
        function: &'static Function,
        arguments: &[Operand],
        work: impl FnOnce() -> Attempt<Operand>,
    ) -> Attempt<Operand> {
        let is_large = |it: &&Rc<Array>| it.stored().len() >= SHORTEST_INDEXED;
        let keeper = cost::arrays(arguments)
            .find(is_large)
            .filter(|_| !function.computes_place);
        let key = |argument: &Operand| match argument {
            Operand::Missing => Some(Key::Word("missing")),
            Operand::Scalar(value) => Some(value.into()),
            // An array that nobody else holds will not come again.
            Operand::Array(array) if Rc::strong_count(array) > 1 => Some(array.notes().identity()),
            _ => None,
        };
        let question = keeper.and_then(|_| {
            arguments
                .iter()
                .map(key)
                .chain([Some(Key::Word(function.name))])
                .collect::<Option<Vec<_>>>()
        });
        let Some((keeper, question)) = keeper.zip(question) else {
            return work();
        };
        if let Some(known) = keeper.notes().answer::<Operand>(&question) {
            return Ok(Operand::clone(&known));
        }
        let result = work()?;
        let is_worth_keeping = match &result {
            Operand::Array(array) => self.has_room_for(array),
            other => matches!(other, Operand::Scalar(_)),
        };
        if is_worth_keeping && self.assumption.borrow().is_none() {
            keeper
                .notes()
                .keep_answer(keeper.stored(), question, Rc::new(result.clone()));
        }
        Ok(result)
    }

    /// Each argument is a scalar, an array or missing. An array is given to the function as a range.
    pub fn call(
        &self,
        function: &'static Function,
        arguments: &[Operand],
        budget: &Budget,
    ) -> Attempt<Operand> {
        if let Some(result) = shortcuts::result(function.name, arguments) {
            return Ok(result.into());
        }
        if let Some(number) = self.date_function(function.name, arguments, budget) {
            return Ok(number?.into());
        }
        self.remembered(function, arguments, || {
            if let Some(number) = self.statistic(function.name, arguments, budget) {
                return Ok(number?.into());
            }
            let value = |index: usize| match &arguments[index] {
                Operand::Scalar(value) => value,
                _ => &Scalar::Empty,
            };
            Ok(match (function.name, arguments.len()) {
                ("TEXT", 2) => self.formatted(value(0), value(1), budget)?.into(),
                ("VALUE" | "DATEVALUE" | "TIMEVALUE", 1) => {
                    self.value_of(function.name, value(0))?.into()
                }
                ("AND" | "OR" | "XOR", 1..) => {
                    Scalar::Boolean(corrections::logical(function.name, arguments, budget)?).into()
                }
                ("HOUR" | "MINUTE" | "SECOND", 1) => {
                    corrections::part_of_time(function.name, self.number(value(0))?)?.into()
                }
                ("RATE", 6) => budget
                    .spend(cost::STEPS_PER_CALL)
                    .and_then(|()| self.rate(arguments))?
                    .into(),
                ("TEXTJOIN", 3..) => self.joined(arguments, budget)?.into(),
                ("SORT", 1..) | ("SORTBY", 2..) => self.sorted(function.name, arguments, budget)?,
                ("LINEST" | "LOGEST" | "TREND" | "GROWTH", 1..) => {
                    regression::call(function.name, arguments, budget)?
                }
                ("ERROR.TYPE", 1) if *value(0) == Scalar::Error(CALC) => 14.0.into(),
                _ => self.by_ironcalc(function, &mut arguments.to_vec(), budget)?,
            })
        })
    }

    fn by_ironcalc(
        &self,
        function: &'static Function,
        arguments: &mut [Operand],
        budget: &Budget,
    ) -> Attempt<Operand> {
        let arguments = adapt::fill_omitted(function, arguments);
        self.adapt_arguments(function, arguments)?;
        cost::charge(function, arguments, budget)?;
        let correction = adapt::avoid_celsius(function, arguments);
        let mut result = self.run(function, arguments)?;
        if let (Operand::Scalar(Scalar::Number(number)), Some(correction)) =
            (&mut result, correction)
        {
            *number += correction;
        }
        Ok(adapt::result(function, result, self.calendar))
    }

    fn run(&self, function: &'static Function, arguments: &[Operand]) -> Attempt<Operand> {
        let failed = || Stop::unknown(format!("the engine failed in {}", function.name));
        let mut slot = self.scratch.borrow_mut();
        if slot.is_none() {
            *slot = Scratch::new();
        }
        let scratch = slot.as_mut().ok_or_else(failed)?;
        let call = AssertUnwindSafe(|| scratch.call(function, arguments));
        catch_unwind(call).unwrap_or_else(|_| {
            *slot = None;
            Err(failed())
        })
    }
}
