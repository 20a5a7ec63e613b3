//! A pivot or a query that was refreshed is one entry, with its changed cells under it.

use std::collections::HashSet;

use xldiff_formula::{Axis, Range};
use xldiff_snapshot::{Kind, Object};

use crate::references::Mapper;
use crate::{Action, Category, Change, PartOf, SheetPair};

fn output_of(object: &Object) -> Option<(Category, PartOf)> {
    match object.kind {
        Kind::Pivot => Some((Category::Pivot, PartOf::Pivot)),
        Kind::QueryRange => Some((Category::Query, PartOf::Query)),
        Kind::Table => object
            .fields
            .get("connection")
            .map(|_| (Category::Query, PartOf::Query)),
        _ => None,
    }
}

/// The sheet's columns in which a query's table holds what a person put there.
fn own_columns(table: &Object) -> Vec<u32> {
    let own: HashSet<&str> = table.fields.all("own column").collect();
    let first = table.ranges.first().map_or(0, |range| range.first.col);
    let columns = (first..).zip(table.fields.all("column"));
    columns
        .filter(|(_, name)| own.contains(name))
        .map(|(col, _)| col)
        .collect()
}

/// `changes` are those of the pair of sheets.
pub(crate) fn fold(mapper: &Mapper<'_>, pair: &SheetPair, changes: &mut Vec<Change>) {
    let (old, new) = (&mapper.old.sheets[pair.old], &mapper.new.sheets[pair.new]);
    let outputs = |objects: &'_ [Object]| {
        objects
            .iter()
            .filter(|object| output_of(object).is_some())
            .cloned()
            .collect::<Vec<_>>()
    };
    let (olds, news) = (outputs(&old.objects), outputs(&new.objects));
    let namesake = |list: &[Object], object: &Object| {
        list.iter()
            .position(|other| (other.kind, &other.name) == (object.kind, &object.name))
    };
    let gone = olds
        .iter()
        .filter(|object| namesake(&news, object).is_none());
    for object in news.iter().chain(gone) {
        let Some((category, part)) = output_of(object) else {
            continue;
        };
        let before = namesake(&olds, object).map_or(&[][..], |index| &olds[index].ranges);
        let now = namesake(&news, object).map_or(&[][..], |index| &news[index].ranges);
        let after: Vec<Range> = before
            .iter()
            .filter_map(|&range| pair.range(range))
            .chain(now.iter().copied())
            .collect();
        let inside =
            |ranges: &[Range], range: Range| ranges.iter().any(|output| output.encloses(range));
        // Lines count if the output is all that they hold.
        let holds_only = |change: &Change, axis: Axis| {
            let (sheet, ranges) = if change.action == Action::Removed {
                (old, before)
            } else {
                (new, &after[..])
            };
            let lines = change.ranges[0];
            let crossed = ranges.iter().any(|output| {
                output
                    .intersection(lines)
                    .is_some_and(|part| part.span(axis) == lines.span(axis))
            });
            crossed
                && sheet
                    .cells
                    .within(lines)
                    .all(|cell| inside(ranges, cell.at.into()))
        };
        let typed = own_columns(object);
        let mut count = 0;
        for change in changes.iter_mut() {
            let is_old_place = change.action == Action::Removed && change.part_of.is_some();
            let belongs = match change.category {
                Category::ValueHardcoded
                    if change.cell.is_some_and(|at| typed.contains(&at.col)) =>
                {
                    false
                }
                // No refresh writes a formula, so one is a person's.
                Category::ValueHardcoded => change
                    .place()
                    .is_some_and(|place| inside(if is_old_place { before } else { &after }, place)),
                Category::Format => {
                    !change.ranges.is_empty()
                        && count > 0
                        && change.ranges.iter().all(|&range| inside(&after, range))
                }
                Category::Row if change.action != Action::Modified => holds_only(change, Axis::Row),
                Category::Column if change.action != Action::Modified && part == PartOf::Pivot => {
                    holds_only(change, Axis::Column)
                }
                _ => false,
            };
            if belongs && change.is_edit() {
                change.part_of = Some(part);
                count += 1;
            }
        }
        let own = changes.iter().position(|change| {
            change.name() == Some(&object.name) && change.category != Category::Name
        });
        let only_resized = own.filter(|&index| {
            let change = &changes[index];
            change.action == Action::Modified
                && change
                    .data()
                    .is_none_or(|data| data.fields.iter().all(|field| field.field == "range"))
        });
        if count > 0 && (own.is_none() || only_resized.is_some()) {
            let mut change = only_resized.map_or_else(
                || Change::new(category, Action::Refreshed, Some(&new.name)),
                |index| changes.remove(index),
            );
            (change.category, change.action, change.ranges) =
                (category, Action::Refreshed, now.to_vec());
            change.about_mut().name = Some(object.name.clone());
            changes.push(change);
        }
    }
}
