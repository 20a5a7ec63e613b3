//! `--set 'Inputs!B3=27%'`: a place, and a value as one would type it into Excel.

use xldiff_calc::{Change, Content, Scalar};
use xldiff_formula::{CellRef, ERRORS, Expr, Formula, Range, Spelling};
use xldiff_snapshot::{Calendar, Cells, Reading, Snapshot};

use xldiff_layout::is_typed;
use xldiff_layout::{PlaceError, locate};

/// A name or a label may stand for a row of inputs, but not for a whole column.
const MOST_CELLS: u64 = 10_000;

#[derive(Debug, thiserror::Error)]
pub enum CalcError {
    #[error(transparent)]
    Place(#[from] PlaceError),
    #[error("cannot set {assignment:?}: {problem}")]
    Assignment { assignment: String, problem: String },
    #[error("{0}")]
    Output(String),
}

pub(super) fn changes(snapshot: &Snapshot, assignment: &str) -> Result<Vec<Change>, CalcError> {
    let refusal = |problem: String| CalcError::Assignment {
        assignment: assignment.to_owned(),
        problem,
    };
    let (place, typed) = split(assignment)
        .ok_or_else(|| refusal("give a cell and a value, as in Inputs!B3=27%".to_owned()))?;
    let (sheet, range) = locate(snapshot, place)?;
    if range.cell_count() > MOST_CELLS {
        return Err(refusal(format!("{range} has more than {MOST_CELLS} cells")));
    }
    let cells = &snapshot.sheets[sheet].cells;
    if let Some(cell) = cells.within(range).find(|cell| cell.is_filled) {
        return Err(refusal(format!(
            "{} is part of an array, and has no content of its own",
            cell.at
        )));
    }
    let content = match typed.trim().strip_prefix('=') {
        Some(formula) => {
            let formula = Formula::parse(&Spelling::default().show(formula), range.first);
            formula.tree().map_err(|error| refusal(error.to_string()))?;
            Content::Formula(formula)
        }
        None => Content::Value(
            value(typed, snapshot.calendar, holds_number(cells, range)).map_err(refusal)?,
        ),
    };
    let Range { first, last } = range;
    let places = (first.row..=last.row)
        .flat_map(|row| (first.col..=last.col).map(move |col| CellRef::new(row, col)));
    let change = |at| Change {
        place: (sheet, at),
        content: content.clone(),
    };
    Ok(places.map(change).collect())
}

/// What a cell holds once `typed` is entered. `None` if that clears it.
pub fn typed_content(
    typed: &str,
    calendar: Calendar,
    replaces_number: bool,
) -> Result<Option<xldiff_diff::Content>, String> {
    let Some(formula) = typed.trim().strip_prefix('=') else {
        let value = value(typed, calendar, replaces_number)?;
        return Ok(xldiff_diff::Content::of_value(value.to_value(), calendar));
    };
    let formula = Spelling::default().show(formula);
    Expr::parse(&formula).map_err(|error| error.to_string())?;
    Ok(Some(xldiff_diff::Content::of_formula(&formula, None)))
}

/// At the first `=` that is not within a sheet's quoted name.
fn split(assignment: &str) -> Option<(&str, &str)> {
    let text = assignment.trim_start();
    let after_sheet = text.strip_prefix('\'').and(text.find("'!")).unwrap_or(0);
    let (place, rest) = text.split_at(after_sheet + text[after_sheet..].find('=')?);
    Some((place, &rest[1..]))
}

fn holds_number(cells: &Cells, range: Range) -> bool {
    let first = cells.get(range.first);
    first.is_some_and(|cell| {
        cell.value.number().is_some() || (cell.formula.is_some() && is_typed(cells, &cell))
    })
}

/// Text in place of a number is most likely a number that was not understood, so it is refused.
fn value(typed: &str, calendar: Calendar, replaces_number: bool) -> Result<Scalar, String> {
    let typed = typed.trim();
    if let Some(text) = typed.strip_prefix('\'') {
        return Ok(text.into());
    }
    if let Some(reading) = Reading::of_typed(typed, calendar) {
        return Ok(reading.number.into());
    }
    let upper = typed.to_uppercase();
    Ok(
        match (
            upper.as_str(),
            ERRORS.into_iter().find(|error| *error == upper),
        ) {
            ("", _) => Scalar::Empty,
            ("TRUE" | "FALSE", _) => Scalar::Boolean(upper == "TRUE"),
            (_, Some(error)) => Scalar::Error(error),
            _ if replaces_number => {
                return Err(format!(
                    "the cell holds a number, and {typed:?} is not clearly one. Write a number as 1250.5 or 27%, \
                 a date as 2026-01-31, a formula with its own = (B3==B2*2), or text after an apostrophe"
                ));
            }
            _ => typed.into(),
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_people_type_them() {
        let read = |typed| value(typed, Calendar::From1900, true);
        for (typed, number) in [
            ("27%", 0.27),
            (" 27\u{a0}% ", 0.27),
            ("$1,250.50", 1250.5),
            ("1,000,000", 1e6),
            ("(500)", -500.0),
            ("\u{2212}3e2", -300.0),
            ("2026-01-31", 46053.0),
            ("12:00", 0.5),
        ] {
            assert_eq!(read(typed), Ok(Scalar::Number(number)), "{typed}");
        }
        assert_eq!(read("'007"), Ok("007".into()));
        assert_eq!(read("true"), Ok(Scalar::Boolean(true)));
        assert_eq!(read(""), Ok(Scalar::Empty));
    }

    #[test]
    fn what_could_be_two_numbers_is_refused() {
        for typed in ["1,5", "1,250", "1.250,5", "01/02/2026", "B2*2"] {
            assert!(value(typed, Calendar::From1900, true).is_err(), "{typed}");
        }
        assert_eq!(value("High", Calendar::From1900, false), Ok("High".into()));
    }

    #[test]
    fn a_sheet_s_name_may_hold_an_equals_sign() {
        assert_eq!(split("'a=b'!B3==B2*2"), Some(("'a=b'!B3", "=B2*2")));
    }
}
