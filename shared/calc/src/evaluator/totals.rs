//! `SUM` and the other plain totals, which read ranges of any size without copying them, and those that
//! leave out hidden rows and other totals, of which the engine knows nothing.

use std::rc::Rc;

use foldhash::HashMap;
use xldiff_formula::{Axis, CellRef, Formula, Function, TokenKind};
use xldiff_snapshot::{Field, Kind, Object, Sheet};

use super::core::{Evaluator, Mode, all};
use crate::Scalar;
use crate::array::Array;
use crate::notes::Key;
use crate::operand::{Attempt, Operand, Reference, caught};
use crate::scalar::VALUE;
use crate::summary::Summary;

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

impl LeftOut {
    fn drops(self, value: &Scalar) -> bool {
        self.errors && matches!(value, Scalar::Error(_))
    }
}

impl Evaluator<'_> {
    pub(super) fn plain_total(
        &mut self,
        function: &str,
        arguments: &[Operand],
    ) -> Attempt<Operand> {
        let mut summary = Summary::default();
        all(arguments
            .iter()
            .map(|argument| self.add_to(&mut summary, argument)))?;
        Ok(summary.total(function).ok_or(VALUE)?.into())
    }

    /// Unlike one in a range, a text or a truth value that is given by itself counts as its number.
    fn add_to(&mut self, summary: &mut Summary, argument: &Operand) -> Attempt<()> {
        match argument {
            Operand::Reference(cells) => summary.append(&self.cells.summary(*cells)?),
            Operand::Union(references) => {
                let each = all(references.iter().map(|&cells| self.cells.summary(cells)))?;
                each.iter().for_each(|later| summary.append(later));
            }
            Operand::Array(array) => summary.append(array.summary()),
            Operand::Scalar(Scalar::Empty) => {}
            _ => {
                let value = self.first_value(argument)?;
                summary.add(&caught(self.number(&value).map(Scalar::Number))?, 1);
            }
        }
        Ok(())
    }

    pub(super) fn count_blank(&mut self, cells: &Operand) -> Attempt<Operand> {
        let summary = match cells {
            Operand::Reference(cells) => self.cells.summary(*cells)?,
            Operand::Scalar(Scalar::Error(error)) => return Err((*error).into()),
            Operand::Array(array) => *array.summary(),
            _ => return Err(VALUE.into()),
        };
        let [rows, columns] = cells.size().map(|it| it as f64);
        Ok((rows * columns - (summary.values - summary.empty_texts) as f64).into())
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
        let mut parts = Vec::new();
        for range in ranges {
            let Some(references) = range.references() else {
                parts.push(self.all_values(range)?);
                continue;
            };
            for &cells in references {
                let stretches = self.stretches(&[&Operand::Reference(cells)]).into_iter();
                parts.extend(all(
                    stretches.map(|rows| self.shown_values(cells, rows, left_out))
                )?);
            }
        }
        let mut summary = Summary::default();
        parts.iter().for_each(|part| summary.append(part.summary()));
        let needs_sifting = left_out.errors && summary.error.is_some();
        if let Some(total) = summary.total(function.name).filter(|_| !needs_sifting) {
            return Ok(total.into());
        }
        if parts.len() > 1 || needs_sifting {
            self.workbook
                .budget
                .spend(parts.iter().map(|it| it.stored().len() as u64).sum())?;
            let values = parts
                .iter()
                .flat_map(|it| it.stored())
                .filter(|it| !left_out.drops(it));
            parts = vec![Rc::new(Array::column(values.cloned().collect()))];
        }
        let mut arguments = Vec::from_iter(parts.pop().map(Operand::Array));
        if let Some(rank) = rank {
            arguments.push(self.dereference(rank.clone(), Mode::Array)?);
        }
        self.call_with(function, arguments, Mode::Array)
    }

    /// The values in some rows of a range, counted from its top, that are not left out.
    fn shown_values(
        &mut self,
        cells: Reference,
        rows: std::ops::Range<usize>,
        left_out: LeftOut,
    ) -> Attempt<Rc<Array>> {
        let array = self.rows_of(&Operand::Reference(cells), rows.clone())?;
        let LeftOut {
            filtered_rows,
            hidden_rows,
            totals,
            errors,
        } = left_out;
        let switches =
            [filtered_rows, hidden_rows, totals, errors].map(|it| Key::from(&Scalar::Boolean(it)));
        if let Some(known) = array.notes().answer(&switches) {
            return Ok(known);
        }
        self.workbook.budget.spend(array.stored().len() as u64)?;
        let sheet = self.workbook.sheets[cells.sheet];
        let mut is_total = HashMap::default();
        let is_shown = |&(index, value): &(usize, &Scalar)| {
            let (down, across) = (rows.start + index / array.columns, index % array.columns);
            let at = CellRef::new(
                cells.range.first.row + down as u32,
                cells.range.first.col + across as u32,
            );
            let is_hidden = || sheet.line(Axis::Row, at.row).is_some_and(|row| row.hidden);
            let mut holds_total = || {
                let formula = sheet.cells.get(at).and_then(|cell| cell.formula);
                formula.is_some_and(|id| {
                    *is_total
                        .entry(id)
                        .or_insert_with(|| calls_subtotal(sheet.cells.formula(id)))
                })
            };
            !(*value == Scalar::Empty
                || left_out.drops(value)
                || (is_hidden() && (hidden_rows || (filtered_rows && is_filtered(sheet, at))))
                || (totals && holds_total()))
        };
        let shown = array.stored().iter().enumerate().filter(is_shown);
        let shown = Rc::new(Array::column(
            shown.map(|(_, value)| value.clone()).collect(),
        ));
        array
            .notes()
            .keep_answer(array.stored(), switches.into(), Rc::clone(&shown));
        Ok(shown)
    }
}

fn calls_subtotal(formula: &Formula) -> bool {
    let mut tokens = xldiff_formula::tokenize(formula.without_areas());
    tokens.any(|it| it.kind == TokenKind::Function && matches!(it.text, "SUBTOTAL" | "AGGREGATE"))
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
