//! The states in which the edits that reshape a workbook are applied one after another.

use xldiff_calc::Model;
use xldiff_diff::{Category, Edit, Operation, Place, Rewriter, apply};
use xldiff_graph::Graph;
use xldiff_snapshot::Snapshot;

use super::effort::Effort;
use super::trail::{Reading, State};

/// When an edit can be applied.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    /// It names old addresses, and so stands alone.
    Removal,
    /// These name new addresses, which each of them shifts. So they go together.
    Layout,
    /// It needs the layout, and nothing else.
    Definition,
}

fn turn(operation: &Operation) -> Option<Turn> {
    use Operation::*;
    match operation {
        DeleteLines { .. } | RemoveSheet { .. } => Some(Turn::Removal),
        AddSheet { .. }
        | RenameSheet { .. }
        | MoveSheet { .. }
        | InsertLines { .. }
        | MoveLines { .. }
        | SortLines { .. }
        | SortRange { .. }
        | MoveBlock { .. } => Some(Turn::Layout),
        SetLineState { .. } | SetCalendar { .. } => Some(Turn::Definition),
        _ => {
            let defines = matches!(
                operation.category(),
                Category::Name | Category::Table | Category::Workbook | Category::ExternalLink
            );
            operation
                .object_edit()
                .filter(|_| defines)
                .map(|_| Turn::Definition)
        }
    }
}

/// Whether an edit may change a result by any means but the content of cells.
pub(in crate::effects) fn reshapes(edit: &Edit<'_>) -> bool {
    edit.operations().any(|operation| turn(operation).is_some())
}

/// The first state is the old workbook. `None` if it is too large to copy so often.
pub(super) fn states(
    old: &Snapshot,
    edits: &[&Edit<'_>],
    outputs: &[Option<Place>],
    effort: Effort,
) -> Option<Vec<State>> {
    let mut batches: Vec<(Turn, Vec<&Edit<'_>>)> = Vec::new();
    for &edit in edits {
        let Some(turn) = edit.operations().filter_map(turn).min() else {
            continue;
        };
        match batches
            .iter_mut()
            .find(|(other, _)| turn == Turn::Layout && *other == turn)
        {
            Some((_, layout)) => layout.push(edit),
            None => batches.push((turn, vec![edit])),
        }
    }
    if batches.is_empty() {
        return Some(Vec::new());
    }
    batches.sort_by_key(|&(turn, _)| turn);
    let cells: usize = old.sheets.iter().map(|sheet| sheet.cells.len()).sum();
    let affordable = (effort.copied_cells / cells.max(1)).min(effort.edits);
    let per_state = batches
        .len()
        .div_ceil(Some(affordable).filter(|&count| count > 0)?);

    let steps = effort.steps / (batches.len().div_ceil(per_state) as u64 + 1);
    let before = readings(old, outputs, steps)?;
    let mut states = vec![State {
        edits: Vec::new(),
        readings: before.clone(),
    }];
    let (mut operations, mut waiting): (Vec<&Operation>, Vec<&Operation>) = Default::default();
    for chunk in batches.chunks(per_state) {
        let edits = Vec::from_iter(chunk.iter().flat_map(|(_, edits)| edits));
        waiting.extend(
            edits
                .iter()
                .flat_map(|edit| edit.operations())
                .filter(|it| turn(it).is_some()),
        );
        // A table that lost a column is given by new addresses too, and waits for the layout.
        let is_due = |operation: &mut &Operation| {
            turn(operation) <= Some(chunk[chunk.len() - 1].0)
                || states.len() * per_state >= batches.len()
        };
        operations.extend(waiting.extract_if(.., is_due));
        let rewriter = Rewriter::new(old, operations.iter().copied());
        let places = Vec::from_iter(
            outputs
                .iter()
                .map(|&place| rewriter.alignment().forward(place?)),
        );
        let mut readings = readings(&apply(old, operations.iter().copied()), &places, steps)?;
        // The stored results belong to the old shape, so only there are they a check.
        readings
            .iter_mut()
            .zip(&before)
            .for_each(|(now, before)| now.is_uncertain = before.is_uncertain);
        states.push(State {
            edits: edits.iter().map(|edit| edit.index).collect(),
            readings,
        });
    }
    Some(states)
}

/// `None` if the budget does not reach.
fn readings(snapshot: &Snapshot, places: &[Option<Place>], steps: u64) -> Option<Vec<Reading>> {
    let graph = Graph::new(snapshot);
    let model = Model::new(&graph);
    model.set_budget(steps);
    let scenario = model.recalculation();
    let readings = places.iter().map(|place| {
        place
            .map(|place| Reading::of(scenario.outcome(place)))
            .unwrap_or_default()
    });
    let readings = readings.collect();
    (model.budget() > 0).then_some(readings)
}
