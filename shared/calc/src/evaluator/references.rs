//! The functions that make a reference, or tell something about one.

use xldiff_formula::{Axis, CellRef, Expr, Range, Trim, column_name};

use super::core::{Evaluator, Mode};
use super::operators::references_of;
use crate::Scalar;
use crate::array::Array;
use crate::compile::compile;
use crate::operand::{Attempt, Operand, Reference, Stop};
use crate::scalar::{NA, REF, VALUE};

pub(super) fn one_reference(operand: &Operand) -> Attempt<Reference> {
    match references_of(operand)? {
        [only] => Ok(*only),
        _ => Err(VALUE.into()),
    }
}

impl Evaluator<'_> {
    pub(super) fn index(&mut self, arguments: &[Operand]) -> Attempt<Operand> {
        let area = self.integer(arguments, 3)?.unwrap_or(1);
        let table = match &arguments[0] {
            Operand::Scalar(Scalar::Error(error)) => return Err(Stop::Error(error)),
            _ if area < 1 => return Err(VALUE.into()),
            Operand::Union(areas) => Operand::Reference(*areas.get(area as usize - 1).ok_or(REF)?),
            _ if area > 1 => return Err(REF.into()),
            other => other.clone(),
        };
        let first = self.integer(arguments, 1)?.unwrap_or(0);
        let second = self.integer(arguments, 2)?.unwrap_or(0);
        let is_block = Axis::BOTH.into_iter().all(|axis| table.extent(axis) > 1);
        let (row, column) = match table {
            // One number picks from a single row as it does from a single column.
            _ if arguments.len() == 2 && table.extent(Axis::Row) == 1 => (0, first),
            Operand::Reference(_) if arguments.len() == 2 && is_block => return Err(REF.into()),
            _ => (first, second),
        };
        let lines = |number: i64, axis| match usize::try_from(number) {
            Err(_) => Err(VALUE),
            Ok(0) => Ok(0..table.extent(axis)),
            Ok(number) if number > table.extent(axis) => Err(REF),
            Ok(number) => Ok(number - 1..number),
        };
        Ok(table.part(lines(row, Axis::Row)?, lines(column, Axis::Column)?))
    }

    pub(super) fn offset(&mut self, arguments: &[Operand]) -> Attempt<Operand> {
        let Reference { sheet, mut range } = one_reference(&arguments[0])?;
        for (index, axis) in (1..).zip(Axis::BOTH) {
            let by = self.integer(arguments, index)?.unwrap_or(0);
            let size = match self.integer(arguments, index + 2)? {
                None => range.extent(axis).into(),
                // A size between 0 and 1 counts as 1.
                Some(0) => self
                    .first_value(&arguments[index + 2])?
                    .to_boolean()?
                    .into(),
                Some(size) => size,
            };
            let start = i64::from(range.first.line(axis)).saturating_add(by);
            // A negative size reaches up or to the left.
            let end = start.saturating_add(size - size.signum());
            let on_sheet = |line| {
                u32::try_from(line)
                    .ok()
                    .filter(|&it| it < axis.size() && size != 0)
                    .ok_or(REF)
            };
            range = range.with_span(axis, (on_sheet(start)?, on_sheet(end)?));
        }
        self.cells.note_computed(Reference { sheet, range });
        Ok(Operand::Reference(Reference { sheet, range }))
    }

    pub(super) fn indirect(&mut self, arguments: &[Operand]) -> Attempt<Operand> {
        let text = self.first_value(&arguments[0])?.to_text()?;
        let is_a1 = match arguments.get(1) {
            Some(argument) => self.first_value(argument)?.to_boolean()?,
            None => true,
        };
        let text = match is_a1 {
            true => text.to_string(),
            false => match r1c1_as_a1(&text, self.host.first) {
                Some(text) => text,
                None if matches!(Expr::parse(&text), Ok(Expr::Area { .. })) => {
                    return Err(REF.into());
                }
                None => text.to_string(),
            },
        };
        self.workbook.budget.spend(text.len() as u64)?;
        let mut tree = Expr::parse(text.trim())
            .ok()
            .filter(Expr::is_reference)
            .ok_or(REF)?;
        let definitions = &self.workbook.graph.definitions;
        if let Expr::Area { area, .. } = &mut tree {
            *area = xldiff_formula::Area::fixed(area.range());
        }
        let program = compile(Ok(tree), (self.sheet, self.host.first), definitions);
        match self.evaluate(&program, Mode::Array)? {
            Operand::Reference(cells) => {
                self.cells.note_computed(cells);
                Ok(Operand::Reference(cells))
            }
            _ => Err(REF.into()),
        }
    }

    pub(super) fn trim_range(&mut self, arguments: &[Operand]) -> Attempt<Operand> {
        let Some(&[cells]) = arguments[0].references() else {
            return Ok(arguments[0].clone());
        };
        let mut trim = |index| match self.integer(arguments, index)?.unwrap_or(3) {
            ends @ 0..=3 => Ok(Trim {
                leading: ends & 1 != 0,
                trailing: ends & 2 != 0,
            }),
            _ => Err(Stop::Error(VALUE)),
        };
        let (rows, columns) = (trim(1)?, trim(2)?);
        self.trimmed(cells, rows, columns)
    }

    /// A range without its empty outer rows and columns.
    pub(super) fn trimmed(
        &mut self,
        cells: Reference,
        rows: Trim,
        columns: Trim,
    ) -> Attempt<Operand> {
        let mut filled: Option<Range> = None;
        self.cells.for_each(cells, &mut |at, _| {
            filled = Some(filled.map_or(at.into(), |filled| filled.union(at.into())));
        })?;
        let (filled, mut range) = (filled.ok_or(REF)?, cells.range);
        for (axis, trim) in [(Axis::Row, rows), (Axis::Column, columns)] {
            let first = if trim.leading { filled } else { range }.first.line(axis);
            let last = if trim.trailing { filled } else { range }.last.line(axis);
            range = range.with_span(axis, (first, last));
        }
        Ok(Operand::Reference(Reference { range, ..cells }))
    }

    /// `ROW` and `COLUMN`.
    pub(super) fn line_numbers(
        &mut self,
        cells: Option<&Operand>,
        axis: Axis,
        mode: Mode,
    ) -> Attempt<Operand> {
        let range = cells.map_or(Ok(self.host), |cells| {
            one_reference(cells).map(|it| it.range)
        })?;
        let count = if mode == Mode::Array {
            range.extent(axis)
        } else {
            1
        };
        self.workbook.budget.spend_on_array(count as usize, 1)?;
        let numbers = (1..=count).map(|it| Scalar::Number(f64::from(range.first.line(axis) + it)));
        let size = CellRef::on(axis, count, 1);
        Ok(Operand::of_array(Array::new(
            size.row as usize,
            size.col as usize,
            numbers.collect(),
        )))
    }

    pub(super) fn fact(&mut self, function: &str, operand: &Operand) -> Attempt<Operand> {
        let formula = || {
            let Reference { sheet, range } = one_reference(operand)?;
            let cells = self.workbook.cells(sheet);
            let id = cells.get(range.first).and_then(|cell| cell.formula);
            let is_array = cells
                .fill_from(range.first)
                .is_some_and(|it| it.kind != xldiff_snapshot::FillKind::Spill);
            let text = id.map(|id| cells.formula(id).text(range.first));
            Ok::<_, Stop>(text.map(|text| {
                if is_array {
                    format!("{{{text}}}")
                } else {
                    text
                }
            }))
        };
        Ok(match (function, operand) {
            ("ISREF", _) => Scalar::Boolean(operand.references().is_some()).into(),
            (_, Operand::Scalar(Scalar::Error(error))) => return Err(Stop::Error(error)),
            ("AREAS", _) => (references_of(operand)?.len() as f64).into(),
            (_, Operand::Union(_)) => return Err(REF.into()),
            ("ROWS", _) => (operand.extent(Axis::Row) as f64).into(),
            ("COLUMNS", _) => (operand.extent(Axis::Column) as f64).into(),
            ("ISFORMULA", _) => Scalar::Boolean(formula()?.is_some()).into(),
            _ => formula()?.ok_or(NA)?.as_str().into(),
        })
    }

    pub(super) fn sheet_fact(
        &mut self,
        function: &str,
        operand: Option<&Operand>,
    ) -> Attempt<Operand> {
        let snapshot = self.workbook.snapshot;
        let number = match (function, operand) {
            ("SHEET", None) => self.sheet + 1,
            ("SHEET", Some(Operand::Scalar(Scalar::Error(error)))) => {
                return Err(Stop::Error(error));
            }
            ("SHEET", Some(Operand::Scalar(name))) => {
                snapshot.sheet_index(&name.to_text()?).ok_or(NA)? + 1
            }
            ("SHEET", Some(cells)) => references_of(cells)?[0].sheet + 1,
            (_, None) => snapshot.sheets.len(),
            (_, Some(cells)) => references_of(cells)?
                .chunk_by(|a, b| a.sheet == b.sheet)
                .count(),
        };
        Ok((number as f64).into())
    }

    /// What `CELL` can tell from the workbook alone.
    pub(super) fn cell_fact(&mut self, arguments: &[Operand]) -> Attempt<Operand> {
        let asked = self.first_value(&arguments[0])?.to_text()?.to_lowercase();
        let Reference { sheet, range } = one_reference(&arguments[1])?;
        let CellRef { row, col } = range.first;
        Ok(match asked.as_str() {
            "row" => f64::from(row + 1).into(),
            "col" => f64::from(col + 1).into(),
            "address" if sheet == self.sheet => {
                format!("${}${}", column_name(col), row + 1).as_str().into()
            }
            "contents" => self.first_value(&arguments[1])?.into(),
            "type" => Operand::from(match self.first_value(&arguments[1])? {
                Scalar::Empty => "b",
                Scalar::Text(_) => "l",
                _ => "v",
            }),
            _ => {
                return Err(Stop::unknown(
                    "CELL asks about the computer, the file or a format",
                ));
            }
        })
    }
}

