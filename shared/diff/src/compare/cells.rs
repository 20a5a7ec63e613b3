//! Compares the cells of a pair of sheets through the alignment. Every cell of both is looked at,
//! so a poor alignment makes the list longer, never wrong.

use rayon::prelude::*;
use xldiff_formula::CellRef;
use xldiff_snapshot::{Cells, FillKind, Row};

use super::differences::{BrokenFormula, Differences, content};
use super::sorted_lists;
use crate::mapping::{Mapper, SheetPair, Verdict};
use crate::model::Place;

/// Fewer rows are not worth handing to another thread.
const ROWS_A_TASK: usize = 256;
/// The threads' own lists are joined after so many rows, so that they stay small.
const ROWS_A_ROUND: usize = 4096;

/// For each pair of sheets.
pub(crate) fn compare_all_cells(mapper: &Mapper<'_>) -> Vec<Differences> {
    let pairs = mapper.alignment.pairs().par_iter();
    pairs.map(|pair| compare_cells(mapper, pair)).collect()
}

pub(crate) fn compare_cells(mapper: &Mapper<'_>, pair: &SheetPair) -> Differences {
    let (old, new) = (
        &mapper.old.sheets[pair.old].cells,
        &mapper.new.sheets[pair.new].cells,
    );
    let over =
        |mut all: Differences, cells: &Cells, each: &(dyn Fn(Row<'_>, &mut Differences) + Sync)| {
            for start in (0..cells.row_count()).step_by(ROWS_A_ROUND) {
                let rows = start..cells.row_count().min(start + ROWS_A_ROUND);
                let rows = rows.into_par_iter().with_min_len(ROWS_A_TASK);
                let found = rows.fold(Differences::default, |mut found, index| {
                    each(cells.nth_row(index), &mut found);
                    found
                });
                all = all.merged(found.reduce(Differences::default, Differences::merged));
            }
            all
        };
    let found = over(Differences::default(), old, &|row, found| {
        old_row(mapper, pair, row, found)
    });
    let mut found = over(found, new, &|row, found| new_row(mapper, pair, row, found));
    found.sorts = sorted_lists::take_sorts(mapper, pair, &mut found.list);
    found
}

fn old_row(mapper: &Mapper<'_>, pair: &SheetPair, row: Row<'_>, found: &mut Differences) {
    let number = pair.rows.forward(row.number);
    let new_row = number.and_then(|number| mapper.new.sheets[pair.new].cells.row(number));
    let (has_blocks, same_columns) = (
        !mapper.alignment.blocks().is_empty(),
        pair.columns.is_identity(),
    );
    if !has_blocks && same_columns && new_row.is_some_and(|it| row.has_same_typed_values(it)) {
        return;
    }
    for old in row.cells().filter(|cell| !cell.is_filled) {
        let from = (pair.old, old.at);
        let (to, new) = if has_blocks {
            let to = mapper.alignment.forward(from);
            (
                to,
                to.and_then(|(sheet, at)| mapper.new.sheets[sheet].cells.get(at)),
            )
        } else {
            let col = if same_columns {
                Some(old.at.col)
            } else {
                pair.columns.forward(old.at.col)
            };
            let to = number
                .zip(col)
                .map(|(row, col)| (pair.new, CellRef::new(row, col)));
            (to, new_row.zip(col).and_then(|(row, col)| row.get(col)))
        };
        let (Some(to), Some(new)) = (to, new.filter(|cell| !cell.is_filled)) else {
            found.push(Some(from), to, false);
            continue;
        };
        match (old.formula, new.formula) {
            (None, None) if old.value.plain() == new.value.plain() => {}
            (None, None) => match old.value.number().zip(new.value.number()) {
                Some((a, b)) if mapper.options.tolerates(a, b) => found.tolerated += 1,
                _ => found.push(Some(from), Some(to), false),
            },
            (Some(a), Some(b)) => {
                let (a, b) = (
                    mapper.old.sheets[from.0].cells.formula(a),
                    mapper.new.sheets[to.0].cells.formula(b),
                );
                match mapper.judge_cells(a, from, b, to) {
                    verdict @ (Verdict::Repointed | Verdict::Edited) => {
                        found.push(Some(from), Some(to), verdict == Verdict::Repointed)
                    }
                    _ if !same_fill(mapper, from, to) => found.push(Some(from), Some(to), false),
                    Verdict::Same => {}
                    Verdict::Shifted => found.shifted += 1,
                    Verdict::Broken(old_sheet, old_range) => {
                        found.shifted += 1;
                        found.broken.push(BrokenFormula {
                            holder: to,
                            old_sheet,
                            old_range,
                        });
                    }
                }
            }
            _ => found.push(Some(from), Some(to), false),
        }
    }
}

/// Finds the cells that had no content before. The others were met from the old side.
fn new_row(mapper: &Mapper<'_>, pair: &SheetPair, row: Row<'_>, found: &mut Differences) {
    let is_plain = mapper.alignment.blocks().is_empty() && pair.columns.is_identity();
    let old_row = pair
        .rows
        .backward(row.number)
        .and_then(|number| mapper.old.sheets[pair.old].cells.row(number));
    if is_plain && old_row.is_some_and(|old| old.has_same_places(row)) {
        return;
    }
    for new in row.cells().filter(|cell| !cell.is_filled) {
        let to = (pair.new, new.at);
        let from = mapper.alignment.backward(to);
        if from
            .and_then(|(sheet, at)| content(&mapper.old.sheets[sheet].cells, at))
            .is_none()
        {
            found.push(from, Some(to), false);
        }
    }
}

#[inline]
fn same_fill(mapper: &Mapper<'_>, from: Place, to: Place) -> bool {
    let old = mapper.old.sheets[from.0].cells.fill_from(from.1);
    match (old, mapper.new.sheets[to.0].cells.fill_from(to.1)) {
        (Some(old), Some(new)) if old.kind == new.kind => {
            old.kind == FillKind::Spill
                || mapper
                    .alignment
                    .explains((from.0, old.range), (to.0, new.range))
        }
        (old, new) => old == new,
    }
}
