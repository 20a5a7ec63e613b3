//! What reads what in a workbook.
//!
//! A [`Run`] is a rectangle of cells with one formula, and its [`Links`] are the ranges that the
//! formula reads, with names and tables resolved. The [`Graph`] holds the runs and finds the readers
//! of a range. A range is never expanded, so its size follows the distinct formulas and not the cells
//! that they cover. A [`Reach`] follows it from some cells to the end.

mod cycles;
mod definitions;
mod graph;
mod index;
mod learned;
mod link_list;
mod links;
mod reach;
mod runs;
mod upstream;

pub use definitions::{Definition, Definitions, Sheets, TableError, in_book, table_area};
pub use graph::{Graph, OpenWorkbook};
pub use index::Index;
pub use learned::{Learned, SeenRead};
pub use link_list::{Link, LinkList, Span};
pub use links::Links;
pub use reach::{Pending, Reach, Reached};
pub use runs::{Place, Run, RunCells, swept};
pub use upstream::Upstream;
