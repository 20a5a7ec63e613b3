//! An edit in words, the same in every format. The text is the workbook's own: escape it.

use std::collections::HashMap;

use xldiff_diff::{Action, Category, Change, Diff, Edit, Flag, PartOf, Summary};
use xldiff_formula::{Axis, Prefix, Range, column_name};
use xldiff_snapshot::{ValueType, Visibility};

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
        (0, _) => change.old_cell.map(|cell| format!("was {cell}")),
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
        _ if change.action == Action::Refreshed => Some(refreshed(carried)),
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

/// Why a flag matters, with the cells that it concerns.
pub(crate) fn warning(flag: Flag, change: &Change) -> String {
    let cells = |list: Option<&Vec<String>>| {
        list.filter(|list| !list.is_empty())
            .map(|list| listed(list, MOST_CELLS))
    };
    match flag {
        Flag::BrokenReference => match cells(change.data().map(|data| &data.broken)) {
            Some(cells) => format!("leaves #REF! in {cells}"),
            None => "a new #REF!".to_owned(),
        },
        Flag::OutsideRange => format!(
            "left out of the total in {}",
            cells(change.data().map(|data| &data.totals)).unwrap_or_default()
        ),
        Flag::FormulaOverwritten => "formula overwritten by a value".to_owned(),
        Flag::StaleReference => {
            "stale reference: its target moved, and it did not follow".to_owned()
        }
        Flag::InconsistentFormula => "differs from the formulas around it".to_owned(),
        Flag::NewMacro => "new macro".to_owned(),
        Flag::NewExternalLink => "new link to another file".to_owned(),
        Flag::NewConnection => "new data connection".to_owned(),
        Flag::VeryHidden => "very hidden: only a macro can show this sheet".to_owned(),
        Flag::TypeChanged => "changed between number and text".to_owned(),
        Flag::Hidden => "in a hidden place".to_owned(),
        Flag::CaseOnly => "letter case only".to_owned(),
    }
}

/// What an edit feeds, then the outputs that it reaches. Nothing if it surely feeds nothing.
pub(crate) fn impact(change: &Change) -> Vec<String> {
    const MOST_OUTPUTS: usize = 3;
    let Some(impact) = change
        .impact
        .as_deref()
        .filter(|impact| impact.cells + impact.unresolved > 0)
    else {
        return Vec::new();
    };
    let mut head = match (impact.cells, impact.complete) {
        (0, _) => "feeds no cell that can be traced".to_owned(),
        (cells, true) => format!("feeds {}", counted(cells, "cell")),
        (cells, false) => format!("feeds at least {}", counted(cells, "cell")),
    };
    if impact.output_count > impact.outputs.len().min(MOST_OUTPUTS) {
        head += &format!(
            ", {} among them",
            counted(impact.output_count, "final output")
        );
    }
    if impact.unresolved > 0 {
        head += &format!(" ({} unresolved)", counted(impact.unresolved, "formula"));
    }
    let reaches = impact.outputs.iter().take(MOST_OUTPUTS).map(|output| {
        let place = format!("{}{}", Prefix::sheet(&output.sheet), output.cell);
        let name = output
            .label
            .as_ref()
            .map_or(place.clone(), |label| format!("{label} ({place})"));
        let values = match [&output.old, &output.new]
            .map(|value| value.as_deref().map(|value| shortened(value, 40)))
        {
            [Some(old), Some(new)] if old == new => {
                format!("still {}", if new.is_empty() { "empty" } else { &new })
            }
            [None, None] => "no stored result".to_owned(),
            both => both
                .map(|value| value.unwrap_or_else(|| "no stored result".to_owned()))
                .join(" → "),
        };
        format!("reaches {name}: {values}")
    });
    [head].into_iter().chain(reaches).collect()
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

/// The flags that mean a risk.
pub(crate) fn risks<'a>(edit: &'a Edit<'_>) -> impl Iterator<Item = Flag> + 'a {
    edit.flags
        .iter()
        .copied()
        .filter(|&flag| flag != Flag::CaseOnly)
}

/// The edits by their riskiest flag, then by how much they feed; and how many are flagged.
pub(crate) fn riskiest_first(diff: &Diff) -> (Vec<Edit<'_>>, usize) {
    let mut edits = diff.edits();
    edits.sort_by_key(|edit| {
        let feeds = edit.first.impact.as_ref().map_or(0, |impact| impact.cells);
        (
            risks(edit).next().map_or(usize::MAX, |flag| flag as usize),
            std::cmp::Reverse(feeds),
        )
    });
    let flagged = edits.partition_point(|edit| risks(edit).next().is_some());
    (edits, flagged)
}
