//! A formula's syntax tree. `=SUM(A1:A9)*rate` is an [`Expr::Operation`] on a call and a name.
//!
//! A tree is never deeper than [`MAX_DEPTH`], so code may follow it by recursion.

use std::borrow::Cow;
use std::cmp::Ordering;

use crate::{Area, Function, Parameter};

/// Excel nests calls 64 deep, and each can hold a few levels of operators.
pub const MAX_DEPTH: usize = 256;

/// A `prefix` is spelled as in the formula (`'Q1 plan'!`, see [`crate::Prefix`]), or is empty.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr<'a> {
    /// An argument that is left out, as the second of `IF(A1,,2)`.
    Missing,
    Number(f64),
    Text(Cow<'a, str>),
    Boolean(bool),
    /// One of [`crate::ERRORS`], other than `#REF!`.
    Error(&'static str),
    /// `{1,2;3,4}`, row by row. The rows are equally long, and hold only constants.
    Array(Vec<Vec<Expr<'a>>>),
    Area {
        prefix: &'a str,
        area: Area,
    },
    /// `#REF!`: a reference to cells that were deleted.
    Deleted {
        prefix: &'a str,
    },
    /// A defined name or a whole table. Failing those, a function given by name: `BYROW(A:B,MAX)`.
    Name {
        prefix: &'a str,
        name: &'a str,
    },
    /// `Sales[Qty]`. `table` is empty for the table that the formula stands in.
    Table {
        prefix: &'a str,
        table: &'a str,
        specifier: &'a str,
    },
    /// A name that a `LET` or a `LAMBDA` declares, or a use of one. It hides a defined name.
    Local(&'a str),
    /// `[x]`: a parameter of a `LAMBDA` that callers may leave out.
    OptionalLocal(&'a str),
    /// A call of one of Excel's functions.
    Call(Call<'a>),
    /// A call of anything else: a `LAMBDA`, or a name, which may be a macro's.
    Apply {
        callee: Box<Expr<'a>>,
        arguments: Vec<Expr<'a>>,
    },
    Unary(Unary, Box<Expr<'a>>),
    /// Operators of one precedence, applied from left to right. A long sum is wide, not deep.
    Operation {
        first: Box<Expr<'a>>,
        rest: Vec<RightOperand<'a>>,
    },
    Parentheses(Box<Expr<'a>>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call<'a> {
    pub function: &'static Function,
    pub arguments: Vec<Expr<'a>>,
}

impl<'a> Call<'a> {
    /// Each argument, with what the function does with it.
    pub fn parameters(&self) -> impl Iterator<Item = (Parameter, &Expr<'a>)> {
        let asks_place = self.function.name == "CELL" && !self.asks_for_content();
        let parameter = move |index| match index {
            1 if asks_place => Parameter::Place,
            _ => self.function.parameter(index),
        };
        (0..).map(parameter).zip(&self.arguments)
    }

    /// Whether a call of `CELL` may ask for what its cell holds.
    fn asks_for_content(&self) -> bool {
        let Some(Expr::Text(asked)) = self.arguments.first() else {
            return true;
        };
        ["contents", "type", "prefix"]
            .iter()
            .any(|kind| asked.eq_ignore_ascii_case(kind))
    }
}

/// An operator and the operand on its right.
#[derive(Clone, Debug, PartialEq)]
pub struct RightOperand<'a> {
    pub operator: Operator,
    pub operand: Expr<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Minus,
    /// `x%`
    Percent,
    /// `@x`: the one cell of a range that is in line with the formula.
    Single,
    /// `A1#`: all that a cell spills.
    Spill,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Concatenate,
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    /// `(A1,C1)`
    Union,
    /// `A:A 1:1`
    Intersect,
    /// `A1:INDEX(…)`: the rectangle around two references.
    Range,
}

impl Operator {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::NotEqual => "<>",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Concatenate => "&",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Power => "^",
            Self::Union => ",",
            Self::Intersect => " ",
            Self::Range => ":",
        }
    }

    pub fn is_arithmetic(self) -> bool {
        matches!(
            self,
            Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Power
        )
    }

    pub fn compares(self) -> bool {
        !(self.is_arithmetic() || self.joins_references() || self == Self::Concatenate)
    }

    /// Whether a comparison is true of two values that stand in this order.
    #[inline]
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
            _ => false,
        }
    }

    /// Whether it makes one reference of two.
    pub fn joins_references(self) -> bool {
        matches!(self, Self::Union | Self::Intersect | Self::Range)
    }
}
