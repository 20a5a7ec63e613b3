//! The result of a comparison.

use serde::Serialize;

use crate::mapping::Alignment;
use crate::model::{Change, Edit, Summary};

pub const SCHEMA_VERSION: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Diff {
    pub schema_version: u32,
    /// In order of sheet, row, column and category.
    #[serde(rename = "diff_json")]
    pub changes: Vec<Change>,
    pub summary: Summary,
    pub warnings: Vec<String>,
    /// Where each old cell is now.
    #[serde(skip)]
    pub alignment: Alignment,
}

impl Diff {
    /// What a person did, in the order of the changes.
    pub fn edits(&self) -> Vec<Edit<'_>> {
        Edit::all(&self.changes)
    }
}
