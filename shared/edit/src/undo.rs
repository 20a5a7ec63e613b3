//! Takes some of a version's changes back, and keeps its others.

use xldiff_diff::{Change, Options, apply, compare};
use xldiff_snapshot::Snapshot;

use crate::EditError;
use crate::graft::written;

/// `changes` lead from `before` to `version`. Those that are undone must shift no cell, since the others name
/// their places as they are in `version`.
pub fn without_changes(
    [before, version]: [&Snapshot; 2],
    changes: &[Change],
    is_undone: impl Fn(&Change) -> bool,
) -> Result<Snapshot, EditError> {
    // Both sides are made in one way, so they differ in nothing but the changes that are undone.
    let with = apply(before, changes.iter().map(|it| &it.operation));
    let kept = changes.iter().filter(|it| !is_undone(it));
    let mut without = apply(before, kept.map(|it| &it.operation));
    // The writer takes a chart or a picture that comes back from the old package.
    without.original = before.original.clone();
    let by_address = Options {
        align: false,
        ..Options::default()
    };
    let back = compare(&with, &without, &by_address).changes;
    written(version, back.into_iter(), &without)
}
