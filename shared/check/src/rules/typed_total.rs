//! A total is typed, beside totals that are calculated, and is not the sum of the amounts above it.
//!
//! C9 is `=SUM(C4:C8)`, and D9 holds 1,250, while D4:D8 add up to 1,310. A typed total that is right today
//! is a note. A figure far from the sum is taken for something else, such as a rate.
//!
//! Fill the neighbour's formula.

use xldiff_formula::Axis;
use xldiff_graph::Run;
use xldiff_snapshot::Value;

use crate::audit::{Audit, step};
use crate::terms::Summed;
use crate::{Fault, Rule};

/// Published figures are rounded, so their totals may be off by this much.
const ROUNDING: f64 = 0.005;
/// A figure is taken for a total if it is within this share of the sum.
const FARTHEST: f64 = 0.25;

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    for (run, tree) in audit
        .trees()
        .filter(|(run, _)| run.range.extent(Axis::Row) == 1)
    {
        let [summed] = Summed::all(tree)[..] else {
            continue;
        };
        let is_plain = !summed.is_average
            && audit.formula(run).without_areas().trim_start_matches('+') == "SUM()";
        let beside = [
            step(run.range.first, Axis::Column, -1),
            step(run.range.last, Axis::Column, 1),
        ];
        for cell in beside
            .into_iter()
            .flatten()
            .filter_map(|at| audit.cell((run.sheet, at)))
            .filter(|it| is_plain && it.is_hardcoded())
        {
            let (Value::Number(typed), Some((range, Axis::Row))) =
                (cell.value, summed.in_line_with(cell.at))
            else {
                continue;
            };
            let amounts = Vec::from_iter(
                audit
                    .within((run.sheet, range))
                    .filter_map(|it| Some(it.value.number()?.to_f64())),
            );
            let share_off = (typed.to_f64() / amounts.iter().sum::<f64>() - 1.0).abs();
            if amounts.iter().filter(|it| **it != 0.0).count() >= 2 && share_off <= FARTHEST {
                let fault = |message| {
                    Fault::on(
                        Rule::TypedTotal,
                        Run {
                            range: cell.at.into(),
                            ..run
                        },
                        message,
                    )
                    .expecting(audit.formula(run).clone())
                };
                faults.push(match share_off <= ROUNDING {
                    true => {
                        fault("the total is typed, beside totals that are calculated".to_owned())
                            .minor()
                    }
                    false => fault(format!("the total is typed, and is not the sum of {range}")),
                });
            }
        }
    }
}
