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

/// What the folder's file says of the workbooks that the repo has.
#[derive(Default)]
pub(super) struct Wanted {
    /// These workbooks have an entry.
    pub named: BTreeSet<String>,
    /// These differ from the stored ones. Each is under its workbook's folder in the repo.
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
            let Some(stored) = known.workbooks.get(&workbook.name) else {
                continue;
            };
            let files = workbook.versions.iter().rev().map(|it| &it.file);
            let paths = [&workbook.name]
                .into_iter()
                .chain(files)
                .chain(stored.versions.iter().map(|it| &it.subject));
            let mut seen = BTreeSet::new();
            let paths = paths.filter(|it| seen.insert(*it));
            let written = finder.settings_of(&Vec::from_iter(paths.map(|it| folder.join(it))))?;
            let was_named = once_named.contains(&workbook.name);
            if written.is_some() || (was_named && !has_file) {
                wanted.named.insert(workbook.name.clone());
            }
            let settings = match (written, &stored.settings) {
                (Some(settings), _) => settings.portable(),
                (None, Some(old)) if was_named && has_file => {
                    Settings::parse(old)?.only_sensitive()
                }
                _ => continue,
            };
            if stored.settings != Some(json!(settings).to_string()) {
                wanted.changed.insert(stored.workbook.clone(), settings);
            }
        }
        Ok(wanted)
    }

    pub fn store(&self, known: &Known, recorded: Recorded<'_>) -> Result<()> {
        ensure!(
            self.changed.is_empty() || known.may_configure,
            "the folder's .xldiff.yaml differs from the settings in the repo, which only an admin may change, with xldiff configure"
        );
        let mut alike = BTreeMap::new();
        for (workbook, settings) in &self.changed {
            let group = alike
                .entry(json!(settings).to_string())
                .or_insert((settings, Vec::new()));
            group.1.push(workbook.clone());
        }
        alike
            .into_values()
            .try_for_each(|(settings, workbooks)| Ok(recorded.configure(settings, workbooks)?))
    }
}
