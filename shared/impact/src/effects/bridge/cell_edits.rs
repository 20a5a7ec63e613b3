//! The states in which the edits to cells are applied one after another.

use xldiff_calc::{self as calc, Model, Scalar};
use xldiff_diff::{CellEdit, Change, Content, Edit, Operation, Place, Rewriter};
use xldiff_formula::{Formula, Range};

use super::effort::Effort;
use super::trail::{Reading, State};
use crate::effects::versions::Versions;

/// Some edits, and how to undo and redo them in the new workbook.
#[derive(Default)]
struct Batch {
    edits: Vec<usize>,
    undo: Vec<calc::Change>,
    redo: Vec<calc::Change>,
    /// It changes the range that a formula fills, which a what-if cannot.
    resizes_array: bool,
}

/// The first state has all these edits undone. Also tells whether the budget reached to the end.
pub(super) fn states(
    versions: &Versions<'_>,
    model: &Model<'_>,
    changes: &[Change],
    edits: &[&Edit<'_>],
    outputs: &[Place],
    effort: Effort,
) -> (Vec<State>, bool) {
    let reshaping = changes
        .iter()
        .map(|it| &it.operation)
        .filter(|it| it.cell_edit().is_none());
    let rewriter = Rewriter::new(versions.old.snapshot, reshaping);
    let edits = in_order(versions, edits);
    let batch = |edits: &[&Edit<'_>]| {
        let mut batch = Batch::default();
        for edit in edits {
            batch.edits.push(edit.index);
            cells(edit).for_each(|cell| batch.add(versions, &rewriter, cell));
        }
        batch
    };
    let batches: Vec<Batch> = edits
        .chunks(edits.len().div_ceil(effort.edits).max(1))
        .map(batch)
        .collect();
    let resizes_array = batches.iter().any(|batch| batch.resizes_array);

    let mut states: Vec<State> = Vec::new();
    for done in 0..=batches.len() {
        // Where a stored result is stale, recalculating corrects it. That must happen in all states alike.
        let has_doubt = states
            .first()
            .is_some_and(|first| first.readings.iter().any(|it| it.is_uncertain));
        let redone = batches[..done]
            .iter()
            .filter(|_| has_doubt)
            .flat_map(|batch| &batch.redo);
        let undone = batches[done..].iter().flat_map(|batch| &batch.undo);
        let scenario = model.what_if(&Vec::from_iter(redone.chain(undone).cloned()));
        let reading = |&place: &Place| {
            let reading = Reading::of(scenario.outcome(place));
            Reading {
                is_uncertain: reading.is_uncertain || resizes_array,
                ..reading
            }
        };
        let readings = outputs.iter().map(reading).collect();
        let edits = done
            .checked_sub(1)
            .map(|last| batches[last].edits.clone())
            .unwrap_or_default();
        if model.budget() == 0 {
            states.extend(states.is_empty().then(|| State {
                edits,
                readings: vec![Reading::default(); outputs.len()],
            }));
            return (states, false);
        }
        states.push(State { edits, readings });
    }
    (states, true)
}

/// The cells that an edit set or cleared, and that have a place in the new workbook.
fn cells<'a>(edit: &Edit<'a>) -> impl Iterator<Item = &'a CellEdit> {
    edit.operations().filter_map(|operation| match operation {
        Operation::SetCell(cell) => Some(cell),
        _ => None,
    })
}

fn place_of(versions: &Versions<'_>, cell: &CellEdit) -> Option<Place> {
    cell.new_place()
        .or_else(|| versions.alignment.forward(cell.from?))
}

/// The edits that set cells. An addition that an edited formula reads goes first, so that the formula
/// never reads a blank in its place. The rest keep their order.
fn in_order<'a>(versions: &Versions<'_>, edits: &[&'a Edit<'a>]) -> Vec<&'a Edit<'a>> {
    /// Looking further would cost more than a better order is worth.
    const MAX_READS: usize = 2000;
    let mut edits = edits.to_vec();
    edits.retain(|edit| cells(edit).any(|cell| place_of(versions, cell).is_some()));
    let reads = edits.iter().flat_map(|edit| {
        let formulas = edit
            .changes()
            .filter_map(|change| change.operation.cell_edit()?.new_place());
        formulas.flat_map(move |(sheet, at)| {
            let formula = versions.new.snapshot.sheets[sheet]
                .cells
                .get(at)
                .and_then(|cell| cell.formula);
            let links = formula
                .into_iter()
                .flat_map(move |id| versions.new.graph().links_of(sheet, id).cells.iter());
            links.map(move |link| (edit.index, link.sheet, link.area.placed_at(at).range()))
        })
    });
    let reads: Vec<(usize, usize, Range)> = reads.take(MAX_READS).collect();
    edits.sort_by_cached_key(|edit| {
        let (sheet, place) = (
            edit.first.operation.sheet().and_then(|it| it.new),
            edit.place().unwrap_or(Range::SHEET),
        );
        let is_read = || {
            reads.iter().any(|&(by, on, range)| {
                by != edit.index && Some(on) == sheet && range.intersection(place).is_some()
            })
        };
        !(cells(edit).all(|cell| cell.old.is_none()) && is_read())
    });
    edits
}

impl Batch {
    fn add(&mut self, versions: &Versions<'_>, rewriter: &Rewriter<'_>, cell: &CellEdit) {
        let Some(place) = place_of(versions, cell) else {
            return;
        };
        let change = |content: Option<&Content>, rewrite: &dyn Fn(&str) -> String| calc::Change {
            place,
            content: match content.map(|content| (content.formula(), content.value())) {
                Some((Some(formula), _)) => {
                    calc::Content::Formula(Formula::parse(&rewrite(formula), place.1))
                }
                Some((None, value)) => calc::Content::Value(value.into()),
                None => calc::Content::Value(Scalar::Empty),
            },
        };
        let as_now = |formula: &str| {
            cell.from.map_or_else(
                || formula.to_owned(),
                |from| rewriter.in_cell(formula, from, place),
            )
        };
        // A row that was typed over has two operations for each cell, and the old content must win.
        let is_typed_over = cell.from.is_none()
            && versions
                .old
                .value(versions.alignment.backward(place))
                .is_some();
        self.undo
            .extend((!is_typed_over).then(|| change(cell.old.as_ref(), &as_now)));
        let is_retyped = cell.to.is_none() && versions.new.value(Some(place)).is_some();
        self.redo
            .extend((!is_retyped).then(|| change(cell.new.as_ref(), &str::to_owned)));
        let fills = [&cell.old, &cell.new].map(|side| {
            side.as_ref()?
                .fill()
                .filter(|fill| fill.range.cell_count() > 1)
        });
        self.resizes_array |= cell.old.is_some()
            && fills[0].map(|it| it.range.cell_count()) != fills[1].map(|it| it.range.cell_count());
    }
}
