//! `SUMPRODUCT`. Most real ones, such as `SUMPRODUCT((A2:A9000=F2)*B2:B9000)`, are a `SUMIFS` in other
//! words. They are worked out as one, so that a filled column of them shares its indexes.

use std::rc::Rc;

use xldiff_formula::{Axis, Operator, Unary};

use super::core::{Evaluator, Mode, all};
use super::criterion::{Criterion, Manner};
use super::tally::{Tally, Test, tally};
use crate::Scalar;
use crate::array::Array;
use crate::notes::Key;
use crate::operand::{Attempt, Operand};
use crate::program::{Call, Node, Operation, Step};
use crate::scalar::VALUE;
use crate::summary::Summary;

/// With fewer rows, an index saves nothing.
const FEWEST_ROWS: usize = 64;

enum Factor<'n> {
    Comparison(&'n Node, &'n Step),
    /// It is converted if an operator has made a number of it. Otherwise a text counts as 0.
    Amount {
        node: &'n Node,
        is_converted: bool,
    },
}

fn add_factors<'n>(node: &'n Node, is_converted: bool, factors: &mut Vec<Factor<'n>>) {
    match node {
        Node::Unary(Unary::Minus, inner) => match &**inner {
            Node::Unary(Unary::Minus, inner) => add_factors(inner, true, factors),
            _ => factors.push(Factor::Amount { node, is_converted }),
        },
        Node::Operation(Operation { first, rest, .. })
            if rest.iter().all(|it| it.operator == Operator::Multiply) =>
        {
            add_factors(first, true, factors);
            rest.iter()
                .for_each(|step| add_factors(&step.operand, true, factors));
        }
        Node::Operation(Operation { first, rest, .. })
            if is_converted && rest.len() == 1 && rest[0].operator.compares() =>
        {
            factors.push(Factor::Comparison(first, &rest[0]));
        }
        _ => factors.push(Factor::Amount { node, is_converted }),
    }
}

/// The operator that says the same with its operands the other way round.
fn mirrored(operator: Operator) -> Operator {
    match operator {
        Operator::Less => Operator::Greater,
        Operator::LessOrEqual => Operator::GreaterOrEqual,
        Operator::Greater => Operator::Less,
        Operator::GreaterOrEqual => Operator::LessOrEqual,
        same => same,
    }
}

/// Multiplies arrays of one size place by place, as far as any stores its rows. What is no number counts as 0.
fn products(arrays: &[Rc<Array>]) -> impl ExactSizeIterator<Item = Scalar> {
    let stored = arrays.iter().map(|it| it.stored().len()).max().unwrap_or(1);
    (0..stored).map(|index| {
        let mut values = arrays.iter().map(|it| it.nth(index));
        let product = values.try_fold(1.0, |product, value| match value {
            Scalar::Error(error) => Err(*error),
            other => Ok(product * other.number().unwrap_or(0.0)),
        });
        product.map_or_else(Scalar::Error, Scalar::from)
    })
}

