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
pub struct Sketch {
    hashes: Vec<u64>,
    /// Above this hash, nothing is known of the workbook.
    limit: u64,
}

impl Sketch {
    pub fn of(snapshot: &Snapshot) -> Self {
        Self::of_size(snapshot, SAMPLE)
    }

    pub(crate) fn of_size(snapshot: &Snapshot, size: usize) -> Self {
        let sheets = snapshot.sheets.iter().map(|sheet| &sheet.cells);
        let typed = sheets
            .clone()
            .flat_map(|cells| cells.iter().filter(|cell| cell.is_hardcoded()));
        let values = typed.map(|cell| cell.value.plain().content(snapshot.calendar));
        let formulas = sheets
            .flat_map(|cells| cells.formulas())
            .map(|it| it.without_areas().to_owned());
        Self::sampled(values.chain(formulas), size)
    }

    pub(crate) fn of_numbers(snapshot: &Snapshot) -> Self {
        let typed = snapshot
            .sheets
            .iter()
            .flat_map(|sheet| sheet.cells.iter())
            .filter(|cell| cell.is_hardcoded());
        Self::sampled(
            typed.filter_map(|cell| Some(cell.value.number()?.to_f64().to_bits())),
            SAMPLE,
        )
    }

    fn sampled(contents: impl Iterator<Item = impl Hash>, size: usize) -> Self {
        let mut lowest = BTreeSet::new();
        for content in contents {
            let mut hasher = DefaultHasher::new();
            content.hash(&mut hasher);
            let hash = hasher.finish();
            if lowest.len() < size {
                lowest.insert(hash);
            } else if lowest.last() > Some(&hash) && lowest.insert(hash) {
                lowest.pop_last();
            }
        }
        let limit = lowest.last().copied().filter(|_| lowest.len() == size);
        Self {
            hashes: lowest.into_iter().collect(),
            limit: limit.unwrap_or(u64::MAX),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    /// Counts the hashes of each, and those that both have, as far as both are known.
    fn counts(&self, other: &Self) -> [usize; 3] {
        let limit = self.limit.min(other.limit);
        let [ours, theirs] =
            [self, other].map(|it| &it.hashes[..it.hashes.partition_point(|&hash| hash <= limit)]);
        [
            ours.len(),
            theirs.len(),
            ours.iter()
                .filter(|it| theirs.binary_search(it).is_ok())
                .count(),
        ]
    }

    /// The content that both have, as a part of the larger one's: from 0 to 1.
    pub(crate) fn likeness(&self, other: &Self) -> f64 {
        let [ours, theirs, common] = self.counts(other);
        common as f64 / ours.max(theirs).max(1) as f64
    }

    /// Counts the contents that only one of the two has.
    pub(crate) fn distance(&self, other: &Self) -> usize {
        let [ours, theirs, common] = self.counts(other);
        ours + theirs - 2 * common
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
