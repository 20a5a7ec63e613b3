//! Finds one version's sensitive cells in another, with the cells that joined them or left them.

use xldiff_diff::{Alignment, Place, SheetPair};
use xldiff_formula::{Axis, Range};
use xldiff_snapshot::Snapshot;

use super::sets::Places;

/// Another version of the workbook, and where its cells are in the one that the settings are for.
pub type Aligned<'a> = (&'a Snapshot, &'a Alignment);

/// Some versions of a workbook, and the ways from the first to each other one and back.
pub(super) struct Versions<'a> {
    pub snapshots: Vec<&'a Snapshot>,
    pub ways: Vec<Way<'a>>,
}

impl<'a> Versions<'a> {
    pub fn new(main: &'a Snapshot, others: &[Aligned<'a>]) -> Self {
        let snapshots = [main].into_iter().chain(others.iter().map(|it| it.0));
        let numbered = || (1..).zip(others.iter().map(|it| it.1));
        let outward = numbered().map(|(other, alignment)| Way::backward(0, other, alignment));
        let inward = numbered().map(|(other, alignment)| Way::forward(other, 0, alignment));
        Self {
            snapshots: snapshots.collect(),
            ways: outward.chain(inward).collect(),
        }
    }
}

/// One direction of an alignment. `from` and `to` are the numbers of the two versions.
pub(super) struct Way<'a> {
    pub from: usize,
    pub to: usize,
    alignment: &'a Alignment,
    is_forward: bool,
}

/// What an old range is in the new version, with whatever was inserted at its ends or typed after it.
pub(crate) fn carried_forward(
    place: (usize, Range),
    versions: [&Snapshot; 2],
    alignment: &Alignment,
) -> Vec<(usize, Range)> {
    let mut ranges = Vec::from_iter(Way::forward(0, 1, alignment).range(place, versions));
    // Cells that were cut and pasted, or sorted, are where a reference to them would now point.
    let cells = versions[0].sheets[place.0].cells.within(place.1);
    let moved = cells.filter_map(|cell| alignment.forward((place.0, cell.at)));
    for (sheet, at) in moved {
        if !ranges
            .iter()
            .rev()
            .any(|it| it.0 == sheet && it.1.contains(at))
        {
            let touches = |it: &&mut (usize, Range)| {
                it.0 == sheet
                    && at.row <= it.1.last.row + 1
                    && at.row >= it.1.first.row
                    && at.col <= it.1.last.col + 1
                    && at.col >= it.1.first.col
            };
            match ranges.iter_mut().skip(1).find(touches) {
                Some(block) => block.1 = block.1.union(at.into()),
                None => ranges.push((sheet, at.into())),
            }
        }
    }
    ranges
}

impl<'a> Way<'a> {
    pub fn forward(from: usize, to: usize, alignment: &'a Alignment) -> Self {
        Self {
            from,
            to,
            alignment,
            is_forward: true,
        }
    }

    pub fn backward(from: usize, to: usize, alignment: &'a Alignment) -> Self {
        Self {
            from,
            to,
            alignment,
            is_forward: false,
        }
    }

    fn cell(&self, place: Place) -> Option<Place> {
        match self.is_forward {
            true => self.alignment.forward(place),
            false => self.alignment.backward(place),
        }
    }

    pub fn cells(&self, places: &Places) -> Vec<Place> {
        places.iter().filter_map(|&it| self.cell(it)).collect()
    }

    pub fn pair(&self, sheet: usize) -> Option<&'a SheetPair> {
        match self.is_forward {
            true => self.alignment.of_old(sheet),
            false => self.alignment.of_new(sheet),
        }
    }

    pub fn range(
        &self,
        (sheet, mut range): (usize, Range),
        [from, to]: [&Snapshot; 2],
    ) -> Option<(usize, Range)> {
        let pair = self.pair(sheet)?;
        let lists = Axis::BOTH.map(|axis| (axis, range.extent(axis) > 1));
        for (axis, is_list) in lists {
            // A single line does not grow, but it may be all that deletions left of a list.
            let span = self.span(pair, axis, range.span(axis), is_list || !self.is_forward)?;
            range = range.with_span(axis, span);
        }
        let sheet = if self.is_forward { pair.new } else { pair.old };
        let back = Self {
            is_forward: !self.is_forward,
            ..*self
        };
        let was_empty = |at| {
            let before = back.cell((sheet, at));
            before.is_none_or(|(sheet, at)| from.sheets[sheet].cells.get(at).is_none())
        };
        for (axis, _) in lists.into_iter().filter(|it| it.1) {
            range = grown(range, axis, |next| {
                let mut cells = to.sheets[sheet].cells.within(next).peekable();
                cells.peek().is_some() && cells.all(|cell| was_empty(cell.at))
            });
        }
        Some((sheet, range))
    }

    /// The lines that stayed. With `takes_neighbours`, also those beside them that only the other
    /// version has.
    fn span(
        &self,
        pair: &SheetPair,
        axis: Axis,
        (first, last): (u32, u32),
        takes_neighbours: bool,
    ) -> Option<(u32, u32)> {
        let (mut start, mut end) = (0, axis.size());
        let mut inside: Option<(u32, u32)> = None;
        for segment in pair.map(axis).kept() {
            let (own, other) = match self.is_forward {
                true => (segment.old, segment.new),
                false => (segment.new, segment.old),
            };
            let across = |line: u32| other + line.clamp(own, own + segment.len) - own;
            let (low, high) = (across(first), across(last + 1));
            if own < first {
                start = start.max(low);
            }
            if own + segment.len > last + 1 {
                end = end.min(high);
            }
            if low < high {
                inside = Some((inside.map_or(low, |it| it.0), high));
            }
        }
        let (start, end) = if takes_neighbours {
            (start, end)
        } else {
            inside?
        };
        (start < end).then(|| (start, end - 1))
    }
}

/// A range with the lines after it, for as long as `joins` takes each next one.
pub(super) fn grown(range: Range, axis: Axis, joins: impl Fn(Range) -> bool) -> Range {
    let (first, last) = range.span(axis);
    let joined =
        (last + 1..axis.size()).take_while(|&line| joins(range.with_span(axis, (line, line))));
    range.with_span(axis, (first, joined.last().unwrap_or(last)))
}
