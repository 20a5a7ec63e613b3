//! Serial numbers as days and times (ECMA-376 part 1, 18.17.4).

use std::fmt::Write;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, date};

use serde::{Deserialize, Serialize};

use crate::Number;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Calendar {
    #[default]
    From1900,
    From1904,
}

/// What a number format makes of a serial.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateStyle {
    /// It shows a day, with or without a time.
    Day,
    /// It shows only a time of day.
    Time,
}

const DAY: f64 = 86_400.0;

impl DateStyle {
    /// `None` for a format of numbers, text or elapsed time (`[h]:mm`).
    pub fn of(code: &str) -> Option<Self> {
        let (mut day, mut time, mut month) = (false, false, false);
        let lower = code.to_ascii_lowercase().replace("general", "");
        let lower = lower.replace("am/pm", "h").replace("a/p", "h");
        let mut chars = lower.chars();
        while let Some(c) = chars.next() {
            match c {
                '\\' | '_' | '*' => drop(chars.next()),
                '"' => drop(chars.find(|&c| c == '"')),
                '[' => {
                    let inside: String = chars.by_ref().take_while(|&c| c != ']').collect();
                    if !inside.is_empty() && inside.chars().all(|c| "hms".contains(c)) {
                        return None;
                    }
                }
                ';' if day || time || month => break,
                'y' | 'd' => day = true,
                'h' | 's' => time = true,
                'm' => month = true,
                _ => {}
            }
        }
        match (day || (month && !time), time) {
            (true, _) => Some(DateStyle::Day),
            (false, true) => Some(DateStyle::Time),
            (false, false) => None,
        }
    }
}

/// A day as Excel counts them. So 0 January and 29 February 1900 are days too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Day {
    pub year: i64,
    pub month: i64,
    pub day: i64,
}

impl Day {
    const FALSE_LEAP_DAY: i64 = 60;
    const EPOCH: Date = date(1899, 12, 30);

    /// The day of a serial of the 1900 calendar.
    pub fn of(serial: i64) -> Option<Self> {
        let (year, month, day) = match serial {
            ..0 => return None,
            0..=31 => (1900, 1, serial),
            32..=Self::FALSE_LEAP_DAY => (1900, 2, serial - 31),
            _ => {
                let days = jiff::Span::new().try_days(serial).ok()?;
                let date = Self::EPOCH.checked_add(days).ok()?;
                (date.year().into(), date.month().into(), date.day().into())
            }
        };
        Some(Self { year, month, day })
    }

    /// Its serial in the 1900 calendar, if there is such a day.
    pub fn serial(self) -> Option<i64> {
        let serial = Self::before_month(self.year, self.month)? + self.day;
        (serial > 0 && Self::of(serial) == Some(self)).then_some(serial)
    }

    /// The serial of day 0 of a month, which may be past the twelfth or before the first.
    pub fn before_month(year: i64, month: i64) -> Option<i64> {
        let months = year * 12 + month - 1;
        let year = months.div_euclid(12).try_into().ok()?;
        let first = Date::new(year, months.rem_euclid(12) as i8 + 1, 1).ok()?;
        let days = first.duration_since(Self::EPOCH).as_hours() / 24;
        Some(days - 1 - i64::from(days <= Self::FALSE_LEAP_DAY))
    }
}

impl Calendar {
    /// What has to be added to its serials to give those of the 1900 calendar.
    pub fn days_after_1900(self) -> i64 {
        match self {
            Calendar::From1900 => 0,
            Calendar::From1904 => 1462,
        }
    }

    /// The 1900 calendar has no day 0, and its day 60 is a 29 February that never was.
    #[inline]
    pub(crate) fn epoch(self, days: f64) -> Option<DateTime> {
        let day = match self {
            Calendar::From1900 if (1.0..60.0).contains(&days) => date(1899, 12, 31),
            Calendar::From1900 if (61.0..2_958_465.999_99).contains(&days) => date(1899, 12, 30),
            Calendar::From1904 if (0.0..2_957_003.999_99).contains(&days) => date(1904, 1, 1),
            _ => return None,
        };
        Some(day.into())
    }

    /// The moment that a serial names, to the second.
    pub fn moment(self, serial: Number) -> Option<DateTime> {
        let days = serial.to_f64();
        let elapsed = SignedDuration::from_secs((days * DAY).round() as i64);
        self.epoch(days)?.checked_add(elapsed).ok()
    }

    /// The serial of a date, a time of day or both in ISO 8601.
    pub fn parse_serial(self, text: &str) -> Option<Number> {
        let Ok(moment) = text.parse::<DateTime>() else {
            let time: jiff::civil::Time = text.parse().ok()?;
            let elapsed = time.duration_since(jiff::civil::Time::midnight());
            return Number::from_f64(elapsed.as_secs_f64() / DAY);
        };
        let since = |epoch: DateTime| moment.duration_since(epoch).as_secs_f64() / DAY;
        let days = since(self.epoch(100.0)?);
        let before_leap_day = self == Calendar::From1900 && (1.0..61.0).contains(&days);
        Number::from_f64(if before_leap_day { days - 1.0 } else { days })
    }

    pub(crate) fn write_date(self, serial: Number, out: &mut String) {
        let Some(moment) = self.moment(serial) else {
            return serial.write(out);
        };
        out.push_str(itoa::Buffer::new().format(moment.year()));
        for part in [moment.month(), moment.day()] {
            out.extend(['-', digit(part / 10), digit(part % 10)]);
        }
        if moment.time() != jiff::civil::Time::midnight() {
            let _ = write!(out, "T{}", moment.time());
        }
    }
}

fn digit(value: i8) -> char {
    char::from(b'0' + value as u8)
}

pub(crate) fn write_time(serial: Number, out: &mut String) {
    let seconds = ((serial.to_f64() * DAY).round() as u32).min(86_399);
    let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
    let _ = write!(out, "{hour:02}:{minute:02}:{second:02}");
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(calendar: Calendar, serial: f64, code: &str) -> String {
        let serial = Number::from_f64(serial).unwrap();
        match DateStyle::of(code) {
            Some(style) => calendar.value::<&str>(serial, style, 14).content(calendar),
            None => serial.to_string(),
        }
    }

    #[test]
    fn serials_that_name_a_day_or_a_time_are_shown_as_one() {
        for (serial, code, text) in [
            (45957.0, "m/d/yyyy", "2025-10-27"),
            (45957.5, "mmm", "2025-10-27T12:00:00"),
            (59.0, "d", "1900-02-28"),
            (0.520833333333333, "h:mm AM/PM", "12:30:00"),
        ] {
            assert_eq!(shown(Calendar::From1900, serial, code), text);
        }
        assert_eq!(shown(Calendar::From1904, 44495.0, "d"), "2025-10-27");
    }

    #[test]
    fn durations_units_and_unreal_days_stay_numbers() {
        for (serial, code) in [
            (1.5, "[h]:mm"),
            (30.0, "0\" days\""),
            (30.0, "0\\d;[Red]0"),
            (60.0, "d"),
            (0.0, "yyyy"),
            (-1.0, "yyyy"),
            (3e6, "yyyy"),
        ] {
            assert_eq!(shown(Calendar::From1900, serial, code), serial.to_string());
        }
    }
}
