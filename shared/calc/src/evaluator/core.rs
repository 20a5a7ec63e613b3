//! The walk over a program, and the rules by which a reference becomes a value or an array.

use std::rc::Rc;

use xldiff_formula::{Area, Axis, CellRef, Range};
use xldiff_graph::Place;

use crate::Scalar;
use crate::array::Array;
use crate::operand::{Attempt, Operand, Reference, Scope, Stop, caught};
use crate::program::Node;
use crate::scalar::{CALC, NAME, VALUE};
use crate::summary::Summary;
use crate::workbook::Workbook;

/// How deep calls, names and `LAMBDA`s may nest. Each level takes stack, of which WebAssembly has 1 MB.
const MAX_DEPTH: usize = 500;

/// Where an evaluator gets the values of cells.
pub(crate) trait CellValues {
    fn value(&mut self, place: Place) -> Attempt<Scalar>;
    /// Visits the cells of a range that are not empty. The work follows those, not the range's size.
    fn for_each(&mut self, cells: Reference, visit: &mut dyn FnMut(CellRef, Scalar))
    -> Attempt<()>;
    /// The cells that the formula in a cell spills into.
    fn spill(&mut self, place: Place) -> Attempt<Range>;
    /// Whether to read only the cells that count, one by one, where a whole range would be quicker.
    fn is_careful(&mut self) -> bool;
    /// Tells of a range that the formula's text does not show.
    fn note_computed(&mut self, cells: Reference);
}

/// Where an evaluator gets whole ranges.
pub(crate) trait RangeValues: CellValues {
    fn array(&mut self, cells: Reference) -> Attempt<Rc<Array>>;
    fn summary(&mut self, cells: Reference) -> Attempt<Summary>;
    /// The stretches of rows, counted from its top, in which a range had better be read.
    fn stretches(&self, cells: Reference) -> Option<Vec<std::ops::Range<usize>>>;
}

/// What happens where one value is wanted and a range is given.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// An ordinary formula takes the cell that is in line with it.
    Single,
    /// An array formula, a dynamic one, a defined name or an argument of `SUMPRODUCT` takes each.
    Array,
}

pub(crate) struct Evaluator<'e> {
    pub(super) workbook: &'e Workbook<'e>,
    pub(super) cells: &'e mut dyn RangeValues,
    pub(super) sheet: usize,
    /// The formula's cell, or all those of an array formula.
    pub(super) host: Range,
    pub(super) scope: Scope,
    depth: usize,
}

impl<'e> Evaluator<'e> {
    pub fn new(
        workbook: &'e Workbook<'e>,
        cells: &'e mut dyn RangeValues,
        host: Reference,
    ) -> Self {
        Self {
            workbook,
            cells,
            sheet: host.sheet,
            host: host.range,
            scope: Scope::default(),
            depth: 0,
        }
    }

    /// A whole formula's result: a scalar, or in [`Mode::Array`] perhaps an array.
    pub fn formula(&mut self, program: &Node, mode: Mode) -> Attempt<Operand> {
        match self.evaluate(program, mode)? {
            Operand::Lambda(..) | Operand::Functions(_) => Ok(Scalar::Error(CALC).into()),
            Operand::Array(array) if mode == Mode::Single => Ok(array.get(0, 0).clone().into()),
            other => self.dereference(other, mode),
        }
    }

    /// Never stops with [`Stop::Error`]: an error is a value here.
    pub(super) fn evaluate(&mut self, node: &Node, mode: Mode) -> Attempt<Operand> {
        self.workbook.budget.spend(1)?;
        if self.depth >= MAX_DEPTH {
            return Err(Stop::unknown(format!(
                "its calls nest more than {MAX_DEPTH} deep, which is over the budget"
            )));
        }
        self.depth += 1;
        let result = self.by_kind(node, mode);
        self.depth -= 1;
        caught(result)
    }

