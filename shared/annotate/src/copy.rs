//! A new workbook with another's values and formats, and nothing else of it.

use xldiff_diff::{HIDDEN, Options};
use xldiff_snapshot::{Cells, CellsBuilder, Kind, Sheet, SheetKind, Snapshot, Value};
use xldiff_writer::WriteStep;

use crate::error::Error;
use crate::list::blank_workbook;

pub(crate) fn read(bytes: Vec<u8>) -> Result<Snapshot, Error> {
    Ok(xldiff_workbook::read(bytes, &Default::default())?)
}

pub(crate) fn values(workbook: &Snapshot) -> Result<Snapshot, Error> {
    let blank = read(blank_workbook().save_to_buffer()?)?;
    let sheet = |sheet: &Sheet| Sheet {
        name: sheet.name.clone(),
        kind: SheetKind::Worksheet,
        visibility: sheet.visibility,
        cells: plain_cells(&sheet.cells),
        formats: sheet.formats.clone(),
        rows: sheet.rows.clone(),
        columns: sheet.columns.clone(),
        objects: sheet.objects_of(Kind::MergedRange).cloned().collect(),
        ..Sheet::default()
    };
    let mut wanted = Snapshot {
        sheets: workbook.sheets.iter().map(sheet).collect(),
        formats: workbook.formats.clone(),
        calendar: workbook.calendar,
        ..blank.clone()
    };
    // A checkbox needs parts of its own workbook.
    for format in &mut wanted.formats {
        format.align.checkbox = false;
    }
    let options = Options {
        align: false,
        ..Options::default()
    };
    let changes = xldiff_diff::compare(&blank, &wanted, &options).changes;
    let steps = Vec::from_iter(changes.into_iter().map(|it| WriteStep::from(it.operation)));
    Ok(xldiff_writer::write_keeping_results(&blank, &steps, None)?.snapshot)
}

/// Each formula gives way to its stored result or, if it has none, to its text.
fn plain_cells(cells: &Cells) -> Cells {
    let mut plain = CellsBuilder::default();
    for cell in cells.iter() {
        let formula = cell.formula.filter(|_| cell.value == Value::Empty);
        let value = match formula {
            // A snapshot holds a hidden value as an error that names its type: `[number]`.
            _ if matches!(cell.value, Value::Error(text) if text.starts_with('[')) => {
                Value::Text(plain.text(HIDDEN))
            }
            Some(id) => Value::Text(plain.text(&cells.formula(id).text(cell.at))),
            None if cell.value == Value::Text("") => continue,
            None => cell.value.map(|text| plain.text(text)),
        };
        plain.push(cell.at, value, None);
    }
    plain.finish()
}
