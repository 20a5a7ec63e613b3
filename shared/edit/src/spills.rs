//! Refuses a step that leaves a formula no room to spill.

use xldiff_calc::{Model, Scalar};
use xldiff_diff::Place;
use xldiff_graph::Graph;
use xldiff_layout::Spot;
use xldiff_snapshot::{FillKind, Snapshot, Value};

use crate::Outcome;

pub(crate) fn check_room_to_spill(old: &Snapshot, new: &Snapshot) -> Outcome {
    let now = blocked(new);
    if now.is_empty() {
        return Ok(());
    }
    // The step may have moved those that were blocked already.
    let before = blocked(old);
    match now
        .iter()
        .find(|it| now.len() > before.len() && !before.contains(it))
    {
        Some(&(sheet, at)) => Err(format!(
            "{} would give #SPILL!, because its formula has several results and no room for them; \
             clear the cells below and beside it first, outside any table or merged range, or put @ before a range to take one value of it",
            Spot::new(new, sheet, at)
        )),
        None => Ok(()),
    }
}

/// A file cannot store `#SPILL!`, so such a formula has another error or no result.
fn blocked(book: &Snapshot) -> Vec<Place> {
    let mut suspects = Vec::new();
    for (index, sheet) in book.sheets.iter().enumerate() {
        let spills = sheet
            .cells
            .fills()
            .iter()
            .filter(|it| it.kind == FillKind::Spill);
        let first_cells = spills.filter_map(|it| sheet.cells.get(it.range.first));
        let failed = first_cells.filter(|it| matches!(it.value, Value::Empty | Value::Error(_)));
        suspects.extend(failed.map(|it| (index, it.at)));
    }
    if !suspects.is_empty() {
        let graph = Graph::new(book);
        let model = Model::new(&graph);
        let afresh = model.recalculation();
        suspects.retain(|&it| afresh.outcome(it).value == Some(Scalar::Error("#SPILL!")));
    }
    suspects
}
