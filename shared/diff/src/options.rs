//! What to compare, and what to leave out.

use serde::{Deserialize, Serialize};
use xldiff_formula::{CellRef, Prefix, Range};
use xldiff_snapshot::{Number, Snapshot};

use crate::model::Category;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Without it, cells are compared by address.
    pub align: bool,
    /// The columns that identify a row, by header or letter: `SKU`, `Orders!SKU`, `Orders!B`.
    pub keys: Vec<String>,
    /// Numbers that differ by no more than this are the same.
    pub tolerance: f64,
    /// The same, as a part of the larger number.
    pub relative_tolerance: f64,
    pub ignore_sheets: Vec<String>,
    /// `Sheet!A1:B9`, or `A1:B9` on every sheet, by new addresses.
    pub ignore_ranges: Vec<String>,
    pub ignore_categories: Vec<Category>,
    /// Say what each edit feeds. `xldiff_impact::compare` does that; [`crate::compare`] cannot.
    pub impact: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            align: true,
            keys: Vec::new(),
            tolerance: 0.0,
            relative_tolerance: 0.0,
            ignore_sheets: Vec::new(),
            ignore_ranges: Vec::new(),
            ignore_categories: Vec::new(),
            impact: true,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum OptionsError {
    #[error("a tolerance is a number that is zero or more, not {0}")]
    Tolerance(f64),
    #[error("cannot ignore {0:?}: a range reads like Sheet1!A1:B9, A1:B9, C:C or 5:9")]
    Range(String),
    #[error("keys say how to align rows, so they cannot be used with alignment off")]
    KeysWithoutAlignment,
}

/// Splits `Sheet!rest` or `'My sheet'!rest`.
pub(crate) fn on_sheet(text: &str) -> (Option<String>, &str) {
    match text.trim().rsplit_once('!') {
        Some((sheet, rest)) => (Some(Prefix::parse(sheet.trim()).sheet), rest.trim()),
        None => (None, text.trim()),
    }
}

impl Options {
    /// [`crate::compare`] passes over what this refuses.
    pub fn check(&self) -> Result<(), OptionsError> {
        let tolerances = [self.tolerance, self.relative_tolerance];
        if let Some(&bad) = tolerances.iter().find(|t| !t.is_finite() || **t < 0.0) {
            return Err(OptionsError::Tolerance(bad));
        }
        if !self.align && !self.keys.is_empty() {
            return Err(OptionsError::KeysWithoutAlignment);
        }
        match self
            .ignore_ranges
            .iter()
            .find(|text| on_sheet(text).1.parse::<Range>().is_err())
        {
            Some(bad) => Err(OptionsError::Range(bad.clone())),
            None => Ok(()),
        }
    }

    /// Whether a cell of the new workbook lies in a sheet or a range that is to be left out.
    pub fn ignores(&self, new: &Snapshot, sheet: usize, at: CellRef) -> bool {
        let is_sheet = |name: &String| new.find_sheet(name) == Some(sheet);
        let mut ranges = self.ignore_ranges.iter().map(|text| on_sheet(text));
        self.ignore_sheets.iter().any(is_sheet)
            || ranges.any(|(name, range)| {
                name.as_ref().is_none_or(is_sheet)
                    && range.parse::<Range>().is_ok_and(|it| it.contains(at))
            })
    }

    /// A number so coarsely that nearly all which the tolerance takes as the same give the same.
    #[inline]
    pub(crate) fn coarse(&self, number: Number) -> u64 {
        const STEPS: f64 = 8.0;
        if self.tolerance == 0.0 && self.relative_tolerance == 0.0 {
            return number.to_bits();
        }
        let value = number.to_f64();
        let step = STEPS * self.tolerance.max(self.relative_tolerance * value.abs());
        // The step's exponent alone, so that numbers near each other have the same step.
        let step = f64::from_bits(step.to_bits() & (0x7ff << 52)).max(f64::MIN_POSITIVE);
        ((value / step + 0.37).floor() * step + 0.0).to_bits()
    }

    pub(crate) fn tolerates(&self, old: Number, new: Number) -> bool {
        let (old, new) = (old.to_f64(), new.to_f64());
        let allowed = self
            .tolerance
            .max(self.relative_tolerance * old.abs().max(new.abs()));
        // 1.01 and 1.00 differ by 0.01, though their doubles differ by a little more.
        allowed > 0.0
            && (old - new).abs() <= allowed + 2.0 * f64::EPSILON * old.abs().max(new.abs())
    }
}
