//! Finds a value in a row or a column, in each of the ways that Excel's lookups have.

use std::cmp::Ordering;
use std::mem::discriminant;

use crate::Scalar;
use crate::array::Array;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Match {
    Exact,
    /// Text may hold `*` and `?`.
    Wildcards,
    OrSmaller,
    OrLarger,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    FirstToLast,
    LastToFirst,
    /// The values are trusted to be sorted, and are searched by halves.
    Ascending,
    Descending,
}

pub(super) struct Search<'a> {
    pub wanted: &'a Scalar,
    pub kind: Match,
    pub order: Order,
}

impl Search<'_> {
    /// Whether it has to look at every value, with no index and no halving.
    pub fn is_linear(&self) -> bool {
        match self.order {
            Order::FirstToLast => {
                self.pattern().is_some() || matches!(self.kind, Match::OrSmaller | Match::OrLarger)
            }
            Order::LastToFirst => true,
            Order::Ascending | Order::Descending => false,
        }
    }

    fn pattern(&self) -> Option<Vec<Piece>> {
        match self.wanted {
            Scalar::Text(text)
                if self.kind == Match::Wildcards && text.contains(['*', '?', '~']) =>
            {
                Some(pieces(text))
            }
            _ => None,
        }
    }

    pub fn position_in(&self, line: &Array) -> Option<usize> {
        let values = line.stored();
        match self.order {
            Order::Ascending | Order::Descending => self.by_halves(values),
            Order::FirstToLast if !self.is_linear() && *self.wanted != Scalar::Empty => {
                line.position_of(self.wanted)
            }
            Order::FirstToLast => self.one_by_one(values.iter().enumerate()),
            Order::LastToFirst => self.one_by_one(values.iter().enumerate().rev()),
        }
    }

    fn one_by_one<'v>(
        &self,
        mut values: impl Iterator<Item = (usize, &'v Scalar)>,
    ) -> Option<usize> {
        if let Some(pattern) = self.pattern() {
            let fits = |value: &Scalar| matches!(value, Scalar::Text(text) if fits(&pattern, text));
            return values
                .find(|(_, value)| fits(value))
                .map(|(index, _)| index);
        }
        let next_best = match self.kind {
            Match::OrSmaller => Some(Ordering::Less),
            Match::OrLarger => Some(Ordering::Greater),
            Match::Exact | Match::Wildcards => None,
        };
        let mut best: Option<(usize, &Scalar)> = None;
        for (index, value) in values {
            if (*value == Scalar::Empty) != (*self.wanted == Scalar::Empty) {
                continue;
            }
            let side = value.compare(self.wanted).ok();
            if side == Some(Ordering::Equal) {
                return Some(index);
            }
            let is_closer = || best.is_none_or(|(_, best)| best.compare(value).ok() == next_best);
            if side.is_some() && side == next_best && is_closer() {
                best = Some((index, value));
            }
        }
        best.map(|(index, _)| index)
    }

    /// Values of another kind than the wanted one are passed over. On values that are not sorted
    /// the answer is arbitrary, but workbooks rely on Excel's, so the probes are the same as its.
    fn by_halves(&self, values: &[Scalar]) -> Option<usize> {
        let is_descending = self.order == Order::Descending;
        let side = |index: usize| {
            let is_alike = discriminant(&values[index]) == discriminant(self.wanted);
            let side = is_alike.then(|| values[index].compare(self.wanted).ok())??;
            Some(if is_descending { side.reverse() } else { side })
        };
        let (mut low, mut high) = (0, values.len());
        let (mut before, mut after) = (None, None);
        while low < high {
            let middle = (low + high - 1) / 2;
            match (middle..high).find_map(|index| Some((index, side(index)?))) {
                Some((index, Ordering::Equal)) if is_descending => return Some(index),
                Some((index, Ordering::Equal)) => {
                    return (index..values.len())
                        .take_while(|&it| side(it) == Some(Ordering::Equal))
                        .last();
                }
                Some((index, Ordering::Less)) => (before, low) = (Some(index), index + 1),
                Some((index, Ordering::Greater)) => (after, high) = (Some(index), middle),
                None => high = middle,
            }
        }
        match (self.kind, is_descending) {
            (Match::OrSmaller, false) | (Match::OrLarger, true) => before,
            (Match::OrSmaller, true) | (Match::OrLarger, false) => after,
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Piece {
    Letter(char),
    AnyOne,
    AnyNumber,
}

fn pieces(pattern: &str) -> Vec<Piece> {
    let mut letters = pattern.chars().flat_map(char::to_lowercase);
    let next = || {
        Some(match letters.next()? {
            '~' => Piece::Letter(letters.next()?),
            '?' => Piece::AnyOne,
            '*' => Piece::AnyNumber,
            letter => Piece::Letter(letter),
        })
    };
    std::iter::from_fn(next).collect()
}

/// The stretches between the stars have to stand in the text in their order.
fn fits(pattern: &[Piece], text: &str) -> bool {
    let letters = Vec::from_iter(text.chars().flat_map(char::to_lowercase));
    let is_at = |stretch: &[Piece], letters: &[char]| {
        let is_same = |(piece, &letter): (&Piece, &char)| {
            *piece == Piece::AnyOne || *piece == Piece::Letter(letter)
        };
        stretch.len() <= letters.len() && stretch.iter().zip(letters).all(is_same)
    };
    let mut stretches = pattern.split(|piece| *piece == Piece::AnyNumber);
    let first = stretches.next().unwrap_or_default();
    let Some(last) = stretches.next_back() else {
        return first.len() == letters.len() && is_at(first, &letters);
    };
    if !is_at(first, &letters) {
        return false;
    }
    let mut rest = &letters[first.len()..];
    for stretch in stretches {
        match (0..=rest.len()).find(|&start| is_at(stretch, &rest[start..])) {
            Some(start) => rest = &rest[start + stretch.len()..],
            None => return false,
        }
    }
    rest.len() >= last.len() && is_at(last, &rest[rest.len() - last.len()..])
}
