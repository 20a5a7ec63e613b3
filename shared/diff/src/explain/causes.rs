//! Decides which operations are only consequences of others. No other file sets `part_of`.

use std::collections::BTreeSet;

use xldiff_formula::{Range, TokenKind, tokenize};
use xldiff_graph::Index;
use xldiff_snapshot::{Anchor, FieldValue, Fields, Kind, Object, Sheet};

use super::saves::{self, Author};
use super::{refresh, tables};
use crate::compare::{PairOperations, Structure};
use crate::mapping::{Mapper, SheetPair};
use crate::model::{
    Action, Category, CellEdit, Change, FormatOrigin, ObjectEdit, Operation, PartOf,
};
use crate::sequence::draining;

/// Of a rule that lies on more ranges, only so many are compared.
const MOST_PARTS: usize = 200;

pub(super) fn with_sheets(operations: Vec<Operation>) -> Vec<Change> {
    let change = |operation| Change::new(operation, Some(PartOf::Sheet));
    draining(operations).map(change).collect()
}

pub(super) fn on_workbook(mapper: &Mapper<'_>, operations: Vec<Operation>) -> Vec<Change> {
    let project_came_or_went = mapper.old.vba_project.is_some() != mapper.new.vba_project.is_some();
    let change = |operation: Operation| {
        let is_reference = operation
            .object_edit()
            .is_some_and(|edit| edit.object().kind == Kind::VbaReference);
        let cause = (is_reference && project_came_or_went)
            .then_some(PartOf::Vba)
            .or_else(|| by_save(mapper, &operation));
        Change::new(operation, cause)
    };
    operations.into_iter().map(change).collect()
}

pub(super) fn on_pair(mapper: &Mapper<'_>, pair: &SheetPair, found: PairOperations) -> Vec<Change> {
    let change = |operation: Operation| {
        let cause = own_cause(mapper, pair, &operation)
            .or_else(|| carrier(mapper, pair, &found.structure, &operation))
            .or_else(|| by_save(mapper, &operation));
        Change::new(operation, cause)
    };
    let mut changes: Vec<Change> = draining(found.operations).map(change).collect();
    fold_stand_ins(&mut changes);
    fold_what_cells_carry(mapper, pair, &mut changes);
    fold_table_growth(&found.structure, pair, &mut changes);
    for output in refresh::outputs(mapper, pair) {
        fold_refresh(&output, &mut changes);
    }
    changes
}

/// Whatever else holds, a person's change must never read as no change.
pub(super) fn never_hide_all(changes: &mut [Change]) {
    if !changes.iter().any(Change::is_edit) {
        let by_people = changes
            .iter_mut()
            .filter(|it| it.part_of != Some(PartOf::Save));
        by_people.for_each(|change| change.part_of = None);
    }
}

fn by_save(mapper: &Mapper<'_>, operation: &Operation) -> Option<PartOf> {
    (saves::author(mapper, operation) == Author::Save).then_some(PartOf::Save)
}

/// A cause that shows in the operation and the alignment, whatever happened to the cells.
pub(crate) fn own_cause(
    mapper: &Mapper<'_>,
    pair: &SheetPair,
    operation: &Operation,
) -> Option<PartOf> {
    match operation {
        Operation::SetFormats(edit) => match edit.origin {
            FormatOrigin::Person | FormatOrigin::Save => None,
            FormatOrigin::Margin if pair.columns.is_identity() => Some(PartOf::Row),
            FormatOrigin::Margin => Some(PartOf::Column),
            FormatOrigin::MovedCells => Some(PartOf::Range),
        },
        Operation::SetLineState { lines, field, .. } => {
            let (old, new) = (&mapper.old.sheets[pair.old], &mapper.new.sheets[pair.new]);
            let hides_rows = operation.category() == Category::Row && field.field == "visibility";
            (hides_rows && filter_changed(old, new, lines.range)).then_some(PartOf::Filter)
        }
        Operation::ReplaceObject(edit) => match (&edit.old, &edit.new) {
            (Some(old), None) => mapper.deleted_with(old, pair).map(PartOf::of_lines),
            (Some(old), Some(new)) if old.kind == Kind::Table && old.name == new.name => {
                tables::cause_of_columns(mapper, pair, [old, new], &edit.fields)
            }
            _ => None,
        },
        _ => None,
    }
}

