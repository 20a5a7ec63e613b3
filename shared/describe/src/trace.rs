//! What feeds a cell and what it feeds, as a graph whose nodes are ranges.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use xldiff_formula::Range;
use xldiff_graph::{Graph, Pending, Reach, RunCells, swept};

use xldiff_layout::{Captions, Spot};
use xldiff_layout::{PlaceError, locate};

// Past these the graph is cut short and says so. No one can read more, and a browser cannot draw it.
const MOST_NODES: usize = 20_000;
const MOST_EDGES: usize = 200_000;
const MOST_STEPS: usize = 20_000_000;
const MOST_UNRESOLVED: usize = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    #[default]
    Both,
    Precedents,
    Dependents,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TraceOptions {
    /// A cell, a range, a name or a label. Without one, the whole workbook.
    pub cell: Option<String>,
    pub direction: Direction,
    /// How many steps from the cell to go.
    pub depth: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct Trace {
    pub schema_version: u32,
    /// The id of the node that was asked about.
    pub start: Option<usize>,
    /// A node's id is its place here.
    pub nodes: Vec<Node>,
    /// From the node that is read to the node that reads it.
    pub edges: Vec<(usize, usize)>,
    /// The workbook's formulas that may read cells which no edge shows.
    pub unresolved: Vec<Unresolved>,
    /// The circular references among the nodes; each cell reads the next.
    pub cycles: Vec<Vec<Spot>>,
    /// False if a limit or the depth cut the graph short.
    pub complete: bool,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeKind {
    /// Cells with one formula.
    Formula,
    /// Typed values, or empty cells.
    Input,
    /// Another workbook.
    External,
}

#[derive(Debug, Serialize)]
pub struct Node {
    pub id: usize,
    pub kind: NodeKind,
    /// `Model!B2:B9`, or the other workbook's name.
    pub address: String,
    #[serde(flatten)]
    pub spot: Option<Spot>,
    pub label: Option<String>,
    /// Of its first cell.
    pub formula: Option<String>,
    /// Of a single cell, as Excel displays it.
    pub value: Option<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub names: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub unresolved: BTreeSet<String>,
}

#[derive(Debug, Serialize)]
pub struct Unresolved {
    #[serde(flatten)]
    pub spot: Spot,
    pub reasons: BTreeSet<String>,
}

/// A run stands once for what the start reads of it, and once for what reads the start.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Start,
    Input(usize, Range),
    Book(String),
    Precedent(usize),
    Dependent(usize),
}

struct Tracer<'g> {
    graph: &'g Graph<'g>,
    depth: usize,
    edges: BTreeSet<(Key, Key)>,
    /// The cells of each run that were reached.
    bounds: BTreeMap<Key, (usize, Range)>,
    complete: bool,
}

pub fn trace(graph: Graph<'_>, options: &TraceOptions) -> Result<Trace, PlaceError> {
    let snapshot = graph.snapshot;
    let typed = options.cell.as_deref();
    let start = typed.map(|text| locate(snapshot, text)).transpose()?;
    let graph = xldiff_calc::learned_graph(graph);
    let depth = options
        .depth
        .filter(|_| start.is_some())
        .unwrap_or(usize::MAX);
    let mut tracer = Tracer {
        graph: &graph,
        depth,
        edges: BTreeSet::new(),
        bounds: BTreeMap::new(),
        complete: true,
    };
    if start.is_none() || options.direction != Direction::Dependents {
        tracer.precedents(start);
    }
    if let Some(start) = start.filter(|_| options.direction != Direction::Precedents) {
        tracer.dependents(start);
    }
    Ok(tracer.finish(start))
}

