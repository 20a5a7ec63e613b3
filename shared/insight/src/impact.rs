//! Adds to each edit of a diff what it feeds.

use std::cell::OnceCell;
use std::collections::HashMap;

use xldiff_diff::{
    Action, Alignment, Category, Change, Diff, Edit, Impact, Options, Output, Place,
};
use xldiff_formula::Range;
use xldiff_graph::{Graph, Reach};
use xldiff_snapshot::{Snapshot, Value};

use crate::place::Captions;

const MAX_OUTPUTS: usize = 5;
/// All edits together may take this many steps, and one more for each cell of the workbook.
const STEPS: usize = 1_000_000;

/// The diff, with each edit's impact unless the options say not to.
pub fn compare(old: &Snapshot, new: &Snapshot, options: &Options) -> Diff {
    let mut diff = xldiff_diff::compare(old, new, options);
    if options.impact {
        add_impact(&mut diff, old, new);
    }
    diff
}

fn can_feed(change: &Change) -> bool {
    match change.category() {
        Category::Formula | Category::ValueHardcoded => true,
        Category::Name => change.action() == Action::Modified,
        Category::Sheet => change.action() == Action::Removed,
        Category::Row | Category::Column => {
            matches!(change.action(), Action::Added | Action::Removed)
        }
        _ => change.action() == Action::Refreshed,
    }
}

fn add_impact(diff: &mut Diff, old: &Snapshot, new: &Snapshot) {
    let mut edits = diff.edits();
    edits.retain(|edit| can_feed(edit.first));
    edits.sort_by_key(|edit| edit.flags.is_empty());
    let mut tracer = Tracer::new(&diff.alignment, [old, new]);
    let traced = edits
        .iter()
        .map_while(|edit| Some((edit.index, tracer.impact(edit)?)));
    let (impacts, count): (Vec<_>, _) = (traced.collect(), edits.len());
    if impacts.len() < count {
        diff.warnings.push(format!(
            "impact was worked out for {} of {count} edits; the rest would take too long",
            impacts.len()
        ));
    }
    for (index, impact) in impacts {
        diff.changes[index].impact = Some(Box::new(impact));
    }
}

