//! Follows the graph from some cells, visiting each formula cell once, in whole rectangles.

use std::collections::VecDeque;

use foldhash::HashMap;
use xldiff_formula::{Axis, CellRef, Range};

use crate::{Graph, Place};

// A step of the budget is one look into the graph. These say how much cheaper work is worth as much.
const CLEARED_CELLS_PER_STEP: usize = 512;
const MARKED_CELLS_PER_STEP: usize = 4096;
const MARKED_ROWS_PER_STEP: usize = 16;

/// The cells of one run that were reached.
pub struct Reached {
    /// The whole run.
    run: Range,
    /// A bit for each cell of the run, row by row.
    bits: Vec<u64>,
    pub count: usize,
    /// The rectangle around them.
    pub bounds: Range,
    /// How many runs away from the start it was first met.
    pub depth: usize,
}

impl Reached {
    fn width(&self) -> usize {
        self.run.extent(Axis::Column) as usize
    }

    fn bit_of(&self, at: CellRef) -> usize {
        let first = self.run.first;
        (at.row - first.row) as usize * self.width() + (at.col - first.col) as usize
    }

    fn cell_of(&self, bit: usize) -> CellRef {
        let first = self.run.first;
        let (rows, columns) = (bit / self.width(), bit % self.width());
        CellRef::new(first.row + rows as u32, first.col + columns as u32)
    }

    /// Sets the bits from `first` to `last`, and widens `new` to take in those that were not set.
    fn mark(&mut self, first: usize, last: usize, new: &mut Option<Range>) {
        for word in first / 64..=last / 64 {
            let from = first.max(word * 64) % 64;
            let to = last.min(word * 64 + 63) % 64;
            let unset = (u64::MAX << from) & (u64::MAX >> (63 - to)) & !self.bits[word];
            if unset == 0 {
                continue;
            }
            self.bits[word] |= unset;
            self.count += unset.count_ones() as usize;
            let lowest = self.cell_of(word * 64 + unset.trailing_zeros() as usize);
            let highest = self.cell_of(word * 64 + unset.ilog2() as usize);
            let ends = Range::new(lowest, highest);
            *new = Some(new.map_or(ends, |new| new.union(ends)));
        }
    }

    fn cells(&self) -> impl DoubleEndedIterator<Item = CellRef> {
        let bits = self.bit_of(self.bounds.first)..=self.bit_of(self.bounds.last);
        let set = bits.filter(|bit| self.bits[bit / 64] >> (bit % 64) & 1 == 1);
        set.map(|bit| self.cell_of(bit))
    }
}

/// Cells of a run that were reached, and are yet to be followed.
#[derive(Clone, Copy, Debug)]
pub struct Pending {
    pub run: usize,
    pub cells: Range,
    pub depth: usize,
}

pub struct Reach<'g> {
    graph: &'g Graph<'g>,
    /// By the run's place in the graph.
    pub reached: HashMap<usize, Reached>,
    pending: VecDeque<Pending>,
    /// What is left of the steps that it may take.
    pub budget: usize,
}

impl<'g> Reach<'g> {
    pub fn new(graph: &'g Graph<'g>, budget: usize) -> Self {
        Self {
            graph,
            reached: HashMap::default(),
            pending: VecDeque::new(),
            budget,
        }
    }

    /// Marks cells of a run, and queues the rectangle around those that are new.
    pub fn visit(&mut self, run: usize, cells: Range, depth: usize) {
        let whole = self.graph.runs[run].range;
        let size = whole.cell_count() as usize;
        let mut steps = 1;
        let reached = self.reached.entry(run).or_insert_with(|| {
            steps += size / CLEARED_CELLS_PER_STEP;
            Reached {
                run: whole,
                bits: vec![0; size.div_ceil(64)],
                count: 0,
                bounds: cells,
                depth,
            }
        });
        // Whole rows of the run are one stretch of bits. Otherwise each row is its own.
        let stretches = match cells.span(Axis::Column) == whole.span(Axis::Column) {
            true => 1,
            false => cells.extent(Axis::Row) as usize,
        };
        let length = cells.cell_count() as usize / stretches;
        let mut new = None;
        for stretch in 0..stretches {
            if reached.count == size {
                break;
            }
            let start = reached.bit_of(cells.first) + stretch * reached.width();
            reached.mark(start, start + length - 1, &mut new);
            steps += length / MARKED_CELLS_PER_STEP;
        }
        steps += stretches / MARKED_ROWS_PER_STEP;
        self.budget = self.budget.saturating_sub(steps);

        let Some(mut new) = new else {
            return;
        };
        if new.extent(Axis::Row) > 1 {
            new = cells.with_span(Axis::Row, new.span(Axis::Row));
        }
        reached.bounds = reached.bounds.union(new);
        self.pending.push_back(Pending {
            run,
            cells: new,
            depth: reached.depth,
        });
    }

    /// The next rectangle to follow. `None` when there is none, or the budget is spent.
    pub fn take_pending(&mut self) -> Option<Pending> {
        self.budget = self.budget.checked_sub(1)?;
        self.pending.pop_front()
    }

    pub fn graph(&self) -> &'g Graph<'g> {
        self.graph
    }

    pub fn is_complete(&self) -> bool {
        self.pending.is_empty()
    }

    /// Visits what reads a range.
    pub fn feed(&mut self, sheet: usize, cells: Range, depth: usize) {
        for readers in self.graph.dependents(sheet, cells) {
            self.visit(readers.run, readers.cells, depth);
        }
    }

    /// Follows dependents to the end.
    pub fn spread(&mut self) {
        while let Some(Pending { run, cells, depth }) = self.take_pending() {
            let run = &self.graph.runs[run];
            self.feed(run.sheet, self.graph.results(run, cells), depth + 1);
        }
    }

    /// Every cell reached, run by run.
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = Place> {
        let mut runs: Vec<_> = self.reached.iter().collect();
        runs.sort_unstable_by_key(|&(run, _)| run);
        runs.into_iter().flat_map(|(&run, reached)| {
            let sheet = self.graph.runs[run].sheet;
            reached.cells().map(move |at| (sheet, at))
        })
    }
}
