//! The date functions. IronCalc has no day before March 1900, but an empty cell is day 0, so a
//! template's unused rows ask about that day all the time.

use xldiff_snapshot::Day;

use super::Engine;
use crate::Scalar;
use crate::budget::Budget;
use crate::operand::{Attempt, Operand};
use crate::scalar::{NUM, VALUE};

const LAST_SERIAL: i64 = 2_958_465;

/// Monday is 0. Like all serials in this file, `serial` is of the 1900 calendar.
fn weekday(serial: i64) -> i64 {
    (serial + 5).rem_euclid(7)
}

/// How many days after the start of its week a day is. `kind` is the last argument of `WEEKDAY`.
fn day_in_week(serial: i64, kind: i64) -> Attempt<i64> {
    let first = match kind {
        1 => 6,
        2 => 0,
        11..=17 => kind - 11,
        _ => return Err(NUM.into()),
    };
    Ok((weekday(serial) - first).rem_euclid(7))
}

fn day(serial: i64) -> Attempt<Day> {
    Ok(Day::of(serial).ok_or(NUM)?)
}

fn before_month(year: i64, month: i64) -> i64 {
    Day::before_month(year, month).unwrap_or(if year * 12 + month > 0 {
        LAST_SERIAL
    } else {
        -LAST_SERIAL
    })
}

fn iso_week(serial: i64) -> Attempt<i64> {
    match serial - weekday(serial) + 3 {
        ..=0 => Ok(52),
        thursday => {
            Ok((thursday - before_month(day(thursday.min(LAST_SERIAL))?.year, 1) - 1) / 7 + 1)
        }
    }
}

fn is_end_of_february(serial: i64) -> bool {
    Day::of(serial + 1).is_some_and(|next| (next.month, next.day) == (3, 1))
}

/// The days between two dates if each month has 30, by the rule of a function and its basis.
fn days_360(function: &str, from: i64, to: i64, is_european: bool) -> Attempt<i64> {
    let (a, b) = (day(from)?, day(to)?);
    let (first, last) = match function {
        _ if is_european => (a.day.min(30), b.day.min(30)),
        "YEARFRAC" if is_end_of_february(from) => {
            (30, if is_end_of_february(to) { 30 } else { b.day })
        }
        _ if is_end_of_february(from) || a.day >= 30 => (30, b.day.min(30)),
        _ => (a.day, b.day),
    };
    Ok((b.year - a.year) * 360 + (b.month - a.month) * 30 + last - first)
}

fn year_fraction(from: i64, to: i64, basis: i64) -> Attempt<f64> {
    let (a, b, days) = (day(from)?, day(to)?, (to - from) as f64);
    let days_in = |first: i64, last: i64| {
        (before_month(last + 1, 1) - before_month(first, 1) - i64::from(first == 1900)) as f64
    };
    let leap_day = |year| {
        Day {
            year,
            month: 2,
            day: 29,
        }
        .serial()
        .filter(|_| year > 1900)
    };
    Ok(match basis {
        0 | 4 => days_360("YEARFRAC", from, to, basis == 4)? as f64 / 360.0,
        1 if b.year == a.year + 1 && (b.month, b.day) <= (a.month, a.day) => {
            let has_leap_day = [a.year, b.year]
                .into_iter()
                .filter_map(leap_day)
                .any(|it| (from..=to).contains(&it));
            days / (365.0 + f64::from(has_leap_day))
        }
        1 => days / (days_in(a.year, b.year) / (b.year - a.year + 1) as f64),
        2 => days / 360.0,
        3 => days / 365.0,
        _ => return Err(NUM.into()),
    })
}

fn difference(from: i64, to: i64, unit: &str) -> Attempt<i64> {
    let (a, b) = (day(from)?, day(to)?);
    let months = (b.year - a.year) * 12 + b.month - a.month - i64::from(b.day < a.day);
    Ok(match unit.to_ascii_uppercase().as_str() {
        _ if from > to => return Err(NUM.into()),
        "D" => to - from,
        "M" => months,
        "Y" => months / 12,
        "YM" => months % 12,
        "MD" => to - before_month(b.year, b.month - i64::from(b.day < a.day)) - a.day,
        "YD" => {
            let year = a.year + i64::from((b.month, b.day) < (a.month, a.day));
            before_month(year, b.month) + b.day - from
        }
        _ => return Err(NUM.into()),
    })
}

/// The days on which nobody works.
struct DaysOff {
    /// Monday is first.
    weekend: [bool; 7],
    /// These are in order, and none is on a weekend.
    holidays: Vec<i64>,
}

