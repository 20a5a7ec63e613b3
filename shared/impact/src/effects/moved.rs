//! Finds the stored results that differ.

use rayon::prelude::*;
use xldiff_diff::{Alignment, Options, Place};
use xldiff_snapshot::{Snapshot, Value};

use super::versions::Versions;
use xldiff_layout::has_failed;

/// Two programs, or two processors, may add the same numbers in another order.
const ARITHMETIC_NOISE: f64 = 1e-12;

/// Cells of the new workbook.
#[derive(Default)]
pub(super) struct Moved {
    /// Results that were results before too, and differ. In order.
    pub all: Vec<Place>,
    /// Results that are errors, and were none.
    pub errors: Vec<Place>,
    /// How many of `errors`, from the first, do not just pass another on.
    pub error_origins: usize,
    pub failed_checks: Vec<Place>,
}

impl Moved {
    pub fn find(versions: &Versions<'_>, options: &Options) -> Self {
        let (old, new, alignment) = (
            versions.old.snapshot,
            versions.new.snapshot,
            versions.alignment,
        );
        if old.has_formulas() && !old.has_results() {
            return Self::default();
        }
        let sheets = (0..new.sheets.len())
            .into_par_iter()
            .map(|sheet| on_sheet(old, new, alignment, sheet));
        let mut moved = Self::default();
        for sheet in sheets.collect::<Vec<_>>() {
            moved.all.extend(sheet.all);
            moved.errors.extend(sheet.errors);
        }
        let is_wanted = |&(sheet, at): &Place| !options.ignores(new, sheet, at);
        moved.errors.retain(is_wanted);
        let failed = moved.all.iter().copied().filter(|&place| {
            let from = versions.alignment.backward(place);
            from.is_some_and(|from| {
                has_failed([
                    (&versions.old.captions, from),
                    (&versions.new.captions, place),
                ])
            })
        });
        moved.failed_checks = failed.filter(is_wanted).collect();
        moved.error_origins = versions.put_origins_first(&mut moved.errors);
        moved
    }
}

fn on_sheet(old: &Snapshot, new: &Snapshot, alignment: &Alignment, sheet: usize) -> Moved {
    let (cells, mut moved) = (&new.sheets[sheet].cells, Moved::default());
    if cells.formulas().is_empty() {
        return moved;
    }
    for cell in cells
        .iter()
        .filter(|cell| !cell.is_hardcoded() && cell.value != Value::Empty)
    {
        let place = (sheet, cell.at);
        let before = alignment
            .backward(place)
            .and_then(|(sheet, at)| old.sheets[sheet].cells.get(at));
        let is_error = |value| matches!(value, Value::Error(_));
        // What a cell showed that had no stored result is not known.
        if before.is_some_and(|before| before.value == Value::Empty) {
            continue;
        }
        if is_error(cell.value) && !before.is_some_and(|before| is_error(before.value)) {
            moved.errors.push(place);
        }
        if before.is_some_and(|before| !before.is_hardcoded() && differ(before.value, cell.value)) {
            moved.all.push(place);
        }
    }
    moved
}

pub(super) fn differ(old: Value<&str>, new: Value<&str>) -> bool {
    match old.number().zip(new.number()) {
        Some((old, new)) if old != new => {
            let (old, new) = (old.to_f64(), new.to_f64());
            (old - new).abs() > ARITHMETIC_NOISE * old.abs().max(new.abs()).max(1.0)
        }
        Some(_) => false,
        None => match (old.plain(), new.plain()) {
            // LibreOffice stores a truth value as 1 or 0 in a cell that has a number format.
            (Value::Boolean(truth), Value::Number(number))
            | (Value::Number(number), Value::Boolean(truth)) => f64::from(truth) != number.to_f64(),
            _ => old != new,
        },
    }
}
