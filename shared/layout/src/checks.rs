//! Knows a check cell, such as a balance test, and whether it passes.
//!
//! Many cells turn from `TRUE` to `FALSE`, or leave zero, and are no checks. So a cell counts only if
//! its own words say pass and fail, its label says that it is a check, or it is built as one.

use xldiff_formula::{Expr, Operator, Prefix};
use xldiff_graph::Place;
use xldiff_snapshot::{Cell, Snapshot, Value};

use crate::place::Captions;
use crate::truth::stored_value;
use crate::words::{ALARMS, CHECKS, FAILURES, PASSES, TESTS, Terms};

/// A difference under this is rounding, and prints as zero.
const ROUNDING: f64 = 0.005;

fn says_pass(text: &str) -> bool {
    let text = text.trim_matches(|c: char| c.is_whitespace() || c.is_ascii_punctuation());
    ["✓", "✔"].contains(&text)
        || (!text.contains(' ') && PASSES.are_in(text) && !FAILURES.are_in(text))
}

fn says_failure(text: &str) -> bool {
    text.contains(['✗', '✘']) || FAILURES.are_in(text)
}

/// Whether a formula is built as a check, whatever its label says: it tests that two calculated
/// amounts agree, or rounds their difference.
fn is_built_as_check(snapshot: &Snapshot, (sheet, at): Place) -> bool {
    let cells = &snapshot.sheets[sheet].cells;
    let Some(Ok(tree)) = cells
        .get(at)
        .and_then(|it| it.formula)
        .map(|id| cells.formula(id).tree())
    else {
        return false;
    };
    let is_constant =
        |it: &Expr<'_>| it.is_constant() || matches!(it.bare(), Expr::Text(_) | Expr::Boolean(_));
    let has_the_shape = match tree.bare() {
        Expr::Call(call) if call.function.name == "IF" => {
            call.arguments.len() == 3
                && on_agreement(&call.arguments[0]).is_some()
                && call.arguments[1..].iter().all(is_constant)
        }
        Expr::Call(_) => is_difference(&tree),
        _ => on_agreement(&tree) == Some(true),
    };
    // `=A5=B1` on typed cells or on dates is a switch or a flag.
    let mut amounts = 0;
    let mut only_amounts = true;
    tree.walk(&mut |expr| {
        if let Expr::Area { prefix, area } = expr {
            let own = if prefix.is_empty() {
                Some(sheet)
            } else {
                snapshot.sheet_index(&Prefix::parse(prefix).sheet)
            };
            let cell = own.and_then(|it| {
                snapshot.sheets[it]
                    .cells
                    .get(area.placed_at(at).range().first)
            });
            let is_amount = |cell: Cell<'_>| {
                matches!(cell.value, Value::Number(it) if it.to_f64().abs() > 1.0)
                    && !cell.value.is_year()
            };
            amounts += usize::from(cell.is_some_and(|it| it.formula.is_some() && is_amount(it)));
            only_amounts &= cell.is_none_or(|it| matches!(it.value, Value::Number(_)));
        }
    });
    has_the_shape && only_amounts && amounts >= 2
}

/// Whether it is `a-b`, perhaps inside `ABS` or `ROUND`.
fn is_difference(expr: &Expr<'_>) -> bool {
    match expr.bare() {
        Expr::Operation { rest, .. } => rest.iter().any(|it| it.operator == Operator::Subtract),
        Expr::Call(call) if ["ABS", "ROUND"].contains(&call.function.name) => {
            call.arguments.first().is_some_and(is_difference)
        }
        _ => false,
    }
}

/// Says what a condition gives when two amounts agree: `TRUE` for `a=b` and `ABS(a-b)<0.01`, and `FALSE`
/// for `a<>b`. Of any other, such as `errors=1` or `cash<0`, we cannot tell which way is good.
fn on_agreement(condition: &Expr<'_>) -> Option<bool> {
    let Expr::Operation { first, rest } = condition.bare() else {
        return None;
    };
    let [step] = &rest[..] else { return None };
    let is_typed =
        |it: &Expr<'_>| it.is_constant() || matches!(it.bare(), Expr::Text(_) | Expr::Boolean(_));
    let are_amounts = is_difference(first) || !(is_typed(first) || is_typed(&step.operand));
    let is_distance = is_difference(first)
        && matches!(first.bare(), Expr::Call(call) if call.function.name == "ABS");
    match step.operator {
        Operator::Equal if are_amounts => Some(true),
        Operator::NotEqual if are_amounts => Some(false),
        Operator::Less | Operator::LessOrEqual if is_distance => Some(true),
        Operator::Greater | Operator::GreaterOrEqual if is_distance => Some(false),
        _ => None,
    }
}

