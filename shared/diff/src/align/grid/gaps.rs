//! Pairs the lines between two anchors: the pairing that keeps most cells for the fewest shifts.

use xldiff_formula::Axis;

use super::lines::likeness;
use super::moves::Matches;
use super::sides::AxisVersions;
use crate::sequence::{Pair, longest_increasing, mix, unique};

/// What one insert or delete costs, in cells kept. Keeping a cell saves two entries.
const SHIFT_COST: f64 = 0.75;
/// A stretch with more pairs of lines than this is first cut at runs of lines that are unique.
const MAX_PAIRS_UNCUT: usize = 40_000;
/// The most pairs of lines, and of tokens, that one axis may weigh. More for a larger sheet.
const MAX_PAIRS: usize = 12_000_000;
const MAX_TOKENS: usize = 200_000_000;
const TOKENS_PER_LINE: usize = 200;
/// Where few lines are unique, longer and longer runs of them are.
const RUN_LENGTHS: [usize; 3] = [1, 8, 32];
/// Rows that start differently and share less than this part are other records, not edited ones.
const MIN_ROW_SHARE: f32 = 0.3;
/// A larger stretch is searched only within `BAND_MARGIN` lines of its diagonal.
const MAX_PAIRS_WITHOUT_BAND: usize = 1_000_000;
const BAND_MARGIN: usize = 64;

/// Adds to `matches.in_order`. True if some stretch could only be paired from the top.
pub(super) fn fill(sides: AxisVersions<'_>, matches: &mut Matches) -> bool {
    let mut search = Search {
        sides,
        found: Vec::with_capacity(matches.in_order.len()),
        budget: MAX_TOKENS + TOKENS_PER_LINE * sides.old.len(),
        is_crude: false,
    };
    let mut before: Option<Pair> = None;
    for after in matches.in_order.iter().copied().map(Some).chain([None]) {
        let from = before.map_or((0, 0), |(i, j)| (i + 1, j + 1));
        let to = after.unwrap_or((sides.old.len(), sides.new.len()));
        if from.0 < to.0 && from.1 < to.1 {
            let old: Vec<usize> = (from.0..to.0).filter(|&i| !matches.old_taken[i]).collect();
            let new: Vec<usize> = (from.1..to.1).filter(|&j| !matches.new_taken[j]).collect();
            search.stretch(&old, &new, after, &RUN_LENGTHS);
        }
        search.found.extend(after);
        before = after;
    }
    for &pair in &search.found {
        matches.take(pair);
    }
    matches.in_order = search.found;
    search.is_crude
}

struct Search<'a> {
    sides: AxisVersions<'a>,
    found: Vec<Pair>,
    budget: usize,
    is_crude: bool,
}

