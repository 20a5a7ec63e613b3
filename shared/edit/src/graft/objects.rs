//! What openpyxl does to notes, rules, names, tables and settings.

use std::collections::BTreeSet;

use xldiff_diff::{Change, FieldChange, Flag, ObjectEdit, Operation, PartOf};
use xldiff_formula::Range;
use xldiff_snapshot::{Field, Fields, Kind, Object, SheetKind, Snapshot};

use super::headers::is_only_rewritten;
use super::takings::{Sides, Takings};
use crate::Outcome;
use crate::wording::subject;

/// It has no place for the settings whose names start so.
const LOST_SETTINGS: [&str; 6] = [
    "options",
    "write protection",
    "custom views",
    "ignored errors",
    "editable range",
    "stacking",
];
/// Excel keeps these names for itself, and openpyxl drops them from a sheet.
const RESERVED_NAMES: [&str; 5] = [
    "Criteria",
    "Extract",
    "Database",
    "Consolidate_Area",
    "Sheet_Title",
];

pub(super) fn take(
    sides: &Sides<'_>,
    change: &Change,
    edit: &ObjectEdit,
    takings: &mut Takings,
) -> Outcome {
    let refusal = |why: &str| {
        Err(format!(
            "the copy changes {}, {why}; leave that edit out of the script, and make it in Excel",
            subject(change)
        ))
    };
    let (old, new, object) = (edit.old.as_ref(), edit.new.as_ref(), edit.object());
    let is_lost = match object.kind {
        _ if new.is_none() && change.is_carried() => false,
        Kind::MergedRange | Kind::Hyperlink | Kind::Filter => false,
        // It writes Python's word for nothing where a note has no author.
        Kind::Comment if change.part_of == Some(PartOf::Save) => return Ok(()),
        Kind::Comment => match old.zip(new).filter(|(_, new)| is_stand_in(new)) {
            Some((thread, stand_in)) if !ends_alike(thread, stand_in) => {
                return refusal("which is a thread that its save destroyed");
            }
            found => found.is_some(),
        },
        Kind::Validation | Kind::ConditionalFormat => match old.zip(new) {
            _ if !is_extended(sides, edit) => false,
            Some((old, new)) if old.ranges != new.ranges => {
                return refusal("part of which its save destroyed");
            }
            _ => true,
        },
        Kind::Name => change.flags.contains(&Flag::ContentLost) || is_name_by_save(sides, edit),
        // The cells of an XML map count as a table with no range.
        Kind::Table if object.ranges.is_empty() => true,
        Kind::Setting if LOST_SETTINGS.iter().any(|it| object.name.starts_with(it)) => true,
        Kind::Setting | Kind::Print | Kind::Table => {
            take_fields(sides, change, edit, takings);
            return Ok(());
        }
        Kind::CellStyle if old.is_none() => false,
        Kind::Pivot if old.and(new).is_some() && edit.fields.iter().any(only_loses_words) => {
            let is_edit =
                |it: &FieldChange| !only_loses_words(it) && !it.field.starts_with("layout");
            if edit.fields.iter().any(is_edit) {
                return refusal("part of which its save destroyed");
            }
            true
        }
        Kind::CellStyle | Kind::Theme | Kind::Pivot | Kind::ExternalLink => {
            takings.take_unless_by_save(change.clone());
            return Ok(());
        }
        Kind::Chart | Kind::Image => false,
        // No script can reach the other kinds through it.
        _ => true,
    };
    match is_lost {
        true if old.is_some() => takings.keep(change),
        true => {}
        false => takings.take(change.operation.clone()),
    }
    Ok(())
}

/// It drops the settings of Excel 2010 from a pivot's layout, such as that labels are filled down.
fn only_loses_words(change: &FieldChange) -> bool {
    let [old, new] = [&change.old, &change.new]
        .map(|it| BTreeSet::from_iter(it.iter().flat_map(|it| it.split(", "))));
    change.field.starts_with("layout") && new.is_subset(&old)
}

/// Excel stores a note beside each thread, for programs that know none. It quotes the thread.
fn is_stand_in(note: &Object) -> bool {
    let author = note.fields.get("author");
    author.is_some_and(|it| it.starts_with("tc="))
}

