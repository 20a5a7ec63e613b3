//! The old and the new lines that are being aligned.

use std::collections::VecDeque;

use foldhash::HashMap;
use xldiff_formula::Axis;

use super::lines::{Lines, Token};
use crate::sequence::{Pair, mix};

/// The two sides of one axis.
#[derive(Clone, Copy)]
pub(super) struct AxisVersions<'a> {
    pub old: &'a Lines,
    pub new: &'a Lines,
    pub axis: Axis,
    pub keys: &'a [u32],
}

impl AxisVersions<'_> {
    /// Pairs first with first, as a spreadsheet's sort keeps equal rows in their order.
    pub(super) fn equal_lines(
        &self,
        old: impl Iterator<Item = usize>,
        new: impl Iterator<Item = usize>,
    ) -> Vec<Pair> {
        let mut waiting: HashMap<u64, VecDeque<usize>> = HashMap::default();
        for j in new {
            waiting.entry(self.new.hashes[j]).or_default().push_back(j);
        }
        let partner = |i: usize| Some((i, waiting.get_mut(&self.old.hashes[i])?.pop_front()?));
        old.filter_map(partner).collect()
    }

    /// The fingerprint of a line's named key, if it has one.
    pub(super) fn key(&self, line: &[Token]) -> Option<u64> {
        let tokens = line
            .iter()
            .filter(|token| self.keys.contains(&token.across));
        tokens
            .map(|token| mix(token.across.into(), token.print.into()))
            .reduce(u64::wrapping_add)
    }
}
