//! A reference as a formula spells it: a range that remembers its `$` signs and its shape.

use std::fmt;
use std::str::FromStr;

use crate::address::{is_name_byte, take_column, take_row, write_column, write_row};
use crate::{AddressError, Axis, CellRef, MAX_COLUMNS, MAX_ROWS, Range};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Corner {
    pub at: CellRef,
    pub row_fixed: bool,
    pub col_fixed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// `B2`
    Cell,
    /// `B2:D9`
    Block,
    /// `B:D`
    Columns,
    /// `2:9`
    Rows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Area {
    pub first: Corner,
    pub last: Corner,
    pub shape: Shape,
    pub trim: Trim,
}

/// Which of a range's empty outer rows and columns are left out: the dots of `A1.:.C9`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Trim {
    pub leading: bool,
    pub trailing: bool,
}

impl Trim {
    /// Files store the dots as a function around the range.
    pub fn of_function(name: &str) -> Option<Self> {
        let (leading, trailing) = match name {
            "_TRO_LEADING" => (true, false),
            "_TRO_TRAILING" => (false, true),
            "_TRO_ALL" => (true, true),
            _ => return None,
        };
        Some(Self { leading, trailing })
    }

    /// The inverse of [`Trim::of_function`]. `None` if nothing is trimmed.
    pub fn function(self) -> Option<&'static str> {
        let mut names = ["_TRO_LEADING", "_TRO_TRAILING", "_TRO_ALL"].into_iter();
        names.find(|name| Self::of_function(name) == Some(self))
    }

    /// Reads the colon of a range with its dots, and gives the text after them.
    #[inline]
    fn take(text: &[u8]) -> Option<(Self, &[u8])> {
        let (leading, trailing, rest) = match text {
            [b'.', b':', b'.', rest @ ..] => (true, true, rest),
            [b'.', b':', rest @ ..] => (true, false, rest),
            [b':', b'.', rest @ ..] => (false, true, rest),
            [b':', rest @ ..] => (false, false, rest),
            _ => return None,
        };
        Some((Self { leading, trailing }, rest))
    }
}

type Taken<'a> = Option<(u32, bool, &'a [u8])>;

fn line(text: &[u8], axis: Axis) -> Taken<'_> {
    let fixed = text.first() == Some(&b'$');
    let text = &text[usize::from(fixed)..];
    let (number, rest) = match axis {
        Axis::Row => take_row(text)?,
        Axis::Column => take_column(text)?,
    };
    Some((number, fixed, rest))
}

fn corner(text: &[u8]) -> Option<(Corner, &[u8])> {
    let (col, col_fixed, rest) = line(text, Axis::Column)?;
    let (row, row_fixed, rest) = line(rest, Axis::Row)?;
    let corner = Corner {
        at: CellRef::new(row, col),
        row_fixed,
        col_fixed,
    };
    Some((corner, rest))
}

/// `LOG10(`, `Q1[`, `A1B` and `Q1!` start with what looks like a cell, and are none.
fn ends_word(rest: &[u8]) -> bool {
    rest.first()
        .is_none_or(|&byte| !is_name_byte(byte) && !b"([!".contains(&byte))
}

impl Corner {
    fn on(axis: Axis, line: u32, fixed: bool, across: u32) -> Self {
        Self {
            at: CellRef::on(axis, line, across),
            row_fixed: fixed || axis == Axis::Column,
            col_fixed: fixed || axis == Axis::Row,
        }
    }

    pub fn is_fixed(self, axis: Axis) -> bool {
        match axis {
            Axis::Row => self.row_fixed,
            Axis::Column => self.col_fixed,
        }
    }

    /// Relative parts wrap around the sheet's edges, as they do in Excel.
    #[inline]
    fn shifted(mut self, rows: u32, cols: u32) -> Self {
        if !self.row_fixed {
            self.at.row = self.at.row.wrapping_add(rows) % MAX_ROWS;
        }
        if !self.col_fixed {
            self.at.col = self.at.col.wrapping_add(cols) % MAX_COLUMNS;
        }
        self
    }

    #[inline]
    fn write(self, shape: Shape, out: &mut String) {
        if shape != Shape::Rows {
            if self.col_fixed {
                out.push('$');
            }
            write_column(self.at.col, out);
        }
        if shape != Shape::Columns {
            if self.row_fixed {
                out.push('$');
            }
            write_row(self.at.row, out);
        }
    }
}

