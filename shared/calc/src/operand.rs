//! What a part of a formula comes to, and the ways in which working it out can stop.

use std::rc::Rc;

use xldiff_formula::{Axis, CellRef, Function, Range};

use crate::Scalar;
use crate::array::Array;
use crate::program::Lambda;
use crate::scalar::CALC;

#[derive(Clone, Debug)]
pub(crate) enum Operand {
    /// An argument that was left out.
    Missing,
    Scalar(Scalar),
    Array(Rc<Array>),
    /// Cells that have not been read yet, and may never be.
    Reference(Reference),
    /// `(A1,C1)`, or `Jan:Dec!B2`.
    Union(Rc<[Reference]>),
    Lambda(Rc<Lambda>, Scope),
    Function(&'static Function),
    /// An array in which some values are functions, as `HSTACK(SUM,MAX)` gives. A cell cannot show those.
    Functions(Rc<Functions>),
}

#[derive(Debug)]
pub(crate) struct Functions {
    pub rows: usize,
    pub columns: usize,
    /// Row by row. Each is a scalar or a function.
    pub items: Vec<Operand>,
    depth: usize,
}

impl<T: Into<Scalar>> From<T> for Operand {
    fn from(value: T) -> Self {
        Self::Scalar(value.into())
    }
}

impl Operand {
    /// An array of one value is that value.
    pub fn of_array(array: Array) -> Self {
        match (array.rows, array.columns) {
            (1, 1) => Self::Scalar(array.get(0, 0).clone()),
            _ => Self::Array(Rc::new(array)),
        }
    }

    /// An array of scalars and functions.
    pub fn of_items(rows: usize, columns: usize, mut items: Vec<Operand>) -> Self {
        if items.len() == 1 {
            return items.swap_remove(0);
        }
        if !items.iter().any(Self::is_function) {
            return Self::of_array(Array::new(
                rows,
                columns,
                items.iter().map(Self::shown).collect(),
            ));
        }
        let depth = items.iter().map(Self::depth).max().unwrap_or(0);
        Self::Functions(Rc::new(Functions {
            rows,
            columns,
            items,
            depth,
        }))
    }

    /// What a cell shows of an item of an array.
    pub fn shown(&self) -> Scalar {
        match self {
            Self::Scalar(value) => value.clone(),
            _ => Scalar::Error(CALC),
        }
    }

    pub fn is_function(&self) -> bool {
        matches!(self, Self::Lambda(..) | Self::Function(_))
    }

    fn depth(&self) -> usize {
        match self {
            Self::Lambda(_, scope) => scope.depth(),
            Self::Functions(functions) => functions.depth,
            _ => 0,
        }
    }

    /// How many rows and columns it has.
    pub fn size(&self) -> [usize; 2] {
        Axis::BOTH.map(|axis| self.extent(axis))
    }

    pub fn references(&self) -> Option<&[Reference]> {
        match self {
            Self::Reference(reference) => Some(std::slice::from_ref(reference)),
            Self::Union(references) => Some(references),
            _ => None,
        }
    }

    /// How many rows or columns it has.
    pub fn extent(&self, axis: Axis) -> usize {
        match (self, axis) {
            (Self::Array(array), Axis::Row) => array.rows,
            (Self::Array(array), Axis::Column) => array.columns,
            (Self::Functions(array), Axis::Row) => array.rows,
            (Self::Functions(array), Axis::Column) => array.columns,
            (Self::Reference(reference), _) => reference.range.extent(axis) as usize,
            _ => 1,
        }
    }

    /// A rectangle within it, which is a reference again if it is one.
    pub fn part(&self, rows: std::ops::Range<usize>, columns: std::ops::Range<usize>) -> Self {
        match self {
            Self::Array(array) => Self::of_array(array.part(rows, columns)),
            Self::Functions(array) => {
                let item =
                    |row: usize, column: usize| array.items[row * array.columns + column].clone();
                let items = rows
                    .clone()
                    .flat_map(|row| columns.clone().map(move |it| item(row, it)));
                Self::of_items(rows.len(), columns.len(), items.collect())
            }
            &Self::Reference(Reference { sheet, range }) => {
                let CellRef { row, col } = range.first;
                let cell = |down, across| CellRef::new(row + down as u32, col + across as u32);
                let first = cell(rows.start, columns.start);
                let range = Range::new(first, cell(rows.end - 1, columns.end - 1));
                Self::Reference(Reference { sheet, range })
            }
            other => other.clone(),
        }
    }

    /// One of its rows or columns.
    pub fn line(&self, axis: Axis, index: usize) -> Self {
        let across = 0..self.extent(axis.other());
        match axis {
            Axis::Row => self.part(index..index + 1, across),
            Axis::Column => self.part(across, index..index + 1),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reference {
    pub sheet: usize,
    pub range: Range,
}

/// The values of the names of `LET` and `LAMBDA`, the latest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope(Option<Rc<Binding>>);

#[derive(Debug)]
struct Binding {
    value: Operand,
    outer: Scope,
    depth: usize,
}

impl Scope {
    pub fn with(self, value: Operand) -> Self {
        let depth = self.depth().max(value.depth()) + 1;
        Self(Some(Rc::new(Binding {
            value,
            outer: self,
            depth,
        })))
    }

    /// The longest chain of names and of functions that hold on to each other.
    pub fn depth(&self) -> usize {
        self.0.as_ref().map_or(0, |binding| binding.depth)
    }

    pub fn get(&self, declared_after: usize) -> Option<&Operand> {
        let mut bindings = std::iter::successors(self.0.as_deref(), |it| it.outer.0.as_deref());
        bindings.nth(declared_after).map(|binding| &binding.value)
    }
}

/// Why a part of a formula has no value.
#[derive(Clone, Debug)]
pub(crate) enum Stop {
    /// One of Excel's errors. It becomes the value of the call or operation that met it.
    Error(&'static str),
    /// It reads a formula that has to be calculated first.
    Waiting,
    /// It cannot be calculated, for this reason. No `IFERROR` catches that.
    Unknown(Rc<str>),
}

impl Stop {
    pub fn unknown(reason: impl AsRef<str>) -> Self {
        Self::Unknown(reason.as_ref().into())
    }
}

impl From<&'static str> for Stop {
    fn from(error: &'static str) -> Self {
        Self::Error(error)
    }
}

pub(crate) type Attempt<T> = Result<T, Stop>;

/// Makes one of Excel's errors a value.
#[inline]
pub(crate) fn caught<T: From<Scalar>>(attempt: Attempt<T>) -> Attempt<T> {
    match attempt {
        Err(Stop::Error(error)) => Ok(Scalar::Error(error).into()),
        other => other,
    }
}
