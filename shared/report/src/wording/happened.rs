//! What happened to a sheet, a line or an object, with the cells that it carried.

use std::collections::HashMap;

use xldiff_diff::{Action, Category, Change, Diff, PartOf};
use xldiff_formula::{Axis, Range};
use xldiff_snapshot::Visibility;

use super::{MOST_CELLS, counted, ranges_name, shortened, value, values};

/// The cells that came or went with rows, columns and sheets.
pub(crate) struct Carried<'a>(HashMap<(&'a str, Action, PartOf), Vec<&'a Change>>);

impl<'a> Carried<'a> {
    pub fn new(diff: &'a Diff) -> Self {
        let mut lists: HashMap<_, Vec<_>> = HashMap::new();
        for change in diff.changes.iter().filter(|change| {
            change.content.is_some() && change.category != Category::ValueEvaluated
        }) {
            if let Some((sheet, part)) = change.sheet.as_deref().zip(change.part_of) {
                let is_output = matches!(part, PartOf::Pivot | PartOf::Query);
                lists
                    .entry((
                        sheet,
                        if is_output {
                            Action::Refreshed
                        } else {
                            change.action
                        },
                        part,
                    ))
                    .or_default()
                    .push(change);
            }
        }
        for (key, cells) in &mut lists {
            cells.sort_by_key(|change| {
                change.cell.map(|at| {
                    if key.2 == PartOf::Column {
                        at.col
                    } else {
                        at.row
                    }
                })
            });
        }
        Self(lists)
    }

    pub fn by(&self, change: &'a Change) -> &[&'a Change] {
        let (part, axis) = match change.category {
            Category::Sheet => (PartOf::Sheet, Axis::Row),
            Category::Row => (PartOf::Row, Axis::Row),
            Category::Column => (PartOf::Column, Axis::Column),
            Category::Pivot => (PartOf::Pivot, Axis::Row),
            Category::Query => (PartOf::Query, Axis::Row),
            _ => return &[],
        };
        let key = (
            change.sheet.as_deref().unwrap_or_default(),
            change.action,
            part,
        );
        let cells = self.0.get(&key).map_or(&[][..], Vec::as_slice);
        let (first, last) = change.place().unwrap_or(Range::SHEET).span(axis);
        let line = |change: &&Change| change.cell.map_or(0, |at| at.line(axis));
        &cells[cells.partition_point(|cell| line(cell) < first)
            ..cells.partition_point(|cell| line(cell) <= last)]
    }
}

/// What happened to anything but a cell: `added: "Freight", 120`, `"Sales": title: Q2 → Q3`.
pub(crate) fn happened(change: &Change, carried: &[&Change]) -> String {
    let about = change.about.as_deref();
    let mut words: Vec<String> = change
        .name()
        .map(|name| format!("\"{name}\""))
        .into_iter()
        .collect();
    let is_structure = change.category < Category::Format;
    let moved_from = (change.action == Action::Moved && !change.old_ranges.is_empty())
        .then(|| ranges_name(&change.old_ranges));
    if !is_structure
        && !change.ranges.is_empty()
        && (words.is_empty() || change.action != Action::Modified)
    {
        words.push(format!(
            "{}{}",
            if words.is_empty() { "" } else { "at " },
            ranges_name(&change.ranges)
        ));
    }
    match change.action {
        Action::Modified if change.details().is_some() => {}
        Action::Modified if about.is_some_and(|about| about.old_name.is_some()) => {
            words.push("changed and".to_owned())
        }
        Action::Modified => words.push("changed".to_owned()),
        Action::Reordered => words.push("sorted".to_owned()),
        Action::Renamed => {}
        action => words.push(action.to_string()),
    }
    words.extend(
        about
            .and_then(|about| about.old_name.as_ref())
            .map(|name| format!("renamed from \"{name}\"")),
    );
    words.extend(moved_from.map(|place| format!("from {place}")));
    words.extend(
        change
            .data()
            .and_then(|data| data.old_sheet.as_ref())
            .map(|sheet| format!("on \"{sheet}\"")),
    );
    let state = about
        .and_then(|about| about.sheet.as_ref()?.state)
        .filter(|&state| state != Visibility::Visible);
    words.extend(
        state
            .filter(|_| change.action == Action::Added)
            .map(|state| format!("({})", state.name().replace('_', " "))),
    );

    let cells = carried
        .iter()
        .take(MOST_CELLS)
        .filter_map(|cell| cell.content.as_ref());
    let mut cells: Vec<String> = cells
        .map(|cell| shortened(&value(cell.new.as_ref().or(cell.old.as_ref())), 30))
        .collect();
    cells.extend(
        (carried.len() > MOST_CELLS).then(|| format!("… ({})", counted(carried.len(), "cell"))),
    );
    let details = match change
        .details()
        .filter(|_| change.action != Action::Moved || is_structure)
    {
        _ if change.action == Action::Refreshed => {
            let cells = (!carried.is_empty()).then(|| refreshed(carried));
            let told = change.details().map(str::to_owned).into_iter().chain(cells);
            told.reduce(|lines, cells| format!("{lines}, {cells}"))
        }
        Some(details) => Some(details.to_owned()),
        None => (!cells.is_empty()).then(|| cells.join(", ")),
    };
    let head = Some(words.join(" ")).filter(|head| !head.is_empty());
    head.into_iter()
        .chain(details)
        .collect::<Vec<_>>()
        .join(": ")
}

/// A few cells are spelled out, since a person may have typed them over the output.
fn refreshed(cells: &[&Change]) -> String {
    let spelled = |cell: &&Change| {
        let [old, new] = values(cell)?.map(|side| shortened(&side, 30));
        Some(format!("{}: {old} → {new}", cell.cell?))
    };
    let count = format!("{} changed", counted(cells.len(), "cell"));
    match cells.len() {
        1..=MOST_CELLS => format!(
            "{count} ({})",
            Vec::from_iter(cells.iter().filter_map(spelled)).join("; ")
        ),
        _ => count,
    }
}
