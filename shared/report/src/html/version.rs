//! What tells a reader which version of a workbook they are looking at.

use serde::Serialize;
use xldiff_snapshot::Snapshot;

#[derive(Serialize)]
pub struct VersionFacts {
    name: String,
    /// Of the workbook's file. It is empty in a redacted report.
    sha256: String,
    /// These two are what the file says of itself.
    saved_by: Option<String>,
    saved_at: Option<String>,
    /// The rest is known only of a version from a repo.
    path: Option<String>,
    commit: Option<String>,
    author: Option<String>,
    date: Option<String>,
    subject: Option<String>,
}

impl VersionFacts {
    pub fn of(snapshot: &Snapshot) -> Self {
        let (provenance, origin) = (&snapshot.provenance, &snapshot.provenance.origin);
        let message = origin.origin_commit_message.as_deref();
        let said = |key| snapshot.metadata.get(key).filter(|it| !it.is_empty());
        let extracted = origin.origin_path.as_ref().map(|_| provenance.extracted_at);
        let date = origin.origin_committed_at.or(extracted);
        Self {
            name: provenance.workbook_filename.clone(),
            sha256: provenance.original_sha256.clone(),
            saved_by: said("last_modified_by").map(str::to_owned),
            saved_at: said("modified").map(str::to_owned),
            path: origin.origin_path.clone(),
            commit: origin.origin_commit.clone(),
            author: origin.origin_author.clone(),
            date: date.map(|it| it.to_string()),
            subject: message.and_then(|it| it.lines().next()).map(str::to_owned),
        }
    }
}
