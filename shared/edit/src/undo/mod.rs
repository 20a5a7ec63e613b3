//! Takes some of a version's changes back, and keeps its others.

mod checks;
mod lines;
mod writing;

use std::collections::HashSet;
use std::ptr;

use xldiff_diff::{Action, Change, Diff, Edit, Operation, PartOf, Rewriter, apply};
use xldiff_formula::{Axis, Range};
use xldiff_layout::Spot;
use xldiff_snapshot::{Kind, Snapshot};

use crate::{EditError, EditStep, Outcome};
use writing::{by_address, write_back};

/// `diff` leads from `before` to `version`. The edit may be any but the removal of a sheet.
pub fn without_edit(
    [before, version]: [&Snapshot; 2],
    diff: &Diff,
    edit: &Edit<'_>,
) -> Result<Snapshot, EditError> {
    let operation = &edit.first.operation;
    if let Some(step) = opposite(operation) {
        checks::holds_nothing_moved(operation, &diff.changes).map_err(EditError)?;
        let back = crate::edit(version, &[step], &mut Vec::new());
        // The caller gave no steps, so the refusal does not name one.
        let back = back.map_err(|EditError(why)| {
            let reason = why.split_once("): ").map_or(&*why, |it| it.1);
            EditError(format!("it cannot be taken back alone: {reason}"))
        })?;
        checks::breaks_no_reference(version, &back).map_err(EditError)?;
        return Ok(back);
    }
    match (operation, operation.action()) {
        (Operation::DeleteLines { lines }, _) => {
            lines::put_back([before, version], diff, lines).map_err(EditError)
        }
        (_, Action::Moved | Action::Reordered | Action::Refreshed) => Err(EditError(
            "a move, a sort or a refresh cannot be taken back alone".into(),
        )),
        _ => {
            let consequences = edit.consequences().iter().copied();
            let consequences = consequences.filter(|it| follows_from(it, edit, diff));
            let own = HashSet::<*const Change>::from_iter(
                edit.changes().chain(consequences).map(ptr::from_ref),
            );
            let is_own = |it: &Change| own.contains(&ptr::from_ref(it));
            without_changes([before, version], &diff.changes, is_own)
        }
    }
}

/// `changes` lead from `before` to `version`. Those that are undone must shift no cell, since the others name
/// their places as they are in `version`.
pub fn without_changes(
    [before, version]: [&Snapshot; 2],
    changes: &[Change],
    is_undone: impl Fn(&Change) -> bool,
) -> Result<Snapshot, EditError> {
    let (undone, kept): (Vec<&Change>, Vec<&Change>) = changes.iter().partition(|it| is_undone(it));
    checked_without([before, version], &undone, &kept, changes).map_err(EditError)
}

fn checked_without(
    [before, version]: [&Snapshot; 2],
    undone: &[&Change],
    kept: &[&Change],
    all: &[Change],
) -> Outcome<Snapshot> {
    if undone.is_empty() {
        return Err(
            "that version changed nothing there; name its cells as they stand in it".into(),
        );
    }
    // Both sides are made in one way, so they differ in nothing but the changes that are undone.
    let kept = || kept.iter().map(|it| &it.operation);
    let with = apply(before, all.iter().map(|it| &it.operation));
    let back = by_address(&with, &apply(before, kept()));
    let to_output = Rewriter::new(before, kept());
    let result = write_back(version, back, before, &to_output)?;
    checks::undid_only(undone, &by_address(version, &result), to_output.alignment())?;
    Ok(result)
}

/// A report lists a consequence under the nearest edit. It is only undone with one that covers it.
fn follows_from(consequence: &Change, edit: &Edit<'_>, diff: &Diff) -> bool {
    let Some(object) = consequence.operation.object_edit() else {
        let places = consequence.place().zip(edit.place());
        return consequence.part_of == Some(PartOf::Filter)
            || places.is_none_or(|(own, its)| own.intersection(its).is_some());
    };
    let meets = |range: &Range| {
        let mut places = edit.changes().filter_map(Change::place);
        places.any(|it| it.intersection(*range).is_some())
    };
    if !matches!(
        object.object().kind,
        Kind::MergedRange | Kind::ConditionalFormat
    ) {
        return object.ranges.is_empty() || object.ranges.iter().any(meets);
    }
    let pair = (object.sheet.as_ref()).and_then(|it| diff.alignment.of_old(it.old?));
    let old = object.old.iter().flat_map(|it| &it.ranges);
    let old = Vec::from_iter(old.filter_map(|&it| pair?.range(it)));
    let new = object.new.as_ref().map_or(&[][..], |it| &it.ranges);
    let only_in = |own: &[Range], other: &[Range]| {
        other.iter().fold(own.to_vec(), |left, &hole| {
            left.into_iter().flat_map(|it| it.without(hole)).collect()
        })
    };
    let differing = [only_in(&old, new), only_in(new, &old)].concat();
    edit.first.category().is_grid() && differing.iter().all(meets)
}

/// The step that takes back an insertion or a new name.
fn opposite(operation: &Operation) -> Option<EditStep> {
    Some(match operation {
        Operation::InsertLines { lines, .. } => {
            let (sheet, range) = (lines.sheet.name.clone(), lines.range);
            let at = Spot { sheet, range }.to_string();
            match lines.axis {
                Axis::Row => EditStep::DeleteRows { at, count: None },
                Axis::Column => EditStep::DeleteColumns { at, count: None },
            }
        }
        Operation::AddSheet { sheet, .. } => EditStep::RemoveSheet {
            sheet: sheet.name.clone(),
        },
        Operation::RenameSheet { sheet, old_name } => EditStep::RenameSheet {
            sheet: sheet.name.clone(),
            name: old_name.clone(),
        },
        Operation::ReplaceObject(edit)
            if edit.old.is_none() && edit.sheet.is_none() && edit.object().kind == Kind::Name =>
        {
            EditStep::RemoveName {
                name: edit.object().name.clone(),
            }
        }
        _ => return None,
    })
}
