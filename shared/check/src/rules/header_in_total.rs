//! A total takes the year or the date that heads its column.
//!
//! `=SUM(C3:C9)` is 2,026 too high if C3 is the heading 2026.
//!
//! Start the range below the heading.

use xldiff_formula::Axis;
use xldiff_snapshot::Value;

use crate::audit::Audit;
use crate::terms::Summed;
use crate::{Fault, Rule};

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    for (run, tree) in audit.trees() {
        for summed in Summed::all(tree) {
            if let Some((range, Axis::Row)) = summed.in_line_with(run.range.first)
                && let Some(top) = audit
                    .cell((run.sheet, range.first))
                    .filter(|it| it.value.is_year() || matches!(it.value, Value::Date { .. }))
                && let Some(timeline) = audit.captions.labels(run.sheet).timeline(run.range.first)
                && timeline.row() == top.at.row
                && range.extent(Axis::Row) > 2
            {
                let below = range.with_span(Axis::Row, (top.at.row + 1, range.last.row));
                let message = format!("the total takes the heading in {}", top.at);
                faults.push(
                    Fault::on(Rule::HeaderInTotal, run, message).expecting(audit.with_range(
                        run,
                        summed.area,
                        below,
                    )),
                );
            }
        }
    }
}
