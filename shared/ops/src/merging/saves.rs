//! Parts each side's edits from what its save did, by the rules of `edit --from`.
//!
//! A side that openpyxl saved is first grafted onto the base, and that workbook is merged in its place.

use std::path::Path;

use xldiff_diff::{Diff, Flag, Options};
use xldiff_edit::{graft_sides, is_by_openpyxl, reclaim_edits};
use xldiff_merge::{Merge, Merged};
use xldiff_snapshot::{Kind, Snapshot};

use crate::Result;

const SIDES: [&str; 2] = ["ours", "theirs"];

pub(super) fn merge_edits(
    base: &Snapshot,
    sides: [&Snapshot; 2],
    options: &Options,
    write: &dyn Fn(&Merge<'_>) -> Result<Merged>,
) -> Result<Merged> {
    let as_saved = Merge::new(base, sides[0], sides[1], options);
    let diffs = [&as_saved.our_diff, &as_saved.their_diff];
    // What openpyxl can destroy is already gone from a base that it saved.
    let needs_graft =
        [0, 1].map(|it| diffs[it].saved_by.is_some() && is_by_openpyxl(diffs[it], sides[it]));
    let grafts = graft_sides(base, [0, 1].map(|it| needs_graft[it].then_some(sides[it])));
    let (mut mended, mut damaged, mut warnings) = ([None, None], Vec::new(), Vec::new());
    for (index, graft) in grafts.into_iter().enumerate() {
        let side = SIDES[index];
        let why = match graft {
            None => continue,
            Some(_) if index == 0 && is_of_another_kind(base, sides[0]) => {
                "it is another kind of file than the base; save it with the base's extension"
                    .to_owned()
            }
            Some(Err(why)) => why.to_string(),
            Some(Ok(graft)) => {
                warnings.extend(graft.warnings().map(|it| format!("{side}: {it}")));
                mended[index] = Some(graft.workbook);
                continue;
            }
        };
        warnings.push(format!("{side}: {why}"));
        damaged.push(side);
    }
    let [ours, theirs] = [0, 1].map(|it| mended[it].as_ref().unwrap_or(sides[it]));
    let mut merge = match mended {
        [None, None] => as_saved,
        _ => Merge::new(base, ours, theirs, options),
    };
    merge.damaged = damaged;
    // What ours changed is in the result anyway, so only theirs can leave something behind.
    let mut left_behind = None;
    for (index, diff) in [&mut merge.our_diff, &mut merge.their_diff]
        .into_iter()
        .enumerate()
    {
        left_behind = if mended[index].is_some() {
            doubt_removed_drawings(diff);
            None
        } else {
            reclaim_edits([base, sides[index]], diff)
        };
    }
    let mut merged = write(&merge)?;
    if merged.bytes != theirs.original {
        warnings.extend(left_behind.map(|it| format!("theirs: {it}")));
    }
    merged.outcome.warnings.extend(warnings);
    Ok(merged)
}

/// A graft is of the base's kind, and the result must be of ours.
fn is_of_another_kind(base: &Snapshot, ours: &Snapshot) -> bool {
    let [base, ours] = [base, ours].map(|it| {
        let extension = Path::new(&it.provenance.workbook_filename).extension()?;
        Some(extension.to_str()?.to_lowercase()).filter(|it| it.starts_with("xl"))
    });
    base.zip(ours).is_some_and(|(base, ours)| base != ours)
}

/// The script may have removed them, or its save, so each becomes a conflict.
fn doubt_removed_drawings(diff: &mut Diff) {
    for change in diff.changes.iter_mut().filter(|it| it.is_edit()) {
        let removal = change.operation.object_edit().filter(|it| it.new.is_none());
        if removal.is_some_and(|it| matches!(it.object().kind, Kind::Chart | Kind::Image)) {
            change.flags.extend([Flag::ContentLost]);
        }
    }
}
