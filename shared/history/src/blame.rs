//! Which versions changed one cell.

use serde::Serialize;
use xldiff_diff::Place;
use xldiff_insight::{PlaceError, SCHEMA_VERSION, Spot, locate};
use xldiff_snapshot::Snapshot;

use crate::{Store, Version, compare};

#[derive(Debug, Serialize)]
pub struct Blame {
    pub schema_version: u32,
    /// `Model!H101`, and what it holds, in the newest version.
    pub cell: String,
    pub content: Option<String>,
    /// Newest first, back to the version that first filled the cell.
    pub changes: Vec<CellChange>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct CellChange {
    #[serde(flatten)]
    pub version: Version,
    /// Where the cell was in that version.
    pub cell: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum BlameError {
    #[error("the newest version cannot be read: {0}")]
    Unreadable(String),
    #[error(transparent)]
    Place(#[from] PlaceError),
    #[error("blame follows one cell, and {0} is several")]
    Range(String),
}

fn address(snapshot: &Snapshot, (sheet, at): Place) -> String {
    Spot {
        sheet: snapshot.sheets[sheet].name.clone(),
        range: at.into(),
    }
    .to_string()
}

fn content(snapshot: &Snapshot, (sheet, at): Place) -> Option<String> {
    let cells = &snapshot.sheets[sheet].cells;
    cells
        .get(at)
        .filter(|cell| !cell.is_filled)
        .map(|cell| cells.content(&cell, snapshot.calendar))
}

/// Follows a cell of the newest version back through inserts, moves, sorts and renames. A formula
/// whose references only followed their targets did not change.
pub fn blame(store: &dyn Store, cell: &str) -> Result<Blame, BlameError> {
    let versions = store.versions();
    let mut new = store.load(0).map_err(BlameError::Unreadable)?;
    let (sheet, range) = locate(&new, cell)?;
    if range.cell_count() > 1 {
        return Err(BlameError::Range(cell.to_owned()));
    }
    // A cell that shows part of an array's result belongs to that formula.
    let fill = new.sheets[sheet]
        .cells
        .fills()
        .iter()
        .find(|fill| fill.range.contains(range.first));
    let (mut place, mut version) = (
        (sheet, fill.map_or(range, |fill| fill.range).first),
        &versions[0],
    );
    let mut blame = Blame {
        schema_version: SCHEMA_VERSION,
        cell: address(&new, place),
        content: content(&new, place),
        changes: Vec::new(),
        warnings: Vec::new(),
    };
    let change = |version: &Version, new: &Snapshot, place, old| CellChange {
        version: version.clone(),
        cell: address(new, place),
        old,
        new: content(new, place),
    };
    for (index, earlier) in versions.iter().enumerate().skip(1) {
        let mut old = match store.load(index) {
            Ok(old) => old,
            Err(error) => {
                let name = earlier.commit.as_ref().unwrap_or(&earlier.path);
                blame.warnings.push(format!(
                    "{name} cannot be read, so its changes count as the next version's: {error}"
                ));
                continue;
            }
        };
        let diff = compare(store, &mut old, &mut new, &mut blame.warnings);
        let Some(before) = diff.alignment.backward(place) else {
            break;
        };
        let (was, is) = (content(&old, before), content(&new, place));
        let has_entry = |entry: &xldiff_diff::Change| match &entry.operation {
            xldiff_diff::Operation::SetCell(edit) => {
                edit.new_place() == Some(place) && edit.new.is_some()
            }
            _ => false,
        };
        if (is.is_none() && was.is_some()) || (was != is && diff.changes.iter().any(has_entry)) {
            blame.changes.push(change(version, &new, place, was));
        }
        (new, place, version) = (old, before, earlier);
    }
    blame.changes.extend(
        content(&new, place)
            .is_some()
            .then(|| change(version, &new, place, None)),
    );
    Ok(blame)
}
