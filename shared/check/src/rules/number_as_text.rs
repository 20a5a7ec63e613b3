//! A number is stored as text, among numbers or under a total.
//!
//! `SUM` passes over `'1250` without a word. Codes with leading zeros, and footnotes such as `(1)`, are
//! not taken for numbers.
//!
//! Type the number again, in a cell whose format is not Text.

use xldiff_formula::{Axis, CellRef};
use xldiff_graph::Graph;
use xldiff_snapshot::{Reading, Value};

use crate::audit::Audit;
use crate::neighbours::Around;
use crate::{Fault, Rule};

/// How many of the formulas that read a cell are looked at.
const MOST_READERS: usize = 20;

pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    for cells @ (index, _) in audit.scope() {
        let sheet = audit.sheet(index);
        for cell in audit
            .within(cells)
            .filter(|it| it.is_hardcoded() && it.value.text().is_some_and(reads_as_number))
        {
            if is_among_numbers(&Around { sheet, at: cell.at })
                || is_summed(audit.graph, index, cell.at)
            {
                let message = "a number is stored as text, so totals pass over it";
                faults.push(Fault::at(Rule::NumberAsText, (index, cell.at), message));
            }
        }
    }
}

fn is_among_numbers(around: &Around<'_>) -> bool {
    let is_number = |steps| {
        let cell = around.cell(Axis::Row, steps);
        cell.is_some_and(|cell| matches!(cell.value, Value::Number(_)))
    };
    // A header above numbers may well be a year.
    let may_be_header = || {
        let beside = around
            .cell(Axis::Column, 1)
            .and_then(|cell| cell.value.text());
        around.cell(Axis::Row, -1).is_none() || beside.is_some_and(reads_as_number)
    };
    is_number(-1) || (is_number(1) && is_number(2) && !may_be_header())
}

/// Whether a formula that reads the cell is a plain sum or average.
fn is_summed(graph: &Graph<'_>, sheet: usize, at: CellRef) -> bool {
    let mut readers = graph.dependents(sheet, at.into()).take(MOST_READERS);
    readers.any(|reader| {
        let run = &graph.runs[reader.run];
        let tree = graph.snapshot.sheets[run.sheet]
            .cells
            .formula(run.formula)
            .tree();
        tree.is_ok_and(|tree| {
            let outermost = tree.calls().first().map(|call| call.function.name);
            matches!(outermost, Some("SUM" | "AVERAGE")) && !tree.totalled().is_empty()
        })
    })
}

/// Codes keep their leading zeros, signs and length on purpose, and `(1)` is more often a footnote.
fn reads_as_number(text: &str) -> bool {
    !text.contains(['+', '(', 'e', 'E']) && Reading::of_amount(text).is_some()
}
