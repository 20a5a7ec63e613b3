//! The settings of one workbook.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};
use xldiff_check::Choices;
use xldiff_diff::Category;
use xldiff_history::approval::ApprovalRule;

use xldiff_contract::read_yaml;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(pub(crate) String);

/// A place is an address, a defined name or a label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The pattern of the workbooks that they are for. Only a settings file needs it.
    pub(crate) path: String,
    pub(crate) outputs: Vec<Output>,
    pub(crate) checks: Vec<String>,
    pub keys: Vec<String>,
    pub(crate) ignore: Ignored,
    pub sensitive: Vec<String>,
    /// The cells that may be shown although they are calculated from sensitive ones.
    pub public: Vec<String>,
    /// A path from the settings file's folder.
    pub contract: Option<String>,
    pub fail_on: Vec<String>,
    #[serde(skip_serializing_if = "Choices::is_empty")]
    pub findings: Choices,
    /// This is the person or team who answers for the workbook.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approvals: Option<ApprovalRule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Output {
    pub cell: String,
    /// Without one, the output is only shown.
    #[serde(default, deserialize_with = "tolerance")]
    pub tolerance: Option<Tolerance>,
}

/// A key that was left empty is a slip, which would let the output move by any amount.
fn tolerance<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Tolerance>, D::Error> {
    let text = Some(String::deserialize(deserializer)?).filter(|text| text != "null");
    text.map(Tolerance::try_from)
        .transpose()
        .map_err(serde::de::Error::custom)
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Ignored {
    pub sheets: Vec<String>,
    pub ranges: Vec<String>,
    pub categories: Vec<Category>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) enum Tolerance {
    Amount(f64),
    /// Of the old value.
    Percent(f64),
}

impl Tolerance {
    pub fn around(self, old: f64) -> f64 {
        match self {
            Self::Amount(amount) => amount,
            Self::Percent(percent) => old.abs() * percent / 100.0,
        }
    }
}

impl TryFrom<String> for Tolerance {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let percent = text.trim().strip_suffix('%');
        match percent.unwrap_or(&text).trim().parse::<f64>() {
            Ok(number @ 0.0..f64::INFINITY) if percent.is_some() => Ok(Self::Percent(number)),
            Ok(number @ 0.0..f64::INFINITY) => Ok(Self::Amount(number)),
            _ => Err(format!(
                "a tolerance is an amount such as 1500 or a part such as 2.5%, not {text:?}"
            )),
        }
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Amount(amount) => write!(f, "{amount}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

impl From<Tolerance> for String {
    fn from(tolerance: Tolerance) -> Self {
        tolerance.to_string()
    }
}

impl Settings {
    /// YAML, or JSON, in the shape of one entry of a settings file.
    pub fn parse(text: &str) -> Result<Self, SettingsError> {
        read_yaml(text).map_err(|why| SettingsError(format!("the settings are not valid: {why}")))
    }

    /// Adds those of a later entry. Its contract, owner and approvals take the place of earlier ones.
    pub(crate) fn extend(&mut self, later: Self) {
        let Self {
            path: _,
            outputs,
            checks,
            keys,
            ignore,
            sensitive,
            public,
            contract,
            fail_on,
            findings,
            owner,
            approvals,
        } = later;
        self.outputs.extend(outputs);
        self.checks.extend(checks);
        self.keys.extend(keys);
        self.ignore.sheets.extend(ignore.sheets);
        self.ignore.ranges.extend(ignore.ranges);
        self.ignore.categories.extend(ignore.categories);
        self.sensitive.extend(sensitive);
        self.public.extend(public);
        self.contract = contract.or(self.contract.take());
        self.fail_on.extend(fail_on);
        self.findings.extend(findings);
        self.owner = owner.or(self.owner.take());
        self.approvals = approvals.or(self.approvals.take());
    }

    /// Without a tolerance, any change to an input would pass as routine.
    pub fn allows_routine(&self) -> bool {
        self.approvals.as_ref().is_some_and(|it| it.routine)
            && self.outputs.iter().any(|it| it.tolerance.is_some())
    }

    /// Gives these settings without what refers to the folder of their file.
    pub fn portable(self) -> Self {
        Self {
            path: String::new(),
            contract: None,
            ..self
        }
    }

    pub fn has_secrets(&self) -> bool {
        !self.sensitive.is_empty()
    }

    pub fn only_sensitive(&self) -> Self {
        Self {
            sensitive: self.sensitive.clone(),
            ..Self::default()
        }
    }

    pub fn only_secrets_and_keys(&self) -> Self {
        Self {
            public: self.public.clone(),
            keys: self.keys.clone(),
            ..self.only_sensitive()
        }
    }

    /// Every place but the sensitive ones, which follow their cells by another rule.
    pub fn places_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let outputs = self.outputs.iter_mut().map(|output| &mut output.cell);
        outputs
            .chain(&mut self.checks)
            .chain(&mut self.ignore.ranges)
            .chain(&mut self.public)
    }
}
