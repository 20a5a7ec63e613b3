//! What a merge says of itself, in the shape of its JSON.

use serde::{Deserialize, Serialize};
use xldiff_diff::{Change, Summary};

use crate::conflict::Conflict;

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub schema_version: u32,
    pub summary: MergeSummary,
    pub warnings: Vec<String>,
    /// Why no workbook was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
    /// What was done to ours, as the entries of a diff from ours to the result.
    pub applied: Vec<Change>,
    pub conflicts: Vec<Conflict>,
    /// The conflicts that a choice settled.
    pub resolved: Vec<Conflict>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MergeSummary {
    pub our_edits: usize,
    pub their_edits: usize,
    /// The edits in `applied`. One that both made is not among them.
    pub applied: usize,
    pub conflicts: usize,
    pub resolved: usize,
    pub written: bool,
}

impl Outcome {
    /// `edits` counts ours and theirs.
    pub fn new(
        edits: [usize; 2],
        mut applied: Vec<Change>,
        conflicts: Vec<Conflict>,
        resolved: Vec<Conflict>,
    ) -> Self {
        applied.sort_by_cached_key(|change| {
            let sheet = change.operation.sheet().and_then(|sheet| sheet.new);
            (
                sheet.unwrap_or(usize::MAX),
                change.place().map(|it| it.first),
                change.category(),
            )
        });
        let summary = MergeSummary {
            our_edits: edits[0],
            their_edits: edits[1],
            applied: Summary::of(&applied).edits,
            conflicts: conflicts.len(),
            resolved: resolved.len(),
            written: true,
        };
        Self {
            schema_version: xldiff_snapshot::SCHEMA_VERSION,
            summary,
            warnings: Vec::new(),
            refusal: None,
            applied,
            conflicts,
            resolved,
        }
    }

    /// Nothing could be written, so nothing was applied.
    pub fn refused(mut self, why: String) -> Self {
        (self.summary.applied, self.summary.written) = (0, false);
        Self {
            refusal: Some(why),
            applied: Vec::new(),
            ..self
        }
    }
}
