//! Finds the cells that a setting names.

use xldiff_diff::Alignment;
use xldiff_formula::Range;
use xldiff_graph::Place;
use xldiff_snapshot::Snapshot;

use crate::secrets::carried_forward;
use crate::terms::SettingsError;
use xldiff_layout::Spot;
use xldiff_layout::locate;

pub(crate) fn no_match(setting: &str, why: impl std::fmt::Display) -> SettingsError {
    SettingsError(format!("the setting {setting} matches nothing: {why}"))
}

pub(crate) fn ranges(
    snapshot: &Snapshot,
    setting: &str,
    places: &[String],
) -> Result<Vec<(usize, Range)>, SettingsError> {
    places
        .iter()
        .map(|place| locate(snapshot, place).map_err(|why| no_match(setting, why)))
        .collect()
}

/// The formulas at each place. A place with none is a slip.
pub(crate) fn formulas(
    snapshot: &Snapshot,
    setting: &str,
    places: &[String],
) -> Result<Vec<Place>, SettingsError> {
    let mut found = Vec::new();
    for (sheet, range) in ranges(snapshot, setting, places)? {
        let cells = snapshot.sheets[sheet]
            .cells
            .within(range)
            .filter(|cell| !cell.is_hardcoded());
        let count = found.len();
        found.extend(cells.map(|cell| (sheet, cell.at)));
        if found.len() == count {
            return Err(no_match(
                setting,
                format!("{} holds no formula", Spot::new(snapshot, sheet, range)),
            ));
        }
    }
    Ok(found)
}

/// The address in `now` of what an address meant in `then`.
pub fn followed(
    address: &str,
    [then, now]: [&Snapshot; 2],
    alignment: &Alignment,
) -> Result<String, SettingsError> {
    let (sheet, range) = locate(then, address).map_err(|why| no_match(address, why))?;
    let moved = match range.cell_count() {
        1 => alignment
            .forward((sheet, range.first))
            .map(|(sheet, at)| (sheet, at.into())),
        _ => alignment.range(sheet, range),
    };
    let (sheet, range) = moved.ok_or_else(|| no_match(address, "those cells have been deleted"))?;
    Ok(Spot::new(now, sheet, range).to_string())
}

/// As [`followed`], for a sensitive address. It takes in the cells that joined it, and it follows
/// each part that was moved, so there may be several addresses. There are none if one of the two
/// versions lacks its sheet.
pub fn followed_with_its_list(
    address: &str,
    [then, now]: [&Snapshot; 2],
    alignment: &Alignment,
) -> Result<Vec<String>, SettingsError> {
    let Some(place) = locate(then, address)
        .ok()
        .filter(|it| alignment.of_old(it.0).is_some())
    else {
        return Ok(Vec::new());
    };
    let ranges = carried_forward(place, [then, now], alignment);
    if ranges.is_empty() {
        return Err(no_match(address, "those cells have been deleted"));
    }
    let ranges = ranges.into_iter();
    Ok(ranges
        .map(|(sheet, range)| Spot::new(now, sheet, range).to_string())
        .collect())
}
