//! Where IronCalc's conventions are not the workbook's: empty cells, numbers as text, and the 1904 calendar.

use std::rc::Rc;

use xldiff_formula::{Axis, Function};
use xldiff_snapshot::Calendar;

use crate::Scalar;
use crate::array::Array;
use crate::operand::{Attempt, Operand};
use crate::scalar::{NUM, VALUE};

/// The arguments for which Excel gives an error, and IronCalc a number or a panic.
pub(super) fn check(function: &Function, arguments: &[Operand]) -> Attempt<()> {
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
    let is_refused = match function.name {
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

pub(super) fn arguments(function: &Function, arguments: &mut [Operand], calendar: Calendar) {
    // IronCalc would spell 0.1 + 0.2 with 17 digits, and Excel spells it 0.3.
    let as_text = |value: &Scalar| match value {
        Scalar::Number(_) => value.to_text().map_or_else(Scalar::Error, Scalar::Text),
        other => other.clone(),
    };
    for argument in arguments.iter_mut().take(leading_texts(function.name)) {
        convert(argument, as_text);
    }
    match (function.name, &mut *arguments) {
        // IronCalc takes a count only as a number.
        ("LEFT" | "RIGHT" | "MID", [_, counts @ ..]) => {
            for count in counts {
                convert(count, |value| match value {
                    Scalar::Boolean(truth) => f64::from(*truth).into(),
                    Scalar::Text(text) => text
                        .trim()
                        .parse()
                        .map_or_else(|_| value.clone(), |it: f64| it.into()),
                    other => other.clone(),
                });
            }
        }
        // IronCalc does not pass over a pair in which one value is no number.
        ("SUMX2MY2" | "SUMX2PY2" | "SUMXMY2", [Operand::Array(x), Operand::Array(y)])
            if x.stored().len() == y.stored().len() =>
        {
            let counts = |value: &Scalar| matches!(value, Scalar::Number(_) | Scalar::Error(_));
            let pairs = x.stored().iter().cloned().zip(y.stored().iter().cloned());
            let (xs, ys) = pairs.filter(|(x, y)| counts(x) && counts(y)).unzip();
            (*x, *y) = (Rc::new(Array::column(xs)), Rc::new(Array::column(ys)));
        }
        _ => {}
    }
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
    let gives_date = matches!(
        function.name,
        "WORKDAY" | "WORKDAY.INTL" | "COUPNCD" | "COUPPCD"
    );
    if calendar == Calendar::From1904 && gives_date {
        convert(&mut result, |value| {
            shifted(value, -calendar.days_after_1900() as f64)
        });
    }
    result
}

/// How many of a function's first arguments are text.
fn leading_texts(function: &str) -> usize {
    match function {
        "CONCAT" | "CONCATENATE" | "EXACT" => usize::MAX,
        "SUBSTITUTE" => 3,
        "FIND" | "FINDB" | "SEARCH" | "SEARCHB" => 2,
        "LEFT" | "LEFTB" | "LEN" | "LENB" | "LOWER" | "MID" | "MIDB" | "PROPER" | "REPLACE"
        | "REPT" | "RIGHT" | "RIGHTB" | "TRIM" | "UPPER" => 1,
        _ => 0,
    }
}

/// Which of a function's arguments are dates.
fn dates(function: &str) -> &'static [usize] {
    match function {
        "WEEKDAY" | "WEEKNUM" | "ISOWEEKNUM" => &[0],
        "DATEDIF" | "DAYS360" | "YEARFRAC" | "COUPDAYBS" | "COUPDAYS" | "COUPDAYSNC"
        | "COUPNCD" | "COUPNUM" | "COUPPCD" | "PRICE" | "YIELD" | "DURATION" | "MDURATION" => {
            &[0, 1]
        }
        "NETWORKDAYS" => &[0, 1, 2],
        "NETWORKDAYS.INTL" => &[0, 1, 3],
        "WORKDAY" => &[0, 2],
        "WORKDAY.INTL" => &[0, 3],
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

/// IronCalc only fits series that run down a column, and a model's run along a row. Gives whether
/// the result has to be turned back.
pub(super) fn turn_series(function: &Function, arguments: &mut [Operand]) -> bool {
    let series = match function.name {
        "LINEST" | "LOGEST" => 2,
        "TREND" | "GROWTH" => 3,
        _ => return false,
    };
    let runs_along_row = arguments.first().is_some_and(is_row);
    if runs_along_row {
        arguments.iter_mut().take(series).for_each(transpose);
    }
    runs_along_row && matches!(function.name, "TREND" | "GROWTH")
}

fn is_row(operand: &Operand) -> bool {
    matches!(operand, Operand::Array(array) if array.rows == 1 && array.columns > 1)
}

pub(super) fn transpose(operand: &mut Operand) {
    if let Operand::Array(array) = operand {
        let (rows, columns) = (array.stored_rows(), array.columns);
        let values = (0..rows * columns).map(|index| array.get(index % rows, index / rows).clone());
        *array = Rc::new(Array::new(columns, rows, values.collect()));
    }
}
