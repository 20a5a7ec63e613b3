//! An undo must take back what was chosen, and change nothing else.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};

use xldiff_diff::{Alignment, Change, Operation, Place, broken_references};
use xldiff_formula::{Prefix, Range};
use xldiff_snapshot::{FieldValue, Kind, Snapshot};

use crate::Outcome;
use crate::wording::{object_on, subject};

const CURE: &str = "take back the whole version, or do it in Excel";

/// A change and the one that takes it back are about the same thing.
#[derive(PartialEq, Eq, Hash)]
enum Topic {
    Cell(Option<Place>),
    /// Rules split and join, so objects count only by their sheet and kind.
    Objects(Option<usize>, Kind),
    Other(Option<usize>, Discriminant<Operation>),
}

/// This is `None` for what only heads other changes. `alignment` finds a cell that was cleared with its line.
fn topic(change: &Change, alignment: &Alignment) -> Option<Topic> {
    let operation = &change.operation;
    let sheet = operation.sheet().and_then(|it| it.new);
    Some(match (operation, operation.object_edit()) {
        (Operation::SetCell(edit), _) => {
            Topic::Cell(edit.new_place().or_else(|| alignment.forward(edit.from?)))
        }
        (Operation::ReorderRules(order), _) => Topic::Objects(sheet, order.rules[0].kind),
        (_, Some(edit)) => Topic::Objects(sheet, edit.object().kind),
        (Operation::FillLines { .. } | Operation::EmptyLines { .. }, _)
        | (Operation::Refresh(_) | Operation::ChangeDisplay(_), _) => return None,
        _ => Topic::Other(sheet, discriminant(operation)),
    })
}

/// `made` are the changes from the version to the result.
pub(super) fn undid_only(undone: &[&Change], made: &[Change], alignment: &Alignment) -> Outcome {
    let topic = |change: &Change| topic(change, alignment);
    let wanted: HashSet<Topic> = undone.iter().filter_map(|it| topic(it)).collect();
    let reached: HashSet<Topic> = made.iter().filter_map(topic).collect();
    let is_left = |change: &&&Change| match topic(change) {
        Some(cell @ Topic::Cell(_)) => !reached.contains(&cell),
        Some(other) => change.is_edit() && !reached.contains(&other),
        None => false,
    };
    if let Some(left) = undone.iter().find(is_left) {
        return Err(format!(
            "{} cannot be taken back alone, since other edits of that version overlap it; {CURE}",
            subject(left)
        ));
    }
    // Formulas follow a name, a table or a link that gets its old name again.
    let renames = wanted.iter().any(|it| {
        matches!(
            it,
            Topic::Objects(_, Kind::Name | Kind::Table | Kind::ExternalLink)
        )
    });
    let is_stray = |change: &&Change| match topic(change) {
        // Fonts in a text, the order of drawings and a picture's file follow from other things.
        None | Some(Topic::Other(..)) => false,
        Some(Topic::Objects(_, Kind::Setting | Kind::Other | Kind::Addin)) => false,
        Some(topic) => !wanted.contains(&topic) && !renames,
    };
    match made.iter().find(is_stray) {
        Some(stray) => Err(format!(
            "taking that back would also change {}; {CURE}",
            subject(stray)
        )),
        None => Ok(()),
    }
}

/// Deleting new lines, or a new sheet, would lose the older cells that were moved there.
pub(super) fn holds_nothing_moved(added: &Operation, changes: &[Change]) -> Outcome {
    let (sheet, within) = match added {
        Operation::InsertLines { lines, .. } => (&lines.sheet, lines.range),
        Operation::AddSheet { sheet, .. } => (sheet, Range::SHEET),
        _ => return Ok(()),
    };
    let lands_there = |it: &&Change| match &it.operation {
        Operation::MoveBlock { sheet: on, to, .. } => {
            on.new == sheet.new && to.intersection(within).is_some()
        }
        _ => false,
    };
    match changes.iter().find(lands_there) {
        Some(moved) => Err(format!(
            "{} was moved there, and would be lost; {CURE}",
            subject(moved)
        )),
        None => Ok(()),
    }
}

pub(super) fn breaks_no_reference(version: &Snapshot, result: &Snapshot) -> Outcome {
    let (known, now) = (broken(version), broken(result));
    if now.len() <= known.len() {
        return Ok(());
    }
    let example = now.iter().find(|it| !known.contains(it)).unwrap_or(&now[0]);
    Err(format!(
        "{example} reads those cells, and would be left with #REF!; take back the edit to it first"
    ))
}

/// The cells and objects that hold `#REF!`.
fn broken(book: &Snapshot) -> Vec<String> {
    let mut found = Vec::new();
    for sheet in &book.sheets {
        let formulas = sheet.cells.formulas().iter();
        let counts = Vec::from_iter(formulas.map(|it| broken_references(it.without_areas())));
        let cells = sheet.cells.iter();
        let cells = cells.filter(|it| it.formula.is_some_and(|id| counts[id.index()] > 0));
        found.extend(cells.map(|it| format!("{}{}", Prefix::sheet(&sheet.name), it.at)));
    }
    let objects = book.sheets.iter().flat_map(|it| &it.objects);
    for object in objects.chain(&book.objects) {
        let is_broken = object.fields.iter().any(
            |field| matches!(&field.value, FieldValue::Formula(it) if broken_references(it) > 0),
        );
        found.extend(is_broken.then(|| object_on(object, None)));
    }
    found
}
