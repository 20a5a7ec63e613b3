//! Marks what a reviewer must not miss.

mod totals;

use std::collections::BTreeMap;

use xldiff_formula::{Axis, CellRef, Prefix, Range};
use xldiff_snapshot::{Cell, Cells, Kind, Snapshot, ValueType, Visibility};

pub(crate) use totals::on_additions;

use crate::cells::Differences;
use crate::references::{Host, Mapper, Verdict};
use crate::{Action, Category, Change, Flag, Place, SheetPair};

/// An entry names no more cells than this.
const MOST_NAMED: usize = 1000;

fn full_name(snapshot: &Snapshot, (sheet, at): Place) -> String {
    format!("{}{at}", Prefix::sheet(&snapshot.sheets[sheet].name))
}

pub(crate) fn on_cell(
    mapper: &Mapper<'_>,
    change: &mut Change,
    old: Option<(usize, Cell<'_>)>,
    new: Option<(usize, Cell<'_>)>,
    (sheet, at): Place,
) {
    let content = change.content.clone().unwrap_or_default();
    let [old_type, new_type] =
        [&content.old, &content.new].map(|side| side.as_ref().map(|side| side.1));
    let broken = |side: &Option<(String, ValueType)>| {
        side.as_ref()
            .filter(|side| side.1 == ValueType::Formula)
            .map_or(0, |side| side.0.matches("#REF!").count())
    };
    let is_numeric = |kind| matches!(kind, Some(ValueType::Number | ValueType::Date));
    let is_text = |kind| kind == Some(ValueType::Text);
    let same_notes = change
        .data()
        .is_none_or(|data| data.old_note == data.new_note);
    change.flag(
        Flag::FormulaOverwritten,
        old_type == Some(ValueType::Formula) && new_type.is_some() && new_type != old_type,
    );
    change.flag(
        Flag::BrokenReference,
        broken(&content.new) > broken(&content.old),
    );
    change.flag(
        Flag::StaleReference,
        content.old == content.new && same_notes,
    );
    change.flag(
        Flag::TypeChanged,
        (is_numeric(old_type) && is_text(new_type)) || (is_text(old_type) && is_numeric(new_type)),
    );
    change.flag(Flag::Hidden, mapper.new.sheets[sheet].hides(at));
    if let Some((_, new)) = new.filter(|(_, new)| new.formula.is_some()) {
        let was_in_run = old.is_some_and(|(i, old)| {
            old.formula.is_some()
                && run_beside(&mapper.old.sheets[i].cells, old.at, true).any(|id| id == old.formula)
        });
        let cells = &mapper.new.sheets[sheet].cells;
        let continues_run = STEPS
            .iter()
            .filter_map(|&(rows, cols)| cells.get(at.offset(rows, cols)?))
            .any(|cell| cell.formula == new.formula);
        change.flag(
            Flag::InconsistentFormula,
            !continues_run && run_beside(cells, at, was_in_run).next().is_some(),
        );
    }
}

const STEPS: [(i32, i32); 4] = [(-1, 0), (0, -1), (1, 0), (0, 1)];

/// The formulas that two cells on both sides of `at` share or, with `ends`, two on one side.
fn run_beside(
    cells: &Cells,
    at: CellRef,
    ends: bool,
) -> impl Iterator<Item = Option<xldiff_snapshot::FormulaId>> {
    let formula = move |(rows, cols): (i32, i32), times: i32| {
        cells.get(at.offset(rows * times, cols * times)?)?.formula
    };
    STEPS.into_iter().filter_map(move |step| {
        let next = formula(step, 1).map(Some)?;
        (next == formula(step, -1) || (ends && next == formula(step, 2))).then_some(next)
    })
}

/// The defined names whose cells were deleted, each with the old sheet and range that it lost.
fn broken_names<'a>(mapper: &'a Mapper<'_>) -> impl Iterator<Item = (String, usize, Range)> + 'a {
    let names = mapper
        .new
        .objects_of(Kind::Name)
        .filter_map(|(sheet, name)| Some(((sheet, &name.name), name.fields.get("refers to")?)));
    let broken: BTreeMap<_, &str> = names
        .filter(|(_, target)| target.contains("#REF!"))
        .collect();
    mapper
        .old
        .objects_of(Kind::Name)
        .filter_map(move |(old_sheet, name)| {
            let new_sheet = old_sheet.and_then(|sheet| Some(mapper.alignment.of_old(sheet)?.new));
            let (before, after) = (
                name.fields.get("refers to")?,
                broken.get(&(new_sheet, &name.name))?,
            );
            match mapper.judge_text(before, after, Host::of(old_sheet, new_sheet)) {
                Verdict::Broken(sheet, range) => Some((name.name.clone(), sheet, range)),
                _ => None,
            }
        })
}

/// A deletion that left `#REF!` behind names the cells.
pub(crate) fn on_deletions(mapper: &Mapper<'_>, found: &[Differences], changes: &mut [Change]) {
    let cells = found.iter().flat_map(|found| &found.broken);
    let cells = cells.map(|&(host, sheet, range)| (full_name(mapper.new, host), sheet, range));
    let mut lost: BTreeMap<&str, Vec<(Range, String)>> = BTreeMap::new();
    for (host, sheet, range) in broken_names(mapper).chain(cells) {
        let sheet = mapper
            .alignment
            .of_old(sheet)
            .map_or(&mapper.old.sheets[sheet], |pair| {
                &mapper.new.sheets[pair.new]
            });
        lost.entry(&sheet.name).or_default().push((range, host));
    }
    let deletes = |change: &&mut Change| {
        change.action == Action::Removed && change.category <= Category::Column
    };
    for change in changes.iter_mut().filter(deletes) {
        let Some(lost) = change.sheet.as_deref().and_then(|name| lost.get(name)) else {
            continue;
        };
        let deleted = change.place().unwrap_or(Range::SHEET);
        let hosts = lost
            .iter()
            .filter(|(range, _)| deleted.encloses(*range))
            .take(MOST_NAMED);
        let broken: Vec<String> = hosts.map(|(_, host)| host.clone()).collect();
        if !broken.is_empty() {
            change.flag(Flag::BrokenReference, true);
            change.about_mut().data.broken = broken;
        }
    }
}

/// Added or removed lines that are hidden, and an inserted line that breaks a run which crosses it.
pub(crate) fn on_lines(mapper: &Mapper<'_>, pair: &SheetPair, change: &mut Change) {
    let Some(axis) = Axis::BOTH
        .into_iter()
        .find(|&axis| Category::of_lines(axis) == change.category)
    else {
        return;
    };
    let is_removed = change.action == Action::Removed;
    let sheet = if is_removed {
        &mapper.old.sheets[pair.old]
    } else {
        &mapper.new.sheets[pair.new]
    };
    let (lines, (first, last)) = (change.ranges[0], change.ranges[0].span(axis));
    let states = &sheet.lines(axis)[sheet
        .lines(axis)
        .partition_point(|state| state.last < first)..];
    let is_hidden = states
        .iter()
        .take_while(|state| state.first <= last)
        .any(|state| state.hidden);
    change.flag(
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
    change.flag(
        Flag::InconsistentFormula,
        change.action == Action::Added && sheet.cells.within(lines).any(breaks_run),
    );
}
