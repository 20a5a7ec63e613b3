//! Calculation, through the crate's own interface.

mod filled;
mod formulas;
mod limits;
mod order;
mod statuses;
mod support;