impl Evaluator<'_> {
    pub(super) fn sum_product(&mut self, arguments: &[Operand]) -> Attempt<Operand> {
        for argument in arguments {
            match argument {
                Operand::Scalar(Scalar::Error(error)) => return Err((*error).into()),
                Operand::Union(_) | Operand::Missing => return Err(VALUE.into()),
                _ => {}
            }
        }
        if arguments.iter().any(|it| it.size() != arguments[0].size()) {
            return Err(VALUE.into());
        }
        let arrays = all(arguments.iter().map(|it| self.all_values(it)))?;
        if arrays
            .iter()
            .any(|it| it.rows == 1 && matches!(it.stored(), [Scalar::Text(_)]))
        {
            return Err(VALUE.into());
        }
        // No other formula can use the product of an array that only this one has.
        if arrays.len() > 1
            && arrays
                .iter()
                .any(|it| Rc::strong_count(it) == 1 && it.stored_rows() == it.rows)
        {
            let (products, mut summary) = (products(&arrays), Summary::default());
            self.workbook
                .budget
                .spend((products.len() * arrays.len()) as u64)?;
            products.for_each(|it| summary.add(&it, 1));
            return Ok(summary.plain_sum().into());
        }
        Ok(self.product_of(&arrays)?.summary().plain_sum().into())
    }

    fn product_of(&self, arrays: &[Rc<Array>]) -> Attempt<Rc<Array>> {
        let [first, others @ ..] = arrays else {
            return Err(VALUE.into());
        };
        if others.is_empty() {
            return Ok(Rc::clone(first));
        }
        let is_kept = arrays.iter().all(|it| Rc::strong_count(it) > 1);
        let identities = others
            .iter()
            .filter(|_| is_kept)
            .map(|it| it.notes().identity());
        let question = Vec::from_iter(identities.chain([Key::Word("product")]));
        if let Some(known) = first.notes().answer(&question) {
            return Ok(known);
        }
        self.workbook
            .budget
            .spend(arrays.iter().map(|it| it.stored().len() as u64).sum())?;
        let product = Rc::new(Array::new(
            first.rows,
            first.columns,
            products(arrays).collect(),
        ));
        if is_kept && self.workbook.engine.has_room_for(&product) {
            first
                .notes()
                .keep_answer(first.stored(), question, Rc::clone(&product));
        }
        Ok(product)
    }

    /// `None` unless the call is a plain sum under some conditions, over many rows.
    pub(super) fn conditional_sum(&mut self, call: &Call) -> Attempt<Option<Scalar>> {
        let mut factors = Vec::new();
        call.arguments
            .iter()
            .for_each(|it| add_factors(&it.node, false, &mut factors));
        factors.sort_by_key(|it| matches!(it, Factor::Amount { .. }));
        let (mut ranges, mut criteria, mut converted) =
            (Vec::<Operand>::new(), Vec::new(), Vec::new());
        for factor in factors {
            let range = match factor {
                Factor::Comparison(left, Step { operator, operand }) => {
                    let [left, right] = [left, operand].map(|it| self.evaluate(it, Mode::Array));
                    let (range, single, operator) = match (left?, right?) {
                        (left, right) if left.size() == [1, 1] => {
                            (right, left, mirrored(*operator))
                        }
                        (left, right) => (left, right, *operator),
                    };
                    let value = self.first_value(&single)?;
                    if single.size() != [1, 1] || matches!(value, Scalar::Error(_) | Scalar::Empty)
                    {
                        return Ok(None);
                    }
                    criteria.push(Criterion {
                        operator,
                        value,
                        pattern: None,
                        manner: Manner::Formula,
                    });
                    range
                }
                Factor::Amount { .. } if criteria.is_empty() => return Ok(None),
                Factor::Amount {
                    node: Node::Constant(Scalar::Number(1.0)),
                    ..
                } if call.arguments.len() == 1 => continue,
                Factor::Amount { node, is_converted } => {
                    converted.push(is_converted);
                    self.evaluate(node, Mode::Array)?
                }
            };
            if range.extent(Axis::Row) < FEWEST_ROWS
                || ranges.first().is_some_and(|it| it.size() != range.size())
            {
                return Ok(None);
            }
            ranges.push(range);
        }
        if criteria.is_empty() {
            return Ok(None);
        }
        let ranges = Vec::from_iter(&ranges);
        let stretches = self.stretches(&ranges).into_iter();
        let mut total = Tally::default();
        for arrays in
            all(stretches.map(|rows| all(ranges.iter().map(|it| self.rows_of(it, rows.clone())))))?
        {
            let (tested, amounts) = arrays.split_at(criteria.len());
            let is_converted_oddly = |(array, is_converted): (&Rc<Array>, &bool)| {
                *is_converted && array.summary().values > array.summary().numbers
            };
            if arrays.iter().any(|it| it.summary().error.is_some())
                || amounts.iter().zip(&converted).any(is_converted_oddly)
            {
                return Ok(None);
            }
            let totalled = (!amounts.is_empty())
                .then(|| self.product_of(amounts))
                .transpose()?;
            let tests = Vec::from_iter(tested.iter().zip(&criteria).map(Test::new));
            total.append(&tally(&tests, totalled.as_deref(), self.workbook)?);
        }
        Ok(Some(match converted.is_empty() {
            true => (total.places as f64).into(),
            false => total.summary.plain_sum(),
        }))
    }
}
