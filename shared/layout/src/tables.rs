//! Finds the tables of a sheet.

use crate::labels::Labels;
use xldiff_formula::{Axis, Range};
use xldiff_snapshot::{Kind, Sheet};

/// Excel's tables with their names, and each header row with at least two rows right under it.
pub fn find_tables(sheet: &Sheet, labels: &Labels<'_>) -> Vec<(Range, Option<String>)> {
    let mut found: Vec<(Range, Option<String>)> = sheet
        .objects_of(Kind::Table)
        .filter_map(|table| Some((*table.ranges.first()?, Some(table.name.clone()))))
        .collect();
    let (declared, headers) = (found.len(), labels.header_rows());
    for (place, header) in headers
        .iter()
        .filter_map(|&row| sheet.cells.row(row))
        .enumerate()
    {
        let next = headers.get(place + 1).map_or(u32::MAX, |row| row - 1);
        let under = sheet
            .cells
            .rows_between(header.number, next)
            .zip(header.number..)
            .take_while(|(row, number)| row.number == *number)
            .count() as u32;
        let Some(range) = header
            .cells()
            .map(|cell| Range::from(cell.at))
            .reduce(Range::union)
            .filter(|_| under > 2)
        else {
            continue;
        };
        let range = range.with_span(Axis::Row, (header.number, header.number + under - 1));
        found.extend(
            found[..declared]
                .iter()
                .all(|(table, _)| table.intersection(range).is_none())
                .then_some((range, None)),
        );
    }
    found.sort();
    found
}
