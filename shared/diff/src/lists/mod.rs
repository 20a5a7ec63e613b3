//! Lists that stand side by side are sorted one at a time, so the sheet's rows stay where they are.
//!
//! The aligner knows only whole rows. Here its sort is taken back if a list took no part in it;
//! `sorts` then finds the sorted range among the cells that differ.

mod sorts;

use std::collections::BTreeSet;

use xldiff_formula::{Axis, CellRef};

pub(crate) use sorts::take_sorts;

use crate::fingerprint::Prints;
use crate::references::Mapper;
use crate::{Alignment, LineMap, SheetPair};

/// Fewer rows than this can be in order by chance.
const LEAST_ROWS: usize = 5;

/// The alignment without the sorts that left a list alone, if it has any.
pub(crate) fn without_partial_sorts(mapper: &Mapper<'_>) -> Option<Alignment> {
    let mut narrowed: Option<Alignment> = None;
    for (index, pair) in mapper.alignment.pairs().iter().enumerate() {
        if pair.rows.sorts().is_empty() || !pair.keys.is_empty() {
            continue;
        }
        let sheets = Sheets::new(mapper, pair);
        let mut sorts = pair.rows.sorts().to_vec();
        sorts.retain(|sort| !sheets.left_a_list_alone(sort));
        if sorts.len() < pair.rows.sorts().len() {
            let rows = LineMap::new(Axis::Row, pair.rows.segments().to_vec(), sorts);
            let so_far = narrowed.as_ref().unwrap_or(mapper.alignment);
            narrowed = Some(so_far.with_map(index, Axis::Row, rows));
        }
    }
    narrowed
}

struct Sheets<'a> {
    mapper: &'a Mapper<'a>,
    pair: &'a SheetPair,
    prints: [Prints<'a>; 2],
}

impl<'a> Sheets<'a> {
    fn new(mapper: &'a Mapper<'a>, pair: &'a SheetPair) -> Self {
        let sheets = [&mapper.old.sheets[pair.old], &mapper.new.sheets[pair.new]];
        let prints = sheets.map(|sheet| Prints::new(&sheet.cells, mapper.options));
        Self {
            mapper,
            pair,
            prints,
        }
    }

    fn cells(&self, side: usize) -> &'a xldiff_snapshot::Cells {
        let Self { mapper, pair, .. } = self;
        &[&mapper.old.sheets[pair.old], &mapper.new.sheets[pair.new]][side].cells
    }

    /// The fingerprint in an old or a new row, and in a column that is known by its new place.
    fn print(&self, side: usize, row: u32, col: u32) -> Option<u32> {
        let col = if side == 0 {
            self.pair.columns.backward(col)?
        } else {
            col
        };
        self.prints[side].of(&self.cells(side).get(CellRef::new(row, col))?)
    }

    /// Whether the typed cells of some list, between blank columns, are where they were.
    fn left_a_list_alone(&self, sort: &[(u32, u32)]) -> bool {
        const SAMPLE: usize = 200;
        let rows = sort
            .iter()
            .filter(|&&(old, new)| self.pair.rows.slot(old) != Some(new));
        let rows: Vec<_> = rows.take(SAMPLE).collect();
        let cells = |new| {
            self.cells(1)
                .row(new)
                .into_iter()
                .flat_map(|row| row.cells())
        };
        let columns =
            BTreeSet::from_iter(rows.iter().flat_map(|row| cells(row.1)).map(|it| it.at.col));
        let columns = Vec::from_iter(columns);
        let lists: Vec<&[u32]> = columns.chunk_by(|a, b| a + 1 == *b).collect();
        let was_left = |list: &&[u32]| {
            let (mut stayed, mut followed) = (0, 0);
            for &&(old, new) in &rows {
                let Some(row) = self.cells(1).row(new) else {
                    continue;
                };
                let slot = self.pair.rows.slot_backward(new);
                for cell in row
                    .between(list[0], list[list.len() - 1])
                    .cells()
                    .filter(|it| it.is_hardcoded())
                {
                    let was_in = |row| self.print(0, row, cell.at.col) == self.prints[1].of(&cell);
                    stayed += usize::from(slot.is_some_and(was_in) && !was_in(old));
                    followed += usize::from(was_in(old) && !slot.is_some_and(was_in));
                }
            }
            stayed >= 2 && stayed > 10 * followed
        };
        lists.len() > 1 && lists.iter().any(was_left)
    }
}
