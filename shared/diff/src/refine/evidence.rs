//! What speaks for or against an alignment, besides the content of cells.

use xldiff_formula::{Axis, Range};

use crate::cells::{self, Differences, content};
use crate::references::{Mapper, Target};
use crate::{Alignment, SheetPair, blocks, formats, line_states, objects};

/// For each reference that the alignment does not explain: its old sheet, old range and new range.
/// The cell that holds it is one too.
pub(super) fn hints(mapper: &Mapper<'_>, found: &[Differences]) -> Vec<(usize, Range, Range)> {
    const ENDS: usize = 64;
    let mut hints = Vec::new();
    for found in found {
        let repointed: Vec<_> = found
            .list
            .iter()
            .filter(|d| d.is_repointed)
            .filter_map(|d| d.old.zip(d.new))
            .collect();
        let ends = repointed
            .iter()
            .take(ENDS)
            .chain(repointed.iter().skip(ENDS).rev().take(ENDS));
        for &((i, from), (j, to)) in ends {
            hints.push((i, from.into(), to.into()));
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
                    hints.push((sheet, range, new.next().unwrap_or(range)));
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
        cells::compare(&Mapper { alignment, ..*base }, &alignment.pairs()[index])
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
    let is_whole_lines = |block: &crate::Block| {
        Axis::BOTH.into_iter().any(|axis| {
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

pub(super) fn names_cost(mapper: &Mapper<'_>) -> usize {
    let changes = objects::compare(mapper, None, None);
    changes
        .iter()
        .filter(|change| change.is_edit() && change.category == crate::Category::Name)
        .count()
}

pub(super) fn other_cost(mapper: &Mapper<'_>, pair: &SheetPair) -> usize {
    let mut changes = objects::compare(mapper, Some(pair.old), Some(pair.new));
    changes.extend(formats::compare(mapper, pair, &mut Vec::new()));
    changes.extend(line_states::compare(mapper, pair));
    let counts =
        |change: &&crate::Change| change.is_edit() || change.category == crate::Category::Format;
    changes
        .iter()
        .filter(counts)
        .map(|change| change.ranges.len().max(1))
        .sum()
}
