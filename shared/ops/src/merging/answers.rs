//! How a person settles conflicts, as they type it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use xldiff_merge::{Choice, Choices, Conflict};
use xldiff_snapshot::Calendar;

use crate::{Error, ErrorKind};

#[derive(Clone, Copy, Debug, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Preference {
    Ours,
    Theirs,
}

#[derive(Clone, Debug, Default)]
pub struct Answers {
    /// By a conflict's id: `ours`, `theirs`, or what to type into its cell.
    pub by_id: BTreeMap<String, String>,
    /// For all other conflicts.
    pub preferred: Option<Preference>,
}

fn invalid(why: String) -> Error {
    ErrorKind::OptionFile("resolve").because(why)
}

impl Answers {
    pub fn parse(json: &str) -> Result<Self, Error> {
        let expected = |why| {
            invalid(format!(
                r#"{why}. It must be a JSON object such as {{"3f9a1c07d2": "theirs"}}"#
            ))
        };
        let answers: BTreeMap<String, Value> = serde_json::from_str(json).map_err(expected)?;
        let typed = |(id, answer): (String, Value)| match answer {
            Value::Null => Ok((id, String::new())),
            Value::String(text) => Ok((id, text)),
            Value::Bool(_) | Value::Number(_) => Ok((id, answer.to_string())),
            _ => Err(invalid(format!(
                r#"the answer to {id} must be "ours", "theirs" or one value"#
            ))),
        };
        Ok(Self {
            by_id: answers.into_iter().map(typed).collect::<Result<_, _>>()?,
            preferred: None,
        })
    }

    /// `conflicts` are those that there are before any answer.
    pub(super) fn choices(
        &self,
        conflicts: &[Conflict],
        calendar: Calendar,
    ) -> Result<Choices, Error> {
        let conflicts = BTreeMap::from_iter(conflicts.iter().map(|it| (&it.id, it)));
        let choice = |(id, typed): (&String, &String)| {
            let choice = choice(typed, conflicts.get(id).copied(), calendar);
            Ok((
                id.clone(),
                choice.map_err(|why| invalid(format!("{id}: {why}")))?,
            ))
        };
        Ok(Choices {
            by_id: self
                .by_id
                .iter()
                .map(choice)
                .collect::<Result<_, Error>>()?,
            preferred: self.preferred.map(|side| match side {
                Preference::Ours => Choice::Ours,
                Preference::Theirs => Choice::Theirs,
            }),
        })
    }

    /// An answer that settled nothing was meant for another merge, or is mistyped.
    pub(super) fn check_used(&self, open: &[Conflict], settled: &[Conflict]) -> Result<(), Error> {
        let known = BTreeMap::from_iter(settled.iter().chain(open).map(|it| (&it.id, it)));
        match self.by_id.keys().find(|id| !known.contains_key(id)) {
            Some(id) => Err(invalid(format!(
                "no conflict of this merge has the id {id:?}"
            ))),
            None => Ok(()),
        }
    }
}

/// Reads one answer, and says why it cannot settle the conflict if that is so.
pub fn choice(
    typed: &str,
    conflict: Option<&Conflict>,
    calendar: Calendar,
) -> Result<Choice, String> {
    let is_number = |side: &Option<String>| {
        side.as_ref()
            .is_some_and(|text| text.parse::<f64>().is_ok())
    };
    let (name, choice) = match typed.trim().to_lowercase().as_str() {
        "ours" => ("ours", Ok(Choice::Ours)),
        "theirs" => ("theirs", Ok(Choice::Theirs)),
        _ => {
            let replaces_number =
                conflict.is_some_and(|it| is_number(&it.ours) || is_number(&it.theirs));
            (
                "value",
                xldiff_impact::typed_content(typed, calendar, replaces_number).map(Choice::Value),
            )
        }
    };
    match conflict.filter(|it| !it.choices.contains(&name)) {
        Some(conflict) => Err(format!(
            "this conflict can be settled only by {}",
            conflict.choices.join(" or ")
        )),
        None => choice,
    }
}
