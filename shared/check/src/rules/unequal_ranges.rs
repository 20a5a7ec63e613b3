//! Two ranges that one function pairs cell by cell are not of one size, or do not start in one row.
//!
//! `=SUMIF(A2:A50,"North",C3:C51)` adds the amount below each match.
//!
//! Give the ranges the same rows.

use xldiff_formula::{Axis, Call, Expr, Shape};

use crate::audit::Audit;
use crate::{Fault, Rule};

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    for (run, tree) in audit.trees() {
        let message = tree.calls().into_iter().find_map(|call| {
            let is_block = |expr: &&Expr<'_>| {
                audit
                    .area(run, expr)
                    .is_some_and(|it| it.1.shape == Shape::Block)
            };
            let mut ranges = paired(call)
                .into_iter()
                .filter(is_block)
                .filter_map(|it| audit.read(run, it));
            let first = ranges.next()?;
            let other = ranges.find(|other| {
                let (one, other, is_on_one_sheet) = (first.1, other.1, first.0 == other.0);
                // `SUMIF` takes only the first cell of the amounts, so their size alone does no harm.
                let is_resized = matches!(call.function.name, "SUMIF" | "AVERAGEIF");
                let is_shifted = is_on_one_sheet
                    && one.first.col != other.first.col
                    && one.first.row.abs_diff(other.first.row) == 1
                    && one.extent(Axis::Row) > 2;
                let is_turned =
                    one.cell_count() == other.cell_count() || call.function.name == "XLOOKUP";
                is_shifted || (!is_resized && !is_turned)
            })?;
            Some(format!(
                "{} pairs {} with {}",
                call.function.name,
                audit.spell(run.sheet, first),
                audit.spell(run.sheet, other)
            ))
        });
        faults.extend(message.map(|it| Fault::on(Rule::UnequalRanges, run, it)));
    }
}

fn paired<'t, 'a>(call: &'t Call<'a>) -> Vec<&'t Expr<'a>> {
    let is_paired = |index: usize| match call.function.name {
        "SUMIF" | "AVERAGEIF" => index != 1,
        "SUMIFS" | "AVERAGEIFS" | "MINIFS" | "MAXIFS" => index == 0 || index % 2 == 1,
        "COUNTIFS" => index.is_multiple_of(2),
        "LOOKUP" | "XLOOKUP" | "XNPV" => matches!(index, 1 | 2),
        "XIRR" => index < 2,
        name => name == "SUMPRODUCT",
    };
    call.arguments
        .iter()
        .enumerate()
        .filter(|it| is_paired(it.0))
        .map(|it| it.1)
        .collect()
}
