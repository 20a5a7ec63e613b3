//! Where a snapshot came from: its workbook, its reader and its Origin Repo.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::escape_name;

/// Where a workbook stands in its Origin Repo.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    pub origin_repo: Option<String>,
    pub origin_path: Option<String>,
    pub origin_commit: Option<String>,
    pub origin_commit_message: Option<String>,
    pub origin_author: Option<String>,
    pub origin_committed_at: Option<Timestamp>,
    pub origin_ref: Option<String>,
}

/// What is known about a snapshot that is not the workbook's content.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    pub workbook_filename: String,
    pub original_sha256: String,
    pub extracted_at: Timestamp,
    pub extractor_version: String,
    /// The reader's revision. Snapshots that agree in it and in `converter` can be compared.
    pub reader: String,
    /// The converter and its version, if the workbook went through one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub converter: Option<String>,
    /// The original needed a password that a person had set.
    #[serde(default)]
    pub encrypted: bool,
    pub include_evaluated: bool,
    #[serde(default)]
    pub origin: Origin,
}

impl Provenance {
    /// For a workbook that is being read now.
    pub fn new(filename: &str, original: &[u8], reader: &str) -> Self {
        Self {
            workbook_filename: filename.to_owned(),
            original_sha256: sha256(original),
            extracted_at: now(),
            extractor_version: env!("CARGO_PKG_VERSION").to_owned(),
            reader: reader.to_owned(),
            ..Self::default()
        }
    }

    /// The name of the snapshot's own folder, as in an archive.
    pub fn folder_name(&self) -> String {
        let (name, time) = (
            escape_name(&self.workbook_filename),
            compact_time(self.extracted_at),
        );
        format!(
            "{name}-snapshot-{time}-{}",
            escape_name(&self.original_sha256)
        )
    }

    pub fn original_path(&self) -> String {
        let is_plain = |text: &&str| {
            (1..=8).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
        };
        let extension = self.workbook_filename.rsplit_once('.').map(|(_, end)| end);
        let extension = extension.filter(is_plain).unwrap_or("bin");
        format!("original/workbook.{}", extension.to_ascii_lowercase())
    }
}

/// The present second, or the one that `SOURCE_DATE_EPOCH` names.
pub fn now() -> Timestamp {
    let fixed = std::env::var("SOURCE_DATE_EPOCH").ok();
    let second = fixed.and_then(|text| text.trim().parse().ok());
    Timestamp::from_second(second.unwrap_or_else(|| Timestamp::now().as_second()))
        .unwrap_or_default()
}

/// `20251027T123456Z`: a time for a file name, since Windows forbids colons.
pub fn compact_time(time: Timestamp) -> String {
    time.strftime("%Y%m%dT%H%M%SZ").to_string()
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
