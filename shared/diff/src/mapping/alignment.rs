//! Where everything of the old workbook is in the new one.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use xldiff_formula::{Axis, CellRef, Range};

use super::line_map::LineMap;
use crate::model::Place;

/// A sheet that is in both workbooks.
#[derive(Clone, Debug)]
pub struct SheetPair {
    pub old: usize,
    pub new: usize,
    pub rows: LineMap,
    pub columns: LineMap,
    /// The new columns that a user named as keys.
    pub(crate) keys: Vec<u32>,
}

impl SheetPair {
    pub fn new(old: usize, new: usize, rows: LineMap, columns: LineMap) -> Self {
        Self {
            old,
            new,
            rows,
            columns,
            keys: Vec::new(),
        }
    }

    /// The old cell in whose row and column a new one is, whatever was sorted.
    pub fn slot_backward(&self, at: CellRef) -> Option<CellRef> {
        Some(CellRef::new(
            self.rows.slot_backward(at.row)?,
            self.columns.slot_backward(at.col)?,
        ))
    }

    #[inline]
    pub fn map(&self, axis: Axis) -> &LineMap {
        match axis {
            Axis::Row => &self.rows,
            Axis::Column => &self.columns,
        }
    }

    #[inline]
    pub fn forward(&self, at: CellRef) -> Option<CellRef> {
        Some(CellRef::new(
            self.rows.forward(at.row)?,
            self.columns.forward(at.col)?,
        ))
    }

    #[inline]
    pub fn backward(&self, at: CellRef) -> Option<CellRef> {
        Some(CellRef::new(
            self.rows.backward(at.row)?,
            self.columns.backward(at.col)?,
        ))
    }

    /// What a reference to an old range becomes. `None` if its cells were all deleted.
    #[inline]
    pub fn range(&self, range: Range) -> Option<Range> {
        let (top, bottom) = self.rows.span(range.span(Axis::Row))?;
        let (left, right) = self.columns.span(range.span(Axis::Column))?;
        Some(Range::new(
            CellRef::new(top, left),
            CellRef::new(bottom, right),
        ))
    }

    #[inline]
    pub fn is_identity(&self) -> bool {
        self.rows.is_identity() && self.columns.is_identity()
    }
}

/// A rectangle that was cut and pasted, or pushed aside by inserted cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    pub old_sheet: usize,
    pub old: Range,
    pub new_sheet: usize,
    pub new: Range,
}

/// A range whose rows were sorted, while the cells beside it stayed.
#[derive(Clone, Debug)]
pub(crate) struct SortedList {
    pub new_sheet: usize,
    pub range: Range,
    /// For each new row that took part, its old one; and the other way round.
    pub old_rows: BTreeMap<u32, u32>,
    pub new_rows: BTreeMap<u32, u32>,
}

/// The cell of `to` that stands as `at` does in `from`.
pub(crate) fn carried(at: CellRef, from: Range, to: Range) -> CellRef {
    CellRef::new(
        at.row - from.first.row + to.first.row,
        at.col - from.first.col + to.first.col,
    )
}

#[derive(Clone, Debug, Default)]
pub struct Alignment {
    pairs: Vec<SheetPair>,
    /// Each old and each new sheet's place in `pairs`.
    by_old: Vec<Option<usize>>,
    by_new: Vec<Option<usize>>,
    pub(crate) blocks: Vec<Block>,
    /// Known only once the cells are compared, and so set last.
    pub(crate) lists: Vec<SortedList>,
}

impl Alignment {
    /// `pairs` are in the new order of tabs.
    pub fn new(pairs: Vec<SheetPair>, old_sheets: usize, new_sheets: usize) -> Self {
        let (mut by_old, mut by_new) = (vec![None; old_sheets], vec![None; new_sheets]);
        for (index, pair) in pairs.iter().enumerate() {
            (by_old[pair.old], by_new[pair.new]) = (Some(index), Some(index));
        }
        Self {
            pairs,
            by_old,
            by_new,
            ..Self::default()
        }
    }

    /// In the new order of tabs.
    pub fn pairs(&self) -> &[SheetPair] {
        &self.pairs
    }

    pub fn with_blocks(self, blocks: Vec<Block>) -> Self {
        Self { blocks, ..self }
    }

