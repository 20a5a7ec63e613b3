//! Where each row, or each column, of an old sheet is in the new one.

use xldiff_formula::Axis;

use super::spans::span_from;

/// Neighbouring lines that stayed neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    pub old: u32,
    pub new: u32,
    pub len: u32,
    /// Taken out and put in elsewhere. All other segments keep their order.
    pub is_moved: bool,
}

impl Segment {
    pub(crate) fn kept(old: u32, new: u32, len: u32) -> Self {
        Self {
            old,
            new,
            len,
            is_moved: false,
        }
    }

    pub(crate) fn moved(old: u32, new: u32, len: u32) -> Self {
        Self {
            old,
            new,
            len,
            is_moved: true,
        }
    }

    pub fn old_end(&self) -> u32 {
        self.old + self.len
    }

    pub fn new_end(&self) -> u32 {
        self.new + self.len
    }
}

/// Lines count from zero, and spans include both ends.
///
/// A sort moves contents, but not the places that references and ranges point to. So a line has
/// a *slot*, which inserts, deletes and moves decide, and its content may be in another one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineMap {
    axis: Axis,
    by_old: Vec<Segment>,
    by_new: Vec<Segment>,
    has_moves: bool,
    sorts: Vec<Vec<(u32, u32)>>,
    sorted_by_old: Vec<(u32, u32)>,
    sorted_by_new: Vec<(u32, u32)>,
}

impl LineMap {
    pub fn identity(axis: Axis) -> Self {
        Self::new(axis, vec![Segment::kept(0, 0, axis.size())], Vec::new())
    }

    pub fn new(axis: Axis, mut by_old: Vec<Segment>, sorts: Vec<Vec<(u32, u32)>>) -> Self {
        by_old.retain(|segment| segment.len > 0);
        by_old.sort_unstable_by_key(|segment| segment.old);
        by_old.dedup_by(|next, kept| {
            let joins = (kept.old_end(), kept.new_end(), kept.is_moved)
                == (next.old, next.new, next.is_moved);
            kept.len += if joins { next.len } else { 0 };
            joins
        });
        let mut by_new = by_old.clone();
        by_new.sort_unstable_by_key(|segment| segment.new);
        let sorted_by_old = sorts.concat();
        let mut sorted_by_new: Vec<_> =
            sorted_by_old.iter().map(|&(old, new)| (new, old)).collect();
        sorted_by_new.sort_unstable();
        Self {
            axis,
            has_moves: by_old.iter().any(|it| it.is_moved),
            by_old,
            by_new,
            sorts,
            sorted_by_old,
            sorted_by_new,
        }
    }

    pub(crate) fn with_segments(&self, segments: Vec<Segment>) -> Self {
        Self::new(self.axis, segments, self.sorts.clone())
    }

    /// Whether each sort still fills exactly the slots of its own lines.
    pub(crate) fn holds_its_sorts(&self) -> bool {
        let mut slots: Vec<_> = self
            .sorted_by_old
            .iter()
            .map(|&(old, _)| self.slot(old))
            .collect();
        slots.sort_unstable();
        slots
            .into_iter()
            .eq(self.sorted_by_new.iter().map(|&(new, _)| Some(new)))
    }

    #[inline]
    pub fn is_identity(&self) -> bool {
        matches!(self.by_old[..], [only] if only.len == self.axis.size()) && self.sorts.is_empty()
    }

    /// The slots, in the old order.
    pub fn segments(&self) -> &[Segment] {
        &self.by_old
    }

    pub fn kept(&self) -> impl Iterator<Item = Segment> {
        self.by_old
            .iter()
            .copied()
            .filter(|segment| !segment.is_moved)
    }

    pub fn moved(&self) -> impl Iterator<Item = Segment> {
        self.by_new
            .iter()
            .copied()
            .filter(|segment| segment.is_moved)
    }

    /// Each sort's lines, old and new, in the old order.
    pub fn sorts(&self) -> &[Vec<(u32, u32)>] {
        &self.sorts
    }

    /// The segments by content: those of the slots, with each sorted line on its own.
    pub(crate) fn content_segments(&self) -> Vec<Segment> {
        let mut sorted = self.sorted_by_old.iter().peekable();
        let mut segments = Vec::new();
        for mut rest in self.by_old.iter().copied() {
            while let Some(&(old, new)) = sorted.next_if(|pair| pair.0 < rest.old_end()) {
                let before = old.saturating_sub(rest.old);
                segments.extend([
                    Segment {
                        len: before,
                        ..rest
                    },
                    Segment::moved(old, new, 1),
                ]);
                rest = Segment::kept(old + 1, rest.new + before + 1, rest.len - before - 1);
            }
            segments.push(rest);
        }
        segments.retain(|segment| segment.len > 0);
        segments.sort_unstable_by_key(|segment| segment.new);
        segments
    }

    #[inline]
    pub fn slot(&self, old: u32) -> Option<u32> {
        let segment = self
            .by_old
            .get(self.by_old.partition_point(|s| s.old_end() <= old))?;
        Some(segment.new + old.checked_sub(segment.old)?)
    }

    /// The new line that has an old line's content.
    #[inline]
    pub fn forward(&self, old: u32) -> Option<u32> {
        find(&self.sorted_by_old, old).or_else(|| self.slot(old))
    }

