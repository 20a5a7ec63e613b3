//! A cell before and after, in words.

use xldiff_diff::{Action, Category, Change, Content, Edit, Flag};
use xldiff_snapshot::ValueType;

use super::invisible::{told_apart, visible};
use super::places::range_name;
use super::risk::warning;
use super::text::{counted, shortened};

/// In characters: two or three lines of a terminal.
const LONGEST_VALUE: usize = 200;

/// What else there is to know of an edit: `12 cells, as in C5`, `was G100`.
pub(crate) fn notes(edit: &Edit<'_>) -> Option<String> {
    let (change, cell) = (edit.first, edit.first.operation.cell_edit());
    let extent = match (edit.rest().len(), cell) {
        (0, _) if change.action() == Action::Added => None,
        (0, _) => change
            .operation
            .old_cell()
            .map(|cell| format!("was {cell}")),
        (_, Some(_)) if is_record(edit) => {
            let cells = edit
                .rest()
                .iter()
                .filter_map(|change| change.operation.cell_edit());
            Some(format!(
                "with {}",
                Vec::from_iter(cells.map(|it| shortened(&value(it.new.as_ref()), 30))).join(", ")
            ))
        }
        (more, Some(first)) => Some(format!(
            "{}, as in {}",
            counted(more + 1, "cell"),
            first.at()
        )),
        (more, None)
            if change.category() == Category::Format
                && change.operation.object_edit().is_none() =>
        {
            let around = edit
                .place()
                .map(|it| format!(", in {}", range_name(it)))
                .unwrap_or_default();
            Some(format!(
                "and {} to the look{around}",
                counted(more, "more change")
            ))
        }
        (more, None) => Some(format!("and {more} more like it")),
    };
    let fills = cell
        .map(|cell| cell.fill_notes())
        .filter(|[old, new]| old != new);
    let fill = fills.map(|notes| {
        let [old, new] = notes.map(|note| note.unwrap_or_else(|| "one cell".to_owned()));
        match change.action() {
            Action::Added => new,
            Action::Removed => old,
            _ => format!("{old} → {new}"),
        }
    });
    let displayed = (change.category() == Category::ValueEvaluated).then(|| "displayed".to_owned());
    let routine = [Flag::Actuals, Flag::NewPeriods]
        .into_iter()
        .find(|it| edit.flags.contains(it));
    [
        routine.map(|flag| warning(flag, edit)),
        displayed,
        extent,
        fill,
    ]
    .into_iter()
    .flatten()
    .reduce(|all, next| format!("{all}; {next}"))
}

/// Whether an edit is a row of different values, typed into empty cells.
fn is_record(edit: &Edit<'_>) -> bool {
    let texts = edit.changes().map(|change| {
        let cell = change
            .operation
            .cell_edit()
            .filter(|cell| cell.old.is_none() && change.flags.is_empty())?;
        cell.new
            .as_ref()
            .filter(|new| !new.is_formula())
            .map(|new| new.text())
    });
    let is_one_row = edit
        .place()
        .is_some_and(|place| place.first.row == place.last.row);
    is_one_row
        && texts
            .clone()
            .next()
            .is_some_and(|first| first.is_some() && texts.clone().any(|text| text != first))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", shortened(text, LONGEST_VALUE))
}

/// One side of a cell. Text is quoted, so that it is told from a number.
pub(crate) fn value(side: Option<&Content>) -> String {
    match side {
        None => "(empty)".to_owned(),
        Some(content) if content.value().value_type() == Some(ValueType::Text) => {
            visible(&quoted(content.text())).into_owned()
        }
        Some(content) => visible(content.text()).into_owned(),
    }
}

/// A cell before and after. Long texts are shown from just before where they part.
pub(crate) fn values(change: &Change) -> Option<[String; 2]> {
    let edit = change.operation.cell_edit()?;
    let sides = [edit.old.as_ref(), edit.new.as_ref()];
    if let [Some(old), Some(new)] = sides.map(|side| side?.value().text()) {
        let common = old
            .chars()
            .zip(new.chars())
            .take_while(|(a, b)| a == b)
            .count();
        let skipped = if common >= LONGEST_VALUE / 2 {
            common - LONGEST_VALUE / 8
        } else {
            0
        };
        let start = old
            .char_indices()
            .nth(skipped)
            .map_or(0, |(start, _)| start);
        let [old, new] = [old, new].map(|text| {
            quoted(&format!(
                "{}{}",
                if start > 0 { "…" } else { "" },
                &text[start..]
            ))
        });
        return Some(told_apart(&old, &new));
    }
    Some(sides.map(value))
}

/// Whether the cell has a formula before and after, so that the two are best shown token by token.
pub(crate) fn has_two_formulas(change: &Change) -> bool {
    let is_formula = |side: &Option<Content>| side.as_ref().and_then(Content::formula).is_some();
    change
        .operation
        .cell_edit()
        .is_some_and(|edit| is_formula(&edit.old) && is_formula(&edit.new))
}
