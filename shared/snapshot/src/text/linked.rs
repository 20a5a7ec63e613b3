//! The values that are kept of other workbooks: a file for each link, with a line for each sheet, cell and name.

use super::cells::{columns, parse_value, write_value};
use super::file::File;
use super::lines::{self, escaped, unescape};
use super::loader::Loader;
use super::sheets::stem;
use crate::{Calendar, CellsBuilder, LinkedBook, LinkedName, ParseError, Sheet};

const FOLDER: &str = "results/links/";

pub(super) fn file(index: usize, book: &LinkedBook) -> File<'static> {
    let mut text = format!("book\t{}\n", escaped(&book.name));
    for LinkedName {
        name,
        scope,
        refers_to,
    } in &book.names
    {
        let scope = scope.map(|it| (it + 1).to_string()).unwrap_or_default();
        text += &format!(
            "name\t{}\t{scope}\t={}\n",
            escaped(name),
            escaped(refers_to)
        );
    }
    for sheet in &book.sheets {
        text += &format!("sheet\t{}\n", escaped(&sheet.name));
        for cell in sheet.cells.iter() {
            cell.at.write(&mut text);
            text.push('\t');
            write_value(cell.value, Calendar::default(), &mut text);
            text.push('\n');
        }
    }
    File::text(format!("{FOLDER}{}.txt", stem(index, &book.name)), text).recorded_only()
}

pub(super) fn parse(loader: &Loader<'_>) -> Result<Vec<LinkedBook>, ParseError> {
    let mut paths = Vec::from_iter(loader.paths().filter(|it| it.starts_with(FOLDER)));
    // The hundredth link has a longer number than the ninety-ninth.
    paths.sort_by_key(|path| (path.find('.'), *path));
    paths
        .into_iter()
        .map(|path| parse_book(path, &loader.required(path)?))
        .collect()
}

fn parse_book(path: &str, text: &str) -> Result<LinkedBook, ParseError> {
    let mut book = LinkedBook::default();
    let mut sheets: Vec<(String, CellsBuilder)> = Vec::new();
    lines::each(path, text, |line| {
        match line.split_once('\t')? {
            ("book", name) => book.name = unescape(name).into(),
            ("sheet", name) => sheets.push((unescape(name).into(), CellsBuilder::default())),
            ("name", rest) => {
                let (name, rest) = rest.split_once('\t')?;
                let (scope, refers_to) = rest.split_once("\t=")?;
                book.names.push(LinkedName {
                    name: unescape(name).into(),
                    scope: scope.parse::<usize>().ok().and_then(|it| it.checked_sub(1)),
                    refers_to: unescape(refers_to).into(),
                });
            }
            _ => {
                let ((at, content, note), (_, cells)) = (columns(line)?, sheets.last_mut()?);
                let value = parse_value(content, note, cells)?;
                cells.push(at, value, None);
            }
        }
        Some(())
    })?;
    let sheet = |(name, cells): (String, CellsBuilder)| Sheet {
        name,
        cells: cells.finish(),
        ..Sheet::default()
    };
    book.sheets = sheets.into_iter().map(sheet).collect();
    Ok(book)
}
