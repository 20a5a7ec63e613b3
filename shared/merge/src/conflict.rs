//! What the two sides disagree on, and how a person settles it.

use std::collections::BTreeMap;

use serde::Serialize;
use xldiff_diff::{Category, Content};
use xldiff_formula::{CellRef, Range};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Conflict {
    /// The same on each run with the same three workbooks.
    pub id: String,
    pub category: Category,
    /// The sheet, cell and range are those of the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<CellRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
    /// Of the object, module or sheet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row_label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column_label: Option<String>,
    /// A cell's content, or else words. `None` for an empty cell, and for what is not there.
    pub base: Option<String>,
    pub ours: Option<String>,
    pub theirs: Option<String>,
    pub reason: String,
    /// The answers that can settle it: `ours` always, and `theirs` and `value` where they can be written.
    pub choices: Vec<&'static str>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    Ours,
    Theirs,
    /// For a cell: something else to put in it. `None` clears it.
    Value(Option<Content>),
}

/// How conflicts are to be settled. Those that it does not cover stay open.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub by_id: BTreeMap<String, Choice>,
    /// For all others.
    pub preferred: Option<Choice>,
}
