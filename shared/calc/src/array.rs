//! A rectangle of values: the content of a range, a constant, or the result of an array formula.

use std::cell::{Cell, OnceCell, RefCell};

use foldhash::HashMap;

use crate::Scalar;
use crate::scalar::{NA, plain_number, to_15_digits};

/// Its last stored row repeats down to `rows`. So `A:A="x"` costs what the column holds, and still
/// has a million rows.
#[derive(Debug)]
pub(crate) struct Array {
    pub rows: usize,
    pub columns: usize,
    /// Row by row. There is at least one.
    values: Vec<Scalar>,
    /// What functions have given that took it as their only argument.
    pub totals: RefCell<HashMap<&'static str, Scalar>>,
    searches: Cell<usize>,
    /// For lookups: where each value first stands.
    positions: OnceCell<HashMap<Key, usize>>,
    /// For criteria: all the places of each value.
    places: OnceCell<HashMap<Key, Vec<u32>>>,
}

/// A value as an exact lookup tells it from others.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Key {
    Number(u64),
    Text(String),
    Boolean(bool),
}

impl Key {
    fn of(value: &Scalar) -> Option<Self> {
        match value {
            Scalar::Number(number) => Some(Self::Number(to_15_digits(*number).to_bits())),
            Scalar::Text(text) => Some(Self::Text(text.to_lowercase())),
            Scalar::Boolean(truth) => Some(Self::Boolean(*truth)),
            Scalar::Empty | Scalar::Error(_) => None,
        }
    }
}

impl Array {
    pub fn new(rows: usize, columns: usize, values: Vec<Scalar>) -> Self {
        debug_assert!(!values.is_empty() && values.len().is_multiple_of(columns));
        Self {
            rows,
            columns,
            values,
            totals: RefCell::default(),
            searches: Cell::new(0),
            positions: OnceCell::new(),
            places: OnceCell::new(),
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

    /// Counts a search of it, and tells whether to use an index. One costs as much as several searches.
    pub fn is_searched_often(&self) -> bool {
        const SEARCHES_WITHOUT_INDEX: usize = 3;
        self.searches.replace(self.searches.get() + 1) >= SEARCHES_WITHOUT_INDEX
    }

    /// The places of the stored values that equal one, or spell it if it is a number.
    pub fn places_like(&self, value: &Scalar) -> &[u32] {
        let key = |value: &Scalar| match value {
            Scalar::Text(text) => {
                plain_number(text).map_or_else(|| Key::of(value), |it| Key::of(&it.into()))
            }
            other => Key::of(other),
        };
        let places = self.places.get_or_init(|| {
            let mut places: HashMap<Key, Vec<u32>> = HashMap::default();
            for (index, value) in (0..).zip(&self.values) {
                if let Some(key) = key(value) {
                    places.entry(key).or_default().push(index);
                }
            }
            places
        });
        key(value)
            .and_then(|key| places.get(&key))
            .map_or(&[], Vec::as_slice)
    }

    /// Where a value first stands. The first call indexes the array for all later ones.
    pub fn position_of(&self, value: &Scalar) -> Option<usize> {
        let positions = self.positions.get_or_init(|| {
            let backwards = self.values.iter().enumerate().rev();
            backwards
                .filter_map(|(index, value)| Some((Key::of(value)?, index)))
                .collect()
        });
        positions.get(&Key::of(value)?).copied()
    }
}