    fn by_kind(&mut self, node: &Node, mode: Mode) -> Attempt<Operand> {
        match node {
            Node::Missing => Ok(Operand::Missing),
            Node::Constant(value) => Ok(value.clone().into()),
            Node::Array(array) => Ok(Operand::Array(Rc::clone(array))),
            Node::Area { sheet, area } => self.area(*sheet, *area),
            Node::AreaOnSheets { sheets, area } => {
                let range = area.placed_at(self.host.first).range();
                Ok(Operand::Union(
                    sheets
                        .clone()
                        .map(|sheet| Reference { sheet, range })
                        .collect(),
                ))
            }
            Node::Name(formula) => {
                let program = self.workbook.name(self.sheet, formula);
                self.in_scope(Scope::default(), &program)
            }
            Node::Local(declared_after) => Ok(self.scope.get(*declared_after).ok_or(NAME)?.clone()),
            Node::Let { values, body } => self.let_call(values, body, mode),
            // A far longer chain could not even be dropped without overflowing the stack.
            Node::Lambda(_) if self.scope.depth() > MAX_DEPTH => Err(Stop::unknown(
                "its LAMBDAs hold on to each other too deeply",
            )),
            Node::MissingFunction(reason) => {
                self.workbook.engine.assume(reason);
                Err(NAME.into())
            }
            Node::Lambda(lambda) => Ok(Operand::Lambda(Rc::clone(lambda), self.scope.clone())),
            Node::FunctionName(function) => Ok(Operand::Function(function)),
            Node::Call(call) => self.call(call, mode),
            Node::Apply { callee, arguments } => self.apply_nodes(callee, arguments),
            Node::Unary(operator, operand) => self.unary(*operator, operand, mode),
            Node::Operation(operation) => self.operation(operation, mode),
            Node::Unknown(reason) => Err(Stop::Unknown(Rc::clone(reason))),
        }
    }

    #[inline]
    fn area(&mut self, sheet: usize, area: Area) -> Attempt<Operand> {
        let range = area.placed_at(self.host.first).range();
        let reference = Reference { sheet, range };
        if self.workbook.is_linked(sheet)
            && self.workbook.cells(sheet).within(range).next().is_none()
        {
            let reason = "it reads cells of another workbook that are empty, or of which the file keeps no value";
            self.workbook.engine.assume(reason);
        }
        match area.trim.leading || area.trim.trailing {
            true => self.trimmed(reference, area.trim, area.trim),
            false => Ok(Operand::Reference(reference)),
        }
    }

    /// Works out a defined name or the body of a `LAMBDA`, which see no other local names.
    pub(super) fn in_scope(&mut self, scope: Scope, node: &Node) -> Attempt<Operand> {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = self.evaluate(node, Mode::Array);
        self.scope = outer;
        result
    }

    /// A scalar, an array of several values, or missing.
    #[inline]
    pub(super) fn values(&mut self, node: &Node, mode: Mode) -> Attempt<Operand> {
        let operand = self.evaluate(node, mode)?;
        self.dereference(operand, mode)
    }

    pub(super) fn dereference(&mut self, operand: Operand, mode: Mode) -> Attempt<Operand> {
        Ok(match operand {
            Operand::Reference(cells)
                if mode == Mode::Single || cells.range.first == cells.range.last =>
            {
                match self.in_line(cells.range) {
                    Some(at) => self.cells.value((cells.sheet, at))?.into(),
                    None => Scalar::Error(VALUE).into(),
                }
            }
            Operand::Reference(cells) => Operand::Array(self.cells.array(cells)?),
            Operand::Array(array) if array.rows * array.columns == 1 => {
                array.get(0, 0).clone().into()
            }
            Operand::Union(_) | Operand::Lambda(..) => Scalar::Error(VALUE).into(),
            Operand::Function(_) => Scalar::Error(NAME).into(),
            Operand::Functions(_) => return Err(misplaced_functions()),
            other => other,
        })
    }

    /// The cell of a range that is in the formula's row or column.
    #[inline]
    pub(super) fn in_line(&self, range: Range) -> Option<CellRef> {
        let line = |axis| {
            let (first, last) = range.span(axis);
            let own = self.host.first.line(axis);
            if first == last {
                Some(first)
            } else {
                (first..=last).contains(&own).then_some(own)
            }
        };
        Some(CellRef::new(line(Axis::Row)?, line(Axis::Column)?))
    }

    /// The first value of anything.
    pub(super) fn first_value(&mut self, operand: &Operand) -> Attempt<Scalar> {
        match self.dereference(operand.part(0..1, 0..1), Mode::Array)? {
            Operand::Scalar(value) => Ok(value),
            _ => Ok(Scalar::Empty),
        }
    }

    /// All the values of anything. Several ranges become one column.
    pub(super) fn all_values(&mut self, operand: &Operand) -> Attempt<Rc<Array>> {
        match operand {
            Operand::Array(array) => Ok(Rc::clone(array)),
            Operand::Reference(cells) => self.cells.array(*cells),
            Operand::Union(references) => {
                let mut values = Vec::new();
                for &cells in references.iter() {
                    self.cells
                        .for_each(cells, &mut |_, value| values.push(value))?;
                }
                Ok(Rc::new(Array::column(values)))
            }
            Operand::Functions(_) => Err(misplaced_functions()),
            other => Ok(Rc::new(Array::single(self.first_value(other)?))),
        }
    }

