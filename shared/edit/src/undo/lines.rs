//! Puts deleted rows or columns back among the other edits of a version.
//!
//! The old workbook is reshaped twice as the version reshaped it: once with blank lines where the deleted ones were, and once
//! with no deletion. The two differ in just what the deletion took: cells, notes, merged ranges and references.

use std::sync::Arc;

use xldiff_diff::{Appearance, Change, Content, Diff, Lines, Operation, Rewriter, SheetRef, apply};
use xldiff_formula::{Range, TokenKind, tokenize};
use xldiff_snapshot::{Kind, Snapshot};

use super::writing::{by_address, write_back};
use crate::Outcome;
use crate::wording::subject;

pub(super) fn put_back(
    [before, version]: [&Snapshot; 2],
    diff: &Diff,
    deleted: &Lines,
) -> Outcome<Snapshot> {
    let no_place = || {
        "the lines around those were also sorted or moved, so they have no place to go back to; take back the whole version"
            .to_owned()
    };
    let pair = deleted.sheet.old.and_then(|it| diff.alignment.of_old(it));
    let (pair, axis, (first, last)) = (pair.ok_or_else(no_place)?, deleted.axis, deleted.span());
    let above = pair.map(axis).kept().filter(|it| it.old_end() <= first);
    let start = above.map(|it| it.new_end()).max().unwrap_or(0);
    let room = Lines {
        sheet: Arc::new(SheetRef {
            name: deleted.sheet.name.clone(),
            old: Some(pair.new),
            ..*deleted.sheet
        }),
        axis,
        range: Range::lines(axis, start, (start + last - first).min(axis.size() - 1)),
    };

    let operations = || diff.changes.iter().map(|it| &it.operation);
    let is_deletion =
        |it: &Operation| matches!(it, Operation::DeleteLines { lines } if lines == deleted);
    let others = operations().filter(|it| reshapes(it) && !is_deletion(it));
    let others = others.map(|it| past(&room, it.clone()));
    let others = others.collect::<Option<Vec<_>>>().ok_or_else(no_place)?;
    let to_output = Rewriter::new(before, &others);
    let map = to_output
        .alignment()
        .of_old(pair.old)
        .map(|it| it.map(axis));
    if map.and_then(|it| it.span((first, last))) != Some(room.span()) {
        return Err(no_place());
    }
    let whole = apply(before, &others);
    let insertion = Operation::InsertLines {
        lines: room,
        appearance: Arc::new(Appearance::of(&whole, pair.new)),
    };
    let went_along = diff.changes.iter().filter(|it| went_with(it, deleted));
    let taken = operations().filter(|it| reshapes(it));
    let short = apply(before, taken.chain(went_along.map(|it| &it.operation)));
    let mut back = by_address(&apply(&short, [&insertion]), &whole);

    let opened = crate::editor::written(version, vec![insertion])?;
    if let Some(table) = back.iter().find(|it| is_other_table(it, &opened)) {
        return Err(format!(
            "{} held those lines, and was changed too; take back that edit first",
            subject(table)
        ));
    }
    // A formula that lost its reference, and was then corrected, stays corrected.
    back.retain(|it| is_untouched(it, &opened));
    check_names(&back, before, version)?;
    write_back(&opened, back, before, &to_output)
}

fn reshapes(operation: &Operation) -> bool {
    use Operation::*;
    matches!(
        operation,
        AddSheet { .. }
            | RemoveSheet { .. }
            | RenameSheet { .. }
            | MoveSheet { .. }
            | InsertLines { .. }
            | DeleteLines { .. }
            | MoveLines { .. }
            | SortLines { .. }
            | SortRange { .. }
            | MoveBlock { .. }
    )
}

/// The operation with its new addresses as they are once the room is made. It has none if the room would split them.
fn past(room: &Lines, mut operation: Operation) -> Option<Operation> {
    let (axis, start, count) = (room.axis, room.span().0, room.range.extent(room.axis));
    if operation.sheet().and_then(|it| it.new) != room.sheet.new {
        return Some(operation);
    }
    let shift = |range: &mut Range| {
        let (first, last) = range.span(axis);
        if first >= start {
            *range = range.with_span(axis, (first + count, last + count));
        }
        (last < start || (first >= start && last + count < axis.size())).then_some(())
    };
    match &mut operation {
        Operation::InsertLines { lines, .. } | Operation::MoveLines { lines, .. }
            if lines.axis == axis =>
        {
            shift(&mut lines.range)?;
        }
        Operation::SortLines { lines, order, .. } if lines.axis == axis => {
            shift(&mut lines.range)?;
            let below = order.iter_mut().filter(|it| it.new >= start);
            below.for_each(|it| it.new += count);
        }
        Operation::MoveBlock { to, .. } => shift(to)?,
        Operation::SortRange { range, .. } if range.last.line(axis) >= start => return None,
        _ => {}
    }
    Some(operation)
}

/// Whether it removes an object that lay in the lines. A drawing would otherwise outlive them.
fn went_with(change: &Change, deleted: &Lines) -> bool {
    change.operation.object_edit().is_some_and(|edit| {
        let ranges = &edit.object().ranges;
        edit.new.is_none()
            && change.is_carried()
            && edit.sheet.as_ref() == Some(&deleted.sheet)
            && !ranges.is_empty()
            && ranges.iter().all(|&it| deleted.range.encloses(it))
    })
}

/// Whether the workbook has what the change replaces, so that no other edit changed that.
fn is_untouched(change: &Change, book: &Snapshot) -> bool {
    if let Operation::SetCell(edit) = &change.operation {
        return edit.new_place().and_then(|it| Content::at(book, it)) == edit.old;
    }
    change.operation.object_edit().is_some_and(|edit| {
        let sheet = edit.sheet.as_ref().and_then(|it| it.new);
        let objects = sheet.map_or(&book.objects, |it| &book.sheets[it].objects);
        edit.old.as_ref().is_none_or(|old| objects.contains(old))
    })
}

/// Whether it is to a table that is still there, and not as the deletion left it.
fn is_other_table(change: &Change, book: &Snapshot) -> bool {
    let table = change.operation.object_edit().map(|it| it.object());
    table.is_some_and(|table| {
        let mut tables = book.objects_of(Kind::Table);
        table.kind == Kind::Table
            && tables.any(|it| it.1.name == table.name)
            && !is_untouched(change, book)
    })
}

/// A formula that comes back must find the names that it uses.
fn check_names(back: &[Change], before: &Snapshot, version: &Snapshot) -> Outcome {
    let is_in_version = |name: &str| version.objects_of(Kind::Name).any(|it| it.1.name == name);
    let names = before.objects_of(Kind::Name).map(|it| it.1.name.as_str());
    let gone = Vec::from_iter(names.filter(|it| !is_in_version(it)));
    let contents = back
        .iter()
        .filter_map(|it| it.operation.cell_edit()?.new.as_ref());
    let tokens = contents.filter_map(Content::formula).flat_map(tokenize);
    let mut used = tokens
        .filter(|it| it.kind == TokenKind::Name)
        .map(|it| it.text);
    match used.find(|it| gone.contains(it)) {
        Some(name) => Err(format!(
            "their formulas use the name {name}, which that version removed or renamed; take back that edit first"
        )),
        None => Ok(()),
    }
}
