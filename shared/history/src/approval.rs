//! `approvals.jsonl`: what people decided of a workbook's versions. A line is never changed, only
//! followed by another.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub const APPROVALS: &str = "approvals.jsonl";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub format_version: u32,
    /// A job that runs twice finds its own approval by this.
    pub id: String,
    /// This is the version's folder below `snapshots/`. A file that comes back after another is a new
    /// version, so its hash alone would not do.
    pub snapshot: String,
    pub sha256: String,
    /// This is the SHA-256 of the last approved version before it.
    pub compared_with: Option<String>,
    pub by: String,
    /// The service proved the name. Otherwise it is whatever git's configuration said.
    pub name_checked: bool,
    pub at: Timestamp,
    pub verdict: Verdict,
    /// The settings asked for so many approvals at that time. Later settings do not change the past.
    pub needed: usize,
    pub comment: Option<String>,
    #[serde(default)]
    pub notes: Vec<EditNote>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Approved,
    Rejected,
    /// The person decided nothing.
    Comment,
}

/// A remark on one edit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditNote {
    pub place: String,
    pub comment: String,
}

/// What a person wants to put on record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    pub snapshot: String,
    pub verdict: Verdict,
    pub comment: Option<String>,
    pub notes: Vec<EditNote>,
}

/// The setting `approvals`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ApprovalRule {
    pub needed: Option<std::num::NonZeroUsize>,
    /// If it is empty, anyone may approve.
    pub from: Vec<String>,
    /// A version in which only inputs changed, within the tolerances, needs no approval.
    pub routine: bool,
}

impl ApprovalRule {
    pub fn needed(&self) -> usize {
        self.needed.map_or(1, usize::from)
    }
}

/// Whoever runs a command on the Snapshot Repo.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Actor {
    pub name: Option<String>,
    pub email: Option<String>,
    /// Nobody proved this name, so it can bar the actor from approving, and allows nothing.
    pub full_name: Option<String>,
    pub is_checked: bool,
    pub may_comment: bool,
    pub may_approve: bool,
    pub may_configure: bool,
    /// The actor sees only these folders, or all if it is empty.
    pub folders: Vec<String>,
}

impl Actor {
    /// `person` is a name, an address, or `Name <address>`.
    pub(crate) fn is(&self, person: &str) -> bool {
        self.name
            .iter()
            .chain(&self.email)
            .any(|own| names(person, own))
    }

    pub(crate) fn may_be(&self, person: &str) -> bool {
        self.is(person) || self.full_name.iter().any(|own| names(person, own))
    }
}

fn names(person: &str, name: &str) -> bool {
    let mut parts = person.split(['<', '>']).map(str::trim);
    parts.any(|part| !part.is_empty() && part.to_lowercase() == name.trim().to_lowercase())
}
