//! A sheet's rows, or its columns, cut into runs that share one fate on both sides.

use std::collections::BTreeSet;

use xldiff_diff::{LineMap, Segment};
use xldiff_formula::Axis;

/// A run of lines by its first and its last.
pub(super) type Span = (u32, u32);

pub(super) fn holds(spans: &[Span], line: u32) -> bool {
    spans
        .iter()
        .any(|&(first, last)| (first..=last).contains(&line))
}

/// Neighbouring lines, by the first of them in each workbook that has them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Piece {
    pub len: u32,
    pub base: Option<u32>,
    pub ours: Option<u32>,
    pub theirs: Option<u32>,
    pub is_moved_by_us: bool,
    pub is_moved_by_them: bool,
    /// They deleted it, and the result does too.
    pub is_dropped: bool,
}

/// The lines of the base, cut wherever a segment of either map or one of `spans` begins or ends.
pub(super) fn of_base(axis: Axis, ours: &LineMap, theirs: &LineMap, spans: &[Span]) -> Vec<Piece> {
    let segments = ours.segments().iter().chain(theirs.segments());
    let mut cuts: BTreeSet<u32> = segments.flat_map(|it| [it.old, it.old_end()]).collect();
    cuts.extend(
        spans
            .iter()
            .flat_map(|&(first, last)| [first, last + 1])
            .chain([0, axis.size()]),
    );
    let is_moved = |map: &LineMap, line: u32| {
        let segments = map.segments();
        segments
            .get(segments.partition_point(|it| it.old_end() <= line))
            .is_some_and(|it| it.old <= line && it.is_moved)
    };
    let piece = |ends: &[u32]| Piece {
        len: ends[1] - ends[0],
        base: Some(ends[0]),
        ours: ours.slot(ends[0]),
        theirs: theirs.slot(ends[0]),
        is_moved_by_us: is_moved(ours, ends[0]),
        is_moved_by_them: is_moved(theirs, ends[0]),
        is_dropped: false,
    };
    Vec::from_iter(cuts).windows(2).map(piece).collect()
}

/// Where one side's lines are among `pieces`, which are in the order of the result.
pub(super) fn map_into(
    axis: Axis,
    pieces: &[Piece],
    start: fn(&Piece) -> Option<u32>,
    is_moved: fn(&Piece) -> bool,
) -> LineMap {
    let (mut segments, mut next, mut reached) = (Vec::<Segment>::new(), 0, 0);
    for piece in pieces.iter().filter(|piece| !piece.is_dropped) {
        let len = piece.len.min(axis.size() - next);
        if let Some(old) = start(piece).filter(|_| len > 0) {
            let is_moved = is_moved(piece) || old < reached;
            reached = if is_moved { reached } else { old + len };
            segments.push(Segment {
                old,
                new: next,
                len,
                is_moved,
            });
        }
        next += len;
    }
    // The blank lines at the far edge are all alike, so the last run goes on as far as it can.
    if let Some(last) = segments
        .iter_mut()
        .rfind(|it| !it.is_moved)
        .filter(|it| it.new_end() == next)
    {
        last.len = axis.size() - last.old.max(last.new);
    }
    LineMap::new(axis, segments, Vec::new())
}
