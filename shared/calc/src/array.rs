//! A rectangle of values: the content of a range, a constant, or the result of an array formula.

use std::cell::OnceCell;

use crate::Scalar;
use crate::notes::Notes;
use crate::scalar::NA;
use crate::summary::Summary;

/// Its last stored row repeats down to `rows`. So `A:A="x"` costs what the column holds, and still
/// has a million rows.
#[derive(Debug)]
pub(crate) struct Array {
    pub rows: usize,
    pub columns: usize,
    /// Row by row. There is at least one.
    values: Vec<Scalar>,
    notes: OnceCell<Box<Notes>>,
}

impl Array {
    pub fn new(rows: usize, columns: usize, values: Vec<Scalar>) -> Self {
        debug_assert!(!values.is_empty() && values.len().is_multiple_of(columns));
        Self {
            rows,
            columns,
            values,
            notes: OnceCell::new(),
        }
    }

    pub fn single(value: Scalar) -> Self {
        Self::new(1, 1, vec![value])
    }

    /// One column. With no values it has one empty cell.
    pub fn column(mut values: Vec<Scalar>) -> Self {
        values.resize(values.len().max(1), Scalar::Empty);
        Self::new(values.len(), 1, values)
    }

    pub fn stored(&self) -> &[Scalar] {
        &self.values
    }

    pub fn stored_rows(&self) -> usize {
        self.values.len() / self.columns
    }

    pub fn last_row(&self) -> &[Scalar] {
        &self.values[self.values.len() - self.columns..]
    }

    #[inline]
    pub fn get(&self, row: usize, column: usize) -> &Scalar {
        let index = row * self.columns + column;
        self.values
            .get(index)
            .unwrap_or_else(|| &self.last_row()[column])
    }

    /// The values are counted row by row.
    #[inline]
    pub fn nth(&self, index: usize) -> &Scalar {
        let repeated = || &self.last_row()[index % self.columns];
        self.values.get(index).unwrap_or_else(repeated)
    }

    /// The value that lines up with a cell of a larger array. One row or one column repeats, and
    /// any other array ends in `#N/A`.
    #[inline]
    pub fn stretched(&self, row: usize, column: usize) -> &Scalar {
        const PAST_THE_END: &Scalar = &Scalar::Error(NA);
        let row = if self.rows == 1 { 0 } else { row };
        let column = if self.columns == 1 { 0 } else { column };
        match row < self.rows && column < self.columns {
            true => self.get(row, column),
            false => PAST_THE_END,
        }
    }

    /// A rectangle within it.
    pub fn part(&self, rows: std::ops::Range<usize>, columns: std::ops::Range<usize>) -> Self {
        let stored = rows.start..rows.end.min(self.stored_rows()).max(rows.start + 1);
        let values =
            stored.flat_map(|row| columns.clone().map(move |it| self.get(row, it).clone()));
        Self::new(rows.len(), columns.len(), values.collect())
    }

    /// Whether the rows that are not stored, if there are any, are empty.
    pub fn ends_empty(&self) -> bool {
        self.stored_rows() == self.rows || self.last_row().iter().all(|it| *it == Scalar::Empty)
    }

    /// How many times the stored value at `index` stands in it.
    #[inline]
    pub fn times(&self, index: usize) -> usize {
        match index + self.columns >= self.values.len() {
            true => self.rows + 1 - self.stored_rows(),
            false => 1,
        }
    }

    /// Every value, row by row, be it stored or repeated.
    pub fn all(&self) -> impl Iterator<Item = &Scalar> {
        let repeated = self.last_row().iter().cycle();
        self.values
            .iter()
            .chain(repeated)
            .take(self.rows * self.columns)
    }

    pub fn transposed(&self) -> Self {
        let (rows, columns) = (self.stored_rows(), self.columns);
        let values = (0..rows * columns).map(|index| self.get(index % rows, index / rows).clone());
        Self::new(columns, rows, values.collect())
    }

    pub fn notes(&self) -> &Notes {
        self.notes.get_or_init(Box::default)
    }

    pub fn summary(&self) -> &Summary {
        self.notes().summary.get_or_init(|| {
            let mut summary = Summary::default();
            for (index, value) in self.values.iter().enumerate() {
                summary.add(value, self.times(index));
            }
            summary
        })
    }
}

/// Splits some rows into few stretches, most of which other, overlapping rows split into as well.
/// Each is a power of 16 long and starts at a multiple of that, or is a ragged end.
pub(crate) fn stretches(
    rows: std::ops::Range<usize>,
) -> impl Iterator<Item = std::ops::Range<usize>> {
    const LENGTHS: [usize; 4] = [1 << 16, 1 << 12, 1 << 8, 1 << 4];
    let mut next = rows.start;
    std::iter::from_fn(move || {
        let start = Some(next).filter(|&it| it < rows.end)?;
        let fits = |length: &usize| start.is_multiple_of(*length) && start + length <= rows.end;
        let ragged = (start + 1).next_multiple_of(LENGTHS[3]).min(rows.end);
        next = LENGTHS
            .into_iter()
            .find(fits)
            .map_or(ragged, |it| start + it);
        Some(start..next)
    })
}
