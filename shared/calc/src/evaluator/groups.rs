//! `GROUPBY` and `PIVOTBY`.

use std::cmp::Ordering;
use std::rc::Rc;

use super::core::Evaluator;
use crate::Scalar;
use crate::array::Array;
use crate::operand::{Attempt, Operand, Stop, caught};
use crate::scalar::VALUE;

/// The rows of the data that make one row or one column of the result.
#[derive(Clone)]
struct Group {
    /// It has one for each field, and those past a total's level are empty texts.
    labels: Vec<Scalar>,
    rows: Vec<usize>,
}

/// How the rows or the columns of the result are formed.
struct Grouping {
    fields: Rc<Array>,
    /// So many levels have totals: 1 is the grand total alone. With a minus they stand first.
    total_depth: i64,
    /// Columns of the fields and then of the values, from 1. With a minus they descend.
    sorting: Vec<i64>,
}

/// The values, and how to total them.
struct Measures {
    values: Rc<Array>,
    /// Each column of the values that is totalled, with its function.
    totals: Vec<(usize, Operand)>,
    /// The rows that are no headers, and pass the filter.
    rows: Vec<usize>,
    has_headers: bool,
    shows_headers: bool,
}

fn blank() -> Scalar {
    "".into()
}

fn not_known(what: &str) -> Stop {
    Stop::unknown(format!(
        "xldiff does not lay out a GROUPBY or a PIVOTBY with {what}"
    ))
}

fn given(arguments: &[Operand], index: usize) -> Option<&Operand> {
    arguments
        .get(index)
        .filter(|it| !matches!(it, Operand::Missing))
}

