//! Writes changes that lead back. The writer takes a chart or a picture that returns from the old package.

use std::sync::Arc;

use xldiff_diff::{
    CellEdit, Change, ObjectEdit, Operation, Options, Rewriter, RuleOrder, SheetRef, compare,
};
use xldiff_snapshot::{Object, Snapshot};
use xldiff_writer::{SourceWorkbook, WriteStep, calculated};

use crate::Outcome;

/// What differs between two workbooks whose cells stand at the same addresses, but for their results.
pub(super) fn by_address(old: &Snapshot, new: &Snapshot) -> Vec<Change> {
    let options = Options {
        align: false,
        ..Options::default()
    };
    let mut changes = compare(old, new, &options).changes;
    changes.retain(|it| {
        !matches!(
            it.operation,
            Operation::DropResults { .. } | Operation::ChangeDisplay(_)
        )
    });
    changes
}

/// `to_output` takes the cells and objects of `before` to where the changes have them.
pub(super) fn write_back(
    workbook: &Snapshot,
    changes: Vec<Change>,
    before: &Snapshot,
    to_output: &Rewriter<'_>,
) -> Outcome<Snapshot> {
    let steps = Vec::from_iter(changes.into_iter().map(|it| WriteStep {
        original: as_in(before, to_output, &it.operation),
        operation: it.operation,
    }));
    let source = SourceWorkbook {
        snapshot: before,
        to_output,
    };
    let written = xldiff_writer::write(workbook, &steps, Some(&source), &calculated);
    let written = written.map_err(|why| {
        format!(
            "it cannot be taken back alone: {why}; take back the whole version, or do it in Excel"
        )
    })?;
    Ok(written.snapshot)
}

/// The operation with what it brings as `before` has it.
fn as_in(before: &Snapshot, to_output: &Rewriter<'_>, operation: &Operation) -> Option<Operation> {
    let alignment = to_output.alignment();
    let on = |index: usize| {
        Arc::new(SheetRef {
            name: before.sheets[index].name.clone(),
            old: None,
            new: Some(index),
            visibility: before.sheets[index].visibility,
        })
    };
    let index = match operation.sheet() {
        Some(sheet) => Some(alignment.of_new(sheet.new?)?.old),
        None => None,
    };
    let source_of = |object: &Object| {
        let all = index.map_or(&before.objects, |it| &before.sheets[it].objects);
        let mut alike = all.iter().filter(|it| it.kind == object.kind);
        let found = alike.find(|it| to_output.carried(it, index).as_ref() == Some(object));
        found.cloned()
    };
    Some(match operation {
        Operation::SetCell(edit) => {
            let (sheet, at) = alignment.backward(edit.new_place()?)?;
            Operation::SetCell(CellEdit {
                sheet: on(sheet),
                to: Some(at),
                ..edit.clone()
            })
        }
        Operation::ReorderRules(order) => Operation::ReorderRules(Box::new(RuleOrder {
            sheet: on(index?),
            rules: order.rules.iter().map(source_of).collect::<Option<_>>()?,
            ..(**order).clone()
        })),
        Operation::SetSheetProperties {
            properties, fields, ..
        } => Operation::SetSheetProperties {
            sheet: on(index?),
            properties: properties.clone(),
            fields: fields.clone(),
        },
        other => {
            let edit = other.object_edit()?;
            let new = match &edit.new {
                Some(new) => Some(source_of(new)?),
                None => None,
            };
            Operation::ReplaceObject(Box::new(ObjectEdit {
                sheet: index.map(on),
                new,
                ..edit.clone()
            }))
        }
    })
}
