//! The objects of one sheet, or of the workbook, and which of ours answers to one of theirs.

use super::blending::same;
use crate::output::Output;
use std::collections::BTreeMap;
use std::sync::Arc;
use xldiff_diff::{Change, PartOf, SheetRef};
use xldiff_formula::Range;
use xldiff_snapshot::{Anchor, FieldValue, Kind, Object};

pub(super) struct Scope<'a> {
    pub output: &'a Output<'a>,
    pub handle: Option<Arc<SheetRef>>,
    pub our_sheet: Option<usize>,
    pub their_sheet: Option<usize>,
    pub takes_all: bool,
    pub ours: &'a [Object],
    /// By the base's object.
    pub our_edits: BTreeMap<&'a Object, &'a Change>,
}

/// What we have where they changed an object.
pub(super) struct Counterpart<'a> {
    pub object: Option<&'a Object>,
    /// Unless we left it alone.
    pub edit: Option<&'a Change>,
}

fn overlap(a: &[Range], b: &[Range]) -> bool {
    a.iter()
        .any(|a| b.iter().any(|b| a.intersection(*b).is_some()))
}

impl<'a> Scope<'a> {
    pub fn carried(&self, ours: &Object) -> Option<Object> {
        self.output.from_ours.carried(ours, self.our_sheet)
    }

    /// Our object for one of the base. `None` if we split or joined it so that it cannot be found.
    pub fn of_base(&self, base: &Object) -> Option<Counterpart<'a>> {
        if let Some(&change) = self.our_edits.get(base) {
            let object = change.operation.object_edit()?.new.as_ref();
            return Some(Counterpart {
                object,
                edit: (change.part_of != Some(PartOf::Save)).then_some(change),
            });
        }
        let alignment = &self.output.sides.ours.diff.alignment;
        let base_sheet = self
            .our_sheet
            .and_then(|own| Some(alignment.of_new(own)?.old));
        let moved = |range: &Range| match base.kind.info().anchor {
            Anchor::Cell if range.cell_count() == 1 => {
                Some(alignment.forward((base_sheet?, range.first))?.1.into())
            }
            _ => Some(alignment.range(base_sheet?, *range)?.1),
        };
        let now: Vec<Range> = base.ranges.iter().filter_map(moved).collect();
        let texts = |it: &Object| {
            Vec::from_iter(
                it.fields
                    .iter()
                    .filter(|it| matches!(it.value, FieldValue::Text(_)))
                    .cloned(),
            )
        };
        let is_it = |it: &&Object| {
            it.kind == base.kind
                && if base.kind.is_known_by_place() {
                    overlap(&it.ranges, &now) && texts(it) == texts(base)
                } else {
                    it.name == base.name
                }
        };
        let object = self.ours.iter().filter(is_it).min_by_key(|it| {
            (
                it.ranges != now,
                it.fields != base.fields,
                !overlap(&it.ranges, &now),
            )
        });
        // Excel's own styles come and go unlisted.
        (object.is_some() || base.kind == Kind::CellStyle)
            .then_some(Counterpart { object, edit: None })
    }

    /// An object of ours that cannot stand beside their new one.
    pub fn rival(&self, theirs: &Object) -> Option<&'a Object> {
        let info = theirs.kind.info();
        let mut others = self
            .ours
            .iter()
            .filter(|it| it.kind == theirs.kind)
            .filter_map(|it| Some((it, self.carried(it)?)));
        let is_rival = |(_, ours): &(&Object, Object)| match info.anchor {
            // Any number of these can lie on each other.
            _ if info.has_priority || info.anchor == Anchor::Drawing => same(ours, theirs),
            Anchor::Body => {
                ours.name.eq_ignore_ascii_case(&theirs.name)
                    || overlap(&ours.ranges, &theirs.ranges)
            }
            _ if theirs.kind.is_known_by_place() => overlap(&ours.ranges, &theirs.ranges),
            _ => ours.name.to_lowercase() == theirs.name.to_lowercase(),
        };
        others.find(is_rival).map(|(ours, _)| ours)
    }

    /// Whether they replace this object of ours too, so that it is in no one's way.
    pub fn is_replaced(&self, ours: &Object) -> bool {
        let changes = self
            .their_sheet
            .map_or(&self.output.sides.theirs.on_workbook[..], |own| {
                self.output.sides.theirs.on_sheet(own)
            });
        let mut olds = changes
            .iter()
            .filter_map(|it| it.operation.object_edit()?.old.as_ref())
            .filter(|it| it.kind == ours.kind);
        olds.any(|base| {
            self.of_base(base)
                .is_some_and(|it| it.edit.is_none() && it.object == Some(ours))
        })
    }
}
