//! The entries of cells whose content differs.

use std::collections::BTreeSet;

use xldiff_formula::CellRef;
use xldiff_snapshot::{Cell, FillKind, Labels, Snapshot, ValueType};

use crate::cells::{Difference, content};
use crate::references::Mapper;
use crate::structure::Structure;
use crate::{Action, Category, Change, Content, PartOf, Place, SheetPair, flags, groups};

/// All cells of a sheet that is on one side only.
pub(super) fn of_sheet<'a>(
    mapper: &'a Mapper<'_>,
    old: Option<usize>,
    new: Option<usize>,
) -> impl Iterator<Item = Change> + 'a {
    let sheet = old
        .map(|i| &mapper.old.sheets[i])
        .or(new.map(|j| &mapper.new.sheets[j]));
    sheet.into_iter().flat_map(move |sheet| {
        let cells = sheet.cells.iter().filter(|cell| !cell.is_filled);
        cells.map(move |cell| {
            let [old, new] = [old, new].map(|side| Some((side?, cell)));
            cell_entry(mapper, &sheet.name, old, new, cell.at)
        })
    })
}

fn side(snapshot: &Snapshot, place: Option<Place>) -> Side<'_> {
    let (sheet, at) = place?;
    Some((sheet, content(&snapshot.sheets[sheet].cells, at)?))
}

/// `labels` gives those of a new sheet.
pub(super) fn edits<'a, 'd>(
    mapper: &Mapper<'_>,
    pair: &SheetPair,
    differences: impl Iterator<Item = &'d Difference>,
    structure: &Structure,
    labels: impl Fn(usize) -> &'a Labels<'a>,
) -> Vec<Change> {
    let name = mapper.new.sheets[pair.new].name.as_str();
    let (mut changes, mut fills) = (Vec::with_capacity(differences.size_hint().0), Vec::new());
    for difference in differences {
        let (mut old, mut new) = (
            side(mapper.old, difference.old),
            side(mapper.new, difference.new),
        );
        // What went or came with its line is listed with that, unless a block carried it.
        if difference
            .old
            .is_none_or(|from| mapper.alignment.block_from(from).is_none())
        {
            if let Some((_, cell)) = old
                && let part_of @ Some(_) = structure.went(cell.at.into())
            {
                let change = cell_entry(mapper, name, old.take(), None, cell.at);
                changes.push(Change { part_of, ..change });
            }
            if let Some((_, cell)) = new
                && let part_of @ Some(_) = structure.came(cell.at.into())
            {
                let change = cell_entry(mapper, name, None, new.take(), cell.at);
                changes.push(Change { part_of, ..change });
            }
        }
        let place = difference
            .new
            .or(difference.old.map(|(_, at)| (pair.new, at)));
        let Some((sheet, at)) = place.filter(|_| old.is_some() || new.is_some()) else {
            continue;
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
        let way = groups::Way::of(old.map(|old| old.1), new.map(|new| new.1));
        fills.push((changes.len(), (sheet, at), way));
        changes.push(change);
    }
    groups::assign(&mut changes, fills);
    changes
}

/// The `#VALUE!` that a cell stores for a picture or a data type comes and goes with it.
pub(super) fn fold_stand_ins(cells: &mut [Change], objects: &[Change]) {
    let is_in_cell = |change: &&Change| {
        matches!(change.category, Category::Image | Category::File)
            && change.is_edit()
            && change.action != Action::Modified
    };
    let objects = objects.iter().filter(is_in_cell);
    let places: BTreeSet<_> = objects
        .filter_map(|change| Some((change.cell?, change.action)))
        .collect();
    for change in cells.iter_mut().filter(|change| change.is_edit()) {
        if change.category == Category::ValueHardcoded
            && change
                .cell
                .is_some_and(|at| places.contains(&(at, change.action)))
        {
            change.part_of = Some(PartOf::Cell);
        }
    }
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

pub(super) fn with_content(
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
