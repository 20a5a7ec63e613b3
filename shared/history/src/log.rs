//! What each version changed.

use serde::Serialize;
use xldiff_diff::Summary;
use xldiff_insight::SCHEMA_VERSION;
use xldiff_snapshot::Snapshot;

use crate::{Store, Version, compare};

#[derive(Debug, Serialize)]
pub struct Log {
    pub schema_version: u32,
    /// Newest first.
    pub versions: Vec<LogEntry>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct LogEntry {
    #[serde(flatten)]
    pub version: Version,
    /// Against the version before it that can be read. The first has none.
    pub summary: Option<Summary>,
    /// Why this version cannot be read.
    pub error: Option<String>,
}

/// The newest `limit` of `versions`.
pub fn log(store: &dyn Store, limit: usize) -> Log {
    let versions = store.versions();
    let mut log = Log {
        schema_version: SCHEMA_VERSION,
        versions: Vec::new(),
        warnings: Vec::new(),
    };
    let mut newer: Option<(usize, Snapshot)> = None;
    for (index, version) in versions.iter().enumerate() {
        if index >= limit && newer.as_ref().is_none_or(|(place, _)| *place >= limit) {
            break;
        }
        let loaded = store.load(index);
        log.versions.push(LogEntry {
            version: version.clone(),
            summary: None,
            error: loaded.as_ref().err().cloned(),
        });
        let Ok(mut old) = loaded else { continue };
        if let Some((place, mut new)) = newer.take() {
            log.versions[place].summary =
                Some(compare(store, &mut old, &mut new, &mut log.warnings).summary);
        }
        newer = Some((index, old));
    }
    log.versions.truncate(limit);
    log
}
