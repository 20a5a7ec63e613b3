//! Gathers the entries of every stage, and puts them in order.

mod cells;
mod evaluated;

use std::collections::HashMap;

use rayon::prelude::*;
use xldiff_formula::Range;
use xldiff_snapshot::{Labels, Snapshot};

use crate::cells::{Difference, Differences};
use crate::references::Mapper;
use crate::structure::Structure;
use crate::{Action, Category, Change, PartOf, SheetPair};
use crate::{flags, formats, groups, line_states, lists, objects, refresh, scripts, sheets};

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
        .map(|(pair, found)| of_pair(mapper, pair, &found.list, &labels))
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
    flags::on_deletions(mapper, found, &mut changes);
    flags::on_additions(mapper, &mut changes);
    changes
}

fn of_pair<'a>(
    mapper: &Mapper<'_>,
    pair: &SheetPair,
    differences: &[Difference],
    labels: &(impl Fn(usize) -> &'a Labels<'a> + Sync),
) -> (Vec<Change>, Vec<String>) {
    let mut differences = differences.to_vec();
    let (sorts, sorted) = lists::take_sorts(mapper, pair, &mut differences);
    let structure = Structure::new(mapper, pair, &differences);
    let mut changes = cells::edits(mapper, pair, &differences, &structure, labels);
    changes.extend(sorted.iter().filter_map(|it| cells::sorted(mapper, it)));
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
    let mut others = objects::compare(mapper, Some(pair.old), Some(pair.new));
    others.extend(formats::compare(mapper, pair, &mut warnings));

    others.extend(line_states::compare(mapper, pair));
    for change in others.iter_mut().filter(|change| change.is_edit()) {
        let was_sorted = |&range: &Range| {
            sorts
                .iter()
                .any(|it| it.carried_formats(mapper, pair, range))
        };
        let is_sorted_format = change.category == Category::Format
            && !change.ranges.is_empty()
            && change.ranges.iter().all(was_sorted);
        change.part_of =
            carrier(mapper, pair, &structure, change).or(is_sorted_format.then_some(PartOf::Range));
    }
    // These compare each cell with its old self, wherever that was.
    others.extend(formats::blocks::compare(mapper, pair));
    for mut change in formats::rich_text::compare(mapper, pair) {
        let lines = change.ranges.iter().map(|&range| structure.came(range));
        change.part_of = lines.reduce(|a, b| b.and(a)).flatten();
        others.push(change);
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

/// The row, column or block that an object or a format came or went with.
fn carrier(
    mapper: &Mapper<'_>,
    pair: &SheetPair,
    structure: &Structure,
    change: &Change,
) -> Option<PartOf> {
    let in_block = |range: Range| {
        let encloses = |block: &crate::Block| {
            let left = pair
                .range(block.old)
                .filter(|_| block.old_sheet == pair.old);
            (block.new_sheet == pair.new && block.new.encloses(range))
                || left.is_some_and(|left| left.encloses(range))
        };
        mapper
            .alignment
            .blocks()
            .iter()
            .any(encloses)
            .then_some(PartOf::Range)
    };
    let of_range = |&range: &Range| match (change.category, change.action) {
        (Category::Format, _) => structure.came(range).or_else(|| {
            let before = pair.backward(range.first).zip(pair.backward(range.last));
            before
                .and_then(|(first, last)| structure.went(Range::new(first, last)))
                .or_else(|| in_block(range))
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
