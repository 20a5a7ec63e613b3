//! Stores what a tracked folder's `.xldiff.yaml` says with its workbooks in the Snapshot Repo.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;
use xldiff_history::Lineage;
use xldiff_ops::settings::Finder;
use xldiff_ops::sign_off::Recorded;

use super::known::Known;

/// A workbook's settings are those of its name or, if there are none, those of its newest file.
pub(super) fn store(
    folder: &Path,
    lineage: &Lineage,
    known: &Known,
    recorded: Recorded<'_>,
) -> Result<()> {
    let (finder, mut changed) = (Finder::on_disk(), BTreeMap::new());
    for workbook in &lineage.workbooks {
        let paths = [&workbook.name]
            .into_iter()
            .chain(workbook.versions.last().map(|it| &it.file));
        let found = paths
            .map(|it| finder.settings_of(&folder.join(it)))
            .find_map(Result::transpose);
        let Some((settings, stored)) = found.transpose()?.zip(known.workbooks.get(&workbook.name))
        else {
            continue;
        };
        let settings = settings.portable();
        let text = json!(settings).to_string();
        if stored.settings.as_ref() != Some(&text) {
            changed
                .entry(text)
                .or_insert((settings, Vec::new()))
                .1
                .push(stored.workbook.clone());
        }
    }
    ensure!(
        changed.is_empty() || known.may_configure,
        "the folder's .xldiff.yaml differs from the settings in the repo, which only an admin may change, with xldiff configure"
    );
    changed
        .into_values()
        .try_for_each(|(settings, workbooks)| Ok(recorded.configure(&settings, workbooks)?))
}
