//! The rows, columns and blocks of a sheet that were added, removed, moved or sorted.

use xldiff_formula::{Axis, CellRef, Range};

use super::differences::{Difference, Differences};
use super::in_place::{self, Spans};
use crate::mapping::{Mapper, SheetPair};
use crate::model::{LineMove, Lines, Operation, Place};

fn holds(spans: &Spans, (first, last): (u32, u32)) -> bool {
    let span = spans.get(spans.partition_point(|span| span.1 < first));
    span.is_some_and(|span| span.0 <= first && last <= span.1)
}

/// The lines of one sheet that a person would say were added or removed.
pub(crate) struct Structure {
    /// For rows, then for columns.
    axes: [AxisEdits; 2],
}

struct AxisEdits {
    axis: Axis,
    inserted: Spans,
    deleted: Spans,
    /// Typed below or beside all content, cleared from there, or typed over with something else.
    filled: Spans,
    emptied: Spans,
}

impl Structure {
    pub fn new(mapper: &Mapper<'_>, pair: &SheetPair, differences: &[Difference]) -> Self {
        let axes = Axis::BOTH.map(|axis| AxisEdits {
            axis,
            inserted: pair.map(axis).added(),
            deleted: pair.map(axis).removed(),
            filled: Spans::new(),
            emptied: Spans::new(),
        });
        let mut this = Self { axes };
        let edits: Vec<(CellRef, CellRef)> = (differences.iter().filter_map(Difference::both))
            .filter(|&(from, _)| mapper.alignment.block_from(from).is_none())
            .map(|((_, from), (_, to))| (from, to))
            .collect();
        if edits.is_empty() || !mapper.options.align {
            return this;
        }
        for (index, axis) in Axis::BOTH.into_iter().enumerate() {
            let free: Vec<_> = edits
                .iter()
                .copied()
                .filter(|&(from, to)| !this.covers(from, to))
                .collect();
            let lines = &mut this.axes[index];
            [lines.filled, lines.emptied] = in_place::lines(mapper, pair, axis, &free);
        }
        this
    }

    /// Whether a new range lies in added rows, or in added columns.
    pub fn adds(&self, range: Range) -> Option<Axis> {
        let is_within = |it: &&AxisEdits| {
            holds(&it.inserted, range.span(it.axis)) || holds(&it.filled, range.span(it.axis))
        };
        Some(self.axes.iter().find(is_within)?.axis)
    }

    /// Whether an old range lay in removed rows, or in removed columns.
    pub fn removes(&self, range: Range) -> Option<Axis> {
        let is_within = |it: &&AxisEdits| {
            holds(&it.deleted, range.span(it.axis)) || holds(&it.emptied, range.span(it.axis))
        };
        Some(self.axes.iter().find(is_within)?.axis)
    }

    fn covers(&self, from: CellRef, to: CellRef) -> bool {
        self.removes(from.into()).or(self.adds(to.into())).is_some()
    }

    /// How many edits the cells and lines of a sheet would give.
    pub fn edit_count(mapper: &Mapper<'_>, pair: &SheetPair, found: &Differences) -> usize {
        let this = Self::new(mapper, pair, &found.list);
        let is_own = |(from, to): &(Place, Place)| !this.covers(from.1, to.1);
        let cells = found
            .list
            .iter()
            .filter_map(Difference::both)
            .filter(is_own)
            .count();
        let sorts: usize = found.sorts.iter().map(|sort| 1 + sort.edits.len()).sum();
        cells + sorts + this.operations(mapper, pair).len()
    }

    pub fn operations(&self, mapper: &Mapper<'_>, pair: &SheetPair) -> Vec<Operation> {
        let sheet = || mapper.sheets.of_new(pair.new);
        let appearance = || mapper.sheets.appearance(mapper.new, pair.new);
        let mut operations = Vec::new();
        for edits in &self.axes {
            let (axis, map) = (edits.axis, pair.map(edits.axis));
            let lines = |&(first, last): &(u32, u32)| Lines {
                sheet: sheet(),
                axis,
                range: Range::lines(axis, first, last),
            };
            for lines in edits.inserted.iter().map(lines) {
                operations.push(Operation::InsertLines {
                    lines,
                    appearance: appearance(),
                });
            }
            operations.extend(
                edits
                    .deleted
                    .iter()
                    .map(lines)
                    .map(|lines| Operation::DeleteLines { lines }),
            );
            operations.extend(
                edits
                    .filled
                    .iter()
                    .map(lines)
                    .map(|lines| Operation::FillLines { lines }),
            );
            operations.extend(
                edits
                    .emptied
                    .iter()
                    .map(lines)
                    .map(|lines| Operation::EmptyLines { lines }),
            );
            operations.extend(map.moved().map(|moved| Operation::MoveLines {
                lines: lines(&(moved.new, moved.new_end() - 1)),
                from: Range::lines(axis, moved.old, moved.old_end() - 1),
            }));
            for sort in map.sorts() {
                let places = sort.iter().map(|&(_, new)| new);
                operations.push(Operation::SortLines {
                    lines: lines(&(places.clone().min().unwrap_or(0), places.max().unwrap_or(0))),
                    order: sort
                        .iter()
                        .map(|&(old, new)| LineMove { old, new })
                        .collect(),
                    appearance: appearance(),
                });
            }
        }
        let blocks = mapper.alignment.blocks().iter();
        operations.extend(
            blocks
                .filter(|block| block.new_sheet == pair.new)
                .map(|block| Operation::MoveBlock {
                    sheet: sheet(),
                    to: block.new,
                    from_sheet: mapper.sheets.of_old(block.old_sheet),
                    from: block.old,
                }),
        );
        operations
    }
}
