//! A set of flags, in three bytes, so that it shares a word with what a change is part of.

use std::cmp::Ordering;

use serde::{Serialize, Serializer};

use super::names::Flag;

const _: () = assert!(Flag::ALL.len() <= 8 * size_of::<Flags>());

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags([u8; 3]);

impl Flags {
    fn bits(self) -> u32 {
        let [low, middle, high] = self.0;
        u32::from_le_bytes([low, middle, high, 0])
    }

    pub fn contains(self, flag: &Flag) -> bool {
        self.bits() >> *flag as u32 & 1 == 1
    }

    pub(crate) fn remove(&mut self, flag: Flag) {
        self.0[flag as usize / 8] &= !(1 << (flag as usize % 8));
    }

    pub fn is_empty(self) -> bool {
        self.bits() == 0
    }

    /// Riskiest first.
    pub fn iter(self) -> impl Iterator<Item = &'static Flag> + Clone {
        let up_to_last = (u32::BITS - self.bits().leading_zeros()) as usize;
        let flags = Flag::ALL[..up_to_last].iter();
        flags.filter(move |flag| self.contains(flag))
    }
}

impl Extend<Flag> for Flags {
    fn extend<I: IntoIterator<Item = Flag>>(&mut self, flags: I) {
        for flag in flags {
            self.0[flag as usize / 8] |= 1 << (flag as usize % 8);
        }
    }
}

impl Ord for Flags {
    fn cmp(&self, other: &Self) -> Ordering {
        self.iter().cmp(other.iter())
    }
}

impl PartialOrd for Flags {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Serialize for Flags {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
