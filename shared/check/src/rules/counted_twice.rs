//! A total takes one amount twice.
//!
//! `=SUM(C4:C9)+C4` does so, and so does `=SUM(C4:C9)` if C7 is the subtotal of C4:C6.
//!
//! Take the amount out once, or add up the subtotals alone.

use xldiff_formula::{Axis, Expr, Range};
use xldiff_graph::Run;

use crate::audit::{Audit, Cells, direction};
use crate::terms::terms;
use crate::{Fault, Rule};

/// Longer sums and lists are not searched.
const MOST_TERMS: usize = 100;
const LONGEST_LIST: u64 = 300;

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    for (run, tree) in audit.trees() {
        let parts = signed_ranges(audit, run, tree);
        if parts.len() > MOST_TERMS {
            continue;
        }
        let is_taken_back = |(sheet, range): Cells, sign: bool| {
            parts.iter().any(|&((on, it), other)| {
                on == sheet && other != sign && it.intersection(range).is_some()
            })
        };
        let overlaps = parts
            .iter()
            .enumerate()
            .find_map(|(index, &((sheet, range), sign))| {
                let mut later = parts[index + 1..]
                    .iter()
                    .filter(|it| it.0.0 == sheet && it.1 == sign);
                let shared = (sheet, later.find_map(|it| it.0.1.intersection(range))?);
                (!audit.is_empty(shared) && !is_taken_back(shared, sign))
                    .then(|| format!("{} is counted twice", audit.name(run.sheet, shared)))
            });
        let message = overlaps.or_else(|| {
            parts.iter().find_map(|&(list, sign)| {
                let (subtotal, its_parts) = subtotal_in(audit, list).filter(|it| {
                    it.0.1.first != run.range.first
                        && !is_taken_back(it.0, sign)
                        && !is_taken_back(it.1, sign)
                })?;
                Some(format!(
                    "the total takes both {} and their subtotal {}",
                    audit.spell(run.sheet, its_parts),
                    audit.name(run.sheet, subtotal)
                ))
            })
        });
        faults.extend(message.map(|it| Fault::on(Rule::CountedTwice, run, it)));
    }
}

fn signed_ranges(audit: &Audit<'_>, run: Run, tree: &Expr<'_>) -> Vec<(Cells, bool)> {
    terms(tree)
        .iter()
        .filter_map(|it| Some((audit.read(run, it.expr)?, it.is_added)))
        .collect()
}

/// Gives a cell of a list that adds up other cells of it, and those cells.
fn subtotal_in(audit: &Audit<'_>, (sheet, list): Cells) -> Option<(Cells, Cells)> {
    let axis: Axis = direction(list).filter(|_| list.cell_count() <= LONGEST_LIST)?;
    audit
        .within((sheet, list))
        .filter(|it| it.formula.is_some())
        .find_map(|cell| {
            let run = audit.run_at((sheet, cell.at))?;
            let is_in_list = |(on, range): Cells| on == sheet && list.encloses(range);
            let tree = audit
                .tree(run)
                .filter(|_| audit.reads(run).all(is_in_list))?;
            let parts = signed_ranges(audit, run, tree);
            let whole = parts.iter().map(|it| it.0.1).reduce(Range::union)?;
            let is_subtotal = parts.len() == terms(tree).len()
                && parts.iter().all(|it| it.1)
                && whole.extent(axis) > 1;
            (is_subtotal && !audit.is_empty((sheet, whole)))
                .then_some(((sheet, cell.at.into()), (sheet, whole)))
        })
}
