//! Finds a value in a row or a column, in each of the ways that Excel's lookups have.

use std::cmp::Ordering;
use std::mem::discriminant;
use std::rc::Rc;

use super::wildcards::Pattern;
use crate::Scalar;
use crate::array::Array;
use crate::notes::Key;
use crate::operand::Attempt;
use crate::workbook::Workbook;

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

    pub fn position_in(&self, line: &Array, workbook: &Workbook<'_>) -> Attempt<Option<usize>> {
        /// Passing over a value of another kind is far quicker than comparing one.
        const SKIPS_PER_STEP: u64 = 32;
        let values = line.stored();
        let budget = &workbook.budget;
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
            _ if *self.wanted != Scalar::Empty && line.notes().is_searched_often(values) => {
                self.by_index(line, workbook)?
            }
            _ => {
                budget.spend(values.len() as u64)?;
                self.among(values, 0..values.len())
            }
        })
    }

    /// Whether the first match in some part of a line is the first in all of it, unless an earlier part has one.
    pub fn stops_at_first_match(&self) -> bool {
        matches!(self.kind, Match::Exact | Match::Wildcards)
            && matches!(self.order, Order::FirstToLast | Order::LastToFirst)
    }

    fn by_index(&self, line: &Array, workbook: &Workbook<'_>) -> Attempt<Option<usize>> {
        let (notes, values) = (line.notes(), line.stored());
        let among = |places: &[u32]| self.among(values, places.iter().map(|&it| it as usize));
        if let Some(pattern) = self.pattern() {
            let question = [
                Key::Word("pattern"),
                Key::Number(self.order as u64),
                self.wanted.into(),
            ];
            if let Some(known) = notes.answer::<Option<usize>>(&question) {
                return Ok(*known);
            }
            let candidates = pattern.candidates(line);
            workbook
                .budget
                .spend(candidates.as_ref().map_or(values.len(), Vec::len) as u64)?;
            let found =
                candidates.map_or_else(|| self.among(values, 0..values.len()), |it| among(&it));
            notes.keep_answer(values, question.into(), Rc::new(found));
            return Ok(found);
        }
        if self.stops_at_first_match() {
            return Ok(among(notes.places_like(values, self.wanted, &|text| {
                workbook.engine.number_spelled(text)
            })));
        }
        // The answer is at one end of the equal values that are just below the wanted one, or not below it.
        let ordered = notes.ordered(values);
        let count_below = |value: &Scalar, or_equal: bool| {
            let side = |place: &u32| values[*place as usize].sort_order(value, false);
            ordered.partition_point(|it| side(it).is_lt() || (or_equal && side(it).is_eq()))
        };
        let next = count_below(self.wanted, false);
        let neighbours = &ordered[next.saturating_sub(1)..ordered.len().min(next + 1)];
        let ends = neighbours
            .iter()
            .map(|&it| &values[it as usize])
            .flat_map(|it| [count_below(it, false), count_below(it, true) - 1]);
        let mut places = Vec::from_iter(ends.map(|it| ordered[it]));
        places.sort_unstable();
        Ok(among(&places))
    }

    /// Searches some places, which are in order.
    fn among(
        &self,
        values: &[Scalar],
        places: impl DoubleEndedIterator<Item = usize>,
    ) -> Option<usize> {
        let values = places.map(|index| (index, &values[index]));
        match self.order {
            Order::LastToFirst => self.one_by_one(values.rev()),
            _ => self.one_by_one(values),
        }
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
            Match::Exact | Match::Wildcards => {
                return values
                    .find(|(_, value)| value.is_same(self.wanted))
                    .map(|it| it.0);
            }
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

    /// On values that are not sorted the answer is arbitrary, but workbooks
    /// rely on Excel's, so the probes are the same as its.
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
