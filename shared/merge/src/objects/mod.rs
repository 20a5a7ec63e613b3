//! Carries over their names, tables, charts, rules, notes and settings.

mod blending;
mod drift;
mod edits;
mod losses;
mod scope;

use std::collections::BTreeMap;
use std::sync::Arc;

use xldiff_diff::{Action, Change, ObjectEdit, Operation, PartOf, SheetRef};

use crate::layout::{Kinship, SheetLayout};
use crate::ledger::Ledger;
use crate::output::Output;
use crate::side::MergeInputs;
pub(crate) use losses::{LOST_BY_OURS, is_lost_object};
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
    let our_changes = us
        .object_changes
        .iter()
        .copied()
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
    let first_step = ledger.steps.len();
    scope.restore_losses(changes, ledger);
    // The categories in which a conflict, or another program's save, stands between their objects and the result.
    let mut unsettled = them.resaved.clone();
    for &change in changes {
        let conflicts = ledger.open.len() + ledger.settled.len();
        match (&change.operation, change.operation.object_edit()) {
            (Operation::ReorderRules(order), _) => scope.merge_order(change, order, ledger),
            // What went with their deleted lines goes with ours, or stays with them.
            (_, Some(edit)) if edit.new.is_none() && change.is_carried() => {}
            (_, Some(edit)) => scope.merge_edit(change, edit, ledger),
            _ => {}
        }
        if ledger.open.len() + ledger.settled.len() > conflicts {
            unsettled.insert(change.category());
        }
    }
    let base = sheet.filter(|it| it.tab.kinship == Kinship::Edited && ledger.unmoved.is_empty());
    if let Some(base) = base.and_then(|it| it.tab.base) {
        for kind in drift::KINDS
            .into_iter()
            .filter(|it| !unsettled.contains(&it.info().category))
        {
            scope.carry_drift(kind, base, first_step, ledger);
        }
    }
}

/// Excel keeps the ranges of a waterfall and its kin in hidden names that it numbers itself. Gives each
/// that both sides added, with a free name for theirs.
pub(crate) fn chart_names(sides: &MergeInputs<'_>) -> Vec<(String, String)> {
    let [base, ours, theirs] =
        [sides.base, sides.ours.snapshot, sides.theirs.snapshot].map(|snapshot| {
            let names = snapshot
                .names()
                .filter(|(_, it)| it.name.starts_with("_xlchart."));
            BTreeMap::from_iter(names.map(|(_, it)| (it.name, it.refers_to)))
        });
    let number = |name: &str| name.rsplit('.').next()?.parse::<u64>().ok();
    let last = ours
        .keys()
        .chain(theirs.keys())
        .filter_map(|it| number(it))
        .max()
        .unwrap_or(0);
    let is_taken = |name: &&&str| {
        !base.contains_key(*name) && ours.get(*name).is_some_and(|it| *it != theirs[*name])
    };
    let free = |(name, by): (&&str, u64)| {
        let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
        (
            (*name).to_owned(),
            format!("{stem}{}", last.saturating_add(by)),
        )
    };
    theirs.keys().filter(is_taken).zip(1..).map(free).collect()
}
