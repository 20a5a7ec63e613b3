//! What a workbook says of itself. Nothing is made up: these are its own words.

use xldiff_snapshot::{Kind, Sheet, Snapshot, Visibility};

/// A cover's title and the lines under it.
const MOST_LINES: usize = 3;
/// A title stands within the first few rows that have anything.
const OPENING_ROWS: usize = 6;
/// Text further to the right than column H is a side note.
const LAST_TITLE_COLUMN: u32 = 7;
/// In characters.
const LONGEST_LINE: usize = 300;

/// The document's title, subject and description, then the opening lines of its first sheet.
pub(super) fn purpose(snapshot: &Snapshot) -> Vec<String> {
    let settings = snapshot
        .objects_of(Kind::Setting)
        .filter(|(sheet, _)| sheet.is_none());
    let properties = settings.flat_map(|(_, setting)| {
        ["title", "subject", "description"].map(|key| setting.fields.get(key))
    });
    let mut sheets = snapshot.sheets.iter();
    let first = sheets.find(|it| it.visibility == Visibility::Visible && !it.cells.is_empty());
    let mut lines: Vec<String> = Vec::new();
    for text in properties
        .flatten()
        .chain(first.into_iter().flat_map(opening_lines))
    {
        let words = Vec::from_iter(text.split_whitespace()).join(" ");
        let line: String = words.chars().take(LONGEST_LINE).collect();
        if !line.is_empty() && !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines
}

/// The texts that stand alone in their rows, above the first row with more.
fn opening_lines(sheet: &Sheet) -> impl Iterator<Item = &str> {
    let rows = sheet.cells.rows().take(OPENING_ROWS);
    let alone = rows.take_while(|row| row.cells().len() == 1);
    alone
        .filter_map(|row| {
            row.between(0, LAST_TITLE_COLUMN)
                .cells()
                .next()?
                .value
                .text()
        })
        .take(MOST_LINES)
}
