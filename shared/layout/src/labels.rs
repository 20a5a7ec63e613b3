//! What a person would call a cell: the label of its row and the header of its column.
//!
//! A label is only taken from the cell's own block, since no label is better than a wrong one. The
//! exception is a header that plainly serves later blocks too, such as a model's timeline.

use xldiff_formula::CellRef;

use xldiff_snapshot::{Calendar, Cell, Kind, Row, Sheet, Value};

use crate::timeline::{SHORTEST_SERIES, Timeline, timeline_start};
use crate::words::{ASIDES, is_unit};

/// A text of more characters is a note, and its start says enough.
const LONGEST_LABEL: usize = 60;
/// How many header rows, and how many cells of a row, are looked through for one cell.
const MAX_SEARCHED: usize = 256;
/// So many empty columns may part the quarters of a row from its years.
const WIDEST_SPACER: usize = 2;
/// A column that is empty in so many rows above and below is a spacer.
const NEAR_ROWS: u32 = 3;
/// In a wide table, a column may be empty for so many rows above.
const TALLEST_TABLE: u32 = 40;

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

    /// Gives the text that names a cell's row. It stands to the left, or else above a figure that is shown alone.
    pub fn row(&self, at: CellRef) -> Option<String> {
        self.card_title(at).or_else(|| self.name_at_left(at))
    }

    /// A dashboard puts each of a few figures under a title of its own, with nothing to their left.
    fn card_title(&self, at: CellRef) -> Option<String> {
        const MOST_CARDS: i32 = 4;
        let cell = |rows, cols| self.sheet.cells.get(at.offset(rows, cols)?);
        let is_value = |rows, cols| cell(rows, cols).is_some_and(|it| it.value.text().is_none());
        let title = cell(-1, 0)
            .filter(|it| is_words(it) && !is_code(it) && is_value(0, 0) && !is_value(1, 0))?;
        let edge = (1..=MOST_CARDS).find(|&cols| !is_value(0, -cols))?;
        let is_alone = cell(0, -edge).is_none()
            && cell(0, -edge - 1).is_none()
            && self.timeline(at).is_none_or(|it| !it.has_period(at.col));
        // In a column of labelled settings, the text above is the value of the setting before.
        let is_setting = self.name_at_left(title.at).is_some()
            && self.name_at_left(at).is_some()
            && !is_value(0, 1)
            && edge == 1;
        self.spell(title).filter(|_| is_alone && !is_setting)
    }

    fn name_at_left(&self, at: CellRef) -> Option<String> {
        let left = self
            .sheet
            .cells
            .row(at.row)?
            .between(0, at.col.checked_sub(1)?);
        let header = self.header_of(at).map(|header| header.at.row);
        let is_titled =
            |col| header.is_some_and(|row| self.sheet.cells.get(CellRef::new(row, col)).is_some());
        let (mut texts, mut next_col, mut values) = (Vec::<Cell<'_>>::new(), at.col, 0);
        for cell in left.cells().rev().take(MAX_SEARCHED) {
            let gap = cell.at.col + 1..next_col;
            let is_value = cell.value.text().is_none();
            let has_name = || texts.iter().any(|it| !self.is_aside(it));
            if !texts.is_empty() {
                // In `Rate | 5% | Term | 10` each value has its own label. A record has one key.
                let is_next_door = is_value && !is_titled(cell.at.col);
                if is_next_door || (!gap.is_empty() && has_name()) {
                    break;
                }
            } else if is_value
                && !self.bridges(at.row, gap, values > 0 || is_titled(next_col), &is_titled)
            {
                return None;
            }
            texts.extend(Some(cell).filter(is_words));
            (next_col, values) = (cell.at.col, values + usize::from(is_value));
        }
        let best = texts
            .into_iter()
            .max_by_key(|it| (!self.is_aside(it), !is_code(it), self.is_among_texts(it)));
        let first_cell = left.cells().next();
        self.spell(best.or(first_cell.filter(|cell| matches!(cell.value, Value::Date { .. })))?)
    }

    /// Whether a row goes on across some empty cells. It does under a header, and across a narrow
    /// spacer or the columns that the rows around it fill. Beyond anything wider is the block next door.
    fn bridges(
        &self,
        row: u32,
        gap: std::ops::Range<u32>,
        is_in_series: bool,
        is_titled: &dyn Fn(u32) -> bool,
    ) -> bool {
        let is_used = |col: u32| {
            let mut near = self.sheet.cells.rows_between(
                row.saturating_sub(if self.is_long(row) {
                    TALLEST_TABLE
                } else {
                    NEAR_ROWS
                }),
                row + NEAR_ROWS,
            );
            is_titled(col) || near.any(|it| it.get(col).is_some())
        };
        // The row above has a label of its own in the gap, and so a second block starts there.
        let starts_block = |col: u32| {
            let above = |cols| {
                self.sheet
                    .cells
                    .get(CellRef::new(row, col).offset(-1, cols)?)
            };
            let has_value =
                above(1).is_some_and(|it| it.value.text().is_none() && !it.value.is_year());
            above(0).is_some_and(|it| is_words(&it)) && above(-1).is_none() && has_value
        };
        if gap.clone().take(MAX_SEARCHED).any(starts_block) {
            return false;
        }
        let spacers = gap
            .clone()
            .take(MAX_SEARCHED)
            .filter(|&col| !is_used(col))
            .count();
        spacers == 0 || (spacers <= WIDEST_SPACER && (is_in_series || self.is_long(row)))
    }

    fn is_long(&self, row: u32) -> bool {
        self.sheet
            .cells
            .row(row)
            .is_some_and(|it| it.cells().len() > SHORTEST_SERIES + 1)
    }

    /// Whether a text is a unit or a remark, which stands beside a row's name.
    fn is_aside(&self, cell: &Cell<'_>) -> bool {
        let text = cell.value.text().unwrap_or_default().trim();
        let title = self.header_of(cell.at).and_then(|it| it.value.text());
        let is_remark = text.chars().nth(LONGEST_LABEL).is_some()
            || text.ends_with(['.', '?']) && text.contains(' ') && text.len() > 25;
        is_remark || is_unit(text) || title.is_some_and(|it| it.len() < 16 && ASIDES.are_in(it))
    }

    /// A column of names has texts above and below, where a section's title stands alone.
    fn is_among_texts(&self, cell: &Cell<'_>) -> bool {
        let mut around = [-1, 1]
            .into_iter()
            .filter_map(|rows| self.sheet.cells.get(cell.at.offset(rows, 0)?));
        around.any(|it| is_words(&it))
    }

    /// Gives the timeline that a cell stands under, or in.
    pub fn timeline(&self, at: CellRef) -> Option<Timeline<'a>> {
        let above = &self.headers[..self.headers.partition_point(|it| it.row <= at.row)];
        let header = above
            .iter()
            .rev()
            .take(MAX_SEARCHED)
            .find(|it| it.timeline_from.is_some())?;
        Some(Timeline::new(self.sheet.cells.row(header.row)?))
    }

    /// Gives each timeline of the sheet, top to bottom.
    pub fn timelines(&self) -> impl Iterator<Item = Timeline<'a>> {
        let headers = self.headers.iter().filter(|it| it.timeline_from.is_some());
        headers.filter_map(|it| self.sheet.cells.row(it.row).map(Timeline::new))
    }

    /// Gives the header of the cell's table, or else of its block.
    pub fn column(&self, at: CellRef) -> Option<String> {
        self.spell(self.header_of(at)?)
    }

    /// Gives the rows that read as headers, top to bottom.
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

/// Whether a text is such as `ACC-100`, which a name beside it says more than.
fn is_code(cell: &Cell<'_>) -> bool {
    let text = cell.value.text().unwrap_or_default().trim();
    !text.contains(' ')
        && text.contains(|c: char| c.is_ascii_digit())
        && !text.contains(char::is_lowercase)
}

fn is_words(cell: &Cell<'_>) -> bool {
    let text = cell.value.text();
    text.is_some_and(|text| text.contains(char::is_alphabetic) && !text.contains("://"))
}

/// A header has words, dates and years, with no more than a tenth of anything else.
fn reads_as_header(row: Row<'_>) -> bool {
    let fits = |cell: &Cell<'_>| {
        matches!(cell.value, Value::Text(_) | Value::Date { .. }) || cell.value.is_year()
    };
    let width = row.cells().len();
    width >= 2 && row.cells().filter(|it| !fits(it)).nth(width / 10).is_none()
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
