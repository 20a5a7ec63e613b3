//! The old and the new lines that are being aligned.

use xldiff_formula::Axis;

use super::lines::{Lines, Token};
use crate::sequence::mix;

/// The two sides of one axis.
#[derive(Clone, Copy)]
pub(super) struct Sides<'a> {
    pub old: &'a Lines,
    pub new: &'a Lines,
    pub axis: Axis,
    pub keys: &'a [u32],
}

impl Sides<'_> {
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
