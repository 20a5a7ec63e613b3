//! Pairs the workbooks of two folders: by path, and those that are left by content.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use xldiff_history::{Sketch, renames};
use xldiff_ops::Reader;

use super::files::{Workbook, in_folder, no_workbook};
use super::parallel::each;
use crate::input;

/// The old and the new version. One is missing if the workbook was added or removed.
pub(super) type Pair = [Option<Workbook>; 2];

/// In the order of their paths.
pub(super) fn pairs(old: &Path, new: &Path, reader: &Reader) -> Result<Vec<Pair>> {
    let mut by_path: BTreeMap<String, Pair> = BTreeMap::new();
    for (side, folder) in [old, new].into_iter().enumerate() {
        for workbook in in_folder(folder) {
            let pair = by_path.entry(workbook.relative.clone()).or_default();
            pair[side] = Some(workbook);
        }
    }
    ensure!(!by_path.is_empty(), no_workbook(new));
    let alone = |side: usize| {
        let pairs = by_path.values().filter(|pair| pair[1 - side].is_none());
        Vec::from_iter(pairs.filter_map(|pair| pair[side].clone()))
    };
    let (removed, added) = (alone(0), alone(1));
    if !removed.is_empty() && !added.is_empty() {
        let [before, after] = [&removed, &added].map(|workbooks| {
            let sketches = each(workbooks, |it| {
                Ok(Sketch::of(&reader.open(&input::find(&it.path)?)?))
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