/// Whether rows lie under a filter whose criteria are not what they were.
fn filter_changed(old: &Sheet, new: &Sheet, rows: Range) -> bool {
    fn criteria(sheet: &Sheet) -> impl Iterator<Item = &Fields> {
        let filters = sheet.objects_of(Kind::Filter).map(|filter| &filter.fields);
        filters.filter(|fields| !fields.is_empty())
    }
    let lists = [old, new].into_iter().flat_map(|sheet| {
        sheet
            .objects_of(Kind::Filter)
            .chain(sheet.objects_of(Kind::Table))
    });
    let mut ranges = lists.flat_map(|list| &list.ranges);
    ranges.any(|range| range.intersection(rows).is_some()) && !criteria(old).eq(criteria(new))
}

/// The added or removed row or column in which all of an operation lies.
fn carrier(
    mapper: &Mapper<'_>,
    pair: &SheetPair,
    structure: &Structure,
    operation: &Operation,
) -> Option<PartOf> {
    let of_cell = |edit: &CellEdit| {
        let added = edit.to.and_then(|to| structure.adds(to.into()));
        added.or_else(|| structure.removes(edit.from?.1.into()))
    };
    let of_range = |&range: &Range| match operation {
        Operation::SetFormats(_) | Operation::ResizeLines(_) => {
            structure.adds(range).or_else(|| {
                let (first, last) = pair.backward(range.first).zip(pair.backward(range.last))?;
                structure.removes(Range::new(first, last))
            })
        }
        Operation::ReplaceObject(edit) if goes_with_lines(edit) => match edit.action {
            Action::Added => structure.adds(range),
            _ if matches!(edit.object().kind, Kind::Hyperlink | Kind::Comment)
                && structure.adds(range).is_some() =>
            {
                structure.adds(range)
            }
            Action::Removed => structure.removes(range),
            _ => None,
        },
        _ => None,
    };
    let axis = match operation {
        // A cell that is on both sides was edited where it stands, or carried by a block.
        Operation::SetCell(edit) if edit.from.is_some() && edit.to.is_some() => None,
        Operation::SetCell(edit)
            if edit
                .from
                .is_some_and(|from| mapper.alignment.block_from(from).is_some()) =>
        {
            None
        }
        Operation::SetCell(edit) => of_cell(edit),
        Operation::ChangeDisplay(edit) => of_cell(edit),
        _ => operation
            .ranges()
            .iter()
            .map(of_range)
            .reduce(|all, next| next.and(all))?,
    };
    axis.map(PartOf::of_lines)
}

fn goes_with_lines(edit: &ObjectEdit) -> bool {
    !matches!(
        edit.object().kind.info().anchor,
        Anchor::Body | Anchor::Drawing
    )
}

/// A table takes in the rows that are typed under it, and so does its filter.
fn fold_table_growth(structure: &Structure, pair: &SheetPair, changes: &mut [Change]) {
    let gained_rows = |edit: &ObjectEdit| {
        let (old, new) = (edit.old.as_ref()?, edit.new.as_ref()?);
        let only_grew = matches!(old.kind, Kind::Table | Kind::Filter)
            && old.name == new.name
            && edit.fields.iter().all(|it| it.field == "range");
        let (before, after) = (pair.range(*old.ranges.first()?)?, *new.ranges.first()?);
        match after.without(before)[..] {
            [gained]
                if only_grew && after.encloses(before) && old.as_table().connection.is_none() =>
            {
                structure.adds(gained)
            }
            _ => None,
        }
    };
    for change in changes.iter_mut().filter(|change| change.is_edit()) {
        change.part_of = change
            .operation
            .object_edit()
            .and_then(gained_rows)
            .map(PartOf::of_lines);
    }
}

