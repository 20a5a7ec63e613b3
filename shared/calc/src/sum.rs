//! Adding up, as Excel does it.

use crate::Scalar;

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

/// The numbers among some values, added in their order, or else the first error.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sum {
    before_last: f64,
    last: f64,
    error: Option<&'static str>,
}

impl Sum {
    #[inline]
    pub fn add(&mut self, value: &Scalar, times: usize) {
        match value {
            Scalar::Number(number) => {
                self.before_last += self.last;
                self.last = number * times as f64;
            }
            Scalar::Error(error) => self.error = self.error.or(Some(error)),
            _ => {}
        }
    }

    pub fn append(&mut self, later: Sum) {
        self.before_last += self.last + later.before_last;
        self.last = later.last;
        self.error = self.error.or(later.error);
    }

    pub fn total(self) -> Scalar {
        self.error.map_or_else(
            || add_without_residue(self.before_last, self.last).into(),
            Scalar::Error,
        )
    }
}
