//! Remembers which Snapshot Repos were out of reach a moment ago. The few workers that commit for all
//! repos then pass over those, and are free for the others.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use xldiff_repo::Remote;

static LAST_FAILED: Mutex<BTreeMap<String, Instant>> = Mutex::new(BTreeMap::new());

const REMEMBERED_FOR: Duration = Duration::from_secs(30);

pub(super) fn note(remote: &Remote) {
    LAST_FAILED
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .insert(remote.to_string(), Instant::now());
}

pub(super) fn is_down(remote: &Remote) -> bool {
    let mut failed = LAST_FAILED.lock().unwrap_or_else(PoisonError::into_inner);
    failed.retain(|_, at| at.elapsed() < REMEMBERED_FOR);
    failed.contains_key(&remote.to_string())
}
