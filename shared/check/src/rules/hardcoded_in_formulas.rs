//! A number is typed where its neighbours have one formula.
//!
//! In a row of `=C4*C5`, `=D4*D5`, `1234`, `=F4*F5`, the third cell no longer follows its inputs. Typed
//! figures before a run are taken for actuals, and a line of them across many runs for inputs. In a
//! column with many typed numbers it is a note.
//!
//! Fill the formula again. If the figure must be overridden, give the override a row of its own.

use xldiff_formula::{Axis, CellRef, Range};
use xldiff_graph::{Graph, Run, RunCells};

use crate::audit::{Audit, step};
use crate::neighbours::{Around, moves};
use crate::{Fault, Rule};

/// So many cells with one formula are surely a run, and no more need be counted.
const SURE_RUN: i32 = 4;
/// So many on the two sides of a cell together make it the odd one out.
const SHORTEST_RUN: i32 = 3;
/// So many typed numbers in a row still count as an interruption of a run.
const LONGEST_GAP: i32 = 3;
/// So many of the formulas that read a cell are looked at.
const MOST_READERS: usize = 20;

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    for run in audit.runs() {
        for axis in Axis::BOTH {
            let next = run.range.last.line(axis) + 1;
            let edge = (run.sheet, run.range.with_span(axis, (next, next)));
            let typed = audit
                .within(edge)
                .filter(|it| it.is_hardcoded() && it.value.number().is_some());
            let typed = typed.filter_map(|cell| typed_over(audit, run, cell.at, axis));
            faults.extend(
                typed
                    .filter(|it| !is_target(audit.graph, run.sheet, it.first))
                    .map(|range| {
                        let message = "a number is typed where its neighbours have one formula";
                        let fault =
                            Fault::on(Rule::HardcodedInFormulas, Run { range, ..run }, message)
                                .expecting(audit.formula(run).clone());
                        if axis == Axis::Row && is_habit(audit, run.sheet, range) {
                            fault.minor()
                        } else {
                            fault
                        }
                    }),
            );
        }
    }
}

/// Whether a column mixes formulas and typed numbers all the way, as one does that is partly filled in by hand.
fn is_habit(audit: &Audit<'_>, sheet: usize, typed: Range) -> bool {
    const NEAR: u32 = 8;
    let near = typed.with_span(
        Axis::Row,
        (typed.first.row.saturating_sub(NEAR), typed.last.row + NEAR),
    );
    let others = audit
        .within((sheet, near))
        .filter(|it| it.is_hardcoded() && it.value.number().is_some() && !typed.contains(it.at));
    others.count() >= SHORTEST_RUN as usize
}

/// Gives the typed numbers from `at` on, if they interrupt the run before them or cut it short.
fn typed_over(audit: &Audit<'_>, run: Run, at: CellRef, axis: Axis) -> Option<Range> {
    let sheet = audit.sheet(run.sheet);
    let around = Around { sheet, at };
    let is_typed = |axis, steps| {
        around
            .cell(axis, steps)
            .is_some_and(|it| it.is_hardcoded() && it.value.number().is_some())
    };
    let count = (1..=LONGEST_GAP).find(|&steps| !is_typed(axis, steps))?;
    let length = |start: i32| {
        let has_formula = |further: &i32| {
            around.formula(axis, start + start.signum() * further) == Some(run.formula)
        };
        (0..SURE_RUN).take_while(has_formula).count() as i32
    };
    let (before, after) = (length(-1), length(count));
    let crosses = |side| is_typed(axis.other(), side) && around.diagonal(axis, -1, side).is_some();
    let is_inside = after > 0 && before + after >= SHORTEST_RUN;
    let looks_alike = step(at, axis, -1).is_some_and(|it| {
        audit.captions.number_format((run.sheet, it))
            == audit.captions.number_format((run.sheet, at))
    });
    // Past the end of a run, the formula must still have something to read, or the lines beside it go on.
    let has_inputs = || {
        audit
            .reads(Run {
                range: at.into(),
                ..run
            })
            .all(|it| !audit.is_empty(it))
    };
    let goes_on = |side| {
        around
            .formula(axis.other(), side)
            .is_some_and(|it| around.diagonal(axis, -1, side) == Some(it))
    };
    let is_last = || {
        (count, before) == (1, SURE_RUN)
            && looks_alike
            && (goes_on(-1) || goes_on(1) || has_inputs())
    };
    let is_typed_over =
        !crosses(-1) && !crosses(1) && (is_inside || is_last()) && moves(audit.formula(run), axis);
    is_typed_over.then_some(Range::new(at, step(at, axis, count - 1)?))
}

/// Whether the formula before a typed number is worked out from it, directly or through one more
/// cell. The number is then a target that the run leads up to, as in an interpolation.
fn is_target(graph: &Graph<'_>, sheet: usize, at: CellRef) -> bool {
    let readers = |cells: Range| {
        let readers = graph.dependents(sheet, cells).take(MOST_READERS);
        readers.filter_map(move |RunCells { run, cells }| {
            (graph.runs[run].sheet == sheet).then_some(cells)
        })
    };
    let before = [at.offset(-1, 0), at.offset(0, -1)];
    let is_before = |cells: Range| before.iter().flatten().any(|&at| cells.contains(at));
    readers(at.into()).any(|cells| is_before(cells) || readers(cells).any(is_before))
}
