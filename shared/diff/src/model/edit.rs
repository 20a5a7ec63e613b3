//! What a person did once, with its consequences under it.

use std::sync::Arc;

use foldhash::HashMap;
use xldiff_formula::{Axis, Range};
use xldiff_snapshot::{Category, Kind};

use super::change::Change;
use super::flags::Flags;
use super::names::{Action, PartOf};
use super::operation::Operation;

/// A change that is part of no other, or a whole group of them.
#[derive(Clone, Debug)]
pub struct Edit<'a> {
    pub first: &'a Change,
    /// The index of `first` among the diff's changes.
    pub index: usize,
    /// Those of `first` and `rest`.
    pub flags: Flags,
    /// `None` for most edits, which are one change.
    others: Option<Arc<OtherChanges<'a>>>,
}

// A report may hold millions.
const _: () = assert!(size_of::<Edit<'_>>() <= 32);

#[derive(Clone, Debug, Default)]
struct OtherChanges<'a> {
    rest: Vec<&'a Change>,
    consequences: Vec<&'a Change>,
}

impl<'a> Edit<'a> {
    pub fn of(index: usize, first: &'a Change) -> Self {
        Self {
            first,
            index,
            flags: first.flags,
            others: None,
        }
    }

    /// The other changes of its group.
    pub fn rest(&self) -> &[&'a Change] {
        self.others.as_ref().map_or(&[], |others| &others.rest)
    }

    /// What came or went with it, such as the cells of a new row.
    pub fn consequences(&self) -> &[&'a Change] {
        let others = self.others.as_ref();
        others.map_or(&[], |others| &others.consequences)
    }

    fn others_mut(&mut self) -> &mut OtherChanges<'a> {
        Arc::make_mut(self.others.get_or_insert_default())
    }

    /// `first`, then `rest`.
    pub fn changes(&self) -> impl Iterator<Item = &'a Change> + Clone {
        [self.first].into_iter().chain(self.rest().iter().copied())
    }

    /// All that it takes to apply the edit.
    pub fn operations(&self) -> impl Iterator<Item = &'a Operation> {
        let changes = self.changes().chain(self.consequences().iter().copied());
        changes.map(|change| &change.operation)
    }

    /// The rectangle around all of it.
    pub fn place(&self) -> Option<Range> {
        self.changes()
            .filter_map(Change::place)
            .reduce(Range::union)
    }
}

/// The edits among some changes. Of a million, most are one change each, and those take no room here.
pub struct Edits<'a> {
    changes: &'a [Change],
    /// Those that are a group or have consequences, by their first change.
    compound: HashMap<usize, Edit<'a>>,
}

impl<'a> Edits<'a> {
    pub(crate) fn without_consequences(changes: &'a [Change]) -> Self {
        let mut groups: HashMap<_, Edit<'a>> = HashMap::default();
        for (index, change) in changes.iter().enumerate().filter(|(_, it)| it.is_edit()) {
            let Some(group) = change.group else { continue };
            let edit = groups
                .entry(group)
                .or_insert_with(|| Edit::of(index, change));
            if edit.index != index {
                edit.others_mut().rest.push(change);
                edit.flags.extend(change.flags.iter().copied());
            }
        }
        let compound = groups.into_values().map(|it| (it.index, it)).collect();
        Self { changes, compound }
    }

    pub(crate) fn new(changes: &'a [Change]) -> Self {
        let mut edits = Self::without_consequences(changes);
        if changes.iter().all(Change::is_edit) {
            return edits;
        }
        let parents = Parents::new(edits.iter());
        for change in changes {
            if let Some(parent) = parents.of(change) {
                let edit = edits.compound.entry(parent);
                let edit = edit.or_insert_with(|| Edit::of(parent, &changes[parent]));
                edit.others_mut().consequences.push(change);
            }
        }
        edits
    }

    /// In the order of the changes.
    pub fn iter(&self) -> impl Iterator<Item = Edit<'a>> {
        let changes = self.changes.iter().enumerate();
        changes.filter_map(|(index, change)| match self.compound.get(&index) {
            Some(edit) => Some(edit.clone()),
            None => (change.is_edit() && change.group.is_none()).then(|| Edit::of(index, change)),
        })
    }
}

