//! Leaves out the sheets, ranges and categories that a user asked to ignore.

use xldiff_formula::Range;

use crate::mapping::Mapper;
use crate::model::{Category, Change};
use crate::options::on_sheet;

/// Gives how many changes it left out.
pub(crate) fn drop_ignored(
    changes: &mut Vec<Change>,
    mapper: &Mapper<'_>,
    warnings: &mut Vec<String>,
) -> usize {
    let Mapper {
        old,
        new,
        sheets,
        options,
        ..
    } = *mapper;
    // A renamed sheet answers to both its names.
    let mut resolve = |name: &str| {
        let sheet = new.find_sheet(name).map(|index| sheets.of_new(index));
        let sheet = sheet.or_else(|| Some(sheets.of_old(old.find_sheet(name)?)));
        sheet.map(|sheet| sheet.name.clone()).unwrap_or_else(|| {
            warnings.push(format!("there is no sheet {name:?} to ignore"));
            name.to_owned()
        })
    };
    let whole: Vec<String> = options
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
            *category == change.category()
                || change
                    .part_of
                    .is_some_and(|part| part.name() == category.name())
        };
        let covers = |(sheet, range): &(Option<String>, Range)| {
            (sheet.is_none() || sheet.as_deref() == change.sheet_name())
                && change.place().is_some_and(|place| range.encloses(place))
        };
        !options.ignore_categories.iter().any(is_of)
            && !whole
                .iter()
                .any(|name| Some(name.as_str()) == change.sheet_name())
            && !ranges.iter().any(covers)
    });
    count - changes.len()
}
