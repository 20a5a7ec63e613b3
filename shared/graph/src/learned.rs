//! What `INDIRECT` and `OFFSET` read. A formula's text does not tell, so the graph learns it from a calculation.

use xldiff_formula::{CellRef, Range};

use crate::{Index, RunCells};

/// A range that one formula cell was seen to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SeenRead {
    /// The formula's place in [`crate::Graph::runs`], and its cell.
    pub run: usize,
    pub host: CellRef,
    pub sheet: usize,
    pub range: Range,
}

#[derive(Default)]
pub struct Learned {
    /// These are in order.
    reads: Vec<SeenRead>,
    /// For each sheet, the ranges that were read there, with their places in `reads`.
    by_sheet: Vec<Index<u32>>,
    /// The runs whose every cell was calculated, in order.
    whole_runs: Vec<usize>,
}

impl Learned {
    pub fn new(mut reads: Vec<SeenRead>, whole_runs: Vec<usize>) -> Self {
        reads.sort_unstable();
        reads.dedup();
        let mut by_sheet = vec![Vec::new(); reads.iter().map(|it| it.sheet + 1).max().unwrap_or(0)];
        for (number, read) in (0..).zip(&reads) {
            by_sheet[read.sheet].push((read.range, number));
        }
        let by_sheet = by_sheet.into_iter().map(Index::new).collect();
        Self {
            reads,
            by_sheet,
            whole_runs,
        }
    }

    pub fn knows(&self, run: usize) -> bool {
        self.whole_runs.binary_search(&run).is_ok()
    }

    pub(crate) fn readers(&self, sheet: usize, cells: Range) -> impl Iterator<Item = RunCells> {
        let found = self
            .by_sheet
            .get(sheet)
            .into_iter()
            .flat_map(move |it| it.crossing(cells));
        found.map(|(_, number)| {
            let SeenRead { run, host, .. } = self.reads[number as usize];
            RunCells {
                run,
                cells: host.into(),
            }
        })
    }

    /// The ranges that some cells of a run were seen to read, each with its sheet.
    pub fn read_by(
        &self,
        RunCells { run, cells }: RunCells,
    ) -> impl Iterator<Item = (usize, Range)> {
        let from = self
            .reads
            .partition_point(|it| (it.run, it.host) < (run, cells.first));
        let in_rows = self.reads[from..]
            .iter()
            .take_while(move |it| (it.run, it.host) <= (run, cells.last));
        in_rows
            .filter(move |it| cells.contains(it.host))
            .map(|it| (it.sheet, it.range))
    }
}