    /// Whether rows were sorted within a range, while the cells beside it stayed.
    pub fn has_sorted_lists(&self) -> bool {
        !self.lists.is_empty()
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    #[inline]
    pub fn of_old(&self, sheet: usize) -> Option<&SheetPair> {
        self.by_old[sheet].map(|index| &self.pairs[index])
    }

    #[inline]
    pub fn of_new(&self, sheet: usize) -> Option<&SheetPair> {
        self.by_new[sheet].map(|index| &self.pairs[index])
    }

    pub(crate) fn with_map(&self, pair: usize, axis: Axis, map: LineMap) -> Self {
        let mut other = self.clone();
        match axis {
            Axis::Row => other.pairs[pair].rows = map,
            Axis::Column => other.pairs[pair].columns = map,
        }
        other
    }

    #[inline]
    pub(crate) fn block_from(&self, (sheet, at): Place) -> Option<&Block> {
        self.blocks
            .iter()
            .find(|block| block.old_sheet == sheet && block.old.contains(at))
    }

    #[inline]
    pub(crate) fn block_into(&self, (sheet, at): Place) -> Option<&Block> {
        self.blocks
            .iter()
            .find(|block| block.new_sheet == sheet && block.new.contains(at))
    }

    #[inline]
    fn list_at(&self, (sheet, at): Place) -> Option<&SortedList> {
        self.lists
            .iter()
            .find(|list| list.new_sheet == sheet && list.range.contains(at))
    }

    /// Where an old cell is now. `None` if it was deleted, or a block took its place.
    #[inline]
    pub fn forward(&self, place: Place) -> Option<Place> {
        if let Some(block) = self.block_from(place) {
            return Some((block.new_sheet, carried(place.1, block.old, block.new)));
        }
        let pair = self.of_old(place.0)?;
        let mut new = (pair.new, pair.forward(place.1)?);
        if let Some(&row) = self
            .list_at(new)
            .and_then(|it| it.new_rows.get(&place.1.row))
        {
            new.1.row = row;
        }
        self.block_into(new).is_none().then_some(new)
    }

    /// Where a new cell was. `None` if it was inserted, or a block left its place.
    #[inline]
    pub fn backward(&self, place: Place) -> Option<Place> {
        if let Some(block) = self.block_into(place) {
            return Some((block.old_sheet, carried(place.1, block.new, block.old)));
        }
        let pair = self.of_new(place.0)?;
        let mut old = (pair.old, pair.backward(place.1)?);
        if let Some(&row) = self
            .list_at(place)
            .and_then(|it| it.old_rows.get(&place.1.row))
        {
            old.1.row = row;
        }
        self.block_from(old).is_none().then_some(old)
    }

    /// What a reference to a range of an old sheet becomes, and on which new sheet.
    #[inline]
    pub fn range(&self, sheet: usize, range: Range) -> Option<(usize, Range)> {
        if let Some(block) = self
            .block_from((sheet, range.first))
            .filter(|block| block.old.contains(range.last))
        {
            let [first, last] =
                [range.first, range.last].map(|at| carried(at, block.old, block.new));
            return Some((block.new_sheet, Range { first, last }));
        }
        let pair = self.of_old(sheet)?;
        Some((pair.new, pair.range(range)?))
    }

    /// The new tabs that a reference to a span of old ones may run over: none if all were deleted.
    ///
    /// An end that was deleted, or moved past the other end, gives way to the sheet next inside it.
    /// Two versions do not always show which end was moved, so there may be two answers.
    pub(crate) fn sheet_spans(&self, old: std::ops::Range<usize>) -> Vec<RangeInclusive<usize>> {
        let tabs = Vec::from_iter(old.filter_map(|sheet| Some(self.of_old(sheet)?.new)));
        let span =
            |tabs: &[usize]| Some(*tabs.first()?..=*tabs.last()?).filter(|it| !it.is_empty());
        match span(&tabs) {
            Some(whole) => vec![whole],
            None if tabs.is_empty() => Vec::new(),
            None => [&tabs[1..], &tabs[..tabs.len() - 1]]
                .into_iter()
                .filter_map(span)
                .collect(),
        }
    }

    /// What ranges of an old sheet become on a new one, in order. The rest are left out.
    pub(crate) fn ranges_on(
        &self,
        ranges: &[Range],
        old_sheet: usize,
        new_sheet: Option<usize>,
    ) -> Vec<Range> {
        let moved = ranges
            .iter()
            .filter_map(|&range| self.range(old_sheet, range));
        let here = moved.filter(|&(sheet, _)| Some(sheet) == new_sheet);
        let mut ranges: Vec<Range> = here.map(|(_, range)| range).collect();
        ranges.sort_unstable();
        ranges
    }

    /// Whether a spreadsheet program could have turned the old range into the new by itself.
    #[inline]
    pub(crate) fn explains(
        &self,
        (old_sheet, old): (usize, Range),
        (new_sheet, new): (usize, Range),
    ) -> bool {
        if !self.blocks.is_empty() {
            let ends = [old.first, old.last].map(|at| self.block_from((old_sheet, at)));
            if ends[0].is_some() && ends[0] == ends[1] {
                return self.range(old_sheet, old) == Some((new_sheet, new));
            }
            // A range stretches after an end that was moved.
            let moved = [old.first, old.last].map(|at| self.forward((old_sheet, at)));
            if moved == [Some((new_sheet, new.first)), Some((new_sheet, new.last))] {
                return true;
            }
        }
        self.of_old(old_sheet).is_some_and(|pair| {
            let follows = |axis| pair.map(axis).explains(old.span(axis), new.span(axis));
            pair.new == new_sheet
                && if pair.is_identity() {
                    old == new
                } else {
                    Axis::BOTH.into_iter().all(follows)
                }
        })
    }
}
