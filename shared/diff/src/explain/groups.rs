//! The changes that one action made share a group, and count as one edit.
//!
//! Until [`renumber`], a group's number is the index of one of its changes.

use std::collections::HashMap;

use xldiff_snapshot::{FormulaId, Value};

use crate::mapping::Mapper;
use crate::model::{Action, Category, CellEdit, Change, Operation, Place};

/// Two equal values side by side may well have been typed one by one.
const MIN_FILLED_VALUES: usize = 3;
/// Hyperlinks that change by the dozen on one sheet were pasted or imported.
const MIN_PASTED_HYPERLINKS: usize = 12;

/// What a cell was given. Neighbours that were given the same were filled together.
#[derive(Clone, Copy, PartialEq)]
enum Filling<'a> {
    /// Where they had a formula before, they all had the same one.
    Formula {
        old: Option<FormulaId>,
        new: FormulaId,
    },
    Value(Value<&'a str>),
    /// The result of its own formula, as when a range is pasted as values.
    OwnResult,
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
            (Some(old), None) if old.value.plain() == new.value.plain() => Filling::OwnResult,
            _ => Filling::Value(new.value.plain()),
        }
    }
}

struct EditedCell<'a> {
    /// Its index among the changes.
    change: usize,
    place: Place,
    filling: Filling<'a>,
}

/// `changes` are those of one pair of sheets.
pub(super) fn assign(mapper: &Mapper<'_>, changes: &mut [Change]) {
    group_fills(mapper, changes);
    group_hyperlinks(changes);
}

fn group_fills(mapper: &Mapper<'_>, changes: &mut [Change]) {
    let edited = |(index, change): (usize, &Change)| match &change.operation {
        Operation::SetCell(edit) if !change.is_carried() => Some(EditedCell {
            change: index,
            place: (edit.sheet.new?, edit.at()),
            filling: Filling::of(mapper, edit),
        }),
        _ => None,
    };
    let mut cells: Vec<EditedCell<'_>> = changes.iter().enumerate().filter_map(edited).collect();
    cells.sort_by_key(|cell| cell.place);
    // A union-find, in which each set is led by its first cell.
    let mut leaders: Vec<usize> = (0..cells.len()).collect();
    let leader = |leaders: &mut [usize], mut at: usize| {
        while leaders[at] != at {
            leaders[at] = leaders[leaders[at]];
            at = leaders[at];
        }
        at
    };
    for (index, cell) in cells.iter().enumerate() {
        let (sheet, at) = cell.place;
        for beside in [at.offset(0, -1), at.offset(-1, 0)].into_iter().flatten() {
            let found = cells[..index].binary_search_by_key(&(sheet, beside), |other| other.place);
            if let Some(other) = found
                .ok()
                .filter(|&other| cells[other].filling == cell.filling)
            {
                let (a, b) = (leader(&mut leaders, index), leader(&mut leaders, other));
                leaders[a.max(b)] = a.min(b);
            }
        }
    }
    let mut sizes = vec![0; cells.len()];
    (0..cells.len()).for_each(|index| sizes[leader(&mut leaders, index)] += 1);
    for (index, cell) in cells.iter().enumerate() {
        let first = leader(&mut leaders, index);
        let needed = if matches!(cell.filling, Filling::Value(_)) {
            MIN_FILLED_VALUES
        } else {
            2
        };
        if sizes[first] >= needed {
            changes[cell.change].group = Some(cells[first].change as u32);
        }
    }
}

fn group_hyperlinks(changes: &mut [Change]) {
    for action in [Action::Added, Action::Removed, Action::Modified] {
        let is_member = |change: &Change| {
            change.category() == Category::Hyperlink
                && change.action() == action
                && change.is_edit()
        };
        let members: Vec<usize> = (0..changes.len())
            .filter(|&index| is_member(&changes[index]))
            .collect();
        if members.len() >= MIN_PASTED_HYPERLINKS {
            members
                .iter()
                .for_each(|&index| changes[index].group = Some(members[0] as u32));
        }
    }
}

/// Keeps the groups of changes that are appended to `count` others apart from theirs.
pub(super) fn shift_past(changes: &mut [Change], count: usize) {
    let groups = changes
        .iter_mut()
        .filter_map(|change| change.group.as_mut());
    groups.for_each(|group| *group += count as u32);
}

/// Numbers the groups from 1, in the order of the changes.
pub(super) fn renumber(changes: &mut [Change]) {
    let mut numbers = HashMap::new();
    for change in changes {
        change.group = change.group.filter(|_| change.is_edit()).map(|group| {
            let next = numbers.len() as u32 + 1;
            *numbers.entry(group).or_insert(next)
        });
    }
}
