//! Cells that are unlike their neighbours: typed numbers and odd formulas in a filled run, and
//! numbers stored as text.

use xldiff_formula::{Axis, CellRef, Formula, Range, Shape, tokenize};
use xldiff_graph::{Graph, RunCells};
use xldiff_snapshot::{Cell, FormulaId, Number, Sheet, Value};

use super::{Fault, Rule};

/// How many typed numbers in a row still count as an interruption of a run.
const LONGEST_GAP: i32 = 3;
/// How many of the formulas that read a cell are looked at.
const MOST_READERS: usize = 20;

struct Around<'a> {
    sheet: &'a Sheet,
    at: CellRef,
}

impl<'a> Around<'a> {
    fn cell(&self, axis: Axis, steps: i32) -> Option<Cell<'a>> {
        self.sheet.cells.get(if axis == Axis::Row {
            self.at.offset(steps, 0)?
        } else {
            self.at.offset(0, steps)?
        })
    }

    fn formula(&self, axis: Axis, steps: i32) -> Option<FormulaId> {
        self.cell(axis, steps)?.formula
    }

    fn is_typed_number(&self, axis: Axis, steps: i32) -> bool {
        self.cell(axis, steps)
            .is_some_and(|cell| cell.is_hardcoded() && cell.value.number().is_some())
    }

    /// How many cells, from `start` steps away and onwards, have the formula. Counts to four.
    fn run_length(&self, axis: Axis, start: i32, id: FormulaId) -> i32 {
        (0..4)
            .take_while(|further| self.formula(axis, start + start.signum() * further) == Some(id))
            .count() as i32
    }

    /// Whether this typed number interrupts a run or cuts it short. `None` if no run leads up to it.
    fn interrupts_run(&self, axis: Axis) -> Option<bool> {
        let edge = |way: i32| {
            (1..=LONGEST_GAP)
                .map(|steps| way * steps)
                .find(|&steps| !self.is_typed_number(axis, steps))
        };
        let (before, after) = (edge(-1)?, edge(1)?);
        let id = self
            .formula(axis, before)
            .filter(|&id| moves(self.sheet.cells.formula(id), axis))?;
        let lengths = [before, after].map(|start| self.run_length(axis, start, id));
        // A line of inputs may cross many runs.
        let crossing = [-1, 1].map(|way| {
            self.is_typed_number(axis.other(), way) && self.diagonal(axis, before, way).is_some()
        });
        let is_inside = lengths[1] > 0
            && lengths[0] + lengths[1] >= 3
            && after - before <= LONGEST_GAP + 1
            && crossing == [false; 2];
        // At the end of a run, the line beside it must go on as before.
        let goes_on = |way: i32| {
            self.formula(axis.other(), way)
                .is_some_and(|beside| self.diagonal(axis, -1, way) == Some(beside))
        };
        let looks_alike = self
            .cell(axis, -1)
            .is_some_and(|cell| self.sheet.formats.at(cell.at) == self.sheet.formats.at(self.at));
        let is_last = (before, after, lengths) == (-1, 1, [4, 0])
            && looks_alike
            && crossing == [false; 2]
            && (goes_on(-1) || goes_on(1) || self.is_totalled(axis));
        Some(is_inside || is_last)
    }

    fn diagonal(&self, axis: Axis, along: i32, across: i32) -> Option<FormulaId> {
        let (rows, cols) = if axis == Axis::Row {
            (along, across)
        } else {
            (across, along)
        };
        self.sheet.cells.get(self.at.offset(rows, cols)?)?.formula
    }

    /// Whether the next cell sums this one together with the one before.
    fn is_totalled(&self, axis: Axis) -> bool {
        let (Some(next), Some(before)) = (self.cell(axis, 1), self.cell(axis, -1)) else {
            return false;
        };
        let mut ranges = next
            .formula
            .iter()
            .flat_map(|&id| self.sheet.cells.formula(id).references())
            .map(|r| r.area.placed_at(next.at).range());
        ranges.any(|range| range.contains(self.at) && range.contains(before.at))
    }

    /// Whether this is the last of a run, with something added to the run's formula: `=C21*D21+500`.
    fn is_plugged(&self, axis: Axis, own: FormulaId) -> bool {
        let usual = self
            .formula(axis, -1)
            .filter(|&id| id != own && self.run_length(axis, -1, id) == 4);
        usual.is_some_and(|usual| {
            let [own, usual] = [own, usual].map(|id| self.sheet.cells.formula(id).text(self.at));
            own.strip_prefix(&usual).is_some_and(|more| {
                more.starts_with(['+', '-', '*', '/'])
                    && Number::parse(&more.as_bytes()[1..]).is_some()
            })
        })
    }

    fn is_odd_formula(&self, axis: Axis, own: FormulaId) -> bool {
        let Some(id) = self
            .formula(axis, -1)
            .filter(|&id| id != own && self.formula(axis, 1) == Some(id))
        else {
            return false;
        };
        let (formula, usual) = (self.sheet.cells.formula(own), self.sheet.cells.formula(id));
        let is_subtotal = formula.references().any(|r| {
            r.prefix.is_empty()
                && r.area.shape == Shape::Block
                && self
                    .cell(axis, -1)
                    .is_some_and(|before| r.area.placed_at(self.at).range().contains(before.at))
        }) && formula.without_areas() != usual.without_areas();
        // A line of another kind crosses the run, or the two formulas take turns.
        let is_crossing = [-1, 1].into_iter().any(|way| {
            let beside = self.formula(axis.other(), way);
            beside == Some(own)
                || (beside.is_some()
                    && self
                        .diagonal(axis, -1, way)
                        .is_some_and(|usual| Some(usual) != beside))
        });
        let takes_turns = [-2, 2]
            .into_iter()
            .any(|steps| self.formula(axis, steps) == Some(own));
        moves(usual, axis)
            && !is_respaced(formula, usual, self.at)
            && !is_subtotal
            && !is_crossing
            && !takes_turns
            && self.run_length(axis, -1, id) + self.run_length(axis, 1, id) >= 3
    }
}

