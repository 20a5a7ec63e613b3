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
//!
//! # Why IronCalc
//!
//! Two engines were tried whole, on workbooks with their results removed. ironcalc_base 0.9.1 got Excel's value in
//! all cells of its own tests and in 78% of those of 155 public workbooks; formualizer 0.13 got 73% and 64%, and was
//! about eight times faster. But most misses, and most of IronCalc's time, were in names, tables, whole columns and
//! the order of cells, which we know already. So the engine with the better functions gets one call at a time, with
//! arguments that are values. It also builds in under a minute. These are our own:
//!
//! - Operators, arrays, `IF` and its kind, `LET` and `LAMBDA`, since they decide which cells are read.
//! - References, lookups, `SUM`, `SUBTOTAL`, `SUMIFS` and its kind, so that a filled column shares one index or sum.
//! - `TEXT`, texts as numbers, dates, `AND`, `OR`, `SORT`, spreads, ranks and regressions, where IronCalc differs
//!   from Excel in real workbooks or loses digits; and `GROUPBY`, `PIVOTBY` and `GETPIVOTDATA`, which it lacks.
//! - The plain cases of `ROUND`, `ABS` and the like, since a call of the engine takes about 5 µs.
//!
//! The test `libreoffice` holds each function against LibreOffice, on ranges of 1 to 1,000 cells and with every kind
//! of argument. `differences.txt` beside it lists where the two differ, and why.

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
