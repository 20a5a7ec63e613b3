//! Where an edit is, in words.

use xldiff_diff::{Category, Edit};
use xldiff_formula::{Axis, Range, column_name};

use super::text::listed;

/// A line names this many ranges, and counts the rest.
const MAX_RANGES: usize = 3;

/// `row 5`, `columns C:D`, `B2:D9`
pub(crate) fn range_name(range: Range) -> String {
    match range.extent(Axis::Column).min(range.extent(Axis::Row)) {
        _ if range == Range::SHEET => "all cells".to_owned(),
        1 if range.is_lines(Axis::Column) => format!("column {}", column_name(range.first.col)),
        1 if range.is_lines(Axis::Row) => format!("row {}", range.first.row + 1),
        _ if range.is_lines(Axis::Column) => format!("columns {range}"),
        _ if range.is_lines(Axis::Row) => format!("rows {range}"),
        _ => range.to_string(),
    }
}

pub(super) fn ranges_name(ranges: &[Range]) -> String {
    listed(
        &ranges
            .iter()
            .map(|&range| range_name(range))
            .collect::<Vec<_>>(),
        MAX_RANGES,
    )
}

pub(crate) fn noun(category: Category) -> String {
    match category {
        Category::Vba => "VBA".to_owned(),
        Category::File => "content".to_owned(),
        other => other.name().replace('_', " "),
    }
}

/// Where the edit is, or what kind of thing it changed: `B3`, `row 60`, `chart`.
pub(crate) fn subject(edit: &Edit<'_>) -> String {
    match (edit.first.category(), edit.place()) {
        (category, Some(place)) if category.is_grid() => range_name(place),
        (category, _) => noun(category),
    }
}

/// The labels of a cell or a group: `Revenue · Q3`.
pub(crate) fn labels(edit: &Edit<'_>) -> Option<String> {
    let (labels, place) = (&edit.first.labels, edit.place()?);
    let both = [(labels.row(), Axis::Row), (labels.column(), Axis::Column)].into_iter();
    let shared: Vec<&str> = both
        .filter(|&(_, axis)| place.extent(axis) == 1)
        .filter_map(|(label, _)| label)
        .collect();
    (!shared.is_empty()).then(|| shared.join(" · "))
}
