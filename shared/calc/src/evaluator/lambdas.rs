//! `LET`, calls of a `LAMBDA`, and the functions that take one.

use xldiff_formula::{Axis, Parameter};

use super::core::{Evaluator, Mode, Spot, all};
use crate::Scalar;
use crate::array::Array;
use crate::operand::{Attempt, Operand, Stop, caught};
use crate::program::Node;
use crate::scalar::{CALC, VALUE};

impl Evaluator<'_> {
    pub(super) fn let_call(
        &mut self,
        values: &[Node],
        body: &Node,
        mode: Mode,
    ) -> Attempt<Operand> {
        let outer = self.scope.clone();
        let declared = values.iter().try_for_each(|node| {
            let value = self.evaluate(node, mode)?;
            self.scope = self.scope.clone().with(value);
            Ok(())
        });
        let result = declared.and_then(|()| self.evaluate(body, mode));
        self.scope = outer;
        result
    }

    pub(super) fn apply_nodes(&mut self, callee: &Node, arguments: &[Node]) -> Attempt<Operand> {
        let callee = self.evaluate(callee, Mode::Array)?;
        let arguments = all(arguments
            .iter()
            .map(|node| self.evaluate(node, Mode::Array)))?;
        self.apply(&callee, arguments)
    }

    fn apply(&mut self, callee: &Operand, mut arguments: Vec<Operand>) -> Attempt<Operand> {
        match callee {
            Operand::Lambda(lambda, scope)
                if (lambda.required..=lambda.parameters).contains(&arguments.len()) =>
            {
                arguments.resize(lambda.parameters, Operand::Missing);
                let scope = arguments
                    .into_iter()
                    .fold(scope.clone(), |scope, it| scope.with(it));
                self.in_scope(scope, &lambda.body)
            }
            Operand::Function(function) => {
                let prepared = arguments.into_iter().enumerate().map(|(index, argument)| {
                    match function.parameter(index) {
                        Parameter::Value => self.dereference(argument, Mode::Array),
                        _ => Ok(argument),
                    }
                });
                let arguments = all(prepared)?;
                caught(self.call_with(function, arguments, Mode::Array))
            }
            Operand::Scalar(Scalar::Error(error)) => Err(Stop::Error(error)),
            _ => Err(VALUE.into()),
        }
    }

    /// For a result that has to be one cell of an array.
    fn apply_for_one(&mut self, callee: &Operand, arguments: Vec<Operand>) -> Attempt<Scalar> {
        let result = self.apply(callee, arguments)?;
        match self.dereference(result, Mode::Array)? {
            Operand::Scalar(value) => Ok(value),
            Operand::Missing => Ok(Scalar::Empty),
            _ => Err(CALC.into()),
        }
    }

    fn built(
        &mut self,
        rows: usize,
        columns: usize,
        mut value: impl FnMut(&mut Self, Spot) -> Attempt<Scalar>,
    ) -> Attempt<Operand> {
        self.workbook.budget.spend_on_array(rows, columns)?;
        let values = all(spots(rows, columns).map(|spot| value(self, spot)))?;
        Ok(Operand::of_array(Array::new(rows, columns, values)))
    }

    pub(super) fn map(&mut self, arrays: &[Operand], callee: &Operand) -> Attempt<Operand> {
        let first = arrays.first().ok_or(VALUE)?;
        let size = |array: &Operand| Axis::BOTH.map(|axis| array.extent(axis));
        if arrays.iter().any(|array| size(array) != size(first)) {
            return Err(Stop::unknown("its MAP has arrays of different sizes"));
        }
        let [rows, columns] = size(first);
        self.built(rows, columns, |this, spot| {
            this.apply_for_one(
                callee,
                arrays.iter().map(|array| item(array, spot)).collect(),
            )
        })
    }

    pub(super) fn by_line(
        &mut self,
        array: &Operand,
        callee: &Operand,
        axis: Axis,
    ) -> Attempt<Operand> {
        let (rows, columns) = match axis {
            Axis::Row => (array.extent(axis), 1),
            Axis::Column => (1, array.extent(axis)),
        };
        self.built(rows, columns, |this, spot| {
            this.apply_for_one(callee, vec![array.line(axis, spot.row + spot.column)])
        })
    }

    pub(super) fn make_array(
        &mut self,
        arguments: &[Operand],
        callee: &Operand,
    ) -> Attempt<Operand> {
        let size = |it: Option<i64>| it.filter(|&size| size > 0).ok_or(VALUE);
        let rows = size(self.integer(arguments, 0)?)? as usize;
        let columns = size(self.integer(arguments, 1)?)? as usize;
        self.built(rows, columns, |this, spot| {
            let numbers = [spot.row, spot.column].map(|index| Operand::from(index as f64 + 1.0));
            this.apply_for_one(callee, numbers.into())
        })
    }

    /// `REDUCE`. `each` is shown what has accumulated after each value.
    pub(super) fn fold(
        &mut self,
        start: &Operand,
        array: &Operand,
        callee: &Operand,
        mut each: impl FnMut(&Operand),
    ) -> Attempt<Operand> {
        // Reading the range first finds all the cells that it waits for at once.
        self.all_values(array)?;
        let mut accumulated = start.clone();
        for spot in spots(array.extent(Axis::Row), array.extent(Axis::Column)) {
            accumulated = match accumulated {
                Operand::Missing => item(array, spot),
                earlier => self.apply(callee, vec![earlier, item(array, spot)])?,
            };
            // A chain of a million closures could not even be dropped without overflowing the stack.
            if matches!(accumulated, Operand::Lambda(..)) {
                return Err(Stop::unknown("it accumulates a LAMBDA"));
            }
            each(&accumulated);
        }
        Ok(accumulated)
    }

    pub(super) fn scan(
        &mut self,
        start: &Operand,
        array: &Operand,
        callee: &Operand,
    ) -> Attempt<Operand> {
        let (rows, columns) = (array.extent(Axis::Row), array.extent(Axis::Column));
        self.workbook.budget.spend_on_array(rows, columns)?;
        let mut steps = Vec::new();
        self.fold(start, array, callee, |step| steps.push(step.clone()))?;
        self.built(rows, columns, |this, spot| {
            match &steps[spot.row * columns + spot.column] {
                Operand::Array(_) => Err(CALC.into()),
                step => this.first_value(step),
            }
        })
    }
}

fn spots(rows: usize, columns: usize) -> impl Iterator<Item = Spot> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| Spot { row, column }))
}

/// One cell of a range, as a reference, or one value of an array.
fn item(array: &Operand, Spot { row, column }: Spot) -> Operand {
    array.part(row..row + 1, column..column + 1)
}
