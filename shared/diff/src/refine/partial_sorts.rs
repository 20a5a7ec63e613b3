//! Lists that stand side by side are sorted one at a time, so the sheet's rows stay where they are.
//!
//! The aligner knows only whole rows. Here its sorts and moves are taken back if a list took no part;
//! `compare::sorted_lists` then finds the sorted range among the cells that differ.

use std::collections::BTreeSet;

use xldiff_formula::Axis;
use xldiff_snapshot::Row;

use crate::compare::{SheetFingerprints, Structure, compare_cells};
use crate::mapping::{Alignment, LineMap, Mapper};

/// A list follows a map of rows if this many times as many of its cells speak for it as against it.
const CLEAR_MAJORITY: usize = 10;

/// The alignment without the sorts and moves of rows that left a list alone, if that is shorter.
pub(crate) fn without_partial_sorts(mapper: &Mapper<'_>) -> Option<Alignment> {
    let mut best: Option<Alignment> = None;
    for (index, pair) in mapper.alignment.pairs().iter().enumerate() {
        let is_reordered = !pair.rows.sorts().is_empty() || pair.rows.moved().next().is_some();
        if !is_reordered || !pair.keys.is_empty() {
            continue;
        }
        let cost = |alignment: &Alignment| {
            let (mapper, pair) = (mapper.with_alignment(alignment), &alignment.pairs()[index]);
            Structure::edit_count(&mapper, pair, &compare_cells(&mapper, pair))
        };
        let (sheets, mut lowest) = (SheetFingerprints::new(mapper, pair), None);
        let slots = LineMap::new(Axis::Row, pair.rows.segments().to_vec(), Vec::new());
        for rows in [slots, LineMap::identity(Axis::Row)] {
            if !sheets.has_a_list_that_follows(&rows) {
                continue;
            }
            let candidate =
                best.as_ref()
                    .unwrap_or(mapper.alignment)
                    .with_map(index, Axis::Row, rows);
            let (so_far, count) = (
                *lowest.get_or_insert_with(|| cost(mapper.alignment)),
                cost(&candidate),
            );
            if count < so_far {
                (lowest, best) = (Some(count), Some(candidate));
            }
        }
    }
    best
}

impl SheetFingerprints<'_> {
    /// Whether the typed cells of some list, between blank columns, follow `other` where that
    /// differs from the sheet's own map of rows.
    fn has_a_list_that_follows(&self, other: &LineMap) -> bool {
        const SAMPLE: usize = 200;
        let sources = |row: &Row<'_>| [other, &self.pair.rows].map(|map| map.backward(row.number));
        let rows = self
            .cells(1)
            .rows()
            .filter(|row| matches!(sources(row), [a, b] if a != b));
        let rows: Vec<Row<'_>> = rows.take(SAMPLE).collect();
        let columns = rows
            .iter()
            .flat_map(|row| row.cells())
            .map(|cell| cell.at.col);
        let columns = Vec::from_iter(BTreeSet::from_iter(columns));
        let follows = |list: &[u32]| {
            let mut votes = [0, 0];
            for row in &rows {
                let cells = row.between(list[0], list[list.len() - 1]).cells();
                for cell in cells.filter(|cell| cell.is_hardcoded()) {
                    let was_in =
                        |row: u32| self.old_print(row, cell.at.col) == self.prints[1].of(&cell);
                    let [a, b] = sources(row).map(|row| row.is_some_and(was_in));
                    votes[usize::from(b)] += usize::from(a != b);
                }
            }
            votes[0] >= 2 && votes[0] > CLEAR_MAJORITY * votes[1]
        };
        let lists = columns.chunk_by(|a, b| a + 1 == *b);
        lists.clone().count() > 1 && lists.into_iter().any(follows)
    }
}
