//! The operations for cells whose content differs.

use xldiff_snapshot::Snapshot;

use super::differences::{Differences, content};
use super::structure::Structure;
use crate::mapping::{Mapper, SheetPair};
use crate::model::{CellEdit, Content, Operation, Place};

fn content_at(snapshot: &Snapshot, place: Option<Place>) -> Option<Content> {
    let (sheet, at) = place?;
    Content::of(
        snapshot,
        sheet,
        &content(&snapshot.sheets[sheet].cells, at)?,
    )
}

/// A cell that went with its row, column or sheet.
fn removal(mapper: &Mapper<'_>, from: Place, old: Option<Content>) -> Operation {
    Operation::SetCell(CellEdit {
        sheet: mapper.sheets.of_old(from.0),
        from: Some(from),
        to: None,
        old,
        new: None,
    })
}

/// A cell that came with its row, column or sheet.
fn addition(mapper: &Mapper<'_>, (sheet, at): Place, new: Option<Content>) -> Operation {
    Operation::SetCell(CellEdit {
        sheet: mapper.sheets.of_new(sheet),
        from: None,
        to: Some(at),
        old: None,
        new,
    })
}

pub(super) fn of_removed_sheet(
    mapper: &Mapper<'_>,
    sheet: usize,
) -> impl Iterator<Item = Operation> {
    let cells = mapper.old.sheets[sheet]
        .cells
        .iter()
        .filter(|cell| !cell.is_filled);
    cells.map(move |cell| {
        removal(
            mapper,
            (sheet, cell.at),
            Content::of(mapper.old, sheet, &cell),
        )
    })
}

pub(super) fn of_added_sheet(mapper: &Mapper<'_>, sheet: usize) -> impl Iterator<Item = Operation> {
    let cells = mapper.new.sheets[sheet]
        .cells
        .iter()
        .filter(|cell| !cell.is_filled);
    cells.map(move |cell| {
        addition(
            mapper,
            (sheet, cell.at),
            Content::of(mapper.new, sheet, &cell),
        )
    })
}

pub(super) fn of_pair(
    mapper: &Mapper<'_>,
    pair: &SheetPair,
    differences: &Differences,
    structure: &Structure,
) -> Vec<Operation> {
    let in_sorts = differences.sorts.iter().flat_map(|sort| &sort.edits);
    let mut operations = Vec::with_capacity(differences.list.len());
    for difference in differences.list.iter().chain(in_sorts) {
        let (from, to) = (difference.old, difference.new);
        let (mut old, mut new) = (content_at(mapper.old, from), content_at(mapper.new, to));
        // A row that was typed over with another record has two operations for each cell.
        if from.is_none_or(|from| mapper.alignment.block_from(from).is_none()) {
            if let Some(from) =
                from.filter(|from| old.is_some() && structure.removes(from.1.into()).is_some())
            {
                operations.push(removal(mapper, from, old.take()));
            }
            if let Some(to) = to.filter(|to| new.is_some() && structure.adds(to.1.into()).is_some())
            {
                operations.push(addition(mapper, to, new.take()));
            }
        }
        if old.is_some() || new.is_some() {
            let sheet = mapper
                .sheets
                .of_new(to.map_or(pair.new, |(sheet, _)| sheet));
            operations.push(Operation::SetCell(CellEdit {
                sheet,
                from,
                to: to.map(|(_, at)| at),
                old,
                new,
            }));
        }
    }
    operations
}
