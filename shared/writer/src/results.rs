//! The stored results of formulas. One that an edit may have made wrong is replaced or dropped.

use std::collections::{BTreeMap, BTreeSet};

use xldiff_calc::{Model, Scalar, Status};
use xldiff_diff::{Alignment, Operation, Place};
use xldiff_formula::{Axis, CellRef, Formula, Function, Range, TokenKind, tokenize};
use xldiff_graph::{Graph, Reach};
use xldiff_snapshot::{Cells, FillKind, Kind, Snapshot, Value};

use crate::WriteStep;

/// Functions whose result follows where cells are or which are hidden, and not only their values.
const PLACE_FUNCTIONS: [&str; 12] = [
    "ROW",
    "COLUMN",
    "ROWS",
    "COLUMNS",
    "CELL",
    "SHEET",
    "SHEETS",
    "FORMULATEXT",
    "SUBTOTAL",
    "AGGREGATE",
    "ADDRESS",
    "AREAS",
];

/// A spill that grows may make another grow. Each such step takes one more round.
const MOST_ROUNDS: usize = 8;

/// Fresh results, by their places in the output.
#[derive(Default)]
pub struct Results {
    values: BTreeMap<Place, Scalar>,
    /// Each spill that has grown or shrunk has its new range here, and no values yet.
    resized: Vec<(usize, Range)>,
}

/// Calculates the formulas that have no result. One that `calc` is not sure of stays without.
pub fn calculated(snapshot: &Snapshot) -> Results {
    let graph = Graph::new(snapshot);
    let model = Model::new(&graph);
    let scenario = model.trusting(&[]);
    let mut results = Results::default();
    for (index, sheet) in snapshot.sheets.iter().enumerate() {
        let open = sheet
            .cells
            .iter()
            .filter(|it| it.formula.is_some() && it.value == Value::Empty);
        for cell in open {
            if scenario.outcome((index, cell.at)).status > Status::Calculated {
                continue;
            }
            let fill = sheet.cells.fill_from(cell.at);
            let range = fill.map_or(cell.at.into(), |fill| fill.range);
            if fill.is_some_and(|it| it.kind == FillKind::Spill)
                && let now = scenario.spilled_over((index, cell.at))
                && now != range
            {
                results.resized.push((index, now));
                continue;
            }
            for place in range.cells().map(|at| (index, at)) {
                let value = scenario.outcome(place).value;
                results.values.extend(value.map(|value| (place, value)));
            }
        }
    }
    results
}

/// A program that lacks a newer function stores `#NAME?` for it whatever its inputs are, so no edit
/// makes that result stale.
fn is_unknown_to_its_program(cells: &Cells, at: CellRef) -> bool {
    let failed = cells
        .get(at)
        .filter(|cell| cell.value == Value::Error("#NAME?"));
    let Some(text) = failed.and_then(|cell| Some(cells.formula(cell.formula?).text(at))) else {
        return false;
    };
    let functions = tokenize(&text).filter(|token| token.kind == TokenKind::Function);
    let mut known = functions.filter_map(|token| Function::named(token.text));
    known.any(|function| function.stored_name().starts_with("_xlfn."))
}

/// Brings the results of `intended` up to date. Gives whether any was stale.
pub(crate) fn refresh(
    target: &Snapshot,
    intended: &mut Snapshot,
    steps: &[WriteStep],
    alignment: &Alignment,
    results: &dyn Fn(&Snapshot) -> Results,
) -> bool {
    if intended
        .sheets
        .iter()
        .all(|sheet| sheet.cells.formulas().is_empty())
    {
        return false;
    }
    if steps
        .iter()
        .any(|step| matches!(step.operation, Operation::DropResults { .. }))
    {
        return true;
    }
    let stale = stale_cells(intended, steps, alignment, &[]);
    if stale.is_empty() {
        return false;
    }
    drop_results(intended, &stale);
    let mut fresh = results(intended);
    for _ in 0..MOST_ROUNDS {
        if fresh.resized.is_empty() {
            break;
        }
        // What reads the cells that a spill leaves is stale, and so is what reads those that it takes.
        drop_results(
            intended,
            &stale_cells(intended, &[], alignment, &fresh.resized),
        );
        for &(sheet, range) in &fresh.resized {
            intended.sheets[sheet].cells.resize_spill(range);
        }
        fresh = results(intended);
    }
    let mut fresh = fresh.values;
    for (sheet, range) in disputed(target, intended, alignment, fresh.keys()) {
        let in_rows = (sheet, range.first)..=(sheet, range.last);
        let dropped = fresh.extract_if(in_rows, |(_, at), _| range.contains(*at));
        dropped.for_each(drop);
    }
    for (index, sheet) in intended.sheets.iter_mut().enumerate() {
        let own = fresh.range((index, CellRef::default())..(index + 1, CellRef::default()));
        sheet.cells.set_results(
            own.map(|((_, at), value)| (*at, value.to_value()))
                .collect(),
        );
    }
    true
}

