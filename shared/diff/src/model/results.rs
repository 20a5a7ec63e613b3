//! What became of the stored results, and who saved. Results are never changes, but a reviewer must
//! hear of some. The dependency graph that sorts them out is a layer above.

use serde::Serialize;

use super::bridge::Bridge;
use super::impact::Output;

/// The programs that saved the two workbooks, where they differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SavedBy {
    pub old: String,
    pub new: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Results {
    /// The key outputs that the edits reach, or those that were asked for, with each edit's effect.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<Bridge>,
    /// Why the new workbook's stored results may not reflect its content.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Doubt>,
    /// Outputs that moved further than the settings allow, and their check cells that do not pass.
    #[serde(skip_serializing_if = "ResultList::is_empty")]
    pub breaches: ResultList,
    /// Results that became an error. The cells where an error begins come first.
    #[serde(skip_serializing_if = "ResultList::is_empty")]
    pub new_errors: ResultList,
    /// Check cells, such as a balance test, that went from passing to failing.
    #[serde(skip_serializing_if = "ResultList::is_empty")]
    pub failed_checks: ResultList,
    /// Results that moved though no edit reaches them. The cells where that begins come first.
    #[serde(skip_serializing_if = "ResultList::is_empty")]
    pub unexplained: ResultList,
    /// How many more moved only because they read the clock, chance or the computer.
    #[serde(skip_serializing_if = "is_zero")]
    pub volatile: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Results {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    /// Its formulas have no stored results.
    Missing,
    /// Calculation is manual.
    Manual,
    /// Edits feed formulas, and yet no result in the workbook moved.
    Unmoved,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ResultList {
    pub count: usize,
    /// The first of them.
    pub cells: Vec<MovedResult>,
}

impl ResultList {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MovedResult {
    #[serde(flatten)]
    pub output: Output,
    /// What may have moved it, as a phrase: `it reads Rates.xlsx`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}
