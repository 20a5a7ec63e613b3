//! Arithmetic, comparison, `&`, and the operators that join references.

use xldiff_formula::{Operator, Unary};

use super::core::{Evaluator, Mode, all};
use crate::Scalar;
use crate::operand::{Attempt, Operand, Reference, Stop, caught};
use crate::program::{Node, Operation};
use crate::scalar::{DIV_0, NULL, NUM, REF, VALUE};
use crate::summary::add_without_residue;

impl Evaluator<'_> {
    pub(super) fn unary(&mut self, operator: Unary, node: &Node, mode: Mode) -> Attempt<Operand> {
        let divisor = match operator {
            Unary::Plus => return self.values(node, mode),
            Unary::Single => return self.single(node),
            Unary::Spill => return self.spill_of(node),
            Unary::Minus => -1.0,
            Unary::Percent => 100.0,
        };
        let operand = self.values(node, mode)?;
        self.binary(Operator::Divide, &operand, &Operand::from(divisor), false)
    }

    fn single(&mut self, node: &Node) -> Attempt<Operand> {
        match self.evaluate(node, Mode::Array)? {
            Operand::Reference(Reference { sheet, range }) => {
                let range = self.in_line(range).ok_or(VALUE)?.into();
                Ok(Operand::Reference(Reference { sheet, range }))
            }
            other => Ok(other.part(0..1, 0..1)),
        }
    }

    fn spill_of(&mut self, node: &Node) -> Attempt<Operand> {
        let Operand::Reference(Reference { sheet, range }) = self.evaluate(node, Mode::Array)?
        else {
            return Err(REF.into());
        };
        let range = self.cells.spill((sheet, range.first))?;
        Ok(Operand::Reference(Reference { sheet, range }))
    }

    pub(super) fn operation(&mut self, operation: &Operation, mode: Mode) -> Attempt<Operand> {
        if operation.rest[0].operator.joins_references() {
            return self.join_references(operation, mode);
        }
        let mut left = self.values(&operation.first, mode);
        for (count, step) in (1..).zip(&operation.rest) {
            let is_last = operation.is_outermost && count == operation.rest.len();
            left = match (left, self.values(&step.operand, mode)) {
                (Ok(left), Ok(right)) => caught(self.binary(step.operator, &left, &right, is_last)),
                (Err(stop @ Stop::Unknown(_)), _) | (_, Err(stop @ Stop::Unknown(_))) => {
                    return Err(stop);
                }
                // The other operands may wait for cells too, and one attempt should find them all.
                (Err(stop), _) | (_, Err(stop)) => Err(stop),
            };
        }
        left
    }

    fn binary(
        &mut self,
        operator: Operator,
        left: &Operand,
        right: &Operand,
        is_last: bool,
    ) -> Attempt<Operand> {
        if let (Operand::Scalar(a), Operand::Scalar(b)) = (left, right) {
            return self
                .of_scalars(operator, a, b, is_last)
                .map(Operand::Scalar);
        }
        self.for_each_place(&[left, right], |this, spot| {
            this.of_scalars(operator, spot.of(left), spot.of(right), is_last)
        })
    }

    #[inline]
    fn of_scalars(
        &self,
        operator: Operator,
        a: &Scalar,
        b: &Scalar,
        is_last: bool,
    ) -> Attempt<Scalar> {
        match operator {
            Operator::Concatenate => self.concatenated(a, b),
            _ if operator.is_arithmetic() => {
                arithmetic(operator, self.number(a)?, self.number(b)?, is_last)
            }
            _ => Ok(Scalar::Boolean(operator.holds(a.compare(b)?))),
        }
    }

    fn concatenated(&self, a: &Scalar, b: &Scalar) -> Attempt<Scalar> {
        const BYTES_PER_STEP: usize = 4;
        let text = [self.workbook.engine.text(a)?, self.workbook.engine.text(b)?].concat();
        self.workbook
            .budget
            .spend((text.len() / BYTES_PER_STEP) as u64)?;
        Ok(text.as_str().into())
    }

    fn join_references(&mut self, operation: &Operation, mode: Mode) -> Attempt<Operand> {
        let nodes = [&*operation.first]
            .into_iter()
            .chain(operation.rest.iter().map(|it| &it.operand));
        let operands = all(nodes.map(|node| self.evaluate(node, mode)))?;
        let mut joined = references_of(&operands[0])?.to_vec();
        for (step, operand) in operation.rest.iter().zip(&operands[1..]) {
            let more = references_of(operand)?;
            self.workbook
                .budget
                .spend((joined.len() * more.len()) as u64)?;
            if joined
                .iter()
                .chain(more)
                .any(|it| it.sheet != joined[0].sheet)
            {
                return Err(VALUE.into());
            }
            let sheet = joined[0].sheet;
            if step.operator == Operator::Range && self.workbook.is_linked(sheet) {
                self.workbook
                    .engine
                    .assume("Excel joins two cells of another workbook only while that is open");
                return Err(REF.into());
            }
            let on_sheet = |range| Reference { sheet, range };
            joined = match step.operator {
                Operator::Union => [&joined, more].concat(),
                Operator::Range => {
                    let ranges = joined.iter().chain(more).map(|it| it.range);
                    ranges
                        .reduce(|a, b| a.union(b))
                        .map(on_sheet)
                        .into_iter()
                        .collect()
                }
                _ => {
                    let common = |a: Reference| {
                        more.iter()
                            .filter_map(move |b| a.range.intersection(b.range))
                    };
                    joined.into_iter().flat_map(common).map(on_sheet).collect()
                }
            };
            if joined.is_empty() {
                return Err(NULL.into());
            }
        }
        Ok(match joined[..] {
            [only] => {
                self.cells.note_computed(only);
                Operand::Reference(only)
            }
            _ => Operand::Union(joined.into()),
        })
    }
}

/// The references that an operand is, or else its error.
pub(super) fn references_of(operand: &Operand) -> Attempt<&[Reference]> {
    match operand {
        Operand::Scalar(Scalar::Error(error)) => Err(Stop::Error(error)),
        other => other.references().ok_or(VALUE.into()),
    }
}

#[inline]
fn arithmetic(operator: Operator, a: f64, b: f64, is_last: bool) -> Attempt<Scalar> {
    Ok(Scalar::from(match operator {
        Operator::Add if is_last => add_without_residue(a, b),
        Operator::Subtract if is_last => add_without_residue(a, -b),
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide if b == 0.0 => return Err(DIV_0.into()),
        Operator::Divide => a / b,
        _ => power(a, b)?,
    }))
}

fn power(base: f64, exponent: f64) -> Attempt<f64> {
    let is_odd_root = ((1.0 / exponent).abs() % 2.0 - 1.0).abs() < 1e-12;
    match base {
        0.0 if exponent == 0.0 => Err(NUM.into()),
        0.0 if exponent < 0.0 => Err(DIV_0.into()),
        ..0.0 if is_odd_root => Ok(-(-base).powf(exponent)),
        _ => Ok(base.powf(exponent)),
    }
}
