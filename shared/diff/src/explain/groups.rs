//! The changes that one action made share a group, and count as one edit.
//!
//! Until [`renumber`], a group's number is the index of one of its changes.

use std::collections::{BTreeMap, HashMap};

use xldiff_formula::{Axis, Range};
use xldiff_snapshot::{FormulaId, Kind, Number, Value};

use crate::mapping::Mapper;
use crate::model::{Action, Category, CellEdit, Change, FieldChange, Flag, Operation};

/// Two equal values side by side may well have been typed one by one.
const MIN_FILLED_VALUES: u32 = 3;
/// Hyperlinks that change by the dozen on one sheet were pasted or imported.
const MIN_PASTED_HYPERLINKS: usize = 12;

/// A sheet whose look changed in so many places was restyled.
const MIN_RESTYLED_PLACES: usize = 5;

/// What a cell was given. Neighbours that were given the same were filled together.
#[derive(Clone, Copy, PartialEq)]
enum Filling<'a> {
    /// Where they had a formula before, they all had the same one.
    Formula {
        old: Option<FormulaId>,
        new: FormulaId,
    },
    Value(Value<&'a str>),
    Nothing,
}

impl<'a> Filling<'a> {
    fn of(mapper: &Mapper<'a>, edit: &CellEdit) -> Self {
        let old = edit.from.filter(|_| edit.old.is_some());
        let old = old.and_then(|(sheet, at)| mapper.old.sheets[sheet].cells.get(at));
        let new = edit.new_place().filter(|_| edit.new.is_some());
        let Some(new) = new.and_then(|(sheet, at)| mapper.new.sheets[sheet].cells.get(at)) else {
            return Filling::Nothing;
        };
        match (old.filter(|old| old.formula.is_some()), new.formula) {
            (old, Some(new)) => Filling::Formula {
                old: old.and_then(|old| old.formula),
                new,
            },
            _ => Filling::Value(new.value.plain()),
        }
    }
}

/// `changes` are those of one pair of sheets, or of the workbook.
pub(super) fn assign(mapper: &Mapper<'_>, changes: &mut [Change]) {
    group_fills(mapper, changes);
    group_records(changes);
    group_bulk_actions(mapper, changes);
}

fn group_fills(mapper: &Mapper<'_>, changes: &mut [Change]) {
    let place = |change: &Change| {
        let edit = change.operation.cell_edit()?;
        Some((edit.sheet.new?, edit.at()))
    };
    let is_typed = |change: &Change| {
        matches!(change.operation, Operation::SetCell(_))
            && !change.is_carried()
            && !change.flags.contains(&Flag::PastedAsValues)
            && place(change).is_some()
    };
    // There may be millions, so this holds only their indexes among the changes.
    let mut cells =
        Vec::from_iter((0..changes.len() as u32).filter(|&it| is_typed(&changes[it as usize])));
    cells.sort_unstable_by_key(|&it| (place(&changes[it as usize]), it));
    let filling = |change: &Change| Some(Filling::of(mapper, change.operation.cell_edit()?));
    // A union-find, in which each set is led by its first cell.
    let mut leaders: Vec<u32> = (0..cells.len() as u32).collect();
    let leader = |leaders: &mut [u32], mut at: usize| {
        while leaders[at] as usize != at {
            leaders[at] = leaders[leaders[at] as usize];
            at = leaders[at] as usize;
        }
        at
    };
    // The cells to the left come in order as the cells do, and so do those above.
    let (change_of, mut sides) = (
        |index: usize| &changes[cells[index] as usize],
        [((0, -1), 0), ((-1, 0), 0)],
    );
    for index in 0..cells.len() {
        let own = filling(change_of(index));
        for ((down, across), next) in &mut sides {
            let beside = place(change_of(index))
                .and_then(|(sheet, at)| Some((sheet, at.offset(*down, *across)?)));
            while place(change_of(*next)) < beside {
                *next += 1;
            }
            let other = *next;
            if place(change_of(other)) == beside && filling(change_of(other)) == own {
                let (a, b) = (leader(&mut leaders, index), leader(&mut leaders, other));
                leaders[a.max(b)] = a.min(b) as u32;
            }
        }
    }
    let mut sizes = vec![0_u32; cells.len()];
    (0..cells.len()).for_each(|index| sizes[leader(&mut leaders, index)] += 1);
    for (index, &cell) in cells.iter().enumerate() {
        let first = leader(&mut leaders, index);
        let change = &mut changes[cell as usize];
        let is_value = || matches!(filling(change), Some(Filling::Value(_)));
        if sizes[first] >= MIN_FILLED_VALUES || (sizes[first] >= 2 && !is_value()) {
            change.join_group(cells[first] as usize);
        }
    }
}

/// The cells of one row that were typed into a list, in a place that a sort or a push made for them.
fn group_records(changes: &mut [Change]) {
    let list = |change: &Change| match change.operation {
        Operation::SortRange { range, .. } => Some(range),
        Operation::MoveBlock { from, to, .. }
            if from.span(Axis::Column) == to.span(Axis::Column) =>
        {
            from.intersection(to).and(Some(from.union(to)))
        }
        _ => None,
    };
    let lists: Vec<Range> = changes.iter().filter_map(list).collect();
    if lists.is_empty() {
        return;
    }
    let record = |change: &Change| {
        let edit = change
            .operation
            .cell_edit()
            .filter(|edit| edit.old.is_none() && change.group.is_none())?;
        Some((
            lists.iter().position(|list| list.contains(edit.at()))?,
            edit.at().row,
        ))
    };
    group_by(changes, |change| Some((record(change)?, 2)));
}

