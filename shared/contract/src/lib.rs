//! A contract: what a workbook's tables must be like, written in YAML.
//!
//! A row rule is calculated as a what-if, in the sheet's last columns. It then has all of Excel's functions, and the
//! workbook's names and tables, with no second evaluator.

mod dated;
mod drafts;
mod expression;
mod roll_forwards;
mod rows;
mod rules;
mod sums;
mod table;
mod template;
mod terms;
mod tester;
mod trial;
mod yaml;

pub use drafts::{Draft, Drafts, draft_rules};
pub use template::{InputCells, Template};
pub use terms::Contract;
use terms::TableRules;
pub use trial::Trial;
use yaml::Number;
pub use yaml::read as read_yaml;

/// Far more than any contract that a person writes.
const MAX_BYTES: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
#[error("the contract is not valid: {0}")]
pub struct ContractError(String);

impl Contract {
    /// Takes the file's bytes, in UTF-8 or, with a byte-order mark, UTF-16.
    pub fn parse(bytes: &[u8]) -> Result<Self, ContractError> {
        if bytes.len() > MAX_BYTES {
            return Err(ContractError(format!(
                "it is over the limit on contract size ({MAX_BYTES} bytes)"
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
        if self.tables.is_empty() && self.balances.is_empty() && self.roll_forwards.is_empty() {
            return Some(
                "it has no tables, balances or roll_forwards, so it would test nothing".to_owned(),
            );
        }
        let needs_table =
            |roll: &terms::RollForward| !roll.by.0.is_empty() || roll.order_by.is_some();
        if let Some(index) = self.roll_forwards.iter().position(needs_table) {
            return Some(format!(
                "roll_forwards[{index}]: only one in a table can have by or order_by"
            ));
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
                _ if table.valid_from.is_some() != table.valid_to.is_some() => {
                    "it needs both valid_from and valid_to, or neither".to_owned()
                }
                (.., Some(range)) if range.trim().parse::<xldiff_formula::Range>().is_err() => {
                    format!("{range:?} is not a range such as A2:F500 or A:F")
                }
                _ => format!(
                    "{:?} is neither a number nor a date such as 2025-01-31",
                    bounds
                        .into_iter()
                        .find(|bound| terms::bound(bound, Default::default()).is_none())?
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