    /// The stretches of rows in which to read ranges of one size side by side. Mostly there is just one.
    pub(super) fn stretches(&self, operands: &[&Operand]) -> Vec<std::ops::Range<usize>> {
        let are_cells = operands
            .iter()
            .all(|it| matches!(it, Operand::Reference(_)));
        let split = match operands[0] {
            Operand::Reference(cells) if are_cells => self.cells.stretches(*cells),
            _ => None,
        };
        split.unwrap_or_else(|| std::iter::once(0..operands[0].extent(Axis::Row)).collect())
    }

    /// The values in some whole rows of anything.
    pub(super) fn rows_of(
        &mut self,
        operand: &Operand,
        rows: std::ops::Range<usize>,
    ) -> Attempt<Rc<Array>> {
        match rows.len() == operand.extent(Axis::Row) {
            true => self.all_values(operand),
            false => self.all_values(&operand.part(rows, 0..operand.extent(Axis::Column))),
        }
    }

    /// A value as arithmetic reads it.
    #[inline]
    pub(super) fn number(&self, value: &Scalar) -> Attempt<f64> {
        self.workbook.engine.number(value)
    }

    /// A whole number among a function's arguments. `None` if it is left out.
    pub(super) fn integer(&mut self, arguments: &[Operand], index: usize) -> Attempt<Option<i64>> {
        match arguments.get(index) {
            None | Some(Operand::Missing) => Ok(None),
            Some(argument) => {
                let value = self.first_value(argument)?;
                // 2.9999999999999996 is meant as 3.
                Ok(Some(
                    crate::scalar::to_15_digits(self.number(&value)?) as i64
                ))
            }
        }
    }

    /// Works out one result for each place of some arrays, which are stretched to one size.
    pub(super) fn for_each_place(
        &mut self,
        operands: &[&Operand],
        mut work: impl FnMut(&mut Self, Spot) -> Attempt<Scalar>,
    ) -> Attempt<Operand> {
        let extent = |axis| operands.iter().map(|it| it.extent(axis)).max().unwrap_or(1);
        let (rows, columns) = (extent(Axis::Row), extent(Axis::Column));
        // Below the last row in which any array changes, all results are the same.
        let changing_rows = operands.iter().map(|operand| match operand {
            Operand::Array(array) if array.rows == rows => array.stored_rows(),
            Operand::Array(array) if array.rows > 1 => array.rows + 1,
            _ => 1,
        });
        let stored_rows = changing_rows.max().unwrap_or(1);
        self.workbook.budget.spend_on_array(stored_rows, columns)?;
        let mut values = Vec::with_capacity(stored_rows * columns);
        let mut is_waiting = false;
        for row in 0..stored_rows {
            for column in 0..columns {
                match caught(work(self, Spot { row, column })) {
                    Err(Stop::Waiting) => is_waiting = true,
                    value => values.push(value?),
                }
            }
        }
        match is_waiting {
            true => Err(Stop::Waiting),
            false => Ok(Operand::of_array(Array::new(rows, columns, values))),
        }
    }
}

pub(super) fn misplaced_functions() -> Stop {
    Stop::unknown("it gives an array of LAMBDAs to a function that takes values")
}

/// A place in an array.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub row: usize,
    pub column: usize,
}

impl Spot {
    /// The value that an operand has here. It is not a reference.
    #[inline]
    pub fn of(self, operand: &Operand) -> &Scalar {
        const EMPTY: &Scalar = &Scalar::Empty;
        match operand {
            Operand::Scalar(value) => value,
            Operand::Array(array) => array.stretched(self.row, self.column),
            _ => EMPTY,
        }
    }
}

/// Collects results. Where one is waiting it goes on, so that one attempt finds all the cells
/// that a formula waits for.
pub(crate) fn all<T>(attempts: impl Iterator<Item = Attempt<T>>) -> Attempt<Vec<T>> {
    let mut results = Vec::with_capacity(attempts.size_hint().0);
    let mut is_waiting = false;
    for attempt in attempts {
        match attempt {
            Err(Stop::Waiting) => is_waiting = true,
            other => results.push(other?),
        }
    }
    if is_waiting {
        Err(Stop::Waiting)
    } else {
        Ok(results)
    }
}
