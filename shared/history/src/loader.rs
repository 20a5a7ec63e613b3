//! Loads versions and compares them, with only a few in memory at a time.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use xldiff_diff::{Diff, Options};
use xldiff_snapshot::Snapshot;

use crate::step::VersionChange;
use crate::store::Store;

/// Enough for a merge, one of its sides and their common ancestor.
const MOST_IN_MEMORY: usize = 3;

/// Small versions are loaded and compared side by side, up to so many, or so many cells in all.
const MOST_AHEAD: usize = 32;
const MOST_CELLS_AHEAD: usize = 4_000_000;
/// The first of them is loaded twice, which fewer would not make up for.
const FEWEST_AHEAD: usize = 4;

struct Loaded {
    index: usize,
    snapshot: Snapshot,
}

pub(crate) struct Loader<'a> {
    store: &'a dyn Store,
    /// The one that was used last comes last.
    loaded: VecDeque<Loaded>,
    /// Why a version cannot be read, by its index.
    pub errors: BTreeMap<usize, String>,
    pub warnings: Vec<String>,
    readable: BTreeSet<usize>,
    /// By the old version and the new.
    steps: BTreeMap<(usize, usize), Arc<VersionChange>>,
    /// How many steps this run has worked out. It looks no further ahead, since `blame` may soon be done.
    worked_out: usize,
}

pub(crate) struct Compared<'a> {
    pub old: &'a Snapshot,
    pub new: &'a Snapshot,
    pub diff: Diff,
}

impl<'a> Loader<'a> {
    pub fn new(store: &'a dyn Store) -> Self {
        Self {
            store,
            loaded: VecDeque::new(),
            errors: BTreeMap::new(),
            warnings: Vec::new(),
            readable: BTreeSet::new(),
            steps: BTreeMap::new(),
            worked_out: 0,
        }
    }

    /// Whether a version can be read. It is loaded only if that is not known.
    pub fn check(&mut self, index: usize) -> Result<(), String> {
        match self.readable.contains(&index) {
            true => Ok(()),
            false => self.load(index).map(drop),
        }
    }

    pub fn load(&mut self, index: usize) -> Result<&Snapshot, String> {
        if let Some(error) = self.errors.get(&index) {
            return Err(error.clone());
        }
        let place = self.loaded.iter().position(|it| it.index == index);
        let loaded = match place.and_then(|place| self.loaded.remove(place)) {
            Some(loaded) => loaded,
            None => self.load_from_store(index)?,
        };
        self.loaded.push_back(loaded);
        Ok(&self.loaded[self.loaded.len() - 1].snapshot)
    }

    fn load_from_store(&mut self, index: usize) -> Result<Loaded, String> {
        if self.loaded.len() == MOST_IN_MEMORY {
            self.loaded.pop_front();
        }
        let mut snapshot = self.store.load(index).inspect_err(|error| {
            self.errors.insert(index, error.clone());
        })?;
        snapshot.provenance.include_evaluated = false;
        Ok(Loaded { index, snapshot })
    }

    /// Frees a version that will not be asked for again.
    pub fn forget(&mut self, index: usize) {
        self.loaded.retain(|it| it.index != index);
        self.steps.retain(|&(_, new), _| new != index);
    }

    /// A version's parents, with its own parents in the place of each one that cannot be read.
    pub fn readable_parents(&mut self, index: usize) -> Vec<usize> {
        let mut readable = Vec::new();
        let mut seen = BTreeSet::new();
        let mut to_try: Vec<usize> = self.store.parents(index).into_iter().rev().collect();
        while let Some(parent) = to_try.pop() {
            if !seen.insert(parent) {
                continue;
            }
            match self.check(parent) {
                Ok(()) => readable.push(parent),
                Err(_) => to_try.extend(self.store.parents(parent).into_iter().rev()),
            }
        }
        readable
    }

