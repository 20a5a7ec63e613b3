//! The values that a link keeps of the other workbook (ECMA-376 part 1, 18.14.7).

use xldiff_formula::{CellRef, MAX_COLUMNS, MAX_ROWS};
use xldiff_package::xml::{Element, decode_escapes};
use xldiff_snapshot::{Cells, CellsBuilder, LinkedBook, LinkedName, Number, Sheet, Value};

/// `book` is an `externalBook`. `None` if it keeps no value.
pub(super) fn read(name: &str, book: &Element) -> Option<LinkedBook> {
    let text = |it: &Element, key| Some(decode_escapes(it.attr(key)?).into_owned());
    let sheet = |it: &Element| Sheet {
        name: text(it, "val").unwrap_or_default(),
        ..Sheet::default()
    };
    let mut sheets = Vec::from_iter(book.list("sheetNames").iter().map(sheet));
    // An xlsb has no list around these.
    for data in book
        .list("sheetDataSet")
        .iter()
        .chain(book.children("sheetData"))
    {
        if let Some(sheet) = data
            .number::<usize>("sheetId")
            .and_then(|it| sheets.get_mut(it))
        {
            sheet.cells = cells(data);
        }
    }
    let defined = |it: &Element| {
        Some(LinkedName {
            name: text(it, "name")?,
            scope: it.number("sheetId"),
            refers_to: text(it, "refersTo")?.trim_start_matches('=').to_owned(),
        })
    };
    sheets
        .iter()
        .any(|it| !it.cells.is_empty())
        .then(|| LinkedBook {
            name: name.to_owned(),
            sheets,
            names: book
                .list("definedNames")
                .iter()
                .filter_map(defined)
                .collect(),
        })
}

/// In XML a row holds its cells. In an xlsb they follow it, and give only their column.
fn cells(data: &Element) -> Cells {
    let (mut cells, mut row) = (CellsBuilder::default(), 0);
    for element in data.descendants() {
        if element.name == "row" {
            row = element.number("index").unwrap_or(0);
        } else if element.name == "cell" {
            add(element, row, &mut cells);
        }
    }
    cells.finish()
}

fn add(cell: &Element, row: u32, cells: &mut CellsBuilder) -> Option<()> {
    let at = match cell.attr("r") {
        Some(address) => CellRef::parse(address.as_bytes())?,
        None => CellRef::new(row, cell.number("column")?),
    };
    let text = cell.attr("v").or_else(|| Some(&cell.child("v")?.text))?;
    let value = match cell.attr("t") {
        _ if at.row >= MAX_ROWS || at.col >= MAX_COLUMNS => return None,
        None | Some("n") => Value::Number(Number::parse(text.trim().as_bytes())?),
        Some("b") => Value::Boolean(matches!(text, "1" | "true")),
        Some("e") => Value::Error(cells.text(text)),
        _ => Value::Text(cells.text(&decode_escapes(text).replace("\r\n", "\n"))),
    };
    cells.push(at, value, None);
    Some(())
}
