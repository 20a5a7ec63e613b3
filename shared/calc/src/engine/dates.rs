//! The commonest date functions. IronCalc has no day before March 1900, but an empty cell is day 0,
//! so models ask for its year and its month all the time.

use jiff::civil::{Date, date};
use xldiff_snapshot::Calendar;

use crate::operand::Attempt;
use crate::scalar::NUM;

/// The serial of 29 February 1900, a day that only Excel has.
const FALSE_LEAP_DAY: i64 = 60;
const LAST_SERIAL: i64 = 2_958_465;
/// How many days later the 1904 calendar starts than the 1900 one.
const DAYS_TO_1904: i64 = 1462;
const EPOCH: Date = date(1899, 12, 30);

/// What has to be added to a calendar's serials to give those of the 1900 calendar.
pub(super) fn days_before(calendar: Calendar) -> i64 {
    match calendar {
        Calendar::From1900 => 0,
        Calendar::From1904 => DAYS_TO_1904,
    }
}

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
    let offset = days_before(calendar);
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
            day_before_month(year, month).ok_or(NUM)? + day
        }
        _ => {
            let from = day()?;
            let month = from.month + whole(1);
            let start = day_before_month(from.year, month).ok_or(NUM)?;
            let end = day_before_month(from.year, month + 1).unwrap_or(LAST_SERIAL);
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

/// The serial of `2-Feb-2026`, `June 9, 1969` and the like, which IronCalc does not read.
pub(super) fn with_month_name(text: &str, calendar: Calendar) -> Option<f64> {
    const ORDERS: [&str; 6] = [
        "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d", "%Y %B %d",
    ];
    const LONGEST: usize = " September 30,  2026 ".len();
    if text.len() > LONGEST || !text.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let words = text
        .split([' ', '-', '/', ','])
        .filter(|word| !word.is_empty());
    let words = Vec::from_iter(words).join(" ");
    let mut readings = ORDERS
        .iter()
        .filter_map(|order| Date::strptime(order, &words).ok());
    let date = readings.find(|date| date.year() >= 1900)?;
    let serial = day_before_month(date.year().into(), date.month().into())? + i64::from(date.day());
    Some((serial - days_before(calendar)) as f64)
}

pub(super) struct Day {
    pub year: i64,
    pub month: i64,
    pub day: i64,
}

impl Day {
    pub fn of(serial: i64) -> Option<Self> {
        let (year, month, day) = match serial {
            0..=31 => (1900, 1, serial),
            32..=FALSE_LEAP_DAY => (1900, 2, serial - 31),
            _ => {
                let date = EPOCH
                    .checked_add(jiff::Span::new().try_days(serial).ok()?)
                    .ok()?;
                (date.year().into(), date.month().into(), date.day().into())
            }
        };
        Some(Self { year, month, day })
    }
}

/// The serial of day 0 of a month, which may be past the twelfth or before the first.
fn day_before_month(year: i64, month: i64) -> Option<i64> {
    let months = year * 12 + month - 1;
    let first = Date::new(
        months.div_euclid(12).try_into().ok()?,
        months.rem_euclid(12) as i8 + 1,
        1,
    )
    .ok()?;
    let days = first.duration_since(EPOCH).as_hours() / 24;
    Some(if days <= FALSE_LEAP_DAY {
        days - 2
    } else {
        days - 1
    })
}
