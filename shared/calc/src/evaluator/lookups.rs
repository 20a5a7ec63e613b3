//! The lookups. They are ours because they resolve to a reference: only the searched line and the
//! cell that is found are read, and an index of that line serves every formula of a filled column.

use xldiff_formula::{Axis, Function};

use super::core::{Evaluator, Mode};
use super::search::{Match, Order, Search};
use crate::Scalar;
use crate::operand::{Attempt, Operand, Stop};
use crate::scalar::{NA, REF, VALUE};

/// The axis along which a single row or column runs.
fn long_axis(line: &Operand) -> Option<Axis> {
    Axis::BOTH
        .into_iter()
        .find(|axis| line.extent(axis.other()) == 1)
}

fn sound(operand: &Operand) -> Attempt<&Operand> {
    match operand {
        Operand::Scalar(Scalar::Error(error)) => Err(Stop::Error(error)),
        Operand::Union(_) => Err(VALUE.into()),
        other => Ok(other),
    }
}

impl Evaluator<'_> {
    fn position(&mut self, search: Search<'_>, line: &Operand) -> Attempt<Option<usize>> {
        if let Scalar::Error(error) = search.wanted {
            return Err(Stop::Error(error));
        }
        let mut stretches = self.stretches(&[sound(line)?]);
        if stretches.len() == 1 || !search.stops_at_first_match() {
            return search.position_in(&*self.all_values(line)?, self.workbook);
        }
        if search.order == Order::LastToFirst {
            stretches.reverse();
        }
        for rows in stretches {
            if let Some(index) =
                search.position_in(&*self.rows_of(line, rows.clone())?, self.workbook)?
            {
                return Ok(Some(rows.start + index));
            }
        }
        Ok(None)
    }

    /// For the older lookups, to which an empty cell is 0.
    fn classic_position(
        &mut self,
        wanted: &Operand,
        line: &Operand,
        sorting: i64,
    ) -> Attempt<usize> {
        let (kind, order) = match sorting {
            0 => (Match::Wildcards, Order::FirstToLast),
            1.. => (Match::OrSmaller, Order::Ascending),
            _ => (Match::OrLarger, Order::Descending),
        };
        let wanted = match self.first_value(wanted)? {
            Scalar::Empty => Scalar::Number(0.0),
            other => other,
        };
        let search = Search {
            wanted: &wanted,
            kind,
            order,
            compares_kinds: false,
        };
        Ok(self.position(search, line)?.ok_or(NA)?)
    }

    pub(super) fn match_call(&mut self, arguments: &[Operand]) -> Attempt<Operand> {
        let sorting = match arguments.len() {
            2 => 1,
            _ => self.integer(arguments, 2)?.unwrap_or(0),
        };
        long_axis(&arguments[1]).ok_or(NA)?;
        let index = self.classic_position(&arguments[0], &arguments[1], sorting)?;
        Ok((index as f64 + 1.0).into())
    }

    /// `VLOOKUP` searches among rows, and `HLOOKUP` among columns.
    pub(super) fn table_lookup(&mut self, arguments: &[Operand], axis: Axis) -> Attempt<Operand> {
        let (wanted, table) = (sound(&arguments[0])?, sound(&arguments[1])?);
        let number = self.integer(arguments, 2)?.unwrap_or(0);
        if matches!(table, Operand::Scalar(Scalar::Text(_))) {
            return Err(VALUE.into());
        }
        let is_sorted = match arguments.get(3) {
            Some(argument) => self.first_value(argument)?.to_boolean()?,
            None => true,
        };
        let index =
            self.classic_position(wanted, &table.line(axis.other(), 0), is_sorted.into())?;
        match usize::try_from(number - 1) {
            Err(_) => Err(VALUE.into()),
            Ok(across) if across >= table.extent(axis.other()) => Err(REF.into()),
            Ok(across) => Ok(self
                .first_value(&table.line(axis, index).line(axis.other(), across))?
                .into()),
        }
    }

    pub(super) fn lookup(&mut self, arguments: &[Operand]) -> Attempt<Operand> {
        let table = sound(&arguments[1])?;
        let axis = match table.extent(Axis::Column) > table.extent(Axis::Row) {
            true => Axis::Column,
            false => Axis::Row,
        };
        let index = self.classic_position(&arguments[0], &table.line(axis.other(), 0), 1)?;
        let results = match arguments.get(2) {
            Some(results) => sound(results)?.clone(),
            None => table.line(axis.other(), table.extent(axis.other()) - 1),
        };
        let along = long_axis(&results).filter(|&along| index < results.extent(along));
        Ok(self
            .first_value(&results.line(along.ok_or(NA)?, index))?
            .into())
    }

    /// `modes_from` is the place of the match mode among the arguments. The search mode follows it.
    fn modern_position(
        &mut self,
        arguments: &[Operand],
        modes_from: usize,
    ) -> Attempt<Option<usize>> {
        const BY_REGULAR_EXPRESSION: i64 = 3;
        let mode = self.integer(arguments, modes_from)?.unwrap_or(0);
        let kind = match mode {
            0 | BY_REGULAR_EXPRESSION => Match::Exact,
            -1 => Match::OrSmaller,
            1 => Match::OrLarger,
            2 => Match::Wildcards,
            _ => return Err(VALUE.into()),
        };
        let order = match self.integer(arguments, modes_from + 1)?.unwrap_or(1) {
            1 => Order::FirstToLast,
            -1 => Order::LastToFirst,
            2 if kind != Match::Wildcards => Order::Ascending,
            -2 if kind != Match::Wildcards => Order::Descending,
            _ => return Err(VALUE.into()),
        };
        long_axis(&arguments[1]).ok_or(VALUE)?;
        let (mut wanted, mut line) = (self.first_value(&arguments[0])?, arguments[1].clone());
        if mode == BY_REGULAR_EXPRESSION {
            let test = Function::named("REGEXTEST").ok_or(VALUE)?;
            let tested = vec![Operand::Array(self.all_values(&line)?), wanted.into()];
            (wanted, line) = (
                Scalar::Boolean(true),
                self.call_with(test, tested, Mode::Array)?,
            );
        }
        let search = Search {
            wanted: &wanted,
            kind,
            order,
            compares_kinds: true,
        };
        self.position(search, &line)
    }

    pub(super) fn xmatch(&mut self, arguments: &[Operand]) -> Attempt<Operand> {
        let index = self.modern_position(arguments, 2)?.ok_or(NA)?;
        Ok((index as f64 + 1.0).into())
    }

    pub(super) fn xlookup(&mut self, arguments: &[Operand]) -> Attempt<Operand> {
        let (line, results) = (sound(&arguments[1])?, sound(&arguments[2])?);
        let fits = |axis: &Axis| {
            line.extent(axis.other()) == 1 && line.extent(*axis) == results.extent(*axis)
        };
        let axis = Axis::BOTH.into_iter().find(fits).ok_or(VALUE)?;
        match (self.modern_position(arguments, 4)?, arguments.get(3)) {
            (Some(index), _) => Ok(results.line(axis, index)),
            (None, None | Some(Operand::Missing)) => Err(NA.into()),
            (None, Some(otherwise)) => Ok(otherwise.clone()),
        }
    }
}
