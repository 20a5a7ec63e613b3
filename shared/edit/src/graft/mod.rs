//! Takes the edits of a copy over into the original, and leaves behind what the copy's save did.
//!
//! The diff guesses what a save did from what programs often do, which suits a report. Here a wrong guess loses an
//! edit or damages the workbook, so for openpyxl, which saves most copies, the other files say exactly what it does.

mod cells;
mod drawings;
mod headers;
mod looks;
mod objects;
mod sizes;
mod takings;

use xldiff_diff::{Change, Diff, Flag, Operation, Options, PartOf, Rewriter, compare};
use xldiff_snapshot::Snapshot;
use xldiff_writer::{SourceWorkbook, calculated};

use crate::{EditError, Outcome};
use takings::{Sides, Takings};

pub struct Grafted {
    pub workbook: Snapshot,
    /// The things that the copy lacks or has rewritten, and that stay as they were: `the chart "Sales" on Plan`.
    kept: Vec<String>,
}

impl Grafted {
    /// A script that removes a chart leaves the same copy as a save that loses it, so this names what stays.
    pub fn warning(&self) -> Option<String> {
        const MOST_NAMED: usize = 12;
        let named = self.kept[..self.kept.len().min(MOST_NAMED)].join(", ");
        let more = self.kept.len().saturating_sub(MOST_NAMED);
        let more = (more > 0).then(|| format!(", and {more} more"));
        (!named.is_empty()).then(|| {
            format!(
                "the result keeps what the copy had lost: {named}{}",
                more.unwrap_or_default()
            )
        })
    }
}

/// `original` is what the copy was made from, and `with_results` is the same with its results filled in.
pub fn graft(
    [original, with_results]: [&Snapshot; 2],
    copy: &Snapshot,
) -> Result<Grafted, EditError> {
    if let Some(reason) = xldiff_writer::unwritable(original) {
        return Err(EditError(reason));
    }
    let (diff, options) = shortest_reading(original, copy);
    let takings = match is_by_openpyxl(&diff, copy) {
        true => from_openpyxl(original, copy, &diff, &options).map_err(EditError)?,
        false => from_any_program(diff),
    };
    let source = SourceWorkbook {
        snapshot: copy,
        to_output: &Rewriter::new(copy, []),
    };
    let written = xldiff_writer::write(with_results, &takings.steps, Some(&source), &calculated);
    let written = written.map_err(|why| {
        EditError(format!(
            "the copy's edits cannot be taken over: {why}; leave that edit out of the script, and make it with --steps or in Excel"
        ))
    })?;
    Ok(Grafted {
        workbook: written.snapshot,
        kept: takings.kept,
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
        if length(&by_address) < length(&aligned) {
            return (by_address, options);
        }
    }
    (aligned, Options::default())
}

fn is_by_openpyxl(diff: &Diff, copy: &Snapshot) -> bool {
    let named = diff.saved_by.as_ref().map(|it| it.new.as_str());
    let program = named.or(copy.metadata.get("application"));
    program.is_some_and(|it| it.to_lowercase().contains("openpyxl"))
}

fn from_any_program(diff: Diff) -> Takings {
    let mut takings = Takings::default();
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
