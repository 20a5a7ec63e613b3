//! Which rows and columns of a changed sheet a grid shows, with the old and the new in one order.

use std::collections::BTreeMap;

use xldiff_diff::{Action, Category, Change, LineMap};
use xldiff_formula::{Axis, Range};
use xldiff_snapshot::Sheet;

use super::model::{Headers, Line, line_count};

/// Of one range that changed.
pub(super) const MAX_LINES: usize = 400;
/// Of a sheet no wider than this, all columns are shown.
const WHOLE_COLUMNS: u32 = 64;
const CONTEXT: u32 = 2;
/// The first lines hold the labels.
const LABEL_ROWS: u32 = 3;
pub(super) const LABEL_COLUMNS: u32 = 6;

/// Why a line is shown. Where there is no room for all, the last of these are left out first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// An edit starts there, or it holds labels. Such a line is never left out.
    Always,
    Changed,
    Context,
}

/// Removed lines stand after the last line above them that survived.
type Order = (Option<u32>, Option<u32>);

/// One sheet in both versions. Each pair has the old version first.
pub(super) struct ChangedSheet<'a> {
    pub sheets: [Option<&'a Sheet>; 2],
    pub headers: [Option<Headers>; 2],
    /// Of the rows, and of the columns.
    pub maps: [Option<&'a LineMap>; 2],
    pub changes: &'a [Change],
    /// The version and the range at which each listed edit starts.
    pub starts: Vec<(usize, Range)>,
}

/// Whether a change's address is one of the old version (0) or the new (1).
pub(super) fn side_of(change: &Change) -> usize {
    usize::from(!change.has_old_address())
}

impl ChangedSheet<'_> {
    fn numbers(&self, axis: Axis, side: usize, number: u32) -> (Option<u32>, Option<u32>) {
        let map = self.maps[usize::from(axis == Axis::Column)];
        match side {
            0 => (Some(number), map.and_then(|map| map.forward(number))),
            _ => (map.and_then(|map| map.backward(number)), Some(number)),
        }
    }

    fn order(&self, axis: Axis, side: usize, number: u32) -> Order {
        let map = self.maps[usize::from(axis == Axis::Column)];
        match self.numbers(axis, side, number) {
            (old, None) => {
                let above = map.and_then(|map| map.span((0, number.min(axis.size() - 2))));
                (above.map(|span| span.1), old)
            }
            (_, new) => (new, None),
        }
    }

    fn line(&self, axis: Axis, side: usize, number: u32) -> Line {
        let (old, new) = self.numbers(axis, side, number);
        let newest = usize::from(new.is_some());
        let mut line = Line::new(self.sheets[newest], axis, old, new);
        let header = self.headers[newest].as_ref().zip(new.or(old));
        line.header = axis == Axis::Row && header.is_some_and(|(all, row)| all.contains(row));
        line
    }

    /// By version and number.
    fn needs(&self, axis: Axis, is_whole: bool) -> BTreeMap<(usize, u32), Need> {
        let ends = (self.sheets).map(|sheet| sheet.map_or(0, |sheet| line_count(sheet, axis)));
        let mut needs = BTreeMap::new();
        let mut want = |side: usize, number: u32, need: Need| {
            let known = needs.entry((side, number)).or_insert(need);
            *known = need.min(*known);
        };
        let labels = match axis {
            Axis::Row => LABEL_ROWS,
            Axis::Column => LABEL_COLUMNS,
        };
        for side in (0..2).filter(|&side| self.sheets[side].is_some()) {
            (0..labels.min(ends[side]).max(1)).for_each(|line| want(side, line, Need::Always));
            if is_whole || (axis == Axis::Column && ends[side] <= WHOLE_COLUMNS) {
                (0..ends[side]).for_each(|line| want(side, line, Need::Context));
            }
        }
        for &(side, range) in &self.starts {
            let start = range.first.line(axis);
            want(side, start, Need::Always);
            let headers = self.headers[side].iter().filter(|_| axis == Axis::Row);
            (headers.flat_map(|all| all.above(start)))
                .for_each(|row| want(side, row, Need::Always));
        }
        for change in self.changes {
            let (side, cell) = (side_of(change), change.cell().map(Range::from));
            let ranges = cell.iter().chain(change.operation.ranges());
            for range in ranges.filter(|range| range.extent(axis) < axis.size()) {
                let (first, last) = range.span(axis);
                // A range may run far past the content.
                let end = (last.min(ends[side].max(first + 1)) + CONTEXT).min(axis.size() - 1);
                for line in (first.saturating_sub(CONTEXT)..=end).take(MAX_LINES) {
                    match (first..=last).contains(&line) {
                        true => want(side, line, Need::Changed),
                        false => want(side, line, Need::Context),
                    }
                }
            }
        }
        needs
    }

    /// The lines, and whether changed ones were left out for want of `room`.
    pub fn lines(&self, axis: Axis, is_whole: bool, room: usize) -> (Vec<Line>, bool) {
        let mut wanted: BTreeMap<Order, (Need, usize, u32)> = BTreeMap::new();
        for ((side, number), need) in self.needs(axis, is_whole) {
            let line = (need, side, number);
            let known = wanted.entry(self.order(axis, side, number)).or_insert(line);
            *known = line.min(*known);
        }
        let mut wanted = Vec::from_iter(wanted);
        wanted.sort_by_key(|&(_, (need, ..))| need);
        let up_to = |most| wanted.partition_point(|&(_, (need, ..))| need <= most);
        let is_cut = up_to(Need::Changed) > room.max(up_to(Need::Always));
        wanted.truncate(room.max(up_to(Need::Always)));
        wanted.sort_unstable_by_key(|&(order, _)| order);

        let lines = wanted.iter();
        let mut lines = Vec::from_iter(lines.map(|&(_, (_, side, at))| self.line(axis, side, at)));
        let category = Category::of_lines(axis);
        for change in self.changes.iter().filter(|it| it.category() == category) {
            let (first, last) = change.operation.ranges()[0].span(axis);
            let [first, last] = [first, last].map(|line| self.order(axis, side_of(change), line));
            let start = wanted.partition_point(|&(order, _)| order < first);
            let end = wanted.partition_point(|&(order, _)| order <= last);
            lines[start..end.max(start)]
                .iter_mut()
                .filter(|line| change.has_old_address() || line.new.is_some())
                .filter(|line| change.action() != Action::Reordered || line.old != line.new)
                .for_each(|line| line.fate = Some(change.action()));
        }
        (lines, is_cut)
    }
}
