//! Short ways to ask for a value.

use xldiff_calc::{Change, Content, Model, Outcome, Scalar, Scenario};
use xldiff_formula::Formula;
use xldiff_graph::{Graph, Place};
use xldiff_snapshot::{Calendar, Snapshot};

/// A cell of the last sheet.
pub fn place(snapshot: &Snapshot, cell: &str) -> Place {
    (snapshot.sheets.len() - 1, cell.parse().unwrap())
}

pub fn value(outcome: &Outcome) -> String {
    let value = outcome.value.as_ref().map(Scalar::to_value);
    value.map_or("none".to_owned(), |it| it.content(Calendar::default()))
}

/// `12 Calculated`, and `from B2` if the doubt begins there.
pub fn standing(outcome: &Outcome) -> String {
    let origin = outcome.origin.map(|(_, at)| format!(" from {at}"));
    format!(
        "{} {:?}{}",
        value(outcome),
        outcome.status,
        origin.unwrap_or_default()
    )
}

fn outcomes(snapshot: &Snapshot, scenario: &Scenario<'_>, cells: &str) -> Vec<Outcome> {
    let places = cells.split(' ').map(|cell| place(snapshot, cell));
    places.map(|place| scenario.outcome(place)).collect()
}

/// `cells` reads `A1 B2`.
pub fn recalculated(snapshot: &Snapshot, cells: &str) -> Vec<Outcome> {
    let graph = Graph::new(snapshot);
    outcomes(snapshot, &Model::new(&graph).recalculation(), cells)
}

/// `content` is a number, a formula, or nothing.
pub fn change(snapshot: &Snapshot, cell: &str, content: &str) -> Change {
    let place = place(snapshot, cell);
    let content = match content.strip_prefix('=') {
        Some(formula) => Content::Formula(Formula::parse(formula, place.1)),
        None => Content::Value(content.parse::<f64>().map_or(Scalar::Empty, Scalar::from)),
    };
    Change { place, content }
}

pub fn what_if(snapshot: &Snapshot, cell: &str, content: &str, cells: &str) -> Vec<String> {
    let graph = Graph::new(snapshot);
    let model = Model::new(&graph);
    let scenario = model.what_if(&[change(snapshot, cell, content)]);
    outcomes(snapshot, &scenario, cells)
        .iter()
        .map(standing)
        .collect()
}
