//! An error value begins in this cell.
//!
//! `=B1/B9` shows `#DIV/0!`. The cells that only pass it on are not listed, nor is an `NA()` that leaves
//! a gap in a chart on purpose, nor a picture or a data type in a cell.
//!
//! Correct the formula, or what it reads.

use std::collections::HashSet;

use xldiff_formula::{CellRef, ERRORS, Expr, Range};
use xldiff_graph::{Links, Place};
use xldiff_layout::rich_values;
use xldiff_snapshot::{Sheet, Value};

use crate::audit::Audit;
use crate::{Fault, Rule};

/// So many other errors are looked through for one that a range takes in.
const LOOK_AHEAD: usize = 2000;

/// It leaves out the cells in which `faults` has a broken reference.
pub(crate) fn find(audit: &Audit<'_>, faults: &mut Vec<Fault>) {
    let broken = faults.iter().filter(|it| it.rule == Rule::BrokenReference);
    let broken: HashSet<Place> = broken
        .filter_map(|it| it.cells)
        .map(|(sheet, range)| (sheet, range.first))
        .collect();
    let errors = ErrorCells(
        audit
            .graph
            .snapshot
            .sheets
            .iter()
            .map(error_cells)
            .collect(),
    );
    let places = errors
        .0
        .iter()
        .enumerate()
        .flat_map(|(sheet, cells)| cells.iter().map(move |&at| (sheet, at)));
    faults.extend(
        places
            .filter(|it| !broken.contains(it))
            .filter_map(|place| {
                Some(Fault::at(
                    Rule::ErrorValue,
                    place,
                    message(audit, &errors, place)?,
                ))
            }),
    );
}

fn message(audit: &Audit<'_>, errors: &ErrorCells, place: Place) -> Option<String> {
    let Value::Error(error) = audit.cell(place).filter(|it| !it.is_filled)?.value else {
        return None;
    };
    let is_na = |expr: &Expr<'_>| match expr {
        Expr::Call(call) => call.function.name == "NA",
        other => *other == Expr::Error("#N/A"),
    };
    if let Some(run) = audit.run_at(place) {
        match audit.tree(run) {
            None if error == "#NAME?" => return Some("the formula cannot be parsed".to_owned()),
            Some(tree) if error == "#N/A" && tree.any(is_na) => return None,
            _ if errors.reach(place, audit.graph.links(&run)) => return None,
            _ => {}
        }
    }
    Some(format!(
        "the cell shows {}",
        if ERRORS.contains(&error) {
            error
        } else {
            "an error"
        }
    ))
}

/// For each sheet, the cells that show an error, row by row.
struct ErrorCells(Vec<Vec<CellRef>>);

fn error_cells(sheet: &Sheet) -> Vec<CellRef> {
    let rich = rich_values(sheet);
    let errors = sheet
        .cells
        .iter()
        .filter(|cell| matches!(cell.value, Value::Error(_)));
    errors
        .map(|cell| cell.at)
        .filter(|at| !rich.contains_key(at))
        .collect()
}

impl ErrorCells {
    /// Whether a formula reads another cell's error. That error is reported where it begins.
    fn reach(&self, host: Place, links: &Links) -> bool {
        links.cells.iter().any(|link| {
            let mut errors = self.within(link.sheet, link.area.placed_at(host.1).range());
            errors.any(|at| (link.sheet, at) != host)
        })
    }

    fn within(&self, sheet: usize, range: Range) -> impl Iterator<Item = CellRef> {
        let errors = &self.0[sheet];
        let from = errors[errors.partition_point(|&at| at < range.first)..]
            .iter()
            .copied();
        let near = from
            .take_while(move |&at| at <= range.last)
            .take(LOOK_AHEAD);
        near.filter(move |&at| range.contains(at))
    }
}
