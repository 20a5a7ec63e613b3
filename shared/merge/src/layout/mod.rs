//! Settles which sheets, rows and columns the result has, and in what order.

mod axis;
mod deletions;
mod interleaving;
mod lines;
mod matching;
mod pieces;
mod rearranging;
mod removals;
mod sheet_layout;
mod tab;
mod tab_steps;
mod tabs;

use std::collections::BTreeSet;
use std::sync::Arc;

use xldiff_diff::{Appearance, LineMap, Lines, Operation, SheetPair};
use xldiff_formula::{Axis, Range};

pub(crate) use rearranging::{blocks, dispute_our_blocks, our_blocks, sorts};
pub(crate) use sheet_layout::SheetLayout;
pub(crate) use tab::Kinship;
use tab::Tab;

use crate::ledger::Ledger;
use crate::side::MergeInputs;

/// `frozen` are those of our sheets on which none of their edits can be written.
pub(crate) fn settle(
    sides: &MergeInputs<'_>,
    frozen: &BTreeSet<usize>,
    ledger: &mut Ledger<'_>,
) -> Vec<SheetLayout> {
    let tabs = tabs::settle(sides, frozen, ledger);
    let layout = |(index, tab): (usize, Tab)| {
        let identity = || Axis::BOTH.map(LineMap::identity);
        tab.base
            .into_iter()
            .for_each(|base| deletions::note_doubtful(sides, base, ledger));
        let merged = lines::settle(sides, &tab, ledger);
        let has_contested_lines = merged.as_ref().is_some_and(|it| it.is_contested);
        let (ours, theirs) =
            merged.map_or_else(|| (identity(), identity()), |it| (it.ours, it.theirs));
        let pair = |sheet: Option<usize>, [rows, columns]: [LineMap; 2]| {
            Some(SheetPair::new(sheet?, index, rows, columns))
        };
        SheetLayout {
            handle: tab_steps::handle(sides, &tab, index),
            ours: pair(tab.ours, ours),
            theirs: pair(tab.theirs, theirs),
            has_contested_lines,
            tab,
        }
    };
    let sheets: Vec<SheetLayout> = tabs.into_iter().enumerate().map(layout).collect();
    for sheet in &sheets {
        tab_steps::push_steps(sides, &sheet.tab, &sheet.handle, ledger);
        push_line_steps(sides, sheet, ledger);
    }
    sheets
}

fn push_line_steps(sides: &MergeInputs<'_>, sheet: &SheetLayout, ledger: &mut Ledger<'_>) {
    let (Some(ours), Some(theirs)) = (&sheet.ours, &sheet.theirs) else {
        return;
    };
    let mut appearance = None;
    for axis in Axis::BOTH {
        let map = ours.map(axis);
        let lines = |(first, last)| Lines {
            sheet: Arc::clone(&sheet.handle),
            axis,
            range: Range::lines(axis, first, last),
        };
        for span in map.removed() {
            ledger.push(Operation::DeleteLines { lines: lines(span) }, None);
        }
        for span in map.added() {
            let appearance = appearance.get_or_insert_with(|| {
                Arc::new(Appearance::of(sides.theirs.snapshot, theirs.old).carried(theirs))
            });
            ledger.push(
                Operation::InsertLines {
                    lines: lines(span),
                    appearance: Arc::clone(appearance),
                },
                None,
            );
        }
        for moved in map.moved() {
            let from = Range::lines(axis, moved.old, moved.old_end() - 1);
            ledger.push(
                Operation::MoveLines {
                    lines: lines((moved.new, moved.new_end() - 1)),
                    from,
                },
                None,
            );
        }
    }
}
