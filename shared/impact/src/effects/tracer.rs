//! Follows each edit through the graph, to what it feeds.

use std::collections::BTreeMap;

use foldhash::HashSet;
use xldiff_diff::{Action, Category, Change, Edit, Impact, Operation, Output, Place};
use xldiff_formula::Range;
use xldiff_graph::{Graph, Reach};

use super::moved::Moved;
use super::versions::Versions;

const MAX_OUTPUTS: usize = 5;
/// All edits together may take this many steps, and one more for each cell of the workbook.
pub(super) const STEPS: usize = 1_000_000;

pub(super) struct Traced {
    /// The index of the edit's first change.
    pub change: usize,
    pub impact: Impact,
    /// The new errors that begin in what it feeds, and the failed checks there.
    pub errors: Vec<Place>,
    pub checks: Vec<Place>,
    /// The key outputs that it feeds.
    pub outputs: Vec<Place>,
}

impl Traced {
    fn is_idle(&self) -> bool {
        let lists = [&self.errors, &self.checks, &self.outputs];
        self.impact.cells == 0 && self.impact.complete && lists.iter().all(|it| it.is_empty())
    }
}

#[derive(Default)]
pub(super) struct Traces {
    pub feeding: Vec<Traced>,
    /// The first changes of the edits that feed nothing, of which there may be millions. They are kept
    /// by the one thing in which their impacts differ: how many formulas cannot be resolved.
    pub idle: BTreeMap<usize, Vec<u32>>,
    /// How many were left when the budget was spent.
    pub untraced: usize,
}

pub(super) fn can_feed(change: &Change) -> bool {
    match change.operation {
        Operation::SetCell(_) | Operation::Refresh(_) => true,
        Operation::AddSheet { .. } | Operation::RemoveSheet { .. } => true,
        Operation::ReplaceObject(_) => {
            change.category() == Category::Name && change.action() == Action::Modified
        }
        _ => {
            change.operation.lines().is_some()
                && matches!(change.action(), Action::Added | Action::Removed)
        }
    }
}

pub(super) struct Tracer<'a> {
    versions: &'a Versions<'a>,
    errors: HashSet<Place>,
    checks: HashSet<Place>,
    outputs: HashSet<Place>,
    /// For the old graph and the new, how many formulas it cannot resolve.
    unresolved: [Option<usize>; 2],
    budget: usize,
}

/// A formula cell that feeds nothing further.
struct Final {
    has_moved: bool,
    place: Place,
}

impl<'a> Tracer<'a> {
    pub fn new(versions: &'a Versions<'a>, moved: &Moved, outputs: &[Place]) -> Self {
        let cells: usize = versions
            .new
            .snapshot
            .sheets
            .iter()
            .map(|sheet| sheet.cells.len())
            .sum();
        Self {
            versions,
            errors: moved.errors[..moved.error_origins]
                .iter()
                .copied()
                .collect(),
            checks: moved.failed_checks.iter().copied().collect(),
            outputs: outputs.iter().copied().collect(),
            unresolved: [None; 2],
            budget: STEPS + cells,
        }
    }

