//! Dates and times in text: `2026-01-31`, `31-Jan-26 5:30 PM`, `Sep 2025` or `24:00`.

use super::{Reading, TextReader, Unit};
use crate::Day;

/// No date with a time is longer, so other text is passed over quickly.
const LONGEST: usize = 48;
const SECONDS_PER_DAY: f64 = 86_400.0;

pub(super) fn read(text: &str, reader: &TextReader) -> Option<Reading> {
    if text.len() > LONGEST {
        return None;
    }
    let (date, time) = text.split_at(start_of_time(text));
    let days = match time {
        "" => 0.0,
        time => seconds(time, reader.locale.decimal)? / SECONDS_PER_DAY,
    };
    if date.is_empty() {
        return Some(Reading {
            number: days,
            unit: Unit::Time,
            may_be_code: true,
            is_foreign: false,
        });
    }
    let iso_date = date
        .strip_suffix('T')
        .filter(|it| !time.is_empty() && it.contains('-'));
    let day = day(iso_date.unwrap_or(date).trim_end(), reader)?;
    Some(Reading {
        number: day.number + days,
        may_be_code: day.may_be_code || days >= 1.0 || time.contains(['.', ',']),
        is_foreign: day.is_foreign || iso_date.is_some(),
        ..day
    })
}

/// The text without its `AM` or `PM`, and the hours that those add.
fn without_meridiem(text: &str) -> Option<(&str, f64)> {
    let (clock, word) = text.rsplit_once(' ')?;
    match word.to_ascii_lowercase().as_str() {
        "am" | "a" => Some((clock.trim_end(), 0.0)),
        "pm" | "p" => Some((clock.trim_end(), 12.0)),
        _ => None,
    }
}

/// A time starts with the digits before the first colon, or else with those before `AM` or `PM`.
fn start_of_time(text: &str) -> usize {
    let hours = text.split_once(':').map(|it| it.0);
    match hours.or_else(|| Some(without_meridiem(text)?.0)) {
        Some(hours) => hours.trim_end_matches(|c: char| c.is_ascii_digit()).len(),
        None => text.len(),
    }
}

fn seconds(text: &str, decimal: char) -> Option<f64> {
    let meridiem = without_meridiem(text);
    let clock = meridiem.map_or(text, |it| it.0);
    let (clock, fraction) = clock.split_once(decimal).unwrap_or((clock, ""));
    let parts = clock.trim_end_matches(':').split(':');
    let parts: Vec<i64> = parts.map(|it| whole(it.trim())).collect::<Option<_>>()?;
    let [hours, minutes, seconds] = match (&parts[..], fraction) {
        (&[hours], "") => [hours, 0, 0],
        (&[hours, minutes], "") => [hours, minutes, 0],
        (&[minutes, seconds], _) => [0, minutes, seconds],
        (&[hours, minutes, seconds], _) => [hours, minutes, seconds],
        _ => return None,
    };
    // Excel lets one part run over, as in `24:00` and `0:90`.
    let overflows = [hours > 23, minutes > 59, seconds > 59];
    if overflows.into_iter().filter(|&it| it).count() > 1 {
        return None;
    }
    let hours = match meridiem {
        Some(_) if hours > 12 => return None,
        Some((_, later)) => (hours % 12) as f64 + later,
        None => hours as f64,
    };
    let fraction: f64 = format!("0.{fraction}").parse().ok()?;
    Some(hours * 3600.0 + (minutes * 60 + seconds) as f64 + fraction)
}

/// No part of a date or a time has more than four digits.
fn whole(text: &str) -> Option<i64> {
    let is_digits = text.len() <= 4 && text.bytes().all(|it| it.is_ascii_digit());
    text.parse().ok().filter(|_| is_digits)
}

/// The runs of digits and of letters, and the marks between them. Other characters make it no date.
fn split(text: &str) -> Option<(Vec<&str>, String)> {
    let (mut parts, mut marks, mut rest) = (Vec::new(), String::new(), text);
    while let Some(first) = rest.chars().next() {
        let is_alike = |c: char| c.is_alphanumeric() && c.is_alphabetic() == first.is_alphabetic();
        let length = rest.find(|c| !is_alike(c)).unwrap_or(rest.len());
        match length {
            0 if " -/.,".contains(first) && !parts.is_empty() => marks.push(first),
            0 => return None,
            _ => parts.push(&rest[..length]),
        }
        rest = &rest[length.max(1)..];
    }
    text.ends_with(char::is_alphanumeric)
        .then_some((parts, marks))
}

fn day(text: &str, reader: &TextReader) -> Option<Reading> {
    let locale = reader.locale;
    let (parts, marks) = split(text)?;
    let named = parts
        .iter()
        .position(|it| it.starts_with(char::is_alphabetic));
    let signs = marks.replace(' ', "");
    let is_dotted = named.is_none() && signs.contains('.');
    if named.is_none() && (signs.len() + 1 != parts.len() || signs.contains(',')) {
        return None;
    }
    // Each order tells where the year, the month and the day stand. Those who write dots put the day first.
    let is_day_first = locale.is_day_first || is_dotted;
    let orders: &[&str] = match (parts.len(), parts[0].len(), named) {
        (3, 4, None | Some(1)) => &["ymd"],
        (3, _, Some(0)) => &["mdy"],
        (3, _, Some(1)) => &["dmy"],
        (3, _, None) if is_day_first => &["dmy"],
        (3, _, None) => &["mdy"],
        (2, 4, None | Some(1)) => &["ym"],
        (2, _, Some(0)) if is_day_first => &["my"],
        (2, _, Some(1)) => &["dm"],
        (2, _, None) if is_day_first => &["dm", "my"],
        (2, _, _) => &["md", "my"],
        _ => &[],
    };
    for order in orders {
        let part = |letter| order.find(letter).map(|index| parts[index]);
        let month =
            part('m').and_then(|it| whole(it).or_else(|| locale.language.month_named(it)))?;
        let day = part('d').map_or(Some(1), whole)?;
        let year = match part('y') {
            Some(year) if year.len() == 4 => whole(year)?,
            Some(year) if year.len() <= 2 => {
                let earliest = locale.earliest_short_year;
                earliest + (whole(year)? - earliest).rem_euclid(100)
            }
            Some(_) => continue,
            None if day > 31 || month > 12 => continue,
            None => reader.this_year?,
        };
        let Some(serial) = (Day { year, month, day }).serial() else {
            continue;
        };
        let has_short_year = part('y').is_none_or(|it| it.len() < 4);
        let is_usual = match marks.as_str() {
            "//" => named.is_none() && part('y').is_some_and(|it| it.len() > 1),
            "--" => named == Some(1) || (named.is_none() && !has_short_year),
            ".." | "  " => *order == "dmy" && !has_short_year,
            " , " => !has_short_year,
            _ => false,
        };
        let serial = serial - reader.calendar.days_after_1900();
        return (serial >= 0).then_some(Reading {
            number: serial as f64,
            unit: Unit::Date,
            may_be_code: !is_usual || parts.len() < 3,
            is_foreign: is_dotted && locale.decimal == '.',
        });
    }
    None
}
