//! The handles by which operations name sheets, each made once.

use std::sync::{Arc, OnceLock};

use xldiff_snapshot::{Format, Sheet, Snapshot};

use super::alignment::Alignment;
use crate::model::{Appearance, SheetRef};

pub(crate) struct SheetRefs {
    old: Vec<Arc<SheetRef>>,
    new: Vec<Arc<SheetRef>>,
    /// These are copies, so each is made only when an operation needs it.
    appearances: Vec<OnceLock<Arc<Appearance>>>,
    format_table: OnceLock<Arc<[Format]>>,
}

impl SheetRefs {
    pub fn new(old: &Snapshot, new: &Snapshot, alignment: &Alignment) -> Self {
        let handle = |sheet: &Sheet, old, new| {
            Arc::new(SheetRef {
                name: sheet.name.clone(),
                old,
                new,
                visibility: sheet.visibility,
            })
        };
        let news: Vec<_> = (new.sheets.iter().enumerate())
            .map(|(index, sheet)| {
                handle(
                    sheet,
                    alignment.of_new(index).map(|pair| pair.old),
                    Some(index),
                )
            })
            .collect();
        let olds =
            old.sheets
                .iter()
                .enumerate()
                .map(|(index, sheet)| match alignment.of_old(index) {
                    Some(pair) => Arc::clone(&news[pair.new]),
                    None => handle(sheet, Some(index), None),
                });
        Self {
            old: olds.collect(),
            appearances: vec![OnceLock::new(); news.len()],
            new: news,
            format_table: OnceLock::new(),
        }
    }

    pub fn of_old(&self, index: usize) -> Arc<SheetRef> {
        Arc::clone(&self.old[index])
    }

    pub fn of_new(&self, index: usize) -> Arc<SheetRef> {
        Arc::clone(&self.new[index])
    }

    pub fn appearance(&self, new: &Snapshot, index: usize) -> Arc<Appearance> {
        let appearance = self.appearances[index].get_or_init(|| {
            let sheet = &new.sheets[index];
            Arc::new(Appearance {
                formats: sheet.formats.clone(),
                format_table: Arc::clone(self.format_table.get_or_init(|| new.formats[..].into())),
                rich_text: sheet.rich_text.clone(),
                rows: sheet.rows.clone(),
                columns: sheet.columns.clone(),
            })
        });
        Arc::clone(appearance)
    }
}