    /// The flagged edits go first.
    pub fn all<'e, E: Iterator<Item = Edit<'e>>>(mut self, edits: impl Fn() -> E) -> Traces {
        // An added sheet is traced only for the errors in it.
        let traces_new_sheets = !self.errors.is_empty();
        let is_wanted = |edit: &Edit<'_>| match edit.first.operation {
            Operation::AddSheet { .. } => traces_new_sheets,
            _ => can_feed(edit.first),
        };
        let flagged = edits().filter(|edit| !edit.flags.is_empty());
        let others = edits().filter(|edit| edit.flags.is_empty());
        let mut traces = Traces::default();
        for edit in flagged.chain(others).filter(is_wanted) {
            match self.trace(&edit) {
                None => traces.untraced += 1,
                Some(traced) if traced.is_idle() => {
                    let same = traces.idle.entry(traced.impact.unresolved).or_default();
                    same.push(traced.change as u32);
                }
                Some(traced) => traces.feeding.push(traced),
            }
        }
        traces
    }

    /// `None` once the budget is spent.
    fn trace(&mut self, edit: &Edit<'_>) -> Option<Traced> {
        if self.budget == 0 {
            return None;
        }
        let (versions, first) = (self.versions, edit.first);
        let is_cell = first.operation.cell_edit().is_some();
        // What a deleted line or sheet fed, only the old workbook knows.
        let is_old = first.action() == Action::Removed && !is_cell;
        let graph = if is_old {
            versions.old.graph()
        } else {
            versions.new.graph()
        };
        let sheet = first
            .operation
            .sheet()
            .and_then(|sheet| if is_old { sheet.old } else { sheet.new });
        let mut reach = Reach::new(graph, self.budget);
        edit.changes()
            .for_each(|change| seed(&mut reach, graph, change, sheet));
        reach.spread();

        let own = first.place().filter(|_| !is_cell && !is_old).zip(sheet);
        let is_own =
            |(sheet, at): Place| own.is_some_and(|(range, on)| on == sheet && range.contains(at));
        let (mut cells, mut finals, mut touched) = (0, Vec::new(), Vec::new());
        let is_watched = |place: &Place| {
            [&self.errors, &self.checks, &self.outputs]
                .iter()
                .any(|set| set.contains(place))
        };
        for place in reach.cells().filter(|&place| !is_own(place)) {
            let Some(now) = (if is_old {
                versions.alignment.forward(place)
            } else {
                Some(place)
            }) else {
                continue;
            };
            cells += 1;
            touched.extend(is_watched(&now).then_some(now));
            if graph.is_final(place.0, place.1) {
                let before = versions.old.value(versions.alignment.backward(now));
                finals.push(Final {
                    has_moved: before != versions.new.value(Some(now)),
                    place: now,
                });
            }
        }
        let edited = edit
            .operations()
            .filter_map(|operation| operation.cell_edit()?.new_place());
        let edited = HashSet::from_iter(edited.filter(is_watched));
        touched.extend(&edited);
        touched.sort_unstable();
        touched.dedup();
        self.budget = reach.budget.saturating_sub(cells / 2);
        let among = |alarms: &HashSet<Place>| -> Vec<Place> {
            touched
                .iter()
                .copied()
                .filter(|place| alarms.contains(place))
                .collect()
        };
        // Only a deletion, or an edit of the formula itself, can have put `#REF!` into it.
        let mut errors = among(&self.errors);
        errors.retain(|place| is_old || edited.contains(place) || !versions.became_broken(*place));
        Some(Traced {
            change: edit.index,
            errors,
            checks: among(&self.checks),
            outputs: among(&self.outputs),
            impact: Impact {
                cells,
                output_count: finals.len(),
                outputs: most_important(finals, versions),
                unresolved: *self.unresolved[usize::from(!is_old)]
                    .get_or_insert_with(|| graph.unresolved_count()),
                complete: reach.is_complete(),
            },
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

/// Moved results first, then labelled ones, then the later in the workbook; one to a row.
fn most_important(mut finals: Vec<Final>, versions: &Versions<'_>) -> Vec<Output> {
    const CONSIDERED: usize = 8 * MAX_OUTPUTS;
    finals.sort_by_key(|it| std::cmp::Reverse((it.has_moved, it.place)));
    finals.dedup_by_key(|it| (it.place.0, it.place.1.row));
    let considered = finals.into_iter().take(CONSIDERED);
    let mut outputs =
        Vec::from_iter(considered.map(|it| (it.has_moved, versions.output(it.place))));
    outputs.sort_by_key(|(has_moved, output)| (!has_moved, output.label.is_none()));
    outputs
        .into_iter()
        .take(MAX_OUTPUTS)
        .map(|(_, output)| output)
        .collect()
}
