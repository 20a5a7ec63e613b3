//! The steps that turn the formulas which read one other workbook into their stored values.

use std::sync::Arc;

use xldiff_diff::{Action, CellEdit, Content, ObjectEdit, Operation, SheetRef};
use xldiff_formula::{CellRef, Prefix, TokenKind, tokenize};
use xldiff_snapshot::{FillKind, Kind, Object, Snapshot, Value};

use super::reach::{formulas, objects};
use crate::error::{Result, WriteError};

pub(super) fn sheet_ref(snapshot: &Snapshot, index: usize) -> Arc<SheetRef> {
    let sheet = &snapshot.sheets[index];
    Arc::new(SheetRef {
        name: sheet.name.clone(),
        old: Some(index),
        new: Some(index),
        visibility: sheet.visibility,
    })
}

pub(super) fn removal(snapshot: &Snapshot, sheet: Option<usize>, object: &Object) -> Operation {
    Operation::ReplaceObject(Box::new(ObjectEdit {
        sheet: sheet.map(|index| sheet_ref(snapshot, index)),
        old: Some(object.clone()),
        new: None,
        action: Action::Removed,
        ranges: Vec::new(),
        fields: Vec::new(),
    }))
}

fn reads(formula: &str, book: &str) -> bool {
    let prefixes = tokenize(formula).filter(|token| token.kind == TokenKind::Prefix);
    prefixes
        .map(|token| Prefix::parse(token.text))
        .any(|it| it.book.unwrap_or(it.sheet) == book)
}

/// The link that a person means by its file name or its whole path.
pub(super) fn find_link<'a>(snapshot: &'a Snapshot, typed: &str) -> Result<&'a Object> {
    let links = Vec::from_iter(
        snapshot
            .objects_of(Kind::ExternalLink)
            .map(|(_, link)| link),
    );
    let file = typed
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(typed)
        .trim()
        .to_lowercase();
    let reason = match Vec::from_iter(links.iter().filter(|it| it.name.to_lowercase() == file))[..]
    {
        [link] if link.as_link().is_workbook => return Ok(link),
        [_] => "it is a DDE or OLE link".to_owned(),
        [] if links.is_empty() => "the workbook has no links".to_owned(),
        [] => format!(
            "the workbook links only to {}",
            Vec::from_iter(links.iter().map(|it| it.name.as_str())).join(", ")
        ),
        _ => "the workbook links to several files of that name".to_owned(),
    };
    Err(WriteError::Unwritable(format!(
        "cannot freeze {typed}: {reason}"
    )))
}

/// `removed` are the names that go anyway.
pub(super) fn operations(
    snapshot: &Snapshot,
    source: &str,
    removed: &[(Option<usize>, &Object)],
) -> Result<Vec<Operation>> {
    let link = find_link(snapshot, source)?;
    let refuse = |why: String| {
        Err(WriteError::Unwritable(format!(
            "cannot freeze {}: {why}",
            link.name
        )))
    };
    let mut users =
        objects(snapshot).filter(|(_, it)| formulas(it).any(|it| reads(it, &link.name)));
    if let Some((_, user)) = users.find(|user| !removed.contains(user)) {
        return refuse(format!(
            "{} reads it, and holds no stored value",
            crate::verify::described(user)
        ));
    }
    let mut operations = vec![removal(snapshot, None, link)];
    for (index, sheet) in snapshot.sheets.iter().enumerate() {
        let formulas = sheet.cells.formulas().iter();
        let is_linked =
            Vec::from_iter(formulas.map(|it| reads(&it.text(CellRef::default())[1..], &link.name)));
        let reference = sheet_ref(snapshot, index);
        for cell in sheet
            .cells
            .iter()
            .filter(|it| it.formula.is_some_and(|id| is_linked[id.index()]))
        {
            let fill = sheet.cells.fill_from(cell.at);
            let range = fill.map_or(cell.at.into(), |fill| fill.range);
            if fill.is_some_and(|it| it.kind == FillKind::Spill) && range.cell_count() > 1 {
                return refuse(format!(
                    "{}!{} spills, and other formulas may read its spill",
                    sheet.name, cell.at
                ));
            }
            if sheet.cells.within(range).count() as u64 != range.cell_count() {
                return refuse(format!(
                    "{}!{range} lacks some of its stored values",
                    sheet.name
                ));
            }
            for cell in sheet.cells.within(range) {
                if matches!(cell.value, Value::Empty | Value::Error(_)) {
                    return refuse(format!(
                        "{}!{} has no stored value, or an error",
                        sheet.name, cell.at
                    ));
                }
                operations.push(Operation::SetCell(CellEdit {
                    sheet: Arc::clone(&reference),
                    from: Some((index, cell.at)),
                    to: Some(cell.at),
                    old: Content::at(snapshot, (index, cell.at)),
                    new: Content::of_value(cell.value, snapshot.calendar),
                }));
            }
        }
    }
    Ok(operations)
}