/// Most checks give 0 when all is well, but `IF(a=b,1,0)` gives 1.
fn passes_as_one(formula: &Expr<'_>) -> bool {
    let Expr::Call(call) = formula.bare() else {
        return false;
    };
    match (call.function.name, &call.arguments[..]) {
        ("IF", [condition, Expr::Number(1.0), Expr::Number(0.0)]) => {
            on_agreement(condition) == Some(true)
        }
        ("IF", [condition, Expr::Number(0.0), Expr::Number(1.0)]) => {
            on_agreement(condition) == Some(false)
        }
        _ => false,
    }
}

/// Whether a cell that is known to be a check passes with a value: `TRUE`, zero, empty text or a word such as `OK`.
pub fn passes(snapshot: &Snapshot, (sheet, at): Place, value: Value<&str>) -> bool {
    let cells = &snapshot.sheets[sheet].cells;
    let wants_one = || {
        let formula = cells.get(at).and_then(|cell| cell.formula);
        formula.is_some_and(|id| {
            cells
                .formula(id)
                .tree()
                .is_ok_and(|tree| passes_as_one(&tree))
        })
    };
    match value.plain() {
        Value::Boolean(is_true) => is_true,
        Value::Number(number) if [0.0, 1.0].contains(&number.to_f64()) && wants_one() => {
            number.to_f64() == 1.0
        }
        Value::Number(number) => number.to_f64().abs() < ROUNDING,
        Value::Text(text) => text.trim().is_empty() || text == "TRUE" || says_pass(text),
        _ => false,
    }
}

/// Gives the checks that pass.
pub fn check_cells<'a>(
    snapshot: &'a Snapshot,
    captions: &'a Captions<'a>,
) -> impl Iterator<Item = Place> + 'a {
    let cells = snapshot
        .sheets
        .iter()
        .enumerate()
        .flat_map(|(index, sheet)| sheet.cells.iter().map(move |cell| (index, cell)));
    let passing = cells.filter(|(sheet, cell)| {
        let place = (*sheet, cell.at);
        cell.formula.is_some()
            && cell.value != Value::Text("")
            && stored_value(snapshot, place).is_some_and(|value| passes(snapshot, place, value))
    });
    let is_labelled = |&(sheet, at): &Place| {
        captions
            .label(sheet, at.into())
            .is_some_and(|label| CHECKS.are_in(&label))
            || is_built_as_check(snapshot, (sheet, at))
    };
    passing
        .map(|(sheet, cell)| (sheet, cell.at))
        .filter(is_labelled)
}

/// Whether a cell is a check that passed in the old version and does not in the new one.
pub fn has_failed(both: [(&Captions<'_>, Place); 2]) -> bool {
    let [(before, from), (after, place)] = both;
    let [Some(old), Some(new)] = both.map(|(version, at)| stored_value(version.snapshot, at))
    else {
        return false;
    };
    // An edit may have put another text between the cell and its label.
    let is_labelled = |words: &Terms| {
        both.iter().any(|(version, (sheet, at))| {
            let label = version.label(*sheet, (*at).into());
            label.is_some_and(|label| words.are_in(&label))
        })
    };
    let is_a_check = || is_labelled(&CHECKS) || is_built_as_check(before.snapshot, from);
    let is_a_test = || is_a_check() || is_labelled(&TESTS);
    match (old, new) {
        (Value::Boolean(true), Value::Boolean(true)) => false,
        (Value::Boolean(true), _) => is_a_test() && !is_labelled(&ALARMS),
        (Value::Boolean(false), Value::Boolean(true)) => is_labelled(&ALARMS),
        (Value::Number(_), Value::Number(_)) => {
            passes(before.snapshot, from, old)
                && !passes(after.snapshot, place, new)
                && is_a_check()
        }
        (Value::Text(old), Value::Text(new)) if says_pass(old) => {
            !says_pass(new) && (says_failure(new) || is_a_test())
        }
        (Value::Text(old), _) if says_pass(old) => true,
        (Value::Text(""), Value::Text(new)) => says_failure(new) && is_a_check(),
        _ => false,
    }
}
