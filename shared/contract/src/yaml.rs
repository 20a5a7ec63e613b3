//! YAML as people type and paste it.

use std::str::FromStr;

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_norway::Value;

pub fn read<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let lines: Vec<String> = text.lines().map(unpasted).collect();
    let text = lines.join("\n");
    // Only this first reading refuses a repeated key, which would drop a rule.
    if let Err(error) = serde_norway::from_str::<Value>(&text) {
        let has_tab = |line: &String| line.trim_start_matches(' ').starts_with('\t');
        let number = error.location().map_or(0, |place| place.line());
        return Err(
            match lines.get(number.wrapping_sub(1)).is_some_and(has_tab) {
                true => format!("line {number} is indented with a tab; YAML takes only spaces"),
                false => error.to_string(),
            },
        );
    }
    serde_norway::from_str(&text).map_err(|error| error.to_string())
}

/// Text that is pasted from a web page has no-break spaces where YAML needs plain ones.
fn unpasted(line: &str) -> String {
    let mut plain = String::new();
    for c in line.chars() {
        let is_syntax = plain.is_empty() || plain.ends_with([' ', ':', '-', ',', '[', '{']);
        plain.push(if c == '\u{a0}' && is_syntax { ' ' } else { c });
    }
    plain.trim_end().to_owned()
}

/// A number may be written in quotes or without them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Number<T>(pub T);

impl<'de, T: FromStr> Deserialize<'de> for Number<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let refusal = |_| Error::custom(format!("expected a plain number, not {text:?}"));
        text.trim().parse().map(Self).map_err(refusal)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Switch(pub bool);

impl TryFrom<String> for Switch {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match &*text.trim().to_lowercase() {
            "true" | "yes" => Ok(Self(true)),
            "false" | "no" => Ok(Self(false)),
            _ => Err(format!("expected true or false, not {text:?}")),
        }
    }
}

/// A key that takes columns takes one name as well as a list of names.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names(pub Vec<String>);

/// Reads a list. A list of one item may be written without its brackets.
pub(crate) fn items<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Value>, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::Sequence(items) => items,
        item => vec![item],
    })
}

impl<'de> Deserialize<'de> for Names {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = |item| match item {
            Value::String(name) => Ok(name),
            Value::Number(year) => Ok(year.to_string()),
            _ => Err(Error::custom(
                "expected the name of a column, or a list of names",
            )),
        };
        items(deserializer)?
            .into_iter()
            .map(name)
            .collect::<Result<_, _>>()
            .map(Names)
    }
}
