//! Leaves out the sheets, ranges and categories that a user asked to ignore.

use xldiff_formula::Range;
use xldiff_snapshot::Snapshot;

use crate::options::on_sheet;
use crate::{Category, Change, Options};

/// Gives how many entries it left out.
pub(crate) fn apply(
    changes: &mut Vec<Change>,
    old: &Snapshot,
    new: &Snapshot,
    options: &Options,
    warnings: &mut Vec<String>,
) -> usize {
    // A renamed sheet answers to both its names.
    let renamed = |name: &str| {
        let is_it = |change: &&Change| {
            change.about.as_ref().is_some_and(|about| {
                about.sheet.is_some() && about.old_name.as_deref() == Some(name)
            })
        };
        changes
            .iter()
            .find(is_it)
            .and_then(|change| change.sheet.clone())
    };
    let mut resolve = |name: &str| {
        let find =
            |snapshot: &Snapshot| Some(snapshot.sheets[snapshot.find_sheet(name)?].name.clone());
        find(new)
            .or_else(|| find(old).map(|name| renamed(&name).unwrap_or(name)))
            .unwrap_or_else(|| {
                warnings.push(format!("there is no sheet {name:?} to ignore"));
                name.to_owned()
            })
    };
    let sheets: Vec<String> = options
        .ignore_sheets
        .iter()
        .map(|name| resolve(name))
        .collect();
    let ranges: Vec<(Option<String>, Range)> = (options
        .ignore_ranges
        .iter()
        .map(|text| on_sheet(text)))
    .filter_map(|(sheet, range)| Some((sheet.map(|name| resolve(&name)), range.parse().ok()?)))
    .collect();
    let count = changes.len();
    changes.retain(|change| {
        let is_of = |category: &Category| {
            *category == change.category
                || change
                    .part_of
                    .is_some_and(|part| part.name() == category.name())
        };
        let covers = |(sheet, range): &(Option<String>, Range)| {
            (sheet.is_none() || *sheet == change.sheet)
                && change.place().is_some_and(|place| range.encloses(place))
        };
        !options.ignore_categories.iter().any(is_of)
            && !change
                .sheet
                .as_ref()
                .is_some_and(|name| sheets.contains(name))
            && !ranges.iter().any(covers)
    });
    count - changes.len()
}
