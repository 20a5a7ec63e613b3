//! Pairs the workbooks of two folders: by path, and those that are left by content.

use std::collections::BTreeMap;
use std::path::Path;

use xldiff_history::{Sketch, renames};

use crate::app::App;
use crate::error::{ErrorKind, Result};
use crate::files::{Workbook, in_folder, no_workbook};
use crate::reader::Source;

/// The old and the new version. One is missing if the workbook was added or removed.
pub(super) type Pair = [Option<Workbook>; 2];

/// The pairs are in the order of their paths.
pub(super) fn pairs(old: &Path, new: &Path, app: &App) -> Result<Vec<Pair>> {
    let mut by_path: BTreeMap<String, Pair> = BTreeMap::new();
    for (side, folder) in [old, new].into_iter().enumerate() {
        for workbook in in_folder(folder) {
            let pair = by_path.entry(workbook.relative.clone()).or_default();
            pair[side] = Some(workbook);
        }
    }
    ErrorKind::Options.unless(!by_path.is_empty(), no_workbook(new))?;
    let alone = |side: usize| {
        let pairs = by_path.values().filter(|pair| pair[1 - side].is_none());
        Vec::from_iter(pairs.filter_map(|pair| pair[side].clone()))
    };
    let (removed, added) = (alone(0), alone(1));
    if !removed.is_empty() && !added.is_empty() {
        let [before, after] = [&removed, &added].map(|workbooks| {
            let sketches = app.each(workbooks, |it| {
                Ok(Sketch::of(&app.reader.open(&Source::at(&it.path))?))
            });
            Vec::from_iter(sketches.into_iter().map(Result::ok))
        });
        for (from, to) in renames(&before, &after) {
            by_path.remove(&removed[from].relative);
            let pair = [&removed[from], &added[to]].map(|it| Some(it.clone()));
            by_path.insert(added[to].relative.clone(), pair);
        }
    }
    Ok(by_path.into_values().collect())
}
