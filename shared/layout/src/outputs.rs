//! Chooses a model's key outputs as a modeller would: by how much of the model feeds them, by who
//! looks at them (charts, what-if tables, names), by how they are set off, and by what they are called.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use xldiff_formula::{Axis, CellRef, Expr, Range};
use xldiff_graph::{Graph, Place, Run, Sheets, swept};
use xldiff_snapshot::{FieldValue, FillKind, Kind, Value, folded};

use crate::headings::headings;
use crate::place::Captions;
use crate::truth::stored_value;
use crate::words::{BOTTOM_LINES, FIGURES, RESULTS, TOTALS, Terms, VALUATIONS, WORKINGS};

/// A label earns the points of the first of these that it has a word of.
const POINTS_FOR_WORDS: [(Terms, i32); 5] = [
    (WORKINGS, -60),
    (VALUATIONS, 60),
    (BOTTOM_LINES, 45),
    (FIGURES, 25),
    (TOTALS, 12),
];

/// Each of bold type and a line above or below, as a statement's totals have.
const POINTS_FOR_EMPHASIS: i32 = 8;
/// A formula that repeats another cell far away puts it on show.
const POINTS_FOR_BEING_SHOWN: i32 = 8;
/// Rows that are all calculated alike are the items of a list, and none of them is its result.
const POINTS_FOR_LIST_ITEM: i32 = -25;
/// A margin or a rate of growth is about an output, and is seldom one.
const POINTS_FOR_RATIO: i32 = -15;
const POINTS_FOR_RESULTS_HEADING: i32 = 25;
const POINTS_FOR_WHAT_IF_TABLE: i32 = 50;
const POINTS_FOR_SUMMARY_SHEET: i32 = 20;
const POINTS_FOR_NAME: i32 = 15;
const POINTS_FOR_CHART: i32 = 10;
const POINTS_FOR_NO_READERS: i32 = 10;
/// A figure that stands alone says more than one period of a series.
const POINTS_FOR_STANDING_ALONE: i32 = 10;
const POINTS_FOR_NO_LABEL: i32 = -30;
/// A result of zero is mostly a check, or a line that is not in use.
const POINTS_FOR_ZERO: i32 = -25;
const POINTS_FOR_HIDING: i32 = -40;
/// The candidate that the most formulas feed gets these. The others get their share.
const POINTS_FOR_FEEDERS: usize = 45;

const ROUNDING_NOISE: f64 = 1e-6;
/// A taller run, or one with no labels, is a column of data, of which only the last row can be an output.
const TALLEST_STATEMENT: u32 = 40;
/// Bounds on the work for a very large model.
const MOST_CANDIDATES: usize = 20_000;
const MOST_WEIGHED: usize = 100;
const MOST_RUNS_FOLLOWED: usize = 5000;
const LONGEST_CHAIN_OF_COPIES: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct KeyOutput {
    pub sheet: usize,
    pub cell: CellRef,
    /// `Net income · 2026`, or else its defined name.
    pub label: Option<String>,
}

struct Candidate {
    output: KeyOutput,
    row_label: Option<String>,
    points: i32,
    /// It is one row of many alike, with a label that says nothing of an output.
    is_mere_item: bool,
}

/// Gives up to `count` cells, the most important first. Of a series it takes the last cell.
pub fn key_outputs(graph: &Graph<'_>, count: usize) -> Vec<KeyOutput> {
    let judge = Judge::new(graph);
    // Outputs tend to come last, so a workbook with too many candidates loses its first.
    let cells = graph.runs.iter().rev().flat_map(|run| judge.row_ends(run));
    let mut candidates = Vec::from_iter(
        cells
            .take(MOST_CANDIDATES)
            .map(|place| judge.candidate(place)),
    );
    candidates.sort_by_key(|candidate| Reverse(candidate.points));
    candidates.truncate(MOST_WEIGHED.max(count));

    let feeders = Vec::from_iter(candidates.iter().map(|it| feeders(graph, &it.output)));
    let most_feeders = feeders.iter().copied().max().unwrap_or(0).max(1);
    for (candidate, feeders) in candidates.iter_mut().zip(feeders) {
        candidate.points += (POINTS_FOR_FEEDERS * feeders / most_feeders) as i32;
    }
    candidates.sort_by_key(|candidate| Reverse(candidate.points));

    // One figure often stands in several places, and what scores under half the best is filler.
    let least_points = candidates.first().map_or(0, |best| best.points / 2).max(0);
    let (mut labels, mut originals) = (HashSet::default(), HashSet::default());
    let mut has_item = false;
    candidates.retain(
        |Candidate {
             output,
             row_label,
             points,
             is_mere_item,
         }| {
            *points >= least_points
                && !(*is_mere_item && std::mem::replace(&mut has_item, true))
                && originals.insert(original(graph, (output.sheet, output.cell)))
                && row_label
                    .as_ref()
                    .or(output.label.as_ref())
                    .is_none_or(|label| labels.insert(folded(label)))
        },
    );
    candidates
        .into_iter()
        .take(count)
        .map(|it| it.output)
        .collect()
}

