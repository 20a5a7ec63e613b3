//! Tests a workbook against a contract. A rule that finds nothing to test fails.

use std::collections::{BTreeSet, HashMap, HashSet};

use xldiff_calc::Model;
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_graph::Graph;
use xldiff_snapshot::{Value, folded};

use crate::table::Table;
use crate::terms::{Contract, FieldRules, TableRules, Type, bound};
use crate::tester::Tester;
use crate::yaml::Switch;
use xldiff_check::{Fault, Rule, TeamRules, Tested};

impl TeamRules for Contract {
    fn test(&self, graph: &Graph<'_>, faults: &mut Vec<Fault>) -> Tested {
        let snapshot = graph.snapshot;
        let tables: Vec<_> = self
            .tables
            .iter()
            .map(|rules| Table::find(snapshot, rules))
            .collect();
        let mut tester = Tester {
            snapshot,
            contract: self,
            sensitive: BTreeSet::new(),
            periods_tested: 0,
            faults,
        };
        for (rules, table) in self
            .tables
            .iter()
            .zip(&tables)
            .filter_map(|(rules, table)| Some((rules, table.as_ref().ok()?)))
        {
            tester.mark_sensitive(rules, table);
        }
        let mut model = None;
        for (rules, table) in self.tables.iter().zip(&tables) {
            match table {
                Ok(table) => {
                    tester.table(rules, table);
                    for rule in rules.row_rules.iter().filter(|_| !table.rows.is_empty()) {
                        let model = model.get_or_insert_with(|| Model::new(graph));
                        tester.row_rule(model, rules.title(), table, rule);
                    }
                }
                Err(problem) => tester.misfit(rules.title(), problem),
            }
        }
        (1..)
            .zip(&self.balances)
            .for_each(|(number, balance)| tester.balance(number, balance));
        self.roll_forwards
            .iter()
            .for_each(|roll| tester.roll_along(roll));
        // Several entries may be about one table.
        let mut rows = HashMap::new();
        for table in tables.iter().flatten() {
            let most = rows.entry((table.sheet, table.corner())).or_default();
            *most = table.rows.len().max(*most);
        }
        let column = |&(sheet, col): &(usize, u32)| {
            (sheet, Range::SHEET.with_span(Axis::Column, (col, col)))
        };
        let is_lost = |(rules, table): (&TableRules, &Result<Table<'_>, String>)| {
            let mut secret = rules.columns().filter(|name| rules.is_sensitive(name));
            secret.any(|name| !table.as_ref().is_ok_and(|it| it.column(name).is_ok()))
        };
        // A sensitive column that is not found may be any.
        let sensitive = match self.tables.iter().zip(&tables).any(is_lost) {
            true => (0..snapshot.sheets.len())
                .map(|sheet| (sheet, Range::SHEET))
                .collect(),
            false => tester.sensitive.iter().map(column).collect(),
        };
        Tested {
            rows: rows.values().sum::<usize>() + tester.periods_tested,
            sensitive,
        }
    }
}

impl<'a> Tester<'a> {
    /// A foreign key holds the values of what it refers to, so each is as sensitive as the other.
    fn mark_sensitive(&mut self, rules: &TableRules, table: &Table<'_>) {
        let own = rules
            .columns()
            .filter(|name| rules.is_sensitive(name))
            .filter_map(|name| table.column(name).ok());
        self.sensitive.extend(own.map(|col| (table.sheet, col)));
        for key in &rules.foreign_keys {
            let target = key.references.column.as_deref().unwrap_or_default();
            if rules.is_sensitive(&key.column)
                || self.rules_for(&key.references).is_sensitive(target)
            {
                self.sensitive
                    .extend(table.column(&key.column).map(|col| (table.sheet, col)));
                self.sensitive.extend(
                    self.source(&key.references)
                        .ok()
                        .and_then(|found| Some((found.sheet, found.cells.first()?.0.col))),
                );
            }
        }
    }

    fn table(&mut self, rules: &TableRules, table: &Table<'a>) {
        let title = rules.title();
        let mut seen = HashSet::new();
        for name in rules.columns().filter(|name| seen.insert(folded(name))) {
            if let Err(problem) = table.column(name) {
                let rule = if rules.required_columns.0.contains(name) {
                    Rule::RequiredColumn
                } else {
                    Rule::NothingMatched
                };
                self.unplaced(rule, title, &problem);
            }
        }
        if table.rows.is_empty() {
            return self.misfit(
                title,
                &format!(
                    "there are no rows under the header in row {}",
                    table.header_row + 1
                ),
            );
        }
        let required = FieldRules {
            not_null: Switch(true),
            ..FieldRules::default()
        };
        for (name, field) in rules
            .fields
            .iter()
            .chain(rules.not_null.0.iter().map(|name| (name, &required)))
        {
            if let Ok(col) = table.column(name) {
                self.field(table, name, col, field);
            }
            if field.unique.0 {
                self.unique(table, std::slice::from_ref(name), false);
            }
        }
        match rules.valid_from {
            Some(_) => self.dated_key(rules, table),
            None => self.unique(table, &rules.primary_key.0, true),
        }
        rules
            .roll_forwards
            .iter()
            .for_each(|roll| self.roll_down(table, roll));
        for key in &rules.foreign_keys {
            if let Some(as_of) = &key.as_of {
                if let Err(problem) = self.dated_reference(table, key, as_of) {
                    self.misfit(&format!("{title}, foreign key {}", key.column), &problem);
                }
                continue;
            }
            let Ok(col) = table.column(&key.column) else {
                continue;
            };
            let known: HashSet<String> = match self.source(&key.references) {
                Ok(found) => found
                    .cells
                    .iter()
                    .map(|&(_, value)| self.key(value))
                    .collect(),
                Err(problem) => {
                    self.misfit(&format!("{title}, foreign key {}", key.column), &problem);
                    continue;
                }
            };
            for (at, value) in table.values(col) {
                let problem = match value {
                    None if !key.nullable.0 => "it is empty".to_owned(),
                    Some(value) if !known.contains(&self.key(value)) => format!(
                        "{} is not in {}",
                        self.quoted(table.sheet, at, value),
                        key.references.title()
                    ),
                    _ => continue,
                };
                self.faults.push(Fault::at(
                    Rule::ForeignKey,
                    (table.sheet, at),
                    format!("{}: {problem}", key.column),
                ));
            }
        }
    }

