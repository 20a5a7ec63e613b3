//! From pairs of lines with content to a map of every line, blank ones too.

use super::lines::Lines;
use super::moves::Matches;
use super::sides::AxisVersions;
use crate::mapping::{LineMap, Segment};
use crate::sequence::Pair;

/// Lines that are this full and have nothing in common are other lines, not edited ones.
const MIN_RECORD_WIDTH: usize = 3;

pub(super) fn lay_out(sides: AxisVersions<'_>, matches: &Matches) -> LineMap {
    let place = |&(i, j): &Pair| (sides.old.positions[i], sides.new.positions[j]);
    let in_order: Vec<(u32, u32)> = matches.in_order.iter().map(place).collect();
    let mut moved = join_moves(sides, &matches.moved);
    moved.retain(|segment| !is_pasted_on_blanks(sides, &in_order, segment));

    // Moved lines are taken out of both sides while the rest is laid out.
    let old = UnmovedLines::new(
        sides.old,
        moved.iter().map(|segment| (segment.old, segment.len)),
    );
    let new = UnmovedLines::new(
        sides.new,
        moved.iter().map(|segment| (segment.new, segment.len)),
    );
    let end = sides.axis.size();
    let mut segments: Vec<Segment> = Vec::new();
    let mut from = (0, 0);
    let mut keep = |mut at: (u32, u32), mut len: u32| {
        while len > 0 {
            let ((a, old_room), (b, new_room)) = (old.expand(at.0), new.expand(at.1));
            let step = len.min(old_room).min(new_room);
            match segments.last_mut() {
                Some(last) if last.old_end() == a && last.new_end() == b => last.len += step,
                _ => segments.push(Segment::kept(a, b, step)),
            }
            (at, len) = ((at.0 + step, at.1 + step), len - step);
        }
    };
    for &(a, b) in &in_order {
        let to = (old.compact(a), new.compact(b));
        let lengths = (to.0 - from.0, to.1 - from.1);
        let (top, bottom) = match lengths.0 == lengths.1 {
            true => (lengths.0, 0),
            false => split(
                old.stretch(from.0, to.0),
                new.stretch(from.1, to.1),
                sides.keys,
            ),
        };
        keep(from, top);
        keep((to.0 - bottom, to.1 - bottom), bottom + 1);
        from = (to.0 + 1, to.1 + 1);
    }
    keep(
        from,
        (old.compact(end) - from.0).min(new.compact(end) - from.1),
    );

    let sorts = matches
        .sorts
        .iter()
        .map(|sort| sort.iter().map(place).collect());
    let map = LineMap::new(
        sides.axis,
        [segments, moved.clone()].concat(),
        sorts.collect(),
    );
    with_spacers(sides, map, &moved)
}

/// Of two stretches that differ in length, how many lines pair up from the top and the bottom.
fn split(old: Stretch, new: Stretch, keys: &[u32]) -> (u32, u32) {
    let shorter = old.len.min(new.len);
    let top = old.blank_top.min(new.blank_top);
    let bottom = old.blank_bottom.min(new.blank_bottom).min(shorter - top);
    let needed = if keys.is_empty() { MIN_RECORD_WIDTH } else { 1 };
    let replaced = old.widest >= needed && new.widest >= needed;
    (if replaced { top } else { shorter - bottom }, bottom)
}

struct Stretch {
    len: u32,
    blank_top: u32,
    blank_bottom: u32,
    widest: usize,
}

/// One side without its moved lines.
struct UnmovedLines<'a> {
    lines: &'a Lines,
    /// For each moved block: where it starts, and how many lines it and those before it take.
    cuts: Vec<(u32, u32)>,
}

impl<'a> UnmovedLines<'a> {
    fn new(lines: &'a Lines, moved: impl Iterator<Item = (u32, u32)>) -> Self {
        let mut cuts: Vec<(u32, u32)> = moved.collect();
        cuts.sort_unstable();
        for index in 1..cuts.len() {
            cuts[index].1 += cuts[index - 1].1;
        }
        Self { lines, cuts }
    }

    fn taken(&self, cuts: usize) -> u32 {
        cuts.checked_sub(1).map_or(0, |last| self.cuts[last].1)
    }

    fn is_moved(&self, position: u32) -> bool {
        let cuts = self.cuts.partition_point(|cut| cut.0 <= position);
        cuts > 0 && position < self.cuts[cuts - 1].0 + self.taken(cuts) - self.taken(cuts - 1)
    }

