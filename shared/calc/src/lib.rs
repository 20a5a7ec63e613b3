//! Calculates a snapshot's formulas, and says of each value how far it can be trusted.
//!
//! ```text
//! let model = Model::new(&graph);
//! let scenario = model.what_if(&[Change { place: tax_rate, content: Content::number(0.27) }]);
//! let outcome = scenario.outcome(net_income);     // a value and a status
//! ```
//!
//! `compile` resolves a formula's names and tables. `evaluator` works out its references, operators
//! and arrays, and hands Excel's functions to IronCalc through `engine`. `layers` keeps the results,
//! finds the order, iterates and compares with what the workbook stored.
//!
//! There is no I/O, clock or chance here, and all work is counted against a budget.

mod array;
mod budget;
mod compile;
mod engine;
mod evaluator;
mod findings;
mod layers;
mod model;
mod notes;
mod operand;
mod outcome;
mod program;
mod scalar;
mod summary;
mod workbook;

pub use compile::linked_sheet;
pub use findings::{cycles, learned_graph, with_missing_results};
pub use model::{Model, Scenario};
pub use outcome::{Change, Content, Outcome, Status};
pub use scalar::Scalar;
