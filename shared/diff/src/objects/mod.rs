//! Compares names, tables, charts, rules and all other objects, each kind in the same way.

mod drawings;
mod entry;
mod fields;
mod pairing;
mod priorities;
mod rules;
mod tables;

use std::collections::BTreeSet;

use xldiff_snapshot::{Kind, Object, Snapshot};

pub(crate) use fields::describe;

use crate::references::{Host, Mapper};
use crate::{Change, SheetPair};

/// The objects of one sheet, or of the workbook, on both sides.
#[derive(Clone, Copy)]
struct Scope<'a> {
    mapper: &'a Mapper<'a>,
    host: Host,
}

/// The objects of a sheet that is on one side or both; with no sheet, those of the workbook.
pub(crate) fn compare(
    mapper: &Mapper<'_>,
    old_sheet: Option<usize>,
    new_sheet: Option<usize>,
) -> Vec<Change> {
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
    let mut changes = Vec::new();
    for kind in old
        .iter()
        .chain(new)
        .map(|object| object.kind)
        .collect::<BTreeSet<_>>()
    {
        let [old, new] = [old, new].map(|all| {
            all.iter()
                .filter(|object| object.kind == kind)
                .collect::<Vec<_>>()
        });
        let (pairs, kept) = scope.pairs(kind, old.clone(), new.clone());
        changes.extend(pairs.iter().filter_map(|&(old, new)| scope.entry(old, new)));
        if kind == Kind::ConditionalFormat {
            changes.extend(scope.priorities(&[kept, pairs].concat(), &old, &new));
        }
    }
    changes
}

impl Scope<'_> {
    /// Missing for the workbook, and for a sheet that came or went.
    fn pair(&self) -> Option<&SheetPair> {
        self.mapper.alignment.of_old(self.host.old_sheet?)
    }

    /// The new name whenever the sheet survives.
    fn sheet_name(&self) -> Option<&str> {
        let new = self
            .host
            .new_sheet
            .map(|sheet| &self.mapper.new.sheets[sheet]);
        let old = self
            .host
            .old_sheet
            .map(|sheet| &self.mapper.old.sheets[sheet]);
        Some(&new.or(old)?.name)
    }
}
