//! Places on a sheet: a cell, a rectangle, and their A1 spelling.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};

pub const MAX_ROWS: u32 = 1 << 20;
pub const MAX_COLUMNS: u32 = 1 << 14;

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a cell or range address such as B2, B2:D9, B:D or 2:9")]
pub struct AddressError(pub(crate) String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    Row,
    Column,
}

impl Axis {
    pub const BOTH: [Axis; 2] = [Axis::Row, Axis::Column];

    /// How many lines a sheet has along this axis.
    pub fn size(self) -> u32 {
        match self {
            Axis::Row => MAX_ROWS,
            Axis::Column => MAX_COLUMNS,
        }
    }

    pub fn other(self) -> Axis {
        match self {
            Axis::Row => Axis::Column,
            Axis::Column => Axis::Row,
        }
    }
}

/// A cell, counted from zero. Cells order row by row.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellRef {
    pub row: u32,
    pub col: u32,
}

impl CellRef {
    pub const fn new(row: u32, col: u32) -> Self {
        Self { row, col }
    }

    /// The cell on line `line` of `axis`, at position `across` along that line.
    pub fn on(axis: Axis, line: u32, across: u32) -> Self {
        match axis {
            Axis::Row => Self::new(line, across),
            Axis::Column => Self::new(across, line),
        }
    }

    pub fn line(self, axis: Axis) -> u32 {
        match axis {
            Axis::Row => self.row,
            Axis::Column => self.col,
        }
    }

    /// The cell so many rows and columns away, if the sheet reaches that far.
    pub fn offset(self, rows: i32, cols: i32) -> Option<Self> {
        let row = self.row.checked_add_signed(rows)?;
        let col = self.col.checked_add_signed(cols)?;
        (row < MAX_ROWS && col < MAX_COLUMNS).then_some(Self { row, col })
    }

    /// Reads `B2` or `$B$2`, in either letter case.
    #[inline]
    pub fn parse(text: &[u8]) -> Option<Self> {
        let (col, rest) = take_column(text.strip_prefix(b"$").unwrap_or(text))?;
        let (row, rest) = take_row(rest.strip_prefix(b"$").unwrap_or(rest))?;
        rest.is_empty().then_some(Self { row, col })
    }

    /// An address without `$` at the start of `text`, and what follows it.
    #[inline(always)]
    pub fn take(text: &[u8]) -> Option<(Self, &[u8])> {
        let (col, rest) = take_column(text)?;
        let (row, rest) = take_row(rest)?;
        Some((Self { row, col }, rest))
    }

    #[inline]
    pub fn write(self, out: &mut String) {
        write_column(self.col, out);
        write_row(self.row, out);
    }
}

#[inline(always)]
pub(crate) fn take_column(text: &[u8]) -> Option<(u32, &[u8])> {
    let (mut number, mut length) = (0, 0);
    while length < 3 && text.get(length).is_some_and(u8::is_ascii_alphabetic) {
        number = number * 26 + u32::from(text[length] & 0x1f);
        length += 1;
    }
    (1..=MAX_COLUMNS)
        .contains(&number)
        .then(|| (number - 1, &text[length..]))
}

#[inline(always)]
pub(crate) fn take_row(text: &[u8]) -> Option<(u32, &[u8])> {
    let (mut number, mut length) = (0, 0);
    while length < 8 && text.get(length).is_some_and(u8::is_ascii_digit) {
        number = number * 10 + u32::from(text[length] - b'0');
        length += 1;
    }
    (1..=MAX_ROWS)
        .contains(&number)
        .then(|| (number - 1, &text[length..]))
}

#[inline]
pub(crate) fn write_column(col: u32, out: &mut String) {
    let letter = |number: u32| char::from(b'A' + (number % 26) as u8);
    if col >= 26 * 27 {
        out.push(letter((col / 26 - 1) / 26 - 1));
    }
    if col >= 26 {
        out.push(letter(col / 26 - 1));
    }
    out.push(letter(col));
}

#[inline]
pub(crate) fn write_row(row: u32, out: &mut String) {
    out.push_str(itoa::Buffer::new().format(row + 1));
}

/// Whether a byte can be part of a name, and so cannot follow an address.
#[inline]
pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'\\' | b'?' | 0x80..)
}

/// `A` for column 0.
pub fn column_name(col: u32) -> String {
    let mut name = String::new();
    write_column(col, &mut name);
    name
}

impl fmt::Display for CellRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        f.pad(&text)
    }
}

impl FromStr for CellRef {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        Self::parse(text.as_bytes()).ok_or_else(|| AddressError(text.to_owned()))
    }
}

/// A rectangle of cells, both corners included. Whole rows and columns are rectangles too.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Range {
    pub first: CellRef,
    pub last: CellRef,
}

impl Range {
    pub const SHEET: Range = Range {
        first: CellRef::new(0, 0),
        last: CellRef::new(MAX_ROWS - 1, MAX_COLUMNS - 1),
    };

    /// The rectangle with these opposite corners.
    pub fn new(a: CellRef, b: CellRef) -> Self {
        Self {
            first: CellRef::new(a.row.min(b.row), a.col.min(b.col)),
            last: CellRef::new(a.row.max(b.row), a.col.max(b.col)),
        }
    }

