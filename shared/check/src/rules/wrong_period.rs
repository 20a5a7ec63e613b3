//! A row takes its figures from the same row of another sheet, but from another period.
//!
//! Under 2026, Revenue is `=Sales!F8`, and column F of Sales is headed 2025. Rows with different labels
//! are not compared, since an opening balance rightly reads the period before.
//!
//! Point the reference at the column with the same heading.

use xldiff_formula::{CellRef, Shape};
use xldiff_graph::{Place, Run};
use xldiff_snapshot::folded;

use crate::audit::Audit;
use crate::terms::terms;
use crate::{Fault, Rule};

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    faults.extend(audit.runs().filter_map(|run| fault(audit, run)));
}

fn fault(audit: &Audit<'_>, run: Run) -> Option<Fault> {
    let formula = audit.formula(run);
    let is_link = formula.references().len() == 1
        && formula
            .references()
            .all(|it| !it.prefix.is_empty() && !it.area.first.col_fixed);
    let [term] = &terms(audit.tree(run).filter(|_| is_link)?)[..] else {
        return None;
    };
    let (sheet, area) = audit
        .area(run, term.expr)
        .filter(|it| it.1.shape == Shape::Cell)?;
    let (own, read) = (
        (run.sheet, run.range.first),
        (sheet, area.placed_at(run.range.first).first.at),
    );
    let heading = |(sheet, at): Place| {
        let timeline = audit.captions.labels(sheet).timeline(at)?;
        Some((timeline, timeline.periods().find(|it| it.at.col == at.col)?))
    };
    let ((_, own_period), (timeline, read_period)) = (heading(own)?, heading(read)?);
    let mut matching = timeline
        .periods()
        .filter(|it| it.value.plain() == own_period.value.plain());
    let meant = matching.next().filter(|_| {
        own_period.value.plain() != read_period.value.plain() && matching.next().is_none()
    })?;
    (folded(&audit.row_label(own)?) == folded(&audit.row_label(read)?)).then_some(())?;
    let message = format!(
        "under {} the formula reads {}, which stands under {}",
        audit.captions.value(run.sheet, own_period.at)?,
        audit.spell(run.sheet, (sheet, read.1.into())),
        audit.captions.value(sheet, read_period.at)?,
    );
    let expected = audit.with_range(run, area, CellRef::new(read.1.row, meant.at.col).into());
    Some(Fault::on(Rule::WrongPeriod, run, message).expecting(expected))
}
