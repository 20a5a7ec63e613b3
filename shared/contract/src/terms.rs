//! What a contract can say: its keys, as types.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_norway::Value;
use xldiff_snapshot::Calendar;

use crate::expression::Expression;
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
    pub(crate) tables: Vec<TableRules>,
    #[serde(default)]
    pub(crate) balances: Vec<Balance>,
    #[serde(default)]
    pub(crate) roll_forwards: Vec<RollForward>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct TableRules {
    /// What foreign keys and balances call it, if not by its sheet.
    pub name: Option<String>,
    pub sheet: Option<String>,
    /// The name of an Excel table, in place of sheet, header row and range.
    pub table: Option<String>,
    pub header_row: Option<Number<u32>>,
    #[serde(alias = "range")]
    pub data_range: Option<String>,
    /// The first text of the row under the table's last, such as `Total`.
    pub end_before: Option<String>,
    pub primary_key: Names,
    /// The columns of the first and the last day on which a row's key is valid.
    pub valid_from: Option<String>,
    pub valid_to: Option<String>,
    pub required_columns: Names,
    pub sensitive_columns: Names,
    pub not_null: Names,
    pub fields: BTreeMap<String, FieldRules>,
    pub foreign_keys: Vec<ForeignKey>,
    #[serde(deserialize_with = "row_rules")]
    pub row_rules: Vec<RowRule>,
    pub roll_forwards: Vec<RollForward>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RowRule {
    pub rule: Expression,
    pub name: Option<String>,
    #[serde(default)]
    pub tolerance: Tolerance,
}

/// In a table its lines are columns. Elsewhere they are ranges, names or labels.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RollForward {
    pub name: Option<String>,
    pub opening: String,
    #[serde(default)]
    pub plus: Names,
    #[serde(default)]
    pub minus: Names,
    pub closing: String,
    /// The columns that tell one account's rows from another's.
    #[serde(default)]
    pub by: Names,
    pub order_by: Option<String>,
    #[serde(default)]
    pub tolerance: Tolerance,
}

/// An amount of zero or more, in quotes or not.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Tolerance(pub f64);

impl TryFrom<Value> for Tolerance {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value
            .as_f64()
            .or_else(|| value.as_str()?.trim().parse().ok())
        {
            Some(amount @ 0.0..f64::INFINITY) => Ok(Self(amount)),
            _ => Err("a tolerance is a plain amount of zero or more, such as 0.005"),
        }
    }
}

impl RowRule {
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.rule.text)
    }
}

/// Text alone is a rule with no name and no tolerance.
fn row_rules<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<RowRule>, D::Error> {
    let rule = |item| {
        let item = match item {
            Value::String(_) => Value::Mapping([("rule".into(), item)].into_iter().collect()),
            other => other,
        };
        serde_norway::from_value(item).map_err(Error::custom)
    };
    items(deserializer)?.into_iter().map(rule).collect()
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct FieldRules {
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
pub(crate) enum Type {
    String,
    Number,
    Integer,
    Date,
    Boolean,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ForeignKey {
    pub column: String,
    pub references: ColumnOrRange,
    /// The column of the day on which the value must be valid there.
    pub as_of: Option<String>,
    #[serde(default)]
    pub nullable: Switch,
}

/// A column of a table, or a range.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct ColumnOrRange {
    pub sheet: Option<String>,
    pub table: Option<String>,
    pub column: Option<String>,
    pub range: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Balance {
    pub name: Option<String>,
    #[serde(deserialize_with = "sources")]
    pub left: Vec<ColumnOrRange>,
    #[serde(deserialize_with = "sources")]
    pub right: Vec<ColumnOrRange>,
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

impl ColumnOrRange {
    pub(crate) fn title(&self) -> String {
        [&self.table, &self.sheet, &self.column, &self.range]
            .into_iter()
            .flatten()
            .cloned()
            .collect::<Vec<_>>()
            .join(" ")
    }
}

/// Text alone is a range: `Summary!B9`.
fn sources<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<ColumnOrRange>, D::Error> {
    let source = |item| match item {
        Value::String(range) => Ok(ColumnOrRange {
            range: Some(range),
            ..ColumnOrRange::default()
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
pub(crate) fn bound(text: &str, calendar: Calendar) -> Option<f64> {
    let text = text.trim();
    xldiff_snapshot::Number::parse(text.as_bytes())
        .or_else(|| calendar.parse_serial(text))
        .map(xldiff_snapshot::Number::to_f64)
}