    fn compact(&self, position: u32) -> u32 {
        position - self.taken(self.cuts.partition_point(|cut| cut.0 < position))
    }

    /// The true position, and how many lines follow before the next moved block.
    fn expand(&self, compact: u32) -> (u32, u32) {
        let (mut low, mut high) = (0, self.cuts.len());
        while low < high {
            let middle = low.midpoint(high);
            if self.cuts[middle].0 - self.taken(middle) <= compact {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        let position = compact + self.taken(low);
        (
            position,
            self.cuts
                .get(low)
                .map_or(u32::MAX, |next| next.0 - position),
        )
    }

    fn stretch(&self, from: u32, to: u32) -> Stretch {
        let positions = &self.lines.positions;
        let index = |compact| positions.partition_point(|&at| at < self.expand(compact).0);
        let mut filled = (index(from)..index(to)).filter(|&i| !self.is_moved(positions[i]));
        let len = to - from;
        Stretch {
            len,
            widest: filled
                .clone()
                .map(|i| self.lines.line(i).len())
                .max()
                .unwrap_or(0),
            blank_bottom: filled
                .clone()
                .next_back()
                .map_or(len, |i| to - 1 - self.compact(positions[i])),
            blank_top: filled
                .next()
                .map_or(len, |i| self.compact(positions[i]) - from),
        }
    }
}

/// Moved lines that follow each other, with only blanks between, are one block.
fn join_moves(sides: AxisVersions<'_>, moved: &[Pair]) -> Vec<Segment> {
    let (old, new) = (&sides.old.positions, &sides.new.positions);
    let follows =
        |a: &Pair, b: &Pair| *b == (a.0 + 1, a.1 + 1) && old[b.0] - old[a.0] == new[b.1] - new[a.1];
    let block = |pairs: &[Pair]| {
        let (first, last) = (pairs[0], pairs[pairs.len() - 1]);
        Segment::moved(old[first.0], new[first.1], old[last.0] - old[first.0] + 1)
    };
    moved.chunk_by(follows).map(block).collect()
}

/// Cut and paste leaves blanks and fills blanks, and shifts nothing: that is a block of cells.
fn is_pasted_on_blanks(sides: AxisVersions<'_>, in_order: &[(u32, u32)], block: &Segment) -> bool {
    let shift = |index: usize| in_order.get(index).map(|&(a, b)| b.wrapping_sub(a));
    let steady = |next: usize| {
        let before = shift(next.wrapping_sub(1)).unwrap_or(0);
        shift(next)
            .is_none_or(|after| after == before)
            .then_some(before)
    };
    let is_blank = |lines: &Lines, start: u32| {
        let next = lines
            .positions
            .get(lines.positions.partition_point(|&at| at < start));
        next.is_none_or(|&at| at - start >= block.len)
    };
    let source = steady(in_order.partition_point(|pair| pair.0 < block.old));
    let target = steady(in_order.partition_point(|pair| pair.1 < block.new));
    source.is_some_and(|shift| is_blank(sides.new, block.old.wrapping_add(shift)))
        && target.is_some_and(|shift| is_blank(sides.old, block.new.wrapping_sub(shift)))
}

/// A blank line that went beside a moved block and came beside it again was moved with it.
fn with_spacers(sides: AxisVersions<'_>, map: LineMap, moved: &[Segment]) -> LineMap {
    let size = sides.axis.size();
    let is_blank =
        |lines: &Lines, at: u32| at < size && lines.positions.binary_search(&at).is_err();
    let mut claimed = [foldhash::HashSet::default(), foldhash::HashSet::default()];
    let mut claim = |a: u32, b: u32| {
        let free = map.slot(a).is_none() && map.backward(b).is_none();
        let unclaimed = !claimed[0].contains(&a) && !claimed[1].contains(&b);
        free && unclaimed
            && is_blank(sides.old, a)
            && is_blank(sides.new, b)
            && (claimed[0].insert(a) & claimed[1].insert(b))
    };
    let mut segments: Vec<Segment> = map.kept().collect();
    for mut block in moved.iter().copied() {
        while claim(block.old_end(), block.new_end()) {
            block.len += 1;
        }
        while claim(block.old.wrapping_sub(1), block.new.wrapping_sub(1)) {
            block = Segment::moved(block.old - 1, block.new - 1, block.len + 1);
        }
        segments.push(block);
    }
    map.with_segments(segments)
}
