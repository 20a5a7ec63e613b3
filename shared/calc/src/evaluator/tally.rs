//! Counts and adds up the places of some arrays that pass some tests.
//!
//! A filled column asks this of the same arrays in every row. So a test for one value looks at an index, a
//! question that was asked before gets the same answer, and a window of dates or amounts is a stretch
//! of the places in sorted order.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;
use xldiff_formula::Operator;

use super::criterion::{Criterion, Manner};
use crate::Scalar;
use crate::array::{Array, stretches};
use crate::notes::{Key, NumberIn, SHORTEST_INDEXED};
use crate::operand::Attempt;
use crate::summary::Summary;
use crate::workbook::Workbook;

/// An answer that took fewer steps is as quick to find again as to look up.
const FEWEST_STEPS_KEPT: u64 = 4;

#[derive(Clone, Copy)]
pub(super) struct Test<'a> {
    range: &'a Array,
    criterion: &'a Criterion,
}

/// How many places pass, and the values that are totalled there.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub places: usize,
    pub summary: Summary,
}

impl Tally {
    pub fn append(&mut self, later: &Tally) {
        self.places += later.places;
        self.summary.append(&later.summary);
    }
}

impl<'a> Test<'a> {
    pub fn new((range, criterion): (&'a Rc<Array>, &'a Criterion)) -> Self {
        Self { range, criterion }
    }

    /// Some places, in order, among which are all that pass. `None` if no index tells.
    fn candidates(&self, number_in: NumberIn<'_>) -> Option<std::borrow::Cow<'a, [u32]>> {
        let Criterion {
            operator,
            value,
            pattern,
            manner,
        } = self.criterion;
        // An index knows only the stored values that are not empty.
        let takes_empty = *value == Scalar::Empty
            || (*manner == Manner::Formula
                && value.compare(&Scalar::Empty).is_ok_and(|it| it.is_eq()));
        let (notes, values) = (self.range.notes(), self.range.stored());
        if *operator != Operator::Equal
            || takes_empty
            || !self.range.ends_empty()
            || !notes.is_searched_often(values)
        {
            return None;
        }
        Some(match pattern {
            Some(pattern) => pattern.candidates(self.range)?.into(),
            None => notes.places_like(values, value, number_in).into(),
        })
    }
}

/// The places that pass all tests but the bounds, in the order of the array that those bound.
#[derive(Default)]
struct Ladder {
    /// How many places have been gone through one by one for want of it.
    places_scanned: Cell<usize>,
    places: OnceCell<Vec<u32>>,
    stretches: RefCell<HashMap<std::ops::Range<usize>, Tally>>,
}

struct Counter<'a> {
    tests: &'a [Test<'a>],
    totalled: Option<&'a Array>,
    /// Below so many rows, no array changes any more.
    stored_rows: usize,
    workbook: &'a Workbook<'a>,
}

