//! The commonest date functions. IronCalc has no day before March 1900, but an empty cell is day 0,
//! so models ask for its year and its month all the time.

use xldiff_snapshot::{Calendar, Day};

use crate::operand::Attempt;
use crate::scalar::NUM;

const LAST_SERIAL: i64 = 2_958_465;

/// How many arguments one of these functions takes. `None` for any other.
pub(super) fn argument_count(function: &str) -> Option<usize> {
    match function {
        "YEAR" | "MONTH" | "DAY" => Some(1),
        "EDATE" | "EOMONTH" => Some(2),
        "DATE" => Some(3),
        _ => None,
    }
}

/// `numbers` are as many as [`argument_count`] says.
pub(super) fn call(function: &str, numbers: &[f64], calendar: Calendar) -> Attempt<f64> {
    let offset = calendar.days_after_1900();
    let whole = |index: usize| i64::from(numbers[index] as i32);
    let day = || match numbers[0] {
        ..0.0 => Err(NUM),
        // A time within half a second of midnight shows as the next day.
        serial => Day::of(i64::from((serial + 0.5 / 86_400.0) as i32) + offset).ok_or(NUM),
    };
    let serial = match function {
        "YEAR" => return Ok(day()?.year as f64),
        "MONTH" => return Ok(day()?.month as f64),
        "DAY" => return Ok(day()?.day as f64),
        "DATE" => {
            let year = match whole(0) {
                year @ 0..1900 => year + 1900,
                year @ 1900..=9999 => year,
                _ => return Err(NUM.into()),
            };
            let [month, day] = [1, 2].map(|index| i64::from(numbers[index].floor() as i32));
            Day::before_month(year, month).ok_or(NUM)? + day
        }
        _ => {
            let from = day()?;
            let month = from.month + whole(1);
            let start = Day::before_month(from.year, month).ok_or(NUM)?;
            let end = Day::before_month(from.year, month + 1).unwrap_or(LAST_SERIAL);
            if function == "EDATE" {
                end.min(start + from.day)
            } else {
                end
            }
        }
    };
    match (offset..=LAST_SERIAL).contains(&serial) {
        true => Ok((serial - offset) as f64),
        false => Err(NUM.into()),
    }
}
