//! How a message names what a change is about.

use xldiff_diff::{Category, Change};
use xldiff_formula::Range;
use xldiff_snapshot::Object;

/// `the chart "Sales" on Plan`, or `the validation at J3 on Plan`
pub(crate) fn subject(change: &Change) -> String {
    let name = change.operation.name();
    let sheet = change.sheet_name();
    worded(change.category(), name.as_deref(), change.place(), sheet)
}

pub(crate) fn object_on(object: &Object, sheet: Option<&str>) -> String {
    let name = Some(object.name.as_str()).filter(|it| !it.is_empty());
    let place = object.ranges.first().copied();
    worded(object.category(true), name, place, sheet)
}

/// `lead: one, two, and 3 more`, unless there is nothing to name.
pub(crate) fn listed(lead: &str, things: &[String]) -> Option<String> {
    const MOST_NAMED: usize = 12;
    let named = things[..things.len().min(MOST_NAMED)].join(", ");
    let more = things.len().saturating_sub(MOST_NAMED);
    let more = (more > 0).then(|| format!(", and {more} more"));
    (!named.is_empty()).then(|| format!("{lead}: {named}{}", more.unwrap_or_default()))
}

fn worded(
    category: Category,
    name: Option<&str>,
    place: Option<Range>,
    sheet: Option<&str>,
) -> String {
    let noun = match category {
        Category::ValueHardcoded => "value".to_owned(),
        Category::Workbook | Category::Sheet if name.is_some() => "setting".to_owned(),
        Category::Vba => "module".to_owned(),
        Category::File => "part".to_owned(),
        other => other.name().replace('_', " "),
    };
    let which = match (name, place) {
        (Some(name), _) if category != Category::Comment => format!(" \"{name}\""),
        (_, Some(place)) => format!(" at {place}"),
        _ => String::new(),
    };
    let sheet = sheet.map(|it| format!(" on {it}")).unwrap_or_default();
    format!("the {noun}{which}{sheet}")
}
