//! The cells of one sheet: sparse, in row-major order, sixteen bytes each.
//!
//! A cell is 16 bytes in one array, so twenty million fit a worker. A formula is held relative to its cell, so a
//! filled run is one formula for the reader, the diff and the graph.

pub(crate) mod builder;
mod digits;
mod texts;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xldiff_formula::{CellRef, Formula, Range};

pub use texts::{TextId, Texts};

use crate::{Calendar, Number, Value, ValueType};

/// A formula of one sheet. The cells of a filled run have the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FormulaId(u32);

impl FormulaId {
    /// Its place in [`Cells::formulas`].
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FillKind {
    /// Entered with Ctrl+Shift+Enter.
    Array,
    /// A dynamic array: its size is a result, not an edit.
    Spill,
    DataTable,
}

impl FillKind {
    pub fn name(self) -> &'static str {
        match self {
            FillKind::Array => "array",
            FillKind::Spill => "spill",
            FillKind::DataTable => "datatable",
        }
    }
}

/// The range that the formula in its first cell fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fill {
    pub kind: FillKind,
    pub range: Range,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell<'a> {
    pub at: CellRef,
    /// What was typed, or else the stored result.
    pub value: Value<&'a str>,
    pub formula: Option<FormulaId>,
    /// The cell has no formula of its own, and shows a result of a [`Fill`].
    pub is_filled: bool,
}

impl Cell<'_> {
    /// Whether a person put this value here.
    #[inline]
    pub fn is_hardcoded(&self) -> bool {
        self.formula.is_none() && !self.is_filled
    }

    pub fn value_type(&self) -> Option<ValueType> {
        match self.formula {
            Some(_) => Some(ValueType::Formula),
            None => self.value.value_type(),
        }
    }
}

const HARDCODED: u32 = u32::MAX;
const FILLED: u32 = u32::MAX - 1;

#[derive(Clone, Copy, Debug)]
struct Packed {
    bits: u64,
    /// A formula's id, `HARDCODED` or `FILLED`.
    source: u32,
    col: u16,
    /// The variant of [`Value`]. From `DATES` up it also holds a date's format id, and near the top a number's last digits.
    kind: u16,
}

const TEXT: u16 = 2;
const DATES: u16 = 6;

impl Packed {
    #[inline]
    fn new(col: u32, value: Value<TextId>, source: u32) -> Self {
        let dated = |format_id: u32| DATES + 2 * format_id.min(32_000) as u16;
        let (kind, bits) = match value {
            Value::Empty => (0, 0),
            Value::Number(number) => (1, number.to_bits()),
            Value::Text(text) => (TEXT, text.0.into()),
            Value::Boolean(truth) => (3, truth.into()),
            Value::Error(text) => (4, text.0.into()),
            Value::Date { serial, format_id } => (dated(format_id), serial.to_bits()),
            Value::Time { serial, format_id } => (dated(format_id) + 1, serial.to_bits()),
        };
        let col = col as u16;
        Self {
            bits,
            source,
            col,
            kind,
        }
    }

    #[inline]
    fn value(self) -> Value<TextId> {
        let serial = Number::from_bits(self.bits);
        let format_id = u32::from(self.kind.saturating_sub(DATES) / 2);
        match self.kind {
            0 => Value::Empty,
            1 | digits::FIRST_KIND.. => Value::Number(serial),
            TEXT => Value::Text(TextId(self.bits as u32)),
            3 => Value::Boolean(self.bits != 0),
            4 => Value::Error(TextId(self.bits as u32)),
            kind if kind % 2 == 0 => Value::Date { serial, format_id },
            _ => Value::Time { serial, format_id },
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Cells {
    /// Each row that has cells, and where they start in `packed`.
    rows: Vec<(u32, usize)>,
    packed: Vec<Packed>,
    /// The workbook's strings. The ids of this sheet's `own` follow theirs.
    shared: Arc<Texts>,
    own: Texts,
    formulas: Vec<Formula>,
    fills: Vec<Fill>,
    has_more_digits: bool,
}

/// The cells of one row, left to right.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub number: u32,
    packed: &'a [Packed],
    cells: &'a Cells,
}

impl<'a> Row<'a> {
    #[inline]
    pub fn cells(self) -> impl DoubleEndedIterator<Item = Cell<'a>> + ExactSizeIterator + Clone {
        self.packed.iter().map(move |&packed| self.unpack(packed))
    }

    #[inline]
    pub fn get(self, col: u32) -> Option<Cell<'a>> {
        let col = u16::try_from(col).ok()?;
        let index = match self.packed.get(usize::from(col)) {
            Some(packed) if packed.col == col => usize::from(col),
            _ => self.packed.binary_search_by_key(&col, |p| p.col).ok()?,
        };
        Some(self.unpack(self.packed[index]))
    }

    /// Whether two rows have cells in the same columns, and results of fills in the same of those.
    #[inline]
    pub fn has_same_places(self, other: Row<'_>) -> bool {
        let place = |packed: &Packed| (packed.col, packed.source == FILLED);
        self.packed
            .iter()
            .map(place)
            .eq(other.packed.iter().map(place))
    }