fn drop_results(intended: &mut Snapshot, stale: &BTreeMap<usize, Vec<CellRef>>) {
    for (index, sheet) in intended.sheets.iter_mut().enumerate() {
        let cells = stale.get(&index).into_iter().flatten();
        let mut dropped: Vec<(CellRef, Value<&str>)> = Vec::new();
        for &at in cells.filter(|&&at| !is_unknown_to_its_program(&sheet.cells, at)) {
            let range = sheet
                .cells
                .fill_from(at)
                .map_or(at.into(), |fill| fill.range);
            dropped.extend(
                sheet
                    .cells
                    .within(range)
                    .map(|cell| (cell.at, Value::Empty)),
            );
        }
        dropped.sort_by_key(|(at, _)| *at);
        sheet.cells.set_results(dropped);
    }
}

/// Where `calc` did not get the result that the target stored, it may be wrong again. Gives the ranges
/// that those of `places` fill, and all that they feed.
fn disputed<'a>(
    target: &Snapshot,
    intended: &Snapshot,
    alignment: &Alignment,
    places: impl Iterator<Item = &'a Place>,
) -> Vec<(usize, Range)> {
    let [before, now] = [target, intended].map(Graph::new);
    let model = Model::new(&before);
    let recalculation = model.recalculation();
    let mut reach = Reach::new(&now, usize::MAX);
    for &(sheet, at) in places {
        let old = alignment.backward((sheet, at));
        if old.is_some_and(|old| recalculation.outcome(old).status == Status::Differs) {
            let own = now.sources(sheet, at.into());
            own.for_each(|own| reach.visit(own.run, own.cells, 0));
        }
    }
    reach.spread();
    let filled = |(sheet, at): Place| {
        let fill = intended.sheets[sheet].cells.fill_from(at);
        (sheet, fill.map_or(at.into(), |fill| fill.range))
    };
    reach.cells().map(filled).collect()
}

/// What the steps change, as far as formulas can tell.
#[derive(Default)]
struct Changes {
    cells: Vec<(usize, Range)>,
    /// In lower case: the defined names, tables and other workbooks that mean something else now.
    words: BTreeSet<String>,
    moves_cells: bool,
    /// Cells or sheets are gone, so references may have been cut short or broken.
    deletes: bool,
    changes_all: bool,
}

impl Changes {
    fn note(&mut self, operation: &Operation, sheet: Option<usize>, alignment: &Alignment) {
        use Operation::*;
        let mut add =
            |sheet: Option<usize>, range| self.cells.extend(sheet.map(|sheet| (sheet, range)));
        match operation {
            SetCell(edit) => {
                let filled = edit.old.as_ref().and_then(|it| it.fill()).zip(edit.from);
                if let Some((sheet, range)) =
                    filled.and_then(|(fill, from)| alignment.range(from.0, fill.range))
                {
                    add(Some(sheet), range);
                }
                edit.to.into_iter().for_each(|at| add(sheet, at.into()));
            }
            InsertLines { lines, .. } | SortLines { lines, .. } => add(sheet, lines.range),
            DeleteLines { lines } | MoveLines { lines, .. } => {
                let from = if let MoveLines { from, .. } = operation {
                    *from
                } else {
                    lines.range
                };
                if let Some(pair) = sheet.and_then(|sheet| alignment.of_new(sheet)) {
                    add(sheet, seam(pair.map(lines.axis), lines.axis, from));
                }
                add(sheet.filter(|_| from != lines.range), lines.range);
            }
            SortRange { range, .. } => add(sheet, *range),
            MoveBlock {
                to,
                from,
                from_sheet,
                ..
            } => {
                add(sheet, *to);
                let pair = from_sheet.old.and_then(|old| alignment.of_old(old));
                pair.and_then(|pair| Some((pair.new, pair.range(*from)?)))
                    .into_iter()
                    .for_each(|it| add(Some(it.0), it.1));
            }
            AddSheet { .. } => add(sheet, Range::SHEET),
            SetCalendar { .. } => self.changes_all = true,
            _ => {}
        }
        let object = operation.object_edit().map(|edit| edit.object());
        let named =
            object.filter(|it| matches!(it.kind, Kind::Name | Kind::Table | Kind::ExternalLink));
        self.words.extend(named.map(|it| it.name.to_lowercase()));
        self.deletes |= matches!(
            operation,
            DeleteLines { .. } | RemoveSheet { .. } | MoveSheet { .. } | MoveBlock { .. }
        );
        self.moves_cells |= self.deletes
            || operation.lines().is_some()
            || matches!(
                operation,
                RenameSheet { .. } | AddSheet { .. } | SortRange { .. }
            );
    }

