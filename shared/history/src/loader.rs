//! Loads versions and compares them, with only a few in memory at a time.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use xldiff_diff::{Diff, Options};
use xldiff_snapshot::Snapshot;

use crate::store::Store;

/// Enough for a merge, one of its sides and their common ancestor.
const MOST_IN_MEMORY: usize = 3;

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
            match self.load(parent) {
                Ok(_) => readable.push(parent),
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
        for warning in &diff.warnings {
            if !self.warnings.contains(warning) {
                self.warnings.push(warning.clone());
            }
        }
        Ok(Compared { old, new, diff })
    }
}
