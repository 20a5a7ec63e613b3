//! The state of one test of a workbook against a contract.

use std::collections::BTreeSet;

use xldiff_calc::Scalar;
use xldiff_formula::CellRef;
use xldiff_snapshot::{Snapshot, Value};

use crate::terms::Contract;
use xldiff_check::{Fault, Rule};

/// Sums of amounts in cents differ by this much through rounding alone, for each unit of their size.
pub(crate) const ROUNDING: f64 = 1e-12;
/// In characters.
const LONGEST_QUOTE: usize = 60;

pub(crate) struct Tester<'a> {
    pub snapshot: &'a Snapshot,
    pub contract: &'a Contract,
    /// The whole columns whose values must not be shown, by sheet.
    pub sensitive: BTreeSet<(usize, u32)>,
    /// Of roll-forwards that are in no table.
    pub periods_tested: usize,
    pub faults: &'a mut Vec<Fault>,
}

impl Tester<'_> {
    /// Adds a fault that belongs to no cell.
    pub fn unplaced(&mut self, rule: Rule, title: &str, problem: &str) {
        self.faults
            .push(Fault::unplaced(rule, format!("{title}: {problem}")));
    }

    /// A rule finds nothing to test.
    pub fn misfit(&mut self, title: &str, problem: &str) {
        self.unplaced(Rule::NothingMatched, title, problem);
    }

    /// A value as keys and lists compare it.
    pub fn key(&self, value: Value<&str>) -> String {
        let content = value.content(self.snapshot.calendar);
        unicode_normalization::UnicodeNormalization::nfc(content.trim()).collect()
    }

    /// The value in quotes, unless its column is sensitive.
    pub fn quoted(&self, sheet: usize, at: CellRef, value: Value<&str>) -> String {
        match self.sensitive.contains(&(sheet, at.col)) {
            true => "the value".to_owned(),
            false => quote(&self.key(value)),
        }
    }

    /// A number, or the serial of a date, which may be ISO 8601 text.
    pub fn moment(&self, value: Value<&str>) -> Option<f64> {
        let of_text = || self.snapshot.calendar.parse_serial(value.text()?.trim());
        Some(value.number().or_else(of_text)?.to_f64())
    }
}

fn quote(text: &str) -> String {
    format!("{:?}", String::from_iter(text.chars().take(LONGEST_QUOTE)))
}

/// Says what two things are that should agree.
pub(crate) fn sides(both: &[Scalar; 2]) -> String {
    let [left, right] = both.each_ref().map(|side| match side {
        Scalar::Text(text) => quote(text),
        other => other.to_value().content(Default::default()),
    });
    format!("the left side is {left} and the right is {right}")
}
