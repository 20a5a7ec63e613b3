//! Typed numbers and odd formulas in a filled run.

use xldiff_formula::{Axis, CellRef, Expr, Formula, Range, Shape, Specifier};
use xldiff_graph::{Graph, RunCells};
use xldiff_snapshot::FormulaId;

use crate::finding::{Fault, Rule};
use crate::neighbours::Around;

/// So many cells with one formula are surely a run, and no more need be counted.
const SURE_RUN: i32 = 4;
/// So many on the two sides of a cell together make it the odd one out.
const SHORTEST_RUN: i32 = 3;
/// How many typed numbers in a row still count as an interruption of a run.
const LONGEST_GAP: i32 = 3;
/// How many of the formulas that read a cell are looked at.
const MOST_READERS: usize = 20;

impl Around<'_> {
    fn is_typed_number(&self, axis: Axis, steps: i32) -> bool {
        self.cell(axis, steps)
            .is_some_and(|cell| cell.is_hardcoded() && cell.value.number().is_some())
    }

    /// How many cells, from `start` steps away and onwards, have the formula.
    fn run_length(&self, axis: Axis, start: i32, id: FormulaId) -> i32 {
        (0..SURE_RUN)
            .take_while(|further| self.formula(axis, start + start.signum() * further) == Some(id))
            .count() as i32
    }

    /// Whether this typed number interrupts a run or cuts it short. `None` if no run leads up to it.
    fn interrupts_run(&self, axis: Axis) -> Option<bool> {
        let edge = |side: i32| {
            (1..=LONGEST_GAP)
                .map(|steps| side * steps)
                .find(|&steps| !self.is_typed_number(axis, steps))
        };
        let (before, after) = (edge(-1)?, edge(1)?);
        let id = self
            .formula(axis, before)
            .filter(|&id| moves(self.sheet.cells.formula(id), axis))?;
        let lengths = [before, after].map(|start| self.run_length(axis, start, id));
        // A line of inputs may cross many runs.
        let crossing = [-1, 1].map(|side| {
            self.is_typed_number(axis.other(), side) && self.diagonal(axis, before, side).is_some()
        });
        let is_inside = lengths[1] > 0
            && lengths[0] + lengths[1] >= SHORTEST_RUN
            && after - before <= LONGEST_GAP + 1
            && crossing == [false; 2];
        // At the end of a run, the line beside it must go on as before.
        let goes_on = |side: i32| {
            self.formula(axis.other(), side)
                .is_some_and(|beside| self.diagonal(axis, -1, side) == Some(beside))
        };
        let looks_alike = self
            .cell(axis, -1)
            .is_some_and(|cell| self.sheet.formats.at(cell.at) == self.sheet.formats.at(self.at));
        let is_last = (before, after, lengths) == (-1, 1, [SURE_RUN, 0])
            && looks_alike
            && crossing == [false; 2]
            && (goes_on(-1) || goes_on(1) || self.is_totalled(axis));
        Some(is_inside || is_last)
    }

    /// Whether the next cell sums this one together with the one before.
    fn is_totalled(&self, axis: Axis) -> bool {
        let (Some(next), Some(before)) = (self.cell(axis, 1), self.cell(axis, -1)) else {
            return false;
        };
        let mut ranges = next
            .formula
            .iter()
            .flat_map(|&id| self.sheet.cells.formula(id).references())
            .map(|r| r.area.placed_at(next.at).range());
        ranges.any(|range| range.contains(self.at) && range.contains(before.at))
    }

    /// Whether this is the last of a run, with something added to the run's formula: `=C21*D21+500`.
    fn is_plugged(&self, axis: Axis, own: FormulaId) -> bool {
        let usual = self
            .formula(axis, -1)
            .filter(|&id| id != own && self.run_length(axis, -1, id) == SURE_RUN);
        usual.is_some_and(|usual| {
            let [own, usual] = [own, usual].map(|id| self.sheet.cells.formula(id).tree());
            own.ok()
                .zip(usual.ok())
                .is_some_and(|(own, usual)| is_with_number(&own, &usual))
        })
    }

    fn is_odd_formula(&self, axis: Axis, own: FormulaId) -> bool {
        let Some(id) = self
            .formula(axis, -1)
            .filter(|&id| id != own && self.formula(axis, 1) == Some(id))
        else {
            return false;
        };
        let (formula, usual) = (self.sheet.cells.formula(own), self.sheet.cells.formula(id));
        let is_subtotal = formula.references().any(|r| {
            r.prefix.is_empty()
                && r.area.shape == Shape::Block
                && self
                    .cell(axis, -1)
                    .is_some_and(|before| r.area.placed_at(self.at).range().contains(before.at))
        }) && formula.without_areas() != usual.without_areas();
        // A line of another kind crosses the run, or the two formulas take turns.
        let is_crossing = [-1, 1].into_iter().any(|side| {
            let beside = self.formula(axis.other(), side);
            beside == Some(own)
                || (beside.is_some()
                    && self
                        .diagonal(axis, -1, side)
                        .is_some_and(|usual| Some(usual) != beside))
        });
        let takes_turns = [-2, 2]
            .into_iter()
            .any(|steps| self.formula(axis, steps) == Some(own));
        !is_subtotal
            && !is_crossing
            && !takes_turns
            && self.run_length(axis, -1, id) + self.run_length(axis, 1, id) >= SHORTEST_RUN
            && moves(usual, axis)
            && !is_respaced(formula, usual)
    }
}