    /// Whole rows or whole columns.
    pub fn lines(axis: Axis, first: u32, last: u32) -> Self {
        Self::SHEET.with_span(axis, (first, last))
    }

    pub fn span(self, axis: Axis) -> (u32, u32) {
        (self.first.line(axis), self.last.line(axis))
    }

    pub fn with_span(self, axis: Axis, (first, last): (u32, u32)) -> Self {
        let (start, end) = self.span(axis.other());
        Self::new(
            CellRef::on(axis, first, start),
            CellRef::on(axis, last, end),
        )
    }

    /// How many rows or columns it has.
    pub fn extent(self, axis: Axis) -> u32 {
        self.last.line(axis) - self.first.line(axis) + 1
    }

    pub fn cell_count(self) -> u64 {
        u64::from(self.extent(Axis::Row)) * u64::from(self.extent(Axis::Column))
    }

    /// Whether it is made of whole rows, or of whole columns.
    pub fn is_lines(self, axis: Axis) -> bool {
        self.extent(axis.other()) == axis.other().size()
    }

    /// Gives every cell, row by row. A range may have billions, so the caller bounds it first.
    pub fn cells(self) -> impl Iterator<Item = CellRef> {
        let Self { first, last } = self;
        let row = move |row| (first.col..=last.col).map(move |col| CellRef::new(row, col));
        (first.row..=last.row).flat_map(row)
    }

    pub fn contains(self, cell: CellRef) -> bool {
        (self.first.row..=self.last.row).contains(&cell.row)
            && (self.first.col..=self.last.col).contains(&cell.col)
    }

    pub fn encloses(self, other: Range) -> bool {
        self.contains(other.first) && self.contains(other.last)
    }

    pub fn intersection(self, other: Range) -> Option<Range> {
        let (a, b) = (self, other);
        let first = CellRef::new(a.first.row.max(b.first.row), a.first.col.max(b.first.col));
        let last = CellRef::new(a.last.row.min(b.last.row), a.last.col.min(b.last.col));
        (first.row <= last.row && first.col <= last.col).then_some(Range { first, last })
    }

    /// What is left of it around a hole, in up to four rectangles.
    pub fn without(mut self, hole: Range) -> Vec<Range> {
        let Some(cut) = self.intersection(hole) else {
            return vec![self];
        };
        let mut rest = Vec::new();
        for axis in Axis::BOTH {
            let ((first, last), (from, to)) = (self.span(axis), cut.span(axis));
            rest.extend((first < from).then(|| self.with_span(axis, (first, from - 1))));
            rest.extend((to < last).then(|| self.with_span(axis, (to + 1, last))));
            self = self.with_span(axis, (from, to));
        }
        rest
    }

    /// The smallest rectangle around both.
    pub fn union(self, other: Range) -> Range {
        Range {
            first: Range::new(self.first, other.first).first,
            last: Range::new(self.last, other.last).last,
        }
    }

    /// `A1:B2 D4`
    pub fn spell_list(ranges: &[Range]) -> String {
        Vec::from_iter(ranges.iter().map(Range::to_string)).join(" ")
    }

    /// Reads a list such as `A1:B2 D4`, leaving out what is no range.
    pub fn list(text: &str) -> Vec<Range> {
        text.split([' ', ','])
            .filter_map(|range| range.parse().ok())
            .collect()
    }
}

impl From<CellRef> for Range {
    fn from(cell: CellRef) -> Self {
        Self {
            first: cell,
            last: cell,
        }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Range { first, last } = *self;
        f.pad(&if self.is_lines(Axis::Column) {
            format!("{}:{}", column_name(first.col), column_name(last.col))
        } else if self.is_lines(Axis::Row) {
            format!("{}:{}", first.row + 1, last.row + 1)
        } else if first == last {
            first.to_string()
        } else {
            format!("{first}:{last}")
        })
    }
}

macro_rules! as_displayed {
    ($type:ty) => {
        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?
                    .parse()
                    .map_err(serde::de::Error::custom)
            }
        }

        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    };
}
as_displayed!(CellRef);
as_displayed!(Range);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_column_name_reads_back() {
        for col in 0..MAX_COLUMNS {
            let cell = CellRef::new(7, col);
            assert_eq!(cell.to_string().parse::<CellRef>().unwrap(), cell);
        }
        assert_eq!(Range::SHEET.last.to_string(), "XFD1048576");
    }

    #[test]
    fn addresses_off_the_sheet_are_refused() {
        for text in ["XFE1", "A0", "A1048577", "AAAA1", "A", "1", "A1B", ""] {
            assert!(text.parse::<Range>().is_err(), "{text}");
        }
    }

    #[test]
    fn ranges_have_one_spelling() {
        for (text, shown) in [
            ("$d$9:b2", "B2:D9"),
            ("B2:B2", "B2"),
            ("C1:D1048576", "C:D"),
            ("5:3", "3:5"),
        ] {
            assert_eq!(text.parse::<Range>().unwrap().to_string(), shown);
        }
    }
}
