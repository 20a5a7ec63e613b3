//! Carries over their names, tables, charts, rules, notes and settings.

mod blending;
mod edits;
mod scope;

use std::sync::Arc;

use xldiff_diff::{Action, Change, ObjectEdit, Operation, PartOf, SheetRef};

use crate::layout::{Kinship, SheetLayout};
use crate::ledger::Ledger;
use crate::output::Output;
use scope::Scope;

/// The objects of one sheet or, with none, of the workbook.
pub(crate) fn merge(output: &Output<'_>, sheet: Option<&SheetLayout>, ledger: &mut Ledger<'_>) {
    let (us, them) = (&output.sides.ours, &output.sides.theirs);
    let [our_sheet, their_sheet] = [
        sheet.and_then(|it| it.tab.ours),
        sheet.and_then(|it| it.tab.theirs),
    ];
    let changes = match sheet {
        None => &them.on_workbook[..],
        Some(sheet) => their_sheet
            .filter(|_| sheet.tab.kinship != Kinship::KeepOurs)
            .map_or(&[][..], |own| them.on_sheet(own)),
    };
    // A sheet that they did not add, and that comes back, has no changes for its objects.
    let restored =
        their_sheet.filter(|&own| our_sheet.is_none() && them.diff.alignment.of_new(own).is_some());
    if restored.is_none()
        && changes.iter().all(|it| {
            it.operation.object_edit().is_none()
                && !matches!(it.operation, Operation::ReorderRules(_))
        })
    {
        return;
    }
    let our_changes = us
        .diff
        .changes
        .iter()
        .filter(|it| it.operation.sheet().map(|it| it.new) == sheet.map(|_| our_sheet));
    let scope = Scope {
        output,
        handle: sheet.map(|it| Arc::clone(&it.handle)),
        our_sheet,
        their_sheet,
        takes_all: sheet.is_some_and(|it| it.tab.kinship == Kinship::TakeTheirs),
        ours: if sheet.is_none() {
            &us.snapshot.objects
        } else {
            our_sheet.map_or(&[], |own| &us.snapshot.sheets[own].objects)
        },
        our_edits: our_changes
            .filter_map(|it| Some((it.operation.object_edit()?.old.as_ref()?, it)))
            .collect(),
    };
    if let Some(own) = restored {
        for object in &them.snapshot.sheets[own].objects {
            let handle = SheetRef {
                name: them.snapshot.sheets[own].name.clone(),
                old: None,
                new: Some(own),
                visibility: Default::default(),
            };
            let edit = ObjectEdit {
                sheet: Some(Arc::new(handle)),
                old: None,
                new: Some(object.clone()),
                action: Action::Added,
                ranges: object.ranges.clone(),
                fields: Vec::new(),
            };
            let change = Change::new(
                Operation::ReplaceObject(Box::new(edit.clone())),
                Some(PartOf::Sheet),
            );
            scope.merge_edit(&change, &edit, ledger);
        }
        return;
    }
    for &change in changes {
        match (&change.operation, change.operation.object_edit()) {
            (Operation::ReorderRules(order), _) => scope.merge_order(change, order, ledger),
            // What went with their deleted lines goes with ours, or stays with them.
            (_, Some(edit)) if edit.new.is_none() && change.is_carried() => {}
            (_, Some(edit)) => scope.merge_edit(change, edit, ledger),
            _ => {}
        }
    }
}
