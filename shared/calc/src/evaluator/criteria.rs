//! `SUMIFS` and its kin. They are ours for the same reason as the lookups: an index of the tested
//! range serves every formula of a filled column. IronCalc also leaves empty cells out of `"<>x"`.

use std::cmp::Ordering;
use std::rc::Rc;

use xldiff_formula::{Axis, CellRef, Operator, Range};

use super::core::{Evaluator, all};
use super::wildcards::Pattern;
use crate::Scalar;
use crate::array::Array;
use crate::operand::{Attempt, Operand, Stop};
use crate::scalar::{DIV_0, VALUE, plain_number};

/// Such as `">=5"`, `"<>a*"` or `7`.
struct Criterion {
    operator: Operator,
    value: Scalar,
    pattern: Option<Pattern>,
    /// `""` takes empty text as well as empty cells, and `"="` only empty cells.
    has_operator: bool,
}

impl Criterion {
    fn is_met_by(&self, value: &Scalar) -> bool {
        let side = || {
            let is_alike = std::mem::discriminant(value) == std::mem::discriminant(&self.value);
            value
                .compare(&self.value)
                .ok()
                .filter(|_| is_alike && *value != Scalar::Empty)
        };
        match (self.operator, value) {
            (Operator::Equal, Scalar::Text(text)) if self.value.number().is_some() => {
                plain_number(text) == self.value.number()
            }
            (Operator::Equal, _) => self.is_equal(value),
            (Operator::NotEqual, _) => !self.is_equal(value),
            (Operator::Less, _) => side().is_some_and(Ordering::is_lt),
            (Operator::LessOrEqual, _) => side().is_some_and(Ordering::is_le),
            (Operator::Greater, _) => side().is_some_and(Ordering::is_gt),
            _ => side().is_some_and(Ordering::is_ge),
        }
    }

    fn is_equal(&self, value: &Scalar) -> bool {
        match (&self.value, value, &self.pattern) {
            (_, Scalar::Text(text), Some(pattern)) => pattern.fits(text),
            (Scalar::Empty, Scalar::Text(text), _) => text.is_empty() && !self.has_operator,
            (Scalar::Number(_), Scalar::Number(_), _) | (Scalar::Text(_), Scalar::Text(_), _) => {
                value.compare(&self.value) == Ok(Ordering::Equal)
            }
            (wanted, _, _) => wanted == value,
        }
    }

    /// Whether an index can find the values that meet it.
    fn is_one_value(&self) -> bool {
        self.operator == Operator::Equal
            && self.pattern.is_none()
            && !matches!(self.value, Scalar::Empty | Scalar::Error(_))
    }
}

struct Test {
    range: Rc<Array>,
    criterion: Criterion,
}

/// The numbers in the places that pass all tests.
#[derive(Default)]
struct Tally {
    places: usize,
    numbers: usize,
    sum: f64,
    least: Option<f64>,
    greatest: Option<f64>,
}

