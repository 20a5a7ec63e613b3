//! Which versions changed a cell.
//!
//! As `git blame` does with a line, a version passes a cell on to the first of its parents that has
//! the cell unchanged. If none has, the change is that version's own.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::{Serialize, Serializer};
use xldiff_diff::{Operation, Place};
use xldiff_formula::CellRef;
use xldiff_insight::{PlaceError, SCHEMA_VERSION};
use xldiff_snapshot::{Labels, Snapshot};

use crate::loader::{Compared, Loader};
use crate::store::{Store, Version};
use crate::target::{Target, address};

#[derive(Debug, Serialize)]
pub struct Blame {
    pub schema_version: u32,
    /// What was asked about, in the newest version: `Model!H101`, `Model!B2:D9` or `Model`.
    pub cell: String,
    pub is_range: bool,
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
}

struct Before {
    parent: usize,
    place: Place,
    content: Option<String>,
}

/// Follows cells of the newest version back through inserts, moves, sorts, renames and merges. A formula
/// whose references only followed their targets did not change.
pub fn blame(store: &dyn Store, cells: &str) -> Result<Blame, BlameError> {
    let mut loader = Loader::new(store);
    let newest = loader.load(0).map_err(BlameError::Unreadable)?;
    let target = Target::find(newest, cells)?;
    let only_cell = target.places.first().copied().filter(|_| !target.is_range);
    let content = only_cell.and_then(|place| content(newest, place));
    let label = only_cell.and_then(|(sheet, at)| label(&labels_of(newest, sheet), at));
    let mut walk = Walk {
        store,
        loader,
        waiting: BTreeMap::new(),
        changes: Vec::new(),
        stops_at_last_change: target.is_range,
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
}

impl Walk<'_> {
    fn pass_to(&mut self, version: usize, current_cell: CellRef, place: Place) {
        self.waiting.entry(version).or_default().push(Followed {
            current_cell,
            place,
            before: None,
        });
    }

    fn visit(&mut self, version: usize, mut cells: Vec<Followed>) -> Result<(), String> {
        for parent in self.loader.readable_parents(version) {
            if !cells.is_empty() {
                cells = self.pass_unchanged(cells, parent, version)?;
            }
        }
        cells.sort_by_key(|cell| (cell.current_cell.row, cell.current_cell.col));
        self.record(version, &cells)?;
        self.loader.forget(version);
        if !self.stops_at_last_change {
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
        cells: Vec<Followed>,
        parent: usize,
        version: usize,
    ) -> Result<Vec<Followed>, String> {
        let Compared { old, new, diff } = self.loader.compare(parent, version)?;
        let edited: HashSet<Place> = (diff.changes.iter())
            .filter_map(|change| match &change.operation {
                Operation::SetCell(edit) if change.part_of != Some(xldiff_diff::PartOf::Save) => {
                    edit.new_place()
                }
                _ => None,
            })
            .collect();
        let mut others = Vec::new();
        for mut cell in cells {
            let Some(place) = diff.alignment.backward(cell.place) else {
                others.push(cell);
                continue;
            };
            let (was, is) = (content(old, place), content(new, cell.place));
            if was != is && (was.is_none() || is.is_none() || edited.contains(&cell.place)) {
                cell.before.get_or_insert(Before {
                    parent,
                    place,
                    content: was,
                });
                others.push(cell);
            } else {
                let passed = Followed {
                    place,
                    before: None,
                    ..cell
                };
                self.waiting.entry(parent).or_default().push(passed);
            }
        }
        Ok(others)
    }

    /// Puts these cells down to `index`.
    fn record(&mut self, index: usize, cells: &[Followed]) -> Result<(), String> {
        let version = Arc::new(self.store.versions()[index].clone());
        let snapshot = self.loader.load(index)?;
        let mut labels: BTreeMap<usize, Labels<'_>> = BTreeMap::new();
        for cell in cells {
            let old = cell.before.as_ref().and_then(|it| it.content.clone());
            let new = content(snapshot, cell.place);
            if old.is_none() && new.is_none() {
                continue;
            }
            let (sheet, at) = cell.place;
            let labels = labels
                .entry(sheet)
                .or_insert_with(|| labels_of(snapshot, sheet));
            self.changes.push(CellChange {
                version: Arc::clone(&version),
                cell: address(snapshot, cell.place),
                current_cell: cell.current_cell,
                label: label(labels, at),
                old,
                new,
            });
        }
        Ok(())
    }
}

fn content(snapshot: &Snapshot, (sheet, at): Place) -> Option<String> {
    let cells = &snapshot.sheets[sheet].cells;
    let cell = cells.get(at).filter(|cell| !cell.is_filled)?;
    Some(cells.content(&cell, snapshot.calendar))
}

fn labels_of(snapshot: &Snapshot, sheet: usize) -> Labels<'_> {
    Labels::new(&snapshot.sheets[sheet], snapshot.calendar)
}

fn label(labels: &Labels<'_>, at: CellRef) -> Option<String> {
    let both = [labels.row(at), labels.column(at)].into_iter().flatten();
    both.reduce(|row, column| format!("{row} · {column}"))
}
