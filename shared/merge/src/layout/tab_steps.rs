//! The steps that give our workbook the sheets of the result.

use super::tab::Tab;
use crate::ledger::Ledger;
use crate::side::MergeInputs;
use std::sync::Arc;
use xldiff_diff::{Appearance, Change, Operation, SheetProperties, SheetRef};
use xldiff_snapshot::Sheet;

pub(super) fn removed_handle(sheet: &Sheet, index: usize) -> Arc<SheetRef> {
    Arc::new(SheetRef {
        name: sheet.name.clone(),
        old: Some(index),
        new: None,
        visibility: sheet.visibility,
    })
}

/// `index` is the tab's place in the result.
pub(super) fn handle(sides: &MergeInputs<'_>, tab: &Tab, index: usize) -> Arc<SheetRef> {
    let ours = tab.ours.map(|own| &sides.ours.snapshot.sheets[own]);
    let sheet = ours.or(tab.theirs.map(|own| &sides.theirs.snapshot.sheets[own]));
    let visibility = tab
        .properties
        .as_ref()
        .map(|it| it.visibility)
        .or(sheet.map(|it| it.visibility));
    Arc::new(SheetRef {
        name: tab.name.clone(),
        old: tab.ours,
        new: Some(index),
        visibility: visibility.unwrap_or_default(),
    })
}

pub(super) fn push_steps(
    sides: &MergeInputs<'_>,
    tab: &Tab,
    handle: &Arc<SheetRef>,
    ledger: &mut Ledger<'_>,
) {
    let sheet = || Arc::clone(handle);
    let Some(ours) = tab.ours.map(|own| &sides.ours.snapshot.sheets[own]) else {
        let Some(index) = tab.theirs else { return };
        let theirs = &sides.theirs.snapshot.sheets[index];
        let add = |sheet| Operation::AddSheet {
            sheet,
            properties: SheetProperties::of(theirs),
            appearance: Arc::new(Appearance::of(sides.theirs.snapshot, index)),
        };
        let as_theirs = Arc::new(SheetRef {
            name: theirs.name.clone(),
            old: None,
            new: Some(index),
            visibility: theirs.visibility,
        });
        return ledger.push(add(sheet()), Some(&Change::new(add(as_theirs), None)));
    };
    if ours.name != tab.name {
        ledger.push(
            Operation::RenameSheet {
                sheet: sheet(),
                old_name: ours.name.clone(),
            },
            None,
        );
    }
    if tab.is_moved {
        ledger.push(Operation::MoveSheet { sheet: sheet() }, None);
    }
    if let Some(properties) = tab.properties.clone() {
        let fields = SheetProperties::of(ours).changes_to(&properties);
        let mut source = tab
            .theirs
            .iter()
            .flat_map(|&own| sides.theirs.on_sheet(own))
            .copied();
        let source = source.find(|it| matches!(it.operation, Operation::SetSheetProperties { .. }));
        ledger.push(
            Operation::SetSheetProperties {
                sheet: sheet(),
                properties,
                fields,
            },
            source,
        );
    }
}
