//! The states in which the edits that reshape a workbook are applied one after another.

use xldiff_calc::Model;
use xldiff_diff::{Category, Edit, Operation, Place, Rewriter, apply};
use xldiff_graph::Graph;
use xldiff_snapshot::Snapshot;

use super::effort::Effort;
use super::trail::{Mover, Reading, State};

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
                Category::Name
                    | Category::Table
                    | Category::Workbook
                    | Category::ExternalLink
                    | Category::Filter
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

/// The outputs are `before` in the old workbook, and `after` once it has the new shape. So many
/// formulas behind them are not calculated in the old workbook. `None` if it is
/// too large to calculate so often.
pub(super) fn states(
    old: &Snapshot,
    edits: &[&Edit<'_>],
    outputs: &[Option<Place>],
    [before, after]: [&[Reading]; 2],
    unknown_before: usize,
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
    if affordable == 0 {
        // Nothing checks that these edits alone lead there.
        let edits = batches
            .iter()
            .flat_map(|(_, edits)| edits)
            .map(|edit| edit.index);
        return Some(vec![State {
            mover: Mover::Edits(edits.collect()),
            readings: unchecked(after),
        }]);
    }
    let per_state = batches.len().div_ceil(affordable);
    let steps =
        effort.steps.max(effort.steps_afresh) / batches.len().div_ceil(per_state).min(8) as u64;
    let mut states = Vec::new();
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
                || (states.len() + 1) * per_state >= batches.len()
        };
        operations.extend(waiting.extract_if(.., is_due));
        let rewriter = Rewriter::new(old, operations.iter().copied());
        let places = Vec::from_iter(
            outputs
                .iter()
                .map(|&place| rewriter.alignment().forward(place?)),
        );
        let shaped = apply(old, operations.iter().copied());
        let graph = Graph::new(&shaped);
        let model = Model::new(&graph);
        model.set_budget(steps);
        let scenario = model.recalculation();
        let mut readings = Reading::all(&scenario, &places);
        if model.budget() == 0 {
            return None;
        }
        // The stored results belong to the old shape, so only there are they a check.
        let has_new_doubt = scenario.not_calculated().len() > unknown_before;
        for (now, before) in readings.iter_mut().zip(before) {
            now.is_uncertain = before.is_uncertain || has_new_doubt;
        }
        states.push(State {
            mover: Mover::Edits(edits.iter().map(|edit| edit.index).collect()),
            readings,
        });
    }
    // Where a move splits a range, it is a guess what the range covers until the cells are edited too. The
    // old workbook and the new may suggest different ones, and the difference belongs to the move.
    let moves = |it: &&Operation| {
        matches!(
            it,
            Operation::MoveLines { .. } | Operation::MoveBlock { .. }
        )
    };
    let is_layout = |state: &&State| matches!(&state.mover, Mover::Edits(own) if edits.iter().any(|it| own.contains(&it.index) && it.operations().any(|it| moves(&it))));
    if let Some(mover) = states.iter().find(is_layout).map(|it| it.mover.clone()) {
        states.push(State {
            mover,
            readings: unchecked(after),
        });
    }
    Some(states)
}

fn unchecked(readings: &[Reading]) -> Vec<Reading> {
    readings
        .iter()
        .map(|it| Reading {
            is_uncertain: true,
            ..it.clone()
        })
        .collect()
}