/// All the arrays have one size, and there is at least one test.
pub(super) fn tally(
    tests: &[Test<'_>],
    totalled: Option<&Array>,
    workbook: &Workbook<'_>,
) -> Attempt<Tally> {
    let arrays = tests.iter().map(|test| test.range).chain(totalled);
    let stored_rows = arrays.map(Array::stored_rows).max().unwrap_or(1);
    let counter = Counter {
        tests,
        totalled,
        stored_rows,
        workbook,
    };
    let first = tests[0].range;
    if first.stored().len() < SHORTEST_INDEXED {
        return Ok(counter.add_up(&counter.passing(tests)?));
    }
    let question = counter.question(tests, "tally");
    if let Some(known) = first.notes().answer::<Tally>(&question) {
        return Ok(*known);
    }
    let before = workbook.budget.left();
    let tally = counter.count()?;
    if before - workbook.budget.left() >= FEWEST_STEPS_KEPT {
        first
            .notes()
            .keep_answer(first.stored(), question, Rc::new(tally));
    }
    Ok(tally)
}

impl Counter<'_> {
    fn question(&self, tests: &[Test<'_>], kind: &'static str) -> Vec<Key> {
        let mut question = Vec::with_capacity(2 + 4 * tests.len());
        question.push(Key::Word(kind));
        question.extend(self.totalled.map(|it| it.notes().identity()));
        for test in tests {
            question.push(test.range.notes().identity());
            question.extend(test.criterion.keys());
        }
        question
    }

    fn count(&self) -> Attempt<Tally> {
        /// A ladder adds up in another order than Excel, so it is only built where that saves much.
        const SCANS_WITHOUT_LADDER: usize = 8;
        const FEW_PLACES: usize = 20_000;
        let is_bound =
            |test: &Test<'_>| test.criterion.is_bound() && test.criterion.value.number().is_some();
        let has_errors = || self.totalled.is_some_and(|it| it.summary().error.is_some());
        let Some(bounded) = self
            .tests
            .iter()
            .copied()
            .find(is_bound)
            .filter(|_| !has_errors())
        else {
            return Ok(self.add_up(&self.passing(self.tests)?));
        };
        let (bounds, others): (Vec<Test<'_>>, Vec<Test<'_>>) = self
            .tests
            .iter()
            .partition(|it| is_bound(it) && std::ptr::eq(it.range, bounded.range));
        let is_formula = bounded.criterion.manner == Manner::Formula;
        let question = self.question(
            &others,
            if is_formula {
                "ladder of all"
            } else {
                "ladder of numbers"
            },
        );
        let (notes, values) = (bounded.range.notes(), bounded.range.stored());
        let ladder = notes.answer::<Ladder>(&question).unwrap_or_else(|| {
            let ladder = Rc::new(Ladder::default());
            notes.keep_answer(values, question, Rc::clone(&ladder));
            ladder
        });
        if ladder.places.get().is_none() {
            let before = self.workbook.budget.left();
            let mut places = self.passing(&others)?;
            let scanned = (before - self.workbook.budget.left()) as usize;
            ladder.places_scanned.update(|it| it + scanned);
            if ladder.places_scanned.get()
                < FEW_PLACES
                    .min(64 * scanned)
                    .max(SCANS_WITHOUT_LADDER * scanned)
                || values.len() < 256
            {
                places.retain(|&place| self.passes(&bounds, place));
                return Ok(self.add_up(&places));
            }
            let height = |place: &u32| match self.value(bounded.range, *place) {
                Scalar::Number(number) => *number,
                Scalar::Empty => 0.0,
                _ => f64::INFINITY,
            };
            places
                .retain(|&place| is_formula || self.value(bounded.range, place).number().is_some());
            places.sort_by(|a, b| height(a).total_cmp(&height(b)));
            ladder.places.get_or_init(|| places);
        }
        self.climb(&ladder, &bounds)
    }

    fn climb(&self, ladder: &Ladder, bounds: &[Test<'_>]) -> Attempt<Tally> {
        const STEPS: u64 = 30;
        self.workbook.budget.spend(STEPS)?;
        let places = ladder.places.get().map_or(&[][..], Vec::as_slice);
        let (mut from, mut to) = (0, places.len());
        for bound in bounds {
            let passes = |place: &u32| self.passes(&[*bound], *place);
            match bound.criterion.operator {
                Operator::Less | Operator::LessOrEqual => {
                    to = to.min(places.partition_point(passes))
                }
                _ => from = from.max(places.partition_point(|it| !passes(it))),
            }
        }
        let (mut tally, mut known) = (Tally::default(), ladder.stretches.borrow_mut());
        for stretch in stretches(from..to) {
            let add_up = || self.add_up(&places[stretch.clone()]);
            match stretch.len() < 16 {
                true => tally.append(&add_up()),
                false => tally.append(known.entry(stretch.clone()).or_insert_with(add_up)),
            }
        }
        Ok(tally)
    }

    #[inline]
    fn value<'v>(&self, array: &'v Array, place: u32) -> &'v Scalar {
        let place = place as usize;
        array
            .stored()
            .get(place)
            .unwrap_or_else(|| &array.last_row()[place % array.columns])
    }

    #[inline]
    fn passes(&self, tests: &[Test<'_>], place: u32) -> bool {
        let number_in = |text: &str| self.workbook.engine.number_spelled(text);
        tests.iter().all(|test| {
            test.criterion
                .is_met_by(self.value(test.range, place), &number_in)
        })
    }

    /// The places that pass some of the tests, in order.
    fn passing(&self, tests: &[Test<'_>]) -> Attempt<Vec<u32>> {
        let number_in = |text: &str| self.workbook.engine.number_spelled(text);
        let candidates = tests
            .iter()
            .filter_map(|it| it.candidates(&number_in))
            .min_by_key(|it| it.len());
        let count = candidates
            .as_ref()
            .map_or(self.stored_rows * self.tests[0].range.columns, |it| {
                it.len()
            });
        self.workbook.budget.spend(count as u64)?;
        let places =
            (0..count).map(|index| candidates.as_ref().map_or(index as u32, |it| it[index]));
        Ok(places.filter(|&place| self.passes(tests, place)).collect())
    }

    fn add_up(&self, places: &[u32]) -> Tally {
        let Array { rows, columns, .. } = *self.tests[0].range;
        let last_row = (self.stored_rows - 1) * columns;
        let mut tally = Tally::default();
        for &place in places {
            let times = if place as usize >= last_row {
                rows + 1 - self.stored_rows
            } else {
                1
            };
            tally.places += times;
            if let Some(totalled) = self.totalled {
                tally.summary.add(self.value(totalled, place), times);
            }
        }
        tally
    }
}
