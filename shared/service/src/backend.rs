//! What the service needs of a back end: blobs, job records, a queue, and what each user uses.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use axum::response::Response;
use jiff::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use crate::job::{Job, JobId};

/// How long a link to upload or download works. Each poll makes fresh ones.
pub const LINK_LIFETIME: Duration = Duration::from_secs(3600);

/// Every write is durable when it returns. A blob may vanish once `RESULT_TTL_SECONDS` have passed,
/// or for one below [`JobId::key`], once its job has expired.
#[async_trait]
pub trait Blobs: Send + Sync {
    /// `file` must not be written to afterwards.
    async fn put_file(&self, key: &str, file: &Path) -> Result<()>;
    async fn put(&self, key: &str, bytes: Vec<u8>) -> Result<()>;
    /// Returns whether the blob exists.
    async fn get_file(&self, key: &str, file: &Path) -> Result<bool>;
    async fn get(&self, key: &str) -> Result<Option<Vec<u8>>>;
    async fn stat(&self, key: &str) -> Result<Option<Stat>>;
    async fn copy(&self, from: &str, to: &str) -> Result<()>;
    /// A blob that is already gone is no error.
    async fn delete(&self, key: &str) -> Result<()>;

    /// A link that needs no token. `base_url` is the service's own, as the client knows it.
    async fn download_link(&self, download: &Download, base_url: &str) -> Result<String>;
    /// A link that takes a `PUT` of exactly `size` bytes.
    async fn upload_link(&self, key: &str, size: u64, base_url: &str) -> Result<String>;
    /// The blob itself, or a redirect to it.
    async fn respond(&self, download: &Download) -> Result<Response>;
}

pub struct Stat {
    pub size: u64,
    pub modified: Timestamp,
}

/// A blob, and the name under which a client saves it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Download {
    pub key: String,
    pub filename: String,
}

impl Download {
    pub fn content_type(&self) -> &'static str {
        match self.key.rsplit('.').next() {
            Some("zip") => "application/zip",
            Some("gz") => "application/gzip",
            Some("json" | "sarif") => "application/json",
            Some("bin") => "application/octet-stream",
            Some("html") => "text/html; charset=utf-8",
            _ => "text/plain; charset=utf-8",
        }
    }

    /// RFC 6266. The plain name is for clients, such as curl, that read no other.
    pub fn content_disposition(&self) -> String {
        let kind = match self.key.ends_with(".html") {
            true => "inline",
            false => "attachment",
        };
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_. ".contains(c);
        let plain = self.filename.replace(|c| !is_plain(c), "_");
        let exact = utf8_percent_encode(&self.filename, NON_ALPHANUMERIC);
        format!("{kind}; filename=\"{plain}\"; filename*=UTF-8''{exact}")
    }
}

#[async_trait]
pub trait JobRecords: Send + Sync {
    /// Returns false, and changes nothing, if the id is taken.
    async fn create(&self, job: &Job) -> Result<bool>;
    /// Sees every write that has returned. May return a job that has expired.
    async fn get(&self, id: JobId) -> Result<Option<Job>>;
    /// Stores `job` only if the stored revision is the one before its own.
    async fn replace(&self, job: &Job) -> Result<bool>;
}

/// A message means "look at this job". Each is delivered at least once, to [`crate::Service::handle`].
#[async_trait]
pub trait Queue: Send + Sync {
    /// The message may come early, and is then sent again for the rest of the delay.
    async fn send(&self, job: JobId, delay: Duration) -> Result<()>;
    /// About how many jobs wait for a worker.
    async fn waiting(&self) -> Result<u64>;
}

/// What one user has in the queue and in storage.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Usage {
    /// The first that is stored is 1.
    pub revision: u64,
    /// Each comes with the time when it was sent, and may have ended since.
    pub jobs: Vec<(JobId, Timestamp)>,
    /// So many bytes count until that time.
    pub stored: Vec<(Timestamp, u64)>,
}

#[async_trait]
pub trait Usages: Send + Sync {
    async fn get(&self, user: &str) -> Result<Option<Usage>>;
    /// Stores `usage` only if the stored revision is the one before its own, or none is stored.
    async fn replace(&self, user: &str, usage: &Usage) -> Result<bool>;
}
