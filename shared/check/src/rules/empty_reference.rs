//! A formula calculates with a cell in a row that is wholly empty.
//!
//! `=D10*D13` gives 0 if the price is in row 12, and row 13 is a spacer. An empty cell in a row with a
//! label is taken for an input that is not filled in yet, and so is one that is unlocked.
//!
//! Point the reference at the row that was meant, or take it out.

use xldiff_formula::{Area, Axis, Range, Shape};
use xldiff_graph::Run;

use crate::audit::{Audit, is_amount, step};
use crate::terms::for_each_operand;
use crate::{Fault, Rule};

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    for (run, tree) in audit.trees() {
        // A formula that tests a cell may well know that it is empty.
        if tree
            .calls()
            .iter()
            .any(|it| it.function.name.starts_with("IF"))
        {
            continue;
        }
        let mut areas = Vec::new();
        for_each_operand(tree, |expr, _| areas.extend(audit.area(run, expr)));
        faults.extend(
            areas
                .into_iter()
                .find_map(|(sheet, area)| fault(audit, run, sheet, area)),
        );
    }
}

fn fault(audit: &Audit<'_>, run: Run, sheet: usize, area: Area) -> Option<Fault> {
    let [first, last] = [run.range.first, run.range.last].map(|host| area.placed_at(host).first.at);
    let (snapshot, read) = (audit.graph.snapshot, Range::new(first, last));
    if area.shape != Shape::Cell
        || audit.sheet(sheet).cells.is_empty()
        || !audit.is_empty((
            sheet,
            Range::lines(Axis::Row, read.first.row, read.last.row),
        ))
        || snapshot
            .format(audit.sheet(sheet).formats.at(first))
            .protection
            .unlocked
    {
        return None;
    }
    // Of the two rows beside it, the one that is meant has amounts that the formula does not read yet.
    let beside = [-1, 1]
        .into_iter()
        .filter_map(|side| step(first, Axis::Row, side));
    let is_meant = |at: &_| {
        audit.cell((sheet, *at)).is_some_and(|it| is_amount(&it))
            && (sheet, *at) != (run.sheet, run.range.first)
            && !audit.does_read(run, (sheet, Range::from(*at)))
    };
    let meant = Vec::from_iter(beside.filter(is_meant));
    let message = format!(
        "the formula reads {}, in a row that is empty",
        audit.spell(run.sheet, (sheet, read))
    );
    let fault = Fault::on(Rule::EmptyReference, run, message);
    Some(match meant[..] {
        [at] => fault.expecting(audit.with_range(run, area, at.into())),
        [] => fault.minor(),
        _ => fault,
    })
}
