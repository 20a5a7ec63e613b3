//! Finds a value in a row or a column, in each of the ways that Excel's lookups have.

use std::cmp::Ordering;
use std::mem::discriminant;

use super::wildcards::Pattern;
use crate::Scalar;
use crate::array::Array;
use crate::budget::Budget;
use crate::operand::Attempt;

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
    /// The older lookups pass over values of another kind. To the newer, text is larger than any number.
    pub compares_kinds: bool,
}

impl Search<'_> {
    fn pattern(&self) -> Option<Pattern> {
        Pattern::of(self.wanted).filter(|_| self.kind == Match::Wildcards)
    }

    pub fn position_in(&self, line: &Array, budget: &Budget) -> Attempt<Option<usize>> {
        /// Passing over a value of another kind is far quicker than comparing one.
        const SKIPS_PER_STEP: u64 = 32;
        let values = line.stored();
        let is_plain = matches!(self.kind, Match::Exact | Match::Wildcards)
            && self.pattern().is_none()
            && *self.wanted != Scalar::Empty;
        Ok(match self.order {
            Order::Ascending | Order::Descending if self.compares_kinds => {
                self.by_halves_across_kinds(values)
            }
            Order::Ascending | Order::Descending => {
                if discriminant(&values[values.len() / 2]) != discriminant(self.wanted) {
                    budget.spend(values.len() as u64 / SKIPS_PER_STEP)?;
                }
                self.by_halves(values)
            }
            Order::FirstToLast if is_plain && line.is_searched_often() => {
                line.position_of(self.wanted)
            }
            order => {
                budget.spend(values.len() as u64)?;
                match order {
                    Order::LastToFirst => self.one_by_one(values.iter().enumerate().rev()),
                    _ => self.one_by_one(values.iter().enumerate()),
                }
            }
        })
    }

    fn one_by_one<'v>(
        &self,
        mut values: impl Iterator<Item = (usize, &'v Scalar)>,
    ) -> Option<usize> {
        if let Some(pattern) = self.pattern() {
            let fits = |value: &Scalar| matches!(value, Scalar::Text(text) if pattern.fits(text));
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

    /// Empty cells sort last. Of equal values it finds the one that is first in ascending order.
    fn by_halves_across_kinds(&self, values: &[Scalar]) -> Option<usize> {
        let side = |index: usize| {
            let is_empty = [&values[index], self.wanted].map(|it| *it == Scalar::Empty);
            let by_value = || {
                values[index]
                    .compare(self.wanted)
                    .unwrap_or(Ordering::Greater)
            };
            is_empty[0].cmp(&is_empty[1]).then_with(by_value)
        };
        let is_descending = self.order == Order::Descending;
        let (mut low, mut high) = (0, values.len());
        while low < high {
            let middle = (low + high - 1) / 2;
            match side(middle).is_lt() != is_descending {
                true => low = middle + 1,
                false => high = middle,
            }
        }
        let (before, after) = (low.checked_sub(1), (low < values.len()).then_some(low));
        let (smaller, not_smaller) = if is_descending {
            (after, before)
        } else {
            (before, after)
        };
        match self.kind {
            _ if not_smaller.is_some_and(|index| side(index).is_eq()) => not_smaller,
            Match::OrSmaller => smaller,
            Match::OrLarger => not_smaller,
            Match::Exact | Match::Wildcards => None,
        }
    }

    /// On values that are not sorted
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
