//! Values as Excel displays them, in the en-US locale.

use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use crate::{Calendar, FormatId, Number, Snapshot, Value};

/// A snapshot's number formats, each parsed once.
pub struct Formatter {
    formats: Vec<Option<NumberFormat>>,
    options: FormatOptions,
}

/// Excel shows nothing for an empty section, as in `0;-0;;@`, where ssfmt would show the number.
fn with_blanks(code: &str) -> String {
    let (mut quoted, mut escaped) = (false, false);
    let is_separator = |c: char| {
        let is_plain = !std::mem::take(&mut escaped);
        quoted ^= is_plain && c == '"';
        escaped = is_plain && !quoted && "\\_*".contains(c);
        is_plain && !quoted && c == ';'
    };
    let sections = code
        .split(is_separator)
        .map(|section| if section.is_empty() { "\"\"" } else { section });
    Vec::from_iter(sections).join(";")
}

/// Excel takes codes of up to 255 characters. A far longer or broken one shows as General.
fn parse(code: &str) -> Option<NumberFormat> {
    (code.len() <= 1024).then(|| NumberFormat::parse(&with_blanks(code)).ok())?
}

impl Formatter {
    pub fn new(snapshot: &Snapshot) -> Self {
        let date_system = match snapshot.calendar {
            Calendar::From1900 => DateSystem::Date1900,
            Calendar::From1904 => DateSystem::Date1904,
        };
        Self {
            formats: snapshot
                .formats
                .iter()
                .map(|format| parse(&format.number))
                .collect(),
            options: FormatOptions {
                date_system,
                ..FormatOptions::default()
            },
        }
    }

    /// A number in a format of its own, which is taken for no date.
    pub fn display_number(code: &str, number: f64) -> String {
        let formatter = Self {
            formats: vec![parse(code)],
            options: FormatOptions::default(),
        };
        formatter.display(
            Number::from_f64(number)
                .map(Value::Number)
                .unwrap_or_default(),
            FormatId::DEFAULT,
        )
    }

    /// The text of a cell that is wide enough, without the spaces that only line digits up.
    pub fn display(&self, value: Value<&str>, format: FormatId) -> String {
        /// Past this, ssfmt's integer arithmetic overflows.
        const LARGEST: f64 = 1e15;
        let format = self.formats.get(format.0 as usize).and_then(Option::as_ref);
        match (value.plain(), format) {
            (Value::Number(number), Some(format)) if number.to_f64().abs() < LARGEST => format
                .format(number.to_f64(), &self.options)
                .trim()
                .to_owned(),
            (Value::Text(text), Some(format)) => match format.format_text(text, &self.options) {
                shown if shown.trim() == text.trim() => text.to_owned(),
                shown => shown,
            },
            (value, _) => value.content(Calendar::default()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Provenance;

    #[test]
    fn an_empty_section_shows_nothing() {
        for (code, shown) in [
            (";;;", ["", "", ""]),
            ("0;-0;;@", ["56", "-3", ""]),
            ("0;", ["56", "", "0"]),
            ("0\";;\"", ["56;;", "-3;;", "0;;"]),
        ] {
            let mut snapshot = Snapshot::new(Provenance::default());
            snapshot.formats[0].number = code.to_owned();
            let display = |number| {
                Formatter::new(&snapshot).display(
                    Value::Number(Number::from_f64(number).unwrap()),
                    FormatId::DEFAULT,
                )
            };
            assert_eq!([56.0, -3.0, 0.0].map(display), shown, "{code}");
        }
    }
}
