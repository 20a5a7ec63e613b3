//! Which versions changed a cell.
//!
//! As `git blame` does with a line, a version passes a cell on to the first of its parents that has
//! the cell unchanged. If none has, the change is that version's own.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use xldiff_diff::Place;
use xldiff_formula::CellRef;
use xldiff_layout::PlaceError;
use xldiff_snapshot::SCHEMA_VERSION;

use crate::loader::{Compared, Loader};
use crate::period::Period;
use crate::step::{Described, Describer, Origin, Origins};
use crate::store::{Store, Version};
use crate::target::Target;

#[derive(Debug, Serialize)]
pub struct Blame {
    pub schema_version: u32,
    /// What was asked about, in the newest version: `Model!H101`, `Model!B2:D9` or `Model`.
    pub cell: String,
    pub is_range: bool,
    #[serde(skip)]
    pub period: Period,
    #[serde(skip)]
    pub sheet: usize,
    #[serde(skip)]
    pub only_cell: Option<CellRef>,
    /// What the one cell holds, and its labels.
    pub content: Option<String>,
    pub label: Option<String>,
    /// Newest first. For one cell, every change back to the one that first filled it. For a range,
    /// the last change of each cell that holds something.
    pub changes: Vec<CellChange>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct CellChange {
    /// Shared, since one version may have filled a million cells.
    #[serde(flatten, serialize_with = "serialize_shared")]
    pub version: Arc<Version>,
    /// Where the cell was in that version.
    pub cell: String,
    /// Where it is in the newest one.
    pub current_cell: CellRef,
    /// Its row's and its column's, in that version: `Revenue · Q3`.
    pub label: Option<String>,
    pub old: Option<String>,
    pub new: Option<String>,
}

fn serialize_shared<S: Serializer>(version: &Arc<Version>, to: S) -> Result<S::Ok, S::Error> {
    Version::serialize(version, to)
}

#[derive(Debug, thiserror::Error)]
pub enum BlameError {
    #[error("the newest version cannot be read: {0}")]
    Unreadable(String),
    #[error("an earlier version could be read at first, and then not: {0}")]
    Vanished(String),
    #[error(transparent)]
    Place(#[from] PlaceError),
}

/// A cell on its way back through the versions.
struct Followed {
    current_cell: CellRef,
    /// In the version that it has come to.
    place: Place,
    /// Its form in the first parent that has it, while no parent is known to have it unchanged.
    before: Option<Before>,
    /// Its form in the version that it has come to, once that is known.
    now: Option<Described>,
}

struct Before {
    parent: usize,
    place: Place,
    content: Option<String>,
}

/// Follows cells of the newest version back through inserts, moves, sorts, renames and merges. A formula
/// whose references only followed their targets did not change.
pub fn blame(store: &dyn Store, cells: &str, period: Period) -> Result<Blame, BlameError> {
    let mut loader = Loader::new(store);
    let newest = loader.load(0).map_err(BlameError::Unreadable)?;
    let target = Target::find(newest, cells)?;
    let only_cell = target.places.first().copied().filter(|_| !target.is_range);
    let now = only_cell.map(|place| Describer::new(newest).cell(place));
    let (content, label) = now.map(|it| (it.content, it.label)).unwrap_or_default();
    let mut walk = Walk {
        store,
        loader,
        waiting: BTreeMap::new(),
        changes: Vec::new(),
        stops_at_last_change: target.is_range,
        period,
    };
    for place in target.places {
        walk.pass_to(0, place.1, place);
    }
    while let Some((version, cells)) = walk.waiting.pop_first() {
        walk.visit(version, cells).map_err(BlameError::Vanished)?;
    }

    let mut warnings = walk.loader.warnings;
    for (index, error) in walk.loader.errors {
        let name = store.versions()[index].name();
        warnings.push(format!(
            "{name} cannot be read, so its changes count as the next version's: {error}"
        ));
    }
    Ok(Blame {
        schema_version: SCHEMA_VERSION,
        cell: target.name,
        is_range: target.is_range,
        period,
        sheet: target.sheet,
        only_cell: only_cell.map(|(_, at)| at),
        content,
        label,
        changes: walk.changes,
        warnings,
    })
}

struct Walk<'a> {
    store: &'a dyn Store,
    loader: Loader<'a>,
    /// The cells that have come to each version. The lowest index is next, so a version is visited only
    /// after all that were made from it.
    waiting: BTreeMap<usize, Vec<Followed>>,
    changes: Vec<CellChange>,
    stops_at_last_change: bool,
    period: Period,
}

impl Walk<'_> {
    fn pass_to(&mut self, version: usize, current_cell: CellRef, place: Place) {
        self.waiting.entry(version).or_default().push(Followed {
            current_cell,
            place,
            before: None,
            now: None,
        });
    }