/// Each array has the old side, then the new.
struct Tracer<'a> {
    alignment: &'a Alignment,
    snapshots: [&'a Snapshot; 2],
    /// With the number of formulas that each cannot resolve.
    graphs: [OnceCell<(Graph<'a>, usize)>; 2],
    captions: [Captions<'a>; 2],
    /// By the name that entries have for it.
    sheets: HashMap<&'a str, [Option<usize>; 2]>,
    budget: usize,
}

impl<'a> Tracer<'a> {
    fn new(alignment: &'a Alignment, snapshots @ [old, new]: [&'a Snapshot; 2]) -> Self {
        let olds = old
            .sheets
            .iter()
            .enumerate()
            .map(|(i, sheet)| (&*sheet.name, [Some(i), None]));
        let news = new.sheets.iter().enumerate().map(|(j, sheet)| {
            (
                &*sheet.name,
                [alignment.of_new(j).map(|pair| pair.old), Some(j)],
            )
        });
        let cells: usize = new.sheets.iter().map(|sheet| sheet.cells.len()).sum();
        Self {
            alignment,
            snapshots,
            graphs: Default::default(),
            captions: snapshots.map(Captions::new),
            sheets: olds.chain(news).collect(),
            budget: STEPS + cells,
        }
    }

    /// `None` once the budget is spent.
    fn impact(&mut self, edit: &Edit<'_>) -> Option<Impact> {
        if self.budget == 0 {
            return None;
        }
        let ([old, new], first) = (self.snapshots, edit.first);
        // What a deleted line or sheet fed, only the old workbook knows.
        let is_old = first.action() == Action::Removed && first.operation.cell_edit().is_none();
        let side = usize::from(!is_old);
        let (graph, unresolved) = self.graphs[side].get_or_init(|| {
            let graph = Graph::new(self.snapshots[side]);
            let unresolved = graph.unresolved_count();
            (graph, unresolved)
        });
        let sheet = first.sheet_name().and_then(|name| {
            self.sheets.get(name)?[side].or_else(|| self.snapshots[side].sheet_index(name))
        });
        let mut reach = Reach::new(graph, self.budget);
        for change in edit.changes() {
            seed(&mut reach, graph, change, sheet);
        }
        reach.spread();

        let own = first
            .place()
            .filter(|_| first.operation.cell_edit().is_none() && !is_old)
            .zip(sheet);
        let is_own =
            |(sheet, at): Place| own.is_some_and(|own| own.1 == sheet && own.0.contains(at));
        let (mut cells, mut outputs) = (0, Vec::new());
        for place in reach.cells().filter(|&place| !is_own(place)) {
            let both = match is_old {
                true => [Some(place), self.alignment.forward(place)],
                false => [self.alignment.backward(place), Some(place)],
            };
            cells += usize::from(both[1].is_some());
            if both[1].is_some() && graph.is_final(place.0, place.1) {
                outputs.push((result(old, both[0]) != result(new, both[1]), both));
            }
        }
        self.budget = reach.budget.saturating_sub(cells / 2);
        Some(Impact {
            cells,
            output_count: outputs.len(),
            outputs: most_important(outputs, new, &self.captions),
            unresolved: *unresolved,
            complete: reach.is_complete(),
        })
    }
}

fn seed(reach: &mut Reach<'_>, graph: &Graph<'_>, change: &Change, sheet: Option<usize>) {
    if let (Category::Name, Some(name)) = (change.category(), change.operation.name()) {
        let users = graph
            .runs
            .iter()
            .enumerate()
            .filter(|(_, run)| graph.links(run).names.contains(&*name));
        users.for_each(|(number, run)| reach.visit(number, run.range, 1));
        reach.budget = reach.budget.saturating_sub(graph.runs.len() / 8);
    } else if let Some(sheet) = sheet {
        let cells = &graph.snapshot.sheets[sheet].cells;
        let range = match change.cell() {
            Some(at) => Some(cells.fill_from(at).map_or(at.into(), |fill| fill.range)),
            // Of whole lines, only the cells that hold something feed anything.
            None => cells
                .within(change.place().unwrap_or(Range::SHEET))
                .map(|cell| cell.at.into())
                .reduce(Range::union),
        };
        range
            .into_iter()
            .for_each(|range| reach.feed(sheet, range, 1));
    }
}

fn result(snapshot: &Snapshot, place: Option<Place>) -> Option<Value<&str>> {
    let (sheet, at) = place?;
    Some(snapshot.sheets[sheet].cells.get(at)?.value.plain())
}

/// Changed results first, then labelled ones, then the later in the workbook; one to a row.
fn most_important(
    mut outputs: Vec<(bool, [Option<Place>; 2])>,
    new: &Snapshot,
    [before, after]: &[Captions<'_>; 2],
) -> Vec<Output> {
    const CONSIDERED: usize = 8 * MAX_OUTPUTS;
    outputs.sort_by_key(|&(changed, both)| std::cmp::Reverse((changed, both[1])));
    outputs.dedup_by_key(|(_, both)| both[1].map(|(sheet, at)| (sheet, at.row)));
    let mut shown: Vec<(bool, Output)> = (outputs.into_iter().take(CONSIDERED))
        .filter_map(|(changed, [from, to])| {
            let (sheet, cell) = to?;
            let output = Output {
                sheet: new.sheets[sheet].name.clone(),
                cell,
                label: after.label(sheet, cell.into()),
                old: from.and_then(|(sheet, at)| before.value(sheet, at)),
                new: after.value(sheet, cell),
            };
            Some((changed, output))
        })
        .collect();
    shown.sort_by_key(|(changed, output)| (!changed, output.label.is_none()));
    shown
        .into_iter()
        .take(MAX_OUTPUTS)
        .map(|(_, output)| output)
        .collect()
}
