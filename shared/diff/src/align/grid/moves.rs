//! Tells the pairs that kept their order from those that were moved or sorted.

use std::ops::Range;

use super::lines::likeness;
use super::sides::AxisVersions;
use crate::sequence::{Pair, longest_increasing};

/// How many pairs of edited lines may be tried within one sort.
const MAX_TRIES: usize = 4_000_000;
/// People move one or two blocks by hand. A few more are a sort if they hold a quarter of the lines,
/// and many are always one.
const MIN_BLOCKS_IN_SORT: usize = 3;
const SURE_BLOCKS_IN_SORT: usize = 10;
/// A line that was sorted and edited too must keep over this part of its cells to be recognised.
const MIN_SHARE_IN_SORT: f32 = 0.6;
/// Narrower lines are equal by chance too often to be taken for a move.
const MIN_MOVED_WIDTH: usize = 3;

pub(super) struct Matches {
    /// Rising on both sides. For a sort these are its places, not its lines.
    pub in_order: Vec<Pair>,
    pub moved: Vec<Pair>,
    pub sorts: Vec<Vec<Pair>>,
    pub old_taken: Vec<bool>,
    pub new_taken: Vec<bool>,
    /// A sort had too many edited lines to pair them.
    pub is_crude: bool,
}

impl Matches {
    pub fn take(&mut self, (i, j): Pair) -> Pair {
        (self.old_taken[i], self.new_taken[j]) = (true, true);
        (i, j)
    }

    fn is_free(&self, (i, j): Pair) -> bool {
        self.old_taken.get(i) == Some(&false) && self.new_taken.get(j) == Some(&false)
    }
}

pub(super) fn classify(sides: AxisVersions<'_>, anchors: Vec<Pair>) -> Matches {
    let mut matches = Matches {
        in_order: Vec::with_capacity(anchors.len()),
        moved: Vec::new(),
        sorts: Vec::new(),
        old_taken: vec![false; sides.old.len()],
        new_taken: vec![false; sides.new.len()],
        is_crude: false,
    };
    for &pair in &anchors {
        matches.take(pair);
    }
    // The lowest new line of all that follow. A tangle of crossing pairs ends below it.
    let mut lowest = vec![sides.new.len(); anchors.len() + 1];
    for index in (0..anchors.len()).rev() {
        lowest[index] = lowest[index + 1].min(anchors[index].1);
    }
    let (mut start, mut highest) = (0, 0);
    for index in 0..anchors.len() {
        highest = highest.max(anchors[index].1);
        if highest >= lowest[index + 1] {
            continue;
        }
        match &anchors[std::mem::replace(&mut start, index + 1)..=index] {
            &[pair] => matches.in_order.push(pair),
            tangle => {
                let from = matches
                    .in_order
                    .last()
                    .map_or((0, 0), |&(i, j)| (i + 1, j + 1));
                let old_end = anchors
                    .get(index + 1)
                    .map_or(sides.old.len(), |pair| pair.0);
                untangle(
                    sides,
                    &mut matches,
                    tangle,
                    from.0..old_end,
                    from.1..lowest[index + 1],
                );
            }
        }
    }
    extend_moves(sides, &mut matches);
    matches
}

/// Marks as many of some lines as have kept their order. Where those that kept their very places are as many,
/// as between two lines that were swapped, it marks those.
fn unmoved(new_lines: &[usize]) -> Vec<bool> {
    let mut places = new_lines.to_vec();
    places.sort_unstable();
    let in_place = Vec::from_iter(
        new_lines
            .iter()
            .zip(places)
            .map(|(&line, place)| line == place),
    );
    let count = |marks: &Vec<bool>| marks.iter().filter(|it| **it).count();
    std::cmp::max_by_key(longest_increasing(new_lines), in_place, count)
}

