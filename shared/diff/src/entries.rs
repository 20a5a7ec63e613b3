//! Gathers the entries of every stage, and makes those of the cells.

use std::collections::HashMap;

use rayon::prelude::*;
use xldiff_formula::{CellRef, Range};
use xldiff_snapshot::{Cell, FillKind, Formatter, Labels, Snapshot, Value, ValueType};

use crate::cells::{Difference, Differences, content};
use crate::references::Mapper;
use crate::structure::Structure;
use crate::{Action, Category, Change, Content, PartOf, Place, SheetPair};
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
        .map(|(pair, found)| of_pair(mapper, pair, &found.list, &labels))
        .collect();
    for (mut more, mut warned) in of_pairs {
        groups::shift_past(&mut more, changes.len());
        changes.append(&mut more);
        warnings.append(&mut warned);
    }
    for (i, sheet) in old
        .sheets
        .iter()
        .enumerate()
        .filter(|&(i, _)| alignment.of_old(i).is_none())
    {
        let cells = sheet.cells.iter().filter(|cell| !cell.is_filled);
        let cells =
            cells.map(|cell| cell_entry(mapper, &sheet.name, Some((i, cell)), None, cell.at));
        changes.extend(
            cells
                .chain(objects::compare(mapper, Some(i), None))
                .map(part_of_sheet),
        );
    }
    for (j, sheet) in new
        .sheets
        .iter()
        .enumerate()
        .filter(|&(j, _)| alignment.of_new(j).is_none())
    {
        let cells = sheet.cells.iter().filter(|cell| !cell.is_filled);
        let cells =
            cells.map(|cell| cell_entry(mapper, &sheet.name, None, Some((j, cell)), cell.at));
        changes.extend(
            cells
                .chain(objects::compare(mapper, None, Some(j)))
                .map(part_of_sheet),
        );
    }
    changes.extend(objects::compare(mapper, None, None));
    changes.extend(formats::of_workbook(old, new));
    changes.extend(scripts::compare(old, new));
    flags::on_deletions(mapper, found, &mut changes);
    flags::on_additions(mapper, &mut changes);
    changes
}

fn part_of_sheet(change: Change) -> Change {
    Change {
        part_of: Some(PartOf::Sheet),
        ..change
    }
}

fn of_pair<'a>(
    mapper: &Mapper<'_>,
    pair: &SheetPair,
    differences: &[Difference],
    labels: &(impl Fn(usize) -> &'a Labels<'a> + Sync),
) -> (Vec<Change>, Vec<String>) {
    let structure = Structure::new(mapper, pair, differences);
    let name = mapper.new.sheets[pair.new].name.as_str();
    let (mut changes, mut fills) = (Vec::with_capacity(differences.len()), Vec::new());
    for difference in differences {
        let old = difference
            .old
            .and_then(|(i, at)| Some((i, content(&mapper.old.sheets[i].cells, at)?)));
        let new = difference
            .new
            .and_then(|(j, at)| Some((j, content(&mapper.new.sheets[j].cells, at)?)));
        let in_block = difference
            .old
            .is_some_and(|from| mapper.alignment.block_from(from).is_some());
        let went = old
            .filter(|_| !in_block)
            .and_then(|(_, cell)| Some((cell.at, structure.went(cell.at.into())?)));
        let came = new
            .filter(|_| !in_block)
            .and_then(|(_, cell)| Some((cell.at, structure.came(cell.at.into())?)));
        if let Some((at, part)) = went {
            changes.push(Change {
                part_of: Some(part),
                ..cell_entry(mapper, name, old, None, at)
            });
        }
        if let Some((at, part)) = came {
            changes.push(Change {
                part_of: Some(part),
                ..cell_entry(mapper, name, None, new, at)
            });
        }
        let (old, new) = (
            old.filter(|_| went.is_none()),
            new.filter(|_| came.is_none()),
        );
        let Some((sheet, at)) = difference
            .new
            .or(difference.old)
            .filter(|_| old.is_some() || new.is_some())
        else {
            continue;
        };
        let sheet = if difference.new.is_some() {
            sheet
        } else {
            pair.new
        };
        let mut change = cell_entry(mapper, &mapper.new.sheets[sheet].name, old, new, at);
        change.old_cell = difference
            .old
            .map(|(_, from)| from)
            .filter(|&from| from != at);
        let (row, column) = (labels(sheet).row(at), labels(sheet).column(at));
        change.labels =
            (row.is_some() || column.is_some()).then(|| Box::new(crate::Labels { row, column }));
        flags::on_cell(mapper, &mut change, old, new, (sheet, at));
        fills.push((
            changes.len(),
            (sheet, at),
            groups::Way::of(old.map(|old| old.1), new.map(|new| new.1)),
        ));
        changes.push(change);
    }
    groups::assign(&mut changes, fills);

    let mut warnings = Vec::new();
    for mut change in structure.changes(mapper, pair) {
        flags::on_lines(mapper, pair, &mut change);
        changes.push(change);
    }
    let mut others = objects::compare(mapper, Some(pair.old), Some(pair.new));
    others.extend(formats::compare(mapper, pair, &mut warnings));
    others.extend(formats::rich_text::compare(mapper, pair));
    others.extend(line_states::compare(mapper, pair));
    for change in others.iter_mut().filter(|change| change.is_edit()) {
        change.part_of = carrier(mapper, pair, &structure, change);
    }
    changes.extend(others);
    groups::assign_hyperlinks(&mut changes);
    refresh::fold(mapper, pair, &mut changes);
    if mapper.old.provenance.include_evaluated && mapper.new.provenance.include_evaluated {
        changes.extend(evaluated(mapper, pair, &structure));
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
        (
            Category::Chart | Category::Pivot | Category::Table | Category::Shape | Category::Image,
            _,
        ) => None,
        (Category::Hyperlink | Category::Comment, _) if structure.came(range).is_some() => {
            structure.came(range)
        }
        (_, Action::Added) => structure.came(range),
        (_, Action::Removed) => structure.went(range),
        _ => None,
    };
    change.ranges.iter().map(of_range).reduce(|a, b| b.and(a))?
}

