//! What a criterion of `SUMIFS` and its kin asks of a value.

use xldiff_formula::Operator;

use super::wildcards::Pattern;
use crate::Scalar;
use crate::notes::{Key, NumberIn};

/// Such as `">=5"`, `"<>a*"` or `7`.
pub(super) struct Criterion {
    pub operator: Operator,
    pub value: Scalar,
    pub pattern: Option<Pattern>,
    pub manner: Manner,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Manner {
    /// It was written with no operator, so `""` takes empty text as well as empty cells.
    Bare,
    WithOperator,
    /// It compares as an operator in a formula does, to which text is larger than any number.
    Formula,
}

impl Criterion {
    #[inline]
    pub fn is_met_by(&self, value: &Scalar, number_in: NumberIn<'_>) -> bool {
        let side = || value.compare(&self.value).ok();
        match (self.operator, value, &self.value) {
            (_, Scalar::Text(_), Scalar::Text(_))
                if self.manner == Manner::Formula && !self.is_bound() =>
            {
                value.is_same(&self.value) == (self.operator == Operator::Equal)
            }
            _ if self.manner == Manner::Formula => {
                side().is_some_and(|side| self.operator.holds(side))
            }
            (Operator::Equal, Scalar::Text(text), Scalar::Number(_)) => {
                number_in(text).is_some_and(|it| self.value.is_same(&it.into()))
            }
            (Operator::Equal, ..) => self.is_equal(value),
            (Operator::NotEqual, ..) => !self.is_equal(value),
            (_, Scalar::Empty, _) => false,
            (operator, ..) => {
                std::mem::discriminant(value) == std::mem::discriminant(&self.value)
                    && side().is_some_and(|side| operator.holds(side))
            }
        }
    }

    #[inline]
    fn is_equal(&self, value: &Scalar) -> bool {
        match (&self.value, value, &self.pattern) {
            (_, Scalar::Text(text), Some(pattern)) => pattern.fits(text),
            (Scalar::Empty, Scalar::Text(text), _) => {
                text.is_empty() && self.manner == Manner::Bare
            }
            (wanted, ..) => wanted.is_same(value),
        }
    }

    /// Whether it asks for what is less or greater than its value.
    pub fn is_bound(&self) -> bool {
        !matches!(self.operator, Operator::Equal | Operator::NotEqual)
    }

    /// What tells it from every other criterion.
    pub fn keys(&self) -> [Key; 3] {
        let manner = Key::Number(self.manner as u64);
        [
            manner,
            Key::Word(self.operator.symbol()),
            Key::from(&self.value),
        ]
    }
}
