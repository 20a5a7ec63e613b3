//! Compares names, tables, charts, rules and all other objects, each kind in the same way.

pub(super) mod drawings;
mod edit;
mod fields;
mod pairing;
mod priorities;
mod rules;
mod scope;

use std::collections::BTreeSet;

use xldiff_snapshot::{Kind, Object, Snapshot};

use crate::mapping::{Host, Mapper};
use crate::model::Operation;
use scope::Scope;

/// The objects of a sheet that is on one side or both; with no sheet, those of the workbook.
pub(crate) fn compare_objects(
    mapper: &Mapper<'_>,
    old_sheet: Option<usize>,
    new_sheet: Option<usize>,
) -> Vec<Operation> {
    fn of(snapshot: &Snapshot, sheet: Option<usize>, is_workbook: bool) -> &[Object] {
        match sheet {
            Some(sheet) => &snapshot.sheets[sheet].objects,
            None if is_workbook => &snapshot.objects,
            None => &[],
        }
    }
    let is_workbook = old_sheet.is_none() && new_sheet.is_none();
    let (old, new) = (
        of(mapper.old, old_sheet, is_workbook),
        of(mapper.new, new_sheet, is_workbook),
    );
    let scope = Scope {
        mapper,
        host: Host::of(old_sheet, new_sheet),
    };
    let kinds: BTreeSet<Kind> = old.iter().chain(new).map(|object| object.kind).collect();
    let mut operations = Vec::new();
    for kind in kinds {
        let [old, new] =
            [old, new].map(|all| Vec::from_iter(all.iter().filter(|object| object.kind == kind)));
        let (pairs, kept) = scope.pairs(kind, old.clone(), new.clone());
        let edits = pairs.iter().filter_map(|&(old, new)| scope.edit(old, new));
        operations.extend(edits.map(Box::new).map(Operation::ReplaceObject));
        if kind.info().has_priority {
            let order = scope.priorities(&[kept, pairs].concat(), &old, &new);
            operations.extend(order.map(Box::new).map(Operation::ReorderRules));
        }
    }
    operations
}