type Side<'a> = Option<(usize, Cell<'a>)>;

fn cell_entry(
    mapper: &Mapper<'_>,
    sheet: &str,
    old: Side<'_>,
    new: Side<'_>,
    at: CellRef,
) -> Change {
    let spell = |snapshot: &Snapshot, side: Side<'_>| {
        let (sheet, cell) = side?;
        Some((
            snapshot.sheets[sheet]
                .cells
                .content(&cell, snapshot.calendar),
            cell.value_type()?,
        ))
    };
    let note = |snapshot: &Snapshot, side: Side<'_>| {
        let fill =
            side.and_then(|(sheet, cell)| snapshot.sheets[sheet].cells.fill_from(cell.at))?;
        Some(if fill.kind == FillKind::Spill {
            fill.kind.name().to_owned()
        } else {
            format!("{} {}", fill.kind.name(), fill.range)
        })
    };
    let has_formula = [old, new]
        .iter()
        .flatten()
        .any(|(_, cell)| cell.formula.is_some());
    let category = if has_formula {
        Category::Formula
    } else {
        Category::ValueHardcoded
    };
    let mut change = with_content(
        category,
        sheet,
        at,
        spell(mapper.old, old),
        spell(mapper.new, new),
    );
    let notes = (note(mapper.old, old), note(mapper.new, new));
    if notes != (None, None) {
        let data = &mut change.about_mut().data;
        (data.old_note, data.new_note) = notes;
    }
    change
}

type Spelled = Option<(String, ValueType)>;

fn with_content(
    category: Category,
    sheet: &str,
    at: CellRef,
    old: Spelled,
    new: Spelled,
) -> Change {
    let action = match (&old, &new) {
        (None, _) => Action::Added,
        (_, None) => Action::Removed,
        _ => Action::Modified,
    };
    Change {
        cell: Some(at),
        content: Some(Content { old, new }),
        ..Change::new(category, action, Some(sheet))
    }
}

/// The cells whose displayed text differs.
fn evaluated(mapper: &Mapper<'_>, pair: &SheetPair, structure: &Structure) -> Vec<Change> {
    let formatters = [mapper.old, mapper.new].map(Formatter::new);
    let shown = |side: usize, place: Option<Place>| {
        let sheet = &[mapper.old, mapper.new][side].sheets[place?.0];
        let cell = sheet
            .cells
            .get(place?.1)
            .filter(|cell| cell.value != Value::Empty)?;
        Some((
            formatters[side].display(cell.value, sheet.formats.at(cell.at)),
            cell.value.value_type()?,
        ))
    };
    let olds = mapper.old.sheets[pair.old]
        .cells
        .iter()
        .map(|cell| (pair.old, cell.at));
    let news = mapper.new.sheets[pair.new]
        .cells
        .iter()
        .map(|cell| (pair.new, cell.at));
    let was_empty = |from: Option<Place>| {
        from.is_none_or(|(sheet, at)| mapper.old.sheets[sheet].cells.get(at).is_none())
    };
    let places = (olds.map(|from| (Some(from), mapper.alignment.forward(from)))).chain(
        news.map(|to| (mapper.alignment.backward(to), Some(to)))
            .filter(|&(from, _)| was_empty(from)),
    );
    let entry = |(from, to): (Option<Place>, Option<Place>)| {
        let (old, new) = (shown(0, from), shown(1, to));
        if old.as_ref().map(|old| &old.0) == new.as_ref().map(|new| &new.0) {
            return None;
        }
        let (at, sheet) = (
            to.or(from)?.1,
            &mapper.new.sheets[to.map_or(pair.new, |to| to.0)].name,
        );
        let mut change = with_content(Category::ValueEvaluated, sheet, at, old, new);
        change.old_cell = from.map(|from| from.1).filter(|&from| from != at);
        change.part_of = to
            .and_then(|to| structure.came(to.1.into()))
            .or_else(|| structure.went(from?.1.into()));
        Some(change)
    };
    places.filter_map(entry).collect()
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
