//! `SUM`, which reads ranges of any size without copying them, and the totals that leave out hidden
//! rows and other totals, of which the engine knows nothing.

use std::rc::Rc;

use foldhash::HashMap;
use xldiff_formula::{Axis, CellRef, Formula, Function};
use xldiff_snapshot::{Field, Kind, Object, Sheet};

use super::core::{Evaluator, Mode, all};
use crate::Scalar;
use crate::array::Array;
use crate::operand::{Attempt, Operand, Reference, caught};
use crate::scalar::VALUE;
use crate::sum::Sum;

/// By their numbers in `SUBTOTAL` and `AGGREGATE`, from 1.
const NUMBERED: [&str; 19] = [
    "AVERAGE",
    "COUNT",
    "COUNTA",
    "MAX",
    "MIN",
    "PRODUCT",
    "STDEV.S",
    "STDEV.P",
    "SUM",
    "VAR.S",
    "VAR.P",
    "MEDIAN",
    "MODE.SNGL",
    "LARGE",
    "SMALL",
    "PERCENTILE.INC",
    "QUARTILE.INC",
    "PERCENTILE.EXC",
    "QUARTILE.EXC",
];
const LAST_OF_SUBTOTAL: i64 = 11;
/// From here on the functions take one range and a second argument, such as the k of `LARGE`.
const FIRST_WITH_RANK: i64 = 14;

#[derive(Clone, Copy)]
struct LeftOut {
    filtered_rows: bool,
    hidden_rows: bool,
    totals: bool,
    errors: bool,
}

impl Evaluator<'_> {
    pub(super) fn sum(&mut self, arguments: &[Operand]) -> Attempt<Operand> {
        let mut sum = Sum::default();
        all(arguments
            .iter()
            .map(|argument| self.add_to(&mut sum, argument)))?;
        Ok(sum.total().into())
    }

    fn add_to(&mut self, sum: &mut Sum, argument: &Operand) -> Attempt<()> {
        if let Some(references) = argument.references() {
            let sums = all(references.iter().map(|&cells| self.cells.sum(cells)))?;
            sums.into_iter().for_each(|later| sum.append(later));
            return Ok(());
        }
        if let Operand::Array(array) = argument {
            self.workbook.budget.spend(array.stored().len() as u64)?;
            array.stored().iter().for_each(|value| sum.add(value, 1));
            let repeats = array.rows - array.stored_rows();
            array
                .last_row()
                .iter()
                .filter(|_| repeats > 0)
                .for_each(|value| sum.add(value, repeats));
            return Ok(());
        }
        let value = self.first_value(argument)?;
        sum.add(&caught(self.number(&value).map(Scalar::Number))?, 1);
        Ok(())
    }

    pub(super) fn subtotal(&mut self, arguments: &[Operand]) -> Attempt<Operand> {
        let number = self.integer(arguments, 0)?.unwrap_or(0);
        if !(0..200).contains(&number) || number % 100 > LAST_OF_SUBTOTAL {
            return Err(VALUE.into());
        }
        let left_out = LeftOut {
            filtered_rows: true,
            hidden_rows: number > 100,
            totals: true,
            errors: false,
        };
        self.total_of(number % 100, &arguments[1..], left_out, None)
    }

    pub(super) fn aggregate(&mut self, arguments: &[Operand]) -> Attempt<Operand> {
        let number = self.integer(arguments, 0)?.unwrap_or(0);
        let options @ 0..=7 = self.integer(arguments, 1)?.unwrap_or(0) else {
            return Err(VALUE.into());
        };
        let left_out = LeftOut {
            filtered_rows: options & 1 != 0,
            hidden_rows: options & 1 != 0,
            errors: options & 2 != 0,
            totals: options & 4 == 0,
        };
        match &arguments[2..] {
            ranges if number < FIRST_WITH_RANK => self.total_of(number, ranges, left_out, None),
            [range, rank] => {
                self.total_of(number, std::slice::from_ref(range), left_out, Some(rank))
            }
            _ => Err(VALUE.into()),
        }
    }

    fn total_of(
        &mut self,
        number: i64,
        ranges: &[Operand],
        left_out: LeftOut,
        rank: Option<&Operand>,
    ) -> Attempt<Operand> {
        let name = usize::try_from(number - 1)
            .ok()
            .and_then(|index| NUMBERED.get(index));
        let function = name.and_then(|name| Function::named(name)).ok_or(VALUE)?;
        let mut values = Vec::new();
        for range in ranges {
            match range.references() {
                Some(references) => references
                    .iter()
                    .try_for_each(|&it| self.gather(it, left_out, &mut values))?,
                None => values.extend_from_slice(self.all_values(range)?.stored()),
            }
        }
        values.retain(|value| !(left_out.errors && matches!(value, Scalar::Error(_))));
        let mut arguments = vec![Operand::Array(Rc::new(Array::column(values)))];
        if let Some(rank) = rank {
            arguments.push(self.dereference(rank.clone(), Mode::Array)?);
        }
        self.call_with(function, arguments, Mode::Array)
    }

    fn gather(
        &mut self,
        cells: Reference,
        left_out: LeftOut,
        values: &mut Vec<Scalar>,
    ) -> Attempt<()> {
        let sheet = &self.workbook.snapshot.sheets[cells.sheet];
        let mut is_total = HashMap::default();
        self.cells.for_each(cells, &mut |at, value| {
            let is_hidden = sheet.line(Axis::Row, at.row).is_some_and(|row| row.hidden);
            if is_hidden
                && (left_out.hidden_rows || (left_out.filtered_rows && is_filtered(sheet, at)))
            {
                return;
            }
            if left_out.totals
                && let Some(id) = sheet.cells.get(at).and_then(|cell| cell.formula)
                && *is_total
                    .entry(id)
                    .or_insert_with(|| calls_subtotal(sheet.cells.formula(id)))
            {
                return;
            }
            values.push(value);
        })
    }
}

fn calls_subtotal(formula: &Formula) -> bool {
    let is_subtotal =
        |call: &&xldiff_formula::Call<'_>| matches!(call.function.name, "SUBTOTAL" | "AGGREGATE");
    formula
        .tree()
        .is_ok_and(|tree| tree.calls().iter().any(is_subtotal))
}

/// A file does not say why a row is hidden. Where a filter is in use, it is taken to be the cause.
fn is_filtered(sheet: &Sheet, at: CellRef) -> bool {
    let is_criterion = |field: &Field| field.key == "shows" || field.key.starts_with("filter on");
    let has_criteria = |object: &Object| object.fields.iter().any(is_criterion);
    let is_sheet_filtered = sheet.objects_of(Kind::Filter).any(has_criteria);
    let filters = sheet.objects_of(Kind::Filter).filter(|_| is_sheet_filtered);
    let tables = sheet
        .objects_of(Kind::Table)
        .filter(|table| has_criteria(table));
    let mut ranges = filters.chain(tables).flat_map(|filter| &filter.ranges);
    ranges.any(|range| (range.first.row..=range.last.row).contains(&at.row))
}