impl DaysOff {
    fn has(&self, serial: i64) -> bool {
        self.weekend[weekday(serial) as usize] || self.holidays.binary_search(&serial).is_ok()
    }

    fn workdays(&self, from: i64, to: i64) -> i64 {
        let is_workday = |serial: &i64| !self.weekend[weekday(*serial) as usize];
        let weeks = (to + 1 - from) / 7;
        let holidays = self
            .holidays
            .iter()
            .filter(|it| (from..=to).contains(it))
            .count();
        weeks * (0..7).filter(is_workday).count() as i64
            + (from + 7 * weeks..=to).filter(is_workday).count() as i64
            - holidays as i64
    }
}

/// The arguments of one call.
struct DateCall<'a> {
    engine: &'a Engine,
    function: &'a str,
    arguments: &'a [Operand],
}

impl Engine {
    /// `None` if it is none of these functions, or has too few arguments.
    pub(super) fn date_function(
        &self,
        function: &str,
        arguments: &[Operand],
        budget: &Budget,
    ) -> Option<Attempt<f64>> {
        let fewest = match function {
            "YEAR" | "MONTH" | "DAY" | "WEEKDAY" | "WEEKNUM" | "ISOWEEKNUM" => 1,
            "EDATE" | "EOMONTH" | "DAYS" | "DAYS360" | "YEARFRAC" | "WORKDAY" | "WORKDAY.INTL"
            | "NETWORKDAYS" | "NETWORKDAYS.INTL" => 2,
            "DATE" | "DATEDIF" => 3,
            _ => return None,
        };
        (arguments.len() >= fewest).then(|| {
            DateCall {
                engine: self,
                function,
                arguments,
            }
            .result(budget)
        })
    }
}

