//! Fits the settings that a Snapshot Repo holds for a workbook to one of its versions.

use std::borrow::Borrow;
use std::cell::LazyCell;

use xldiff_history::Store;
use xldiff_layout::{is_address, locate};
use xldiff_settings::Settings;
use xldiff_snapshot::Snapshot;

use super::addresses::followed_through;
use crate::error::{Error, Result};

/// `snapshot` names the version that was the newest when the settings were stored, and `load` gives it.
/// Nobody said that an address was written for that one, so a sensitive address counts where it stands too.
pub(crate) fn for_version<S: Borrow<Snapshot>>(
    written: &Settings,
    snapshot: &str,
    load: impl FnOnce() -> Result<S>,
    version: &Snapshot,
) -> Result<Settings> {
    let sensitive = Vec::from_iter(written.sensitive.iter().filter(|it| is_address(it)));
    let has_address =
        !sensitive.is_empty() || written.clone().places_mut().any(|it| is_address(it));
    if !has_address || snapshot.ends_with(&version.provenance.original_sha256) {
        return Ok(written.clone());
    }
    let addressed = load()?;
    let diff =
        LazyCell::new(|| xldiff_diff::compare(addressed.borrow(), version, &Default::default()));
    let mut settings = followed_through(written, [addressed.borrow(), version], &diff)?;
    settings.sensitive.extend(
        sensitive
            .into_iter()
            .filter(|it| locate(version, it).is_ok())
            .cloned(),
    );
    Ok(settings)
}

/// Gives what a history's own settings call sensitive, in the addresses of its newest version.
pub(crate) fn stored_secrets(store: &dyn Store) -> Result<Option<Settings>> {
    let Some(stored) = store.settings() else {
        return Ok(None);
    };
    let written = Settings::parse(&stored.settings.to_string())?.only_sensitive();
    if !written.has_secrets() {
        return Ok(None);
    }
    let addressed = || {
        let index = store
            .versions()
            .iter()
            .position(|it| it.path.ends_with(&stored.snapshot));
        store
            .load(index.ok_or_else(|| {
                Error::git(
                    "the version that the stored settings are for is gone; run xldiff configure",
                )
            })?)
            .map_err(Error::git)
    };
    for_version(
        &written,
        &stored.snapshot,
        addressed,
        &store.load(0).map_err(Error::git)?,
    )
    .map(Some)
}
