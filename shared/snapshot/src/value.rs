//! What a cell holds, or what its formula gave.

use serde::{Deserialize, Serialize};

use crate::{Calendar, DateStyle, Number, date};

/// `T` is `&str` when a value is read, and [`crate::TextId`] when one is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Value<T> {
    /// A formula with no stored result.
    #[default]
    Empty,
    Number(Number),
    /// `format_id` is the workbook's own number for the format; it is never a change.
    Date {
        serial: Number,
        format_id: u32,
    },
    Time {
        serial: Number,
        format_id: u32,
    },
    Text(T),
    Boolean(bool),
    Error(T),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ValueType {
    Formula,
    Number,
    Date,
    Text,
    Boolean,
    Error,
}

impl Calendar {
    /// A date if the serial names a real day, a time if it is part of one, else a number.
    #[inline]
    pub fn value<T>(self, serial: Number, style: DateStyle, format_id: u32) -> Value<T> {
        let days = serial.to_f64();
        if style == DateStyle::Time && (0.0..1.0).contains(&days) {
            Value::Time { serial, format_id }
        } else if self.epoch(days).is_some() {
            Value::Date { serial, format_id }
        } else {
            Value::Number(serial)
        }
    }
}

impl<T> Value<T> {
    #[inline]
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Value<U> {
        match self {
            Value::Empty => Value::Empty,
            Value::Number(number) => Value::Number(number),
            Value::Date { serial, format_id } => Value::Date { serial, format_id },
            Value::Time { serial, format_id } => Value::Time { serial, format_id },
            Value::Text(text) => Value::Text(convert(text)),
            Value::Boolean(truth) => Value::Boolean(truth),
            Value::Error(text) => Value::Error(convert(text)),
        }
    }
}

impl<'a> Value<&'a str> {
    /// A number, or a date's serial.
    #[inline]
    pub fn number(self) -> Option<Number> {
        match self {
            Value::Number(serial) | Value::Date { serial, .. } | Value::Time { serial, .. } => {
                Some(serial)
            }
            _ => None,
        }
    }

    #[inline]
    pub fn text(self) -> Option<&'a str> {
        match self {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Whether it is a whole number that people would take for a year.
    pub fn is_year(self) -> bool {
        let is_year = |year: f64| (1950.0..=2100.0).contains(&year) && year.fract() == 0.0;
        matches!(self, Value::Number(number) if is_year(number.to_f64()))
    }

    /// The value without what its format adds: a date is its serial.
    #[inline]
    pub fn plain(self) -> Self {
        self.number().map_or(self, Value::Number)
    }

    pub fn value_type(self) -> Option<ValueType> {
        Some(match self {
            Value::Empty => return None,
            Value::Number(_) => ValueType::Number,
            Value::Date { .. } | Value::Time { .. } => ValueType::Date,
            Value::Text(_) => ValueType::Text,
            Value::Boolean(_) => ValueType::Boolean,
            Value::Error(_) => ValueType::Error,
        })
    }

    /// Appends the value as a snapshot spells it, before escaping.
    #[inline]
    pub fn write(self, calendar: Calendar, out: &mut String) {
        match self {
            Value::Empty => {}
            Value::Number(number) => number.write(out),
            Value::Date { serial, .. } => calendar.write_date(serial, out),
            Value::Time { serial, .. } => date::write_time(serial, out),
            Value::Text(text) | Value::Error(text) => out.push_str(text),
            Value::Boolean(truth) => out.push_str(if truth { "TRUE" } else { "FALSE" }),
        }
    }

    pub fn content(self, calendar: Calendar) -> String {
        let mut text = String::new();
        self.write(calendar, &mut text);
        text
    }
}
