//! Carries the old objects and scripts along, and replaces the edited ones.

use std::collections::BTreeMap;

use xldiff_formula::{Axis, Formula, Range};
use xldiff_snapshot::{Anchor, FieldValue, Object, Script, Snapshot};

use super::layout::Tab;
use super::rewrite::Rewriter;
use crate::mapping::SheetPair;
use crate::model::Operation;

/// `olds` without the replaced ones, each as `carry` makes it, and then the new ones.
fn replace(
    olds: &[Object],
    operations: &[&Operation],
    carry: impl Fn(&Object) -> Option<Object>,
) -> Vec<Object> {
    // An edited object takes its old one's place, which for a rule is its priority.
    let mut replaced: BTreeMap<&Object, Vec<Option<&Object>>> = BTreeMap::new();
    let mut added = Vec::new();
    for edit in operations
        .iter()
        .filter_map(|operation| operation.object_edit())
    {
        match &edit.old {
            Some(old) => replaced.entry(old).or_default().push(edit.new.as_ref()),
            None => added.extend(edit.new.clone()),
        }
    }
    let now = |old: &Object| match replaced.get_mut(old).and_then(Vec::pop) {
        Some(new) => new.cloned(),
        None => carry(old),
    };
    let mut objects: Vec<Object> = olds.iter().filter_map(now).chain(added).collect();
    for operation in operations {
        if let Operation::ReorderRules(order) = operation {
            objects.retain(|object| object.kind != order.rules[0].kind);
            objects.extend(order.rules.iter().cloned());
        }
    }
    objects
}

fn with_formulas(mut object: Object, rewrite: impl Fn(&str) -> String) -> Object {
    for field in &mut object.fields.0 {
        if let FieldValue::Formula(formula) = &mut field.value {
            *formula = rewrite(formula);
        }
    }
    object
}

pub(super) fn of_workbook(
    old: &Snapshot,
    operations: &[&Operation],
    rewriter: &Rewriter<'_>,
) -> Vec<Object> {
    let own: Vec<&Operation> = operations
        .iter()
        .copied()
        .filter(|it| it.sheet().is_none())
        .collect();
    replace(&old.objects, &own, |object| rewriter.carried(object, None))
}

pub(super) fn of_sheet(old: &Snapshot, tab: &Tab<'_>, rewriter: &Rewriter<'_>) -> Vec<Object> {
    let olds = tab.old.map_or(&[][..], |sheet| &old.sheets[sheet].objects);
    replace(olds, &tab.operations, |object| {
        rewriter.carried(object, tab.old)
    })
}

/// Lines that are inserted just after a rule's cells take it on, as they do their formats.
fn spread(range: Range, pair: &SheetPair) -> Range {
    Axis::BOTH.into_iter().fold(range, |range, axis| {
        let (first, last) = range.span(axis);
        let inserted = pair
            .map(axis)
            .added()
            .into_iter()
            .find(|span| span.0 == last + 1);
        inserted.map_or(range, |span| range.with_span(axis, (first, span.1)))
    })
}

impl Rewriter<'_> {
    /// What becomes of an object of an old sheet, or of the workbook. `None` if its cells are gone.
    pub fn carried(&self, object: &Object, old_sheet: Option<usize>) -> Option<Object> {
        let Some(sheet) = old_sheet else {
            return Some(with_formulas(object.clone(), |formula| {
                self.in_object(formula, None)
            }));
        };
        let (alignment, anchor) = (self.alignment(), object.kind.info().anchor);
        let pair = alignment.of_old(sheet)?;
        let mut ranges = match object.ranges[..] {
            // A note goes with its cell in a sort.
            [cell] if anchor == Anchor::Cell && cell.cell_count() == 1 => {
                let to = alignment
                    .forward((sheet, cell.first))
                    .filter(|to| to.0 == pair.new);
                Vec::from_iter(to.map(|(_, at)| Range::from(at)))
            }
            _ => alignment.ranges_on(&object.ranges, sheet, Some(pair.new)),
        };
        match anchor {
            Anchor::Rule => ranges
                .iter_mut()
                .for_each(|range| *range = spread(*range, pair)),
            // A drawing outlives the cells under it.
            Anchor::Drawing if ranges.is_empty() => ranges.clone_from(&object.ranges),
            _ => {}
        }
        if ranges.is_empty() && !object.ranges.is_empty() {
            return None;
        }
        // A rule's formulas are written for its first cell, which may now be another.
        let first_cells = ranges
            .first()
            .filter(|_| anchor == Anchor::Rule)
            .and_then(|now| {
                Some((
                    object.ranges[0].first,
                    alignment.backward((pair.new, now.first))?.1,
                ))
            });
        Some(with_formulas(
            Object {
                ranges,
                ..object.clone()
            },
            |formula| match first_cells {
                Some((was, is)) if was != is => {
                    self.in_object(&Formula::parse(formula, was).text(is)[1..], old_sheet)
                }
                _ => self.in_object(formula, old_sheet),
            },
        ))
    }
}

pub(super) fn scripts(old: &Snapshot, operations: &[&Operation]) -> Vec<Script> {
    let mut scripts = old.scripts.clone();
    for operation in operations {
        if let Operation::ReplaceScript(edit) = operation {
            scripts.retain(|script| Some(script) != edit.old.as_ref());
            scripts.extend(edit.new.clone());
        }
    }
    scripts
}
