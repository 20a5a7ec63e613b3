//! How the command line reaches a Snapshot Repo.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use anyhow::Result;
use xldiff_repo::{Remote, SnapshotRepo};
use xldiff_service::Settings;

/// A person would rather hear of a mistyped host than wait for it.
const PATIENCE: Duration = Duration::from_secs(5);

/// Gives the repo at `url`, or else the one of the settings, whose login also serves others on its host.
pub fn open_repo(settings: &Settings, url: Option<&str>, time: Duration) -> Result<SnapshotRepo> {
    let own = settings.remote(None)?;
    let mut remote = url.map_or(Ok(own.clone()), Remote::parse)?;
    if remote.login.is_none() && remote.shares_server_with(&own) {
        remote.login = own.login;
    }
    let mut config = settings.repo_config.clone();
    config.interactive = io::stdin().is_terminal();
    Ok(SnapshotRepo {
        remote,
        config,
        deadline: Instant::now() + time,
        patience: PATIENCE,
    })
}