/// Whether filling the formula along the axis changes it.
fn moves(formula: &Formula, axis: Axis) -> bool {
    formula.without_areas().contains("[@")
        || formula
            .references()
            .any(|r| !r.area.first.is_fixed(axis) || !r.area.last.is_fixed(axis))
}

/// Whether two formulas differ only in the spaces and line ends between their tokens.
fn is_respaced(one: &Formula, other: &Formula, at: CellRef) -> bool {
    let [one, other] = [one, other].map(|formula| formula.text(at));
    let words = |text| {
        let words = tokenize(text).map(|token| token.text);
        words.filter(|word| !word.trim().is_empty())
    };
    words(&one).eq(words(&other))
}

/// Whether the formula before a typed number is worked out from it, directly or through one more
/// cell. The number is then a target that the run leads up to, as in an interpolation.
fn is_target(graph: &Graph<'_>, sheet: usize, at: CellRef) -> bool {
    let readers = |cells: Range| {
        let readers = graph.dependents(sheet, cells).take(MOST_READERS);
        readers.filter_map(move |RunCells { run, cells }| {
            (graph.runs[run].sheet == sheet).then_some(cells)
        })
    };
    let before = [at.offset(-1, 0), at.offset(0, -1)];
    let is_before = |cells: Range| before.iter().flatten().any(|&at| cells.contains(at));
    readers(at.into()).any(|cells| is_before(cells) || readers(cells).any(is_before))
}

/// Codes keep their leading zeros, signs and length on purpose.
fn reads_as_number(text: &str) -> bool {
    let text = text.trim().trim_matches(['$', '€', '£', '%']).trim();
    let is_code = text.len() > 15
        || text.starts_with('+')
        || text.ends_with('.')
        || text.contains(['e', 'E'])
        || (text.starts_with('0') && text.as_bytes().get(1).is_some_and(u8::is_ascii_digit));
    let groups_well = text
        .split('.')
        .next()
        .unwrap_or_default()
        .split(',')
        .skip(1)
        .all(|group| group.len() == 3);
    !is_code
        && text.starts_with(|c: char| c.is_ascii_digit() || c == '-')
        && groups_well
        && Number::parse(text.replace(',', "").as_bytes()).is_some()
}

pub(super) fn find(graph: &Graph<'_>, index: usize, sheet: &Sheet, faults: &mut Vec<Fault>) {
    let has_formulas = !sheet.cells.formulas().is_empty();
    let way = |axis| {
        if axis == Axis::Row {
            "down its column"
        } else {
            "along its row"
        }
    };
    for cell in sheet.cells.iter().filter(|cell| !cell.is_filled) {
        let (around, place) = (Around { sheet, at: cell.at }, (index, cell.at));
        match (cell.formula, cell.value) {
            (Some(own), _) => {
                if let Some(axis) = Axis::BOTH
                    .into_iter()
                    .find(|&axis| around.is_odd_formula(axis, own) || around.is_plugged(axis, own))
                {
                    faults.push(Fault::at(
                        Rule::InconsistentFormula,
                        place,
                        format!("the formula differs from the one filled {}", way(axis)),
                    ));
                }
            }
            (None, Value::Text(text)) if reads_as_number(text) => {
                let is_number = |steps| {
                    around
                        .cell(Axis::Row, steps)
                        .is_some_and(|cell| matches!(cell.value, Value::Number(_)))
                };
                let is_summed = || {
                    graph
                        .dependents(index, cell.at.into())
                        .take(MOST_READERS)
                        .any(|RunCells { run, .. }| {
                            let run = &graph.runs[run];
                            let text = graph.snapshot.sheets[run.sheet]
                                .cells
                                .formula(run.formula)
                                .without_areas();
                            text.starts_with("SUM(") || text.starts_with("AVERAGE(")
                        })
                };
                // A header above numbers may well be a year.
                let is_in_column = is_number(-1)
                    || (is_number(1)
                        && is_number(2)
                        && around.cell(Axis::Row, -1).is_some()
                        && !around
                            .cell(Axis::Column, 1)
                            .is_some_and(|next| next.value.text().is_some_and(reads_as_number)));
                if is_in_column || is_summed() {
                    faults.push(Fault::at(
                        Rule::NumberAsText,
                        place,
                        "a number is stored as text, so totals pass over it",
                    ));
                }
            }
            (None, value)
                if has_formulas
                    && value.number().is_some()
                    && Axis::BOTH
                        .into_iter()
                        .any(|axis| around.interrupts_run(axis) == Some(true))
                    && !is_target(graph, index, cell.at) =>
            {
                faults.push(Fault::at(
                    Rule::HardcodedInFormulas,
                    place,
                    "a number is typed where its neighbours have one formula",
                ));
            }
            _ => {}
        }
    }
}
