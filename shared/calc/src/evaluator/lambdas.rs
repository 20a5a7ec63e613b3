//! `LET`, calls of a `LAMBDA`, and the functions that take one.

use xldiff_formula::{Axis, Parameter};

use super::core::{Evaluator, Mode, Spot, all};
use crate::Scalar;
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

    pub(super) fn apply(
        &mut self,
        callee: &Operand,
        mut arguments: Vec<Operand>,
    ) -> Attempt<Operand> {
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

    /// A result as one item of an array: a scalar or a function.
    pub(super) fn as_item(&mut self, result: Operand) -> Attempt<Operand> {
        if result.is_function() {
            return Ok(result);
        }
        match self.dereference(result, Mode::Array)? {
            value @ Operand::Scalar(_) => Ok(value),
            Operand::Missing => Ok(Scalar::Empty.into()),
            _ => Err(CALC.into()),
        }
    }

    fn built(
        &mut self,
        rows: usize,
        columns: usize,
        mut result: impl FnMut(&mut Self, Spot) -> Attempt<Operand>,
    ) -> Attempt<Operand> {
        self.workbook.budget.spend_on_array(rows, columns)?;
        let items = all(
            spots(rows, columns).map(|spot| result(self, spot).and_then(|it| self.as_item(it)))
        )?;
        Ok(Operand::of_items(rows, columns, items))
    }

    pub(super) fn map(&mut self, arrays: &[Operand], callee: &Operand) -> Attempt<Operand> {
        let first = arrays.first().ok_or(VALUE)?;
        if arrays.iter().any(|array| array.size() != first.size()) {
            return Err(Stop::unknown("its MAP has arrays of different sizes"));
        }
        let [rows, columns] = first.size();
        self.built(rows, columns, |this, spot| {
            this.apply(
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
            this.apply(callee, vec![array.line(axis, spot.row + spot.column)])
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
            this.apply(callee, numbers.into())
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
        if array.references().is_some() {
            self.all_values(array)?;
        }
        let mut accumulated = start.clone();
        for spot in spots(array.extent(Axis::Row), array.extent(Axis::Column)) {
            accumulated = match accumulated {
                Operand::Missing => item(array, spot),
                earlier => self.apply(callee, vec![earlier, item(array, spot)])?,
            };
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
        self.built(rows, columns, |_, spot| {
            Ok(steps[spot.row * columns + spot.column].clone())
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
