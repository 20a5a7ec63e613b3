//! Stores what a tracked folder's `.xldiff.yaml` says with its workbooks in the Snapshot Repo.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;
use xldiff_history::Lineage;
use xldiff_ops::settings::{FILE_NAMES, Finder};
use xldiff_ops::sign_off::Recorded;
use xldiff_settings::Settings;

use super::known::Known;

/// What the folder's file says of its workbooks.
#[derive(Default)]
pub(super) struct Wanted {
    /// These workbooks have an entry.
    pub named: BTreeSet<String>,
    /// These differ from the stored ones. Each is under its workbook's name.
    pub changed: BTreeMap<String, Settings>,
}

impl Wanted {
    /// A workbook that was among `once_named` and has no entry now keeps only its sensitive cells.
    pub fn read(
        folder: &Path,
        lineage: &Lineage,
        known: &Known,
        once_named: &BTreeSet<String>,
    ) -> Result<Self> {
        let (finder, mut wanted) = (Finder::on_disk(), Self::default());
        let has_file = FILE_NAMES.iter().any(|it| folder.join(it).exists());
        for workbook in &lineage.workbooks {
            let recorded = known.workbooks.get(&workbook.name);
            let stored = known.settings_of(&workbook.name);
            let files = workbook.versions.iter().rev().map(|it| &it.file);
            let paths = [&workbook.name].into_iter().chain(files).chain(
                recorded
                    .iter()
                    .flat_map(|it| &it.versions)
                    .map(|it| &it.subject),
            );
            let mut seen = BTreeSet::new();
            let paths = paths.filter(|it| seen.insert(*it));
            let written = finder.settings_of(&Vec::from_iter(paths.map(|it| folder.join(it))))?;
            let was_named = once_named.contains(&workbook.name);
            if written.is_some() || (was_named && !has_file) {
                wanted.named.insert(workbook.name.clone());
            }
            let settings = match (written, stored) {
                (Some(settings), _) => settings.portable(),
                (None, Some(old)) if was_named && has_file => {
                    Settings::parse(old)?.only_sensitive()
                }
                _ => continue,
            };
            if stored != Some(&json!(settings).to_string()) {
                wanted.changed.insert(workbook.name.clone(), settings);
            }
        }
        Ok(wanted)
    }

    pub fn store(&self, known: &Known, recorded: Recorded<'_>) -> Result<()> {
        let mut alike = BTreeMap::new();
        for (name, settings) in &self.changed {
            let Some(recorded) = known.workbooks.get(name) else {
                continue;
            };
            let group = alike
                .entry(json!(settings).to_string())
                .or_insert((settings, Vec::new()));
            group.1.push(recorded.workbook.clone());
        }
        ensure!(
            alike.is_empty() || known.may_configure,
            "the folder's .xldiff.yaml differs from the settings in the repo, which only an admin may change, with xldiff configure"
        );
        alike
            .into_values()
            .try_for_each(|(settings, workbooks)| Ok(recorded.configure(settings, workbooks)?))
    }
}

/// Says why a workbook's new versions must wait: they would be in the repo without the protection that the folder's
/// file gives them.
pub(super) fn objection(
    wanted: &Result<Wanted>,
    name: &str,
    known: &Known,
) -> Option<&'static str> {
    let stored = known
        .settings_of(name)
        .and_then(|it| Settings::parse(it).ok());
    let Ok(wanted) = wanted else {
        return stored
            .is_none()
            .then_some("it cannot be told what settings it has");
    };
    let hides_as_much = |stored: Settings| {
        wanted.changed[name]
            .sensitive
            .iter()
            .all(|it| stored.sensitive.contains(it))
    };
    let is_safe = known.may_configure
        || !wanted.changed.contains_key(name)
        || stored.is_some_and(hides_as_much);
    (!is_safe).then_some(
        "only an admin can store its settings; have one run xldiff track on this folder once",
    )
}
