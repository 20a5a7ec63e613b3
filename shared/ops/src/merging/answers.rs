//! How a person settles conflicts, as they type it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use xldiff_merge::Choice;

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

pub(super) fn invalid(why: String) -> Error {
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

    pub(super) fn for_merge(&self) -> xldiff_merge::Answers {
        xldiff_merge::Answers {
            by_id: self.by_id.clone(),
            preferred: self.preferred.map(|side| match side {
                Preference::Ours => Choice::Ours,
                Preference::Theirs => Choice::Theirs,
            }),
        }
    }
}
