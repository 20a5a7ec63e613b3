//! A sort of rows that stand many times each. No such row is an anchor, so the sort shows only in
//! this: the rows are the same ones, and a column that was mixed now has its equal values together.

use std::collections::BTreeMap;

use foldhash::HashSet;
use xldiff_formula::Axis;

use super::lines::Lines;
use super::sides::AxisVersions;
use crate::sequence::Pair;

/// How many fewer runs of equal values the column must have. Typing over a cell joins at most three
/// runs into one, so rows that differ cannot be the cause.
const MIN_RUNS_JOINED: usize = 10;
const RUNS_JOINED_PER_OTHER_ROW: usize = 8;

/// The anchors, and the rows between them if those were sorted. Both are in the old order.
pub(super) fn with_sorted(sides: AxisVersions<'_>, mut anchors: Vec<Pair>) -> Vec<Pair> {
    if sides.axis == Axis::Row {
        let (old, new) = left_over(sides, &anchors);
        let pairs = sides.equal_lines(old.iter().copied(), new.iter().copied());
        let others = old.len().max(new.len()) - pairs.len();
        if pairs.len() > MIN_RUNS_JOINED && is_grouped_now(sides, &pairs, others) {
            anchors.extend(pairs);
            anchors.sort_unstable();
        }
    }
    anchors
}

/// The rows that are no anchors, without those at either end that are the same on both sides.
fn left_over(sides: AxisVersions<'_>, anchors: &[Pair]) -> (Vec<usize>, Vec<usize>) {
    let mut is_free = [sides.old, sides.new].map(|lines| vec![true; lines.len()]);
    for &(i, j) in anchors {
        (is_free[0][i], is_free[1][j]) = (false, false);
    }
    let [mut old, mut new] =
        is_free.map(|is_free| Vec::from_iter((0..is_free.len()).filter(|&i| is_free[i])));
    let is_same = |(i, j): &(&usize, &usize)| sides.old.hashes[**i] == sides.new.hashes[**j];
    let head = old.iter().zip(&new).take_while(is_same).count();
    let backwards = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = backwards.take_while(is_same).count();
    for rows in [&mut old, &mut new] {
        rows.truncate(rows.len() - tail);
        rows.drain(..head);
    }
    (old, new)
}

fn is_grouped_now(sides: AxisVersions<'_>, pairs: &[Pair], other_rows: usize) -> bool {
    let mut new_order = Vec::from_iter(pairs.iter().map(|pair| pair.1));
    new_order.sort_unstable();
    let before = runs(sides.old, pairs.iter().map(|pair| pair.0));
    let needed = MIN_RUNS_JOINED + RUNS_JOINED_PER_OTHER_ROW * other_rows;
    runs(sides.new, new_order.into_iter())
        .into_iter()
        .any(|(column, now)| {
            before.get(&column).map_or(0, Vec::len) >= now.len() + needed
                && HashSet::from_iter(&now).len() == now.len()
        })
}

/// For each column, the value of each run of equal values.
fn runs(lines: &Lines, rows: impl Iterator<Item = usize>) -> BTreeMap<u32, Vec<u32>> {
    let mut columns: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
    for token in rows.flat_map(|row| lines.line(row)) {
        let runs = columns.entry(token.across).or_default();
        if runs.last() != Some(&token.print) {
            runs.push(token.print);
        }
    }
    columns
}