fn ends_alike(thread: &Object, stand_in: &Object) -> bool {
    let (thread, stand_in) = (thread.as_note(), stand_in.as_note());
    let last_reply = thread.replies.last().and_then(|it| it.split_once(": "));
    let last = last_reply.map_or(thread.text, |(_, text)| text);
    without_spaces(stand_in.text).ends_with(&without_spaces(last))
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Whether the original stores the rule, or part of it, in an extension, which openpyxl drops.
fn is_extended(sides: &Sides<'_>, edit: &ObjectEdit) -> bool {
    let sheet = edit.sheet.as_ref().and_then(|it| it.old);
    sheet.zip(edit.old.as_ref()).is_some_and(|(sheet, rule)| {
        let extended = &sides.stored[0][sheet].extended_rules;
        let is_listed = |&range: &_| extended.contains(&(rule.kind, range));
        rule.ranges.iter().any(is_listed)
    })
}

fn is_name_by_save(sides: &Sides<'_>, edit: &ObjectEdit) -> bool {
    let name = edit.object();
    // It miscounts the sheets after a chart sheet, and so gives their names to others.
    let is_on_other_sheet = |book: &Snapshot| {
        let has_chart_sheet = book.sheets.iter().any(|it| it.kind == SheetKind::Chart);
        let mut names = book.objects_of(Kind::Name);
        has_chart_sheet && edit.sheet.is_some() && names.any(|it| it.0.is_some() && it.1 == name)
    };
    match (&edit.old, &edit.new) {
        (Some(old), Some(new)) if old.name.starts_with("Print_") => {
            let [old, new] = [old, new].map(|it| it.as_name().refers_to.replace(['\'', '$'], ""));
            BTreeSet::from_iter(old.split(',')) == BTreeSet::from_iter(new.split(','))
        }
        (Some(_), Some(_)) => false,
        (Some(_), None) => {
            let is_reserved = edit.sheet.is_some() && RESERVED_NAMES.contains(&name.name.as_str());
            is_reserved || is_on_other_sheet(sides.copy)
        }
        (None, _) => names_output_of_query(sides, edit) || is_on_other_sheet(sides.original),
    }
}

/// A snapshot counts such a name as part of its query, so it shows only once the query is lost.
fn names_output_of_query(sides: &Sides<'_>, edit: &ObjectEdit) -> bool {
    let sheet = edit.sheet.as_ref().and_then(|it| it.old);
    let objects = sheet
        .iter()
        .flat_map(|&it| &sides.original.sheets[it].objects);
    let mut outputs = objects.filter(|it| it.fields.get("connection").is_some());
    let name = edit.object();
    let cells = name.as_name().refers_to.rsplit('!').next();
    let range = cells.and_then(|it| it.replace('$', "").parse::<Range>().ok());
    outputs.any(|output| {
        let overlaps = |it: &Range| range.is_some_and(|own| own.intersection(*it).is_some());
        output.name == name.name || (name.as_name().is_hidden && output.ranges.iter().any(overlaps))
    })
}

/// Takes the fields that the script changed, and keeps those that the save did.
fn take_fields(sides: &Sides<'_>, change: &Change, edit: &ObjectEdit, takings: &mut Takings) {
    let (object, none) = (edit.object(), Fields::default());
    let [old, new] = [&edit.old, &edit.new].map(|it| it.as_ref().map_or(&none, |it| &it.fields));
    if edit.new.is_none() && !object.kind.info().has_defaults {
        return takings.take(change.operation.clone());
    }
    // It names itself as the author where it did not find the original's properties.
    let author = |book: &Snapshot| book.metadata.get("author") == Some("openpyxl");
    let are_unread = object.name == "properties" && author(sides.copy) && !author(sides.original);
    let is_damaged = |field: &&Field| {
        is_field_by_save(object.kind, &field.key, [old, new])
            || (are_unread && new.get(&field.key).is_none())
    };
    if !old.iter().chain(new.iter()).any(|it| is_damaged(&it)) {
        return takings.take(change.operation.clone());
    }
    let fields = new.iter().filter(|it| !is_damaged(it));
    let mended = Object {
        fields: Fields(
            fields
                .chain(old.iter().filter(is_damaged))
                .cloned()
                .collect(),
        ),
        ..object.clone()
    };
    let is_as_it_was = BTreeSet::from_iter(mended.fields.iter()) == BTreeSet::from_iter(old.iter())
        && (edit.old.as_ref())
            .is_none_or(|it| (&it.name, &it.ranges) == (&mended.name, &mended.ranges));
    if !is_as_it_was {
        let edit = ObjectEdit {
            new: Some(mended).filter(|it| !it.fields.is_empty() || !it.ranges.is_empty()),
            ..edit.clone()
        };
        let operation = Operation::ReplaceObject(Box::new(edit));
        takings.take_mended(operation, change.operation.clone());
    }
}

fn is_field_by_save(kind: Kind, key: &str, [old, new]: [&Fields; 2]) -> bool {
    /// It gives these to a sheet that has no margins.
    const MARGINS: [(&str, &str); 6] = [
        ("left margin", "0.75 in"),
        ("right margin", "0.75 in"),
        ("top margin", "1 in"),
        ("bottom margin", "1 in"),
        ("header margin", "0.5 in"),
        ("footer margin", "0.5 in"),
    ];
    let is_text = |key: &str| key.ends_with("header") || key.ends_with("footer");
    match (kind, old.get(key), new.get(key)) {
        (_, before, after) if before == after => false,
        (Kind::Print, None, Some(after)) if key.ends_with("margin") => {
            let are_unset = MARGINS.iter().all(|it| old.get(it.0).is_none());
            let own = MARGINS.iter().filter(|it| new.get(it.0) == Some(it.1));
            are_unset && own.count() > 1 && MARGINS.contains(&(key, after))
        }
        (Kind::Print, Some(before), after) if is_text(key) => {
            is_only_rewritten(before, after.unwrap_or_default())
        }
        // The settings of headers and footers go with the last of them.
        (Kind::Print, Some(_), None) => {
            let is_about_texts = ["align with", "scale with", "different"]
                .iter()
                .any(|it| key.starts_with(it));
            is_about_texts && !new.iter().any(|it| is_text(&it.key))
        }
        (Kind::Setting, Some(_), None) => matches!(key, "manager" | "hyperlink base"),
        (Kind::Table, Some(_), None) => {
            old.get("connection").is_some() && new.get("connection").is_none()
                || key.starts_with("alt text")
                || key.starts_with("XML path")
        }
        _ => false,
    }
}
