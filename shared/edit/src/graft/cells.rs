//! What openpyxl does to the content of cells.

use xldiff_diff::{CellEdit, Change, Content, Operation};
use xldiff_formula::{Prefix, TokenKind, tokenize};
use xldiff_snapshot::{Fill, FillKind, Value};

use super::takings::{Sides, Takings};
use crate::Outcome;

/// It holds a time to the millisecond. This is a little more, in days.
const ROUNDING_OF_TIME: f64 = 2e-8;

pub(super) fn take(sides: &Sides<'_>, change: Change, takings: &mut Takings) {
    let Operation::SetCell(mut edit) = change.operation else {
        return;
    };
    if let Some(spilling) = as_spill(sides, &edit) {
        edit.new = Some(spilling);
    }
    let stays = edit.from.is_some() && edit.to.is_some();
    let is_by_save = match (&edit.old, &edit.new) {
        (Some(old), None) => old.value() == Value::Text("") || is_under_merged_range(sides, &edit),
        // A formula that did not follow its cells reads as it did, and is an edit.
        (Some(old), Some(new)) => is_respelled(old, new) && !is_left_behind(&change.evidence),
        (None, _) => false,
    };
    if !(stays && is_by_save) {
        takings.take(Operation::SetCell(edit));
    }
}

/// It empties all but the first cell of a merged range, although formulas may read them.
fn is_under_merged_range(sides: &Sides<'_>, edit: &CellEdit) -> bool {
    let merged = edit.new_place().and_then(|it| sides.merged_around(it));
    merged.is_some_and(|it| it.first != edit.at())
}

fn is_left_behind(evidence: &Option<Box<xldiff_diff::Evidence>>) -> bool {
    evidence.as_ref().is_some_and(|it| it.followed.is_some())
}

/// It writes a formula that spills as an array of fixed size, also where the script changed or moved it.
fn as_spill(sides: &Sides<'_>, edit: &CellEdit) -> Option<Content> {
    let new = edit.new.as_ref()?;
    let fill = new.fill().filter(|it| it.kind == FillKind::Array)?;
    let spills = |it: &Content| it.fill().is_some_and(|it| it.kind == FillKind::Spill);
    let sheet = edit.sheet.old?;
    let fills = sides.original.sheets[sheet].cells.fills().iter();
    let mut others = fills.filter_map(|it| Content::at(sides.original, (sheet, it.range.first)));
    let did_spill = match &edit.old {
        Some(old) => spills(old),
        None => others.any(|it| spills(&it) && it.formula() == new.formula()),
    };
    let kind = FillKind::Spill;
    did_spill.then(|| Content::of_formula(&new.text()[1..], Some(Fill { kind, ..fill })))
}

fn is_respelled(old: &Content, new: &Content) -> bool {
    // It drops or moves the spaces and line breaks of a formula that was filled down.
    fn words(formula: &str) -> impl Iterator<Item = &str> {
        let tokens = tokenize(formula);
        let tokens = tokens.filter(|it| it.kind == TokenKind::Text || !it.text.trim().is_empty());
        tokens.map(|it| it.text)
    }
    match (old.formula(), new.formula()) {
        (Some(before), Some(after)) => old.fill() == new.fill() && words(before).eq(words(after)),
        (None, None) if old.value().number().is_none() => {
            old.kind() == new.kind() && is_same_value(old.value(), new.value())
        }
        (None, None) => old.text() == new.text() && is_same_value(old.value(), new.value()),
        _ => false,
    }
}

fn is_same_value(old: Value<&str>, new: Value<&str>) -> bool {
    match [old, new].map(|it| Some(it.plain().number()?.to_f64())) {
        [Some(old), Some(new)] => (old - new).abs() <= ROUNDING_OF_TIME.max(old.abs() * 1e-13),
        _ => old == new,
    }
}

/// It lets a script type over the results of an array, which Excel then calculates again.
pub(super) fn check_arrays(sides: &Sides<'_>) -> Outcome {
    for pair in sides.alignment.pairs() {
        let (old, new) = (
            &sides.original.sheets[pair.old],
            &sides.copy.sheets[pair.new],
        );
        let is_as_it_was = |fill: &&Fill| {
            let before = old.cells.fill_from(fill.range.first);
            pair.is_identity() && before.is_some_and(|it| it.range == fill.range)
        };
        for fill in new.cells.fills().iter().filter(is_as_it_was) {
            let mut filled = new.cells.within(fill.range).filter(|it| it.is_filled);
            let typed = filled.find(|cell| {
                let before = old.cells.get(cell.at).map_or(Value::Empty, |it| it.value);
                let is_typed = !matches!(cell.value, Value::Empty | Value::Error(_));
                is_typed && !is_same_value(before, cell.value)
            });
            if let Some(cell) = typed {
                return Err(format!(
                    "the copy has a value typed into {}{}, which the formula in {} fills; have the script change that formula or its inputs",
                    Prefix::sheet(&new.name),
                    cell.at,
                    fill.range.first
                ));
            }
        }
    }
    Ok(())
}
