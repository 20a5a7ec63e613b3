//! What happened to a sheet, a line or an object, with the cells that it carried.

use xldiff_diff::{Action, Category, Change, Edit, Operation, PartOf};
use xldiff_snapshot::Visibility;

use super::cells::{value, values};
use super::invisible::visible;
use super::places::ranges_name;
use super::text::{MAX_CELLS, counted, shortened};

/// The cells that came or went with a row, a column or a sheet, or that a refresh wrote.
pub(crate) fn carried<'a>(edit: &Edit<'a>) -> Vec<&'a Change> {
    let action = edit.first.action();
    let is_own = |change: &&Change| match change.part_of {
        _ if !change.category().is_content() => false,
        Some(PartOf::Pivot | PartOf::Query) => action == Action::Refreshed,
        _ => change.is_carried() && change.action() == action,
    };
    let mut cells: Vec<&Change> = edit.consequences().iter().copied().filter(is_own).collect();
    if edit.first.category() == Category::Column {
        cells.sort_by_key(|change| change.cell().map(|at| at.col));
    }
    cells
}

/// What happened to anything but a cell: `added: "Freight", 120`, `"Sales": title: Q2 → Q3`.
pub(crate) fn happened(edit: &Edit<'_>) -> String {
    let (operation, carried) = (&edit.first.operation, carried(edit));
    let (action, is_grid) = (operation.action(), operation.category().is_grid());
    let details = match operation
        .details()
        .filter(|_| action != Action::Moved || is_grid)
    {
        lines if action == Action::Refreshed => {
            let cells = (!carried.is_empty()).then(|| refreshed(&carried));
            lines
                .into_iter()
                .chain(cells)
                .reduce(|lines, cells| format!("{lines}, {cells}"))
        }
        Some(details) => Some(details),
        None => (!carried.is_empty()).then(|| first_cells(&carried)),
    };
    let head = Some(headline(operation)).filter(|head| !head.is_empty());
    visible(&Vec::from_iter(head.into_iter().chain(details)).join(": ")).into_owned()
}

/// `"Sales" at B2:H20 added`
fn headline(operation: &Operation) -> String {
    let (action, ranges) = (operation.action(), operation.ranges());
    // The fields of a sheet's setting say which it is.
    let name = operation
        .name()
        .filter(|_| operation.category() != Category::Sheet);
    let mut words = Vec::from_iter(name.map(|name| format!("\"{name}\"")));
    if !operation.category().is_grid() && !ranges.is_empty() {
        if words.is_empty() {
            words.push(ranges_name(ranges));
        } else if action != Action::Modified {
            words.push(format!("at {}", ranges_name(ranges)));
        }
    }
    match action {
        Action::Modified if operation.details().is_some() => {}
        Action::Modified if operation.old_name().is_some() => words.push("changed and".to_owned()),
        Action::Modified => words.push("changed".to_owned()),
        Action::Reordered => words.push("sorted".to_owned()),
        Action::Renamed => {}
        action => words.push(action.to_string()),
    }
    words.extend(
        operation
            .old_name()
            .map(|name| format!("renamed from \"{name}\"")),
    );
    let old_ranges = operation.old_ranges();
    if action == Action::Moved && !old_ranges.is_empty() {
        words.push(format!("from {}", ranges_name(&old_ranges)));
    }
    words.extend(operation.old_sheet().map(|sheet| format!("on \"{sheet}\"")));
    if let Operation::AddSheet { sheet, .. } = operation
        && sheet.visibility != Visibility::Visible
    {
        words.push(format!("({})", sheet.visibility.name().replace('_', " ")));
    }
    words.join(" ")
}

/// `"Freight", 4300, 0.015, =D$27*$C31, … (28 cells)`
fn first_cells(cells: &[&Change]) -> String {
    let edits = cells
        .iter()
        .take(MAX_CELLS)
        .filter_map(|cell| cell.operation.cell_edit());
    let mut shown: Vec<String> = edits
        .map(|it| shortened(&value(it.new.as_ref().or(it.old.as_ref())), 30))
        .collect();
    shown
        .extend((cells.len() > MAX_CELLS).then(|| format!("… ({})", counted(cells.len(), "cell"))));
    shown.join(", ")
}

/// A few cells are spelled out, since a person may have typed them over the output.
fn refreshed(cells: &[&Change]) -> String {
    let spelled = |cell: &&Change| {
        let [old, new] = values(cell)?.map(|side| shortened(&side, 30));
        Some(format!("{}: {old} → {new}", cell.cell()?))
    };
    let count = format!("{} changed", counted(cells.len(), "cell"));
    match cells.len() {
        1..=MAX_CELLS => format!(
            "{count} ({})",
            Vec::from_iter(cells.iter().filter_map(spelled)).join("; ")
        ),
        _ => count,
    }
}
