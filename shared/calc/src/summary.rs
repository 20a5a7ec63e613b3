//! Adding up and counting, as Excel does it.

use crate::Scalar;
use crate::scalar::DIV_0;

/// A sum that is this small beside its terms is only what binary fractions leave over.
const ROUNDING_RESIDUE: f64 = 8.0 * f64::EPSILON;

/// Adds as Excel does at the end of a formula or of `SUM`, where 0.3 - 0.2 - 0.1 is 0.
pub(crate) fn add_without_residue(a: f64, b: f64) -> f64 {
    let sum = a + b;
    if sum.abs() < ROUNDING_RESIDUE * a.abs() {
        0.0
    } else {
        sum
    }
}

/// All that the plain totals need to know of some values. Those of neighbouring ranges can be joined.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summary {
    /// The numbers are added in their order, and the last is kept apart to judge the residue.
    before_last: f64,
    last: f64,
    least: f64,
    greatest: f64,
    pub numbers: usize,
    /// How many values there are of any kind, and how many of those are empty texts.
    pub values: usize,
    pub empty_texts: usize,
    /// The first error among them.
    pub error: Option<&'static str>,
}

impl Summary {
    #[inline]
    pub fn add(&mut self, value: &Scalar, times: usize) {
        match value {
            Scalar::Empty => return,
            &Scalar::Number(number) => {
                self.before_last += self.last;
                self.last = number * times as f64;
                self.widen(number, number, times);
            }
            Scalar::Error(error) => self.error = self.error.or(Some(error)),
            Scalar::Text(text) if text.is_empty() => self.empty_texts += times,
            _ => {}
        }
        self.values += times;
    }

    #[inline]
    fn widen(&mut self, least: f64, greatest: f64, count: usize) {
        (self.least, self.greatest) = match self.numbers {
            0 => (least, greatest),
            _ => (self.least.min(least), self.greatest.max(greatest)),
        };
        self.numbers += count;
    }

    pub fn append(&mut self, later: &Summary) {
        if later.numbers > 0 {
            self.before_last += self.last + later.before_last;
            self.last = later.last;
            self.widen(later.least, later.greatest, later.numbers);
        }
        self.values += later.values;
        self.empty_texts += later.empty_texts;
        self.error = self.error.or(later.error);
    }

    /// The size of the largest number.
    pub fn largest(&self) -> f64 {
        self.least.abs().max(self.greatest.abs())
    }

    /// The sum with its residue, as `SUMIF` and `SUMPRODUCT` give it.
    pub fn plain_sum(&self) -> Scalar {
        self.error
            .map_or((self.before_last + self.last).into(), Scalar::Error)
    }

    /// What a function makes of the values. `None` for one that needs more than a summary.
    pub fn total(&self, function: &str) -> Option<Scalar> {
        let number = match function {
            "COUNT" => return Some((self.numbers as f64).into()),
            "COUNTA" => return Some((self.values as f64).into()),
            "SUM" => add_without_residue(self.before_last, self.last),
            "MIN" => self.least,
            "MAX" => self.greatest,
            "AVERAGE" if self.numbers == 0 => {
                return Some(Scalar::Error(self.error.unwrap_or(DIV_0)));
            }
            "AVERAGE" => (self.before_last + self.last) / self.numbers as f64,
            _ => return None,
        };
        Some(self.error.map_or(number.into(), Scalar::Error))
    }
}
