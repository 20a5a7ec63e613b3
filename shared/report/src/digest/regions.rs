//! Finds the regions of a sheet in which edited cells lie close together.

use xldiff_diff::Edit;
use xldiff_formula::Range;

/// Edits with no more rows or columns than this between them are in one region: a header or a
/// spacer does not part a block.
const MAX_GAP: u32 = 3;

/// For each edit a number, which those of one region share. It is 0 for all but cells.
pub(super) fn number(edits: &[Edit<'_>]) -> Vec<u32> {
    let mut numbers = vec![0; edits.len()];
    let mut cells: Vec<(u32, Range)> = (0..)
        .zip(edits)
        .filter(|(_, edit)| edit.first.category().is_content())
        .filter_map(|(index, edit)| Some((index, edit.place()?)))
        .collect();
    let sheet_of = |index: u32| edits[index as usize].first.sheet_name();
    let mut count = 0;
    for sheet in cells.chunk_by_mut(|a, b| sheet_of(a.0) == sheet_of(b.0)) {
        for band in parted(sheet, |range| (range.first.row, range.last.row)) {
            for region in parted(band, |range| (range.first.col, range.last.col)) {
                count += 1;
                region
                    .iter()
                    .for_each(|&(index, _)| numbers[index as usize] = count);
            }
        }
    }
    numbers
}

/// Sorts along one axis, and cuts at each wide gap.
fn parted(cells: &mut [(u32, Range)], span: fn(Range) -> (u32, u32)) -> Vec<&mut [(u32, Range)]> {
    cells.sort_unstable_by_key(|&(_, range)| span(range));
    let mut reached = 0;
    let parts = cells.chunk_by_mut(move |before, next| {
        reached = span(before.1).1.max(reached);
        span(next.1).0 <= reached + MAX_GAP + 1
    });
    parts.collect()
}
