//! Takes the edits of a copy over into the original, and leaves behind what the copy's save did.
//!
//! The diff guesses what a save did from what programs often do, which suits a report. Here a wrong guess loses an
//! edit or damages the workbook, so for openpyxl, which saves most copies, the other files say exactly what it does.

mod cells;
mod drawings;
mod headers;
mod looks;
mod objects;
mod resaved;
mod sizes;
mod takings;

use xldiff_diff::{Change, Diff, Flag, ObjectEdit, Operation, Options, PartOf, Rewriter, compare};
use xldiff_snapshot::Snapshot;
use xldiff_writer::{SourceWorkbook, calculated};

use crate::wording::{listed, object_on};
use crate::{EditError, Outcome};
pub use resaved::reclaim_edits;
use takings::{Sides, Takings};

pub struct Grafted {
    pub workbook: Snapshot,
    /// The things that the copy lacks or has rewritten, and that stay as they were: `the chart "Sales" on Plan`.
    kept: Vec<String>,
    left_behind: Option<String>,
}

impl Grafted {
    /// A script that removes a chart leaves the same copy as a save that loses it, so this names what stays.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let kept = listed("the result keeps what the copy had lost", &self.kept);
        kept.into_iter().chain(self.left_behind.clone())
    }
}

/// `original` is what the copy was made from, and `with_results` is the same with its results filled in.
pub fn graft(
    [original, with_results]: [&Snapshot; 2],
    copy: &Snapshot,
) -> Result<Grafted, EditError> {
    written(with_results, copy, takings_from(original, copy)?)
}

/// Grafts each side of a merge onto the base.
///
/// A drawing that only one side lacks is removed, since a merge can ask whether that was meant.
pub fn graft_sides(
    base: &Snapshot,
    sides: [Option<&Snapshot>; 2],
) -> [Option<Result<Grafted, EditError>>; 2] {
    let taken = sides.map(|side| side.map(|copy| (copy, takings_from(base, copy))));
    let all = taken.iter().flatten().flat_map(|it| &it.1);
    let lost = Vec::from_iter(all.flat_map(|it| it.lost_drawings.clone()));
    let sheet_of = |edit: &ObjectEdit| edit.sheet.as_ref().map(|it| it.old);
    taken.map(|side| {
        let (copy, takings) = side?;
        Some(takings.and_then(|mut takings| {
            for edit in std::mem::take(&mut takings.lost_drawings) {
                let is_it =
                    |it: &&ObjectEdit| it.old == edit.old && sheet_of(it) == sheet_of(&edit);
                if lost.iter().filter(is_it).count() == 1 {
                    takings.take(Operation::ReplaceObject(Box::new(edit)));
                } else {
                    takings.lost_drawings.push(edit);
                }
            }
            written(base, copy, takings)
        }))
    })
}

fn takings_from(original: &Snapshot, copy: &Snapshot) -> Result<Takings, EditError> {
    if let Some(reason) = xldiff_writer::unwritable(original) {
        return Err(EditError(reason));
    }
    let (diff, options) = shortest_reading(original, copy);
    match is_by_openpyxl(&diff, copy) {
        true => from_openpyxl(original, copy, &diff, &options).map_err(EditError),
        false => Ok(from_any_program(original, copy, diff)),
    }
}

fn written(target: &Snapshot, copy: &Snapshot, mut takings: Takings) -> Result<Grafted, EditError> {
    let source = SourceWorkbook {
        snapshot: copy,
        to_output: &Rewriter::new(copy, []),
    };
    let written = xldiff_writer::write(target, &takings.steps, Some(&source), &calculated);
    let written = written.map_err(|why| {
        EditError(format!(
            "the copy's edits cannot be taken over: {why}; leave that edit out of the script, and make it with --steps or in Excel"
        ))
    })?;
    for edit in &takings.lost_drawings {
        let sheet = edit.sheet.as_ref().map(|it| it.name.as_str());
        takings.kept.push(object_on(edit.object(), sheet));
    }
    Ok(Grafted {
        workbook: written.snapshot,
        kept: takings.kept,
        left_behind: takings.left_behind,
    })
}

/// A save's losses can make a row look like another one. So cells are compared by address, unless aligning them says less.
fn shortest_reading(original: &Snapshot, copy: &Snapshot) -> (Diff, Options) {
    let aligned = compare(original, copy, &Options::default());
    let has_lines = |it: &Change| it.operation.lines().is_some();
    if aligned.changes.iter().any(has_lines) {
        let options = Options {
            align: false,
            ..Options::default()
        };
        let by_address = compare(original, copy, &options);
        let length = |diff: &Diff| diff.summary.entries - diff.summary.by_save;
        // openpyxl moves only cells, so lines that move none were not inserted.
        let cells = |diff: &Diff| {
            diff.changes
                .iter()
                .filter_map(|it| it.operation.cell_edit())
                .count()
        };
        let mut lines = aligned
            .changes
            .iter()
            .filter(|it| it.operation.lines().is_some());
        let moves_nothing = is_by_openpyxl(&aligned, copy)
            && lines.all(|it| !matches!(it.operation, Operation::DeleteLines { .. }))
            && cells(&by_address) <= cells(&aligned);
        if moves_nothing || length(&by_address) < length(&aligned) {
            return (by_address, options);
        }
    }
    (aligned, Options::default())
}

/// `diff` leads to the copy.
pub fn is_by_openpyxl(diff: &Diff, copy: &Snapshot) -> bool {
    let named = diff.saved_by.as_ref().map(|it| it.new.as_str());
    let program = named.or(copy.metadata.get("application"));
    program.is_some_and(|it| it.to_lowercase().contains("openpyxl"))
}

fn from_any_program(original: &Snapshot, copy: &Snapshot, mut diff: Diff) -> Takings {
    let mut takings = Takings {
        left_behind: reclaim_edits([original, copy], &mut diff),
        ..Takings::default()
    };
    for change in diff.changes {
        if change.flags.contains(&Flag::MacrosRemoved) {
            takings.keep(&change);
        } else {
            takings.take_unless_by_save(change);
        }
    }
    takings
}

fn from_openpyxl(
    original: &Snapshot,
    copy: &Snapshot,
    diff: &Diff,
    options: &Options,
) -> Outcome<Takings> {
    let sides = Sides::new([original, copy], &diff.alignment)?;
    cells::check_arrays(&sides)?;
    let mut takings = Takings::default();
    let mut mended = looks::mended(&sides, &diff.changes);
    sizes::mend(&sides, &mut mended, &mut takings);
    // A drawing that openpyxl made has nothing to lose.
    let are_redrawn = diff.saved_by.is_some();
    if are_redrawn {
        drawings::take_new(&sides, &mut takings)?;
    }
    let changes = compare(original, &mended, options).changes;
    for change in changes {
        let sheet = change.operation.sheet();
        match &change.operation {
            _ if sheet.is_some_and(|it| it.old.is_none() || it.new.is_none()) => {
                takings.take(change.operation);
            }
            Operation::ResizeLines(_) => {}
            Operation::SetFormats(_) => takings.take(change.operation),
            Operation::SetCell(_) if change.part_of != Some(PartOf::Save) => {
                cells::take(&sides, change, &mut takings);
            }
            Operation::ReplaceScript(_) => takings.keep(&change),
            Operation::ReplaceObject(edit) if are_redrawn && drawings::is_read(edit.object()) => {}
            Operation::ReplaceObject(edit) => objects::take(&sides, &change, edit, &mut takings)?,
            _ => takings.take_unless_by_save(change),
        }
    }
    Ok(takings)
}