/// A fill, a paste or an insert splits and stretches the merged ranges and conditional formats that it
/// passes over. Those belong to it, as long as no rule says anything new.
fn fold_what_cells_carry(mapper: &Mapper<'_>, pair: &SheetPair, changes: &mut [Change]) {
    let is_carried_kind = |it: &Change| {
        it.operation.object_edit().is_some_and(|it| {
            matches!(
                it.object().kind,
                Kind::MergedRange | Kind::ConditionalFormat
            )
        })
    };
    if !changes.iter().any(is_carried_kind) {
        return;
    }
    let causes = changes
        .iter()
        .filter(|it| it.is_edit() && it.category().is_grid() && !it.has_old_address());
    let causes = causes.filter(|it| !matches!(it.operation, Operation::SetLineState { .. }));
    let causes = Index::new(
        causes
            .filter_map(|it| Some((it.place()?, it.category())))
            .collect(),
    );
    let [old, new] = [&mapper.old.sheets[pair.old], &mapper.new.sheets[pair.new]];
    // The parts of a split rule differ in their formulas' references, and in nothing else.
    let words = |rule: &Object| {
        Vec::from_iter(rule.fields.iter().map(|field| {
            match &field.value {
                FieldValue::Formula(text) => Vec::from_iter(
                    tokenize(text)
                        .filter(|it| !matches!(it.kind, TokenKind::Area(_)))
                        .map(|it| it.text),
                )
                .concat(),
                FieldValue::Text(text) => text.clone(),
            }
        }))
    };
    let [old_rules, new_rules] =
        [old, new].map(|it| BTreeSet::from_iter(it.objects_of(Kind::ConditionalFormat).map(words)));
    for change in changes
        .iter_mut()
        .filter(|it| it.is_edit() && is_carried_kind(it))
    {
        let Some(edit) = change.operation.object_edit() else {
            continue;
        };
        let is_known = |rule: &Object| {
            rule.kind == Kind::MergedRange
                || (old_rules.contains(&words(rule)) && new_rules.contains(&words(rule)))
        };
        let before = Vec::from_iter(
            edit.old
                .iter()
                .flat_map(|it| &it.ranges)
                .filter_map(|&it| pair.range(it)),
        );
        let after = edit.new.as_ref().map_or(&[][..], |it| &it.ranges);
        let differing = [(&before[..], after), (after, &before[..])].map(|(own, other)| {
            other
                .iter()
                .take(MOST_PARTS)
                .fold(own.to_vec(), |left, &hole| {
                    left.into_iter().flat_map(|it| it.without(hole)).collect()
                })
        });
        let cause = differing
            .concat()
            .into_iter()
            .map(|range| causes.crossing(range).next().map(|it| it.1))
            .reduce(|all, next| next.and(all));
        if edit.old.iter().chain(&edit.new).all(is_known) {
            change.part_of = cause.flatten().map(|category| match category {
                Category::Row => PartOf::Row,
                Category::Column => PartOf::Column,
                Category::Range => PartOf::Range,
                _ => PartOf::Cell,
            });
        }
    }
}

/// The `#VALUE!` that a cell stores for a picture or a data type comes and goes with it.
fn fold_stand_ins(changes: &mut [Change]) {
    let is_in_cell = |change: &&Change| {
        let is_rich_value = change
            .operation
            .object_edit()
            .is_some_and(|edit| edit.object().kind == Kind::RichValue);
        is_rich_value && change.is_edit() && change.action() != Action::Modified
    };
    let key = |change: &Change| Some((change.cell()?, change.action()));
    let places: BTreeSet<_> = changes.iter().filter(is_in_cell).filter_map(key).collect();
    if places.is_empty() {
        return;
    }
    for change in changes.iter_mut().filter(|change| change.is_edit()) {
        if change.category() == Category::ValueHardcoded
            && key(change).is_some_and(|key| places.contains(&key))
        {
            change.part_of = Some(PartOf::Cell);
        }
    }
}

/// Puts the cells and lines that a pivot or a query wrote under one edit.
fn fold_refresh(output: &refresh::Output<'_>, changes: &mut Vec<Change>) {
    let part_of = Some(if output.is_pivot() {
        PartOf::Pivot
    } else {
        PartOf::Query
    });
    let mut written = Vec::new();
    for change in changes.iter_mut() {
        if change.is_edit() && output.explains(&change.operation) {
            change.part_of = part_of;
            written.push(&change.operation);
        }
    }
    if written.is_empty() {
        return;
    }
    let mut refresh = output.refresh(&written);
    for change in changes.iter_mut() {
        if change.is_edit() && output.explains_format(&change.operation) {
            change.part_of = part_of;
        }
    }
    let is_own = |change: &Change| {
        change.is_edit()
            && change.category() != Category::Name
            && change
                .operation
                .name()
                .is_some_and(|name| name == refresh.name)
    };
    if let Some(index) = changes.iter().position(is_own) {
        let only_resizes = |edit: &&ObjectEdit| {
            edit.action == Action::Modified && edit.fields.iter().all(|it| it.field == "range")
        };
        // Otherwise an edit to its definition explains the cells.
        let Some(resized) = changes[index].operation.object_edit().filter(only_resizes) else {
            return;
        };
        refresh.resized = Some(resized.clone());
        changes.remove(index);
    }
    changes.push(Change::new(Operation::Refresh(Box::new(refresh)), None));
}
