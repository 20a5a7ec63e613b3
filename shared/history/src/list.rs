//! `versions.jsonl`: a workbook's versions in a Snapshot Repo, oldest first, and the rule that orders them.

use std::borrow::Cow;
use std::collections::BTreeSet;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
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
    #[error("{0} was written by a newer xldiff; upgrade this one")]
    Newer(&'static str),
    #[error("a line of {0} is not valid: {1}")]
    Damaged(&'static str, serde_json::Error),
    #[error("{name} could be any of {}", .folders.join(", "))]
    Ambiguous { name: String, folders: Vec<String> },
}

/// The commit that a job made in the Snapshot Repo.
pub struct JobCommit {
    pub id: String,
    /// `Name <email>`
    pub author: String,
}

/// Gives a folder's name without the escapes that it is stored with.
pub fn as_typed(folder: &str) -> Cow<'_, str> {
    percent_encoding::percent_decode_str(folder).decode_utf8_lossy()
}

/// The one workbook's folder that ends in `name`.
pub fn folder_named<'a>(
    name: &str,
    folders: impl Iterator<Item = &'a str>,
) -> Result<Option<&'a str>, ListError> {
    let end = format!("/{name}");
    let found: Vec<&str> = folders
        .filter(|folder| folder.ends_with(&end) || as_typed(folder).ends_with(&end))
        .collect();
    if found.len() > 1 {
        let folders = found.into_iter().map(str::to_owned).collect();
        let name = name.to_owned();
        return Err(ListError::Ambiguous { name, folders });
    }
    Ok(found.first().copied())
}

/// One line of `versions.jsonl`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// This is the user whom the service proved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submitted_by: Option<String>,
    /// These are the hashes of the versions that it was made from. With none, it follows the line before.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parents: Vec<String>,
    /// These are the hashes of versions that were made from it, but came to the repo before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assessment: Option<Assessment>,
}

/// What was found in a version when it came, so that `status` need not open it. It holds no value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Assessment {
    /// This is the SHA-256 of the last approved version, or else of the first.
    pub compared_with: Option<String>,
    /// The file names this person as its last saver.
    pub saved_by: Option<String>,
    pub edits: usize,
    pub formula_edits: usize,
    pub flags: BTreeMap<String, usize>,
    pub breaches: usize,
    pub errors: usize,
    pub warnings: usize,
    pub has_macros: bool,
    pub routine: bool,
}

/// Gives the parents of each of some lines, oldest first, as indexes into them.
pub fn parents_of(lines: &[&Line]) -> Vec<Vec<usize>> {
    let adopting = Vec::from_iter((0..lines.len()).filter(|&it| !lines[it].children.is_empty()));
    let mut all: Vec<Vec<usize>> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let earlier = |sha256: &String| lines[..index].iter().rposition(|it| it.sha256() == sha256);
        let mut parents = Vec::from_iter(line.parents.iter().filter_map(earlier));
        let is_parent = |&&late: &&usize| {
            late < index && lines[late].children.iter().any(|it| it == line.sha256())
        };
        for &late in adopting.iter().filter(is_parent) {
            let before = ancestors(late, |it| &all[it]);
            parents.retain(|it| !before.contains(it));
            parents.push(late);
        }
        if parents.is_empty() {
            parents.extend(index.checked_sub(1));
        }
        all.push(parents);
    }
    all
}

/// Gives the indexes of a version and of all that it was made from.
pub(crate) fn ancestors<'a>(
    index: usize,
    parents: impl Fn(usize) -> &'a [usize],
) -> BTreeSet<usize> {
    let mut found = BTreeSet::from([index]);
    for earlier in (0..=index).rev() {
        if found.contains(&earlier) {
            found.extend(parents(earlier));
        }
    }
    found
}

const NOBODY: &str = "unknown";
const AS_CLAIMED: &str = " (as the file says)";

/// Gives the author of a version that nobody vouches for, from the name in its file.
pub fn claimed_author(saved_by: Option<&str>) -> String {
    saved_by.map_or(NOBODY.to_owned(), |name| listed_name(name) + AS_CLAIMED)
}

/// Gives a name from a file in a form that a commit and a line can hold.
pub fn listed_name(name: &str) -> String {
    let name = name.replace(|c: char| c.is_control() || "<>".contains(c), " ");
    name.chars().take(200).collect()
}

/// Reads one JSON object of the Snapshot Repo's `file`.
pub fn parse_stored<T: DeserializeOwned>(file: &'static str, json: &str) -> Result<T, ListError> {
    /// Read first, since a later format may have none of the other fields.
    #[derive(Deserialize)]
    struct Stamp {
        format_version: u32,
    }
    let damaged = |why| ListError::Damaged(file, why);
    if serde_json::from_str::<Stamp>(json)
        .map_err(damaged)?
        .format_version
        > FORMAT_VERSION
    {
        return Err(ListError::Newer(file));
    }
    serde_json::from_str(json).map_err(damaged)
}

impl Line {
    /// A snapshot's name ends in the hash of its workbook.
    pub fn sha256(&self) -> &str {
        self.snapshot.rsplit('-').next().unwrap_or_default()
    }

    pub fn author(&self) -> Option<&str> {
        let author = self.origin_author.as_deref().filter(|it| *it != NOBODY)?;
        Some(author.strip_suffix(AS_CLAIMED).unwrap_or(author))
    }

    /// This may be someone other than the author, whom the sender can name.
    pub(crate) fn saver(&self) -> Option<&str> {
        self.assessment.as_ref()?.saved_by.as_deref()
    }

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
        let text = String::from_utf8_lossy(bytes);
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        let parse = |line: &str| {
            Ok(StoredLine {
                line: parse_stored(VERSIONS, line)?,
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

    /// Gives the parents of each of [`Self::tracked`], as indexes into those.
    pub fn tracked_parents(&self) -> Vec<Vec<usize>> {
        let lines = Vec::from_iter(self.iter().filter(|line| line.tracked));
        let from_newest = |parents: Vec<usize>| {
            Vec::from_iter(parents.into_iter().map(|it| lines.len() - 1 - it))
        };
        parents_of(&lines)
            .into_iter()
            .rev()
            .map(from_newest)
            .collect()
    }

    pub fn is_latest(&self, snapshot: &str) -> bool {
        let latest = self.tracked().next();
        latest.is_some_and(|line| line.snapshot == snapshot)
    }

    pub fn insert(&mut self, line: Line) -> Result<(), ListError> {
        let before = self.0.iter().rposition(|old| !old.line.is_after(&line));
        let text = serde_json::to_string(&line).map_err(|why| ListError::Damaged(VERSIONS, why))?;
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
