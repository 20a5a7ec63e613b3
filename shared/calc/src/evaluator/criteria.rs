//! `SUMIFS` and its kin. They are ours for the same reason as the lookups: an
//! index of the tested range serves every formula of a filled column.

use xldiff_formula::{Axis, CellRef, Operator, Range};

use super::core::{Evaluator, all};
use super::criterion::{Criterion, Manner};
use super::tally::{Tally, Test, tally};
use super::wildcards::Pattern;
use crate::Scalar;
use crate::operand::{Attempt, Operand, Reference, Stop};
use crate::scalar::VALUE;

impl Evaluator<'_> {
    pub(super) fn with_criteria(
        &mut self,
        function: &str,
        arguments: &[Operand],
    ) -> Attempt<Operand> {
        let (totalled, pairs) = match (function, arguments) {
            ("COUNTIF" | "COUNTIFS", pairs) => (None, pairs.to_vec()),
            ("SUMIF" | "AVERAGEIF", [tested, _] | [tested, _, Operand::Missing]) => {
                (Some(tested.clone()), arguments[..2].to_vec())
            }
            ("SUMIF" | "AVERAGEIF", [tested, criterion, totalled]) => {
                let (tested, totalled) = of_one_size(tested, totalled);
                totalled
                    .references()
                    .into_iter()
                    .flatten()
                    .for_each(|&it| self.cells.note_computed(it));
                (Some(totalled), vec![tested, criterion.clone()])
            }
            (_, [totalled, pairs @ ..]) => (Some(totalled.clone()), pairs.to_vec()),
            _ => (None, Vec::new()),
        };
        if pairs.is_empty() || !pairs.len().is_multiple_of(2) {
            return Err(Stop::unknown(format!(
                "{function} does not pair ranges with criteria"
            )));
        }
        for range in totalled.iter().chain(pairs.iter().step_by(2)) {
            match range {
                Operand::Scalar(Scalar::Error(error)) => return Err(Stop::Error(error)),
                Operand::Union(_) => return Err(VALUE.into()),
                _ if range.size() != pairs[0].size() => return Err(VALUE.into()),
                _ => {}
            }
        }
        let criteria = all(pairs.iter().skip(1).step_by(2).map(|it| self.criterion(it)))?;
        let mut ranges = Vec::from_iter(pairs.iter().step_by(2));
        let mut total = Tally::default();
        if let Some(Operand::Reference(cells)) = totalled
            && self.cells.is_careful()
        {
            total = self.tally_cell_by_cell(&ranges, &criteria, cells)?;
        } else {
            ranges.extend(&totalled);
            let stretches = self.stretches(&ranges).into_iter();
            for arrays in
                all(stretches
                    .map(|rows| all(ranges.iter().map(|it| self.rows_of(it, rows.clone())))))?
            {
                let tests = Vec::from_iter(arrays.iter().zip(&criteria).map(Test::new));
                total.append(&tally(
                    &tests,
                    arrays.get(criteria.len()).map(|it| &**it),
                    self.workbook,
                )?);
            }
        }
        Ok(Operand::from(match function {
            "COUNTIF" | "COUNTIFS" => Scalar::from(total.places as f64),
            "SUMIF" | "SUMIFS" => total.summary.plain_sum(),
            _ => total
                .summary
                .total(function.trim_end_matches('S').trim_end_matches("IF"))
                .ok_or(VALUE)?,
        }))
    }

    /// Reads only those of the `totalled` cells that pass the tests.
    fn tally_cell_by_cell(
        &mut self,
        ranges: &[&Operand],
        criteria: &[Criterion],
        totalled: Reference,
    ) -> Attempt<Tally> {
        let arrays = all(ranges.iter().map(|it| self.all_values(it)))?;
        let Reference { sheet, range } = totalled;
        let last_cell = self.workbook.cells(sheet).within(range).next_back();
        let used_rows = last_cell.map_or(0, |it| (it.at.row - range.first.row) as usize + 1);
        let rows = arrays
            .iter()
            .map(|it| it.stored_rows())
            .fold(used_rows, usize::max);
        let columns = arrays[0].columns;
        self.workbook.budget.spend((rows * columns) as u64)?;
        let engine = &self.workbook.engine;
        let passes = |&(row, column): &(usize, usize)| {
            let mut tests = arrays.iter().zip(criteria);
            tests.all(|(array, it)| {
                it.is_met_by(array.get(row, column), &|text| engine.number_spelled(text))
            })
        };
        let passing = (0..rows * columns)
            .map(|it| (it / columns, it % columns))
            .filter(passes);
        let cell = |(row, column)| {
            CellRef::new(
                range.first.row + row as u32,
                range.first.col + column as u32,
            )
        };
        let mut tally = Tally::default();
        for value in all(passing.map(|it| self.cells.value((sheet, cell(it)))))? {
            tally.summary.add(&value, 1);
        }
        Ok(tally)
    }

    fn criterion(&mut self, operand: &Operand) -> Attempt<Criterion> {
        use Operator::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let equal_to = |value| Criterion {
            operator: Equal,
            value,
            pattern: None,
            manner: Manner::Bare,
        };
        let text = match self.first_value(operand)? {
            Scalar::Text(text) => text,
            Scalar::Empty => return Ok(equal_to(Scalar::Number(0.0))),
            other => return Ok(equal_to(other)),
        };
        let operators = [NotEqual, LessOrEqual, GreaterOrEqual, Less, Greater, Equal];
        let operator = operators
            .into_iter()
            .find(|it| text.starts_with(it.symbol()));
        let rest = &text[operator.map_or(0, |it| it.symbol().len())..];
        let as_text = Scalar::from(rest);
        let error = xldiff_formula::ERRORS
            .into_iter()
            .find(|error| error.eq_ignore_ascii_case(rest));
        // A key matches itself in any locale, but it matters how a bound is read.
        let number = match operator {
            None | Some(Equal | NotEqual) => self.workbook.engine.number_spelled(rest),
            _ => self.number(&as_text).ok(),
        };
        let value = match (number, as_text.to_boolean(), error) {
            _ if rest.is_empty() => Scalar::Empty,
            (Some(number), ..) => number.into(),
            (_, Ok(truth), _) => Scalar::Boolean(truth),
            (.., Some(error)) => Scalar::Error(error),
            _ => as_text,
        };
        Ok(Criterion {
            operator: operator.unwrap_or(Equal),
            pattern: Pattern::of(&value),
            value,
            manner: operator.map_or(Manner::Bare, |_| Manner::WithOperator),
        })
    }
}

/// `SUMIF` adds up a range as large as the one that it tests, whatever it is given. Where that
/// would reach past the sheet's edge, both end there.
fn of_one_size(tested: &Operand, totalled: &Operand) -> (Operand, Operand) {
    let (Operand::Reference(cells), Operand::Reference(_) | Operand::Array(_)) = (totalled, tested)
    else {
        return (tested.clone(), totalled.clone());
    };
    let first = cells.range.first;
    let last = |axis: Axis| (first.line(axis) + tested.extent(axis) as u32).min(axis.size()) - 1;
    let range = Range::new(first, CellRef::new(last(Axis::Row), last(Axis::Column)));
    let totalled = Operand::Reference(Reference { range, ..*cells });
    let [rows, columns] = totalled.size();
    match tested.size() == totalled.size() {
        true => (tested.clone(), totalled),
        false => (tested.part(0..rows, 0..columns), totalled),
    }
}
