//! What an edit feeds. The dependency graph that works it out is a layer above.

use serde::Serialize;
use xldiff_formula::CellRef;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Impact {
    /// How many cells depend on the edit, directly or not.
    pub cells: usize,
    /// How many of those feed nothing further.
    pub output_count: usize,
    /// The most important of them: first those whose stored result changed.
    pub outputs: Vec<Output>,
    /// Formulas such as `INDIRECT`, which may depend on it too.
    pub unresolved: usize,
    /// False if the search was cut short, so that the counts are lower bounds.
    pub complete: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Output {
    pub sheet: String,
    pub cell: CellRef,
    pub label: Option<String>,
    /// The stored results as Excel displays them. `None` where the workbook has none.
    pub old: Option<String>,
    pub new: Option<String>,
}
