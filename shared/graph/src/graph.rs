//! The graph itself: each run with its links, and indexes to follow them in both directions.

use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use rayon::prelude::*;
use xldiff_formula::{CellRef, Range};
use xldiff_snapshot::{FormulaId, Snapshot};

use crate::links::Resolver;
use crate::runs::{hosts_reading, runs_of};
use crate::{Definitions, Index, Learned, Links, Place, Run, RunCells, swept};

pub struct Graph<'a> {
    pub snapshot: &'a Snapshot,
    pub definitions: Definitions<'a>,
    /// By sheet, then by first cell.
    pub runs: Arc<[Run]>,
    /// It is empty until a calculation fills it.
    pub learned: Learned,
    wiring: Arc<Wiring>,
}

/// This is the part of a graph that takes time to build. It borrows nothing, so it can be kept.
struct Wiring {
    runs: Arc<[Run]>,
    /// By sheet and formula.
    links: Vec<Vec<Links>>,
    /// For each sheet, the ranges that runs read there.
    readers: Vec<Index<Reader>>,
    /// The ranges that runs read on several sheets at once.
    span_readers: Index<Reader>,
    /// For each sheet, the ranges that its runs give values to. Built when first needed.
    results: OnceLock<Vec<Index<u32>>>,
    cycles: OnceLock<Vec<Vec<Place>>>,
}

/// One link of one run.
#[derive(Clone, Copy)]
struct Reader {
    run: u32,
    link: u32,
}

/// A workbook that may be asked many questions. Its graph is built once, when one first needs it.
pub struct OpenWorkbook {
    snapshot: Snapshot,
    wiring: OnceLock<Arc<Wiring>>,
}

impl OpenWorkbook {
    pub fn new(snapshot: Snapshot) -> Self {
        let wiring = OnceLock::new();
        Self { snapshot, wiring }
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn graph(&self) -> Graph<'_> {
        let definitions = Definitions::new(&self.snapshot);
        let wiring = self.wiring.get_or_init(|| Wiring::new(&definitions).into());
        Graph::wired(definitions, Arc::clone(wiring))
    }
}

impl Wiring {
    fn new(definitions: &Definitions<'_>) -> Self {
        let snapshot = definitions.snapshot;
        let sheets = snapshot.sheets.par_iter().enumerate();
        let (runs, links): (Vec<Vec<Run>>, Vec<Vec<Links>>) = sheets
            .map(|(index, sheet)| {
                let runs = runs_of(index, &sheet.cells);
                let links = Resolver::new(definitions, index).formulas(&runs);
                (runs, links)
            })
            .unzip();
        let runs = runs.concat();
        let mut readers = vec![Vec::new(); snapshot.sheets.len()];
        let mut span_readers = Vec::new();
        for (
            run,
            Run {
                sheet,
                range,
                formula,
            },
        ) in (0..).zip(&runs)
        {
            for (link, read) in (0..).zip(&links[*sheet][formula.index()].cells.spans) {
                let readers = match read.sheets.len() {
                    1 => &mut readers[read.sheets.start],
                    _ => &mut span_readers,
                };
                readers.push((swept(read.area, *range), Reader { run, link }));
            }
        }
        Self {
            runs: runs.into(),
            links,
            readers: readers.into_par_iter().map(Index::new).collect(),
            span_readers: Index::new(span_readers),
            results: OnceLock::new(),
            cycles: OnceLock::new(),
        }
    }
}

