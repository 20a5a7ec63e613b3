//! Rows or columns as sparse lists of fingerprints.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::sequence::mix;

/// Columns are compared on about this many rows from each of the top, the middle and the bottom.
const SAMPLE: usize = 700;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Token {
    /// Its place along the line.
    pub across: u32,
    pub print: u32,
}

/// The lines that are not blank, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Lines {
    pub(super) positions: Vec<u32>,
    pub(super) hashes: Vec<u64>,
    ends: Vec<usize>,
    tokens: Vec<Token>,
}

impl Lines {
    pub fn with_capacity(tokens: usize) -> Self {
        Self {
            tokens: Vec::with_capacity(tokens),
            ..Self::default()
        }
    }

    #[inline]
    pub fn push(&mut self, position: u32, tokens: impl Iterator<Item = Token>) {
        let start = self.tokens.len();
        self.tokens.extend(tokens);
        let line = &mut self.tokens[start..];
        if line.is_empty() {
            return;
        }
        if !line.is_sorted() {
            line.sort_unstable();
        }
        let hashes = line
            .iter()
            .map(|token| mix(token.across.into(), token.print.into()));
        self.hashes.push(hashes.fold(0, u64::wrapping_add) | 1);
        self.positions.push(position);
        self.ends.push(self.tokens.len());
    }

    pub(super) fn len(&self) -> usize {
        self.positions.len()
    }

    #[inline]
    pub(super) fn line(&self, index: usize) -> &[Token] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.tokens[start..self.ends[index]]
    }

    /// The same lines with their tokens at other places, or left out.
    pub(super) fn projected(
        &self,
        keep: bool,
        place: impl Fn(u32) -> Option<u32>,
    ) -> Cow<'_, Self> {
        if keep {
            return Cow::Borrowed(self);
        }
        let mut lines = Lines::with_capacity(self.tokens.len());
        for (index, &position) in self.positions.iter().enumerate() {
            let moved = |token: &Token| {
                Some(Token {
                    across: place(token.across)?,
                    ..*token
                })
            };
            lines.push(position, self.line(index).iter().filter_map(moved));
        }
        Cow::Owned(lines)
    }

    /// The positions of the first lines, the last, and some between.
    pub(super) fn sample(&self) -> impl Iterator<Item = u32> {
        let (count, step) = (self.len(), (self.len() / SAMPLE).max(1));
        let chosen = move |&i: &usize| i < SAMPLE || i + SAMPLE >= count || i % step == 0;
        (0..count).filter(chosen).map(|index| self.positions[index])
    }

    /// These rows turned into columns, where a token's place is that of its row in the list.
    pub(super) fn columns(&self, rows: impl Iterator<Item = u32>) -> Lines {
        self.turned(rows, |place| place)
    }

    /// Columns whose tokens have no place, so that rows which came or went do not matter.
    pub(super) fn column_bags(&self) -> Lines {
        self.turned(self.sample(), |_| 0)
    }

    fn turned(&self, rows: impl Iterator<Item = u32>, place: impl Fn(u32) -> u32) -> Lines {
        let mut columns: BTreeMap<u32, Vec<Token>> = BTreeMap::new();
        for (number, row) in (0..).zip(rows) {
            let Ok(index) = self.positions.binary_search(&row) else {
                continue;
            };
            for &Token { across, print } in self.line(index) {
                columns.entry(across).or_default().push(Token {
                    across: place(number),
                    print,
                });
            }
        }
        let mut lines = Lines::default();
        for (position, tokens) in columns {
            lines.push(position, tokens.into_iter());
        }
        lines
    }

    pub(super) fn outline(&self) -> Outline {
        Outline(
            self.positions
                .iter()
                .copied()
                .zip(self.hashes.iter().copied())
                .collect(),
        )
    }
}

/// How many tokens two lines share, and what part of the longer one that is.
#[inline]
pub(super) fn likeness(a: &[Token], b: &[Token]) -> (usize, f32) {
    let (mut i, mut j, mut shared) = (0, 0, 0);
    while let (Some(x), Some(y)) = (a.get(i), b.get(j)) {
        shared += usize::from(x == y);
        i += usize::from(x <= y);
        j += usize::from(y <= x);
    }
    (shared, shared as f32 / a.len().max(b.len()).max(1) as f32)
}

/// Just enough of [`Lines`] to tell which of them look the same.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outline(Vec<(u32, u64)>);

impl Outline {
    /// Zero for a blank line.
    pub fn hash(&self, position: u32) -> u64 {
        let index = self.0.binary_search_by_key(&position, |line| line.0);
        index.map_or(0, |index| self.0[index].1)
    }

    /// The line after the last that is not blank.
    pub fn end(&self) -> u32 {
        self.0.last().map_or(0, |line| line.0 + 1)
    }
}
