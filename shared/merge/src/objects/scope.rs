//! The objects of one sheet, or of the workbook, and which of ours answers to one of theirs.

use super::blending::same;
use crate::ledger::Ledger;
use crate::output::Output;
use crate::side::EditedCopy;
use std::collections::BTreeMap;
use std::sync::Arc;
use xldiff_diff::{Action, Change, ObjectEdit, Operation, PartOf, SheetRef};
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

pub(super) fn overlap(a: &[Range], b: &[Range]) -> bool {
    a.iter()
        .any(|a| b.iter().any(|b| a.intersection(*b).is_some()))
}

/// What an object of the base has become among a side's `objects`, which are on its `sheet`, if it left it alone.
pub(super) fn version_of<'a>(
    base: &Object,
    copy: &EditedCopy<'_>,
    sheet: Option<usize>,
    objects: &'a [Object],
) -> Option<&'a Object> {
    let alignment = &copy.diff.alignment;
    let base_sheet = sheet.and_then(|own| Some(alignment.of_new(own)?.old));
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
    objects.iter().filter(is_it).min_by_key(|it| {
        (
            it.ranges != now,
            it.fields != base.fields,
            !overlap(&it.ranges, &now),
        )
    })
}

impl<'a> Scope<'a> {
    pub fn theirs(&self) -> &'a [Object] {
        let snapshot = self.output.sides.theirs.snapshot;
        match (&self.handle, self.their_sheet) {
            (None, _) => &snapshot.objects,
            (_, sheet) => sheet.map_or(&[], |own| &snapshot.sheets[own].objects),
        }
    }

    pub fn carried(&self, ours: &Object) -> Option<Object> {
        self.output.from_ours.carried(ours, self.our_sheet)
    }

    /// One of their objects as it reads in the result. A note or a link goes where we sorted its cell to.
    pub fn carried_theirs(&self, theirs: &Object) -> Option<Object> {
        let mut carried = self.output.from_theirs.carried(theirs, self.their_sheet)?;
        if theirs.kind == Kind::Name && theirs.name.starts_with("_xlchart.") {
            carried.name = self.output.from_theirs.in_object(&theirs.name, None);
        }
        let sheet = self
            .handle
            .as_ref()
            .and_then(|it| it.new)
            .zip(self.their_sheet);
        if let (Some((sheet, own)), Anchor::Cell, &[cell]) =
            (sheet, theirs.kind.info().anchor, &theirs.ranges[..])
            && cell.cell_count() == 1
        {
            let place = self
                .output
                .locate(&self.output.sheets[sheet], (own, cell.first))?
                .output;
            carried.ranges = vec![(place.0 == sheet).then_some(place.1)?.into()];
        }
        Some(carried)
    }

    /// The sheet as a step names it where it says what to copy from their workbook.
    pub fn their_handle(&self) -> Option<Arc<SheetRef>> {
        self.handle.as_ref().map(|it| {
            Arc::new(SheetRef {
                name: it.name.clone(),
                old: it.old,
                new: self.their_sheet,
                visibility: it.visibility,
            })
        })
    }

    /// Adds a step that no edit of theirs stands for. Their object comes as they have it, and as it
    /// reads in the result.
    pub fn take(
        &self,
        ours: Option<&Object>,
        theirs: Option<(&Object, Object)>,
        part_of: Option<PartOf>,
        ledger: &mut Ledger<'_>,
    ) {
        let (written, new) = theirs.unzip();
        let step = ObjectEdit {
            sheet: self.handle.clone(),
            ranges: new
                .as_ref()
                .or(ours)
                .map(|it| it.ranges.clone())
                .unwrap_or_default(),
            action: match (ours, &new) {
                (None, _) => Action::Added,
                (_, None) => Action::Removed,
                _ => Action::Modified,
            },
            old: ours.cloned(),
            new,
            fields: Vec::new(),
        };
        let original = ObjectEdit {
            sheet: self.their_handle(),
            new: written.cloned(),
            ..step.clone()
        };
        let source = Change::new(Operation::ReplaceObject(Box::new(original)), part_of);
        ledger.push(Operation::ReplaceObject(Box::new(step)), Some(&source));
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
        let object = version_of(base, &self.output.sides.ours, self.our_sheet, self.ours);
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
