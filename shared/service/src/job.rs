//! The job record: small, versioned, and changed only by compare-and-swap.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::Url;
use uuid::Uuid;

pub use crate::failure::{Failure, FailureCode};

/// Of job records, and of the requests and outcomes stored beside them.
pub const FORMAT_VERSION: u32 = 1;

/// Looks at the version first, since a later format may have none of the other fields.
pub(crate) fn read_stored<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    #[derive(Deserialize)]
    struct Stamp {
        format_version: u32,
    }
    ensure!(
        serde_json::from_slice::<Stamp>(json)?.format_version <= FORMAT_VERSION,
        "a newer xldiff stored this job; upgrade this one"
    );
    Ok(serde_json::from_slice(json)?)
}

/// The longest that SQS keeps a message, and so the longest that a job can wait.
const LONGEST_WAIT: Duration = Duration::from_secs(14 * 24 * 3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct JobId(Uuid);

impl JobId {
    pub fn random() -> Self {
        Self(Uuid::new_v4())
    }

    /// The same id each time that the same event is delivered.
    pub fn of_event(identity: &str) -> Self {
        let mut bytes = [0; 16];
        bytes.copy_from_slice(&Sha256::digest(identity)[..16]);
        Self(uuid::Builder::from_custom_bytes(bytes).into_uuid())
    }

    /// The key of one of this job's blobs.
    pub fn key(self, name: &str) -> String {
        format!("jobs/{self}/{name}")
    }

    pub fn input_key(self, index: usize) -> String {
        self.key(&format!("input-{index}"))
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for JobId {
    type Err = uuid::Error;

    fn from_str(text: &str) -> Result<Self, uuid::Error> {
        text.parse().map(Self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Queued,
    Running,
    Success,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Queued,
    Fetching,
    Reading,
    Analysing,
    Writing,
    Committing,
    Done,
}

impl Stage {
    pub fn percent(self) -> u8 {
        match self {
            Self::Queued => 0,
            Self::Fetching => 5,
            Self::Reading => 20,
            Self::Analysing => 55,
            Self::Writing => 75,
            Self::Committing => 85,
            Self::Done => 100,
        }
    }
}

/// One worker's sole right to finish a job, for as long as it keeps renewing it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lease {
    pub holder: Uuid,
    pub until: Timestamp,
}

/// Someone still to be told that the job has ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Notice {
    pub to: Recipient,
    pub attempts: usize,
    pub due: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recipient {
    /// `base_url` is for the links in the result.
    Callback { url: Url, base_url: String },
    /// A file in the outbox, whose key starts so.
    Outbox { stem: String },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub format_version: u32,
    pub id: JobId,
    pub revision: u64,
    /// The API's `type`.
    pub kind: String,
    /// The job and its results are this user's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    pub status: Status,
    pub stage: Stage,
    pub created_at: Timestamp,
    pub started_at: Option<Timestamp>,
    pub completed_at: Option<Timestamp>,
    pub expires_at: Timestamp,
    /// How many workers have taken it.
    pub attempts: u32,
    /// Whether its snapshot is made and stored, and only the commit is left.
    #[serde(default)]
    pub handed_over: bool,
    pub lease: Option<Lease>,
    pub failure: Option<Failure>,
    pub notice: Option<Notice>,
}

impl Job {
    pub(crate) fn new(id: JobId, kind: &str, notify: Option<Recipient>) -> Self {
        let now = Timestamp::now();
        Self {
            format_version: FORMAT_VERSION,
            id,
            revision: 0,
            kind: kind.to_owned(),
            owner: None,
            status: Status::Queued,
            stage: Stage::Queued,
            created_at: now,
            started_at: None,
            completed_at: None,
            expires_at: now + LONGEST_WAIT,
            attempts: 0,
            handed_over: false,
            lease: None,
            failure: None,
            notice: notify.map(|to| Notice {
                to,
                attempts: 0,
                due: now,
            }),
        }
    }

    pub fn from_json(json: &str) -> Result<Self> {
        read_stored(json.as_bytes())
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.status, Status::Success | Status::Failed)
    }

    pub(crate) fn end(&mut self, failure: Option<Failure>, keep_for: Duration) {
        let now = Timestamp::now();
        self.status = match failure {
            Some(_) => Status::Failed,
            None => Status::Success,
        };
        self.stage = Stage::Done;
        self.failure = failure;
        self.lease = None;
        self.completed_at = Some(now);
        self.expires_at = now + keep_for;
    }

    pub(crate) fn is_held_by(&self, holder: Uuid) -> bool {
        let lease = self.lease.as_ref();
        lease.is_some_and(|lease| lease.holder == holder)
    }

    /// `None` if no worker holds the job.
    pub(crate) fn lease_left(&self) -> Option<Duration> {
        self.lease.as_ref().and_then(|lease| time_to(lease.until))
    }
}

/// `None` once the time has come.
pub(crate) fn time_to(time: Timestamp) -> Option<Duration> {
    Timestamp::now().duration_until(time).try_into().ok()
}
