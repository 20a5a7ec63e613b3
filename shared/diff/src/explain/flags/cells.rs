//! The flags of an edited cell, and of added, removed or moved lines.

use xldiff_formula::CellRef;
use xldiff_snapshot::{Cell, Cells, FormulaId, ValueType, Visibility};

use crate::explain::saves::differ_in_last_digit;
use crate::mapping::{Mapper, broken_references};
use crate::model::{Action, CellEdit, Content, Flag, Lines};

pub(super) fn on_cell(mapper: &Mapper<'_>, edit: &CellEdit, raise: &mut impl FnMut(Flag, bool)) {
    let (old, new) = (edit.old.as_ref(), edit.new.as_ref());
    let [old_type, new_type] = [old, new].map(|side| Some(side?.kind()));
    let broken =
        |side: Option<&Content>| side.and_then(Content::formula).map_or(0, broken_references);
    let is_numeric = |kind| matches!(kind, Some(ValueType::Number | ValueType::Date));
    let is_text = |kind| kind == Some(ValueType::Text);
    let reads_the_same = old_type == new_type && old.map(|it| it.text()) == new.map(|it| it.text());
    raise(
        Flag::FormulaOverwritten,
        old.is_some_and(Content::is_formula) && new.is_some_and(|new| !new.is_formula()),
    );
    raise(Flag::PastedAsValues, holds_own_result(mapper, edit));
    raise(Flag::BrokenReference, broken(new) > broken(old));
    raise(
        Flag::StaleReference,
        reads_the_same && matches!(edit.fill_notes(), [old, new] if old == new),
    );
    raise(
        Flag::TypeChanged,
        (is_numeric(old_type) && is_text(new_type)) || (is_text(old_type) && is_numeric(new_type)),
    );
    raise(
        Flag::Hidden,
        edit.sheet
            .new
            .is_some_and(|sheet| mapper.new.sheets[sheet].hides(edit.at())),
    );
    raise(
        Flag::InconsistentFormula,
        new.is_some_and(Content::is_formula) && breaks_run(mapper, edit) == Some(true),
    );
}

/// Whether a cell that showed a formula's result now has that same result typed in it.
fn holds_own_result(mapper: &Mapper<'_>, edit: &CellEdit) -> bool {
    let old = edit
        .from
        .and_then(|(sheet, at)| mapper.old.sheets[sheet].cells.get(at));
    let (Some(old), Some(new)) = (
        old.filter(|old| !old.is_hardcoded()),
        edit.new.as_ref().filter(|new| !new.is_formula()),
    ) else {
        return false;
    };
    let numbers = old.value.number().zip(new.value().number());
    old.value.plain() == new.value().plain()
        || numbers.is_some_and(|(old, new)| differ_in_last_digit(old, new))
}

/// Whether the cell's new formula differs from a run that it stands in, or that it used to end.
fn breaks_run(mapper: &Mapper<'_>, edit: &CellEdit) -> Option<bool> {
    let (sheet, at) = edit.new_place()?;
    let cells = &mapper.new.sheets[sheet].cells;
    let formula = cells.get(at)?.formula;
    let mut neighbours = STEPS
        .iter()
        .filter_map(|&(rows, cols)| cells.get(at.offset(rows, cols)?));
    if neighbours.any(|cell| cell.formula == formula) {
        return Some(false);
    }
    let was_in_run = edit
        .from
        .filter(|_| edit.old.is_some())
        .is_some_and(|(sheet, at)| {
            let cells = &mapper.old.sheets[sheet].cells;
            let formula = cells.get(at).and_then(|cell| cell.formula);
            runs_beside(cells, at, true).any(|run| Some(run) == formula)
        });
    Some(runs_beside(cells, at, was_in_run).next().is_some())
}

/// Up, left, down and right, in rows and columns.
const STEPS: [(i32, i32); 4] = [(-1, 0), (0, -1), (1, 0), (0, 1)];

/// The formulas that two cells on both sides of `at` share or, with `ends`, two on one side.
fn runs_beside(cells: &Cells, at: CellRef, ends: bool) -> impl Iterator<Item = FormulaId> {
    let formula = move |(rows, cols): (i32, i32), times: i32| {
        cells.get(at.offset(rows * times, cols * times)?)?.formula
    };
    STEPS.into_iter().filter_map(move |step| {
        let next = formula(step, 1);
        next.filter(|_| next == formula(step, -1) || (ends && next == formula(step, 2)))
    })
}

/// Lines that are hidden, and an added line that breaks a run which crosses it.
pub(super) fn on_lines(
    mapper: &Mapper<'_>,
    lines: &Lines,
    action: Action,
    raise: &mut impl FnMut(Flag, bool),
) {
    let sheet = match (action, lines.sheet.old, lines.sheet.new) {
        (Action::Removed, Some(old), _) => &mapper.old.sheets[old],
        (_, _, Some(new)) => &mapper.new.sheets[new],
        _ => return,
    };
    let (axis, (first, last)) = (lines.axis, lines.span());
    let states = sheet.lines(axis);
    let states = &states[states.partition_point(|state| state.last < first)..];
    let is_hidden = states
        .iter()
        .take_while(|state| state.first <= last)
        .any(|state| sheet.hides_lines(axis, state));
    raise(
        Flag::Hidden,
        is_hidden || sheet.visibility != Visibility::Visible,
    );
    let formula = |line: u32, cell: &Cell<'_>| {
        sheet
            .cells
            .get(CellRef::on(axis, line, cell.at.line(axis.other())))?
            .formula
    };
    let breaks_run = |cell: Cell<'_>| {
        let around = formula(first.wrapping_sub(1), &cell)
            .filter(|&id| formula(last + 1, &cell) == Some(id));
        around.is_some() && cell.is_hardcoded() && cell.value.number().is_some()
    };
    raise(
        Flag::InconsistentFormula,
        action == Action::Added && sheet.cells.within(lines.range).any(breaks_run),
    );
}
