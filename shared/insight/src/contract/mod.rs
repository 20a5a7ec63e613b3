//! A contract: what a workbook's tables must be like, written in YAML.

mod rules;
mod sums;
mod table;
mod yaml;

use std::collections::BTreeMap;

use serde::Deserialize;

use yaml::{Names, Number, Switch};

/// Far more than any contract that a person writes.
const LARGEST: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
#[error("the contract is not valid: {0}")]
pub struct ContractError(String);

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
    tables: Vec<TableRules>,
    #[serde(default)]
    balances: Vec<Balance>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct TableRules {
    /// What foreign keys and balances call it, if not by its sheet.
    name: Option<String>,
    sheet: Option<String>,
    /// The name of an Excel table, in place of sheet, header row and range.
    table: Option<String>,
    header_row: Option<Number<u32>>,
    #[serde(alias = "range")]
    data_range: Option<String>,
    primary_key: Names,
    required_columns: Names,
    sensitive_columns: Names,
    not_null: Names,
    fields: BTreeMap<String, FieldRules>,
    foreign_keys: Vec<ForeignKey>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct FieldRules {
    #[serde(rename = "type")]
    kind: Option<Type>,
    allowed_values: Option<Vec<String>>,
    nullable: Option<Switch>,
    not_null: Switch,
    unique: Switch,
    sensitive: Switch,
    /// A number, or a date such as `2025-01-31`.
    min: Option<String>,
    max: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
enum Type {
    String,
    Number,
    Integer,
    Date,
    Boolean,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct ForeignKey {
    column: String,
    references: Source,
    #[serde(default)]
    nullable: Switch,
}

/// A column of a table, or a range.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Source {
    sheet: Option<String>,
    table: Option<String>,
    column: Option<String>,
    range: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Balance {
    name: Option<String>,
    #[serde(deserialize_with = "yaml::sources")]
    left: Vec<Source>,
    #[serde(deserialize_with = "yaml::sources")]
    right: Vec<Source>,
    #[serde(default)]
    tolerance: Number<f64>,
}

impl Contract {
    /// Takes the file's bytes, in UTF-8 or, with a byte-order mark, UTF-16.
    pub fn parse(bytes: &[u8]) -> Result<Self, ContractError> {
        if bytes.len() > LARGEST {
            return Err(ContractError(format!(
                "it is over the limit on contract size ({LARGEST} bytes)"
            )));
        }
        let text = xldiff_package::xml::to_text(bytes);
        if text.contains('\u{fffd}') {
            return Err(ContractError("it is not UTF-8; save it as that".to_owned()));
        }
        let contract: Self = yaml::read(&text).map_err(ContractError)?;
        contract
            .problem()
            .map_or(Ok(contract), |problem| Err(ContractError(problem)))
    }

    fn problem(&self) -> Option<String> {
        if self.tables.is_empty() && self.balances.is_empty() {
            return Some("it has no tables and no balances, so it would test nothing".to_owned());
        }
        let of_table = |(index, table): (usize, &TableRules)| {
            let bounds = table
                .fields
                .values()
                .flat_map(|field| [&field.min, &field.max])
                .flatten();
            let problem = match (&table.sheet, &table.table, &table.data_range) {
                (None, None, _) => "it needs a sheet or a table".to_owned(),
                _ if table.header_row == Some(Number(0)) => "rows count from 1".to_owned(),
                (.., Some(range)) if range.trim().parse::<xldiff_formula::Range>().is_err() => {
                    format!("{range:?} is not a range such as A2:F500 or A:F")
                }
                _ => format!(
                    "{:?} is neither a number nor a date such as 2025-01-31",
                    bounds
                        .into_iter()
                        .find(|bound| rules::bound(bound, Default::default()).is_none())?
                ),
            };
            Some(format!("tables[{index}]: {problem}"))
        };
        let empty_side = self.balances.iter().position(|balance| {
            balance.left.is_empty()
                || balance.right.is_empty()
                || !(0.0..f64::INFINITY).contains(&balance.tolerance.0)
        });
        let of_balance = |index| {
            format!(
                "balances[{index}]: it needs something on each side, and a tolerance of zero or more"
            )
        };
        let in_tables = self.tables.iter().enumerate().find_map(of_table);
        in_tables.or(empty_side.map(of_balance))
    }
}
