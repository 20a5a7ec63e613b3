//! Merges two people's edits to one workbook: base × ours × theirs → operations on ours, and conflicts.
//!
//! Both sides are compared with the base. `layout` then settles which sheets, rows and columns the
//! result has, which gives a map from each side into it. Through those maps `objects`, `cells`,
//! `formats` and `scripts` carry each of their edits over, unless ours differ there. Where they do, the
//! `ledger` notes a conflict and ours stay. Then `meaning` mends or disputes what merged cleanly and would
//! still give a wrong number. `writing` hands the steps to the writer. There is no I/O here.
//!
//! Settling the layout first gives each later edit one place to go, and spares rewriting two lists of operations
//! against each other.

mod base;
mod cells;
mod conflict;
mod doubts;
mod formats;
mod layout;
mod ledger;
mod meaning;
mod objects;
mod outcome;
mod output;
mod plan;
mod scripts;
mod side;
mod widening;
mod writing;

pub use base::{likelier_base, one_between, saved_first};
pub use conflict::{Answers, Choice, Choices, Conflict};
pub use ledger::MergeStep;
pub use outcome::{MergeSummary, Outcome};
pub use plan::{Merge, Plan, Refusal};
pub use writing::{Merged, Review};
