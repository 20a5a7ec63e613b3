//! What a team has decided about findings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Finding, Rule, Severity};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Choices {
    rules: BTreeMap<Rule, Level>,
    /// Each finding's id comes with the reason why it may stay.
    accept: BTreeMap<String, Reason>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Level {
    Error,
    Warning,
    Note,
    Off,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Option<String>")]
struct Reason(String);

impl TryFrom<Option<String>> for Reason {
    type Error = &'static str;

    fn try_from(text: Option<String>) -> Result<Self, Self::Error> {
        text.filter(|it| !it.trim().is_empty())
            .map(Self)
            .ok_or("an accepted finding needs a reason")
    }
}

impl Choices {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The later choice for a rule takes the place of the earlier.
    pub fn extend(&mut self, later: Self) {
        self.rules.extend(later.rules);
        self.accept.extend(later.accept);
    }

    /// Gives `None` if the rule is off.
    pub(crate) fn severity(&self, rule: Rule, is_minor: bool) -> Option<Severity> {
        match self.rules.get(&rule) {
            Some(Level::Off) => None,
            Some(Level::Error) => Some(Severity::Error),
            Some(Level::Warning) => Some(Severity::Warning),
            Some(Level::Note) => Some(Severity::Note),
            None if is_minor => Some(Severity::Note),
            None => Some(rule.severity()),
        }
    }

    pub(crate) fn accepts(&self, finding: &Finding) -> bool {
        finding
            .context
            .id
            .as_ref()
            .is_some_and(|id| self.accept.contains_key(id))
    }
}