impl Evaluator<'_> {
    pub(super) fn group_by(&mut self, arguments: &[Operand]) -> Attempt<Operand> {
        if self.integer(arguments, 7)?.is_some_and(|it| it != 0) {
            return Err(not_known("fields that are sorted apart"));
        }
        let grouping = self.grouping(arguments, 0, 4)?;
        let measures = self.measures(arguments, 1, 6, &[&grouping])?;
        let mut lines = Vec::new();
        if let Operand::Functions(_) = arguments[2] {
            let name = |(_, function): &(usize, Operand)| match function {
                Operand::Function(function) => Scalar::from(function.name),
                _ => "CUSTOM".into(),
            };
            let corner = std::iter::repeat_n(blank(), grouping.fields.columns);
            lines.push(Vec::from_iter(
                corner.chain(measures.totals.iter().map(name)),
            ));
        }
        if measures.shows_headers {
            let header = |array: &Array, column: usize, word: &str| match measures.has_headers {
                true => array.get(0, column).clone(),
                false => format!("{word} {}", column + 1).as_str().into(),
            };
            let fields =
                (0..grouping.fields.columns).map(|it| header(&grouping.fields, it, "Row Field"));
            let values = measures
                .totals
                .iter()
                .map(|it| header(&measures.values, it.0, "Value"));
            lines.push(fields.chain(values).collect());
        }
        for Group { mut labels, rows } in self.groups(&grouping, &measures)? {
            for total in &measures.totals {
                labels.push(self.measure(&measures, total, &rows, &measures.rows)?);
            }
            lines.push(labels);
        }
        self.table(lines)
    }

    pub(super) fn pivot_by(&mut self, arguments: &[Operand]) -> Attempt<Operand> {
        let (down, across) = (
            self.grouping(arguments, 0, 5)?,
            self.grouping(arguments, 1, 7)?,
        );
        let measures = self.measures(arguments, 2, 9, &[&down, &across])?;
        let [total] = &measures.totals[..] else {
            return Err(not_known("several values or functions"));
        };
        if measures.shows_headers {
            return Err(not_known("headers over its columns"));
        }
        let relative_to = self.integer(arguments, 10)?.unwrap_or(0);
        let (rows, columns) = (
            self.groups(&down, &measures)?,
            self.groups(&across, &measures)?,
        );
        self.workbook
            .budget
            .spend_on_array(rows.len(), columns.len())?;
        let header = |level: usize| {
            let corner = std::iter::repeat_n(blank(), down.fields.columns);
            Vec::from_iter(corner.chain(columns.iter().map(|it| it.labels[level].clone())))
        };
        let mut lines = Vec::from_iter((0..across.fields.columns).map(header));
        for row in rows {
            let mut line = row.labels;
            for column in &columns {
                self.workbook.budget.spend(row.rows.len() as u64)?;
                let common = row
                    .rows
                    .iter()
                    .copied()
                    .filter(|it| column.rows.binary_search(it).is_ok());
                let whole = match relative_to {
                    0 => &column.rows,
                    1 => &row.rows,
                    2 => &measures.rows,
                    _ => return Err(not_known("shares of a parent's total")),
                };
                line.push(self.measure(&measures, total, &Vec::from_iter(common), whole)?);
            }
            lines.push(line);
        }
        self.table(lines)
    }

    fn table(&self, lines: Vec<Vec<Scalar>>) -> Attempt<Operand> {
        let (rows, columns) = (lines.len(), lines.first().ok_or(VALUE)?.len());
        self.workbook.budget.spend_on_array(rows, columns)?;
        Ok(Operand::of_array(Array::new(rows, columns, lines.concat())))
    }

    /// The arguments from `options` on are the depth of the totals and the order.
    fn grouping(
        &mut self,
        arguments: &[Operand],
        fields: usize,
        options: usize,
    ) -> Attempt<Grouping> {
        let fields = self.all_values(&arguments[fields])?;
        let total_depth = self.integer(arguments, options)?.unwrap_or_else(|| {
            if fields.columns > 1 {
                self.workbook
                    .engine
                    .assume("Excel may add subtotals where their depth is left out");
            }
            1
        });
        let sorting = given(arguments, options + 1)
            .map(|it| self.all_values(it))
            .transpose()?;
        let sorting = sorting
            .iter()
            .flat_map(|it| it.stored())
            .map(|it| Ok(self.number(it)? as i64));
        let sorting: Vec<i64> = sorting.collect::<Attempt<_>>()?;
        if total_depth.unsigned_abs() > fields.columns as u64 || sorting.contains(&0) {
            return Err(VALUE.into());
        }
        Ok(Grouping {
            fields,
            total_depth,
            sorting,
        })
    }

    /// The arguments from `first` on are the values, the function and whether there are headers.
    fn measures(
        &mut self,
        arguments: &[Operand],
        first: usize,
        filter: usize,
        groupings: &[&Grouping],
    ) -> Attempt<Measures> {
        let values = self.all_values(&arguments[first])?;
        let totals = match &arguments[first + 1] {
            Operand::Functions(all)
                if all.rows == 1 && [1, all.columns].contains(&values.columns) =>
            {
                all.items
                    .iter()
                    .cloned()
                    .enumerate()
                    .map(|(index, it)| (index % values.columns, it))
                    .collect()
            }
            Operand::Functions(_) => return Err(not_known("a column of functions")),
            function if function.is_function() => (0..values.columns)
                .map(|it| (it, function.clone()))
                .collect(),
            _ => return Err(VALUE.into()),
        };
        let starts_with_header = values.rows > 1
            && matches!(
                (values.get(0, 0), values.get(1, 0)),
                (Scalar::Text(_), Scalar::Number(_))
            );
        let headers @ 0..=3 = self
            .integer(arguments, first + 2)?
            .unwrap_or(starts_with_header.into())
        else {
            return Err(VALUE.into());
        };
        let filter = given(arguments, filter)
            .map(|it| self.all_values(it))
            .transpose()?;
        if groupings
            .iter()
            .map(|it| &it.fields)
            .chain(&filter)
            .any(|it| it.rows != values.rows)
        {
            return Err(VALUE.into());
        }
        self.workbook.budget.spend_on_array(values.rows, 1)?;
        let mut rows = Vec::new();
        for row in headers as usize % 2..values.rows {
            let passes = filter
                .as_ref()
                .map_or(Ok(true), |it| it.get(row, 0).to_boolean())?;
            rows.extend(passes.then_some(row));
        }
        if rows.is_empty() {
            return Err(VALUE.into());
        }
        Ok(Measures {
            values,
            totals,
            rows,
            has_headers: headers % 2 == 1,
            shows_headers: headers >= 2,
        })
    }

    /// A function that takes two arguments, as `PERCENTOF` does, is also given the values in the rows of `whole`.
    fn measure(
        &mut self,
        measures: &Measures,
        (column, function): &(usize, Operand),
        rows: &[usize],
        whole: &[usize],
    ) -> Attempt<Scalar> {
        if rows.is_empty() {
            return Ok(blank());
        }
        let takes_whole = match function {
            Operand::Lambda(lambda, _) => lambda.parameters == 2,
            other => matches!(other, Operand::Function(it) if it.name == "PERCENTOF"),
        };
        let mut arguments = Vec::new();
        for rows in [rows].into_iter().chain(takes_whole.then_some(whole)) {
            self.workbook.budget.spend(rows.len() as u64)?;
            let values = rows
                .iter()
                .map(|&row| measures.values.get(row, *column).clone());
            arguments.push(Operand::Array(Rc::new(Array::column(values.collect()))));
        }
        let result = caught(self.apply(function, arguments))?;
        Ok(self.as_item(result)?.shown())
    }

    fn groups(&mut self, grouping: &Grouping, measures: &Measures) -> Attempt<Vec<Group>> {
        /// Each field takes a level of the stack.
        const MOST_FIELDS: usize = 32;
        if grouping.fields.columns > MOST_FIELDS {
            return Err(not_known("so many fields"));
        }
        let mut groups = Vec::new();
        let whole = Group {
            labels: Vec::new(),
            rows: measures.rows.clone(),
        };
        self.add_groups(grouping, measures, whole, &mut groups)?;
        Ok(groups)
    }

    /// Adds the groups within one whose labels are known down to some level, and its total.
    fn add_groups(
        &mut self,
        grouping: &Grouping,
        measures: &Measures,
        group: Group,
        groups: &mut Vec<Group>,
    ) -> Attempt<()> {
        let (fields, level) = (&grouping.fields, group.labels.len());
        if level == fields.columns {
            groups.push(group);
            return Ok(());
        }
        let has_total = (level as i64) < grouping.total_depth.abs();
        let mut total = has_total.then(|| {
            let mut total = group.clone();
            let word = if grouping.total_depth.abs() > 1 {
                "Grand Total"
            } else {
                "Total"
            };
            total.labels.extend((level == 0).then(|| word.into()));
            total.labels.resize(fields.columns, blank());
            total
        });
        groups.extend(total.take_if(|_| grouping.total_depth < 0));

        let descends = grouping.sorting.contains(&-(level as i64 + 1));
        let order = |a: &usize, b: &usize| {
            fields
                .get(*a, level)
                .sort_order(fields.get(*b, level), descends)
        };
        let Group { labels, mut rows } = group;
        self.workbook
            .budget
            .spend(rows.len() as u64 * u64::from(rows.len().max(2).ilog2()))?;
        rows.sort_by(order);
        let by_value = grouping
            .sorting
            .iter()
            .find(|it| it.unsigned_abs() as usize > fields.columns);
        let mut parts = Vec::new();
        for rows in rows.chunk_by(|a, b| order(a, b).is_eq()) {
            let total = by_value.map(|it| {
                measures
                    .totals
                    .get(it.unsigned_abs() as usize - fields.columns - 1)
                    .ok_or(VALUE)
            });
            let size = total
                .map(|total| self.measure(measures, total?, rows, &measures.rows))
                .transpose()?;
            let labels = [&labels[..], &[fields.get(rows[0], level).clone()]].concat();
            parts.push((
                size.unwrap_or_default(),
                Group {
                    labels,
                    rows: rows.to_vec(),
                },
            ));
        }
        parts.sort_by(|a, b| {
            by_value.map_or(Ordering::Equal, |&column| a.0.sort_order(&b.0, column < 0))
        });
        for (_, part) in parts {
            self.add_groups(grouping, measures, part, groups)?;
        }
        groups.extend(total);
        Ok(())
    }
}
