//! Where IronCalc's conventions are not the workbook's: numbers as text, and the 1904 calendar.

use std::rc::Rc;

use xldiff_formula::Function;
use xldiff_snapshot::{Calendar, DateStyle};

use crate::Scalar;
use crate::array::Array;
use crate::operand::Operand;

/// How many days later the 1904 calendar starts than the 1900 one, which is all that IronCalc has.
const DAYS_TO_1904: f64 = 1462.0;

pub(super) fn arguments(function: &Function, arguments: &mut [Operand], calendar: Calendar) {
    // IronCalc would spell 0.1 + 0.2 with 17 digits, and Excel spells it 0.3.
    let as_text = |value: &Scalar| match value {
        Scalar::Number(_) => value.to_text().map_or_else(Scalar::Error, Scalar::Text),
        other => other.clone(),
    };
    for argument in arguments.iter_mut().take(leading_texts(function.name)) {
        convert(argument, as_text);
    }
    if calendar == Calendar::From1904 {
        for &index in dates(function.name, arguments) {
            if let Some(date) = arguments.get_mut(index) {
                convert(date, |value| shifted(value, DAYS_TO_1904));
            }
        }
    }
}

pub(super) fn result(function: &Function, mut result: Operand, calendar: Calendar) -> Operand {
    let gives_date = matches!(
        function.name,
        "DATE"
            | "DATEVALUE"
            | "EDATE"
            | "EOMONTH"
            | "WORKDAY"
            | "WORKDAY.INTL"
            | "COUPNCD"
            | "COUPPCD"
    );
    if calendar == Calendar::From1904 && gives_date {
        convert(&mut result, |value| shifted(value, -DAYS_TO_1904));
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
fn dates(function: &str, arguments: &[Operand]) -> &'static [usize] {
    match function {
        "YEAR" | "MONTH" | "DAY" | "WEEKDAY" | "WEEKNUM" | "ISOWEEKNUM" | "EDATE" | "EOMONTH" => {
            &[0]
        }
        "TEXT" => match arguments.get(1) {
            Some(Operand::Scalar(Scalar::Text(code)))
                if DateStyle::of(code) == Some(DateStyle::Day) =>
            {
                &[0]
            }
            _ => &[],
        },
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
