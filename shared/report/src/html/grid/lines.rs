//! Which rows and columns a grid shows, with the old and the new in one order.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use xldiff_diff::{Action, Category};
use xldiff_formula::{Axis, Range};

use super::{Builder, MAX_LINES};

/// Of a sheet no wider than this, all columns are shown.
const WHOLE_COLUMNS: u32 = 64;
const CONTEXT: u32 = 2;
/// The first lines hold the labels.
const LABEL_LINES: u32 = 3;

#[derive(Clone, Copy, Serialize)]
pub(super) struct Line {
    pub old: Option<u32>,
    pub new: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fate: Option<Action>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    hidden: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    width: Option<u32>,
    /// Removed lines stand after the last line above them that survived.
    #[serde(skip)]
    pub order: (Option<u32>, Option<u32>),
}

impl Builder<'_> {
    fn line(&self, axis: Axis, side: usize, number: u32) -> Line {
        let map = self.maps[usize::from(axis == Axis::Column)];
        let (old, new) = match side {
            0 => (Some(number), map.and_then(|map| map.forward(number))),
            _ => (map.and_then(|map| map.backward(number)), Some(number)),
        };
        let state = self
            .sheet(usize::from(new.is_some()))
            .and_then(|sheet| sheet.line(axis, new.or(old)?));
        let above = || {
            map.and_then(|map| map.span((0, number.min(axis.size() - 2))))
                .map(|span| span.1)
        };
        Line {
            old,
            new,
            fate: None,
            hidden: state.is_some_and(|state| state.hidden),
            width: state
                .and_then(|state| state.size)
                .filter(|_| axis == Axis::Column)
                .map(|size| size.to_f64() as u32),
            order: if new.is_some() {
                (new, None)
            } else {
                (above(), old)
            },
        }
    }

    pub(super) fn lines(&self, axis: Axis, is_whole: bool) -> Vec<Line> {
        let ends = [0, 1].map(|side| {
            self.sheet(side)
                .and_then(|sheet| sheet.cells.extent())
                .map_or(0, |extent| extent.last.line(axis) + 1)
        });
        let mut wanted: BTreeSet<(usize, u32)> = BTreeSet::new();
        for side in (0..2).filter(|&side| self.sheets[side].is_some()) {
            let all = is_whole || (axis == Axis::Column && ends[side] <= WHOLE_COLUMNS);
            wanted.extend(
                (0..if all { ends[side].max(1) } else { LABEL_LINES }).map(|line| (side, line)),
            );
        }
        for change in self.changes {
            let side = usize::from(!change.has_old_address());
            for range in change
                .cell()
                .map(Range::from)
                .iter()
                .chain(change.operation.ranges())
                .filter(|range| range.extent(axis) < axis.size())
            {
                let (first, last) = range.span(axis);
                // A range may run far past the content.
                let last = (last + CONTEXT)
                    .min(ends[side].max(first + 1) + CONTEXT)
                    .min(axis.size() - 1);
                wanted.extend(
                    (first.saturating_sub(CONTEXT)..=last)
                        .take(MAX_LINES)
                        .map(|line| (side, line)),
                );
            }
        }
        let lines = wanted
            .into_iter()
            .map(|(side, number)| self.line(axis, side, number));
        let mut lines: Vec<Line> = lines
            .map(|line| (line.order, line))
            .collect::<BTreeMap<_, _>>()
            .into_values()
            .collect();
        let category = Category::of_lines(axis);
        for change in self
            .changes
            .iter()
            .filter(|change| change.category() == category)
        {
            let (first, last) = change.operation.ranges()[0].span(axis);
            let order = |number| {
                self.line(axis, usize::from(!change.has_old_address()), number)
                    .order
            };
            let (start, end) = (
                lines.partition_point(|line| line.order < order(first)),
                lines.partition_point(|line| line.order <= order(last)),
            );
            let lines = lines[start..end.max(start)]
                .iter_mut()
                .filter(|line| change.has_old_address() || line.new.is_some());
            lines
                .filter(|line| change.action() != Action::Reordered || line.old != line.new)
                .for_each(|line| line.fate = Some(change.action()));
        }
        lines
    }
}
