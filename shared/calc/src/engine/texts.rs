//! Between texts and numbers: `TEXT`, `VALUE` and their kind, and the conversions that any formula makes.

use std::sync::Arc;

use xldiff_snapshot::{FormatCode, Locale, Reading, TextReader};

use super::Engine;
use super::cost::{BYTES_PER_STEP, STEPS_PER_CALL};
use super::locales::Localised;
use crate::Scalar;
use crate::budget::Budget;
use crate::operand::{Attempt, Operand, Stop};
use crate::scalar::{LONGEST_TEXT, VALUE};

const UNKNOWN_LOCALE: &str =
    "it depends on the regional settings, and the workbook does not show what those were";

impl Engine {
    fn unless_sure<T>(&self, localised: Localised<T>) -> T {
        if !localised.is_sure {
            self.assume(UNKNOWN_LOCALE);
        }
        localised.result
    }

    /// A value as arithmetic reads it.
    #[inline]
    pub fn number(&self, value: &Scalar) -> Attempt<f64> {
        match value {
            Scalar::Number(number) => Ok(*number),
            Scalar::Empty => Ok(0.0),
            Scalar::Boolean(truth) => Ok(f64::from(*truth)),
            Scalar::Text(text) => Ok(self.reading(text).ok_or(VALUE)?.number),
            Scalar::Error(error) => Err(Stop::Error(error)),
        }
    }

    /// A value as `&` spells it.
    pub fn text(&self, value: &Scalar) -> Attempt<Arc<str>> {
        let text = value.to_text()?;
        if value.number().is_none() || !text.contains('.') {
            return Ok(text);
        }
        Ok(
            match self.unless_sure(self.locales.work(|locale| locale.decimal, |_| false)) {
                '.' => text,
                _ => text.replace('.', ",").into(),
            },
        )
    }

    /// The number that a key spells. It raises no doubt, since equal keys spell the same in any locale.
    pub fn number_spelled(&self, text: &str) -> Option<f64> {
        Some(self.read(text, self.locales.likeliest(), None)?.number)
    }

    fn read(&self, text: &str, locale: Locale, this_year: Option<i64>) -> Option<Reading> {
        /// Excel reads no longer text as a number.
        const LONGEST: usize = 255;
        let reader = TextReader {
            locale,
            calendar: self.calendar,
            this_year,
        };
        Some(text)
            .filter(|it| it.len() <= LONGEST)
            .and_then(|it| reader.read(it))
            .filter(|it| !it.is_foreign)
    }

    fn reading(&self, text: &str) -> Option<Reading> {
        let is_numeral = |c: char| c.is_ascii_digit();
        if text.chars().all(is_numeral) || !text.contains(is_numeral) {
            return self.read(text, Locale::US, None);
        }
        let read = |locale| self.read(text, locale, None);
        // In the US `1,250` and `01/02/2026` have rivals, and `1,5` is odd for having no reading.
        let is_odd = |own: &Option<Reading>| {
            let rival = read(Locale::CONTINENTAL)
                .filter(|it| !it.may_be_code && Some(it.number) != own.map(|it| it.number));
            rival.is_some_and(|it| it.is_moment() || text.contains(','))
        };
        let Localised { result, is_sure } = self.locales.work(read, is_odd);
        let is_sure = is_sure || (result.is_some() && self.locales.agree_where_they_read(read));
        self.unless_sure(Localised { result, is_sure }).or_else(|| {
            let reading = self.read(text, self.locales.likeliest(), Some(self.year_saved))?;
            self.assume("it reads a date with no year, which Excel takes from the clock");
            Some(reading)
        })
    }

    pub(super) fn value_of(&self, function: &str, value: &Scalar) -> Attempt<f64> {
        let Scalar::Text(text) = value else {
            let number = self.number(value)?;
            let is_number = function == "VALUE" && !matches!(value, Scalar::Boolean(_));
            return if is_number {
                Ok(number)
            } else {
                Err(VALUE.into())
            };
        };
        let reading = self
            .reading(text)
            .filter(|it| function == "VALUE" || it.is_moment());
        let number = reading.ok_or(VALUE)?.number;
        Ok(match function {
            "DATEVALUE" => number.floor(),
            "TIMEVALUE" => number.fract(),
            _ => number,
        })
    }

    /// `TEXT`.
    pub(super) fn formatted(
        &self,
        value: &Scalar,
        code: &Scalar,
        budget: &Budget,
    ) -> Attempt<Scalar> {
        let (text, code) = (value.to_text()?, code.to_text()?);
        // Each `@` of the format repeats the text.
        budget.spend(STEPS_PER_CALL + (text.len() * code.len()) as u64 / BYTES_PER_STEP)?;
        let number = self
            .number(value)
            .ok()
            .filter(|_| !matches!(value, Scalar::Boolean(_)));
        let show = |locale| {
            let code = FormatCode::parse(&code, locale)?;
            let shown = number.map_or_else(
                || Some(code.show_text(&text)),
                |it| code.show_number(it, self.calendar),
            );
            Some((shown, code.is_unknown(), code.looks_foreign()))
        };
        let shown = self
            .locales
            .work(show, |it| it.as_ref().is_some_and(|it| it.2));
        let (shown, is_unknown, looks_foreign) = self.unless_sure(shown).ok_or(VALUE)?;
        if is_unknown {
            self.assume("TEXT has a format of another language or calendar");
        } else if looks_foreign {
            self.assume(UNKNOWN_LOCALE);
        }
        Ok(shown.ok_or(VALUE)?.as_str().into())
    }

    /// `TEXTJOIN`.
    pub(super) fn joined(&self, arguments: &[Operand], budget: &Budget) -> Attempt<Scalar> {
        fn values(argument: &Operand, with_empty: bool) -> Box<dyn Iterator<Item = &Scalar> + '_> {
            match argument {
                Operand::Array(array) if with_empty || !array.ends_empty() => Box::new(array.all()),
                Operand::Array(array) => Box::new(array.stored().iter()),
                Operand::Scalar(value) => Box::new(std::iter::once(value)),
                _ => Box::new(std::iter::once(&Scalar::Empty)),
            }
        }
        let with_empty = match &arguments[1] {
            Operand::Scalar(skips_empty) => !skips_empty.to_boolean()?,
            _ => false,
        };
        let separators = values(&arguments[0], false)
            .map(|it| self.text(it))
            .collect::<Attempt<Vec<_>>>()?;
        let (mut joined, mut count) = (String::new(), 0);
        for value in arguments[2..].iter().flat_map(|it| values(it, with_empty)) {
            budget.spend(1)?;
            let text = self.text(value)?;
            if with_empty || !text.is_empty() {
                if count > 0 {
                    joined += &separators[(count - 1) % separators.len()];
                }
                joined += &text;
                count += 1;
            }
            if joined.len() > 4 * LONGEST_TEXT {
                return Err(VALUE.into());
            }
        }
        Ok(joined.as_str().into())
    }
}
