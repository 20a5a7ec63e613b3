//! An input is a hundred or a thousand times off the others in its row.
//!
//! Growth of 3%, 3%, 400%, 4% has a 4 typed for 4%. The others must lie close together, and the odd one
//! must lie among them once it is divided or multiplied. A rate is a warning, and an amount a note.
//!
//! Type it in the unit of the others.

use xldiff_snapshot::{Cell, Value};

use crate::audit::Audit;
use crate::{Fault, Rule};

const FEWEST_PERIODS: usize = 4;
/// The others lie within this factor of their middle.
const SPREAD: f64 = 2.0;
const SLIPS: [f64; 4] = [100.0, 1000.0, 0.01, 0.001];
/// Rows beyond these are records, and not a model's inputs.
const MOST_ROWS: usize = 2000;

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    for (sheet, scope) in audit.scope() {
        for row in audit
            .sheet(sheet)
            .cells
            .rows_between(scope.first.row, scope.last.row)
            .take(MOST_ROWS)
        {
            let size = |cell: Cell<'_>| match cell.value {
                Value::Number(number) if cell.is_hardcoded() && number.to_f64() != 0.0 => {
                    Some((cell.at, number.to_f64().abs()))
                }
                _ => None,
            };
            let mut sizes = Vec::from_iter(row.cells().filter_map(size));
            if sizes.len() < FEWEST_PERIODS {
                continue;
            }
            sizes.sort_by(|a, b| a.1.total_cmp(&b.1));
            let middle = sizes[sizes.len() / 2].1;
            let is_usual = |size: f64| (middle / SPREAD..=middle * SPREAD).contains(&size);
            if let [&(at, size)] = Vec::from_iter(sizes.iter().filter(|it| !is_usual(it.1)))[..]
                && let Some(slip) = SLIPS.into_iter().find(|slip| is_usual(size / slip))
                && sizes
                    .iter()
                    .all(|it| audit.is_percent((sheet, it.0)) == audit.is_percent((sheet, at)))
                && audit
                    .captions
                    .labels(sheet)
                    .timeline(at)
                    .is_some_and(|it| it.has_period(at.col))
                && !audit.graph.is_final(sheet, at)
            {
                let how = if slip > 1.0 {
                    format!("{slip} times")
                } else {
                    format!("1/{} of", 1.0 / slip)
                };
                let fault = Fault::at(
                    Rule::OutOfScale,
                    (sheet, at),
                    format!("the input is about {how} the others in its row"),
                );
                faults.push(if audit.is_percent((sheet, at)) {
                    fault
                } else {
                    fault.minor()
                });
            }
        }
    }
}
