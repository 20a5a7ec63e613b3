//! Inputs such as `=245009+40000`, in which a figure was adjusted and nothing says why.

use xldiff_formula::{Expr, Operator};
use xldiff_graph::Graph;

use crate::finding::{Fault, Rule};

pub(crate) fn find(graph: &Graph<'_>, sheet: usize, faults: &mut Vec<Fault>) {
    let cells = &graph.snapshot.sheets[sheet].cells;
    for run in graph.runs_on(sheet) {
        let formula = cells.formula(run.formula);
        if formula.references().len() > 0 || !formula.tree().is_ok_and(|tree| is_sum(&tree)) {
            continue;
        }
        // A sum that nothing reads is someone's scratch work.
        for cell in cells
            .within(run.range)
            .filter(|cell| !graph.is_final(sheet, cell.at))
        {
            let message = "typed numbers are added up in the cell, so an adjustment cannot be seen";
            faults.push(Fault::at(Rule::TypedAdjustment, (sheet, cell.at), message));
        }
    }
}

/// Products and quotients are mostly conversions of units, and `1+5%` is a growth factor.
fn is_sum(tree: &Expr<'_>) -> bool {
    let Expr::Operation { first, rest } = tree.bare() else {
        return false;
    };
    let is_factor = *first.bare() == Expr::Number(1.0);
    matches!(rest[0].operator, Operator::Add | Operator::Subtract)
        && tree.is_constant()
        && !is_factor
}
