//! Joins neighbouring cells with one fault into one finding.

use std::collections::HashMap;

use xldiff_formula::{Axis, Range};

use crate::Fault;

/// Groups are the same with and without a baseline, so that the new and the known add up to all.
pub(crate) struct Group {
    /// Its cells are the rectangle around those whose fault is new, or around all if none is.
    pub fault: Fault,
    pub is_new: bool,
}

/// Cells with one fault, while they are being joined.
struct Block {
    cells: Range,
    new_cells: Option<Range>,
}

/// Gives the groups in order of sheet, row and column.
pub(crate) fn grouped(faults: Vec<Fault>, is_new: impl Fn(&Fault) -> bool) -> Vec<Group> {
    let mut alike: HashMap<_, (bool, Vec<Block>)> = HashMap::new();
    for fault in faults {
        let is_new = is_new(&fault);
        let key = (
            fault.cells.map(|it| it.0),
            fault.rule,
            fault.message,
            fault.expected,
            fault.is_minor,
        );
        let blocks = &mut alike.entry(key).or_insert((is_new, Vec::new())).1;
        blocks.extend(fault.cells.map(|(_, cells)| Block {
            cells,
            new_cells: is_new.then_some(cells),
        }));
    }
    let mut groups = Vec::new();
    for ((sheet, rule, message, expected, is_minor), (is_new, mut blocks)) in alike {
        let fault = |cells| Fault {
            rule,
            cells,
            message: message.clone(),
            expected: expected.clone(),
            is_minor,
        };
        let Some(sheet) = sheet else {
            groups.push(Group {
                fault: fault(None),
                is_new,
            });
            continue;
        };
        Axis::BOTH
            .into_iter()
            .for_each(|axis| join_along(axis, &mut blocks));
        groups.extend(blocks.into_iter().map(|block| Group {
            fault: fault(Some((sheet, block.new_cells.unwrap_or(block.cells)))),
            is_new: block.new_cells.is_some(),
        }));
    }
    groups.sort_by(|Group { fault: a, .. }, Group { fault: b, .. }| {
        (a.cells, a.rule, &a.message, a.is_minor).cmp(&(b.cells, b.rule, &b.message, b.is_minor))
    });
    groups
}

fn join_along(axis: Axis, blocks: &mut Vec<Block>) {
    blocks.sort_unstable_by_key(|block| (block.cells.span(axis.other()), block.cells.span(axis)));
    blocks.dedup_by(|next, kept| {
        let adjoins = next.cells.span(axis.other()) == kept.cells.span(axis.other())
            && next.cells.first.line(axis) <= kept.cells.last.line(axis) + 1;
        if adjoins {
            kept.cells = kept.cells.union(next.cells);
            let new_cells = kept.new_cells.into_iter().chain(next.new_cells);
            kept.new_cells = new_cells.reduce(Range::union);
        }
        adjoins
    });
}
