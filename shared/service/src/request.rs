//! What a job was asked to do. It may hold passwords, so it is kept apart from the job record and
//! deleted when the job ends.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;
use xldiff_history::last_save;
use xldiff_history::list::claimed_author;
use xldiff_ops::Options;
use xldiff_repo::RepoPath;
pub use xldiff_snapshot::Origin;
use xldiff_snapshot::Snapshot;

use crate::job::FORMAT_VERSION;
use crate::users::User;

pub(crate) const BLOB: &str = "request.json";

/// In bytes, for the fields that are repeated in the workbook's list of versions.
const LONGEST_LISTED_FIELD: usize = 1000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    pub format_version: u32,
    pub work: Work,
    pub inputs: Vec<Input>,
    pub include_evaluated: bool,
    /// These are the formats to write, or all if it is empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub formats: Vec<String>,
    /// `None` means the service's own Snapshot Repo.
    pub repo_url: Option<String>,
    /// This is `None` on a service that has no users.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) user: Option<User>,
}

impl Request {
    /// Gives what it names of the Snapshot Repo, for the audit log.
    pub(crate) fn paths(&self) -> Vec<&str> {
        let mut paths = match &self.work {
            Work::Extract(extract) => vec![extract.workbook.as_str()],
            Work::Download { path }
            | Work::Original { path }
            | Work::Versions { workbook: path } => vec![path.as_str()],
            Work::Workbooks => Vec::new(),
            Work::Command(call) => {
                let named = [HISTORY_FIELD, "workbook", "workbooks"]
                    .into_iter()
                    .filter_map(|it| call.options.get(it));
                named
                    .flat_map(|it| {
                        it.as_array()
                            .map_or(std::slice::from_ref(it), Vec::as_slice)
                    })
                    .filter_map(|it| it.as_str())
                    .collect()
            }
        };
        paths.extend(self.inputs.iter().filter_map(|input| match &input.source {
            InputLocation::Snapshot(path) => Some(path.as_str()),
            _ => None,
        }));
        paths
    }

    pub fn new(work: Work, inputs: Vec<Input>) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            work,
            inputs,
            include_evaluated: false,
            formats: Vec::new(),
            repo_url: None,
            user: None,
        }
    }

    pub(crate) fn user(&self) -> User {
        self.user.clone().unwrap_or_default()
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Work {
    Extract(Box<Extract>),
    Download {
        path: RepoPath,
    },
    Original {
        path: RepoPath,
    },
    Workbooks,
    Versions {
        workbook: RepoPath,
    },
    /// Any other `type` is the name of a command.
    #[serde(untagged)]
    Command(Call),
}

/// One of the commands of `xldiff_ops`, with its options.
#[derive(Clone, Serialize, Deserialize)]
pub struct Call {
    #[serde(rename = "type")]
    pub name: String,
    #[serde(flatten)]
    pub options: Options,
}

impl Call {
    pub(crate) fn is_set(&self, flag: &str) -> bool {
        self.options.get(flag) == Some(&true.into())
    }
}

/// For a command that reads a history, the field that names the workbook. It is stored among the options.
pub(crate) const HISTORY_FIELD: &str = "path";

impl Work {
    pub fn kind(&self) -> &str {
        match self {
            Self::Extract(_) => "extract",
            Self::Command(call) => &call.name,
            Self::Download { .. } => "download",
            Self::Original { .. } => "original",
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
    #[serde(default)]
    pub comes_from: Channel,
    /// These are the hashes of the versions that it was made from.
    #[serde(default)]
    pub parents: Vec<String>,
    /// These are the hashes of recorded versions that were made from it.
    #[serde(default)]
    pub children: Vec<String>,
    /// Whether to count what is risky in it, for `status`.
    #[serde(default)]
    pub assess: bool,
    /// Its sender is about to send a newer version, so nobody is told that this one waits.
    #[serde(default)]
    pub quiet: bool,
}

/// How a version reached us, which decides what its own file is believed for.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    #[default]
    OriginRepo,
    /// Someone named its workbook's folder. It belongs to no ref, and the file says who saved it.
    Folder,
    /// The file says who saved it, and when.
    Drop,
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
        let listed = [
            &origin.origin_commit,
            &origin.origin_author,
            &origin.origin_ref,
        ];
        if listed
            .into_iter()
            .flatten()
            .any(|text| text.len() > LONGEST_LISTED_FIELD)
        {
            return invalid(&format!(
                "origin_commit, origin_author and origin_ref may have {LONGEST_LISTED_FIELD} bytes each"
            ));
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
            comes_from: Channel::OriginRepo,
            parents: Vec::new(),
            children: Vec::new(),
            assess: false,
            quiet: false,
        })
    }

    /// Gives the origin, with what the sender left open and the file may say.
    pub fn origin_of(&self, snapshot: &Snapshot) -> Origin {
        let (mut origin, (saved_by, saved_at)) = (self.origin.clone(), last_save(snapshot));
        if self.comes_from != Channel::OriginRepo {
            origin
                .origin_author
                .get_or_insert_with(|| claimed_author(saved_by.as_deref()));
        }
        if self.comes_from == Channel::Drop {
            origin.origin_committed_at = origin.origin_committed_at.or(saved_at);
        }
        origin
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Input {
    /// Which of its command's inputs this is. Without it, the one at the same place in their list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub source: InputLocation,
    pub filename: String,
    pub password: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputLocation {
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
