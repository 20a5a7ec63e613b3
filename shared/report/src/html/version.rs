//! What tells a reader which version of a workbook they are looking at.

use serde::Serialize;
use xldiff_snapshot::Snapshot;

#[derive(Serialize)]
pub(super) struct Version {
    name: String,
    /// Of the workbook's file. It is empty in a redacted report.
    sha256: String,
    commit: Option<String>,
    author: Option<String>,
    date: Option<String>,
    subject: Option<String>,
}

impl Version {
    pub fn of(snapshot: &Snapshot) -> Self {
        let (provenance, origin) = (&snapshot.provenance, &snapshot.provenance.origin);
        let message = origin.origin_commit_message.as_deref();
        Self {
            name: provenance.workbook_filename.clone(),
            sha256: provenance.original_sha256.clone(),
            commit: origin.origin_commit.clone(),
            author: origin.origin_author.clone(),
            date: (origin.origin_committed_at).map(|it| it.strftime("%F %R UTC").to_string()),
            subject: message.and_then(|it| it.lines().next()).map(str::to_owned),
        }
    }
}