/// An edit that may have consequences.
struct Parent {
    /// The index of its first change.
    edit: usize,
    range: Range,
}

#[derive(PartialEq, Eq, Hash)]
struct Family<'a> {
    sheet: Option<&'a str>,
    part_of: PartOf,
    /// Whether its ranges are old addresses.
    is_old: bool,
}

/// Finds the edit that a consequence belongs to.
struct Parents<'a> {
    /// Each family's edits, top to bottom and left to right.
    families: HashMap<Family<'a>, Vec<Parent>>,
    /// The first edit of each sheet, and of the workbook.
    first: HashMap<Option<&'a str>, usize>,
}

/// What the consequences of a change are part of. A format or a validation has none.
fn role(change: &Change) -> Option<PartOf> {
    let object = change.operation.object_edit().map(|it| it.object());
    let is_in_cell = object.is_some_and(|it| it.kind == Kind::RichValue);
    Some(match (&change.operation, change.category()) {
        (Operation::AddSheet { .. } | Operation::RemoveSheet { .. }, _) => PartOf::Sheet,
        (Operation::SetLineState { .. }, _) => return None,
        (_, Category::Row) => PartOf::Row,
        (_, Category::Column) => PartOf::Column,
        (_, Category::Range) => PartOf::Range,
        (_, Category::Pivot) => PartOf::Pivot,
        (_, Category::Query | Category::Table) => PartOf::Query,
        (_, Category::Filter) => PartOf::Filter,
        (_, Category::Vba) => PartOf::Vba,
        (_, category) if category.is_grid() || is_in_cell => PartOf::Cell,
        _ => return None,
    })
}

impl<'a> Parents<'a> {
    fn new(edits: impl Iterator<Item = Edit<'a>>) -> Self {
        let (mut families, mut first): (HashMap<_, Vec<Parent>>, HashMap<_, _>) =
            Default::default();
        for edit in edits {
            let (index, sheet) = (edit.index, edit.first.sheet_name());
            first.entry(sheet).or_insert(index);
            let Some(part_of) = role(edit.first) else {
                continue;
            };
            let family = Family {
                sheet,
                part_of,
                is_old: edit.first.has_old_address(),
            };
            let range = edit.place().unwrap_or(Range::SHEET);
            families
                .entry(family)
                .or_default()
                .push(Parent { edit: index, range });
        }
        Self { families, first }
    }

    /// The edit of the right kind that covers the change, else the nearest of that kind, else the
    /// first of the sheet. `None` for an edit, for what a save did, and if the edits were ignored.
    fn of(&self, change: &'a Change) -> Option<usize> {
        let part_of = change.part_of.filter(|&part_of| part_of != PartOf::Save)?;
        let sheet = change.sheet_name();
        let place = change.place().unwrap_or(Range::SHEET);
        let nearest = |part_of: PartOf, is_old: bool| {
            let parents = self.families.get(&Family {
                sheet,
                part_of,
                is_old,
            })?;
            let axis = if part_of == PartOf::Column {
                Axis::Column
            } else {
                Axis::Row
            };
            let begun =
                parents.partition_point(|it| it.range.first.line(axis) <= place.first.line(axis));
            // Pivots and lists may stand side by side, but never many.
            const SIDE_BY_SIDE: usize = 32;
            let mut above = parents[..begun].iter().rev().take(SIDE_BY_SIDE);
            let covering = above.find(|it| it.range.intersection(place).is_some());
            Some((
                covering.is_some(),
                covering.unwrap_or(&parents[begun.saturating_sub(1)]).edit,
            ))
        };
        let is_old = change.has_old_address() && !matches!(part_of, PartOf::Pivot | PartOf::Query);
        let mut candidates = [
            nearest(part_of, is_old),
            // The lines that a refresh added or removed are themselves consequences.
            nearest(PartOf::Pivot, false).filter(|_| change.is_carried()),
            nearest(PartOf::Query, false).filter(|_| change.is_carried()),
            nearest(part_of, !is_old).filter(|_| change.action() != Action::Added),
        ]
        .into_iter()
        .flatten();
        let found = candidates
            .clone()
            .find(|&(covers, _)| covers)
            .or(candidates.next());
        found
            .map(|(_, edit)| edit)
            .or_else(|| self.first.get(&sheet).copied())
    }
}