impl Evaluator<'_> {
    pub(super) fn with_criteria(
        &mut self,
        function: &str,
        arguments: &[Operand],
    ) -> Attempt<Operand> {
        let (totalled, pairs) = match (function, arguments) {
            ("COUNTIF" | "COUNTIFS", pairs) => (None, pairs),
            ("SUMIF" | "AVERAGEIF", [tested, _] | [tested, _, Operand::Missing]) => {
                (Some(tested.clone()), &arguments[..2])
            }
            ("SUMIF" | "AVERAGEIF", [tested, _, totalled]) => {
                (Some(resized(totalled, tested)), &arguments[..2])
            }
            (_, [totalled, pairs @ ..]) => (Some(totalled.clone()), pairs),
            _ => (None, arguments),
        };
        if pairs.is_empty() || !pairs.len().is_multiple_of(2) {
            return Err(Stop::unknown(format!(
                "{function} does not pair ranges with criteria"
            )));
        }
        let ranges = || totalled.iter().chain(pairs.iter().step_by(2));
        let size = |range: &Operand| Axis::BOTH.map(|axis| range.extent(axis));
        for range in ranges() {
            match range {
                Operand::Scalar(Scalar::Error(error)) => return Err(Stop::Error(error)),
                Operand::Union(_) => return Err(VALUE.into()),
                _ if size(range) != size(&pairs[0]) => return Err(VALUE.into()),
                _ => {}
            }
        }
        let mut arrays = all(ranges().map(|range| self.all_values(range)))?.into_iter();
        let totalled = totalled.as_ref().and_then(|_| arrays.next());
        let tests = arrays
            .zip(pairs.iter().skip(1).step_by(2))
            .map(|(range, criterion)| {
                Ok(Test {
                    range,
                    criterion: self.criterion(criterion)?,
                })
            });
        let tests = all(tests)?;
        let tally = self.tally(&tests, totalled.as_deref())?;
        Ok(Operand::from(match function {
            "COUNTIF" | "COUNTIFS" => tally.places as f64,
            "SUMIF" | "SUMIFS" => tally.sum,
            "MINIFS" => tally.least.unwrap_or(0.0),
            "MAXIFS" => tally.greatest.unwrap_or(0.0),
            _ if tally.numbers == 0 => return Err(DIV_0.into()),
            _ => tally.sum / tally.numbers as f64,
        }))
    }

    fn tally(&self, tests: &[Test], totalled: Option<&Array>) -> Attempt<Tally> {
        let Array { rows, columns, .. } = *tests[0].range;
        let arrays = tests.iter().map(|test| &*test.range).chain(totalled);
        let stored_rows = arrays.map(Array::stored_rows).max().unwrap_or(rows);
        // An index only knows the stored values, which is enough if the rest are empty.
        let indexed = tests.iter().filter(|test| {
            test.criterion.is_one_value()
                && test.range.ends_empty()
                && test.range.is_searched_often()
        });
        let candidates = indexed
            .map(|test| test.range.places_like(&test.criterion.value))
            .min_by_key(|it| it.len());
        let count = candidates.map_or(stored_rows * columns, <[u32]>::len);
        self.workbook.budget.spend(count as u64)?;

        let mut tally = Tally::default();
        for index in (0..count).map(|it| candidates.map_or(it, |places| places[it] as usize)) {
            let (row, column) = (index / columns, index % columns);
            if !tests
                .iter()
                .all(|test| test.criterion.is_met_by(test.range.get(row, column)))
            {
                continue;
            }
            let times = if row + 1 == stored_rows {
                rows - row
            } else {
                1
            };
            tally.places += times;
            match totalled.map(|array| array.get(row, column)) {
                Some(&Scalar::Number(number)) => {
                    tally.numbers += times;
                    tally.sum += number * times as f64;
                    tally.least = Some(tally.least.map_or(number, |it| it.min(number)));
                    tally.greatest = Some(tally.greatest.map_or(number, |it| it.max(number)));
                }
                Some(Scalar::Error(error)) => return Err(Stop::Error(error)),
                _ => {}
            }
        }
        Ok(tally)
    }

    fn criterion(&mut self, operand: &Operand) -> Attempt<Criterion> {
        use Operator::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let equal_to = |value| Criterion {
            operator: Equal,
            value,
            pattern: None,
            has_operator: false,
        };
        let text = match self.first_value(operand)? {
            Scalar::Text(text) => text,
            Scalar::Empty => return Ok(equal_to(Scalar::Number(0.0))),
            other => return Ok(equal_to(other)),
        };
        let operators = [NotEqual, LessOrEqual, GreaterOrEqual, Less, Greater, Equal];
        let operator = operators
            .into_iter()
            .find(|it| text.starts_with(it.symbol()));
        let rest = &text[operator.map_or(0, |it| it.symbol().len())..];
        let as_text = Scalar::from(rest);
        let error = xldiff_formula::ERRORS
            .into_iter()
            .find(|error| error.eq_ignore_ascii_case(rest));
        let value = match (self.number(&as_text), as_text.to_boolean(), error) {
            (Err(stop @ Stop::Unknown(_)), ..) => return Err(stop),
            _ if rest.is_empty() => Scalar::Empty,
            (Ok(number), ..) => number.into(),
            (_, Ok(truth), _) => Scalar::Boolean(truth),
            (.., Some(error)) => Scalar::Error(error),
            _ => as_text,
        };
        Ok(Criterion {
            operator: operator.unwrap_or(Equal),
            pattern: Pattern::of(&value),
            value,
            has_operator: operator.is_some(),
        })
    }
}

/// `SUMIF` adds up a range as large as the one that it tests, whatever it is given.
fn resized(totalled: &Operand, tested: &Operand) -> Operand {
    let mut totalled = totalled.clone();
    if let Operand::Reference(cells) = &mut totalled {
        let first = cells.range.first;
        let last =
            |axis: Axis| (first.line(axis) + tested.extent(axis) as u32).min(axis.size()) - 1;
        cells.range = Range::new(first, CellRef::new(last(Axis::Row), last(Axis::Column)));
    }
    totalled
}