/// `Plan!B2` for `Plan!R2C2`. `R[1]` counts from the host. `None` for a name.
fn r1c1_as_a1(text: &str, host: CellRef) -> Option<String> {
    let (prefix, address) = text.split_at(text.rfind('!').map_or(0, |at| at + 1));
    let line = |text: &str, axis: Axis| {
        let own = i64::from(host.line(axis));
        let line = match text.strip_prefix('[') {
            Some(offset) => own + i64::from(offset.strip_suffix(']')?.parse::<i32>().ok()?),
            None if text.is_empty() => own,
            None => i64::from(text.parse::<u32>().ok()?) - 1,
        };
        u32::try_from(line).ok().filter(|&line| line < axis.size())
    };
    let end = |text: &str| {
        let (row, column) = text.split_at(text.find('C').unwrap_or(text.len()));
        let mut range = (!text.is_empty()).then_some(Range::SHEET)?;
        for (part, letter, axis) in [(row, 'R', Axis::Row), (column, 'C', Axis::Column)] {
            if !part.is_empty() {
                let line = line(part.strip_prefix(letter)?, axis)?;
                range = range.with_span(axis, (line, line));
            }
        }
        Some(range)
    };
    let address = address.to_ascii_uppercase();
    let (first, last) = address.split_once(':').unwrap_or((&address, &address));
    Some(format!("{prefix}{}", end(first)?.union(end(last)?)))
}
