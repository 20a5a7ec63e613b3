//! `versions.jsonl`: a workbook's versions in a Snapshot Repo, oldest first, and the rule that orders them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::store::Version;

/// The names inside a workbook's folder.
pub const VERSIONS: &str = "versions.jsonl";
pub const SNAPSHOTS: &str = "snapshots";
pub const LATEST: &str = "latest";

/// Names the job in the message of its commit.
pub const TRAILER: &str = "Xldiff-Job";

pub const FORMAT_VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum ListError {
    #[error("{VERSIONS} was written by a newer xldiff; upgrade this one")]
    Newer,
    #[error("a line of {VERSIONS} is not valid: {0}")]
    Damaged(#[from] serde_json::Error),
    #[error("{name} could be any of {}", .folders.join(", "))]
    Ambiguous { name: String, folders: Vec<String> },
}

/// The commit that a job made in the Snapshot Repo.
pub struct JobCommit {
    pub id: String,
    /// `Name <email>`
    pub author: String,
}

/// The one workbook's folder that ends in `name`.
pub fn folder_named<'a>(
    name: &str,
    folders: impl Iterator<Item = &'a str>,
) -> Result<Option<&'a str>, ListError> {
    let end = format!("/{name}");
    let found: Vec<&str> = folders.filter(|folder| folder.ends_with(&end)).collect();
    if found.len() > 1 {
        let folders = found.into_iter().map(str::to_owned).collect();
        let name = name.to_owned();
        return Err(ListError::Ambiguous { name, folders });
    }
    Ok(found.first().copied())
}

/// One line of `versions.jsonl`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    pub format_version: u32,
    /// The folder's name below `snapshots/`.
    pub snapshot: String,
    pub job_id: String,
    pub accepted_at: Timestamp,
    /// Whether this version may be `latest/`, and so is part of the workbook's history.
    pub tracked: bool,
    /// The first line of the commit message.
    pub subject: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin_commit: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin_author: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin_committed_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin_ref: Option<String>,
    /// S3's order among the writes to one key, in hexadecimal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sequencer: Option<String>,
}

impl Line {
    pub fn snapshot_path(&self, folder: &str) -> String {
        format!("{folder}/{SNAPSHOTS}/{}", self.snapshot)
    }

    /// What extract was not told of the origin comes from the job's `own` commit.
    pub fn version(&self, folder: &str, own: Option<&JobCommit>) -> Version {
        Version {
            commit: self.origin_commit.clone().or(own.map(|own| own.id.clone())),
            author: self
                .origin_author
                .clone()
                .or(own.map(|own| own.author.clone())),
            date: self.made_at(),
            subject: self.subject.clone(),
            path: self.snapshot_path(folder),
        }
    }

    pub fn made_at(&self) -> Timestamp {
        self.origin_committed_at.unwrap_or(self.accepted_at)
    }

    fn is_after(&self, other: &Self) -> bool {
        if let (Some(ours), Some(theirs)) = (&self.sequencer, &other.sequencer) {
            let width = ours.len().max(theirs.len());
            return format!("{ours:0>width$}") > format!("{theirs:0>width$}");
        }
        (self.made_at(), self.accepted_at) > (other.made_at(), other.accepted_at)
    }
}

/// Lines are kept as they were written, so that fields from a later release survive.
#[derive(Default)]
pub struct List(Vec<StoredLine>);

struct StoredLine {
    line: Line,
    text: String,
}

impl List {
    pub fn parse(bytes: &[u8]) -> Result<Self, ListError> {
        /// Read first, since a later format may have none of the other fields.
        #[derive(Deserialize)]
        struct Stamp {
            format_version: u32,
        }
        let text = String::from_utf8_lossy(bytes);
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        let parse = |line: &str| {
            if serde_json::from_str::<Stamp>(line)?.format_version > FORMAT_VERSION {
                return Err(ListError::Newer);
            }
            Ok(StoredLine {
                line: serde_json::from_str(line)?,
                text: line.to_owned(),
            })
        };
        lines.map(parse).collect::<Result<_, _>>().map(Self)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Line> {
        self.0.iter().map(|stored| &stored.line)
    }

    /// The workbook's history, newest first.
    pub fn tracked(&self) -> impl Iterator<Item = &Line> {
        self.iter().rev().filter(|line| line.tracked)
    }

    pub fn is_latest(&self, snapshot: &str) -> bool {
        let latest = self.tracked().next();
        latest.is_some_and(|line| line.snapshot == snapshot)
    }

    pub fn insert(&mut self, line: Line) -> Result<(), ListError> {
        let before = self.0.iter().rposition(|old| !old.line.is_after(&line));
        let text = serde_json::to_string(&line)?;
        self.0
            .insert(before.map_or(0, |at| at + 1), StoredLine { line, text });
        Ok(())
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Line) -> bool) {
        self.0.retain(|stored| keep(&stored.line));
    }

    pub fn to_text(&self) -> String {
        self.0
            .iter()
            .map(|stored| format!("{}\n", stored.text))
            .collect()
    }
}
