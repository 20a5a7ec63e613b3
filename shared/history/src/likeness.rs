//! Tells which workbook of one folder has another name in the next, from what their cells hold.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use xldiff_snapshot::Snapshot;

/// So many hashes tell the share of two workbooks' common content to within a few percent.
const SAMPLE: usize = 256;
/// As in git, a file that has kept less than half of its content is a new one.
const LEAST_LIKENESS: f64 = 0.5;

/// The lowest hashes of a workbook's distinct values and formulas. Addresses play no part, so an
/// inserted row changes little.
#[derive(Clone, Serialize, Deserialize)]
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
            let hash = hash_of(content);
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
        let (mut own, mut its, mut common) = (0, 0, 0);
        while own < ours.len() && its < theirs.len() {
            let order = ours[own].cmp(&theirs[its]);
            common += usize::from(order.is_eq());
            own += usize::from(order.is_le());
            its += usize::from(order.is_ge());
        }
        [ours.len(), theirs.len(), common]
    }

    /// Whether this has all that `side` added to `base` and `other` lacks, and there is some such content.
    pub(crate) fn takes_from(&self, side: &Self, base: &Self, other: &Self) -> bool {
        let limit = [self, side, base, other]
            .iter()
            .map(|it| it.limit)
            .fold(u64::MAX, u64::min);
        let has = |sketch: &Self, hash: &u64| sketch.hashes.binary_search(hash).is_ok();
        let added = side
            .hashes
            .iter()
            .filter(|it| **it <= limit && !has(base, it) && !has(other, it));
        added.clone().next().is_some() && added.into_iter().all(|it| has(self, it))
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

fn hash_of(content: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    hasher.finish()
}

/// Sums of the hashes of all cells, in buckets. One changed cell changes a few sums, however large the
/// workbook is, where a sample would miss it.
///
/// Each cell is hashed together with the one to its left. So one number typed in two places makes two
/// different changes, while an inserted or sorted row leaves the others as they were.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tally(Vec<u16>);

impl Tally {
    const BUCKETS: usize = 1024;

    pub fn of(snapshot: &Snapshot) -> Self {
        let mut sums = vec![0u16; Self::BUCKETS];
        for cells in snapshot.sheets.iter().map(|sheet| &sheet.cells) {
            let formulas = Vec::from_iter(
                cells
                    .formulas()
                    .iter()
                    .map(|it| hash_of(it.without_areas())),
            );
            for row in cells.rows() {
                let mut left = 0;
                for cell in row.cells().filter(|cell| !cell.is_filled) {
                    let own = match cell.formula {
                        Some(id) => formulas[id.index()],
                        None => hash_of(cell.value.plain().content(snapshot.calendar)),
                    };
                    let hash = hash_of((std::mem::replace(&mut left, own), own));
                    let sum = &mut sums[hash as usize % Self::BUCKETS];
                    *sum = sum.wrapping_add((hash >> 32) as u16 | 1);
                }
            }
        }
        Self(sums)
    }

    pub fn distance(&self, other: &Self) -> usize {
        self.0
            .iter()
            .zip(&other.0)
            .filter(|(own, its)| own != its)
            .count()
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
