//! Totals that stop short of the numbers they stand under, or beside.

use xldiff_formula::{Area, Axis, Call, CellRef, Expr, Formula, Range, Shape};
use xldiff_graph::Graph;
use xldiff_snapshot::{Cell, Sheet, Total, Value};

use crate::finding::{Fault, Rule};

/// A total that is further than this from its range is a summary elsewhere.
const FARTHEST: u32 = 12;
/// More amounts than this above a range are a list of their own.
const MOST_LEFT_OUT_ABOVE: u32 = 3;

#[derive(Clone, Copy)]
struct PlainTotal {
    area: Area,
    is_average: bool,
}

impl PlainTotal {
    /// The formula's only range, if it is all that a sum or an average takes.
    fn of(formula: &Formula) -> Option<Self> {
        let ranges = formula
            .references()
            .filter(|it| it.area.shape == Shape::Block);
        if ranges.count() != 1 {
            return None;
        }
        let tree = formula.tree().ok()?;
        tree.calls().into_iter().find_map(Self::of_call)
    }

    fn of_call(call: &Call<'_>) -> Option<Self> {
        let (is_average, range) = match (call.function.name, &call.arguments[..]) {
            ("SUM", [range]) | ("SUBTOTAL", [Expr::Number(9.0 | 109.0), range]) => (false, range),
            ("AVERAGE", [range]) => (true, range),
            _ => return None,
        };
        match *range {
            Expr::Area { prefix: "", area } if area.shape == Shape::Block => {
                Some(Self { area, is_average })
            }
            _ => None,
        }
    }
}

pub(crate) fn find(graph: &Graph<'_>, index: usize, faults: &mut Vec<Fault>) {
    let sheet = &graph.snapshot.sheets[index];
    let totals: Vec<Option<PlainTotal>> =
        sheet.cells.formulas().iter().map(PlainTotal::of).collect();
    for run in graph.runs_on(index) {
        let Some(total) = totals[run.formula.index()] else {
            continue;
        };
        for at in sheet.cells.within(run.range).map(|cell| cell.at) {
            let range = total.area.placed_at(at).range();
            let is_in_line =
                |axis: &Axis| range.span(axis.other()) == Range::from(at).span(axis.other());
            for axis in Axis::BOTH.into_iter().filter(is_in_line) {
                let Some(left_out) = left_out(sheet, &totals, at, range, axis) else {
                    continue;
                };
                let sum = Total {
                    snapshot: graph.snapshot,
                    formula: sheet.cells.formula(run.formula),
                    place: (index, at),
                    summed: (index, range),
                };
                let is_chosen = total.is_average && is_chosen_periods(sheet, range, left_out, axis);
                if !is_chosen && sum.leaves_out(left_out) {
                    let message = format!("the total covers {range}, and leaves out {left_out}");
                    faults.push(Fault::at(Rule::ShortTotal, (index, at), message));
                }
            }
        }
    }
}

/// An average is often meant to take only some periods, such as the past years and not the
/// forecasts. Periods run along a row, or stand beside years or dates, or look different.
fn is_chosen_periods(sheet: &Sheet, range: Range, left_out: Range, axis: Axis) -> bool {
    let row = sheet.cells.row(left_out.first.row);
    let mut beside = row.into_iter().flat_map(|row| row.cells().take(2));
    let is_period = |cell: Cell<'_>| {
        cell.at.col < left_out.first.col
            && (cell.value.is_year() || matches!(cell.value, Value::Date { .. }))
    };
    axis == Axis::Column
        || beside.any(is_period)
        || sheet.formats.at(left_out.first) != sheet.formats.at(range.last)
}

/// The amounts between the range and its total, or else those between a header and the range.
fn left_out(
    sheet: &Sheet,
    totals: &[Option<PlainTotal>],
    host: CellRef,
    range: Range,
    axis: Axis,
) -> Option<Range> {
    let (first, last) = range.span(axis);
    let gap = host
        .line(axis)
        .checked_sub(last + 1)
        .filter(|&gap| gap <= FARTHEST && first < last)?;
    let at = |line: u32| {
        sheet
            .cells
            .get(CellRef::on(axis, line, host.line(axis.other())))
    };
    let look = |cell: &Cell<'_>| sheet.formats.at(cell.at);
    // An amount is of a kind with the end of the range next to it: typed, or the same formula.
    let is_like = |cell: &Cell<'_>, end: &Cell<'_>| {
        let is_amount = matches!(cell.value, Value::Number(_))
            || (cell.formula.is_some() && cell.value == Value::Empty);
        is_amount
            && !cell
                .formula
                .is_some_and(|id| totals[id.index()].is_some() && end.formula != Some(id))
            && (cell.formula.is_none() || cell.formula == end.formula)
    };
    let (top, bottom) = (at(first), at(last)?);
    let between: Vec<Cell<'_>> = (last + 1..last + 1 + gap).filter_map(at).collect();
    if !between.is_empty() {
        let adjoins = between[0].at.line(axis) == last + 1
            && between.iter().all(|cell| is_like(cell, &bottom));
        return adjoins.then(|| Range::new(between[0].at, between[between.len() - 1].at));
    }
    // Above a range stands a header, which may be a year, or an opening balance of another look.
    let top = top.filter(|_| axis == Axis::Row && last - first >= 2)?;
    let belongs = |cell: &Cell<'_>| {
        !cell.value.is_year()
            && cell.formula == top.formula
            && is_like(cell, &top)
            && look(cell) == look(&top)
    };
    let start = (first.saturating_sub(MOST_LEFT_OUT_ABOVE)..first)
        .rev()
        .take_while(|&line| at(line).as_ref().is_some_and(belongs))
        .last()?;
    at(start.checked_sub(1)?)?
        .value
        .text()
        .map(|_| range.with_span(axis, (start, first - 1)))
}
