//! `--set 'Inputs!B3=27%'`: a place, and a value as one would type it into Excel.

use xldiff_calc::{Change, Content};
use xldiff_formula::{Formula, Range};
use xldiff_snapshot::{Cells, Entry, EntryCell, Snapshot};

use xldiff_layout::is_typed;
use xldiff_layout::{PlaceError, Target, locate_target};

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
    let (place, typed) = split_assignment(assignment)
        .ok_or_else(|| refusal("give a cell and a value, as in Inputs!B3=27%".to_owned()))?;
    let Target { sheet, ranges, .. } = locate_target(snapshot, place)?;
    let range = ranges.iter().copied().fold(ranges[0], Range::union);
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
    let cell = EntryCell {
        holds_number: holds_number(cells, range),
        ..EntryCell::at(snapshot, (sheet, range.first))
    };
    let content = match cell.read(typed).map_err(refusal)? {
        Entry::Formula { text, .. } => Content::Formula(Formula::parse(&text, range.first)),
        entry => Content::Value(entry.value().into()),
    };
    let change = |at| Change {
        place: (sheet, at),
        content: content.clone(),
    };
    Ok(ranges
        .into_iter()
        .flat_map(Range::cells)
        .map(change)
        .collect())
}

/// At the first `=` that is not within a sheet's quoted name.
pub fn split_assignment(assignment: &str) -> Option<(&str, &str)> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sheet_s_name_may_hold_an_equals_sign() {
        assert_eq!(
            split_assignment("'a=b'!B3==B2*2"),
            Some(("'a=b'!B3", "=B2*2"))
        );
    }
}
