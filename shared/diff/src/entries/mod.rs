//! Gathers the entries of every stage, and puts them in order.

mod cells;
mod evaluated;

use std::collections::HashMap;

use rayon::prelude::*;
use xldiff_formula::Range;
use xldiff_snapshot::{Labels, Snapshot};

use crate::cells::Differences;
use crate::references::Mapper;
use crate::structure::Structure;
use crate::{Action, Category, Change, PartOf, SheetPair};
use crate::{flags, formats, groups, line_states, objects, refresh, scripts, sheets};

/// `found` has the differences of each pair of sheets.
pub(crate) fn all(
    mapper: &Mapper<'_>,
    found: &[Differences],
    warnings: &mut Vec<String>,
) -> Vec<Change> {
    let Mapper {
        old,
        new,
        alignment,
        ..
    } = *mapper;
    let mut changes = sheets::changes(old, new, alignment);
    let labels: Vec<_> = new
        .sheets
        .iter()
        .map(|_| std::sync::OnceLock::new())
        .collect();
    let labels =
        |sheet: usize| labels[sheet].get_or_init(|| Labels::new(&new.sheets[sheet], new.calendar));
    let of_pairs: Vec<(Vec<Change>, Vec<String>)> = (alignment.pairs().par_iter().zip(found))
        .map(|(pair, found)| of_pair(mapper, pair, found, &labels))
        .collect();
    for (mut more, mut warned) in of_pairs {
        groups::shift_past(&mut more, changes.len());
        changes.append(&mut more);
        warnings.append(&mut warned);
    }
    let removed = (0..old.sheets.len()).filter(|&i| alignment.of_old(i).is_none());
    let added = (0..new.sheets.len()).filter(|&j| alignment.of_new(j).is_none());
    for (from, to) in removed
        .map(|i| (Some(i), None))
        .chain(added.map(|j| (None, Some(j))))
    {
        let content = cells::of_sheet(mapper, from, to).chain(objects::compare(mapper, from, to));
        changes.extend(content.map(|change| Change {
            part_of: Some(PartOf::Sheet),
            ..change
        }));
    }
    changes.extend(objects::compare(mapper, None, None));
    changes.extend(formats::of_workbook(old, new));
    changes.extend(scripts::compare(old, new));
    // Whatever else holds, a difference must never read as no change.
    if !changes.iter().any(Change::is_edit) {
        changes.iter_mut().for_each(|change| change.part_of = None);
    }
    flags::on_deletions(mapper, found, &mut changes);
    flags::on_additions(mapper, &mut changes);
    changes
}

fn of_pair<'a>(
    mapper: &Mapper<'_>,
    pair: &SheetPair,
    found: &Differences,
    labels: &(impl Fn(usize) -> &'a Labels<'a> + Sync),
) -> (Vec<Change>, Vec<String>) {
    let (structure, sorts) = (Structure::new(mapper, pair, &found.list), &found.sorts);
    let differences = found
        .list
        .iter()
        .chain(sorts.iter().flat_map(|sort| &sort.edits));
    let mut changes = cells::edits(mapper, pair, differences, &structure, labels);
    changes.extend(
        sorts
            .iter()
            .map(|sort| sort.entry(&mapper.new.sheets[pair.new].name)),
    );
    let mut warnings = Vec::new();
    for mut change in structure.changes(mapper, pair) {
        flags::on_lines(mapper, pair, &mut change);
        changes.push(change);
    }
    let mut others = formats::compare(mapper, pair, &mut warnings);
    formats::carried::settle(mapper, pair, &mut others);
    others.extend(formats::rich_text::compare(mapper, pair));
    others.extend(objects::compare(mapper, Some(pair.old), Some(pair.new)));
    others.extend(line_states::compare(mapper, pair));
    for change in others.iter_mut().filter(|change| change.is_edit()) {
        change.part_of = carrier(pair, &structure, change);
    }
    cells::fold_stand_ins(&mut changes, &others);
    changes.extend(others);
    groups::assign_hyperlinks(&mut changes);
    refresh::fold(mapper, pair, &mut changes);
    if mapper.old.provenance.include_evaluated && mapper.new.provenance.include_evaluated {
        changes.extend(evaluated::compare(mapper, pair, &structure));
    }
    (changes, warnings)
}

/// The row or column that an object or a format came or went with.
fn carrier(pair: &SheetPair, structure: &Structure, change: &Change) -> Option<PartOf> {
    let of_range = |&range: &Range| match (change.category, change.action) {
        (Category::Format, _) => structure.came(range).or_else(|| {
            let before = pair.backward(range.first).zip(pair.backward(range.last));
            before.and_then(|(first, last)| structure.went(Range::new(first, last)))
        }),
        (Category::Chart | Category::Pivot | Category::Table | Category::Shape, _) => None,
        (Category::Image, _) if change.name().is_some() => None,
        (Category::Hyperlink | Category::Comment, _) if structure.came(range).is_some() => {
            structure.came(range)
        }
        (_, Action::Added) => structure.came(range),
        (_, Action::Removed) => structure.went(range),
        _ => None,
    };
    change.ranges.iter().map(of_range).reduce(|a, b| b.and(a))?
}

/// Sheets in their new order, then removed sheets, then the workbook's own entries.
pub(crate) fn sort(changes: &mut [Change], old: &Snapshot, new: &Snapshot) {
    let mut order: HashMap<&str, usize> = HashMap::new();
    for (sheet, place) in new.sheets.iter().chain(&old.sheets).zip(0..) {
        order.entry(&sheet.name).or_insert(place);
    }
    changes.sort_by_cached_key(|change| {
        let sheet = change
            .sheet
            .as_deref()
            .and_then(|name| order.get(name).copied());
        let first = change
            .cell
            .or(change.ranges.first().map(|range| range.first));
        (
            sheet.unwrap_or(usize::MAX),
            first,
            change.category,
            change.action,
        )
    });
}