impl Tracer<'_> {
    fn edge(&mut self, from: Key, to: Key) {
        self.complete &= self.edges.len() < MOST_EDGES;
        if from != to && self.edges.len() < MOST_EDGES {
            self.edges.insert((from, to));
        }
    }

    fn keep(&mut self, reach: &Reach<'_>, key: fn(usize) -> Key) {
        self.complete &= reach.is_complete();
        self.bounds.extend(
            reach
                .reached
                .iter()
                .map(|(&run, reached)| (key(run), (run, reached.bounds))),
        );
    }

    fn precedents(&mut self, start: Option<(usize, Range)>) {
        let (graph, mut reach) = (self.graph, Reach::new(self.graph, MOST_STEPS));
        let mut inputs: BTreeMap<(Key, usize, usize), (usize, Range)> = BTreeMap::new();
        let mut own: Vec<RunCells> = start
            .iter()
            .flat_map(|&(sheet, range)| graph.sources(sheet, range))
            .collect();
        if start.is_none() {
            graph
                .runs
                .iter()
                .take(MOST_NODES)
                .enumerate()
                .for_each(|(number, run)| reach.visit(number, run.range, 1));
            self.complete = graph.runs.len() <= MOST_NODES;
        }
        loop {
            let (key, run, cells, depth) = if let Some(RunCells { run, cells }) = own.pop() {
                (Key::Start, run, cells, 0)
            } else if let Some(Pending { run, cells, depth }) = reach.take_pending() {
                (Key::Precedent(run), run, cells, depth)
            } else {
                break;
            };
            let links = graph.links(&graph.runs[run]);
            if depth >= self.depth || reach.reached.len() > MOST_NODES {
                self.complete &= links.cells.is_empty();
                continue;
            }
            links
                .books
                .iter()
                .for_each(|book| self.edge(Key::Book(book.clone()), key.clone()));
            let spelled_out = links
                .cells
                .iter()
                .map(|link| (link.sheet, swept(link.area, cells)));
            let learned = graph.learned.read_by(RunCells { run, cells });
            for (place, (sheet, range)) in spelled_out.chain(learned).enumerate() {
                if inputs.len() > MOST_EDGES {
                    self.complete = false;
                    break;
                }
                let mut computed = 0;
                for RunCells { run: source, cells } in
                    graph.sources(sheet, range).take(reach.budget)
                {
                    computed += graph
                        .results(&graph.runs[source], cells)
                        .intersection(range)
                        .map_or(0, Range::cell_count);
                    reach.visit(source, cells, depth + 1);
                    self.edge(Key::Precedent(source), key.clone());
                }
                if computed < range.cell_count() {
                    let input = inputs
                        .entry((key.clone(), place, sheet))
                        .or_insert((sheet, range));
                    input.1 = input.1.union(range);
                }
            }
        }
        for ((key, ..), (sheet, range)) in inputs {
            self.edge(Key::Input(sheet, range), key);
        }
        self.keep(&reach, Key::Precedent);
    }

    fn dependents(&mut self, (sheet, range): (usize, Range)) {
        let (graph, mut reach) = (self.graph, Reach::new(self.graph, MOST_STEPS));
        let fill = graph.snapshot.sheets[sheet].cells.fill_from(range.first);
        let mut next = Some((
            Key::Start,
            sheet,
            fill.map_or(range, |fill| fill.range.union(range)),
            0,
        ));
        while let Some((key, sheet, cells, depth)) = next {
            for RunCells { run, cells: hosts } in graph.dependents(sheet, cells) {
                if depth >= self.depth || reach.reached.len() > MOST_NODES {
                    self.complete = false;
                    break;
                }
                reach.visit(run, hosts, depth + 1);
                self.edge(key.clone(), Key::Dependent(run));
            }
            next = reach.take_pending().map(|Pending { run, cells, depth }| {
                (
                    Key::Dependent(run),
                    graph.runs[run].sheet,
                    graph.results(&graph.runs[run], cells),
                    depth,
                )
            });
        }
        self.keep(&reach, Key::Dependent);
    }

    fn finish(self, start: Option<(usize, Range)>) -> Trace {
        let (graph, snapshot) = (self.graph, self.graph.snapshot);
        let ends = self
            .edges
            .iter()
            .flat_map(|(from, to)| [from, to])
            .chain(self.bounds.keys());
        let keys: BTreeSet<&Key> = ends.chain(start.map(|_| &Key::Start)).collect();
        let ids: BTreeMap<&Key, usize> = keys.into_iter().zip(0..).collect();
        let place = |key: &Key| match key {
            Key::Start => start,
            Key::Input(sheet, range) => Some((*sheet, *range)),
            Key::Book(_) => None,
            _ => self
                .bounds
                .get(key)
                .map(|&(run, cells)| (graph.runs[run].sheet, cells)),
        };
        let captions = Captions::new(snapshot);
        let node = |(&key, &id): (&&Key, &usize)| {
            let spot = place(key).map(|(sheet, range)| Spot::new(snapshot, sheet, range));
            let first = place(key)
                .filter(|_| !matches!(key, Key::Input(..)))
                .and_then(|(sheet, range)| {
                    Some((
                        sheet,
                        range.first,
                        snapshot.sheets[sheet].cells.get(range.first)?.formula?,
                    ))
                });
            let links = first
                .map(|(sheet, _, id)| graph.links_of(sheet, id).clone())
                .unwrap_or_default();
            let (kind, address) = match (key, &spot) {
                (Key::Book(book), _) => (NodeKind::External, book.clone()),
                (_, spot) => (
                    if first.is_some() {
                        NodeKind::Formula
                    } else {
                        NodeKind::Input
                    },
                    spot.iter().map(Spot::to_string).collect(),
                ),
            };
            Node {
                id,
                kind,
                address,
                spot,
                label: place(key).and_then(|(sheet, range)| captions.label(sheet, range)),
                formula: first
                    .map(|(sheet, at, id)| snapshot.sheets[sheet].cells.formula(id).text(at)),
                value: place(key)
                    .filter(|(_, range)| range.cell_count() == 1)
                    .and_then(|(sheet, range)| captions.value(sheet, range.first)),
                names: links.names,
                unresolved: links.unresolved,
            }
        };
        let covered: Vec<(usize, Range)> =
            self.bounds.keys().filter_map(place).chain(start).collect();
        let cycles = xldiff_calc::cycles(graph).into_iter().filter(|cycle| {
            covered
                .iter()
                .any(|&(sheet, range)| sheet == cycle[0].0 && range.contains(cycle[0].1))
        });
        let unresolved = graph
            .runs
            .iter()
            .filter(|run| !graph.links(run).unresolved.is_empty())
            .take(MOST_UNRESOLVED);
        Trace {
            schema_version: xldiff_snapshot::SCHEMA_VERSION,
            start: start.map(|_| 0),
            nodes: ids.iter().map(node).collect(),
            edges: self
                .edges
                .iter()
                .map(|(from, to)| (ids[from], ids[to]))
                .collect(),
            unresolved: unresolved
                .map(|run| Unresolved {
                    spot: Spot::new(snapshot, run.sheet, run.range),
                    reasons: graph.links(run).unresolved.clone(),
                })
                .collect(),
            cycles: cycles
                .map(|cycle| {
                    cycle
                        .into_iter()
                        .map(|(sheet, at)| Spot::new(snapshot, sheet, at))
                        .collect()
                })
                .collect(),
            complete: self.complete,
            warnings: snapshot.warnings.clone(),
        }
    }
}
