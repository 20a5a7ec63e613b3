//! What speaks for or against an alignment, besides the content of cells.

use xldiff_formula::{Axis, Range};

use super::alternatives::Hint;
use super::blocks;
use crate::compare::{
    Differences, compare_cells, compare_formats, compare_line_states, compare_objects, content,
};
use crate::explain::own_cause;
use crate::mapping::{Alignment, Block, Mapper, SheetPair, Target};
use crate::model::{Category, Operation};

pub(super) fn hints(mapper: &Mapper<'_>, found: &[Differences]) -> Vec<Hint> {
    /// The first and the last of a run of wrong references say where it lies.
    const ENDS: usize = 64;
    let mut hints = Vec::new();
    for found in found {
        let repointed: Vec<_> = found
            .list
            .iter()
            .filter(|d| d.is_repointed)
            .filter_map(|d| d.both())
            .collect();
        let ends = repointed
            .iter()
            .take(ENDS)
            .chain(repointed.iter().skip(ENDS).rev().take(ENDS));
        for &((i, from), (j, to)) in ends {
            hints.push(Hint {
                old_sheet: i,
                old: from.into(),
                new: to.into(),
            });
            let [old, new] = [
                (&mapper.old.sheets[i].cells, from),
                (&mapper.new.sheets[j].cells, to),
            ]
            .map(|(cells, at)| {
                let formula = content(cells, at)
                    .and_then(|cell| cell.formula)
                    .map(|id| cells.formula(id));
                formula.into_iter().flat_map(move |formula| {
                    formula
                        .references()
                        .map(move |r| (r.prefix, r.area.placed_at(at).range()))
                })
            });
            let mut new = new.map(|(_, range)| range);
            for (prefix, range) in old {
                if let Target::Sheet(sheet) = *mapper.vocabulary.old_target(prefix, Some(i)) {
                    hints.push(Hint {
                        old_sheet: sheet,
                        old: range,
                        new: new.next().unwrap_or(range),
                    });
                }
            }
        }
    }
    hints
}

/// Finds the blocks of a sheet in `candidate`. True if they explain its content at least as well as
/// `current` does, and none is in truth whole lines. References alone must not decide this: a script
/// shifts lines and leaves them behind.
pub(super) fn explains_by_blocks(
    base: &Mapper<'_>,
    current: &Alignment,
    candidate: &mut Alignment,
    index: usize,
) -> bool {
    let compare = |alignment: &Alignment| {
        compare_cells(&base.with_alignment(alignment), &alignment.pairs()[index])
    };
    let unexplained = |alignment: &Alignment| {
        compare(alignment)
            .list
            .iter()
            .filter(|it| !it.is_repointed)
            .count()
    };
    let pair = &current.pairs()[index];
    candidate
        .blocks
        .retain(|block| block.old_sheet != pair.old || block.new_sheet != pair.new);
    let known = candidate.blocks.len();
    blocks::find(base.old, base.new, &[compare(candidate)], candidate);
    let is_whole_lines = |block: &Block| {
        let has_shifted = |&axis: &Axis| block.old.span(axis) != block.new.span(axis);
        Axis::BOTH.into_iter().filter(has_shifted).all(|axis| {
            let (first, last) = block.old.span(axis);
            let mut beside = base.old.sheets[pair.old]
                .cells
                .within(Range::lines(axis, first, last));
            !pair.map(axis).is_identity() && beside.all(|cell| block.old.contains(cell.at))
        })
    };
    let found = &candidate.blocks[known..];
    pair.keys.is_empty()
        && !found.is_empty()
        && !found.iter().any(is_whole_lines)
        && unexplained(candidate) <= unexplained(current)
}

/// How many of the workbook's defined names were edited.
pub(super) fn names_cost(mapper: &Mapper<'_>) -> usize {
    let operations = compare_objects(mapper, None, None);
    operations
        .iter()
        .filter(|it| it.category() == Category::Name)
        .count()
}

/// How many ranges the edits to a sheet's objects, formats and states of lines have.
pub(super) fn other_cost(mapper: &Mapper<'_>, pair: &SheetPair) -> usize {
    let mut operations = compare_objects(mapper, Some(pair.old), Some(pair.new));
    operations.extend(compare_line_states(mapper, pair));
    operations.retain(|operation| own_cause(mapper, pair, operation).is_none());
    let formats = compare_formats(mapper, pair, &mut Vec::new());
    operations.extend(formats.into_iter().map(Operation::SetFormats));
    operations.iter().map(|it| it.ranges().len().max(1)).sum()
}
