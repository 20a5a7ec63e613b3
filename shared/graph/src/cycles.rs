//! Finds circular references, cell by cell, with a depth-first search. A search through a range
//! passes over the cells that are done, so a running total over 100,000 formulas stays linear.

use xldiff_formula::{CellRef, Range};
use xldiff_snapshot::FormulaId;

use crate::{Graph, Place};

/// Nobody reads further, and each cycle can be as long as the workbook.
const MAX_CYCLES: usize = 1000;

/// A cell, in the order of sheet, column and row, in which a range is a few stretches.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    sheet: u32,
    col: u32,
    row: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct FormulaCell {
    key: Key,
    formula: FormulaId,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    OnPath { depth: u32 },
    Done,
}

/// A cell on the path being followed.
struct Visit {
    cell: usize,
    /// Which of its links is next.
    link: usize,
    /// The cell of that link's range to go on from.
    resume_at: Option<usize>,
}

struct Search<'g> {
    graph: &'g Graph<'g>,
    cells: Vec<FormulaCell>,
    states: Vec<State>,
    /// For a cell that is done, a later cell with only done ones between.
    skip: Vec<u32>,
    path: Vec<Visit>,
    /// From this depth on, no cell of the path is in a cycle that was found.
    unreported_from: usize,
    cycles: Vec<Vec<Place>>,
}

impl Graph<'_> {
    /// Each cycle as its cells, each of which reads the next. No two cycles share a cell.
    pub fn cycles(&self) -> Vec<Vec<Place>> {
        self.known_cycles()
            .get_or_init(|| self.search_cycles())
            .clone()
    }

    fn search_cycles(&self) -> Vec<Vec<Place>> {
        let mut search = Search::new(self);
        for start in 0..search.cells.len() {
            if search.states[start] == State::Unseen {
                search.enter(start);
            }
            while let Some(step) = search.path.pop() {
                search.advance(step);
            }
        }
        let mut cycles = search.cycles;
        for cycle in &mut cycles {
            let first = (0..cycle.len()).min_by_key(|&index| cycle[index]);
            cycle.rotate_left(first.unwrap_or(0));
        }
        cycles.sort_unstable();
        cycles
    }
}

impl<'g> Search<'g> {
    fn new(graph: &'g Graph<'g>) -> Self {
        let mut cells = Vec::new();
        for run in graph.runs.iter() {
            let (sheet, formula) = (run.sheet as u32, run.formula);
            let Range { first, last } = run.range;
            for col in first.col..=last.col {
                let keys = (first.row..=last.row).map(|row| Key { sheet, col, row });
                cells.extend(keys.map(|key| FormulaCell { key, formula }));
            }
        }
        cells.sort_unstable();
        Self {
            graph,
            states: vec![State::Unseen; cells.len()],
            skip: (1..=cells.len() as u32).collect(),
            cells,
            path: Vec::new(),
            unreported_from: 0,
            cycles: Vec::new(),
        }
    }

    fn enter(&mut self, cell: usize) {
        let depth = self.path.len() as u32;
        self.states[cell] = State::OnPath { depth };
        self.path.push(Visit {
            cell,
            link: 0,
            resume_at: None,
        });
    }

    /// Takes the last cell of the path one cell further, and puts it back unless it is done.
    fn advance(&mut self, step: Visit) {
        let (sheet, at) = self.place(step.cell);
        let links = self.graph.links_of(sheet, self.cells[step.cell].formula);
        let Some(link) = links.cells.spans.get(step.link) else {
            self.states[step.cell] = State::Done;
            self.unreported_from = self.unreported_from.min(self.path.len());
            return;
        };
        let range = link.area.placed_at(at).range();
        let (sheet, CellRef { row, col }) = (link.sheets.start as u32, range.first);
        let from = step
            .resume_at
            .unwrap_or_else(|| self.first_from(Key { sheet, col, row }));
        let next = self.next_in(link.sheets.end, range, from);
        if let Some(next) = next.filter(|&next| self.states[next] == State::Unseen) {
            let resume_at = Some(next + 1);
            self.path.push(Visit { resume_at, ..step });
            return self.enter(next);
        }
        self.path.push(Visit {
            cell: step.cell,
            link: step.link + 1,
            resume_at: None,
        });
        if let Some(State::OnPath { depth }) = next.map(|next| self.states[next]) {
            self.report_from(depth as usize);
        }
    }

    fn report_from(&mut self, depth: usize) {
        if depth >= self.unreported_from && self.cycles.len() < MAX_CYCLES {
            let cycle = self.path[depth..].iter().map(|step| self.place(step.cell));
            self.cycles.push(cycle.collect());
            self.unreported_from = self.path.len();
        }
    }

    fn place(&self, cell: usize) -> Place {
        let Key { sheet, col, row } = self.cells[cell].key;
        (sheet as usize, CellRef::new(row, col))
    }

    fn first_from(&self, key: Key) -> usize {
        self.cells.partition_point(|cell| cell.key < key)
    }

    /// The first cell that is not done, from `at` on, in a range of the sheets before `end_sheet`.
    fn next_in(&mut self, end_sheet: usize, range: Range, mut at: usize) -> Option<usize> {
        loop {
            while self.states.get(at) == Some(&State::Done) {
                let next = self.skip[at] as usize;
                if self.states.get(next) == Some(&State::Done) {
                    self.skip[at] = self.skip[next];
                }
                at = next;
            }
            let key = self.cells.get(at)?.key;
            if key.sheet as usize >= end_sheet {
                return None;
            }
            if range.contains(CellRef::new(key.row, key.col)) {
                return Some(at);
            }
            let CellRef { row, col: left } = range.first;
            let (sheet, col) = match key.col + u32::from(key.row > range.last.row) {
                col if col <= range.last.col => (key.sheet, col.max(left)),
                _ if key.sheet as usize + 1 == end_sheet => return None,
                _ => (key.sheet + 1, left),
            };
            at = self.first_from(Key { sheet, col, row });
        }
    }
}