impl<'a> Graph<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let definitions = Definitions::new(snapshot);
        let wiring = Wiring::new(&definitions).into();
        Self::wired(definitions, wiring)
    }

    fn wired(definitions: Definitions<'a>, wiring: Arc<Wiring>) -> Self {
        Self {
            snapshot: definitions.snapshot,
            definitions,
            runs: Arc::clone(&wiring.runs),
            learned: Learned::default(),
            wiring,
        }
    }

    #[inline]
    pub fn links(&self, run: &Run) -> &Links {
        self.links_of(run.sheet, run.formula)
    }

    #[inline]
    pub fn links_of(&self, sheet: usize, formula: FormulaId) -> &Links {
        &self.wiring.links[sheet][formula.index()]
    }

    /// What a formula would read that stood in A1 of a sheet.
    pub fn links_of_text(&self, sheet: usize, formula: &str) -> Links {
        Resolver::new(&self.definitions, sheet).of_text(formula)
    }

    pub(crate) fn known_cycles(&self) -> &OnceLock<Vec<Vec<Place>>> {
        &self.wiring.cycles
    }

    pub fn runs_on(&self, sheet: usize) -> &[Run] {
        let start = self.runs.partition_point(|run| run.sheet < sheet);
        &self.runs[start..self.runs.partition_point(|run| run.sheet <= sheet)]
    }

    /// Each range that formulas read, with its sheets. A span of many sheets comes only once.
    pub fn ranges_read(&self) -> impl Iterator<Item = (std::ops::Range<usize>, Range)> {
        let all = self.runs.iter().flat_map(|run| {
            let spans = self.links(run).cells.spans.iter();
            spans.map(|span| (span.sheets.clone(), swept(span.area, run.range)))
        });
        let mut seen = HashSet::default();
        all.filter(move |read| read.0.len() == 1 || seen.insert(read.clone()))
    }

    /// The formula cells that read some of a range.
    pub fn dependents(&self, sheet: usize, cells: Range) -> impl Iterator<Item = RunCells> {
        let readers = self.wiring.readers[sheet].crossing(cells);
        let readers = readers.chain(self.wiring.span_readers.crossing(cells));
        let spelled_out = readers.filter_map(move |(_, reader)| {
            let run = &self.runs[reader.run as usize];
            let span = &self.links(run).cells.spans[reader.link as usize];
            let area = span.sheets.contains(&sheet).then_some(span.area)?;
            Some(RunCells {
                run: reader.run as usize,
                cells: hosts_reading(area, run.range, cells)?,
            })
        });
        spelled_out.chain(self.learned.readers(sheet, cells))
    }

    /// Whether no formula reads the cell.
    pub fn is_final(&self, sheet: usize, at: CellRef) -> bool {
        self.dependents(sheet, at.into()).next().is_none()
    }

    /// The cells that these cells of a run show their results in: more, if one fills an array.
    pub fn results(&self, run: &Run, cells: Range) -> Range {
        let fills = self.snapshot.sheets[run.sheet].cells.fills();
        let from = fills.partition_point(|fill| fill.range.first < cells.first);
        fills[from..]
            .iter()
            .take_while(|fill| fill.range.first <= cells.last)
            .filter(|fill| cells.contains(fill.range.first))
            .map(|fill| fill.range)
            .fold(cells, Range::union)
    }

    /// The formula cells that give the values of a range.
    pub fn sources(&self, sheet: usize, cells: Range) -> impl Iterator<Item = RunCells> {
        let indexes = self.wiring.results.get_or_init(|| self.index_results());
        indexes[sheet].crossing(cells).map(move |(results, run)| {
            let whole = self.runs[run as usize].range;
            // Any cell of an array comes from the formula in its first.
            let part = whole.intersection(cells).filter(|_| results == whole);
            RunCells {
                run: run as usize,
                cells: part.unwrap_or(whole),
            }
        })
    }

    fn index_results(&self) -> Vec<Index<u32>> {
        let mut by_sheet = vec![Vec::new(); self.wiring.links.len()];
        for (number, run) in (0..).zip(self.runs.iter()) {
            by_sheet[run.sheet].push((self.results(run, run.range), number));
        }
        by_sheet.into_iter().map(Index::new).collect()
    }

    /// Whether a run may read cells that the graph does not show.
    pub fn is_unresolved(&self, run: usize) -> bool {
        let links = self.links(&self.runs[run]);
        !links.unresolved.is_empty() && !self.learned.knows(run)
    }

    /// How many formulas may do so.
    pub fn unresolved_count(&self) -> usize {
        let unresolved = (0..self.runs.len()).filter(|&run| self.is_unresolved(run));
        unresolved
            .map(|run| self.runs[run].range.cell_count() as usize)
            .sum()
    }
}
