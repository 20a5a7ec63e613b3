//! A cell differs from the same cell in the other blocks of its kind.
//!
//! With a sheet for each month, `Mar!D20` is `=D18-D19`, and the other months have `=D18+D19`. Sections
//! of one sheet are compared too, by the labels of their rows. All the other blocks must agree.
//!
//! Copy the formula from another block.

use std::collections::BTreeMap;

use xldiff_formula::{CellRef, Formula};
use xldiff_graph::{Place, Run};

use crate::audit::Audit;
use crate::difference::Difference;
use crate::{Fault, Rule};

/// So many other blocks must agree, and so many are asked.
const FEWEST_OTHERS: usize = 2;
const MOST_OTHERS: usize = 4;
/// Sheets are of one kind if they share nine in ten of a sample of formulas.
const SAMPLE: usize = 40;
const FEWEST_RUNS: usize = 5;
/// A sheet's like is looked for among so many sheets on each side.
const FARTHEST_SHEET: usize = 12;
/// A sheet with more runs is a list of records, and its labels are data.
const MOST_RUNS: usize = 3000;

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    let mut sheets = Vec::from_iter(audit.scope().into_iter().map(|it| it.0));
    sheets.dedup();
    for sheet in sheets
        .into_iter()
        .filter(|&it| audit.graph.runs_on(it).len() <= MOST_RUNS)
    {
        compare_sheets(audit, sheet, faults);
        compare_sections(audit, sheet, faults);
    }
}

fn formula_at<'a>(audit: &Audit<'a>, place: Place) -> Option<&'a Formula> {
    Some(audit.formula(audit.run_at(place)?))
}

fn compare_sheets(audit: &Audit<'_>, sheet: usize, faults: &mut Vec<Fault>) {
    let is_like = |&other: &usize| {
        let runs = audit.graph.runs_on(other);
        let sample = runs.iter().step_by(runs.len().div_ceil(SAMPLE).max(1));
        let shared = sample
            .clone()
            .filter(|run| formula_at(audit, (sheet, run.range.last)) == Some(audit.formula(**run)));
        other != sheet
            && runs.len() >= FEWEST_RUNS
            && 10 * shared.count() + 10 >= 9 * sample.len().max(6)
    };
    let near = sheet.saturating_sub(FARTHEST_SHEET)
        ..audit
            .graph
            .snapshot
            .sheets
            .len()
            .min(sheet + FARTHEST_SHEET);
    let others = Vec::from_iter(near.filter(is_like).take(MOST_OTHERS));
    let Some(&first) = others.first().filter(|_| others.len() >= FEWEST_OTHERS) else {
        return;
    };
    for run in audit
        .graph
        .runs_on(first)
        .iter()
        .filter(|it| audit.covers((sheet, it.range)))
    {
        for at in audit.within((first, run.range)).map(|it| it.at) {
            let places = Vec::from_iter(others.iter().map(|&other| (other, at)));
            faults.extend(fault(
                audit,
                (sheet, at),
                &places,
                "the sheets like this one",
            ));
        }
    }
}

fn compare_sections(audit: &Audit<'_>, sheet: usize, faults: &mut Vec<Fault>) {
    let cells = &audit.sheet(sheet).cells;
    let mut rows: BTreeMap<String, Vec<u32>> = BTreeMap::new();
    for row in cells.rows().take(MOST_RUNS) {
        if let Some(label) = row
            .cells()
            .rfind(|it| it.formula.is_some())
            .and_then(|it| audit.row_label((sheet, it.at)))
        {
            rows.entry(label).or_default().push(row.number);
        }
    }
    for rows in rows
        .into_values()
        .filter(|it| it.len() > FEWEST_OTHERS + 1 && it.windows(2).all(|it| it[1] - it[0] > 2))
    {
        for &own in &rows {
            let others = Vec::from_iter(
                rows.iter()
                    .copied()
                    .filter(|&it| it != own)
                    .take(MOST_OTHERS),
            );
            for cell in cells.row(own).into_iter().flat_map(|it| it.cells()) {
                let places = Vec::from_iter(
                    others
                        .iter()
                        .map(|&row| (sheet, CellRef::new(row, cell.at.col))),
                );
                // The first section often starts what the others carry on.
                let fault = fault(
                    audit,
                    (sheet, cell.at),
                    &places,
                    "the other rows with this label",
                );
                faults.extend(fault.filter(|_| own != rows[0]));
            }
        }
    }
}

fn fault(
    audit: &Audit<'_>,
    place @ (sheet, at): Place,
    others: &[Place],
    name: &str,
) -> Option<Fault> {
    let (cell, usual) = (audit.cell(place)?, formula_at(audit, others[0])?);
    let own = formula_at(audit, place);
    if own == Some(usual)
        || usual.references().len() == 0
        || others[1..]
            .iter()
            .any(|&it| formula_at(audit, it) != Some(usual))
    {
        return None;
    }
    let message = match own.map(|own| Difference::between(own, usual, at)) {
        None if cell.is_hardcoded() && cell.value.number().is_some() => {
            format!("a number is typed where {name} have one formula")
        }
        None | Some(Difference::Nothing | Difference::Other) => return None,
        // A block that is longer, or that has a rate of its own, reads other cells with good reason.
        Some(Difference::Cells(cells))
            if cells.len() > 1
                || cells[0][0].cell_count() > 1
                || own?
                    .references()
                    .any(|it| !it.prefix.is_empty() || it.area.first.row_fixed) =>
        {
            return None;
        }
        Some(difference) => format!("the formula {}", difference.describe(name)),
    };
    let usual_run = Run {
        sheet,
        range: at.into(),
        ..audit.run_at(others[0])?
    };
    Some(Fault::on(Rule::UnlikeOtherBlocks, usual_run, message).expecting(usual.clone()))
}
