//! Settles what content cannot: where an insert or delete sits among equal or blank lines, and
//! whether there is one below all content. References, formats and objects know, so each
//! alternative is tried, and the one that leaves fewest changes is kept.

use xldiff_formula::Axis;

use super::alternatives::{Hint, Lines};
use super::evidence::{explains_by_blocks, hints, names_cost, other_cost};
use crate::align::SheetOutlines;
use crate::compare::{Differences, Structure, compare_cells};
use crate::mapping::{Alignment, LineMap, Mapper, SheetPair};

/// How many cells all the trials together may visit, besides a few passes over the workbook.
const MAX_VISITS: usize = 6_000_000;
/// What the rest of a trial costs, in visits to cells.
const VISITS_PER_OBJECT: usize = 50;
const VISITS_PER_BAND: usize = 20;
const VISITS_PER_TRIAL: usize = 1000;
/// Settling one gap can change the best place of another.
const ROUNDS: usize = 3;
/// On a sheet with more cells than this, trying that no line shifted at all is worth it only if a block was left behind.
const SMALL_SHEET: usize = 20_000;

/// A better alignment, if there is one.
pub(crate) fn improve(
    base: &Mapper<'_>,
    found: &[Differences],
    outlines: &[Option<SheetOutlines>],
) -> Option<Alignment> {
    let cell_count: usize = base.new.sheets.iter().map(|sheet| sheet.cells.len()).sum();
    let mut search = Search {
        base,
        best: None,
        budget: MAX_VISITS + 3 * cell_count,
    };
    let (hints, has_changed_names) = (hints(base, found), names_cost(base) > 0);
    for (index, pair) in base.alignment.pairs().iter().enumerate() {
        let hints: Vec<Hint> = hints
            .iter()
            .copied()
            .filter(|hint| hint.old_sheet == pair.old)
            .collect();
        let has_edits = found[index].list.iter().any(|it| it.both().is_some());
        let is_small = base.new.sheets[pair.new].cells.len() <= SMALL_SHEET;
        let has_shifted_both_ways = !pair.rows.is_identity() && !pair.columns.is_identity();
        let is_doubtful = (is_small && (has_edits || has_shifted_both_ways))
            || has_changed_names
            || has_left_a_block_behind(base.alignment, pair);
        if !hints.is_empty() || (is_doubtful && !pair.is_identity()) || other_cost(base, pair) > 0 {
            search.sheet(index, &hints, outlines[index].as_ref());
        }
    }
    search.best
}

/// Whether some cells kept their addresses while their lines seem to have shifted. Then it may be the rest that was moved.
fn has_left_a_block_behind(alignment: &Alignment, pair: &SheetPair) -> bool {
    let mut blocks = alignment.blocks().iter();
    blocks.any(|it| (it.old_sheet, it.old) == (pair.old, it.new) && it.new_sheet == pair.new)
}

struct Search<'a> {
    base: &'a Mapper<'a>,
    best: Option<Alignment>,
    budget: usize,
}

impl Search<'_> {
    /// `outlines` are missing for a sheet whose content did not move.
    fn sheet(
        &mut self,
        index: usize,
        hints: &[Hint],
        outlines: Option<&SheetOutlines>,
    ) -> Option<()> {
        let base = self.base;
        let pair = &base.alignment.pairs()[index];
        let sheets = [&base.old.sheets[pair.old], &base.new.sheets[pair.new]];
        let refers_here = |other: &SheetPair| {
            let mut references = base.old.sheets[other.old]
                .cells
                .formulas()
                .iter()
                .flat_map(|formula| formula.references());
            references.any(|r| {
                base.vocabulary
                    .old_target(r.prefix, Some(other.old))
                    .sheets()
                    .contains(&pair.old)
            })
        };
        let mut affected: Option<Vec<usize>> = None;
        let mut alignment = self.best.as_ref().unwrap_or(base.alignment).clone();
        let mut lowest = None;
        let mut offer = |search: &mut Self, current: &mut Alignment, candidate: Alignment| {
            let affected = affected.get_or_insert_with(|| {
                let pairs = base.alignment.pairs().iter().enumerate();
                pairs
                    .filter(|&(at, other)| at == index || refers_here(other))
                    .map(|(at, _)| at)
                    .collect()
            });
            let so_far = match lowest {
                Some(cost) => cost,
                None => *lowest.insert(search.cost(current, index, affected)?),
            };
            let cost = search.cost(&candidate, index, affected)?;
            if cost < so_far {
                (lowest, search.best, *current) = (Some(cost), Some(candidate.clone()), candidate);
            }
            Some(cost < so_far)
        };
        for _ in 0..ROUNDS {
            let mut improved = false;
            for axis in Axis::BOTH {
                // The last gap is the one below all content.
                let mut gap = 0;
                while gap < alignment.pairs()[index].map(axis).kept().count() + 1 {
                    let map = alignment.pairs()[index].map(axis);
                    let lines = Lines {
                        map,
                        axis,
                        sheets,
                        hints,
                        outlines: outlines.map(|outlines| outlines.of(axis)),
                    };
                    for map in lines.alternatives(gap) {
                        let candidate = alignment.with_map(index, axis, map);
                        improved |= offer(self, &mut alignment, candidate)?;
                    }
                    gap += 1;
                }
            }
            if !improved {
                break;
            }
        }
        if sheets[1].cells.len() > SMALL_SHEET && !has_left_a_block_behind(&alignment, pair) {
            return Some(());
        }
        // What looks like inserted lines may be cells that were pushed aside, or cut and pasted.
        for axes in [&[Axis::Row][..], &[Axis::Column], &Axis::BOTH] {
            let has_shifted = |&axis: &Axis| !alignment.pairs()[index].map(axis).is_identity();
            if axes.iter().all(has_shifted) {
                let mut candidate = axes.iter().fold(alignment.clone(), |so_far, &axis| {
                    so_far.with_map(index, axis, LineMap::identity(axis))
                });
                if explains_by_blocks(base, &alignment, &mut candidate, index) {
                    offer(self, &mut alignment, candidate)?;
                }
            }
        }
        Some(())
    }

    /// About how many entries the diff would have. `None` when the budget is spent.
    fn cost(&mut self, alignment: &Alignment, index: usize, affected: &[usize]) -> Option<usize> {
        let mapper = Mapper {
            alignment,
            ..*self.base
        };
        let pair = &alignment.pairs()[index];
        let sheet = &mapper.new.sheets[pair.new];
        let others = VISITS_PER_OBJECT * (sheet.objects.len() + mapper.new.objects.len())
            + VISITS_PER_BAND * sheet.formats.bands().len();
        let visits: usize = affected
            .iter()
            .map(|&at| mapper.new.sheets[alignment.pairs()[at].new].cells.len())
            .sum();
        self.budget = self
            .budget
            .checked_sub(visits + others + VISITS_PER_TRIAL)?;
        let edits = affected.iter().map(|&at| {
            let pair = &alignment.pairs()[at];
            let found = compare_cells(&mapper, pair);
            Structure::edit_count(&mapper, pair, &found)
        });
        Some(edits.sum::<usize>() + other_cost(&mapper, pair) + names_cost(&mapper))
    }
}