struct Judge<'g> {
    graph: &'g Graph<'g>,
    captions: Captions<'g>,
    names: HashMap<Place, &'g str>,
    charted: Vec<(usize, Range)>,
    /// The cells whose values what-if tables tabulate.
    tabulated: HashSet<Place>,
}

impl<'g> Judge<'g> {
    fn new(graph: &'g Graph<'g>) -> Self {
        let snapshot = graph.snapshot;
        let fields = snapshot
            .objects_of(Kind::Chart)
            .flat_map(|(_, chart)| chart.fields.iter());
        let charted = fields.flat_map(|field| match &field.value {
            FieldValue::Formula(formula) => ranges_in(graph, formula),
            FieldValue::Text(_) => Vec::new(),
        });
        Self {
            graph,
            captions: Captions::new(snapshot),
            names: named_cells(graph),
            charted: charted.take(MOST_RUNS_FOLLOWED).collect(),
            tabulated: tabulated(graph),
        }
    }

    /// The cells of a run that end a row of formulas, and may hold a number.
    fn row_ends(&self, run: &Run) -> impl Iterator<Item = Place> {
        let Run { sheet, range, .. } = *run;
        let cells = &self.graph.snapshot.sheets[sheet].cells;
        let has_labels = || self.captions.labels(sheet).row(range.last).is_some();
        let height = range.extent(Axis::Row);
        let first_row = match height == 1 || height > TALLEST_STATEMENT || !has_labels() {
            true => range.last.row,
            false => range.first.row,
        };
        let is_calculated = !self.graph.links(run).cells.is_empty();
        let ends = (first_row..=range.last.row).rev();
        let ends = ends.map(move |row| CellRef::new(row, range.last.col));
        ends.filter(move |&at| {
            let is_number = cells
                .get(at)
                .is_some_and(|cell| matches!(cell.value, Value::Number(_) | Value::Empty))
                && !matches!(
                    stored_value(self.graph.snapshot, (sheet, at)),
                    Some(Value::Boolean(_))
                );
            let next = at.offset(0, 1).and_then(|next| cells.get(next));
            let goes_on =
                next.is_some_and(|next| next.formula.is_some() && next.value.text().is_none());
            let is_table = cells
                .fill_from(at)
                .is_some_and(|it| it.kind == FillKind::DataTable);
            is_calculated && is_number && !is_table && (!goes_on || self.is_marked((sheet, at)))
        })
        .map(move |at| (sheet, at))
    }

    fn is_marked(&self, place: Place) -> bool {
        self.names.contains_key(&place) || self.tabulated.contains(&place)
    }

    fn candidate(&self, (index, at): Place) -> Candidate {
        let sheet = &self.graph.snapshot.sheets[index];
        let name = self.names.get(&(index, at)).map(|name| name.to_string());
        let row_label = self.captions.labels(index).row(at);
        let label = self.captions.label(index, at.into());
        let said = row_label.as_ref().or(name.as_ref()).or(label.as_ref());
        let left = at.offset(0, -1).and_then(|left| sheet.cells.get(left));
        let number = sheet.cells.get(at).and_then(|cell| cell.value.number());
        let format = self.graph.snapshot.format(sheet.formats.at(at));
        let is_ruled = format.border.0.iter().any(|it| it.style == "double")
            || (1..=2).contains(&format.border.0.len());
        let formula = sheet.cells.get(at).and_then(|cell| cell.formula);
        let is_alike = |rows| {
            at.offset(rows, 0)
                .and_then(|it| sheet.cells.get(it))
                .is_some_and(|it| it.formula == formula)
        };
        let is_item = [[-1, -2], [-1, 1], [1, 2]]
            .iter()
            .any(|it| it.iter().all(|&rows| is_alike(rows)));
        let (source, _) = original(self.graph, (index, at));
        let signs = [
            (
                POINTS_FOR_WHAT_IF_TABLE,
                self.tabulated.contains(&(index, at)),
            ),
            (POINTS_FOR_SUMMARY_SHEET, RESULTS.are_in(&sheet.name)),
            (POINTS_FOR_NAME, name.is_some()),
            (POINTS_FOR_EMPHASIS, format.font.bold),
            (POINTS_FOR_EMPHASIS, is_ruled),
            (POINTS_FOR_BEING_SHOWN, source != index),
            (
                POINTS_FOR_LIST_ITEM,
                is_item && said.is_none_or(|it| points_for_label(it) <= 0),
            ),
            (
                POINTS_FOR_RATIO,
                format.number.contains('%') && !said.is_some_and(|it| VALUATIONS.are_in(it)),
            ),
            (
                POINTS_FOR_RESULTS_HEADING,
                headings(sheet, at).any(|it| RESULTS.are_in(it)),
            ),
            (
                POINTS_FOR_CHART,
                self.charted
                    .iter()
                    .any(|it| it.0 == index && it.1.contains(at)),
            ),
            (POINTS_FOR_NO_READERS, self.graph.is_final(index, at)),
            (
                POINTS_FOR_STANDING_ALONE,
                left.is_none_or(|left| left.value.text().is_some()),
            ),
            (POINTS_FOR_NO_LABEL, said.is_none()),
            (
                POINTS_FOR_ZERO,
                number.is_some_and(|it| it.to_f64().abs() < ROUNDING_NOISE),
            ),
            (POINTS_FOR_HIDING, sheet.hides(at)),
        ];
        let points: i32 = signs.iter().filter(|sign| sign.1).map(|sign| sign.0).sum();
        Candidate {
            points: points + said.map_or(0, |said| points_for_label(said)),
            is_mere_item: is_item
                && name.is_none()
                && said.is_none_or(|it| points_for_label(it) <= 0),
            row_label,
            output: KeyOutput {
                sheet: index,
                cell: at,
                label: label.or(name),
            },
        }
    }
}