fn untangle(
    sides: AxisVersions<'_>,
    matches: &mut Matches,
    tangle: &[Pair],
    old: Range<usize>,
    new: Range<usize>,
) {
    let stays = unmoved(&Vec::from_iter(tangle.iter().map(|pair| pair.1)));
    let with = |wanted: bool| {
        tangle
            .iter()
            .zip(&stays)
            .filter(move |(_, stays)| **stays == wanted)
    };
    let moved: Vec<Pair> = with(false).map(|(&pair, _)| pair).collect();
    let blocks = moved
        .chunk_by(|a, b| b.1.wrapping_sub(a.1) == b.0 - a.0)
        .count();
    if blocks < MIN_BLOCKS_IN_SORT
        || (blocks < SURE_BLOCKS_IN_SORT && 4 * moved.len() < tangle.len())
    {
        matches.in_order.extend(with(true).map(|(&pair, _)| pair));
        return matches.moved.extend(moved);
    }
    let mut sort = tangle.to_vec();
    sort.extend(pair_equals(sides, matches, old.clone(), new.clone(), 1));
    sort.extend(pair_alike(sides, matches, old, new));
    sort.sort_unstable();
    let mut places: Vec<usize> = sort.iter().map(|pair| pair.1).collect();
    places.sort_unstable();
    matches
        .in_order
        .extend(sort.iter().map(|pair| pair.0).zip(places.iter().copied()));
    // Lines at either end that kept their places, such as a repeated header, took no part.
    let stays = |index: &usize| sort[*index].1 == places[*index];
    let start = (0..sort.len()).take_while(stays).count();
    let end = sort.len() - (start..sort.len()).rev().take_while(stays).count();
    matches.sorts.push(sort[start..end].to_vec());
}

/// Pairs the free lines that are equal and have at least `width` tokens, first with first.
fn pair_equals(
    sides: AxisVersions<'_>,
    matches: &mut Matches,
    old: Range<usize>,
    new: Range<usize>,
    width: usize,
) -> Vec<Pair> {
    let pairs = sides.equal_lines(
        old.filter(|&i| !matches.old_taken[i]),
        new.filter(|&j| !matches.new_taken[j] && sides.new.line(j).len() >= width),
    );
    pairs.into_iter().map(|pair| matches.take(pair)).collect()
}

fn pair_alike(
    sides: AxisVersions<'_>,
    matches: &mut Matches,
    old: Range<usize>,
    new: Range<usize>,
) -> Vec<Pair> {
    let old: Vec<usize> = old.filter(|&i| !matches.old_taken[i]).collect();
    let new: Vec<usize> = new.filter(|&j| !matches.new_taken[j]).collect();
    if old.len() * new.len() > MAX_TRIES {
        matches.is_crude = true;
        return Vec::new();
    }
    let mut scored: Vec<(f32, Pair)> = (old.iter().flat_map(|&i| new.iter().map(move |&j| (i, j))))
        .filter(|&(i, j)| sides.key(sides.old.line(i)) == sides.key(sides.new.line(j)))
        .map(|(i, j)| (likeness(sides.old.line(i), sides.new.line(j)).1, (i, j)))
        .filter(|&(share, _)| share > MIN_SHARE_IN_SORT)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut pairs = Vec::new();
    for (_, pair) in scored {
        if matches.is_free(pair) {
            pairs.push(matches.take(pair));
        }
    }
    pairs
}

/// Lines that are not unique go with the moved lines beside them.
fn extend_moves(sides: AxisVersions<'_>, matches: &mut Matches) {
    let offset = |(i, j): Pair| sides.new.positions[j].wrapping_sub(sides.old.positions[i]);
    let mut more = Vec::new();
    for (index, step) in (0..matches.moved.len()).flat_map(|index| [(index, 1), (index, -1)]) {
        let mut pair = matches.moved[index];
        loop {
            let next = (
                pair.0.wrapping_add_signed(step),
                pair.1.wrapping_add_signed(step),
            );
            if !matches.is_free(next)
                || offset(next) != offset(pair)
                || sides.old.hashes[next.0] != sides.new.hashes[next.1]
            {
                break;
            }
            pair = matches.take(next);
            more.push(pair);
        }
    }
    matches.moved.extend(more);
}

/// Lines that went in one place and came unchanged in another were moved.
pub(super) fn pair_leftovers(sides: AxisVersions<'_>, matches: &mut Matches) {
    let pairs = pair_equals(
        sides,
        matches,
        0..sides.old.len(),
        0..sides.new.len(),
        MIN_MOVED_WIDTH,
    );
    matches.moved.extend(pairs);
    matches.moved.sort_unstable();
}