    /// Whether a formula's result may change although none of its cells do.
    fn concern(&self, formula: &Formula) -> bool {
        tokenize(formula.without_areas()).any(|token| match token.kind {
            TokenKind::Function if PLACE_FUNCTIONS.contains(&token.text) => self.moves_cells,
            TokenKind::Name | TokenKind::Function => {
                self.words.contains(&token.text.to_lowercase())
            }
            TokenKind::Specifier => !self.words.is_empty(),
            TokenKind::Error => self.deletes && token.text == "#REF!",
            TokenKind::Prefix => self.deletes && token.text.contains([':', '#']),
            _ => false,
        })
    }
}

/// The two lines that are neighbours now that the old lines `gone` are no longer between them.
fn seam(map: &xldiff_diff::LineMap, axis: Axis, gone: Range) -> Range {
    let before = map
        .kept()
        .filter(|it| it.old < gone.first.line(axis))
        .last();
    let after = before.map_or(0, |it| it.new_end()).min(axis.size() - 1);
    Range::lines(axis, after.saturating_sub(1), after)
}

/// The formula cells that the steps and the `resized` spills feed, by sheet.
fn stale_cells(
    intended: &Snapshot,
    steps: &[WriteStep],
    alignment: &Alignment,
    resized: &[(usize, Range)],
) -> BTreeMap<usize, Vec<CellRef>> {
    let mut changes = Changes {
        cells: resized.to_vec(),
        ..Changes::default()
    };
    for step in steps {
        changes.note(
            &step.operation,
            step.sheet_in(intended, alignment),
            alignment,
        );
    }
    let mut stale: BTreeMap<usize, Vec<CellRef>> = BTreeMap::new();
    if changes.cells.is_empty()
        && changes.words.is_empty()
        && !changes.moves_cells
        && !changes.changes_all
    {
        return stale;
    }
    let graph = Graph::new(intended);
    let mut reach = Reach::new(&graph, usize::MAX);
    let names = intended.objects_of(Kind::Name).map(|(_, name)| name);
    let concerned = names
        .filter(|it| changes.concern(&Formula::parse(it.as_name().refers_to, CellRef::default())));
    let concerned = Vec::from_iter(concerned.map(|it| it.name.to_lowercase()));
    changes.words.extend(concerned);
    for (index, run) in graph.runs.iter().enumerate() {
        let links = graph.links(run);
        let mut words = links.names.iter().chain(&links.books);
        if changes.changes_all
            || links.is_open_ended
            || !links.unresolved.is_empty()
            || words.any(|it| changes.words.contains(&it.to_lowercase()))
            || changes.concern(intended.sheets[run.sheet].cells.formula(run.formula))
        {
            reach.visit(index, run.range, 0);
        }
    }
    for &(sheet, range) in &changes.cells {
        reach.feed(sheet, range, 0);
    }
    // A spill is laid out anew when lines come or go within it.
    let is_lines = |it: &&(usize, Range)| Axis::BOTH.iter().any(|&axis| it.1.is_lines(axis));
    let cut = changes
        .cells
        .iter()
        .filter(is_lines)
        .flat_map(|&(sheet, lines)| {
            let fills = intended.sheets[sheet].cells.fills().iter();
            let spills = fills
                .filter(|it| it.kind == FillKind::Spill)
                .map(|it| it.range);
            spills
                .filter(move |it| it.intersection(lines).is_some())
                .map(move |it| (sheet, it))
        });
    for (sheet, spill) in cut.chain(resized.iter().copied()) {
        let own = graph.sources(sheet, spill.first.into());
        own.for_each(|own| reach.visit(own.run, own.cells, 0));
    }
    for step in steps {
        // A formula that is new, or that a sort has copied to another row, is stale itself.
        let range = match &step.operation {
            Operation::SetCell(edit) if edit.has_formula() => edit.to.map(Range::from),
            Operation::SortLines { lines, .. } => Some(lines.range),
            Operation::SortRange { range, .. } => Some(*range),
            _ => None,
        };
        if let Some((sheet, range)) = step.sheet_in(intended, alignment).zip(range) {
            graph
                .sources(sheet, range)
                .for_each(|own| reach.visit(own.run, own.cells, 0));
        }
    }
    reach.spread();
    for (sheet, at) in reach.cells() {
        stale.entry(sheet).or_default().push(at);
    }
    stale
}
