//! An edit in words, the same in every format. The text is the workbook's own: escape it.

mod happened;
mod risk;

use xldiff_diff::{Action, Category, Change, Edit, Flag, Summary};
use xldiff_formula::{Axis, Range, column_name};
use xldiff_snapshot::ValueType;

pub(crate) use happened::{Carried, happened};
pub(crate) use risk::{impact, riskiest_first, risks, warning};

const MOST_RANGES: usize = 3;
const MOST_CELLS: usize = 4;
const LONGEST_VALUE: usize = 200;

/// `1,019 formulas`
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let digits = count.to_string();
    let groups = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy);
    format!(
        "{} {noun}{}",
        groups.collect::<Vec<_>>().join(","),
        if count == 1 { "" } else { "s" }
    )
}

/// The first few of many.
pub(crate) fn listed<T: ToString>(items: &[T], most: usize) -> String {
    let mut shown: Vec<String> = items.iter().take(most).map(T::to_string).collect();
    shown.extend((items.len() > most).then(|| format!("and {} more", items.len() - most)));
    shown.join(", ")
}

pub(crate) fn shortened(text: &str, longest: usize) -> String {
    match text.char_indices().nth(longest) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `row 5`, `columns C:D`, `B2:D9`
fn range_name(range: Range) -> String {
    match range.extent(Axis::Column).min(range.extent(Axis::Row)) {
        _ if range == Range::SHEET => "all cells".to_owned(),
        1 if range.is_lines(Axis::Column) => format!("column {}", column_name(range.first.col)),
        1 if range.is_lines(Axis::Row) => format!("row {}", range.first.row + 1),
        _ if range.is_lines(Axis::Column) => format!("columns {range}"),
        _ if range.is_lines(Axis::Row) => format!("rows {range}"),
        _ => range.to_string(),
    }
}

fn ranges_name(ranges: &[Range]) -> String {
    listed(
        &ranges
            .iter()
            .map(|&range| range_name(range))
            .collect::<Vec<_>>(),
        MOST_RANGES,
    )
}

fn noun(category: Category) -> String {
    match category {
        Category::Vba => "VBA".to_owned(),
        Category::File => "content".to_owned(),
        other => other.name().replace('_', " "),
    }
}

/// Where the edit is, or what kind of thing it changed: `B3`, `row 60`, `chart`.
pub(crate) fn subject(edit: &Edit<'_>) -> String {
    match (edit.first.category, edit.place()) {
        (category, Some(place)) if category < Category::Format => range_name(place),
        (category, _) => noun(category),
    }
}

/// The labels of a cell or a group: `Revenue · Q3`.
pub(crate) fn labels(edit: &Edit<'_>) -> Option<String> {
    let (labels, place) = (edit.first.labels.as_ref()?, edit.place()?);
    let both = [(&labels.row, Axis::Row), (&labels.column, Axis::Column)].into_iter();
    let shared: Vec<&str> = both
        .filter(|&(_, axis)| place.extent(axis) == 1)
        .filter_map(|(label, _)| label.as_deref())
        .collect();
    (!shared.is_empty()).then(|| shared.join(" · "))
}

/// What else there is to know of an edit: `12 cells, as in C5`, `was G100`.
pub(crate) fn notes(edit: &Edit<'_>) -> Option<String> {
    let change = edit.first;
    let extent = match (
        edit.rest.len(),
        change.cell.filter(|_| change.content.is_some()),
    ) {
        (0, _) => change
            .old_cell
            .filter(|_| change.action != Action::Added)
            .map(|cell| format!("was {cell}")),
        (more, Some(first)) => Some(format!("{}, as in {first}", counted(more + 1, "cell"))),
        (more, None) => Some(format!("and {more} more like it")),
    };
    let fill = change
        .data()
        .filter(|data| data.old_note != data.new_note)
        .map(|data| {
            let [old, new] =
                [&data.old_note, &data.new_note].map(|note| note.as_deref().unwrap_or("one cell"));
            match change.action {
                Action::Added => new.to_owned(),
                Action::Removed => old.to_owned(),
                _ => format!("{old} → {new}"),
            }
        });
    let displayed = (change.category == Category::ValueEvaluated).then(|| "displayed".to_owned());
    [displayed, extent, fill]
        .into_iter()
        .flatten()
        .reduce(|all, next| format!("{all}; {next}"))
}

/// One side of a cell. Text is quoted, so that it is told from a number.
pub(crate) fn value(side: Option<&(String, ValueType)>) -> String {
    match side {
        None => "(empty)".to_owned(),
        Some((text, ValueType::Text)) => format!("\"{}\"", shortened(text, LONGEST_VALUE)),
        Some((text, _)) => text.clone(),
    }
}

/// A cell before and after. Long texts are shown from just before where they part.
pub(crate) fn values(change: &Change) -> Option<[String; 2]> {
    let content = change.content.as_ref()?;
    if let (Some((old, ValueType::Text)), Some((new, ValueType::Text))) =
        (&content.old, &content.new)
    {
        let common = old
            .char_indices()
            .zip(new.chars())
            .take_while(|((_, a), b)| a == b);
        if let Some((start, _)) = common
            .clone()
            .count()
            .checked_sub(LONGEST_VALUE / 2)
            .and_then(|_| old.char_indices().nth(common.count() - LONGEST_VALUE / 8))
        {
            return Some(
                [old, new]
                    .map(|text| value(Some(&(format!("…{}", &text[start..]), ValueType::Text)))),
            );
        }
    }
    Some([&content.old, &content.new].map(|side| value(side.as_ref())))
}

/// The last line of a report.
pub(crate) fn conclusion(summary: &Summary, flagged: usize) -> String {
    let mut text = match (summary.edits, flagged) {
        (0, _) => "No changes.".to_owned(),
        (edits, 0) => format!("{}.", counted(edits, "edit")),
        (edits, flagged) => format!("{}, {flagged} flagged.", counted(edits, "edit")),
    };
    if summary.references_shifted > 0 {
        text += &format!(
            " Not listed: {} whose references only followed.",
            counted(summary.references_shifted, "formula")
        );
    }
    if summary.ignored > 0 {
        text += &format!(" Ignored: {}.", counted(summary.ignored, "change"));
    }
    text
}

/// The diff of a module or a query, unless it would only be noise.
pub(crate) fn code<'a>(edit: &Edit<'a>) -> Option<&'a str> {
    let is_noise = edit.first.category == Category::File || edit.flags.contains(&Flag::CaseOnly);
    let hunks = edit.first.about.as_ref()?.diff.as_deref();
    hunks.filter(|hunks| !is_noise && !hunks.is_empty())
}