impl Search<'_> {
    fn offset(&self, (i, j): Pair) -> i64 {
        i64::from(self.sides.new.positions[j]) - i64::from(self.sides.old.positions[i])
    }

    fn offset_so_far(&self) -> i64 {
        self.found.last().map_or(0, |&pair| self.offset(pair))
    }

    /// `after` is the pair that ends the stretch. `runs` are the lengths of runs still to try.
    fn stretch(&mut self, old: &[usize], new: &[usize], after: Option<Pair>, runs: &[usize]) {
        let fits = |pair: Pair, offset: Option<i64>| {
            self.sides.old.hashes[pair.0] == self.sides.new.hashes[pair.1]
                && Some(self.offset(pair)) == offset
        };
        let (start, end) = (
            Some(self.offset_so_far()),
            after.map(|pair| self.offset(pair)),
        );
        let head = old
            .iter()
            .zip(new)
            .take_while(|(i, j)| fits((**i, **j), start))
            .count();
        let backwards = old[head..].iter().rev().zip(new[head..].iter().rev());
        let tail = backwards.take_while(|(i, j)| fits((**i, **j), end)).count();
        let (old_end, new_end) = (old.len() - tail, new.len() - tail);
        let after = if tail > 0 {
            Some((old[old_end], new[new_end]))
        } else {
            after
        };

        self.found
            .extend(old.iter().copied().zip(new.iter().copied()).take(head));
        let (old_middle, new_middle) = (&old[head..old_end], &new[head..new_end]);
        match (old_middle.len() * new_middle.len(), runs) {
            (0, _) => {}
            (size, [run, longer @ ..]) if size > MAX_PAIRS_UNCUT => {
                self.cut(old_middle, new_middle, after, *run, longer)
            }
            _ => self.weigh(old_middle, new_middle, after),
        }
        self.found.extend(
            old[old_end..]
                .iter()
                .copied()
                .zip(new[new_end..].iter().copied()),
        );
    }

    fn cut(
        &mut self,
        old: &[usize],
        new: &[usize],
        after: Option<Pair>,
        run: usize,
        longer: &[usize],
    ) {
        let [a, b] = [(old, self.sides.old), (new, self.sides.new)].map(|(indexes, lines)| {
            let hash =
                |window: &[usize]| window.iter().fold(0, |hash, &i| mix(hash, lines.hashes[i]));
            indexes
                .windows(run)
                .map(hash)
                .enumerate()
                .collect::<Vec<_>>()
        });
        let mut cuts: Vec<Pair> = unique(a.into_iter(), b.into_iter())
            .into_iter()
            .map(|(pair, _)| pair)
            .collect();
        // A run can be unique by chance; then the run after it does not follow.
        if run > 1 {
            let followed = cuts
                .windows(run)
                .filter(|next| next[run - 1] == (next[0].0 + run - 1, next[0].1 + run - 1));
            cuts = followed.map(|next| next[run - 1]).collect();
        }
        let rising = longest_increasing(&cuts.iter().map(|cut| cut.1).collect::<Vec<_>>());
        let mut from = (0, 0);
        for (&(i, j), _) in cuts.iter().zip(rising).filter(|&(_, rises)| rises) {
            self.stretch(
                &old[from.0..i],
                &new[from.1..j],
                Some((old[i], new[j])),
                longer,
            );
            self.found.push((old[i], new[j]));
            from = (i + 1, j + 1);
        }
        self.stretch(&old[from.0..], &new[from.1..], after, longer);
    }

    /// How many cells pairing two lines keeps, less for lines that differ much.
    fn worth(&self, (i, j): Pair) -> Option<f64> {
        let AxisVersions { old, new, axis, .. } = self.sides;
        let (a, b) = (old.line(i), new.line(j));
        if old.hashes[i] == new.hashes[j] {
            return Some(a.len() as f64);
        }
        let (shared, share) = likeness(a, b);
        let same_line = match (self.sides.keys, axis) {
            ([], Axis::Column) => true,
            ([], Axis::Row) => share >= MIN_ROW_SHARE || a[0] == b[0],
            _ => self.sides.key(a) == self.sides.key(b),
        };
        (shared > 0 && same_line).then(|| shared as f64 * (1.0 + f64::from(share)) / 2.0)
    }

    /// Dynamic programming in a band around the diagonal, as wide as the budget allows.
    fn weigh(&mut self, old: &[usize], new: &[usize], after: Option<Pair>) {
        let (n, m) = (old.len(), new.len());
        let tokens: usize = old.iter().map(|&i| self.sides.old.line(i).len()).sum();
        let affordable = (MAX_PAIRS / n).min(self.budget / 2 / tokens);
        let Some(spare) = affordable.checked_sub(n.abs_diff(m).min(m) + 1) else {
            self.is_crude = true;
            let pairs = old.iter().copied().zip(new.iter().copied());
            let pairs: Vec<Pair> = pairs.filter(|&pair| self.worth(pair).is_some()).collect();
            return self.found.extend(pairs);
        };
        let margin = (spare / 2).min(if n * m <= MAX_PAIRS_WITHOUT_BAND {
            m
        } else {
            BAND_MARGIN
        });
        let (below, above) = (n.saturating_sub(m) + margin, m.saturating_sub(n) + margin);
        let band = |i: usize| i.saturating_sub(below)..(i + above + 1).min(m);
        let width = (below + above + 1).min(m);
        self.budget -= width * tokens;

        // For line i and j: the best total that ends with that pair, and the best up to there.
        let (start, end) = (self.offset_so_far(), after.map(|pair| self.offset(pair)));
        let shift = |from: i64, to: i64| if from == to { 0.0 } else { SHIFT_COST };
        let none = (f64::MIN, Path::NONE);
        let (mut ending, mut best) = (vec![none; m], vec![none; m]);
        let mut steps: Vec<([u32; 2], Path)> = Vec::new();
        let mut winner = (-end.map_or(0.0, |end| shift(start, end)), Path::NONE);
        for i in 0..n {
            let first = band(i).start;
            let (mut ending_diagonal, mut best_diagonal) = match first.checked_sub(1) {
                Some(j) => (ending[j], best[j]),
                None => (none, none),
            };
            let mut best_left = best_diagonal;
            for j in band(i) {
                let pair = (old[i], new[j]);
                let (offset, mut here) = (self.offset(pair), none);
                let mut from = (-shift(start, offset), Path::NONE);
                if best_diagonal.0 - SHIFT_COST > from.0 {
                    from = (best_diagonal.0 - SHIFT_COST, best_diagonal.1);
                }
                if ending_diagonal.0 >= from.0 && self.offset((old[i - 1], new[j - 1])) == offset {
                    from = ending_diagonal;
                }
                match self.worth(pair) {
                    Some(worth) => {
                        steps.push(([pair.0 as u32, pair.1 as u32], from.1));
                        here = (from.0 + worth, Path(steps.len() as u32 - 1));
                        let total = here.0 - end.map_or(0.0, |end| shift(offset, end));
                        // A total that was pushed down and rewritten keeps just its label, which pays for the shift.
                        if total > winner.0 || (total == winner.0 && winner.1 == Path::NONE) {
                            winner = (total, here.1);
                        }
                    }
                    // Two lines with nothing in common can be passed without a shift.
                    None if i > 0 && j > 0 && from.1 != Path::NONE => here = from,
                    None => {}
                }
                (ending_diagonal, best_diagonal) = (ending[j], best[j]);
                ending[j] = here;
                for rival in [best_left, here] {
                    if rival.0 > best[j].0 {
                        best[j] = rival;
                    }
                }
                best_left = best[j];
            }
        }
        let step = |path: Path| steps.get(path.0 as usize);
        let chosen = std::iter::successors(step(winner.1), |(_, before)| step(*before));
        let chosen: Vec<Pair> = chosen
            .map(|&([i, j], _)| (i as usize, j as usize))
            .collect();
        self.found.extend(chosen.into_iter().rev());
    }
}

/// The last step of a pairing.
#[derive(Clone, Copy, PartialEq)]
struct Path(u32);

impl Path {
    const NONE: Path = Path(u32::MAX);
}
