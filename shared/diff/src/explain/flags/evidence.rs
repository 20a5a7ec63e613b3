//! How a flag names the cells that it is about.

use xldiff_formula::Prefix;
use xldiff_snapshot::Snapshot;

use crate::model::Place;

/// A change names no more cells than this, so that the JSON stays in line with the edits.
pub(super) const MAX_NAMED: usize = 1000;

/// `Model!H101`
pub(super) fn full_name(snapshot: &Snapshot, (sheet, at): Place) -> String {
    format!("{}{at}", Prefix::sheet(&snapshot.sheets[sheet].name))
}
