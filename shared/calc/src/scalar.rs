//! One value, and Excel's rules for comparing it and turning it into text.

use std::cmp::Ordering;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use xldiff_formula::ERRORS;
use xldiff_snapshot::{Number, Value};

pub(crate) const CALC: &str = "#CALC!";
pub(crate) const DIV_0: &str = "#DIV/0!";
pub(crate) const NA: &str = "#N/A";
pub(crate) const NAME: &str = "#NAME?";
pub(crate) const NULL: &str = "#NULL!";
pub(crate) const NUM: &str = "#NUM!";
pub(crate) const REF: &str = "#REF!";
pub(crate) const SPILL: &str = "#SPILL!";
pub(crate) const VALUE: &str = "#VALUE!";

/// In characters. Excel gives `#VALUE!` for a longer text.
pub(crate) const LONGEST_TEXT: usize = 32_767;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Scalar {
    #[default]
    Empty,
    /// Always finite. A date is its serial.
    Number(f64),
    Text(Arc<str>),
    Boolean(bool),
    /// Such as `#DIV/0!`.
    Error(&'static str),
}

impl From<Value<&str>> for Scalar {
    #[inline]
    fn from(value: Value<&str>) -> Self {
        match value {
            Value::Empty => Self::Empty,
            Value::Number(serial) | Value::Date { serial, .. } | Value::Time { serial, .. } => {
                Self::Number(serial.to_f64())
            }
            Value::Text(text) => Self::Text(text.into()),
            Value::Boolean(truth) => Self::Boolean(truth),
            Value::Error(error) => Self::Error(
                ERRORS
                    .into_iter()
                    .find(|it| *it == error)
                    .unwrap_or("#UNKNOWN!"),
            ),
        }
    }
}

/// An infinity or a NaN is `#NUM!`.
impl From<f64> for Scalar {
    #[inline]
    fn from(number: f64) -> Self {
        match number.is_finite() {
            // Adding zero takes the sign off a negative zero.
            true => Self::Number(number + 0.0),
            false => Self::Error(NUM),
        }
    }
}

impl From<&str> for Scalar {
    fn from(text: &str) -> Self {
        match text.len() > LONGEST_TEXT && text.chars().count() > LONGEST_TEXT {
            true => Self::Error(VALUE),
            false => Self::Text(text.into()),
        }
    }
}

/// A number has the 15 digits that a snapshot holds, and an error is its text.
impl Serialize for Scalar {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Empty => serializer.serialize_none(),
            Self::Number(number) => serializer.serialize_f64(to_15_digits(*number)),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Boolean(truth) => serializer.serialize_bool(*truth),
            Self::Error(error) => serializer.serialize_str(error),
        }
    }
}

impl Scalar {
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }

    /// The value as a snapshot would hold it, for display.
    pub fn to_value(&self) -> Value<&str> {
        match self {
            Self::Empty => Value::Empty,
            Self::Number(number) => Value::Number(Number::from_f64(*number).unwrap_or_default()),
            Self::Text(text) => Value::Text(text),
            Self::Boolean(truth) => Value::Boolean(*truth),
            Self::Error(error) => Value::Error(error),
        }
    }

    /// As `&` spells it. `Err` holds the error that it is.
    pub(crate) fn to_text(&self) -> Result<Arc<str>, &'static str> {
        Ok(match self {
            Self::Empty => "".into(),
            Self::Number(number) => number_text(*number).into(),
            Self::Text(text) => Arc::clone(text),
            Self::Boolean(truth) => if *truth { "TRUE" } else { "FALSE" }.into(),
            Self::Error(error) => return Err(error),
        })
    }

    /// As `IF` reads it.
    pub(crate) fn to_boolean(&self) -> Result<bool, &'static str> {
        match self {
            Self::Empty => Ok(false),
            Self::Number(number) => Ok(*number != 0.0),
            Self::Boolean(truth) => Ok(*truth),
            Self::Text(text) if text.eq_ignore_ascii_case("TRUE") => Ok(true),
            Self::Text(text) if text.eq_ignore_ascii_case("FALSE") => Ok(false),
            Self::Text(_) => Err(VALUE),
            Self::Error(error) => Err(error),
        }
    }

    /// Whether two values are of one kind and equal, as an exact lookup wants them.
    #[inline]
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => compare_numbers(*a, *b).is_eq(),
            (Self::Text(a), Self::Text(b)) => is_same_text(a, b),
            _ => self == other,
        }
    }

    /// As `SORT` orders two values: errors come after truth values, and empty cells last in either direction.
    pub fn sort_order(&self, other: &Self, is_descending: bool) -> Ordering {
        let rank = |it: &Self| {
            [NULL, DIV_0, VALUE, REF, NAME, NUM, NA]
                .iter()
                .position(|error| *it == Self::Error(error))
        };
        let as_error = |it: &Self| (matches!(it, Self::Error(_)), rank(it));
        let order = self
            .compare(other)
            .unwrap_or_else(|_| as_error(self).cmp(&as_error(other)));
        let by_emptiness = (*self == Self::Empty).cmp(&(*other == Self::Empty));
        by_emptiness.then(if is_descending {
            order.reverse()
        } else {
            order
        })
    }

    /// As `<` and `=` order two values: numbers, then text in any letter case, then booleans. An
    /// empty cell is the zero of the other's kind.
    pub(crate) fn compare(&self, other: &Self) -> Result<Ordering, &'static str> {
        Ok(match (self, other) {
            (Self::Error(error), _) | (_, Self::Error(error)) => return Err(error),
            (Self::Number(a), Self::Number(b)) => compare_numbers(*a, *b),
            (Self::Text(a), Self::Text(b)) => compare_texts(a, b),
            (Self::Boolean(a), Self::Boolean(b)) => a.cmp(b),
            (Self::Empty, Self::Empty) => Ordering::Equal,
            (Self::Empty, Self::Number(b)) => compare_numbers(0.0, *b),
            (Self::Empty, Self::Text(b)) => compare_texts("", b),
            (Self::Empty, Self::Boolean(b)) => false.cmp(b),
            (_, Self::Empty) => other.compare(self)?.reverse(),
            (Self::Number(_), _) | (_, Self::Boolean(_)) => Ordering::Less,
            _ => Ordering::Greater,
        })
    }
}

