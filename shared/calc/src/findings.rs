//! What a calculation can tell others about a workbook: its missing results, its real cycles, and what
//! `INDIRECT` and `OFFSET` read.

use std::borrow::Cow;

use foldhash::HashSet;
use xldiff_formula::{Expr, Formula};
use xldiff_graph::{Graph, Learned, Place, Run, SeenRead};
use xldiff_snapshot::{Cell, Snapshot, Value};

use crate::scalar::NAME;
use crate::{Model, Scalar, Status};

fn lacks_result(cell: &Cell<'_>) -> bool {
    cell.formula.is_some() && cell.value == Value::Empty
}

/// The workbook with the results that a script left out, as far as they are sure. A formula that
/// cannot be parsed gets `#NAME?`, and so does one that calls a function which does not exist, unless
/// the `earlier` version called that too: an add-in may supply it.
pub fn with_missing_results<'s>(
    snapshot: &'s Snapshot,
    earlier: Option<&Snapshot>,
) -> Cow<'s, Snapshot> {
    let mut sheets = snapshot.sheets.iter().map(|sheet| &sheet.cells);
    if !sheets.any(|cells| !cells.formulas().is_empty() && cells.iter().any(|it| lacks_result(&it)))
    {
        return Cow::Borrowed(snapshot);
    }
    let formulas = earlier
        .iter()
        .flat_map(|it| &it.sheets)
        .flat_map(|it| it.cells.formulas());
    let known: HashSet<String> = formulas.flat_map(foreign_calls).collect();
    let graph = Graph::new(snapshot);
    let model = Model::new(&graph);
    let scenario = model.trusting(&[]);
    let mut filled = snapshot.clone();
    for (index, sheet) in snapshot.sheets.iter().enumerate() {
        let mut results = Vec::new();
        for cell in sheet.cells.iter().filter(lacks_result) {
            let outcome = scenario.outcome((index, cell.at));
            let is_misspelled = |formula: &Formula| match outcome.status {
                Status::NotCalculated => formula.tree().is_err() && *formula != Formula::default(),
                _ => {
                    outcome.value == Some(Scalar::Error(NAME))
                        && foreign_calls(formula).iter().any(|it| !known.contains(it))
                }
            };
            if outcome.status <= Status::Calculated {
                let range = sheet
                    .cells
                    .fill_from(cell.at)
                    .map_or(cell.at.into(), |it| it.range);
                let value = |at| Some((at, scenario.outcome((index, at)).value?));
                results.extend(range.cells().filter_map(value));
            } else if cell
                .formula
                .is_some_and(|id| is_misspelled(sheet.cells.formula(id)))
            {
                results.push((cell.at, Scalar::Error(NAME)));
            }
        }
        results.sort_by_key(|(at, _)| *at);
        let results = results.iter().map(|(at, value)| (*at, value.to_value()));
        filled.sheets[index].cells.set_results(results.collect());
    }
    Cow::Owned(filled)
}

/// The names, in capitals, that a formula calls and that are not Excel's functions.
fn foreign_calls(formula: &Formula) -> Vec<String> {
    let mut names = Vec::new();
    if let Ok(tree) = formula.tree() {
        tree.walk(&mut |expr| {
            if let Expr::Apply { callee, .. } = expr
                && let Expr::Name { name, .. } = **callee
            {
                names.push(name.to_uppercase());
            }
        });
    }
    names
}

/// Gives a graph that also knows what `INDIRECT` and `OFFSET` read when the workbook was saved.
pub fn learned_graph(mut graph: Graph<'_>) -> Graph<'_> {
    /// Learning may take this many steps, and some more for each formula that it has to calculate.
    const STEPS: u64 = 20_000_000;
    const STEPS_PER_FORMULA: u64 = 1000;
    let snapshot = graph.snapshot;
    let is_wanted =
        |run: &Run| graph.links(run).is_open_ended || !graph.links(run).unresolved.is_empty();
    let count: u64 = graph
        .runs
        .iter()
        .filter(|it| is_wanted(it))
        .map(|it| it.range.cell_count())
        .sum();
    if count == 0 {
        return graph;
    }
    let (mut reads, mut whole_runs) = (Vec::new(), Vec::new());
    {
        let model = Model::new(&graph);
        model.set_budget(STEPS + STEPS_PER_FORMULA * count);
        let scenario = model.trusting(&[]);
        for (number, run) in graph.runs.iter().enumerate().filter(|it| is_wanted(it.1)) {
            let links = graph.links(run);
            // A name that is not defined gives `#NAME?`, and reads nothing.
            let mut is_whole = !links.is_opaque;
            for host in run
                .range
                .cells()
                .take_while(|_| links.computes_places || links.is_open_ended)
            {
                let seen = scenario.view().computed_places((run.sheet, host));
                is_whole &= seen.is_some();
                let own = seen
                    .into_iter()
                    .flatten()
                    .filter(|it| it.sheet < snapshot.sheets.len());
                reads.extend(own.map(|it| SeenRead {
                    run: number,
                    host,
                    sheet: it.sheet,
                    range: it.range,
                }));
            }
            whole_runs.extend(is_whole.then_some(number));
        }
    }
    graph.learned = Learned::new(reads, whole_runs);
    graph
}

/// The circular references, each as its cells. One is left out if a calculation shows that it is
/// never followed, as through a branch that is not taken, or a cell that `SUMIF` passes over.
pub fn cycles(graph: &Graph<'_>) -> Vec<Vec<Place>> {
    let mut cycles = graph.cycles();
    if cycles.is_empty() {
        return cycles;
    }
    let model = Model::new(graph);
    let scenario = model.what_if(&[]);
    let is_unknown = |place: &&Place| scenario.outcome(**place).status == Status::NotCalculated;
    let mut unknown: HashSet<Place> = cycles
        .iter()
        .flatten()
        .filter(is_unknown)
        .copied()
        .collect();
    let real = scenario.view().cycles();
    let in_real: HashSet<Place> = real.iter().flatten().copied().collect();
    unknown.retain(|place| !in_real.contains(place));
    cycles.retain(|cycle| {
        cycle.iter().all(|it| in_real.contains(it)) || cycle.iter().any(|it| unknown.contains(it))
    });
    // The graph names one of the cycles through a cell, which need not be the one that is followed.
    let named: HashSet<Place> = cycles.iter().flatten().copied().collect();
    cycles.extend(
        real.into_iter()
            .filter(|cycle| !cycle.iter().any(|it| named.contains(it))),
    );
    cycles.sort_unstable();
    cycles
}