impl DateCall<'_> {
    fn value(&self, index: usize) -> Option<&Scalar> {
        match self.arguments.get(index)? {
            Operand::Scalar(value) => Some(value),
            _ => None,
        }
    }

    /// The functions that came from the Analysis ToolPak take no truth value for a number.
    fn number_of(&self, value: &Scalar) -> Attempt<f64> {
        let takes_truth = matches!(
            self.function,
            "YEAR"
                | "MONTH"
                | "DAY"
                | "DATE"
                | "WEEKDAY"
                | "ISOWEEKNUM"
                | "DAYS"
                | "DAYS360"
                | "DATEDIF"
        );
        match value {
            Scalar::Boolean(_) if !takes_truth => Err(VALUE.into()),
            other => self.engine.number(other),
        }
    }

    fn number(&self, index: usize) -> Attempt<f64> {
        self.number_of(self.value(index).unwrap_or(&Scalar::Empty))
    }

    fn whole(&self, index: usize, if_left_out: i64) -> Attempt<i64> {
        self.value(index).map_or(
            Ok(if_left_out),
            |it| Ok((self.number_of(it)? as i32).into()),
        )
    }

    fn serial_of(&self, number: f64) -> Attempt<i64> {
        // A time within half a second of midnight shows as the next day.
        let rounds = matches!(
            self.function,
            "YEAR" | "MONTH" | "DAY" | "WEEKDAY" | "DAYS360"
        );
        let serial = i64::from((number + f64::from(rounds) * 0.5 / 86_400.0) as i32)
            + self.engine.calendar.days_after_1900();
        if number < 0.0 || serial > LAST_SERIAL {
            Err(NUM.into())
        } else {
            Ok(serial)
        }
    }

    fn serial(&self, index: usize) -> Attempt<i64> {
        self.serial_of(self.number(index)?)
    }

    fn date(&self, serial: i64) -> Attempt<i64> {
        let offset = self.engine.calendar.days_after_1900();
        if (offset..=LAST_SERIAL).contains(&serial) {
            Ok(serial - offset)
        } else {
            Err(NUM.into())
        }
    }

    fn days_off(&self, budget: &Budget) -> Attempt<DaysOff> {
        let names_weekend = self.function.ends_with(".INTL");
        let days = |first: i64, count: i64| {
            std::array::from_fn(|day| (day as i64 - first).rem_euclid(7) < count)
        };
        let weekend = match self.value(2).filter(|_| names_weekend) {
            None => days(5, 2),
            Some(Scalar::Text(mask))
                if mask.len() == 7 && mask.bytes().all(|it| b"01".contains(&it)) =>
            {
                std::array::from_fn(|day| mask.as_bytes()[day] == b'1')
            }
            Some(Scalar::Text(_)) => return Err(VALUE.into()),
            Some(kind) => match self.engine.number(kind)? as i64 {
                kind @ 1..=7 => days(kind + 4, 2),
                kind @ 11..=17 => days(kind - 5, 1),
                _ => return Err(NUM.into()),
            },
        };
        let listed = match self.arguments.get(2 + usize::from(names_weekend)) {
            Some(Operand::Array(array)) => array.stored(),
            Some(Operand::Scalar(value)) => std::slice::from_ref(value),
            _ => &[],
        };
        budget.spend(listed.len() as u64)?;
        let listed = listed.iter().filter(|it| **it != Scalar::Empty);
        let mut holidays = listed
            .map(|it| self.serial_of(self.number_of(it)?))
            .collect::<Attempt<Vec<_>>>()?;
        holidays.retain(|&it| !weekend[weekday(it) as usize]);
        holidays.sort_unstable();
        holidays.dedup();
        Ok(DaysOff { weekend, holidays })
    }

    fn workday(&self, budget: &Budget) -> Attempt<i64> {
        let (mut serial, count) = (self.serial(0)?, self.number(1)?.floor());
        let days_off = self.days_off(budget)?;
        if days_off.weekend == [true; 7] {
            return Err(VALUE.into());
        }
        budget.spend(count.abs() as u64)?;
        let mut left = count.abs() as u64;
        while left > 0 && (0..=LAST_SERIAL).contains(&serial) {
            serial += count.signum() as i64;
            left -= u64::from(!days_off.has(serial));
        }
        self.date(serial)
    }

    fn result(&self, budget: &Budget) -> Attempt<f64> {
        let both = || Attempt::Ok((self.serial(0)?, self.serial(1)?));
        let whole = match self.function {
            "YEAR" => day(self.serial(0)?)?.year,
            "MONTH" => day(self.serial(0)?)?.month,
            "DAY" => day(self.serial(0)?)?.day,
            "WEEKDAY" => match (
                self.serial(0)?,
                self.whole(1, if self.arguments.len() > 1 { 0 } else { 1 })?,
            ) {
                (serial, 3) => weekday(serial),
                (serial, kind) => day_in_week(serial, kind)? + 1,
            },
            "ISOWEEKNUM" => iso_week(self.serial(0)?)?,
            "WEEKNUM" => match (self.serial(0)?, self.whole(1, 1)?) {
                (serial, 21) => iso_week(serial)?,
                (serial, kind) => {
                    let new_year = before_month(day(serial)?.year, 1) + 1;
                    (serial - new_year + day_in_week(new_year, kind)?).div_euclid(7) + 1
                }
            },
            "DATE" => {
                let [year, month, day] = [0, 1, 2].map(|it| {
                    self.number(it)
                        .map(|it| i64::from(crate::scalar::to_15_digits(it).floor() as i32))
                });
                let (year, month, day) = (year?, month?, day?);
                if !(0..=9999).contains(&year) {
                    return Err(NUM.into());
                }
                self.date(
                    Day::before_month(if year < 1900 { year + 1900 } else { year }, month)
                        .ok_or(NUM)?
                        + day,
                )?
            }
            "EDATE" | "EOMONTH" => {
                let from = day(self.serial(0)?)?;
                let month = from.month + self.whole(1, 0)?;
                let (start, end) = (
                    Day::before_month(from.year, month).ok_or(NUM)?,
                    before_month(from.year, month + 1),
                );
                self.date(if self.function == "EDATE" {
                    end.min(start + from.day)
                } else {
                    end
                })?
            }
            "DAYS" => both().map(|(to, from)| to - from)?,
            "DAYS360" => {
                let ((from, to), is_european) = (
                    both()?,
                    self.value(2).map_or(Ok(false), Scalar::to_boolean)?,
                );
                days_360(self.function, from, to, is_european)?
            }
            "YEARFRAC" => {
                let (from, to) = both()?;
                return year_fraction(from.min(to), from.max(to), self.whole(2, 0)?);
            }
            "DATEDIF" => {
                let (from, to) = both()?;
                difference(
                    from,
                    to,
                    &self.value(2).unwrap_or(&Scalar::Empty).to_text()?,
                )?
            }
            "WORKDAY" | "WORKDAY.INTL" => self.workday(budget)?,
            _ => match (both()?, self.days_off(budget)?) {
                ((from, to), days_off) if from <= to => days_off.workdays(from, to),
                ((from, to), days_off) => -days_off.workdays(to, from),
            },
        };
        Ok(whole as f64)
    }
}