fn points_for_label(label: &str) -> i32 {
    // `Debt / EBITDA` and `Profit growth` are about an output, and are not it.
    if label.contains(" / ")
        || label.contains("/ ")
        || label.contains('%')
        || label.to_lowercase().contains("growth")
    {
        return 0;
    }
    let fitting = POINTS_FOR_WORDS
        .iter()
        .find(|(terms, _)| terms.are_in(label));
    fitting.map_or(0, |&(_, points)| points)
}

/// Gives each cell that has a defined name to itself, with that name.
pub(crate) fn named_cells<'g>(graph: &Graph<'g>) -> HashMap<Place, &'g str> {
    let mut names = HashMap::default();
    for (_, name) in graph.snapshot.objects_of(Kind::Name) {
        let formula = name.as_name().refers_to;
        if let [(sheet, range)] = ranges_in(graph, formula)[..]
            && range.cell_count() == 1
            && !name.as_name().is_hidden
        {
            names.insert((sheet, range.first), name.name.as_str());
        }
    }
    names
}

/// Gives the ranges of this workbook that a name's or a chart's formula spells out.
fn ranges_in(graph: &Graph<'_>, formula: &str) -> Vec<(usize, Range)> {
    let mut ranges = Vec::new();
    if let Ok(tree) = Expr::parse(formula) {
        tree.walk(&mut |expr| {
            if let Expr::Area { prefix, area } = expr
                && let Sheets::Own(sheets) = graph.definitions.sheets(prefix, 0)
            {
                ranges.extend(sheets.map(|sheet| (sheet, area.range())));
            }
        });
    }
    ranges
}

/// A what-if table's edges copy the outputs that it tabulates.
fn tabulated(graph: &Graph<'_>) -> HashSet<Place> {
    let mut outputs = HashSet::default();
    for (index, sheet) in graph.snapshot.sheets.iter().enumerate() {
        for table in sheet
            .cells
            .fills()
            .iter()
            .filter(|it| it.kind == FillKind::DataTable)
        {
            let Some(corner) = table.range.first.offset(-1, -1) else {
                continue;
            };
            let with_edges = sheet.cells.within(Range::new(corner, table.range.last));
            let edges =
                with_edges.filter(|it| it.formula.is_some() && !table.range.contains(it.at));
            let copies = edges.map(|cell| (index, cell.at));
            outputs.extend(
                copies.filter_map(|copy| Some(original(graph, copy)).filter(|it| *it != copy)),
            );
        }
    }
    outputs
}

/// Gives the cell that a formula such as `=Model!H101` only repeats, or else the cell itself.
fn original(graph: &Graph<'_>, mut place: Place) -> Place {
    let copied_from = |(sheet, at): Place| {
        let cells = &graph.snapshot.sheets[sheet].cells;
        let id = cells.get(at)?.formula?;
        let is_copy = cells
            .formula(id)
            .tree()
            .is_ok_and(|tree| tree.bare().is_reference());
        let link = graph
            .links_of(sheet, id)
            .cells
            .iter()
            .next()
            .filter(|_| is_copy)?;
        Some((link.sheet, link.area.placed_at(at).range().first))
    };
    for _ in 0..LONGEST_CHAIN_OF_COPIES {
        match copied_from(place) {
            Some(source) => place = source,
            None => break,
        }
    }
    place
}

/// Counts the runs that feed a cell, directly or not.
fn feeders(graph: &Graph<'_>, output: &KeyOutput) -> usize {
    let mut seen = HashSet::default();
    let mut pending = Vec::from_iter(graph.sources(output.sheet, output.cell.into()));
    let mut steps = 0;
    while let Some(next) = pending.pop().filter(|_| steps < MOST_RUNS_FOLLOWED) {
        for link in graph.links(&graph.runs[next.run]).cells.iter() {
            let sources = graph.sources(link.sheet, swept(link.area, next.cells));
            for source in sources.take(MOST_RUNS_FOLLOWED.saturating_sub(steps)) {
                steps += 1;
                pending.extend(seen.insert(source.run).then_some(source));
            }
        }
    }
    seen.len()
}
