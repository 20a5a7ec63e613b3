//! What a person would call a cell: the label of its row and the header of its column.
//!
//! A label is only taken from the cell's own block, since no label is better than a wrong one. The
//! exception is a header that plainly serves later blocks too, such as a model's timeline.

use xldiff_formula::CellRef;

use crate::{Calendar, Cell, Kind, Locale, Row, Sheet, Value};

/// In characters. A longer text is a note, and its start says enough.
const LONGEST_LABEL: usize = 60;
/// How many header rows, and how many cells of a row, are looked through for one cell.
const MAX_SEARCHED: usize = 256;
/// Fewer periods side by side may be chance, and fewer values in a row are no series.
const SHORTEST_SERIES: usize = 3;

pub struct Labels<'a> {
    sheet: &'a Sheet,
    calendar: Calendar,
    /// From top to bottom.
    headers: Vec<Header>,
}

struct Header {
    row: u32,
    /// The last row of the block under it, which ends at an empty row or the next header.
    last_row: u32,
    /// The first column of its periods, if it is a timeline.
    timeline_from: Option<u32>,
}

impl<'a> Labels<'a> {
    pub fn new(sheet: &'a Sheet, calendar: Calendar) -> Self {
        let mut headers: Vec<Header> = Vec::new();
        let mut above: Option<Row<'_>> = None;
        let mut rows = sheet.cells.rows().peekable();
        while let Some(row) = rows.next() {
            // A header opens a block: above it is a gap, or a title.
            let opens_block = above.is_none_or(|above| {
                above.number + 1 < row.number || 2 * above.cells().len() <= row.cells().len()
            });
            let latest = headers.last_mut();
            let is_under_header = latest.as_ref().is_some_and(|it| it.row + 1 == row.number);
            let is_header = (opens_block || (is_under_header && timeline_start(row).is_some()))
                && reads_as_header(row)
                && !is_setting(sheet, row, rows.peek().copied());
            match latest {
                _ if is_header => headers.push(Header {
                    row: row.number,
                    last_row: row.number,
                    timeline_from: timeline_start(row),
                }),
                // One empty row may stand between a header and its block.
                Some(header) if row.number <= (header.last_row + 1).max(header.row + 2) => {
                    header.last_row = row.number;
                }
                _ => {}
            }
            above = Some(row);
        }
        Self {
            sheet,
            calendar,
            headers,
        }
    }

    /// The text that opens the cell's block of columns, to its left.
    pub fn row(&self, at: CellRef) -> Option<String> {
        let left = self.sheet.cells.row(at.row)?;
        let left = left.between(0, at.col.checked_sub(1)?);
        let header = self.header_of(at).map(|header| header.at.row);
        let is_under_header =
            |col| header.is_some_and(|row| self.sheet.cells.get(CellRef::new(row, col)).is_some());
        let (mut label, mut next_col) = (None, at.col);
        for cell in left.cells().rev().take(MAX_SEARCHED) {
            let is_apart = cell.at.col + 1 < next_col;
            let is_value = cell.value.text().is_none();
            match label {
                Some(_) if is_apart => break,
                // In `Rate | 5% | Term | 10` each value has its own label. A record has one key.
                Some(_) if is_value && !is_under_header(cell.at.col) => break,
                // A value beyond a gap belongs to the block next door, and so does its label.
                None if is_apart && is_value && !is_under_header(next_col - 1) => return None,
                _ if is_words(&cell) => label = Some(cell),
                _ => {}
            }
            next_col = cell.at.col;
        }
        let first_cell = left.cells().next();
        self.spell(label.or(first_cell.filter(|cell| matches!(cell.value, Value::Date { .. })))?)
    }

    /// The header of the cell's table, or else of its block.
    pub fn column(&self, at: CellRef) -> Option<String> {
        self.spell(self.header_of(at)?)
    }

    /// The rows that read as headers, top to bottom.
    pub fn header_rows(&self) -> Vec<u32> {
        self.headers.iter().map(|header| header.row).collect()
    }