/// What one command does to many places of a sheet, however far apart they are.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum BulkAction {
    PasteAsValues,
    NumbersToText,
    TextToNumbers,
    Lose(Category),
    RemoveMacros,
    Styles(Action),
    Hyperlinks(Action),
    /// Fonts, fills, borders, alignments and sizes change, and nothing that could hide or alter a figure.
    Restyle,
    MergeCells(Action),
}

fn group_bulk_actions(mapper: &Mapper<'_>, changes: &mut [Change]) {
    let lost_project = mapper.new.vba_project.is_none();
    let action = |change: &Change| {
        let has = |flag| change.flags.contains(&flag);
        let kind = change
            .operation
            .object_edit()
            .map(|edit| edit.object().kind);
        Some(match kind {
            _ if has(Flag::ContentLost) => BulkAction::Lose(change.category()),
            _ if has(Flag::PastedAsValues) => BulkAction::PasteAsValues,
            _ if has(Flag::TypeChanged) => conversion(change.operation.cell_edit()?)?,
            _ if has(Flag::MacrosRemoved) && lost_project => BulkAction::RemoveMacros,
            Some(Kind::CellStyle) if change.action() != Action::Modified => {
                BulkAction::Styles(change.action())
            }
            Some(Kind::Hyperlink) => BulkAction::Hyperlinks(change.action()),
            Some(Kind::MergedRange) => BulkAction::MergeCells(change.action()),
            _ if only_restyles(mapper, change) => BulkAction::Restyle,
            _ => return None,
        })
    };
    group_by(changes, |change| {
        let action = action(change)?;
        let needed = match action {
            BulkAction::Hyperlinks(_) => MIN_PASTED_HYPERLINKS,
            BulkAction::Restyle | BulkAction::MergeCells(_) => MIN_RESTYLED_PLACES,
            _ => 2,
        };
        Some((action, needed))
    });
}

/// A new number format counts only on cells without a number, where it changes nothing that is read.
fn only_restyles(mapper: &Mapper<'_>, change: &Change) -> bool {
    let (Operation::SetFormats(edit) | Operation::ResizeLines(edit)) = &change.operation else {
        return false;
    };
    let was_number = |&range: &Range| {
        let Some((pair, sheet)) = edit
            .sheet
            .new
            .and_then(|it| Some((mapper.alignment.of_new(it)?, &mapper.new.sheets[it])))
        else {
            return true;
        };
        let old = &mapper.old.sheets[pair.old].cells;
        let mut numbers = sheet
            .cells
            .within(range)
            .filter(|it| it.value.number().is_some());
        numbers.any(|cell| {
            pair.backward(cell.at)
                .is_some_and(|at| old.get(at).is_some())
        })
    };
    let matters = |field: &FieldChange| ["number format", "protection"].contains(&&*field.field);
    !(edit.fields.iter().any(matters) && edit.ranges.iter().any(was_number))
}

/// Gives the conversion, if a number became the text that spells it, or the other way round.
fn conversion(edit: &CellEdit) -> Option<BulkAction> {
    let (old, new) = (edit.old.as_ref()?, edit.new.as_ref()?);
    let spells = |text: Value<&str>, number: Value<&str>| {
        let read = text
            .text()
            .and_then(|text| Number::parse(text.trim().as_bytes()));
        read.is_some() && read == number.number()
    };
    if spells(new.value(), old.value())
        || (old.text() == new.text() && new.value().text().is_some())
    {
        Some(BulkAction::NumbersToText)
    } else {
        (spells(old.value(), new.value()) || old.text() == new.text())
            .then_some(BulkAction::TextToNumbers)
    }
}

/// Groups the edits that have one key. `key` also gives how many it takes to make a group.
fn group_by<K: Ord>(changes: &mut [Change], key: impl Fn(&Change) -> Option<(K, usize)>) {
    let mut groups: BTreeMap<(K, usize), Vec<usize>> = BTreeMap::new();
    for (index, change) in changes
        .iter()
        .enumerate()
        .filter(|(_, change)| change.is_edit())
    {
        if let Some(key) = key(change) {
            groups.entry(key).or_default().push(index);
        }
    }
    for ((_, needed), members) in groups {
        if members.len() >= needed {
            members
                .iter()
                .for_each(|&index| changes[index].join_group(members[0]));
        }
    }
}

/// Keeps the groups of changes that are appended to `count` others apart from theirs.
pub(super) fn shift_past(changes: &mut [Change], count: usize) {
    let groups = changes
        .iter_mut()
        .filter_map(|change| change.group.as_mut());
    groups.for_each(|group| *group = group.saturating_add(count as u32));
}

/// Numbers the groups from 1, in the order of the changes.
pub(super) fn renumber(changes: &mut [Change]) {
    let mut numbers = HashMap::new();
    for change in changes {
        if let Some(group) = change.group.take().filter(|_| change.is_edit()) {
            let next = numbers.len();
            change.join_group(*numbers.entry(group).or_insert(next));
        }
    }
}
