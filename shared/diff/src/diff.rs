//! The result of a comparison.

use serde::Serialize;

use crate::mapping::Alignment;
use crate::model::{Change, Edit, Edits, PartOf, Results, SavedBy, Summary};

#[derive(Debug, Serialize)]
pub struct Diff {
    pub schema_version: u32,
    /// In order of sheet, row, column and category.
    #[serde(rename = "diff_json")]
    pub changes: Vec<Change>,
    pub summary: Summary,
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved_by: Option<SavedBy>,
    /// `xldiff_impact::compare` fills it in; [`crate::compare`] cannot.
    #[serde(skip_serializing_if = "Results::is_empty")]
    pub results: Results,
    /// These are the slips that the edits brought in. `xldiff_check` finds them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<crate::Finding>,
    /// Whether values, labels and code were taken out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub redacted: bool,
    /// Where each old cell is now.
    #[serde(skip)]
    pub alignment: Alignment,
}

impl Diff {
    /// What a person did, in the order of the changes.
    pub fn edits(&self) -> Vec<Edit<'_>> {
        self.lazy_edits().iter().collect()
    }

    /// The same, made one at a time.
    pub fn lazy_edits(&self) -> Edits<'_> {
        Edits::new(&self.changes)
    }

    /// What a program did when it saved, each change in the shape of an edit, so that a report can list it.
    pub fn made_by_save(&self) -> impl Iterator<Item = Edit<'_>> {
        let changes = self.changes.iter().enumerate();
        changes
            .filter(|(_, change)| change.part_of == Some(PartOf::Save))
            .map(|(index, change)| Edit::of(index, change))
    }

    /// Counts the edits by flag again, after a later stage added some.
    pub fn recount(&mut self) {
        self.summary = Summary::new(
            &self.changes,
            self.summary.references_shifted,
            self.summary.ignored,
        );
    }
}
