//! The cells whose displayed text differs.

use xldiff_snapshot::{Formatter, Snapshot};

use crate::mapping::{Mapper, SheetPair};
use crate::model::{CellEdit, Content, Operation, Place};

fn displayed(snapshot: &Snapshot, formatter: &Formatter, (sheet, at): Place) -> Option<Content> {
    let sheet = &snapshot.sheets[sheet];
    let value = sheet.cells.get(at)?.value;
    Content::shown(formatter.display(value, sheet.formats.at(at)), value)
}

pub(super) fn compare(mapper: &Mapper<'_>, pair: &SheetPair) -> Vec<Operation> {
    let Mapper {
        old,
        new,
        alignment,
        ..
    } = *mapper;
    let (old_formatter, new_formatter) = (Formatter::new(old), Formatter::new(new));
    let olds = old.sheets[pair.old]
        .cells
        .iter()
        .map(|cell| (pair.old, cell.at));
    let news = new.sheets[pair.new]
        .cells
        .iter()
        .map(|cell| (pair.new, cell.at));
    let was_empty = |from: Option<Place>| {
        from.is_none_or(|(sheet, at)| old.sheets[sheet].cells.get(at).is_none())
    };
    let from_old = olds.map(|from| (Some(from), alignment.forward(from)));
    let from_new = news
        .map(|to| (alignment.backward(to), Some(to)))
        .filter(|&(from, _)| was_empty(from));
    let operation = |(from, to): (Option<Place>, Option<Place>)| {
        let before = from.and_then(|from| displayed(old, &old_formatter, from));
        let after = to.and_then(|to| displayed(new, &new_formatter, to));
        if before.as_ref().map(|it| it.text()) == after.as_ref().map(|it| it.text()) {
            return None;
        }
        Some(Operation::ChangeDisplay(Box::new(CellEdit {
            sheet: mapper
                .sheets
                .of_new(to.map_or(pair.new, |(sheet, _)| sheet)),
            from,
            to: to.map(|(_, at)| at),
            old: before,
            new: after,
        })))
    };
    from_old.chain(from_new).filter_map(operation).collect()
}
