//! Their sorts and moved blocks, as they fall on our sheet.

use std::sync::Arc;

use xldiff_diff::{Appearance, Block, Category, Change, LineMove, Lines, Operation, SheetPair};
use xldiff_formula::{Axis, Range};

use super::sheet_layout::SheetLayout;
use super::tab::Kinship;
use crate::ledger::{Clash, Ledger, Spot};
use crate::side::{MergeInputs, brief, in_base};

/// One sheet, with the maps from the base to each side and from each side to the result.
struct Maps<'a> {
    base_to_ours: &'a SheetPair,
    base_to_theirs: &'a SheetPair,
    ours: &'a SheetPair,
    theirs: &'a SheetPair,
}

impl<'a> Maps<'a> {
    fn of(sides: &MergeInputs<'a>, sheet: &'a SheetLayout) -> Option<Self> {
        let base = sheet
            .tab
            .base
            .filter(|_| sheet.tab.kinship == Kinship::Edited)?;
        Some(Self {
            base_to_ours: sides.ours.pair(base)?,
            base_to_theirs: sides.theirs.pair(base)?,
            ours: sheet.ours.as_ref()?,
            theirs: sheet.theirs.as_ref()?,
        })
    }

    /// A change of ours that put other cells into a range of the result, or took them out.
    fn our_rearrangement(&self, sides: &MergeInputs<'a>, range: Range) -> Option<&'a Change> {
        sides
            .ours
            .on_sheet(self.ours.old)
            .iter()
            .copied()
            .find(|change| {
                let was = change
                    .operation
                    .old_ranges()
                    .into_iter()
                    .filter_map(|it| self.base_to_ours.range(it));
                let mut ranges = was
                    .chain(change.place())
                    .filter_map(|it| self.ours.range(it));
                let rearranges = matches!(
                    change.operation,
                    Operation::SortLines { .. }
                        | Operation::SortRange { .. }
                        | Operation::MoveBlock { .. }
                );
                rearranges && ranges.any(|it| it.intersection(range).is_some())
            })
    }
}

fn clash(change: &Change, spot: Spot, ours: Option<&Change>, reason: &str) -> Clash {
    let key = format!("{} on {:?}", brief(change), change.sheet_name());
    Clash::new(change.category(), key, spot, reason).between(
        None,
        ours.map(brief),
        Some(brief(change)),
    )
}

/// The lines that they sorted go in their order, into the places that those lines have in the result.
/// The appearance of a sort is a stand-in, until the formats are merged.
pub(crate) fn sorts(sides: &MergeInputs<'_>, sheet: &SheetLayout, ledger: &mut Ledger<'_>) {
    let Some(maps) = Maps::of(sides, sheet) else {
        return;
    };
    for &change in sides.theirs.on_sheet(maps.theirs.old) {
        let (axis, columns) = match &change.operation {
            Operation::SortLines { lines, .. } => (lines.axis, None),
            Operation::SortRange { range, .. } => (Axis::Row, maps.theirs.range(*range)),
            _ => continue,
        };
        let mut sorted = change.operation.order().to_vec();
        sorted.sort_by_key(|line| line.new);
        let our_line =
            |base: u32| match columns.and_then(|_| in_base(maps.base_to_theirs, change.place()?)) {
                Some(list) => sides
                    .ours
                    .diff
                    .alignment
                    .forward((
                        maps.base_to_ours.old,
                        xldiff_formula::CellRef::new(base, list.first.col),
                    ))
                    .map(|(_, at)| at.row),
                None => maps.base_to_ours.map(axis).forward(base),
            };
        let ours = sorted
            .iter()
            .filter_map(|line| our_line(line.old))
            .filter(|&line| maps.ours.map(axis).slot(line).is_some());
        let ours: Vec<u32> = ours.collect();
        let mut slots = Vec::from_iter(
            ours.iter()
                .filter_map(|&line| maps.ours.map(axis).slot(line)),
        );
        if slots.is_sorted() {
            continue;
        }
        slots.sort_unstable();
        let span = (slots[0], slots[slots.len() - 1]);
        let range = columns.unwrap_or(Range::SHEET).with_span(axis, span);
        if let Some(rival) = maps.our_rearrangement(sides, range) {
            let mut clash = clash(
                change,
                Spot::Output(maps.ours.new, Some(range)),
                Some(rival),
                "both put these cells in a new order",
            );
            clash.can_take_theirs =
                rival.category() == change.category() && rival.action() == change.action();
            if !ledger.takes_theirs(clash) {
                continue;
            }
        }
        let mut order = Vec::from_iter(
            ours.into_iter()
                .zip(slots)
                .map(|(old, new)| LineMove { old, new }),
        );
        order.sort_by_key(|line| line.old);
        let handle = Arc::clone(&sheet.handle);
        let operation = match columns {
            Some(_) => Operation::SortRange {
                sheet: handle,
                range,
                order,
            },
            None => Operation::SortLines {
                lines: Lines {
                    sheet: handle,
                    axis,
                    range,
                },
                order,
                appearance: Arc::new(Appearance::of(sides.ours.snapshot, maps.ours.old)),
            },
        };
        ledger.push(operation, Some(change));
    }
}

fn same_size(a: Range, b: Range) -> bool {
    Axis::BOTH
        .into_iter()
        .all(|axis| a.extent(axis) == b.extent(axis))
}

fn of_base(sheets: &[SheetLayout], base: usize) -> Option<&SheetLayout> {
    sheets.iter().find(|sheet| sheet.tab.base == Some(base))
}

/// A block that they moved is moved in ours too, if it is still one rectangle and has room.
pub(crate) fn blocks(sides: &MergeInputs<'_>, sheets: &[SheetLayout], ledger: &mut Ledger<'_>) {
    for (sheet, maps) in sheets
        .iter()
        .filter_map(|sheet| Some((sheet, Maps::of(sides, sheet)?)))
    {
        for &change in sides.theirs.on_sheet(maps.theirs.old) {
            let Operation::MoveBlock {
                to,
                from_sheet,
                from,
                ..
            } = &change.operation
            else {
                continue;
            };
            let source = from_sheet
                .old
                .and_then(|base| Some((base, of_base(sheets, base)?)));
            // Where the block's cells are in ours, and where they are to go in the result.
            let in_ours = source.and_then(|(base, _)| sides.ours.diff.alignment.range(base, *from));
            let target = maps.theirs.range(*to);
            if in_ours.is_some_and(|(own, range)| {
                own == maps.ours.old && target.is_some() && maps.ours.range(range) == target
            }) {
                continue;
            }
            let spot = Spot::Output(maps.ours.new, target);
            let mut refuse = |rival, why: &str| {
                let left = source.and_then(|(base, source)| {
                    let theirs = source.theirs.as_ref()?;
                    Some((
                        theirs.new,
                        theirs.range(sides.theirs.pair(base)?.range(*from)?)?,
                    ))
                });
                ledger
                    .unmoved
                    .extend(left.into_iter().chain(target.map(|it| (maps.ours.new, it))));
                let reason = format!(
                    "{why}; the result lacks that move, and what they typed or formatted in its place"
                );
                ledger.decide(clash(change, spot, rival, &reason).only_ours());
            };
            let fits =
                source
                    .zip(in_ours)
                    .zip(target)
                    .filter(|&(((_, source), (own, range)), target)| {
                        source.tab.ours == Some(own)
                            && same_size(range, *from)
                            && same_size(target, *to)
                    });
            let Some((((_, source), (_, range)), target)) = fits else {
                refuse(
                    None,
                    "they moved cells among which we inserted, deleted or moved others",
                );
                continue;
            };
            let is_in_the_way = |&(own, at): &xldiff_diff::Place| {
                let is_own = source.tab.ours == Some(own) && range.contains(at);
                own == maps.ours.old
                    && !is_own
                    && maps.ours.forward(at).is_some_and(|at| target.contains(at))
                    && sides.ours.snapshot.sheets[own].cells.get(at).is_some()
            };
            let vacated = source.ours.as_ref().and_then(|pair| pair.range(range));
            let rival = maps
                .our_rearrangement(sides, target)
                .or_else(|| Maps::of(sides, source)?.our_rearrangement(sides, vacated?));
            if rival.is_some() || sides.ours.edited.iter().any(is_in_the_way) {
                refuse(rival, "they moved cells to or from a place that we changed");
                continue;
            }
            let operation = Operation::MoveBlock {
                sheet: Arc::clone(&sheet.handle),
                to: target,
                from_sheet: Arc::clone(&source.handle),
                from: range,
            };
            ledger.push(operation, Some(change));
        }
    }
}

/// The blocks that only we moved, from their place in theirs to their place in the result.
pub(crate) fn our_blocks(sides: &MergeInputs<'_>, sheets: &[SheetLayout]) -> Vec<Block> {
    let carry = |block: &Block| {
        let theirs = sides.theirs.pair(block.old_sheet)?;
        let old = theirs.range(block.old).filter(|&it| {
            sides
                .theirs
                .diff
                .alignment
                .range(block.old_sheet, block.old)
                == Some((theirs.new, it))
        })?;
        let target = sheets.iter().find(|sheet| {
            sheet.tab.ours == Some(block.new_sheet) && sheet.tab.kinship == Kinship::Edited
        })?;
        let pair = target.ours.as_ref()?;
        let new = pair.range(block.new).filter(|&new| same_size(new, old))?;
        Some(Block {
            old_sheet: theirs.new,
            old,
            new_sheet: pair.new,
            new,
        })
    };
    sides
        .ours
        .diff
        .alignment
        .blocks()
        .iter()
        .filter_map(carry)
        .collect()
}

/// What stops a block of theirs from being moved is a conflict for one of ours too.
pub(crate) fn dispute_our_blocks(
    sides: &MergeInputs<'_>,
    sheets: &[SheetLayout],
    ledger: &mut Ledger<'_>,
) {
    let (us, them) = (&sides.ours, &sides.theirs);
    for block in us.diff.alignment.blocks() {
        let target = sheets
            .iter()
            .find(|it| it.tab.ours == Some(block.new_sheet));
        let Some((maps, source)) = target
            .and_then(|it| Maps::of(sides, it))
            .zip(them.pair(block.old_sheet))
        else {
            continue;
        };
        // A block that both moved has been dealt with as theirs.
        let is_theirs_too = |it: &Block| {
            it.old_sheet == block.old_sheet && it.old.intersection(block.old).is_some()
        };
        if them.diff.alignment.blocks().iter().any(is_theirs_too) {
            continue;
        }
        let now = maps.ours.range(block.new);
        let is_whole = [source.range(block.old), now]
            .iter()
            .all(|it| it.is_some_and(|it| same_size(it, block.old)));
        let is_covered = |change: &&&Change| {
            let place = change
                .operation
                .cell_edit()
                .filter(|it| it.new.is_some())
                .and_then(|it| it.new_place());
            let base = place.and_then(|it| them.diff.alignment.backward(it));
            let in_ours = base
                .filter(|&it| us.diff.alignment.forward(it).is_none())
                .and_then(|it| maps.base_to_ours.forward(it.1));
            in_ours.is_some_and(|at| block.new.contains(at))
        };
        let covered = them.on_sheet(maps.theirs.old).iter().find(is_covered);
        let reason = match covered {
            Some(_) => {
                "we moved cells onto a place that they changed; the result lacks what they typed there"
            }
            None if is_whole => continue,
            None => {
                "we moved cells among which they inserted, deleted or moved others; check that each record is still whole"
            }
        };
        let moved = format!("moved {} to {}", block.old, block.new);
        let key = format!("we {moved} of sheet {}", block.old_sheet);
        let clash = Clash::new(
            Category::Range,
            key,
            Spot::Output(maps.ours.new, now),
            reason,
        );
        ledger.decide(
            clash
                .between(None, Some(moved), covered.map(|it| brief(it)))
                .only_ours(),
        );
    }
}