    fn header_of(&self, at: CellRef) -> Option<Cell<'a>> {
        let cell_in = |row| self.sheet.cells.get(CellRef::new(row, at.col));
        let tables = self.sheet.objects_of(Kind::Table);
        let tables = tables.filter(|table| table.as_table().header_rows > 0);
        if let Some(table) = tables.flat_map(|it| &it.ranges).find(|it| it.contains(at)) {
            return cell_in(table.first.row).filter(|header| header.at != at);
        }
        let above = &self.headers[..self.headers.partition_point(|it| it.row <= at.row)];
        if above.last()?.row == at.row {
            return None;
        }
        let mut is_nearest = true;
        for header in above.iter().rev().take(MAX_SEARCHED) {
            let Some(cell) = cell_in(header.row) else {
                continue;
            };
            let is_own_block = at.row <= header.last_row;
            if is_own_block || self.serves_later_block(header, at, is_nearest) {
                return Some(cell);
            }
            if header.timeline_from.is_some() {
                break;
            }
            is_nearest = false;
        }
        None
    }

    /// Whether the cell's row has the shape of the header: a label, and values under its columns.
    fn serves_later_block(&self, header: &Header, at: CellRef, is_nearest: bool) -> bool {
        let cells = &self.sheet.cells;
        let Some((titles, row)) = cells.row(header.row).zip(cells.row(at.row)) else {
            return false;
        };
        let Some(first) = row.cells().next() else {
            return false;
        };
        let values = row.cells().skip(1).take(MAX_SEARCHED);
        let has_title = |cell: &Cell<'_>| titles.get(cell.at.col).is_some();
        match header.timeline_from {
            Some(start) => {
                let series = values.filter(|cell| cell.at.col >= start && has_title(cell));
                at.col >= start && first.at.col < start && series.count() >= SHORTEST_SERIES
            }
            None => {
                let fills_most = 2 * row.cells().len() > titles.cells().len().max(4);
                is_nearest && fills_most && values.clone().all(|cell| has_title(&cell))
            }
        }
    }

    fn spell(&self, cell: Cell<'_>) -> Option<String> {
        let text = cell.value.content(self.calendar);
        let words = text.trim().trim_end_matches(':').split_whitespace();
        let mut label = Vec::from_iter(words).join(" ");
        if let Some((end, _)) = label.char_indices().nth(LONGEST_LABEL) {
            label.replace_range(end.., "…");
        }
        (!label.is_empty()).then_some(label)
    }
}

fn is_words(cell: &Cell<'_>) -> bool {
    let text = cell.value.text();
    text.is_some_and(|text| text.contains(char::is_alphabetic) && !text.contains("://"))
}

/// A date, a year, a month's name, or a short code with a number such as `FY25` or `Q3`.
fn is_period(cell: &Cell<'_>) -> bool {
    const LONGEST_CODE: usize = "Quarter 4 2025".len();
    let Some(text) = cell.value.text().map(str::trim) else {
        return matches!(cell.value, Value::Date { .. }) || cell.value.is_year();
    };
    let is_code = text.len() <= LONGEST_CODE && text.contains(|c: char| c.is_ascii_digit());
    is_code || Locale::US.language.month_named(text).is_some()
}

/// Words, dates and years, with no more than a tenth of anything else.
fn reads_as_header(row: Row<'_>) -> bool {
    let fits = |cell: &Cell<'_>| {
        matches!(cell.value, Value::Text(_) | Value::Date { .. }) || cell.value.is_year()
    };
    let width = row.cells().len();
    width >= 2 && row.cells().filter(|it| !fits(it)).nth(width / 10).is_none()
}

/// The column of the first period, if most of the row is periods, and no dates run backwards.
fn timeline_start(row: Row<'_>) -> Option<u32> {
    let periods = row.cells().filter(is_period);
    let serials = periods.clone().filter_map(|cell| cell.value.number());
    let count = periods.clone().count();
    let is_timeline = count >= SHORTEST_SERIES
        && 2 * count > row.cells().len()
        && serials.is_sorted_by(|a, b| a.to_f64() <= b.to_f64());
    periods
        .map(|cell| cell.at.col)
        .next()
        .filter(|_| is_timeline)
}

/// Whether two words are a label and its value, as in `Method | SLM`, and not two headers.
fn is_setting(sheet: &Sheet, row: Row<'_>, below: Option<Row<'_>>) -> bool {
    let mut cells = row.cells();
    let (Some(label), Some(value), None) = (cells.next(), cells.next(), cells.next()) else {
        return false;
    };
    let Some(below) = below else {
        return true;
    };
    let look = |row, cell: Cell<'_>| sheet.formats.at(CellRef::new(row, cell.at.col));
    let looks_like_next_label = look(row.number, label) == look(below.number, label)
        && look(row.number, label) != look(row.number, value);
    let further_right = below.between(value.at.col + 1, u32::MAX).cells();
    let has_values_beyond = further_right.filter(|it| it.value.text().is_none()).count() >= 2;
    looks_like_next_label || has_values_beyond
}
