//! Finds rectangles that were cut and pasted, among the cells that still differ after alignment.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use xldiff_formula::{Axis, CellRef, Range};
use xldiff_snapshot::Snapshot;

use crate::align::Fingerprints;
use crate::compare::{Differences, content};
use crate::mapping::{Alignment, Block, carried};
use crate::model::Place;
use crate::options::Options;

/// Each block is looked through for every cell, so there are few. Further ones show as cell edits.
pub(super) const MAX_BLOCKS: usize = 32;
const MAX_SHIFTS_TRIED: usize = 48;
/// Content that stands in more places than this says nothing of where it went.
const RARE: usize = 3;

/// One cell in this many of a block may have been edited after the move. More may, if the block can
/// be split no further.
const CELLS_PER_EDIT: usize = 25;
const CELLS_PER_EDIT_IF_WHOLE: usize = 5;

/// How far cells went.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shift {
    old_sheet: usize,
    new_sheet: usize,
    rows: i32,
    cols: i32,
}

struct Finder<'a> {
    old: &'a Snapshot,
    new: &'a Snapshot,
    /// Of each old and each new sheet, made when it is first looked at.
    prints: [Vec<OnceCell<Fingerprints<'a>>>; 2],
    exact: &'a Options,
}

/// Adds blocks to the alignment. True if it found any.
pub(crate) fn find(
    old: &Snapshot,
    new: &Snapshot,
    found: &[Differences],
    alignment: &mut Alignment,
) -> bool {
    let differences = found.iter().flat_map(|found| &found.list);
    let edits = differences
        .filter(|d| !d.is_repointed)
        .filter_map(|d| d.both());
    // A block overwrites nothing, so some of it lands on empty cells.
    let was_empty =
        |((sheet, at), _): (Place, Place)| content(&old.sheets[sheet].cells, at).is_none();
    if !edits.clone().any(was_empty) {
        return false;
    }
    let edits = Vec::from_iter(edits);
    let finder = Finder {
        old,
        new,
        prints: [old, new].map(|side| side.sheets.iter().map(|_| OnceCell::new()).collect()),
        exact: &Options::default(),
    };
    let old_cells: Vec<(u32, Place)> = edits
        .iter()
        .filter_map(|&(from, _)| Some((finder.old_print(from)?, from)))
        .collect();
    let new_cells: Vec<(u32, Place)> = edits
        .iter()
        .filter_map(|&(_, to)| Some((finder.new_print(to)?, to)))
        .collect();
    for shift in likely_shifts(old_cells.clone(), new_cells)
        .into_iter()
        .take(MAX_SHIFTS_TRIED)
    {
        let arrived = old_cells.iter().filter(|&&(print, (sheet, at))| {
            let to = at
                .offset(shift.rows, shift.cols)
                .filter(|_| sheet == shift.old_sheet);
            to.is_some_and(|to| finder.new_print((shift.new_sheet, to)) == Some(print))
        });
        let cells = arrived
            .map(|&(_, (_, at))| at)
            .filter(|&at| alignment.block_from((shift.old_sheet, at)).is_none());
        finder.claim(cells.collect(), shift, &Axis::BOTH, alignment);
    }
    !alignment.blocks.is_empty()
}

/// Most votes first.
fn likely_shifts(mut old_cells: Vec<(u32, Place)>, mut new_cells: Vec<(u32, Place)>) -> Vec<Shift> {
    old_cells.sort_unstable();
    new_cells.sort_unstable();
    let mut votes: BTreeMap<Shift, usize> = BTreeMap::new();
    for same in old_cells
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|same| same.len() <= RARE)
    {
        let rest = &new_cells[new_cells.partition_point(|cell| cell.0 < same[0].0)..];
        let targets = &rest[..rest.partition_point(|cell| cell.0 == same[0].0)];
        for &(_, (j, to)) in targets.iter().filter(|_| targets.len() <= RARE) {
            for &(_, (i, from)) in same {
                let shift = Shift {
                    old_sheet: i,
                    new_sheet: j,
                    rows: to.row as i32 - from.row as i32,
                    cols: to.col as i32 - from.col as i32,
                };
                *votes.entry(shift).or_default() += RARE * RARE / (same.len() * targets.len());
            }
        }
    }
    let mut shifts: Vec<(Shift, usize)> = votes.into_iter().collect();
    shifts.sort_by_key(|&(shift, votes)| {
        (
            std::cmp::Reverse(votes),
            shift.rows.abs() + shift.cols.abs(),
        )
    });
    shifts.into_iter().map(|(shift, _)| shift).collect()
}