    /// The old line that had a new line's content.
    #[inline]
    pub fn backward(&self, new: u32) -> Option<u32> {
        find(&self.sorted_by_new, new).or_else(|| self.slot_backward(new))
    }

    #[inline]
    pub fn slot_backward(&self, new: u32) -> Option<u32> {
        let segment = self
            .by_new
            .get(self.by_new.partition_point(|s| s.new_end() <= new))?;
        Some(segment.old + new.checked_sub(segment.new)?)
    }

    /// How many lines after this one surely share its fate. It is an old line if `is_old`.
    pub fn run_from(&self, line: u32, is_old: bool) -> u32 {
        let start = |segment: &Segment| if is_old { segment.old } else { segment.new };
        let segments = if is_old { &self.by_old } else { &self.by_new };
        let ends = |segment: &Segment| (start(segment), start(segment) + segment.len - 1);
        span_from(segments, ends, self.axis, line).1 - line
    }

    /// What Excel makes of a reference to a span: it grows by what is inserted within it, shrinks
    /// by what is deleted, and is lost only with its last line.
    /// Lines that only changed places among themselves, as in a sort, all stay in it.
    #[inline]
    pub fn span(&self, old: (u32, u32)) -> Option<(u32, u32)> {
        let kept = self.span_of_kept(old);
        if self.has_moves {
            self.reshuffled(old).or(kept)
        } else {
            kept
        }
    }

    /// The span of all the old one's lines, if some were moved and no line from outside is among them.
    fn reshuffled(&self, (first, last): (u32, u32)) -> Option<(u32, u32)> {
        let start = self.by_old.partition_point(|it| it.old_end() <= first);
        let touched = self.by_old[start..].iter().take_while(|it| it.old <= last);
        touched
            .clone()
            .find(|it| it.is_moved)
            .filter(|_| last + 1 < self.axis.size())?;
        let ends = touched.map(|it| {
            [first.max(it.old), last.min(it.old_end() - 1)].map(|line| line - it.old + it.new)
        });
        let (top, bottom) = (
            ends.clone().map(|[top, _]| top).min()?,
            ends.map(|[_, bottom]| bottom).max()?,
        );
        let start = self.by_new.partition_point(|it| it.new_end() <= top);
        let mut between = self.by_new[start..]
            .iter()
            .take_while(|it| it.new <= bottom);
        let is_own = |it: &Segment| {
            [top.max(it.new), bottom.min(it.new_end() - 1)]
                .iter()
                .all(|line| (first..=last).contains(&(line - it.new + it.old)))
        };
        between.all(is_own).then_some((top, bottom))
    }

    /// The same by the lines that were not moved.
    #[inline]
    fn span_of_kept(&self, (first, last): (u32, u32)) -> Option<(u32, u32)> {
        let end = self.axis.size() - 1;
        if (first, last) == (0, end) {
            return Some((0, end));
        }
        let start = self
            .by_old
            .partition_point(|segment| segment.old_end() <= first);
        let touched =
            &self.by_old[start..self.by_old.partition_point(|s| s.old <= last).max(start)];
        let stays = |segment: &&Segment| !segment.is_moved || touched.len() == 1;
        let (top, bottom) = (touched.iter().find(stays)?, touched.iter().rfind(stays)?);
        let first = top.new + first.saturating_sub(top.old);
        let past_the_edge = last == end || (last >= bottom.old_end() && bottom.new_end() > end);
        Some((
            first,
            if past_the_edge {
                end
            } else {
                bottom.new + (last - bottom.old).min(bottom.len - 1)
            },
        ))
    }

    /// Whether a spreadsheet program could have made `new` of `old`. They differ at the edge of
    /// the sheet, and where one end of a span was moved or sorted.
    #[inline]
    pub(crate) fn explains(&self, old: (u32, u32), new: (u32, u32)) -> bool {
        let expected = self.span(old);
        if expected == Some(new) || (self.has_moves && self.span_of_kept(old) == Some(new)) {
            return true;
        }
        let ends = self.forward(old.0).zip(self.forward(old.1));
        let within_sort =
            |sort: &Vec<(u32, u32)>| sort[0].0 <= old.1 && old.0 <= sort[sort.len() - 1].0;
        ends.is_some_and(|(a, b)| (a.min(b), a.max(b)) == new)
            || (old == new && self.sorts.iter().any(within_sort))
    }

    /// The spans of new lines that have no old line.
    pub fn added(&self) -> Vec<(u32, u32)> {
        holes(
            self.by_new
                .iter()
                .map(|segment| (segment.new, segment.new_end())),
        )
    }

    /// The spans of old lines that have no new line.
    pub fn removed(&self) -> Vec<(u32, u32)> {
        holes(
            self.by_old
                .iter()
                .map(|segment| (segment.old, segment.old_end())),
        )
    }
}

#[inline]
fn find(pairs: &[(u32, u32)], key: u32) -> Option<u32> {
    let index = pairs.binary_search_by_key(&key, |pair| pair.0).ok()?;
    Some(pairs[index].1)
}

/// What follows the last span was pushed off the sheet or drawn onto it, and is no hole.
fn holes(spans: impl Iterator<Item = (u32, u32)>) -> Vec<(u32, u32)> {
    let mut next = 0;
    let hole = |(start, end)| {
        let from = std::mem::replace(&mut next, end);
        (from < start).then(|| (from, start - 1))
    };
    spans.filter_map(hole).collect()
}