/// Whether filling the formula along the axis changes the cells that it reads.
fn moves(formula: &Formula, axis: Axis) -> bool {
    let mut areas = formula.references().map(|reference| reference.area);
    let is_own_row = |expr: &Expr<'_>| matches!(expr, Expr::Table { specifier, .. } if Specifier::parse(specifier).is_this_row());
    areas.any(|area| !area.first.is_fixed(axis) || !area.last.is_fixed(axis))
        || formula.tree().is_ok_and(|tree| tree.any(is_own_row))
}

/// Whether two formulas differ only in their spaces and line ends.
fn is_respaced(one: &Formula, other: &Formula) -> bool {
    one.tree().is_ok_and(|tree| other.tree() == Ok(tree))
}

/// Whether `own` is `usual` with an operator and a number after it.
fn is_with_number(own: &Expr<'_>, usual: &Expr<'_>) -> bool {
    without_last_number(own).is_some_and(|rest| rest == *usual)
}

/// `A1*B1` for `A1*B1+500`, and `A1+B1` for `A1+B1*1.1`.
fn without_last_number<'a>(expr: &Expr<'a>) -> Option<Expr<'a>> {
    let Expr::Operation { first, rest } = expr else {
        return None;
    };
    let (first, mut rest) = (first.clone(), rest.clone());
    let last = rest.last_mut()?;
    match last.operand {
        Expr::Number(_) if last.operator.is_arithmetic() => drop(rest.pop()),
        _ => last.operand = without_last_number(&last.operand)?,
    }
    Some(match rest.is_empty() {
        true => *first,
        false => Expr::Operation { first, rest },
    })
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

pub(crate) fn find(graph: &Graph<'_>, index: usize, faults: &mut Vec<Fault>) {
    let sheet = &graph.snapshot.sheets[index];
    if sheet.cells.formulas().is_empty() {
        return;
    }
    for cell in sheet.cells.iter().filter(|cell| !cell.is_filled) {
        let (around, place) = (Around { sheet, at: cell.at }, (index, cell.at));
        let mut axes = Axis::BOTH.into_iter();
        if let Some(own) = cell.formula {
            let is_odd =
                |&axis: &Axis| around.is_odd_formula(axis, own) || around.is_plugged(axis, own);
            let message = match axes.find(is_odd) {
                Some(Axis::Row) => "the formula differs from the one filled down its column",
                Some(Axis::Column) => "the formula differs from the one filled along its row",
                None => continue,
            };
            faults.push(Fault::at(Rule::InconsistentFormula, place, message));
        } else if cell.value.number().is_some()
            && axes.any(|axis| around.interrupts_run(axis) == Some(true))
            && !is_target(graph, index, cell.at)
        {
            let message = "a number is typed where its neighbours have one formula";
            faults.push(Fault::at(Rule::HardcodedInFormulas, place, message));
        }
    }
}
