//! The two workbooks of a graft, and what is taken from the copy.

use std::sync::Arc;

use xldiff_diff::{Alignment, Change, Flag, Operation, PartOf, SheetPair, SheetRef};
use xldiff_snapshot::{Object, Snapshot};
use xldiff_writer::{StoredSheet, WriteStep};

use crate::wording::{object_on, subject};

pub(super) struct Sides<'a> {
    pub original: &'a Snapshot,
    pub copy: &'a Snapshot,
    /// The sheets of the original, and those of the copy.
    pub stored: [Vec<StoredSheet>; 2],
    pub alignment: &'a Alignment,
}

impl Sides<'_> {
    pub fn stored_of(&self, pair: &SheetPair) -> [&StoredSheet; 2] {
        [&self.stored[0][pair.old], &self.stored[1][pair.new]]
    }

    pub fn sheet_ref(&self, pair: &SheetPair) -> Arc<SheetRef> {
        let sheet = &self.copy.sheets[pair.new];
        Arc::new(SheetRef {
            name: sheet.name.clone(),
            old: Some(pair.old),
            new: Some(pair.new),
            visibility: sheet.visibility,
        })
    }
}

#[derive(Default)]
pub(super) struct Takings {
    pub steps: Vec<WriteStep>,
    pub kept: Vec<String>,
}

impl Takings {
    pub fn take(&mut self, operation: Operation) {
        self.take_mended(operation.clone(), operation);
    }

    /// `in_copy` is the operation with the save's damage in it.
    pub fn take_mended(&mut self, operation: Operation, in_copy: Operation) {
        let original = Some(in_copy);
        self.steps.push(WriteStep {
            operation,
            original,
        });
    }

    /// Goes by the diff's own judgement.
    pub fn take_unless_by_save(&mut self, change: Change) {
        let drops_results = matches!(change.operation, Operation::DropResults { .. });
        if drops_results || change.part_of == Some(PartOf::Save) {
            return;
        }
        match change.flags.contains(&Flag::ContentLost) {
            true => self.keep(&change),
            false => self.take(change.operation),
        }
    }

    pub fn keep(&mut self, change: &Change) {
        self.kept.push(subject(change));
    }

    pub fn keep_object(&mut self, object: &Object, sheet: &str) {
        self.kept.push(object_on(object, Some(sheet)));
    }
}
