//! Error values, broken references and circular references.

use std::collections::BTreeSet;

use xldiff_formula::{CellRef, ERRORS, Range, TokenKind, tokenize};
use xldiff_graph::Graph;
use xldiff_snapshot::{Kind, Value};

use super::{Fault, Rule};
use crate::Spot;
use crate::place::rich_values;

const MOST_SHOWN: usize = 6;
/// How many other errors are looked through for one that a range takes in.
const LOOK_AHEAD: usize = 2000;

fn is_broken(formula: &str) -> bool {
    formula.contains("#REF!")
        && tokenize(formula)
            .any(|token| token.kind != TokenKind::Text && token.text.contains("#REF!"))
}

pub(super) fn find(graph: &Graph<'_>, faults: &mut Vec<Fault>) {
    let snapshot = graph.snapshot;
    let broken_names = snapshot
        .objects_of(Kind::Name)
        .filter(|(_, name)| name.fields.get("refers to").is_some_and(is_broken));
    let sound: BTreeSet<&str> = snapshot
        .objects_of(Kind::Name)
        .filter(|(_, name)| !name.fields.get("refers to").is_some_and(is_broken))
        .map(|(_, name)| &*name.name)
        .collect();
    // A sheet's own copy of a name is often broken and never used.
    let broken_names: BTreeSet<&str> = broken_names
        .map(|(_, name)| &*name.name)
        .filter(|name| !sound.contains(name))
        .collect();
    let errors: Vec<Vec<CellRef>> = (snapshot.sheets.iter())
        .map(|sheet| {
            let rich = rich_values(sheet);
            sheet
                .cells
                .iter()
                .filter(|cell| {
                    matches!(cell.value, Value::Error(_)) && !rich.contains_key(&cell.at)
                })
                .map(|cell| cell.at)
                .collect()
        })
        .collect();
    let has_error = |sheet: usize, range: Range, but: (usize, CellRef)| {
        let from = &errors[sheet][errors[sheet].partition_point(|&at| at < range.first)..];
        from.iter()
            .take_while(|&&at| at <= range.last)
            .take(LOOK_AHEAD)
            .any(|&at| range.contains(at) && (sheet, at) != but)
    };

    for (index, sheet) in snapshot.sheets.iter().enumerate() {
        let broken: Vec<bool> = sheet
            .cells
            .formulas()
            .iter()
            .map(|formula| is_broken(formula.without_areas()))
            .collect();
        for cell in sheet.cells.iter().filter(|cell| !cell.is_filled) {
            let (place, links) = (
                (index, cell.at),
                cell.formula.map(|id| graph.links_of(index, id)),
            );
            if cell.formula.is_some_and(|id| broken[id.index()]) {
                faults.push(Fault::at(
                    Rule::BrokenReference,
                    place,
                    "the formula refers to cells that were deleted (#REF!)",
                ));
            } else if let Some(name) = links.and_then(|links| {
                links
                    .names
                    .iter()
                    .find(|name| broken_names.contains(name.as_str()))
            }) {
                faults.push(Fault::at(
                    Rule::BrokenReference,
                    place,
                    format!("the name {name} refers to cells that were deleted (#REF!)"),
                ));
            } else if let Value::Error(error) = cell.value
                && errors[index].binary_search(&cell.at).is_ok()
            {
                // `NA()` leaves a gap in a chart on purpose, and an error passed on is told where it begins.
                let text = cell
                    .formula
                    .map_or("", |id| sheet.cells.formula(id).without_areas());
                let is_meant = error == "#N/A" && (text.contains("NA()") || text.contains("#N/A"));
                let is_passed_on = links.is_some_and(|links| {
                    links.cells.iter().any(|link| {
                        has_error(link.sheet, link.area.placed_at(cell.at).range(), place)
                    })
                });
                if !is_meant && !is_passed_on {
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
    }

    let iterates = snapshot
        .objects_of(Kind::Setting)
        .any(|(_, setting)| setting.fields.iter().any(|field| field.key == "iterate"));
    for cycle in graph.cycles() {
        let mut steps: Vec<String> = cycle
            .iter()
            .take(MOST_SHOWN)
            .map(|&(sheet, at)| Spot::new(snapshot, sheet, at).to_string())
            .collect();
        steps.extend(
            (cycle.len() > MOST_SHOWN).then(|| format!("{} more", cycle.len() - MOST_SHOWN)),
        );
        steps.push(steps[0].clone());
        let note = if iterates {
            " (iterative calculation is on, so it may be meant)"
        } else {
            ""
        };
        faults.push(Fault::at(
            Rule::CircularReference,
            cycle[0],
            format!("circular reference: {}{note}", steps.join(" → ")),
        ));
    }
}
