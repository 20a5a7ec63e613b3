//! The hot path: streams a sheet's cells and the shared strings into the compact model.
//!
//! quick-xml can read all of it. Before each of its events, `plain` first takes as many cells as
//! it can that are spelled the ordinary way, straight from the bytes.

mod builder;
mod plain;
mod raw;
mod rich;
mod sheet;
mod stream;
mod strings;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use xldiff_formula::Spelling;
use xldiff_snapshot::{Calendar, Fields};

pub use builder::{Line, SheetBuilder, SheetContent};
pub use rich::{Marks, RawStrings, RunFont, SharedStrings};
pub use sheet::read_sheet;
pub use strings::read_strings;

use crate::limits::Limit;
use crate::styles::Styles;

/// Excel allows 32,767 characters.
pub const STRING_LENGTH: Limit = Limit {
    name: "string length",
    max: 1 << 20,
    unit: "bytes",
};
/// Excel allows 8,192 characters. The syntax tree has its own limit on nesting.
pub const FORMULA_LENGTH: Limit = Limit {
    name: "formula length",
    max: 1 << 17,
    unit: "bytes",
};

/// What a cell really shows, where it stores `#VALUE!` for older programs.
#[derive(Clone)]
pub enum RichValue {
    Error(&'static str),
    /// A picture or a linked data type, as the fields of its object.
    Content(Arc<Fields>),
}

/// What the cells of every sheet refer to.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub strings: &'a SharedStrings,
    pub styles: &'a Styles,
    /// By the number of a cell's value metadata, from 1.
    pub rich_values: &'a [Option<RichValue>],
    pub spelling: &'a Spelling,
    pub calendar: Calendar,
}
