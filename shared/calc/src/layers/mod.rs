//! Where results are kept, and in which order they are worked out.
//!
//! A calculation is a [`Layer`] over another. The lowest holds what the workbook stored. The next
//! verifies that. A what-if lies over it, and holds only the cells that its changes feed; each cell of a what-if table is a
//! small layer again. A layer calculates a cell when it is first asked for.

mod data_table;
mod layer;
mod locale;
mod outcomes;
mod ranges;
mod reader;
mod results;
mod solver;
mod spills;
mod standing;

pub(crate) use layer::{Layer, Purpose, View};
pub(crate) use locale::learn_locale;
