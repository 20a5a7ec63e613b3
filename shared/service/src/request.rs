//! What a job was asked to do. It may hold passwords, so it is kept apart from the job record and
//! deleted when the job ends.
//!
//! A new kind of job is a variant of [`Work`], a route in `http::kinds` and an arm in
//! `sandbox::tasks`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;
use xldiff_insight::TraceOptions;
use xldiff_repo::RepoPath;
pub use xldiff_snapshot::Origin;

use crate::job::FORMAT_VERSION;

pub(crate) const BLOB: &str = "request.json";

#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    pub format_version: u32,
    pub work: Work,
    pub inputs: Vec<Input>,
    pub include_evaluated: bool,
    /// `None` means the service's own Snapshot Repo.
    pub repo_url: Option<String>,
}

impl Request {
    pub fn new(work: Work, inputs: Vec<Input>) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            work,
            inputs,
            include_evaluated: false,
            repo_url: None,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Work {
    Extract(Box<Extract>),
    Flatten {
        format: Archive,
    },
    Compare(Compare),
    Trace(TraceOptions),
    /// A second input is the baseline.
    Check {
        contract: Option<String>,
    },
    Audit {
        reveal_paths: bool,
    },
    Describe,
    Log {
        path: RepoPath,
        limit: Option<usize>,
    },
    Blame {
        path: RepoPath,
        cell: String,
    },
    Download {
        path: RepoPath,
    },
    Workbooks,
    Versions {
        workbook: RepoPath,
    },
}

impl Work {
    /// The workbook whose history the job reads.
    pub fn history_of(&self) -> Option<&RepoPath> {
        match self {
            Self::Log { path, .. } | Self::Blame { path, .. } => Some(path),
            _ => None,
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Extract(_) => "extract",
            Self::Flatten { .. } => "flatten",
            Self::Compare(_) => "compare",
            Self::Trace(_) => "trace",
            Self::Check { .. } => "check",
            Self::Audit { .. } => "audit",
            Self::Describe => "describe",
            Self::Log { .. } => "log",
            Self::Blame { .. } => "blame",
            Self::Download { .. } => "download",
            Self::Workbooks => "workbooks",
            Self::Versions { .. } => "versions",
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Extract {
    pub workbook: RepoPath,
    pub origin: Origin,
    pub allow_plaintext: bool,
    /// In YAML. A workbook that fails `check` with it is not committed.
    pub contract: Option<String>,
    pub sequencer: Option<String>,
}

impl Extract {
    /// Settles where the workbook goes, and takes any credential out of `origin_repo`.
    pub fn new(mut origin: Origin, filename: &str) -> Result<Self, xldiff_repo::Error> {
        let invalid = |why: &str| Err(xldiff_repo::Error::Invalid(why.to_owned()));
        // One such version would hold `latest/` against every real one.
        let tomorrow = Timestamp::now() + jiff::SignedDuration::from_hours(24);
        if origin.origin_committed_at.is_some_and(|at| at > tomorrow) {
            return invalid("origin_committed_at is more than a day in the future");
        }
        // These are repeated in the workbook's list of versions.
        let listed = [
            &origin.origin_commit,
            &origin.origin_author,
            &origin.origin_ref,
        ];
        if listed.into_iter().flatten().any(|text| text.len() > 1000) {
            return invalid("origin_commit, origin_author and origin_ref may have 1000 bytes each");
        }
        let repo = origin.origin_repo.as_deref();
        origin.origin_repo = repo.map(xldiff_repo::without_credentials);
        let path = origin.origin_path.as_deref().unwrap_or(filename);
        Ok(Self {
            workbook: RepoPath::of_workbook(origin.origin_repo.as_deref(), path)?,
            origin,
            allow_plaintext: false,
            contract: None,
            sequencer: None,
        })
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Archive {
    #[serde(rename = "zip")]
    Zip,
    #[serde(rename = "tar.gz")]
    TarGz,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Compare {
    pub output: Output,
    pub diff_context: usize,
    pub options: xldiff_diff::Options,
}

/// Which forms of the diff a result holds inline.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Output {
    Both,
    Json,
    Text,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Input {
    pub source: Source,
    pub filename: String,
    pub password: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// Stored with the job, at [`crate::job::JobId::input_key`].
    Stored,
    Url(Url),
    Snapshot(RepoPath),
}

/// A time as git prints it: `%cI`, `%ci`, `%cD` or `%ct`.
pub fn parse_time(text: &str) -> Result<Timestamp, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Timestamp::from_second(seconds).ok());
    seconds
        .or_else(|| text.parse().ok())
        .or_else(|| Timestamp::strptime("%Y-%m-%d %H:%M:%S %z", text).ok())
        .or_else(|| {
            jiff::fmt::rfc2822::DateTimeParser::new()
                .parse_timestamp(text)
                .ok()
        })
        .ok_or("expected a time with its offset, such as 2025-10-27T12:34:56Z")
}
