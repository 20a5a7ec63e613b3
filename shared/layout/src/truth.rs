//! Knows a stored `TRUE` or `FALSE`, however the program that saved it spelled it.

use xldiff_graph::Place;
use xldiff_snapshot::{Snapshot, Value};

/// What a cell holds. Some programs store a truth value as text, and LibreOffice stores it as 1 or 0
/// in a cell that has a number format.
pub fn stored_value(snapshot: &Snapshot, (sheet, at): Place) -> Option<Value<&str>> {
    let cells = &snapshot.sheets[sheet].cells;
    let cell = cells.get(at)?;
    let is_test = || {
        cell.formula
            .is_some_and(|id| cells.formula(id).tree().is_ok_and(|tree| tree.is_test()))
    };
    Some(match cell.value.plain() {
        Value::Text(word @ ("TRUE" | "FALSE")) => Value::Boolean(word == "TRUE"),
        Value::Number(number) if [0.0, 1.0].contains(&number.to_f64()) && is_test() => {
            Value::Boolean(number.to_f64() == 1.0)
        }
        other => other,
    })
}
