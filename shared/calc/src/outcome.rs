//! What goes into a what-if, and what comes out of any calculation.

use serde::Serialize;
use xldiff_formula::Formula;
use xldiff_graph::Place;

use crate::Scalar;

#[derive(Clone, Debug)]
pub struct Change {
    pub place: Place,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// [`Scalar::Empty`] clears the cell.
    Value(Scalar),
    Formula(Formula),
}

impl Content {
    pub fn number(number: f64) -> Self {
        Self::Value(number.into())
    }
}

/// How far a value can be trusted, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// We get the stored result. A typed value counts as verified too.
    Verified,
    /// A new value, and every formula on its way was verified, or had no stored result to check.
    Calculated,
    /// A new value that passed through a formula which differs or is not calculated.
    Uncertain,
    /// From the stored values of its cells we get another result: the stored one is stale, or we are wrong.
    Differs,
    NotCalculated,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Of a formula that is not calculated it is the stored result, if there is one.
    pub value: Option<Scalar>,
    pub status: Status,
    /// Why it is not calculated.
    pub reason: Option<String>,
    /// The formula before it where the doubt begins: one that differs or is not calculated.
    pub origin: Option<Place>,
}