    /// Whether both rows hold only typed values, and the very same ones in the same columns.
    #[inline]
    pub fn has_same_typed_values(self, other: Row<'_>) -> bool {
        let is_same = |(a, b): (&Packed, &Packed)| {
            (a.col, a.kind, a.source, b.source) == (b.col, b.kind, HARDCODED, HARDCODED)
                && match (a.value(), b.value()) {
                    (Value::Text(a) | Value::Error(a), Value::Text(b) | Value::Error(b)) => {
                        self.cells.text(a) == other.cells.text(b)
                    }
                    _ => a.bits == b.bits,
                }
        };
        self.packed.len() == other.packed.len() && self.packed.iter().zip(other.packed).all(is_same)
    }

    /// The part of the row from column `first` to column `last`.
    #[inline]
    pub fn between(self, first: u32, last: u32) -> Self {
        let rest = &self.packed[self.packed.partition_point(|p| u32::from(p.col) < first)..];
        let packed = &rest[..rest.partition_point(|p| u32::from(p.col) <= last)];
        Self { packed, ..self }
    }

    #[inline(always)]
    fn unpack(self, packed: Packed) -> Cell<'a> {
        Cell {
            at: CellRef::new(self.number, packed.col.into()),
            value: packed.value().map(|id| self.cells.text(id)),
            formula: (packed.source < FILLED).then_some(FormulaId(packed.source)),
            is_filled: packed.source == FILLED,
        }
    }
}

impl Cells {
    pub fn len(&self) -> usize {
        self.packed.len()
    }

    pub fn is_empty(&self) -> bool {
        self.packed.is_empty()
    }

    /// How many rows have cells.
    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// The `index`-th of the rows that have cells.
    #[inline]
    pub fn nth_row(&self, index: usize) -> Row<'_> {
        let (number, start) = self.rows[index];
        let end = self.rows.get(index + 1).map_or(self.len(), |next| next.1);
        Row {
            number,
            packed: &self.packed[start..end],
            cells: self,
        }
    }

    pub fn rows(&self) -> impl DoubleEndedIterator<Item = Row<'_>> + ExactSizeIterator + Clone {
        self.rows_between(0, u32::MAX)
    }

    pub fn rows_between(
        &self,
        first: u32,
        last: u32,
    ) -> impl DoubleEndedIterator<Item = Row<'_>> + ExactSizeIterator + Clone {
        let start = self.rows.partition_point(|row| row.0 < first);
        let end = self.rows.partition_point(|row| row.0 <= last);
        (start..end.max(start)).map(|index| self.nth_row(index))
    }

    #[inline]
    pub fn row(&self, number: u32) -> Option<Row<'_>> {
        // Most sheets have no gaps between their rows.
        let guess = number.checked_sub(self.rows.first()?.0)? as usize;
        let index = match self.rows.get(guess) {
            Some(row) if row.0 == number => guess,
            _ => self.rows.binary_search_by_key(&number, |row| row.0).ok()?,
        };
        Some(self.nth_row(index))
    }

    #[inline]
    pub fn get(&self, at: CellRef) -> Option<Cell<'_>> {
        self.row(at.row)?.get(at.col)
    }

    pub fn iter(&self) -> impl Iterator<Item = Cell<'_>> + Clone {
        self.rows().flat_map(Row::cells)
    }

    /// The texts that cells hold or show. It passes over the other cells far faster than [`Self::iter`].
    pub fn texts(&self) -> impl Iterator<Item = (CellRef, &str)> {
        self.rows().flat_map(move |row| {
            let texts = row.packed.iter().filter(|packed| packed.kind == TEXT);
            texts.map(move |packed| {
                (
                    CellRef::new(row.number, packed.col.into()),
                    self.text(TextId(packed.bits as u32)),
                )
            })
        })
    }

    /// The cells in a range. The cost follows the rows really there, not the range's size.
    pub fn within(&self, range: Range) -> impl DoubleEndedIterator<Item = Cell<'_>> + Clone {
        self.rows_between(range.first.row, range.last.row)
            .flat_map(move |row| row.between(range.first.col, range.last.col).cells())
    }

    /// The smallest range around all cells.
    pub fn extent(&self) -> Option<Range> {
        self.rows()
            .filter_map(|row| {
                Some(Range::new(
                    row.cells().next()?.at,
                    row.cells().next_back()?.at,
                ))
            })
            .reduce(Range::union)
    }

    /// Each distinct formula once.
    pub fn formulas(&self) -> &[Formula] {
        &self.formulas
    }

    #[inline]
    pub fn formula(&self, id: FormulaId) -> &Formula {
        &self.formulas[id.index()]
    }

    /// In the order of their first cells.
    pub fn fills(&self) -> &[Fill] {
        &self.fills
    }

    /// The fill whose formula stands in `at`.
    #[inline]
    pub fn fill_from(&self, at: CellRef) -> Option<Fill> {
        let index = self.fills.binary_search_by_key(&at, |f| f.range.first);
        index.ok().map(|index| self.fills[index])
    }

    /// The cell's formula with its `=`, or else its value.
    pub fn content(&self, cell: &Cell<'_>, calendar: Calendar) -> String {
        match cell.formula {
            Some(id) => self.formula(id).text(cell.at),
            None => cell.value.content(calendar),
        }
    }

    #[inline(always)]
    fn text(&self, id: TextId) -> &str {
        match (id.0 as usize).checked_sub(self.shared.len()) {
            Some(own) => self.own.get(own),
            None => self.shared.get(id.0 as usize),
        }
    }
}
