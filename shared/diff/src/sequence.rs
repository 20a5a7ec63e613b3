//! Small algorithms over plain sequences.

use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};

/// An index into an old sequence, and one into a new sequence.
pub(crate) type Pair = (usize, usize);

/// A hash of two numbers that is the same on every machine.
#[inline]
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243F_6A88_85A3_08D3) * u128::from(b ^ 0x9E37_79B9_7F4A_7C15);
    (product >> 64) as u64 ^ product as u64
}

#[derive(Clone, Copy, Default)]
enum Seen {
    #[default]
    Never,
    Once(usize),
    Often,
}

impl Seen {
    fn add(&mut self, index: usize) {
        *self = if matches!(self, Seen::Never) {
            Seen::Once(index)
        } else {
            Seen::Often
        };
    }
}

/// The keys that stand once on each side, with their places, in the old order.
pub(crate) fn unique<K: Hash + Ord + Copy>(
    old: impl Iterator<Item = (usize, K)>,
    new: impl Iterator<Item = (usize, K)>,
) -> Vec<(Pair, K)> {
    let mut seen: HashMap<K, (Seen, Seen)> = HashMap::with_capacity(old.size_hint().0);
    old.for_each(|(index, key)| seen.entry(key).or_default().0.add(index));
    new.for_each(|(index, key)| {
        seen.get_mut(&key)
            .into_iter()
            .for_each(|seen| seen.1.add(index))
    });
    let once = seen.into_iter().filter_map(|(key, seen)| match seen {
        (Seen::Once(i), Seen::Once(j)) => Some(((i, j), key)),
        _ => None,
    });
    let mut pairs: Vec<_> = once.collect();
    pairs.sort_unstable();
    pairs
}

/// Marks a longest run of values, not necessarily neighbours, that rise.
pub(crate) fn longest_increasing(values: &[usize]) -> Vec<bool> {
    let mut tails: Vec<usize> = Vec::new();
    let mut before = vec![None; values.len()];
    for (index, &value) in values.iter().enumerate() {
        let length = match tails.last() {
            Some(&last) if values[last] < value => tails.len(),
            _ => tails.partition_point(|&tail| values[tail] < value),
        };
        before[index] = length.checked_sub(1).map(|shorter| tails[shorter]);
        match tails.get_mut(length) {
            Some(tail) => *tail = index,
            None => tails.push(index),
        }
    }
    let mut marked = vec![false; values.len()];
    for index in std::iter::successors(tails.last().copied(), |&index| before[index]) {
        marked[index] = true;
    }
    marked
}

/// The items in their order. Their memory is given back as they are taken, so moving millions into
/// another list does not take the room of both.
pub(crate) fn draining<T>(mut items: Vec<T>) -> impl ExactSizeIterator<Item = T> {
    const FEW: usize = 4096;
    items.reverse();
    (0..items.len()).map(move |_| {
        if items.capacity() - items.len() > FEW.max(items.capacity() / 16) {
            items.shrink_to_fit();
        }
        items.pop().expect("there is one for each step")
    })
}
