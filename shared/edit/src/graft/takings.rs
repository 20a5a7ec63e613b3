//! The two workbooks of a graft, and what is taken from the copy.

use std::collections::BTreeSet;
use std::sync::Arc;

use xldiff_diff::{
    Alignment, Change, Flag, ObjectEdit, Operation, PartOf, Place, SheetPair, SheetRef,
};
use xldiff_formula::Range;
use xldiff_graph::Index;
use xldiff_snapshot::{Kind, Snapshot};
use xldiff_writer::{StoredSheet, WriteStep};

use crate::Outcome;
use crate::wording::subject;

pub(super) struct Sides<'a> {
    pub original: &'a Snapshot,
    pub copy: &'a Snapshot,
    /// The sheets of the original, and those of the copy.
    pub stored: [Vec<StoredSheet>; 2],
    pub alignment: &'a Alignment,
    /// For each sheet of the copy, these are the ranges that are merged in both.
    merged: Vec<Index<Range>>,
}

impl<'a> Sides<'a> {
    pub fn new([original, copy]: [&'a Snapshot; 2], alignment: &'a Alignment) -> Outcome<Self> {
        let stored = |book| StoredSheet::all(book).map_err(|why| why.to_string());
        let merged_in = |book: &'a Snapshot, sheet: usize| {
            let merged = book.sheets[sheet].objects_of(Kind::MergedRange);
            merged.flat_map(|it| it.ranges.iter().copied())
        };
        let in_both = |sheet| {
            let pair = alignment.of_new(sheet).into_iter();
            let before = BTreeSet::from_iter(pair.flat_map(|it| merged_in(original, it.old)));
            let in_both = merged_in(copy, sheet).filter(|it| before.contains(it));
            Index::new(in_both.map(|it| (it, it)).collect())
        };
        Ok(Self {
            original,
            copy,
            stored: [stored(original)?, stored(copy)?],
            alignment,
            merged: (0..copy.sheets.len()).map(in_both).collect(),
        })
    }

    /// The range around a cell of the copy, if it is merged in both workbooks.
    pub fn merged_around(&self, (sheet, at): Place) -> Option<Range> {
        self.merged[sheet].crossing(at.into()).next().map(|it| it.1)
    }

    pub fn stored_of(&self, pair: &SheetPair) -> [&StoredSheet; 2] {
        [&self.stored[0][pair.old], &self.stored[1][pair.new]]
    }
}

pub(super) fn sheet_ref(copy: &Snapshot, pair: &SheetPair) -> Arc<SheetRef> {
    let sheet = &copy.sheets[pair.new];
    Arc::new(SheetRef {
        name: sheet.name.clone(),
        old: Some(pair.old),
        new: Some(pair.new),
        visibility: sheet.visibility,
    })
}

#[derive(Default)]
pub(super) struct Takings {
    pub steps: Vec<WriteStep>,
    pub kept: Vec<String>,
    /// These remove the charts and pictures that either the script or its save removed.
    pub lost_drawings: Vec<ObjectEdit>,
    /// A warning about the changes that may be edits, and are not taken.
    pub left_behind: Option<String>,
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
}
