//! Finds the columns that a user named as keys.

use xldiff_formula::{Axis, Range};
use xldiff_snapshot::{Sheet, Snapshot, folded};

use crate::options::on_sheet;

/// Titles and notes may stand above a header.
const HEADER_ROWS: usize = 50;

fn by_header(sheet: &Sheet, header: &str) -> Option<u32> {
    let header = folded(header);
    let mut cells = sheet
        .cells
        .rows()
        .take(HEADER_ROWS)
        .flat_map(|row| row.cells());
    let cell = cells.find(|cell| folded(&cell.value.content(Default::default())) == header)?;
    Some(cell.at.col)
}

fn by_letter(sheet: &Sheet, letter: &str) -> Option<u32> {
    let range: Range = format!("{letter}:{letter}").parse().ok()?;
    (range.is_lines(Axis::Column) && sheet.cells.within(range).next().is_some())
        .then_some(range.first.col)
}

/// The key columns of each sheet. A header is looked for first, then a column's letter.
pub(crate) fn resolve(
    new: &Snapshot,
    keys: &[String],
    warnings: &mut Vec<String>,
) -> Vec<Vec<u32>> {
    let mut columns = vec![Vec::new(); new.sheets.len()];
    for key in keys {
        let (name, column) = on_sheet(key);
        let only = name.map(|name| new.find_sheet(&name));
        let sheets = new
            .sheets
            .iter()
            .enumerate()
            .filter(|&(i, _)| only.is_none_or(|only| only == Some(i)));
        let found = [by_header, by_letter].into_iter().find_map(|find| {
            let found = sheets
                .clone()
                .filter_map(|(index, sheet)| Some((index, find(sheet, column)?)));
            Some(found.collect::<Vec<_>>()).filter(|found| !found.is_empty())
        });
        match found {
            Some(found) => found
                .into_iter()
                .for_each(|(index, col)| columns[index].push(col)),
            None => warnings.push(format!(
                "the key {key:?} names no column of the new workbook, and is not used"
            )),
        }
    }
    columns
}

/// Says which key names no column, if one does not.
pub fn check_keys(snapshot: &Snapshot, keys: &[String]) -> Result<(), String> {
    let is_unknown = |key: &&String| {
        resolve(snapshot, std::slice::from_ref(key), &mut Vec::new())
            .concat()
            .is_empty()
    };
    keys.iter().find(is_unknown).map_or(Ok(()), |key| {
        Err(format!("the key {key:?} names no column"))
    })
}
