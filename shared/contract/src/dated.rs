//! Keys that are valid between two dates, both included: a price list, or who was in which team.

use std::collections::{BTreeMap, HashMap};

use xldiff_formula::CellRef;
use xldiff_snapshot::Row;

use crate::table::Table;
use crate::terms::{ForeignKey, TableRules};
use crate::tester::Tester;
use xldiff_check::{Fault, Rule};

/// In whole days. An empty cell leaves that end open.
#[derive(Clone, Copy)]
struct Term {
    from: f64,
    to: f64,
}

impl<'a> Tester<'a> {
    /// `Err` has the column whose cell is wrong, and the reason.
    fn term(
        &self,
        table: &Table<'a>,
        row: &Row<'a>,
        [from, to]: [u32; 2],
    ) -> Result<Term, (u32, &'static str)> {
        let day = |col: u32, open: f64| match table.value(row, col) {
            Some(value) => self
                .moment(value)
                .map(f64::floor)
                .ok_or((col, "this is not a date")),
            None => Ok(open),
        };
        let term = Term {
            from: day(from, f64::NEG_INFINITY)?,
            to: day(to, f64::INFINITY)?,
        };
        if term.to < term.from {
            return Err((to, "it ends before it starts"));
        }
        Ok(term)
    }

    /// A key may stand in several rows, if no day is in two of them.
    pub(crate) fn dated_key(&mut self, rules: &TableRules, table: &Table<'a>) {
        let names = &rules.primary_key.0;
        let (Ok(columns), Some(Ok(dates))) = (table.columns(names), date_columns(rules, table))
        else {
            return;
        };
        let mut problems = Vec::new();
        let mut terms: BTreeMap<Vec<String>, Vec<(Term, u32)>> = BTreeMap::new();
        for row in &table.rows {
            let key = columns
                .iter()
                .map(|&col| Some(self.key(table.value(row, col)?)));
            match (key.collect(), self.term(table, row, dates)) {
                (None, _) => problems.push((row.number, columns[0], "the key is empty".to_owned())),
                (_, Err((col, problem))) => problems.push((row.number, col, problem.to_owned())),
                (Some(key), Ok(term)) => terms.entry(key).or_default().push((term, row.number)),
            }
        }
        for mut terms in terms.into_values().filter(|_| !columns.is_empty()) {
            terms.sort_by(|a, b| a.0.from.total_cmp(&b.0.from));
            let mut last_to_end = terms[0];
            for &(term, row) in &terms[1..] {
                if term.from <= last_to_end.0.to {
                    problems.push((
                        row,
                        dates[0],
                        format!("its dates overlap those of row {}", last_to_end.1 + 1),
                    ));
                }
                if term.to > last_to_end.0.to {
                    last_to_end = (term, row);
                }
            }
        }
        let title = if names.is_empty() {
            rules.title().to_owned()
        } else {
            names.join(", ")
        };
        for (row, col, problem) in problems {
            let place = (table.sheet, CellRef::new(row, col));
            self.faults.push(Fault::at(
                Rule::PrimaryKey,
                place,
                format!("{title}: {problem}"),
            ));
        }
    }

    /// Each value must be valid in the other table on the day in the column `as_of`.
    pub(crate) fn dated_reference(
        &mut self,
        table: &Table<'a>,
        key: &ForeignKey,
        as_of: &str,
    ) -> Result<(), String> {
        let (Ok(col), Ok(day_col)) = (table.column(&key.column), table.column(as_of)) else {
            return Ok(());
        };
        let rules = self.rules_for(&key.references);
        let target = Table::find(self.snapshot, &rules)?;
        let target_col = target.column(
            key.references
                .column
                .as_deref()
                .ok_or("it needs a column")?,
        )?;
        let dates = date_columns(&rules, &target)
            .ok_or("as_of needs valid_from and valid_to in the table that it refers to")??;
        let mut terms: HashMap<String, Vec<Term>> = HashMap::new();
        for row in &target.rows {
            if let Some(value) = target.value(row, target_col) {
                terms
                    .entry(self.key(value))
                    .or_default()
                    .extend(self.term(&target, row, dates).ok());
            }
        }
        for row in &table.rows {
            let at = CellRef::new(row.number, col);
            let day = table
                .value(row, day_col)
                .and_then(|value| self.moment(value));
            let problem = match (table.value(row, col), day.map(f64::floor)) {
                (None, _) if key.nullable.0 => continue,
                (None, _) => "it is empty".to_owned(),
                (_, None) => format!("{as_of} is not a date"),
                (Some(value), Some(day)) => {
                    let what = match terms.get(&self.key(value)) {
                        Some(terms)
                            if terms
                                .iter()
                                .any(|term| (term.from..=term.to).contains(&day)) =>
                        {
                            continue;
                        }
                        Some(_) => format!("is not valid on the day of {as_of} in"),
                        None => "is not in".to_owned(),
                    };
                    format!(
                        "{} {what} {}",
                        self.quoted(table.sheet, at, value),
                        key.references.title()
                    )
                }
            };
            self.faults.push(Fault::at(
                Rule::ForeignKey,
                (table.sheet, at),
                format!("{}: {problem}", key.column),
            ));
        }
        Ok(())
    }
}

/// `None` if the table has no dates.
fn date_columns(rules: &TableRules, table: &Table<'_>) -> Option<Result<[u32; 2], String>> {
    let (from, to) = rules.valid_from.as_ref().zip(rules.valid_to.as_ref())?;
    Some(
        table
            .column(from)
            .and_then(|from| Ok([from, table.column(to)?])),
    )
}