    fn visit(&mut self, version: usize, mut cells: Vec<Followed>) -> Result<(), String> {
        self.loader.look_ahead(version..self.store.versions().len());
        for parent in self.loader.readable_parents(version) {
            if !cells.is_empty() {
                cells = self.pass_unchanged(cells, parent, version)?;
            }
        }
        cells.sort_by_key(|cell| (cell.current_cell.row, cell.current_cell.col));
        let date = self.store.versions()[version].date;
        if self.period.contains(date) {
            self.record(version, &mut cells)?;
        }
        self.loader.forget(version);
        if !self.stops_at_last_change || self.period.is_over_at(date) {
            for cell in cells {
                if let Some(before) = cell.before {
                    self.pass_to(before.parent, cell.current_cell, before.place);
                }
            }
        }
        Ok(())
    }

    /// Passes on the cells that `parent` has unchanged, and gives back the others.
    fn pass_unchanged(
        &mut self,
        mut cells: Vec<Followed>,
        parent: usize,
        version: usize,
    ) -> Result<Vec<Followed>, String> {
        let origins: Vec<Origin> = match &self.loader.step(parent, version)?.cells {
            Some(step) => Vec::from_iter(cells.iter_mut().map(|cell| {
                let (origin, now) = step.origin_of(cell.place);
                cell.now = now.or(cell.now.take());
                origin
            })),
            None => {
                let Compared { old, new, diff } = self.loader.compare(parent, version)?;
                let origins = Origins::new(old, new, &diff);
                cells.iter().map(|cell| origins.of(cell.place)).collect()
            }
        };
        let mut others = Vec::new();
        for (mut cell, origin) in cells.into_iter().zip(origins) {
            match origin {
                Origin::Unchanged(place) => self.pass_to(parent, cell.current_cell, place),
                Origin::Nowhere => others.push(cell),
                Origin::Changed(place, content) => {
                    cell.before.get_or_insert(Before {
                        parent,
                        place,
                        content,
                    });
                    others.push(cell);
                }
            }
        }
        Ok(others)
    }

    /// Puts these cells down to `index`.
    fn record(&mut self, index: usize, cells: &mut [Followed]) -> Result<(), String> {
        if cells.iter().any(|cell| cell.now.is_none()) {
            let mut describer = Describer::new(self.loader.load(index)?);
            for cell in &mut *cells {
                cell.now.get_or_insert_with(|| describer.cell(cell.place));
            }
        }
        let version = Arc::new(self.store.versions()[index].clone());
        for cell in cells {
            let old = cell.before.as_ref().and_then(|it| it.content.clone());
            let now = cell.now.take();
            let now = now.filter(|now| old.is_some() || now.content.is_some());
            self.changes.extend(now.map(|now| CellChange {
                version: Arc::clone(&version),
                cell: now.address,
                current_cell: cell.current_cell,
                label: now.label,
                old,
                new: now.content,
            }));
        }
        Ok(())
    }
}
