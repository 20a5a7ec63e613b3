//! A reference to one cell was filled without its `$`, so that the copies read empty cells.
//!
//! `=C10*B3` takes the tax rate from B3. Filled to the right, it reads C3 and D3, where nothing stands.
//!
//! Write `$B$3`, and fill again.

use xldiff_formula::{Area, Axis, Range, Shape};
use xldiff_graph::Run;

use crate::audit::{Audit, is_amount, step};
use crate::terms::for_each_operand;
use crate::{Fault, Rule};

const SHORTEST_RUN: u32 = 3;

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    for (run, _) in audit.trees() {
        for axis in Axis::BOTH
            .into_iter()
            .filter(|&it| run.range.extent(it) >= SHORTEST_RUN)
        {
            faults.extend(fault(audit, run, axis));
        }
    }
}

fn fault(audit: &Audit<'_>, run: Run, axis: Axis) -> Option<Fault> {
    let mut operands = Vec::new();
    for_each_operand(audit.tree(run)?, |expr, is_factor| {
        operands.extend(audit.area(run, expr).map(|it| (it.1, is_factor)))
    });
    let references = audit
        .formula(run)
        .references()
        .filter(|it| it.area.shape == Shape::Cell && !it.area.first.is_fixed(axis));
    let mut lost = references.filter_map(|reference| {
        let (sheet, area) = (audit.sheet_of(run.sheet, reference.prefix)?, reference.area);
        let first = area.placed_at(run.range.first).first.at;
        let rest = Range::new(
            step(first, axis, 1)?,
            step(first, axis, run.range.extent(axis) as i32 - 1)?,
        );
        let value = audit
            .cell((sheet, first))
            .filter(|it| it.value.number().is_some() || is_amount(it))?;
        let is_alone = audit.cell((sheet, rest.first)).is_none()
            && step(first, axis, -1)
                .and_then(|it| audit.cell((sheet, it)))
                .is_none_or(|it| !is_amount(&it))
            && 2 * audit.within((sheet, rest)).filter(is_amount).count()
                < rest.cell_count() as usize;
        // A row may have an amount for the first period only, such as an investment. A factor is needed in all.
        let is_in_step =
            sheet == run.sheet && first.line(axis).abs_diff(run.range.first.line(axis)) <= 1;
        let is_factor = operands.contains(&(area, true)) || audit.is_percent((sheet, value.at));
        let is_unused = || audit.is_empty((sheet, rest));
        let is_lost = match axis {
            Axis::Column if is_in_step && first.col == run.range.first.col => {
                let is_in_period = audit.captions.labels(sheet).timeline(first).is_some();
                (audit.is_percent((sheet, first)) || (is_factor && !is_in_period)) && is_unused()
            }
            Axis::Column => is_factor || !is_in_step,
            // The empty rows of a form are there to be filled in.
            Axis::Row => {
                is_factor && first.row != run.range.first.row && sheet == run.sheet && is_unused()
            }
        };
        (is_alone && is_lost).then_some((sheet, area, first, rest))
    });
    let (sheet, area, first, rest) = lost.next()?;
    let anchored = Area {
        shape: Shape::Cell,
        ..Area::fixed(first.into())
    };
    let message = format!(
        "{} is read by the first cell only; the copies read {}, which is mostly empty",
        audit.name(run.sheet, (sheet, first.into())),
        audit.spell(run.sheet, (sheet, rest)),
    );
    Some(Fault::on(Rule::LostAnchor, run, message).expecting(audit.with_area(run, area, anchored)))
}