    fn field(&mut self, table: &Table<'a>, name: &str, col: u32, field: &FieldRules) {
        let calendar = self.snapshot.calendar;
        let allowed = field.allowed_values.as_ref().map(|values| {
            values
                .iter()
                .map(|text| self.key(Value::Text(text)))
                .collect::<HashSet<_>>()
        });
        let [min, max] = [&field.min, &field.max].map(|text| {
            text.as_deref()
                .and_then(|text| Some((bound(text, calendar)?, text)))
        });
        for (at, value) in table.values(col) {
            let mut fail = |rule, problem: String| {
                self.faults.push(Fault::at(
                    rule,
                    (table.sheet, at),
                    format!("{name}: {problem}"),
                ))
            };
            let value = match value {
                None if field.not_null.0 || field.nullable == Some(Switch(false)) => {
                    Err((Rule::NotNull, "it is empty"))
                }
                Some(Value::Empty) => Err((
                    Rule::NothingMatched,
                    "the formula has no stored result to test",
                )),
                None => continue,
                Some(value) => Ok(value),
            };
            let Ok(value) = value.map_err(|(rule, problem)| fail(rule, problem.to_owned())) else {
                continue;
            };
            let (key, mut problems) = (self.key(value), Vec::new());
            if let Some(kind) = field.kind.filter(|&kind| !is_of(kind, value)) {
                let actual = value
                    .value_type()
                    .map_or_else(String::new, |actual| format!("{actual:?}").to_lowercase());
                problems.push((
                    Rule::ColumnType,
                    format!("is {actual}, not {}", format!("{kind:?}").to_lowercase()),
                ));
            }
            let is_allowed = |allowed: &HashSet<String>| {
                allowed.contains(&key)
                    || (matches!(value, Value::Boolean(_)) && allowed.contains(&key.to_lowercase()))
            };
            if allowed.as_ref().is_some_and(|allowed| !is_allowed(allowed)) {
                problems.push((
                    Rule::AllowedValues,
                    "is not one of the allowed values".to_owned(),
                ));
            }
            match (self.moment(value), min, max) {
                (_, None, None) => {}
                (None, ..) if problems.is_empty() => {
                    problems.push((Rule::Bounds, "is neither a number nor a date".to_owned()))
                }
                (Some(amount), Some((min, text)), _) if amount < min => {
                    problems.push((Rule::Bounds, format!("is below {text}")))
                }
                (Some(amount), _, Some((max, text)))
                    if amount > max && !(is_day(text) && amount < max + 1.0) =>
                {
                    problems.push((Rule::Bounds, format!("is above {text}")))
                }
                _ => {}
            }
            for (rule, problem) in problems {
                let message = format!("{name}: {} {problem}", self.quoted(table.sheet, at, value));
                self.faults
                    .push(Fault::at(rule, (table.sheet, at), message));
            }
        }
    }

    fn unique(&mut self, table: &Table<'a>, names: &[String], is_required: bool) {
        let Ok(columns) = table.columns(names) else {
            return;
        };
        let mut seen: HashMap<Vec<String>, u32> = HashMap::new();
        for row in table.rows.iter().filter(|_| !columns.is_empty()) {
            let value = |&col: &u32| table.value(row, col).map(|value| self.key(value));
            let problem = match columns.iter().map(value).collect::<Option<Vec<String>>>() {
                None if is_required => "the key is empty".to_owned(),
                None => continue,
                Some(key) => match *seen.entry(key).or_insert(row.number) {
                    first if first == row.number => continue,
                    first => format!("it repeats that of row {}", first + 1),
                },
            };
            let place = (table.sheet, CellRef::new(row.number, columns[0]));
            self.faults.push(Fault::at(
                Rule::PrimaryKey,
                place,
                format!("{}: {problem}", names.join(", ")),
            ));
        }
    }
}

/// A greatest date with no time takes in all of its day.
fn is_day(bound: &str) -> bool {
    !bound.contains(':') && bound.trim().parse::<jiff::civil::Date>().is_ok() && bound.contains('-')
}

fn is_of(kind: Type, value: Value<&str>) -> bool {
    match (kind, value) {
        (Type::String, Value::Text(_)) | (Type::Number, Value::Number(_)) => true,
        (Type::Integer, Value::Number(number)) => number.to_f64().fract() == 0.0,
        (Type::Date, Value::Date { .. } | Value::Time { .. })
        | (Type::Boolean, Value::Boolean(_)) => true,
        // `01/02/2025` could be either of two days.
        (Type::Date, Value::Text(text)) => text.trim().parse::<jiff::civil::DateTime>().is_ok(),
        (Type::Boolean, Value::Text(text)) => {
            matches!(&*folded(text), "true" | "false" | "yes" | "no")
        }
        (Type::Boolean, Value::Number(number)) => matches!(number.to_f64(), 0.0 | 1.0),
        _ => false,
    }
}
