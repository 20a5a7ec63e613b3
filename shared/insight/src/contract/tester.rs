//! The state of one test of a workbook against a contract.

use std::collections::BTreeSet;

use xldiff_snapshot::Snapshot;

use super::terms::Contract;
use crate::finding::{Fault, Rule};

pub(super) struct Tester<'a> {
    pub snapshot: &'a Snapshot,
    pub contract: &'a Contract,
    /// The whole columns whose values must not be shown, by sheet.
    pub sensitive: BTreeSet<(usize, u32)>,
    pub faults: &'a mut Vec<Fault>,
}

impl Tester<'_> {
    /// Adds a fault that belongs to no cell.
    pub fn unplaced(&mut self, rule: Rule, title: &str, problem: &str) {
        self.faults.push(Fault {
            rule,
            place: None,
            message: format!("{title}: {problem}"),
        });
    }
}
