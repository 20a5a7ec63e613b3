//! The API as a client sees it. These tests run unchanged against `xldiff serve` and against the
//! AWS stack. They may share one deployment, so each keeps to paths of its own.

mod analyses;
mod calculations;
mod callbacks;
mod client;
mod compare;
mod extract;
mod flatten;
mod mask;
mod merge;
mod news;
mod own_work;
mod quarter;
mod refusals;
mod stored_settings;
mod users;

/// What the deployment must have. `{home}` is any folder that holds its Snapshot Repo.
pub const SETTINGS: &[(&str, &str)] = &[
    ("API_TOKENS", "first-token, second-token"),
    ("MAX_UPLOAD_BYTES", "16000000"),
    ("ALLOWED_FETCH_HOSTS", "127.0.0.1"),
    ("ALLOWED_REPO_PREFIXES", "{home}/others"),
    ("SNAPSHOT_REPO_URL", "{home}/snapshots.git"),
    ("CALLBACKS_ENABLED", "true"),
    ("CALLBACK_SECRET", CALLBACK_SECRET),
];

const CALLBACK_SECRET: &str = "whsec_dGhlIGtleSBvZiB0aGUgdGVzdCBzdWl0ZSwgbm8gc2VjcmV0";
