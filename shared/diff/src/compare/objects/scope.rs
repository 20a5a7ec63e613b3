//! The sheet, or the workbook, whose objects are being compared.

use std::sync::Arc;

use xldiff_formula::Range;
use xldiff_snapshot::Object;

use crate::mapping::{Host, Mapper, SheetPair};
use crate::model::SheetRef;

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub mapper: &'a Mapper<'a>,
    pub host: Host,
}

impl Scope<'_> {
    /// Missing for the workbook, and for a sheet that was added or removed.
    pub fn pair(&self) -> Option<&SheetPair> {
        self.mapper.alignment.of_old(self.host.old_sheet?)
    }

    pub fn sheet(&self) -> Option<Arc<SheetRef>> {
        let new = self
            .host
            .new_sheet
            .map(|sheet| self.mapper.sheets.of_new(sheet));
        new.or_else(|| Some(self.mapper.sheets.of_old(self.host.old_sheet?)))
    }

    /// Where an old object's ranges are now. Deleted ones are left out.
    pub fn mapped(&self, old: &Object) -> Vec<Range> {
        match self.host.old_sheet {
            Some(sheet) => self
                .mapper
                .alignment
                .ranges_on(&old.ranges, sheet, self.host.new_sheet),
            None => old.ranges.clone(),
        }
    }
}
