//! Totals that stand side by side do not cover the same rows.
//!
//! C13 is `=SUM(C8:C12)` and D13 is `=SUM(D9:D12)`, although row 8 is one of the list. D13 is wrong as
//! soon as D8 holds an amount.
//!
//! Give all the totals one range.

use std::collections::BTreeMap;

use xldiff_formula::{Axis, Range};
use xldiff_graph::Run;

use crate::audit::{Audit, is_amount};
use crate::terms::Summed;
use crate::{Fault, Rule};

/// Totals with more columns than this between them belong to two tables.
const WIDEST_GAP: u32 = 3;

struct Total {
    run: Run,
    summed: Summed,
    rows: (u32, u32),
}

impl Total {
    /// Gives the cells of these rows that stand in line with the total.
    fn cells(&self, rows: (u32, u32)) -> (usize, Range) {
        (self.run.sheet, self.run.range.with_span(Axis::Row, rows))
    }
}

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    let mut rows: BTreeMap<(usize, u32), Vec<Total>> = BTreeMap::new();
    for (run, tree) in audit
        .trees()
        .filter(|(run, _)| run.range.extent(Axis::Row) == 1)
    {
        if let [summed] = Summed::all(tree)[..]
            && let Some((range, Axis::Row)) = summed.in_line_with(run.range.first)
            && !summed.is_average
            && audit.formula(run).references().len() == 1
        {
            let total = Total {
                run,
                summed,
                rows: range.span(Axis::Row),
            };
            rows.entry((run.sheet, run.range.first.row))
                .or_default()
                .push(total);
        }
    }
    let are_near =
        |a: &Total, b: &Total| b.run.range.first.col <= a.run.range.last.col + WIDEST_GAP + 1;
    for totals in rows.values().flat_map(|it| it.chunk_by(are_near)) {
        faults.extend(
            totals
                .iter()
                .filter_map(|total| fault(audit, total, totals)),
        );
    }
}

fn fault(audit: &Audit<'_>, own: &Total, all: &[Total]) -> Option<Fault> {
    const MOST_ROWS_LACKING: u32 = 3;
    let (first, last) = own.rows;
    let takes_more = |other: &&Total| {
        let (from, to) = other.rows;
        let more = (from..first).chain(last + 1..=to);
        let is_of_list = |row: u32| {
            audit
                .within(other.cells((row, row)))
                .any(|it| is_amount(&it) && !it.value.is_year())
        };
        // A row with a text or a subtotal in this column is not one of its list.
        let could_be_own = |row: u32| {
            audit
                .within(own.cells((row, row)))
                .all(|it| is_amount(&it) && it.formula.is_none())
        };
        from.abs_diff(first) + to.abs_diff(last) <= MOST_ROWS_LACKING
            && more.clone().any(is_of_list)
            && more.clone().all(could_be_own)
    };
    let other = all.iter().find(takes_more)?;
    let rows = (first.min(other.rows.0), last.max(other.rows.1));
    let range = Range::from(own.run.range.first).with_span(Axis::Row, rows);
    let message = format!(
        "the total covers rows {} to {}, and the one in {} covers {} to {}",
        first + 1,
        last + 1,
        other.run.range.first,
        other.rows.0 + 1,
        other.rows.1 + 1
    );
    Some(
        Fault::on(Rule::UnevenTotals, own.run, message).expecting(audit.with_range(
            own.run,
            own.summed.area,
            range,
        )),
    )
}
