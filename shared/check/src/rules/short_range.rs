//! A lookup, a chart or a total elsewhere stops short of the end of its list.
//!
//! `=VLOOKUP(A2,$F$2:$G$20,2,FALSE)` does not find the products that were added in rows 21 and 22. A
//! chart is often meant to show a part, so for a chart this is a note.
//!
//! Stretch the range, or make the list a table.

use xldiff_formula::{Expr, Range, Shape};
use xldiff_snapshot::{Cell, Kind};

use crate::audit::{Audit, Cells, direction, step};
use crate::lookups::lookups;
use crate::terms::Summed;
use crate::{Fault, Rule};

const SHORTEST_LIST: u64 = 3;

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    for lookup in lookups(audit) {
        let (run, sheet) = (lookup.run, lookup.keys.0);
        let table = lookup.area.placed_at(run.range.first).range();
        let is_unread = |rest: &Range| audit.graph.is_final(sheet, rest.first);
        let Some(rest) = rest_of_list(audit, lookup.keys).filter(is_unread) else {
            continue;
        };
        let whole = table.union(rest);
        // A note under a list has nothing beside it, and a total has another formula.
        let formula = |at| audit.cell((sheet, at)).map(|it| it.formula);
        let has_records = || {
            whole
                .without(table)
                .into_iter()
                .any(|it| audit.within((sheet, it)).count() as u64 > rest.cell_count())
        };
        if table == lookup.keys.1 || (has_records() && formula(whole.last) == formula(table.last)) {
            let message = format!(
                "the lookup searches {}, and the list goes on to {}",
                audit.spell(run.sheet, lookup.keys),
                rest.last
            );
            faults.push(
                Fault::on(Rule::ShortRange, run, message).expecting(audit.with_range(
                    run,
                    lookup.area,
                    whole,
                )),
            );
        }
    }
    for (run, tree) in audit.trees().filter(|(run, _)| run.range.cell_count() == 1) {
        // A total in line with its range is for `short_total` to judge.
        for summed in Summed::all(tree)
            .into_iter()
            .filter(|it| !it.is_average && it.in_line_with(run.range.first).is_none())
        {
            let list = summed.area.placed_at(run.range.first).range();
            let is_forgotten = |rest: &Range| {
                rest.cell_count() == 1 && audit.graph.is_final(run.sheet, rest.first)
            };
            if let Some(rest) = rest_of_list(audit, (run.sheet, list)).filter(is_forgotten) {
                let message = format!("the total covers {list}, and the list goes on to {rest}");
                faults.push(
                    Fault::on(Rule::ShortRange, run, message).expecting(audit.with_range(
                        run,
                        summed.area,
                        list.union(rest),
                    )),
                );
            }
        }
    }
    for (index, sheet) in audit.graph.snapshot.sheets.iter().enumerate() {
        for chart in sheet.objects_of(Kind::Chart) {
            let short = chart.fields.all("series").find_map(|series| {
                let values = values(audit, index, series).filter(|it| audit.covers(*it))?;
                Some((values, rest_of_list(audit, values)?))
            });
            if let Some((values, rest)) = short {
                let message = format!(
                    "the chart {} shows {}, and the list goes on to {}",
                    chart.name, values.1, rest.last
                );
                faults.push(Fault::over(Rule::ShortRange, (values.0, rest), message).minor());
            }
        }
    }
}

/// Gives the last range of `SERIES(name, categories, values)`.
fn values(audit: &Audit<'_>, sheet: usize, series: &str) -> Option<Cells> {
    let mut last = None;
    Expr::parse(series).ok()?.walk(&mut |expr| {
        if let Expr::Area { prefix, area } = *expr {
            last = audit
                .sheet_of(sheet, prefix)
                .filter(|_| area.shape == Shape::Block)
                .map(|it| (it, area.range()));
        }
    });
    last
}

/// Gives the cells after a list's end that are of one kind and look with its last.
fn rest_of_list(audit: &Audit<'_>, (sheet, list): Cells) -> Option<Range> {
    let axis = direction(list).filter(|_| list.cell_count() >= SHORTEST_LIST)?;
    let last = audit.cell((sheet, list.last))?;
    let formats = &audit.sheet(sheet).formats;
    let is_like = |cell: &Cell<'_>| {
        cell.formula == last.formula
            && cell.value.value_type() == last.value.value_type()
            && (last.formula.is_some() || formats.at(cell.at) == formats.at(last.at))
    };
    let mut rest = (1..).map_while(|steps| {
        audit
            .cell((sheet, step(last.at, axis, steps)?))
            .filter(is_like)
    });
    let first = rest.next()?.at;
    Some(Range::new(first, rest.last().map_or(first, |it| it.at)))
}