impl Finder<'_> {
    fn print(&self, side: usize, (sheet, at): Place) -> Option<u32> {
        let cells = &[self.old, self.new][side].sheets[sheet].cells;
        let prints = self.prints[side][sheet].get_or_init(|| Fingerprints::new(cells, self.exact));
        prints.of(&cells.get(at)?)
    }

    fn old_print(&self, place: Place) -> Option<u32> {
        self.print(0, place)
    }

    fn new_print(&self, place: Place) -> Option<u32> {
        self.print(1, place)
    }

    /// Takes the rectangle around the cells, or else those around its parts between gaps.
    fn claim(
        &self,
        mut cells: Vec<CellRef>,
        shift: Shift,
        splits: &[Axis],
        alignment: &mut Alignment,
    ) -> Option<()> {
        let from = cells
            .iter()
            .map(|&at| Range::from(at))
            .reduce(Range::union)?;
        let to = Range::new(
            from.first.offset(shift.rows, shift.cols)?,
            from.last.offset(shift.rows, shift.cols)?,
        );
        let block = Block {
            old_sheet: shift.old_sheet,
            old: from,
            new_sheet: shift.new_sheet,
            new: to,
        };
        if alignment.blocks.len() < MAX_BLOCKS && self.holds(&block, splits.is_empty(), alignment) {
            alignment.blocks.push(block);
            return Some(());
        }
        let (&axis, further) = splits.split_first()?;
        cells.sort_by_key(|at| at.line(axis));
        for part in cells
            .chunk_by(|a, b| b.line(axis) - a.line(axis) <= 1)
            .take(MAX_BLOCKS)
        {
            self.claim(part.to_vec(), shift, further, alignment);
        }
        None
    }

    /// Whether nearly all of it arrived, it left its place, and it overwrote nothing. While it
    /// `is_whole` it can be split no further, and a few more of its cells may have been edited.
    fn holds(&self, block: &Block, is_whole: bool, alignment: &Alignment) -> bool {
        let overlaps = |other: &Block| {
            (other.old_sheet == block.old_sheet && other.old.intersection(block.old).is_some())
                || (other.new_sheet == block.new_sheet
                    && other.new.intersection(block.new).is_some())
        };
        if alignment.blocks.iter().any(overlaps) {
            return false;
        }
        let (mut count, mut arrived, mut vacated, mut stayed) = (0, 0, 0, 0);
        for cell in self.old.sheets[block.old_sheet]
            .cells
            .within(block.old)
            .filter(|cell| !cell.is_filled)
        {
            let print = self.old_print((block.old_sheet, cell.at));
            count += 1;
            arrived += usize::from(
                self.new_print((block.new_sheet, carried(cell.at, block.old, block.new))) == print,
            );
            let now = alignment
                .forward((block.old_sheet, cell.at))
                .map(|place| self.new_print(place));
            vacated += usize::from(now.flatten().is_none());
            stayed += usize::from(now.flatten() == print);
        }
        let may_differ = count
            / if is_whole {
                CELLS_PER_EDIT_IF_WHOLE
            } else {
                CELLS_PER_EDIT
            };
        let Some(pair) = alignment
            .of_new(block.new_sheet)
            .filter(|_| count - arrived <= may_differ)
        else {
            return false;
        };
        let rows =
            (block.new.first.row..=block.new.last.row).filter_map(|row| pair.rows.backward(row));
        let under = rows
            .filter_map(|row| self.old.sheets[pair.old].cells.row(row))
            .flat_map(|row| row.cells());
        let mut landed = 0;
        let overwrites = under.filter(|cell| !cell.is_filled).any(|cell| {
            let place = (pair.old, cell.at);
            let is_own = pair.old == block.old_sheet && block.old.contains(cell.at);
            let is_under = pair
                .forward(cell.at)
                .is_some_and(|at| block.new.contains(at));
            landed += usize::from(is_under);
            is_under && !is_own && alignment.block_from(place).is_none()
        });
        let left_its_place = 2 * (vacated + landed) >= count;
        arrived > stayed && left_its_place && !overwrites
    }
}
