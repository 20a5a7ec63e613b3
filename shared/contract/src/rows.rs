//! Row rules: a formula that must hold in every row of a table, calculated from the stored values.

use xldiff_calc::{Change, Content, Model, Scalar, Scenario, Status};
use xldiff_formula::{CellRef, MAX_COLUMNS, Operator};
use xldiff_snapshot::{Kind, Row, folded};

use crate::expression::Test;
use crate::table::Table;
use crate::terms::RowRule;
use crate::tester::{ROUNDING, Tester, sides};
use xldiff_check::{Fault, Rule};

/// So many rows are calculated at once, which bounds the memory.
const ROWS_AT_ONCE: usize = 5000;
/// A rule is calculated as a what-if, in the last three columns of each row: itself and its two sides.
const SPARE_COLUMN: u32 = MAX_COLUMNS - 3;
/// A stored number has 15 digits, so a difference of large ones is only this exact.
const STORED_PRECISION: f64 = 1e-14;

enum Miss {
    Sides([Scalar; 2]),
    Other(String),
    NotCalculated(String),
}

impl<'a> Tester<'a> {
    pub(crate) fn row_rule(
        &mut self,
        model: &Model<'_>,
        title: &str,
        table: &Table<'a>,
        rule: &RowRule,
    ) {
        let columns = match self.columns_read(table, rule) {
            Ok(columns) => columns,
            Err(problem) => return self.misfit(&format!("{title}, {}", rule.title()), &problem),
        };
        let is_sensitive = columns
            .iter()
            .any(|&col| self.sensitive.contains(&(table.sheet, col)))
            || !self.sensitive.is_empty()
                && (rule.rule.looks_elsewhere() || columns.len() < rule.rule.words().count());
        let test = rule.rule.test(|word| table.column(word).ok());
        let has_values =
            |row: &&Row<'a>| columns.iter().any(|&col| table.value(row, col).is_some());
        let rows = Vec::from_iter(table.rows.iter().filter(has_values));
        if rows.is_empty() {
            return self.misfit(
                &format!("{title}, {}", rule.title()),
                "its columns are empty",
            );
        }
        for rows in rows.chunks(ROWS_AT_ONCE) {
            let scenario = model.trusting(&changes(&test, table.sheet, rows));
            for row in rows {
                let numbers = columns
                    .iter()
                    .filter_map(|&col| row.get(col)?.value.number());
                let size: f64 = numbers.map(|number| number.to_f64().abs()).sum();
                let tolerance = rule.tolerance.0 + STORED_PRECISION * size;
                let (kind, problem) =
                    match judge(&scenario, &test, (table.sheet, row.number), tolerance) {
                        Ok(()) => continue,
                        Err(Miss::Sides(_)) if is_sensitive => {
                            (Rule::RowRule, "it does not hold".to_owned())
                        }
                        Err(Miss::Sides(both)) => (Rule::RowRule, sides(&both)),
                        Err(Miss::Other(problem)) => (Rule::RowRule, problem),
                        Err(Miss::NotCalculated(why)) => (
                            Rule::NothingMatched,
                            format!("it cannot be calculated: {why}"),
                        ),
                    };
                let place = (table.sheet, CellRef::new(row.number, columns[0]));
                self.faults.push(Fault::at(
                    kind,
                    place,
                    format!("{}: {problem}", rule.title()),
                ));
            }
        }
    }

    /// The column of each word that is a header. The first word must be one, and others may be defined names.
    fn columns_read(&self, table: &Table<'a>, rule: &RowRule) -> Result<Vec<u32>, String> {
        let is_name = |word: &str| {
            let mut names = self.snapshot.objects_of(Kind::Name);
            !table.has_header(word) && names.any(|(_, name)| folded(&name.name) == folded(word))
        };
        let words = rule.rule.words().enumerate();
        let headers = words.filter(|(index, word)| *index == 0 || !is_name(word));
        headers.map(|(_, word)| table.column(word)).collect()
    }
}

fn changes(test: &Test, sheet: usize, rows: &[&Row<'_>]) -> Vec<Change> {
    let sides = test.comparison.iter().flat_map(|(_, sides)| sides);
    let formulas = (SPARE_COLUMN..).zip([&test.whole].into_iter().chain(sides));
    let in_rows = formulas.flat_map(|(col, formula)| {
        rows.iter().map(move |row| Change {
            place: (sheet, CellRef::new(row.number, col)),
            content: Content::Formula(formula.clone()),
        })
    });
    in_rows.collect()
}

fn judge(
    scenario: &Scenario<'_>,
    test: &Test,
    (sheet, row): (usize, u32),
    tolerance: f64,
) -> Result<(), Miss> {
    let value = |offset: u32| {
        let outcome = scenario.outcome((sheet, CellRef::new(row, SPARE_COLUMN + offset)));
        match (outcome.status, outcome.value) {
            (Status::NotCalculated, _) | (_, None) => Err(Miss::NotCalculated(
                outcome
                    .reason
                    .unwrap_or_else(|| "a formula has no result".to_owned()),
            )),
            (_, Some(Scalar::Error(error))) => Err(Miss::Other(format!("it gives {error}"))),
            (_, Some(value)) => Ok(value),
        }
    };
    let holds = match value(0)? {
        Scalar::Boolean(holds) => holds,
        _ => return Err(Miss::Other("it gives neither TRUE nor FALSE".to_owned())),
    };
    let Some((operator, _)) = test.comparison else {
        return holds
            .then_some(())
            .ok_or(Miss::Other("it does not hold".to_owned()));
    };
    let both = [value(1)?, value(2)?];
    let is_ordering = !matches!(operator, Operator::Equal | Operator::NotEqual);
    let holds = match both {
        [Scalar::Number(left), Scalar::Number(right)]
            if (left - right).abs() <= tolerance + ROUNDING * (left.abs() + right.abs()) =>
        {
            matches!(
                operator,
                Operator::Equal | Operator::LessOrEqual | Operator::GreaterOrEqual
            )
        }
        // To Excel any text is greater than any number, so "n/a" >= 0 would pass.
        [Scalar::Text(_), Scalar::Number(_)] | [Scalar::Number(_), Scalar::Text(_)]
            if is_ordering =>
        {
            false
        }
        _ => holds,
    };
    holds.then_some(()).ok_or(Miss::Sides(both))
}