    /// `old` and `new` must be different versions.
    pub fn compare(&mut self, old: usize, new: usize) -> Result<Compared<'_>, String> {
        self.load(old)?;
        self.load(new)?;
        let [.., old, new] = self.loaded.make_contiguous() else {
            return Err("a version cannot be compared with itself".to_owned());
        };
        let (old, new) = (&mut old.snapshot, &mut new.snapshot);
        xldiff_diff::with_same_reader(old, new, |original, filename| {
            self.store.read(original, filename)
        });
        let diff = xldiff_diff::compare(old, new, &Options::default());
        add_warnings(&mut self.warnings, &diff.warnings);
        Ok(Compared { old, new, diff })
    }

    pub fn step(&mut self, old: usize, new: usize) -> Result<Arc<VersionChange>, String> {
        if !self.recall((old, new)) {
            let (store, compared) = (self.store, self.compare(old, new)?);
            let step = VersionChange::new(compared.old, compared.new, &compared.diff);
            keep(store, (old, new), [compared.old, compared.new], &step);
            self.add_step((old, new), step);
        }
        let step = Arc::clone(&self.steps[&(old, new)]);
        add_warnings(&mut self.warnings, &step.warnings);
        Ok(step)
    }

    fn add_step(&mut self, (old, new): (usize, usize), step: VersionChange) {
        self.readable.extend([old, new]);
        self.steps.insert((old, new), Arc::new(step));
    }

    /// Whether the step is known, from this run or an earlier one.
    fn recall(&mut self, pair: (usize, usize)) -> bool {
        if !self.steps.contains_key(&pair)
            && let Some(file) = self.store.step_file(pair.0, pair.1)
            && let Ok(json) = fs::read(file)
            && let Ok(step) = serde_json::from_slice(&json)
        {
            self.add_step(pair, step);
        }
        self.steps.contains_key(&pair)
    }

    /// Makes the step to the first of these versions known, and works out those to the next few on all
    /// cores. Whatever fails here is met again, in its turn.
    pub fn look_ahead(&mut self, versions: Range<usize>) {
        let store = self.store;
        let pair_of = |new: usize| Some((*store.parents(new).first()?, new));
        if pair_of(versions.start).is_none_or(|pair| self.recall(pair)) {
            return;
        }
        let Ok(first) = self.load(versions.start) else {
            return;
        };
        let cells: usize = first.sheets.iter().map(|sheet| sheet.cells.len()).sum();
        let count = (self.worked_out.min(MOST_AHEAD)).min(MOST_CELLS_AHEAD / cells.max(1));
        let mut pairs = Vec::from_iter(versions.take(count).filter_map(pair_of));
        pairs.retain(|&pair| !self.recall(pair));
        if pairs.len() < FEWEST_AHEAD {
            self.worked_out += 1;
            return;
        }
        self.worked_out += pairs.len();
        let wanted = BTreeSet::from_iter(pairs.iter().flat_map(|&(old, new)| [old, new]));
        let wanted = Vec::from_iter(wanted);
        let loaded = wanted.iter().zip(store.load_all(&wanted));
        let loaded = BTreeMap::from_iter(loaded.filter_map(|(&index, snapshot)| {
            let mut snapshot = snapshot.ok()?;
            snapshot.provenance.include_evaluated = false;
            Some((index, snapshot))
        }));
        let steps = pairs.into_par_iter().filter_map(|pair| {
            let (old, new) = (loaded.get(&pair.0)?, loaded.get(&pair.1)?);
            if xldiff_diff::readers_differ(old, new) {
                return None;
            }
            let diff = xldiff_diff::compare(old, new, &Options::default());
            Some((pair, [old, new], VersionChange::new(old, new, &diff)))
        });
        for (pair, snapshots, step) in steps.collect::<Vec<_>>() {
            keep(store, pair, snapshots, &step);
            self.add_step(pair, step);
        }
    }
}

fn add_warnings(warnings: &mut Vec<String>, more: &[String]) {
    for warning in more {
        if !warnings.contains(warning) {
            warnings.push(warning.clone());
        }
    }
}

/// For a later run. A step holds values, so none is kept of an encrypted workbook.
fn keep(
    store: &dyn Store,
    (old, new): (usize, usize),
    snapshots: [&Snapshot; 2],
    step: &VersionChange,
) {
    if snapshots.iter().all(|it| !it.provenance.encrypted)
        && let Some(file) = store.step_file(old, new)
        && let Ok(json) = serde_json::to_vec(step)
    {
        // A repo may be read-only, and half a file reads as none.
        let _ = fs::write(file, json);
    }
}
