//! Where IronCalc's conventions are not the workbook's: empty cells, numbers as text, and the 1904 calendar.

use std::rc::Rc;

use xldiff_formula::{Axis, Function, Parameter, Takes};
use xldiff_snapshot::Calendar;

use super::Engine;
use crate::Scalar;
use crate::array::Array;
use crate::operand::{Attempt, Operand};
use crate::scalar::{DIV_0, NUM, VALUE, to_15_digits};

/// The arguments for which Excel gives an error, and IronCalc a number or a panic.
fn check(function: &Function, arguments: &[Operand]) -> Attempt<()> {
    let has_other_than_numbers = |argument: &Operand| match argument {
        Operand::Array(array) => array
            .stored()
            .iter()
            .any(|it| matches!(it, Scalar::Empty | Scalar::Text(_))),
        _ => false,
    };
    let count = |index: usize| {
        arguments
            .get(index)
            .map(|it| it.extent(Axis::Row) * it.extent(Axis::Column))
    };
    if function.name == "XNPV" && count(1) != count(2) {
        return Err(NUM.into());
    }
    let summaries = || super::cost::arrays(arguments).map(|it| it.summary());
    match function.name {
        "MMULT" | "MDETERM" | "MINVERSE" => {
            summaries().find_map(|it| it.error).map_or(Ok(()), Err)?
        }
        "SKEW.P"
            if summaries().all(|it| it.error.is_none())
                && summaries().map(|it| it.numbers).sum::<usize>() + arguments.len()
                    - summaries().count()
                    < 3 =>
        {
            return Err(DIV_0.into());
        }
        "MIRR" if summaries().any(|it| it.error.is_none() && it.numbers < 2) => {
            return Err(DIV_0.into());
        }
        _ => {}
    }
    let is_database = function.name.starts_with('D')
        && function.parameter(2) == Parameter::Range
        && function.takes(1) == Takes::Anything;
    let is_refused = match function.name {
        _ if is_database => arguments
            .get(2)
            .is_some_and(|criteria| criteria.extent(Axis::Row) < 2),
        "FVSCHEDULE" => summaries().any(|it| it.error.is_none() && it.values > it.numbers),
        "FIXED" | "DOLLAR" => {
            matches!(arguments, [_, Operand::Scalar(Scalar::Number(128.0..)), ..])
        }
        "MDETERM" | "MINVERSE" | "MMULT" => arguments.iter().any(has_other_than_numbers),
        "GCD" | "LCM" => arguments
            .get(1)
            .or(arguments.first())
            .is_some_and(is_empty_cell),
        _ => false,
    };
    if is_refused {
        Err(VALUE.into())
    } else {
        Ok(())
    }
}

fn is_empty_cell(argument: &Operand) -> bool {
    matches!(argument, Operand::Array(array) if array.stored() == [Scalar::Empty])
}

/// Excel reads a truth value as 1 or 0 in these, and IronCalc does not.
const REFUSE_TRUTH_WRONGLY: &str = "LEFT LEFTB MID MIDB RIGHT RIGHTB DB DDB Z.TEST ZTEST";

/// Puts in what an argument stands for that is left out between commas, where IronCalc takes it for 0.
pub(super) fn fill_omitted<'a>(
    function: &Function,
    arguments: &'a mut [Operand],
) -> &'a mut [Operand] {
    let name = function.name;
    let is_base_conversion =
        name.len() == 7 && name.as_bytes()[3] == b'2' && !name.starts_with("SUM");
    let ends_in_option = is_base_conversion || matches!(name, "ADDRESS" | "PROB");
    let omitted_at_end = arguments
        .iter()
        .skip(1)
        .rev()
        .take_while(|it| ends_in_option && matches!(it, Operand::Missing));
    let count = arguments.len() - omitted_at_end.count();
    match (name, &mut *arguments) {
        ("ARABIC", [Operand::Scalar(value @ Scalar::Empty)]) => *value = "".into(),
        // With no field, these count every record. So they are given a field that no record lacks.
        ("DCOUNT" | "DCOUNTA", [Operand::Array(table), field @ Operand::Missing, _]) => {
            let rows = table.stored().chunks(table.columns).enumerate();
            let own = |row| {
                if row == 0 {
                    Scalar::from("\0")
                } else {
                    1.0.into()
                }
            };
            let values = rows.flat_map(|(row, values)| values.iter().cloned().chain([own(row)]));
            *table = Rc::new(Array::new(
                table.stored_rows(),
                table.columns + 1,
                values.collect(),
            ));
            *field = (table.columns as f64).into();
        }
        _ => {}
    }
    for (index, argument) in arguments.iter_mut().enumerate() {
        let is_empty = matches!(argument, Operand::Scalar(Scalar::Empty));
        *argument = Operand::from(match (name, index) {
            (_, 0) if is_empty && (is_base_conversion || name == "DECIMAL") => 0.0,
            ("Z.TEST" | "ZTEST", 1) if is_empty => 0.0,
            _ if !matches!(argument, Operand::Missing) => continue,
            (
                "CEILING.MATH" | "CEILING.PRECISE" | "FLOOR.MATH" | "FLOOR.PRECISE" | "ISO.CEILING",
                1,
            ) => 1.0,
            ("ADDRESS", 2 | 3) => 1.0,
            ("ACCRINT", 4) | ("ACCRINTM", 3) => 1000.0,
            ("Z.TEST" | "ZTEST", 1) => 0.0,
            _ => continue,
        });
    }
    &mut arguments[..count]
}

