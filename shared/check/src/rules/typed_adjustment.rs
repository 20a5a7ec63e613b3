//! An input is a sum of typed numbers.
//!
//! In `=245009+40000`, a figure was adjusted and nothing says why. Products and quotients are taken for
//! conversions of units. Among several such sums on one sheet, each is only a note: that is how its
//! figures were gathered.
//!
//! Give each part a cell with a label.

use xldiff_formula::{Expr, Operator};

use crate::audit::Audit;
use crate::{Fault, Rule};

/// So many sums on one sheet are a habit.
const HABIT: usize = 3;

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    let typed = audit.runs().filter(|&run| {
        audit.formula(run).references().len() == 0 && audit.tree(run).is_some_and(is_sum)
    });
    // A sum that nothing reads is someone's scratch work.
    let sums = Vec::from_iter(typed.filter(|run| {
        audit
            .graph
            .dependents(run.sheet, run.range)
            .next()
            .is_some()
    }));
    for sums in sums.chunk_by(|a, b| a.sheet == b.sheet) {
        faults.extend(sums.iter().map(|&run| {
            let fault = Fault::on(
                Rule::TypedAdjustment,
                run,
                "typed numbers are added up in the cell, so an adjustment cannot be seen",
            );
            if sums.len() >= HABIT {
                fault.minor()
            } else {
                fault
            }
        }));
    }
}

/// `1+5%` is a growth factor.
fn is_sum(tree: &Expr<'_>) -> bool {
    let Expr::Operation { first, rest } = tree.bare() else {
        return false;
    };
    let is_factor = *first.bare() == Expr::Number(1.0);
    matches!(rest[0].operator, Operator::Add | Operator::Subtract)
        && tree.is_constant()
        && !is_factor
}
