//! What a contract can say: its keys, as types.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_norway::Value;
use xldiff_snapshot::Calendar;

use crate::yaml::{Names, Number, Switch, items};

/// A key that is not known is refused, since a misspelt rule would otherwise always pass.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contract {
    /// For people: these are not tested.
    #[serde(default, rename = "workbook")]
    _workbook: Option<String>,
    #[serde(default, rename = "owner")]
    _owner: Option<String>,
    #[serde(default, rename = "description")]
    _description: Option<String>,
    #[serde(default)]
    pub(super) tables: Vec<TableRules>,
    #[serde(default)]
    pub(super) balances: Vec<Balance>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct TableRules {
    /// What foreign keys and balances call it, if not by its sheet.
    pub name: Option<String>,
    pub sheet: Option<String>,
    /// The name of an Excel table, in place of sheet, header row and range.
    pub table: Option<String>,
    pub header_row: Option<Number<u32>>,
    #[serde(alias = "range")]
    pub data_range: Option<String>,
    pub primary_key: Names,
    pub required_columns: Names,
    pub sensitive_columns: Names,
    pub not_null: Names,
    pub fields: BTreeMap<String, FieldRules>,
    pub foreign_keys: Vec<ForeignKey>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct FieldRules {
    #[serde(rename = "type")]
    pub kind: Option<Type>,
    pub allowed_values: Option<Vec<String>>,
    pub nullable: Option<Switch>,
    pub not_null: Switch,
    pub unique: Switch,
    pub sensitive: Switch,
    /// A number, or a date such as `2025-01-31`.
    pub min: Option<String>,
    pub max: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(super) enum Type {
    String,
    Number,
    Integer,
    Date,
    Boolean,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ForeignKey {
    pub column: String,
    pub references: Source,
    #[serde(default)]
    pub nullable: Switch,
}

/// A column of a table, or a range.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Source {
    pub sheet: Option<String>,
    pub table: Option<String>,
    pub column: Option<String>,
    pub range: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Balance {
    pub name: Option<String>,
    #[serde(deserialize_with = "sources")]
    pub left: Vec<Source>,
    #[serde(deserialize_with = "sources")]
    pub right: Vec<Source>,
    #[serde(default)]
    pub tolerance: Number<f64>,
}

impl TryFrom<String> for Type {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match &*text.trim().to_lowercase() {
            "string" | "text" => Ok(Self::String),
            "number" => Ok(Self::Number),
            "integer" => Ok(Self::Integer),
            "date" => Ok(Self::Date),
            "boolean" => Ok(Self::Boolean),
            _ => Err(format!(
                "the type {text:?} is none of string, number, integer, date and boolean"
            )),
        }
    }
}

impl Source {
    pub(super) fn title(&self) -> String {
        [&self.table, &self.sheet, &self.column, &self.range]
            .into_iter()
            .flatten()
            .cloned()
            .collect::<Vec<_>>()
            .join(" ")
    }
}

/// Text alone is a range: `Summary!B9`.
fn sources<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Source>, D::Error> {
    let source = |item| match item {
        Value::String(range) => Ok(Source {
            range: Some(range),
            ..Source::default()
        }),
        mut item => {
            // A sheet or a column may be named after a year.
            for value in item
                .as_mapping_mut()
                .into_iter()
                .flat_map(|keys| keys.values_mut())
            {
                if let Value::Number(year) = value {
                    *value = Value::String(year.to_string());
                }
            }
            serde_norway::from_value(item).map_err(Error::custom)
        }
    };
    items(deserializer)?.into_iter().map(source).collect()
}

/// A `min` or a `max`: a number, or a date's serial.
pub(super) fn bound(text: &str, calendar: Calendar) -> Option<f64> {
    let text = text.trim();
    xldiff_snapshot::Number::parse(text.as_bytes())
        .or_else(|| calendar.parse_serial(text))
        .map(xldiff_snapshot::Number::to_f64)
}
