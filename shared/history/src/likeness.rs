//! Tells which workbook of one folder has another name in the next, from what their cells hold.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use xldiff_snapshot::Snapshot;

/// So many hashes tell the share of two workbooks' common content to within a few percent.
const SAMPLE: usize = 256;
/// As in git, a file that has kept less than half of its content is a new one.
const LEAST_LIKENESS: f64 = 0.5;

/// The lowest hashes of a workbook's distinct values and formulas. Addresses play no part, so an
/// inserted row changes little.
pub struct Sketch(Vec<u64>);

impl Sketch {
    pub fn of(snapshot: &Snapshot) -> Self {
        let mut lowest = BTreeSet::new();
        for cells in snapshot.sheets.iter().map(|sheet| &sheet.cells) {
            let typed = cells.iter().filter(|cell| cell.is_hardcoded());
            let values = typed.map(|cell| cell.value.plain().content(snapshot.calendar));
            let formulas = cells.formulas().iter();
            for content in values.chain(formulas.map(|it| it.without_areas().to_owned())) {
                let mut hasher = DefaultHasher::new();
                content.hash(&mut hasher);
                let hash = hasher.finish();
                if lowest.len() < SAMPLE {
                    lowest.insert(hash);
                } else if lowest.last() > Some(&hash) && lowest.insert(hash) {
                    lowest.pop_last();
                }
            }
        }
        Self(lowest.into_iter().collect())
    }

    /// The content that both have, as a part of the larger one's: from 0 to 1.
    fn likeness(&self, other: &Self) -> f64 {
        // Above the last hash of a full sample, nothing is known of its workbook.
        let full = [self, other].into_iter().filter(|it| it.0.len() == SAMPLE);
        let limit = full.map(|it| it.0[SAMPLE - 1]).min().unwrap_or(u64::MAX);
        let [ours, theirs] = [self, other].map(|it| &it.0[..it.0.partition_point(|&h| h <= limit)]);
        let common = ours.iter().filter(|it| theirs.binary_search(it).is_ok());
        common.count() as f64 / ours.len().max(theirs.len()).max(1) as f64
    }
}

/// Pairs of an index into `old` and one into `new`, the most alike first. `None` stands for a
/// workbook that cannot be read.
pub fn renames(old: &[Option<Sketch>], new: &[Option<Sketch>]) -> Vec<(usize, usize)> {
    let mut candidates = Vec::new();
    for (from, before) in old.iter().enumerate() {
        for (to, after) in new.iter().enumerate() {
            let both = before.as_ref().zip(after.as_ref());
            let likeness = both.map_or(0.0, |(before, after)| before.likeness(after));
            candidates.extend((likeness >= LEAST_LIKENESS).then_some((likeness, from, to)));
        }
    }
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut used_old, mut used_new, mut pairs) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for (_, from, to) in candidates {
        if !used_old.contains(&from) && used_new.insert(to) {
            used_old.insert(from);
            pairs.push((from, to));
        }
    }
    pairs
}
