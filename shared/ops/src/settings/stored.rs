//! Fits the settings that a Snapshot Repo holds for a workbook to one of its versions.

use std::borrow::Borrow;
use std::cell::LazyCell;

use xldiff_history::Store;
use xldiff_history::record::StoredSettings;
use xldiff_layout::{is_address, locate};
use xldiff_settings::Settings;
use xldiff_snapshot::Snapshot;

use super::addresses::followed_through;
use crate::error::{Error, Result};

/// Each address is of the version that was the newest when it was stored, and `load` gives that by its name.
/// Nobody said that an address was written for that one, so a sensitive address counts where it stands too.
pub(crate) fn for_version<S: Borrow<Snapshot>>(
    written: &Settings,
    stored: &StoredSettings,
    load: impl Fn(&str) -> Result<S>,
    version: &Snapshot,
) -> Result<Settings> {
    let mut settings = written.clone();
    for snapshot in stored.snapshots() {
        let is_own = |place: &String| is_address(place) && stored.snapshot_of(place) == snapshot;
        let mut own = written.clone();
        own.sensitive.retain(is_own);
        own.places_mut()
            .filter(|it| !is_own(it))
            .for_each(String::clear);
        let has_address = !own.sensitive.is_empty() || own.places_mut().any(|it| !it.is_empty());
        if !has_address || snapshot.ends_with(&version.provenance.original_sha256) {
            continue;
        }
        let addressed = load(snapshot)?;
        let diff = LazyCell::new(|| {
            xldiff_diff::compare(addressed.borrow(), version, &Default::default())
        });
        let mut followed = followed_through(&own, [addressed.borrow(), version], &diff)?;
        for (place, now) in settings
            .places_mut()
            .zip(followed.places_mut())
            .filter(|it| !it.1.is_empty())
        {
            place.clone_from(now);
        }
        settings
            .sensitive
            .retain(|it| !own.sensitive.contains(it) || locate(version, it).is_ok());
        settings.sensitive.extend(followed.sensitive);
    }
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
    let addressed = |snapshot: &str| {
        let index = store
            .versions()
            .iter()
            .position(|it| it.path.ends_with(snapshot));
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
        stored,
        addressed,
        &store.load(0).map_err(Error::git)?,
    )
    .map(Some)
}
