//! The pairs that are sure: lines that are unique on both sides, or that hold a value which is.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::lines::{Token, likeness};
use super::sides::AxisVersions;
use crate::sequence::{Pair, unique};

/// Labels, headers and keys stand near the start of a line.
const LEADING_TOKENS: usize = 12;
/// A place along the lines is their key if at least this many, and half of all, have a value of
/// their own there.
const MIN_KEYED_LINES: usize = 3;
/// Without a key, two lines that share a unique value are the same if over this part of them agrees.
const MIN_SHARE_WITHOUT_KEY: f32 = 0.5;
/// Breaks a tie in favour of the pair that shares its key.
const KEY_BONUS: f32 = 0.01;

/// In the old order. They may cross.
pub(super) fn find(sides: AxisVersions<'_>) -> Vec<Pair> {
    let AxisVersions { old, new, .. } = sides;
    let mut partner = vec![None; old.len()];
    let mut taken = vec![false; new.len()];
    let mut pair_up = |pairs: Vec<Pair>| {
        for (i, j) in pairs {
            if partner[i].is_none() && !taken[j] {
                (partner[i], taken[j]) = (Some(j), true);
            }
        }
        (partner.clone(), taken.clone())
    };
    if !sides.keys.is_empty() {
        let [a, b] = [old, new].map(|lines| {
            (0..lines.len()).filter_map(move |i| Some((i, sides.key(lines.line(i))?)))
        });
        pair_up(unique(a, b).into_iter().map(|(pair, _)| pair).collect());
    }
    let [a, b] = [old, new].map(|lines| lines.hashes.iter().copied().enumerate());
    let (so_far, taken_so_far) = pair_up(unique(a, b).into_iter().map(|(pair, _)| pair).collect());
    if sides.keys.is_empty() {
        pair_up(by_unique_values(sides, &so_far, &taken_so_far));
    }
    let pairs = partner
        .into_iter()
        .enumerate()
        .filter_map(|(i, j)| Some((i, j?)));
    let pairs = pairs.collect();
    if sides.keys.is_empty() {
        without_coincidences(sides, pairs)
    } else {
        pairs
    }
}

/// Edited lines, most alike first. A shared value counts if no other line has it in that place.
fn by_unique_values(
    sides: AxisVersions<'_>,
    partner: &[Option<usize>],
    taken: &[bool],
) -> Vec<Pair> {
    let AxisVersions { old, new, .. } = sides;
    let leading = |index, line: &[Token]| -> Vec<(usize, Token)> {
        line.iter()
            .take(LEADING_TOKENS)
            .map(|&token| (index, token))
            .collect()
    };
    let free_old = (0..old.len()).filter(|&i| partner[i].is_none());
    let free_new = (0..new.len()).filter(|&j| !taken[j]);
    let shared = unique(
        free_old.flat_map(|i| leading(i, old.line(i))),
        free_new.flat_map(|j| leading(j, new.line(j))),
    );
    let mut shared: HashMap<Token, Pair> = shared
        .into_iter()
        .map(|(pair, token)| (token, pair))
        .collect();
    // Nearly all the tokens of a long list are in none of the few edited lines, which this table tells at once.
    let (slot, mut may_be_shared) = (
        |token: &Token| token.print as usize % (1 << 14),
        vec![false; 1 << 14],
    );
    shared.keys().for_each(|it| may_be_shared[slot(it)] = true);
    for i in (0..old.len()).filter(|&i| partner[i].is_some()) {
        if shared.is_empty() {
            break;
        }
        for token in old.line(i).iter().take(LEADING_TOKENS) {
            if may_be_shared[slot(token)] {
                shared.remove(token);
            }
        }
    }

    // The key is the place where most lines have a value of their own.
    let mut counts: BTreeMap<u32, usize> = BTreeMap::new();
    shared
        .keys()
        .for_each(|token| *counts.entry(token.across).or_default() += 1);
    let key = counts.into_iter().rev().max_by_key(|&(_, count)| count);
    let key =
        key.filter(|&(_, count)| count >= MIN_KEYED_LINES && 2 * count >= old.len().min(new.len()));
    let is_bag = |line: &[Token]| line.len() > 1 && line[0].across == line[1].across;
    let mut candidates: Vec<(Pair, bool)> = (shared.into_iter())
        .map(|(token, (i, j))| {
            let is_first = old.line(i)[0] == token && new.line(j)[0] == token;
            let is_key = is_first || key.is_some_and(|(place, _)| place == token.across);
            ((i, j), is_key && !is_bag(old.line(i)))
        })
        .collect();
    candidates.sort_unstable_by_key(|&(pair, is_key)| (pair, !is_key));
    candidates.dedup_by_key(|&mut (pair, _)| pair);
    let mut scored: Vec<(f32, Pair)> = (candidates.into_iter())
        .map(|((i, j), is_key)| (likeness(old.line(i), new.line(j)).1, is_key, (i, j)))
        .filter(|&(share, is_key, _)| is_key || share > MIN_SHARE_WITHOUT_KEY)
        .map(|(share, is_key, pair)| (share + if is_key { KEY_BONUS } else { 0.0 }, pair))
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, pair)| pair).collect()
}

/// One equal value is little to go on, unless a neighbour agrees or most lines are like that.
fn without_coincidences(sides: AxisVersions<'_>, pairs: Vec<Pair>) -> Vec<Pair> {
    let offset = |&(i, j): &Pair| sides.new.positions[j].wrapping_sub(sides.old.positions[i]);
    let is_weak = |index: usize| {
        let (i, j) = pairs[index];
        let beside = [index.wrapping_sub(1), index + 1].map(|at| pairs.get(at).map(offset));
        !beside.contains(&Some(offset(&(i, j))))
            && likeness(sides.old.line(i), sides.new.line(j)).0 < 2
    };
    let weak: Vec<usize> = (0..pairs.len()).filter(|&index| is_weak(index)).collect();
    if let [first, _, _, .., last] = weak[..]
        && 2 * weak.len() > pairs[last].0 - pairs[first].0
    {
        return pairs;
    }
    let kept = pairs
        .iter()
        .enumerate()
        .filter(|(index, _)| weak.binary_search(index).is_err());
    kept.map(|(_, &pair)| pair).collect()
}