pub(crate) fn to_15_digits(number: f64) -> f64 {
    Number::from_f64(number).map_or(number, Number::to_f64)
}

/// Excel compares the first 15 digits.
fn compare_numbers(a: f64, b: f64) -> Ordering {
    let is_close = a != b && (a - b).abs() <= 1e-14 * a.abs();
    match is_close {
        true => to_15_digits(a).total_cmp(&to_15_digits(b)),
        false => a.partial_cmp(&b).unwrap_or(Ordering::Equal),
    }
}

#[inline]
pub(crate) fn is_same_text(a: &str, b: &str) -> bool {
    let (x, y, mut at) = (a.as_bytes(), b.as_bytes(), 0);
    while at < x.len() && at < y.len() {
        if x[at] != y[at] && !x[at].eq_ignore_ascii_case(&y[at]) {
            return !(x[at].is_ascii() && y[at].is_ascii()) && a.to_lowercase() == b.to_lowercase();
        }
        at += 1;
    }
    x.len() == y.len()
}

/// The text in the plain letters with which its own letters sort: `emile` for `Émile`.
fn without_accents(text: &str) -> String {
    let mut plain = String::new();
    for letter in text.to_lowercase().nfd().filter(|&c| !is_combining_mark(c)) {
        match letter {
            'ß' => plain += "ss",
            'æ' => plain += "ae",
            'œ' => plain += "oe",
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' | 'ð' => plain.push('d'),
            other => plain.push(other),
        }
    }
    plain
}

/// Signs come before digits, and digits before letters. Accents, hyphens and apostrophes only break a tie.
fn compare_texts(a: &str, b: &str) -> Ordering {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().flat_map(char::to_lowercase)
    }
    fn sorting(text: &str) -> impl Iterator<Item = (bool, char)> {
        let weighty = text.chars().filter(|c| !matches!(c, '-' | '\''));
        weighty.map(|c| (c.is_alphanumeric(), c.to_ascii_lowercase()))
    }
    if a.eq_ignore_ascii_case(b) {
        return Ordering::Equal;
    }
    let by_letters = match a.is_ascii() && b.is_ascii() {
        true => sorting(a).cmp(sorting(b)),
        false => sorting(&without_accents(a)).cmp(sorting(&without_accents(b))),
    };
    by_letters.then_with(|| {
        letters(a)
            .count()
            .cmp(&letters(b).count())
            .then_with(|| letters(a).cmp(letters(b)))
    })
}

/// Up to 15 digits, with an exponent where the plain form would take more than 20 characters.
fn number_text(number: f64) -> String {
    const LONGEST_PLAIN: usize = 20;
    let plain = Number::from_f64(number).unwrap_or_default().to_string();
    if plain.trim_start_matches('-').len() <= LONGEST_PLAIN {
        return plain;
    }
    let scientific = format!("{:E}", to_15_digits(number));
    let (digits, exponent) = scientific.split_once('E').unwrap_or((&scientific, "0"));
    format!("{digits}E{:+03}", exponent.parse::<i32>().unwrap_or(0))
}
