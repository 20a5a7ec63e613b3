//! The columns and ranges that a contract refers to from outside their tables, and sums that must balance.

use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::{Reading, Value, folded};

use crate::table::{Table, filled};
use crate::terms::{Balance, ColumnOrRange, TableRules};
use crate::tester::{ROUNDING, Tester, sides};
use crate::yaml::Names;
use xldiff_check::{Fault, Rule};
use xldiff_layout::locate;

/// The cells of a column or a range that hold something.
pub(crate) struct Found<'a> {
    pub sheet: usize,
    pub cells: Vec<(CellRef, Value<&'a str>)>,
}

impl<'a> Tester<'a> {
    /// The contract's table that a source means, or else a plain one on its sheet.
    pub(crate) fn rules_for(&self, source: &ColumnOrRange) -> TableRules {
        let same = |a: &Option<String>, b: &Option<String>| {
            a.as_ref()
                .zip(b.as_ref())
                .is_some_and(|(a, b)| folded(a) == folded(b))
        };
        let meant = self
            .contract
            .tables
            .iter()
            .filter(|rules| match source.table {
                Some(_) => same(&rules.name, &source.table) || same(&rules.table, &source.table),
                None => same(&rules.sheet, &source.sheet),
            });
        let has_column = |rules: &&TableRules| {
            source.column.as_ref().is_some_and(|name| {
                Table::find(self.snapshot, rules).is_ok_and(|table| table.column(name).is_ok())
            })
        };
        let fitting = meant.clone().filter(has_column);
        fitting
            .min_by_key(|rules| rules.valid_from.is_none())
            .or(meant.clone().next())
            .cloned()
            .unwrap_or_else(|| TableRules {
                sheet: source.sheet.clone(),
                table: source.table.clone(),
                required_columns: Names(source.column.iter().cloned().collect()),
                ..TableRules::default()
            })
    }

    pub(crate) fn source(&self, source: &ColumnOrRange) -> Result<Found<'a>, String> {
        let found = match (&source.range, &source.column) {
            (Some(range), None) => {
                let text = source.sheet.as_ref().map_or_else(
                    || range.clone(),
                    |sheet| format!("{}{range}", xldiff_formula::Prefix::sheet(sheet)),
                );
                let (sheet, range): (usize, Range) =
                    locate(self.snapshot, &text).map_err(|error| error.to_string())?;
                let cells = self.snapshot.sheets[sheet].cells.within(range);
                Found {
                    sheet,
                    cells: cells
                        .filter_map(|cell| Some((cell.at, filled(cell.value)?)))
                        .collect(),
                }
            }
            (None, Some(name)) => {
                let table = Table::find(self.snapshot, &self.rules_for(source))?;
                Found {
                    sheet: table.sheet,
                    cells: table
                        .values(table.column(name)?)
                        .filter_map(|(at, value)| Some((at, value?)))
                        .collect(),
                }
            }
            _ => return Err("it needs a column or a range, and not both".to_owned()),
        };
        if found.cells.is_empty() {
            Err(format!("{} holds nothing", source.title()))
        } else {
            Ok(found)
        }
    }

    pub(crate) fn balance(&mut self, number: usize, balance: &Balance) {
        let title = balance
            .name
            .clone()
            .unwrap_or_else(|| format!("balance {number}"));
        let (mut sums, mut size, mut is_sensitive) = ([0.0; 2], 0.0, false);
        for (side, source) in [&balance.left, &balance.right]
            .into_iter()
            .enumerate()
            .flat_map(|(side, all)| all.iter().map(move |source| (side, source)))
        {
            let found = match self.source(source) {
                Ok(found) => found,
                Err(problem) => return self.misfit(&title, &problem),
            };
            let is_unsound = |value: Value<&str>| {
                matches!(value, Value::Empty | Value::Error(_))
                    || value
                        .text()
                        .is_some_and(|text| Reading::of_amount(text).is_some())
            };
            if let Some((at, _)) = found.cells.iter().find(|(_, value)| is_unsound(*value)) {
                let problem = "it cannot be summed: this is an error, a number stored as text, \
                               or a formula with no stored result";
                return self.faults.push(Fault::at(
                    Rule::Balance,
                    (found.sheet, *at),
                    format!("{title}: {problem}"),
                ));
            }
            let amounts: Vec<f64> = found
                .cells
                .iter()
                .filter_map(|(_, value)| Some(value.number()?.to_f64()))
                .collect();
            if amounts.is_empty() {
                return self.misfit(&title, &format!("{} holds no numbers", source.title()));
            }
            sums[side] += amounts.iter().sum::<f64>();
            size += amounts.iter().map(|amount| amount.abs()).sum::<f64>();
            is_sensitive |= found.cells.iter().any(|(at, _)| {
                self.sensitive
                    .contains(&(found.sheet, at.line(Axis::Column)))
            });
        }
        if (sums[0] - sums[1]).abs() > balance.tolerance.0 + ROUNDING * size {
            let problem = if is_sensitive {
                "the two sides differ".to_owned()
            } else {
                sides(&sums.map(Into::into))
            };
            self.unplaced(Rule::Balance, &title, &problem);
        }
    }
}
