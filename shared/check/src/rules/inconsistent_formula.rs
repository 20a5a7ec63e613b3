//! A formula differs from the one that is filled along its row or down its column.
//!
//! In a row of `=C4*C5`, `=D4*D5`, `=E4*E6`, the last has slipped to row 6. A slipped reference, a
//! changed sign and an added number are found at the end of a run too. Any other formula is found
//! only between two cells that agree, and not where a line of another kind crosses the run.
//!
//! Fill the formula that would fit. If the cell is meant to differ, give the exception a row of its own.

use xldiff_formula::{Axis, CellRef, Range};
use xldiff_graph::Run;
use xldiff_snapshot::FormulaId;

use crate::audit::{Audit, direction};
use crate::difference::Difference;
use crate::neighbours::{Around, moves};
use crate::terms::terms;
use crate::{Fault, Rule};

/// So many cells with one formula make a run.
const SHORTEST_RUN: usize = 3;
/// So many cells on each side are looked at.
const REACH: i32 = 8;
/// A run this small may be one by chance, so each of its cells is judged alone.
const SMALL_RUN: u64 = 2;

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    for run in audit.runs() {
        let parts = match run.range.cell_count() {
            ..=SMALL_RUN => audit
                .within((run.sheet, run.range))
                .map(|it| it.at.into())
                .collect(),
            _ => vec![run.range],
        };
        for range in parts {
            let axes = [Axis::Column, Axis::Row]
                .into_iter()
                .filter(|&axis| range.extent(axis) == 1);
            faults.extend(
                axes.filter_map(|axis| fault(audit, Run { range, ..run }, axis))
                    .take(1),
            );
        }
    }
}

/// The formula that most cells near one cell have, along one axis.
struct Usual {
    id: FormulaId,
    /// So many of them follow each other just before the cell, and just after it.
    beside: [usize; 2],
    near: usize,
    nearest: CellRef,
}

impl Usual {
    fn of(around: &Around<'_>, axis: Axis, own: FormulaId) -> Option<Self> {
        let sides = [-1, 1].map(|side| {
            let mut blanks = 0;
            let cells = (1..=REACH)
                .map(|steps| {
                    around.cell(axis, side * steps).filter(|it| {
                        it.value
                            .text()
                            .is_none_or(|text| it.formula.is_some() || !text.trim().is_empty())
                    })
                })
                .take_while(|cell| {
                    blanks = if cell.is_some() { 0 } else { blanks + 1 };
                    blanks < 2
                });
            Vec::from_iter(cells.flatten())
        });
        let count = |id| {
            sides
                .iter()
                .flatten()
                .filter(|it| it.formula == Some(id))
                .count()
        };
        let closest = sides.iter().flat_map(|side| side.iter().take(2));
        let nearest = closest
            .rev()
            .filter(|it| it.formula.is_some_and(|id| id != own))
            .max_by_key(|it| it.formula.map(count))?;
        let id = nearest.formula?;
        let beside = sides
            .each_ref()
            .map(|side| side.iter().take_while(|it| it.formula == Some(id)).count());
        let near = count(id);
        // Two formulas that take turns are both usual.
        (near >= 2 && count(own) == 0).then_some(Self {
            id,
            beside,
            near,
            nearest: nearest.at,
        })
    }
}

fn fault(audit: &Audit<'_>, run: Run, axis: Axis) -> Option<Fault> {
    let (sheet, at) = (audit.sheet(run.sheet), run.range.first);
    let around = Around { sheet, at };
    let usual = Usual::of(&around, axis, run.formula)?;
    let (own, expected) = (audit.formula(run), sheet.cells.formula(usual.id));
    let difference = Difference::between(own, expected, at);
    let [before, after] = usual.beside;
    let is_between = before > 0 && after > 0;
    let is_inside = is_between && before + after >= SHORTEST_RUN;
    let is_last = before >= SHORTEST_RUN;
    let is_in_run = usual.near >= SHORTEST_RUN;
    // A line of another kind crosses the run if the cells across it break their own runs too.
    let is_crossed = [-1, 1].into_iter().any(|side| {
        let beside = around.formula(axis.other(), side);
        beside.is_some()
            && around
                .diagonal(axis, if before > 0 { -1 } else { 1 }, side)
                .is_some_and(|it| Some(it) != beside)
    });
    let is_link =
        own.references().len() == 1 && audit.tree(run).is_some_and(|it| it.bare().is_reference());
    let is_slip = match &difference {
        Difference::Nothing => false,
        _ if run.range.cell_count() > 1 => {
            let last = Around {
                sheet,
                at: run.range.last,
            };
            let is_slight = difference == Difference::Plug || difference.slips_across(axis);
            is_slight
                && !is_link
                && before >= 2
                && after >= 2
                && last.formula(axis, -1) == Some(usual.id)
        }
        Difference::Plug => is_between || is_last || (is_in_run && !is_crossed),
        Difference::Operator => is_inside || is_last || (is_between && !is_crossed),
        _ if difference.slips_across(axis) => {
            is_inside || is_last || ((is_between || is_in_run) && !is_crossed && !is_link)
        }
        Difference::Cells(cells) => {
            (is_inside && !is_crossed)
                || (is_in_run && !is_link && cells.iter().all(|it| leaves_own_line(it, at, axis)))
        }
        Difference::Term | Difference::TypedOperand => {
            !is_crossed && (is_between || is_last || (is_in_run && before > 0))
        }
        Difference::Other => {
            let is_filled_across = (-REACH..=REACH).any(|steps| {
                steps != 0 && around.formula(axis.other(), steps) == Some(run.formula)
            });
            is_inside
                && !is_crossed
                && !is_filled_across
                && moves(expected, axis)
                && !is_subtotal(audit, run, axis)
        }
    };
    let others = match axis {
        Axis::Row => "the others in its column",
        Axis::Column => "the others in its row",
    };
    let is_harmless =
        || adds_up_both_ways(audit, run, usual.id) || means_the_same(audit, run, usual.id);
    (is_slip && !is_harmless() && would_fit(audit, run, &usual)).then(|| {
        let message = format!("the formula {}", difference.describe(others));
        Fault::on(Rule::InconsistentFormula, run, message).expecting(expected.clone())
    })
}