impl Area {
    #[inline]
    pub fn new(first: Corner, last: Corner, shape: Shape) -> Self {
        Self {
            first,
            last,
            shape,
            trim: Trim::default(),
        }
    }

    /// The range with every `$`, so that it is the same from any cell.
    pub fn fixed(range: Range) -> Self {
        let corner = |at| Corner {
            at,
            row_fixed: true,
            col_fixed: true,
        };
        Self::new(corner(range.first), corner(range.last), Shape::Block)
    }

    /// The area that `text` starts with, and its length in bytes.
    pub(crate) fn take(text: &[u8]) -> Option<(Area, usize)> {
        let (area, rest) = Self::take_cells(text)
            .or_else(|| Self::take_lines(text, Axis::Column))
            .or_else(|| Self::take_lines(text, Axis::Row))?;
        Some((area, text.len() - rest.len()))
    }

    fn take_cells(text: &[u8]) -> Option<(Area, &[u8])> {
        let (first, rest) = corner(text)?;
        if let Some((trim, rest)) = Trim::take(rest)
            && let Some((last, rest)) = corner(rest)
            && ends_word(rest)
        {
            let block = Area::new(first, last, Shape::Block);
            return Some((Area { trim, ..block }, rest));
        }
        ends_word(rest).then_some((Area::new(first, first, Shape::Cell), rest))
    }

    fn take_lines(text: &[u8], axis: Axis) -> Option<(Area, &[u8])> {
        let (first, first_fixed, rest) = line(text, axis)?;
        let (trim, rest) = Trim::take(rest)?;
        let (last, last_fixed, rest) = line(rest, axis)?;
        let area = Area {
            first: Corner::on(axis, first, first_fixed, 0),
            last: Corner::on(axis, last, last_fixed, axis.other().size() - 1),
            shape: match axis {
                Axis::Row => Shape::Rows,
                Axis::Column => Shape::Columns,
            },
            trim,
        };
        ends_word(rest).then_some((area, rest))
    }

    #[inline]
    pub fn range(self) -> Range {
        Range::new(self.first.at, self.last.at)
    }

    /// The same reference with its top left corner first, as Excel shows it.
    #[inline]
    pub fn ordered(mut self) -> Self {
        let Area { first, last, .. } = &mut self;
        if first.at.row > last.at.row {
            std::mem::swap(&mut first.at.row, &mut last.at.row);
            std::mem::swap(&mut first.row_fixed, &mut last.row_fixed);
        }
        if first.at.col > last.at.col {
            std::mem::swap(&mut first.at.col, &mut last.at.col);
            std::mem::swap(&mut first.col_fixed, &mut last.col_fixed);
        }
        self
    }

    /// The same `$` signs around other cells.
    #[inline]
    pub fn with_range(self, range: Range) -> Self {
        let mut area = self.ordered();
        area.first.at = range.first;
        area.last.at = range.last;
        area
    }

    /// What this area, as written in A1, becomes when its formula is copied to `host`.
    #[inline]
    pub fn placed_at(self, host: CellRef) -> Self {
        self.shifted(host.row, host.col)
    }

    /// The inverse of [`Area::placed_at`].
    #[inline]
    pub fn relative_to(self, host: CellRef) -> Self {
        self.shifted(host.row.wrapping_neg(), host.col.wrapping_neg())
    }

    #[inline]
    fn shifted(self, rows: u32, cols: u32) -> Self {
        Self {
            first: self.first.shifted(rows, cols),
            last: self.last.shifted(rows, cols),
            ..self
        }
    }

    #[inline]
    pub fn write(self, out: &mut String) {
        self.first.write(self.shape, out);
        if self.shape != Shape::Cell {
            out.push_str(if self.trim.leading { ".:" } else { ":" });
            if self.trim.trailing {
                out.push('.');
            }
            self.last.write(self.shape, out);
        }
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        f.write_str(&text)
    }
}

impl FromStr for Range {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        match Area::take(text.as_bytes()) {
            Some((area, length)) if length == text.len() => Ok(area.range()),
            _ => Err(AddressError(text.to_owned())),
        }
    }
}
