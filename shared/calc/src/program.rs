//! A formula that is ready to be calculated: its sheets, tables and local names are resolved.

use std::rc::Rc;

use xldiff_formula::{Area, Function, Operator, Parameter, Unary};

use crate::Scalar;
use crate::array::Array;

#[derive(Debug)]
pub(crate) enum Node {
    Missing,
    Constant(Scalar),
    Array(Rc<Array>),
    /// As if the formula stood in A1.
    Area {
        sheet: usize,
        area: Area,
    },
    /// `Jan:Dec!B2`
    AreaOnSheets {
        sheets: std::ops::Range<usize>,
        area: Area,
    },
    /// A defined name's formula. It is compiled when first used, since it may use itself.
    Name(Rc<str>),
    /// A name of `LET` or `LAMBDA`, by how many were declared after it.
    Local(usize),
    Let {
        values: Box<[Node]>,
        body: Box<Node>,
    },
    Lambda(Rc<Lambda>),
    /// One of Excel's functions that is given by name, as in `BYROW(A:B,MAX)`.
    FunctionName(&'static Function),
    Call(Call),
    Apply {
        callee: Box<Node>,
        arguments: Box<[Node]>,
    },
    Unary(Unary, Box<Node>),
    Operation(Operation),
    /// A call of a function that neither Excel nor the workbook has. The text says so.
    MissingFunction(Rc<str>),
    /// What cannot be calculated, and why.
    Unknown(Rc<str>),
}

#[derive(Debug)]
pub(crate) struct Lambda {
    pub parameters: usize,
    pub required: usize,
    pub body: Node,
}

#[derive(Debug)]
pub(crate) struct Call {
    pub function: &'static Function,
    pub arguments: Box<[Argument]>,
}

#[derive(Debug)]
pub(crate) struct Argument {
    pub parameter: Parameter,
    pub node: Node,
}

#[derive(Debug)]
pub(crate) struct Operation {
    pub first: Box<Node>,
    pub rest: Box<[Step]>,
    /// It is the whole formula. Only there does Excel make a difference of next to nothing zero.
    pub is_outermost: bool,
}

#[derive(Debug)]
pub(crate) struct Step {
    pub operator: Operator,
    pub operand: Node,
}