/// Whether a formula reads the line next to its own, where the usual one reads its own line.
fn leaves_own_line([own, usual]: &[Range; 2], at: CellRef, axis: Axis) -> bool {
    let line = at.line(axis);
    usual.span(axis) == (line, line)
        && own.span(axis.other()) == usual.span(axis.other())
        && own.extent(axis) == 1
        && own.first.line(axis).abs_diff(line) == 1
}

/// `=D5+D6+D7` is `=SUM(D5:D7)`, and `=E7*C7` is `=C7*E7`.
fn means_the_same(audit: &Audit<'_>, run: Run, usual: FormulaId) -> bool {
    const MOST_CELLS: u64 = 200;
    let summed = |run: Run| {
        let mut cells = Vec::new();
        for term in terms(audit.tree(run)?) {
            let (sheet, range) = audit
                .read(run, term.expr)
                .filter(|it| it.1.cell_count() <= MOST_CELLS)?;
            cells.extend(
                range
                    .cells()
                    .map(|at| (sheet, at.row, at.col, term.is_added)),
            );
        }
        cells.sort_unstable();
        Some(cells)
    };
    let multiplied = |run: Run| {
        let text = audit.formula(run).text(run.range.first);
        let mut factors = Vec::from_iter(
            text.trim_start_matches(['=', '+'])
                .split('*')
                .map(String::from),
        );
        factors.sort();
        Some(factors).filter(|it| {
            it.iter()
                .all(|it| !it.contains(['+', '-', '/', '^', '(', ',']))
        })
    };
    let usual = Run {
        formula: usual,
        ..run
    };
    summed(run).is_some_and(|it| summed(usual) == Some(it))
        || multiplied(run).is_some_and(|it| multiplied(usual) == Some(it))
}

/// The corner of a table may total its row or its column.
fn adds_up_both_ways(audit: &Audit<'_>, run: Run, usual: FormulaId) -> bool {
    let total = |run: Run| {
        let [term] = &terms(audit.tree(run)?)[..] else {
            return None;
        };
        let cells = audit.read(run, term.expr)?;
        let sum: f64 = audit
            .within(cells)
            .filter_map(|it| Some(it.value.number()?.to_f64()))
            .sum();
        Some((direction(cells.1)?, sum))
    };
    let both = total(run).zip(total(Run {
        formula: usual,
        ..run
    }));
    both.is_some_and(|(own, other)| {
        own.0 != other.0 && (own.1 - other.1).abs() <= 1e-9 * own.1.abs()
    })
}

/// Whether it adds up other cells of the line in which it stands.
fn is_subtotal(audit: &Audit<'_>, run: Run, axis: Axis) -> bool {
    let is_in_line = |range: Range| {
        range.extent(axis) > 1 && range.span(axis.other()) == run.range.span(axis.other())
    };
    audit
        .reads(run)
        .any(|(sheet, range)| sheet == run.sheet && is_in_line(range))
}

/// The usual formula is no cure if here it would read empty cells in the place of full ones.
fn would_fit(audit: &Audit<'_>, run: Run, usual: &Usual) -> bool {
    let placed = |at: CellRef| Run {
        range: Range::from(at),
        formula: usual.id,
        ..run
    };
    let mut pairs = audit
        .reads(placed(run.range.first))
        .zip(audit.reads(placed(usual.nearest)));
    pairs.all(|(here, there)| {
        audit.is_empty(there) || !audit.is_empty(here) || audit.does_read(run, here)
    })
}