impl Engine {
    pub(super) fn adapt_arguments(
        &self,
        function: &Function,
        arguments: &mut [Operand],
    ) -> Attempt<()> {
        // IronCalc would spell 0.1 + 0.2 with 17 digits, and reads fewer texts as numbers than Excel does.
        let as_text = |value: &Scalar| match value {
            Scalar::Number(_) => self
                .text(value)
                .map_or_else(|_| value.clone(), Scalar::Text),
            other => other.clone(),
        };
        let takes_only_numbers = || {
            REFUSE_TRUTH_WRONGLY
                .split(' ')
                .any(|it| it == function.name)
        };
        let as_number = |value: &Scalar| match value {
            Scalar::Text(_) => self
                .number(value)
                .map_or_else(|_| value.clone(), Scalar::from),
            Scalar::Boolean(truth) if takes_only_numbers() => f64::from(*truth).into(),
            // 4.35 × 100 is a hair below 435 as a double, and Excel does not round it down.
            Scalar::Number(number) if function.name == "INT" => to_15_digits(*number).into(),
            other => other.clone(),
        };
        for (index, argument) in arguments.iter_mut().enumerate() {
            match function.takes(index) {
                // Unlike one in a range, a text or a truth value that is given by itself counts as its number.
                Takes::Number if function.parameter(index) == Parameter::Range => match argument {
                    Operand::Scalar(value @ (Scalar::Text(_) | Scalar::Boolean(_))) => {
                        *value = self.number(value)?.into()
                    }
                    Operand::Missing => *argument = 0.0.into(),
                    _ => {}
                },
                Takes::Number => convert(argument, as_number),
                Takes::Text => convert(argument, as_text),
                Takes::Anything if function.name == "CONCAT" => convert(argument, as_text),
                Takes::Anything => {}
            }
        }
        check(function, arguments)?;
        adapt_arrays(function, arguments, self.calendar);
        let is_early = |&index: &usize| matches!(arguments.get(index), Some(Operand::Scalar(date)) if self.number(date).is_ok_and(|it| (0.0..61.0).contains(&it)));
        let dates = dates(function.name);
        // With no date at all, a bond is an error to Excel too.
        if dates.iter().any(is_early) && !dates.iter().all(is_early) {
            self.assume("the engine has no day before March 1900, and an empty cell is such a day");
        }
        Ok(())
    }
}

fn adapt_arrays(function: &Function, arguments: &mut [Operand], calendar: Calendar) {
    if function.name == "LCM" {
        arguments
            .iter_mut()
            .filter(|it| is_empty_cell(it))
            .for_each(|it| *it = 1.0.into());
    }
    if calendar == Calendar::From1904 {
        for &index in dates(function.name) {
            if let Some(date) = arguments.get_mut(index) {
                convert(date, |value| {
                    shifted(value, calendar.days_after_1900() as f64)
                });
            }
        }
    }
}

pub(super) fn result(function: &Function, mut result: Operand, calendar: Calendar) -> Operand {
    if function.name.starts_with("IM")
        && matches!(&result, Operand::Scalar(Scalar::Text(it)) if it.contains("inf") || it.contains("NaN"))
    {
        return Scalar::Error(NUM).into();
    }
    let gives_date = matches!(function.name, "COUPNCD" | "COUPPCD");
    if calendar == Calendar::From1904 && gives_date {
        convert(&mut result, |value| {
            shifted(value, -calendar.days_after_1900() as f64)
        });
    }
    result
}

/// Which of a function's arguments are dates.
fn dates(function: &str) -> &'static [usize] {
    match function {
        "COUPDAYBS" | "COUPDAYS" | "COUPDAYSNC" | "COUPNCD" | "COUPNUM" | "COUPPCD" | "PRICE"
        | "YIELD" | "DURATION" | "MDURATION" | "DISC" | "INTRATE" | "PRICEDISC" | "RECEIVED"
        | "YIELDDISC" | "ACCRINTM" | "TBILLEQ" | "TBILLPRICE" | "TBILLYIELD" => &[0, 1],
        "ACCRINT" | "ODDLPRICE" | "ODDLYIELD" | "PRICEMAT" | "YIELDMAT" => &[0, 1, 2],
        "AMORDEGRC" | "AMORLINC" => &[1, 2],
        _ => &[],
    }
}

fn shifted(value: &Scalar, days: f64) -> Scalar {
    value
        .number()
        .map_or_else(|| value.clone(), |serial| (serial + days).into())
}

fn convert(operand: &mut Operand, convert: impl Fn(&Scalar) -> Scalar) {
    match operand {
        Operand::Scalar(value) => *value = convert(value),
        Operand::Array(array) => {
            let values = array.stored().iter().map(convert).collect();
            *array = Rc::new(Array::new(array.rows, array.columns, values));
        }
        _ => {}
    }
}

/// IronCalc takes 0 °C for 273.5 K on the way to Celsius, so it is asked for kelvins. Gives what to
/// add to its result.
pub(super) fn avoid_celsius(function: &Function, arguments: &mut [Operand]) -> Option<f64> {
    const ZERO_KELVIN: f64 = -273.15;
    match (function.name, arguments) {
        ("CONVERT", [_, _, Operand::Scalar(Scalar::Text(unit))])
            if matches!(&**unit, "C" | "cel") =>
        {
            *unit = "K".into();
            Some(ZERO_KELVIN)
        }
        _ => None,
    }
}
