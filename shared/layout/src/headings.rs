//! The headings that a cell stands under, such as `Assumptions`.

use xldiff_formula::CellRef;
use xldiff_snapshot::{Cell, Sheet};

/// A section is looked at for so many rows upwards, and so many columns to the left of its values.
const MOST_ROWS: u32 = 40;
const MOST_COLUMNS: u32 = 4;
/// A text of more bytes is a remark.
const LONGEST_HEADING: usize = 50;

/// Gives the texts above a cell that have no value beside them, nearest first: those of its own
/// section and of the one around that.
pub(crate) fn headings(sheet: &Sheet, at: CellRef) -> impl Iterator<Item = &str> {
    let values = sheet
        .cells
        .row(at.row)
        .map(|row| row.between(0, at.col).cells());
    let label =
        values.and_then(|mut cells| cells.rfind(|it| it.value.text().is_some() && it.at != at));
    let first = label
        .map_or(at.col, |it| it.at.col)
        .saturating_sub(MOST_COLUMNS / 2);
    let last = at.col.min(first + 2 * MOST_COLUMNS);
    let rows = sheet
        .cells
        .rows_between(at.row.saturating_sub(MOST_ROWS), at.row)
        .rev();
    let only_texts = rows.map(move |row| row.between(first, last).cells());
    let only_texts = only_texts
        .filter(|cells| cells.len() > 0 && cells.clone().all(|it| it.value.text().is_some()));
    let texts = only_texts.take(2).flatten().filter(Cell::is_hardcoded);
    texts
        .filter_map(|it| it.value.text())
        .filter(|it| it.len() <= LONGEST_HEADING)
}
