//! Error values, broken references and circular references.

use std::collections::BTreeSet;

use xldiff_formula::{CellRef, ERRORS, Expr, Formula, Range};
use xldiff_graph::{Graph, Links, Place};
use xldiff_snapshot::{Kind, Sheet, Snapshot, Value};

use crate::{Fault, Rule};
use xldiff_layout::{Spot, rich_values};

/// How many cells of a cycle its message names.
const MOST_SHOWN: usize = 6;
/// How many other errors are looked through for one that a range takes in.
const LOOK_AHEAD: usize = 2000;

pub(crate) fn find(graph: &Graph<'_>, faults: &mut Vec<Fault>) {
    let snapshot = graph.snapshot;
    let broken_names = broken_names(snapshot);
    let errors = ErrorCells(snapshot.sheets.iter().map(error_cells).collect());
    for (index, sheet) in snapshot.sheets.iter().enumerate() {
        let traits: Vec<Traits> = sheet.cells.formulas().iter().map(Traits::of).collect();
        for cell in sheet.cells.iter().filter(|cell| !cell.is_filled) {
            let place = (index, cell.at);
            let traits = cell
                .formula
                .map_or(Traits::default(), |id| traits[id.index()]);
            let links = cell.formula.map(|id| graph.links_of(index, id));
            let mut names = links.iter().flat_map(|links| &links.names);
            if traits.is_unreadable && cell.value == Value::Error("#NAME?") {
                faults.push(Fault::at(
                    Rule::ErrorValue,
                    place,
                    "the formula cannot be parsed",
                ));
            } else if traits.is_broken {
                let message = "the formula refers to cells that were deleted (#REF!)";
                faults.push(Fault::at(Rule::BrokenReference, place, message));
            } else if let Some(name) = names.find(|name| broken_names.contains(name.as_str())) {
                let message = format!("the name {name} refers to cells that were deleted (#REF!)");
                faults.push(Fault::at(Rule::BrokenReference, place, message));
            } else if let Value::Error(error) = cell.value
                && errors.0[index].binary_search(&cell.at).is_ok()
                && !(error == "#N/A" && traits.asks_for_na)
                && !links.is_some_and(|links| errors.reach(place, links))
            {
                let error = if ERRORS.contains(&error) {
                    error
                } else {
                    "an error"
                };
                faults.push(Fault::at(
                    Rule::ErrorValue,
                    place,
                    format!("the cell shows {error}"),
                ));
            }
        }
    }
    let iterates = snapshot.calculation_settings().iterates;
    faults.extend(
        xldiff_calc::cycles(graph)
            .iter()
            .map(|cycle| circular(snapshot, cycle, iterates)),
    );
}

#[derive(Clone, Copy, Default)]
struct Traits {
    is_broken: bool,
    is_unreadable: bool,
    /// `NA()` leaves a gap in a chart on purpose.
    asks_for_na: bool,
}

impl Traits {
    fn of(formula: &Formula) -> Self {
        let is_na = |expr: &Expr<'_>| match expr {
            Expr::Call(call) => call.function.name == "NA",
            other => *other == Expr::Error("#N/A"),
        };
        let unreadable = Self {
            is_unreadable: true,
            ..Self::default()
        };
        formula.tree().map_or(unreadable, |tree| Self {
            is_unreadable: false,
            is_broken: tree.is_broken(),
            asks_for_na: tree.any(is_na),
        })
    }
}

/// The names that are broken in every scope. A sheet's own copy is often broken and never used.
fn broken_names(snapshot: &Snapshot) -> BTreeSet<&str> {
    let (mut broken, mut sound) = (BTreeSet::new(), BTreeSet::new());
    for (_, name) in snapshot.objects_of(Kind::Name) {
        let tree = Expr::parse(name.as_name().refers_to);
        match tree.is_ok_and(|tree| tree.is_broken()) {
            true => broken.insert(name.name.as_str()),
            false => sound.insert(name.name.as_str()),
        };
    }
    &broken - &sound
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

fn circular(snapshot: &Snapshot, cycle: &[Place], iterates: bool) -> Fault {
    let spell = |&(sheet, at): &Place| Spot::new(snapshot, sheet, at).to_string();
    let mut steps: Vec<String> = cycle.iter().take(MOST_SHOWN).map(spell).collect();
    if cycle.len() > MOST_SHOWN {
        steps.push(format!("{} more", cycle.len() - MOST_SHOWN));
    }
    steps.push(spell(&cycle[0]));
    let note = match iterates {
        true => " (iterative calculation is on, so it may be meant)",
        false => "",
    };
    let message = format!("circular reference: {}{note}", steps.join(" → "));
    Fault::at(Rule::CircularReference, cycle[0], message)
}
