//! How to undo and redo the edits to cells in the new workbook.

use xldiff_calc::{self as calc, Scalar};
use xldiff_diff::{CellEdit, Change, Content, Edit, Operation, Place, Rewriter};
use xldiff_formula::{Formula, Range};
use xldiff_graph::{Graph, Index};

use super::effort::Effort;
use super::trail::Mover;
use crate::effects::tracer::STEPS;
use crate::effects::versions::Versions;

/// One step of a bridge, as changes to the cells of the new workbook.
pub(super) struct Batch {
    pub mover: Mover,
    pub undo: Vec<calc::Change>,
    pub redo: Vec<calc::Change>,
    /// It changes the range that a formula fills, which a what-if cannot.
    pub resizes_array: bool,
}

/// For each sheet of the old workbook and of the new, the ranges that some outputs rest on. `None` if
/// they may rest on any cell.
pub(in crate::effects) struct Feeders([Option<Vec<Index<()>>>; 2]);

impl Feeders {
    pub fn of(versions: &Versions<'_>, outputs: &[Place]) -> Self {
        let by_sheet = |graph: &Graph<'_>, outputs: Vec<Place>| {
            let upstream = Some(graph.upstream(outputs, STEPS)).filter(|it| it.is_whole)?;
            let mut ranges = vec![Vec::new(); graph.snapshot.sheets.len()];
            upstream
                .ranges
                .into_keys()
                .for_each(|(sheet, range)| ranges[sheet].push((range, ())));
            Some(ranges.into_iter().map(Index::new).collect())
        };
        let old_outputs = outputs
            .iter()
            .filter_map(|&it| versions.alignment.backward(it));
        Self([
            by_sheet(versions.old.graph(), old_outputs.collect()),
            by_sheet(versions.new.graph(), outputs.to_vec()),
        ])
    }

    /// Whether an edit sets a cell that feeds an output in either version. A later edit may have cut it off.
    pub fn include(&self, versions: &Versions<'_>, edit: &Edit<'_>) -> bool {
        cells(edit).any(|cell| {
            let now = place_of(versions, cell);
            let before = cell.from.or_else(|| versions.alignment.backward(now?));
            let fills = [&cell.old, &cell.new].map(|it| Some(it.as_ref()?.fill()?.range));
            self.0
                .iter()
                .zip([before, now])
                .zip(fills)
                .any(|((ranges, place), fill)| match (ranges, place) {
                    (Some(ranges), Some((sheet, at))) => ranges[sheet]
                        .crossing(fill.unwrap_or(at.into()))
                        .next()
                        .is_some(),
                    (ranges, _) => ranges.is_none(),
                })
        })
    }
}

/// `old_unknown` are formulas of the old workbook that cannot be calculated, in order.
pub(super) fn batches(
    versions: &Versions<'_>,
    changes: &[Change],
    edits: &[&Edit<'_>],
    old_unknown: &[Place],
    effort: Effort,
) -> Vec<Batch> {
    let reshaping = changes
        .iter()
        .map(|it| &it.operation)
        .filter(|it| it.cell_edit().is_none());
    let rewriter = Rewriter::new(versions.old.snapshot, reshaping);
    let edits = in_order(versions, edits);
    let batch = |edits: &[&Edit<'_>]| {
        let mover = Mover::Edits(edits.iter().map(|edit| edit.index).collect());
        let mut batch = Batch {
            mover,
            undo: Vec::new(),
            redo: Vec::new(),
            resizes_array: false,
        };
        for cell in edits.iter().flat_map(|edit| cells(edit)) {
            batch.add(versions, &rewriter, cell, old_unknown);
        }
        batch
    };
    // A flagged edit has a step of its own, and the others share what steps are left.
    let plain = edits.iter().filter(|edit| edit.flags.is_empty()).count();
    let per_step = plain.div_ceil(effort.edits).max(1);
    let flagged_per_step = (edits.len() - plain).div_ceil(effort.flagged_edits).max(1);
    let alike = edits.chunk_by(|a, b| a.flags.is_empty() == b.flags.is_empty());
    let steps = alike.flat_map(|it| {
        it.chunks(if it[0].flags.is_empty() {
            per_step
        } else {
            flagged_per_step
        })
    });
    steps.map(batch).collect()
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
    fn add(
        &mut self,
        versions: &Versions<'_>,
        rewriter: &Rewriter<'_>,
        cell: &CellEdit,
        old_unknown: &[Place],
    ) {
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
        let unknown = cell.from.filter(|it| old_unknown.binary_search(it).is_ok());
        self.undo
            .extend((!is_typed_over).then(|| match versions.old.value(unknown) {
                Some(stored) => calc::Change {
                    place,
                    content: calc::Content::Value(stored.into()),
                },
                None => change(cell.old.as_ref(), &as_now),
            }));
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
