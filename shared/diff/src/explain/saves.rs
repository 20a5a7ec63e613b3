//! Tells what a program did when it saved from what a person did.
//!
//! Only known habits count as a program's. Whatever is in doubt stays an edit.

use std::collections::HashSet;

use xldiff_formula::{Prefix, Range, TokenKind, tokenize};
use xldiff_snapshot::{FillKind, Kind, Number, Object};

use crate::compare::{CROP, is_same_crop};
use crate::mapping::{Mapper, broken_references};
use crate::model::{
    Action, CellEdit, Content, FieldChange, FormatEdit, FormatOrigin, ObjectEdit, Operation,
};
use crate::resave::{Resave, same_formula};

/// No amount of money is this small, so a last digit that moves by less is not a typed one.
const SMALLEST_AMOUNT: f64 = 0.001;

/// Who made a change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Author {
    /// A program, and nothing was lost.
    Save,
    /// Probably a program that does not know the feature. A person could have removed it too.
    LossySave,
    Person,
}

pub(super) fn author(mapper: &Mapper<'_>, operation: &Operation) -> Author {
    let resave = mapper.resave;
    let is_save = match operation {
        Operation::SetCell(edit) => return of_cell(mapper, edit),
        Operation::ReplaceObject(edit) => return of_object(mapper, edit),
        Operation::DropResults { .. } => return Author::LossySave,
        Operation::SetFormats(edit) | Operation::ResizeLines(edit)
            if edit.origin == FormatOrigin::Save =>
        {
            true
        }
        Operation::SetFormats(edit)
            if resave.is_some_and(|it| it.may_lose_content) && drops_fonts_in_text(edit) =>
        {
            return Author::LossySave;
        }
        Operation::SetFormats(edit) => resave.is_some() && is_under_merged_cells(mapper, edit),
        Operation::SetDefaultFormat { fields, .. } => {
            resave.is_some_and(|resave| fields.iter().all(|field| resave.only_respells(field)))
        }
        _ => false,
    };
    if is_save {
        Author::Save
    } else {
        Author::Person
    }
}

fn of_cell(mapper: &Mapper<'_>, edit: &CellEdit) -> Author {
    let [old, new] = [&edit.old, &edit.new].map(Option::as_ref);
    if let [Some(old), Some(new)] = [old, new].map(|side| side?.value().number()) {
        return if differ_in_last_digit(old, new) {
            Author::Save
        } else {
            Author::Person
        };
    }
    let (Some(resave), Some(formula)) = (mapper.resave, new.and_then(Content::formula)) else {
        return Author::Person;
    };
    let [old_fill, new_fill] = [old, new].map(|side| Some(side?.fill()?.kind));
    let before = old.and_then(Content::formula);
    let is_respelled = before.is_some_and(|before| same_formula(before, formula));
    let stops_spilling = old_fill == Some(FillKind::Spill)
        && new_fill == Some(FillKind::Array)
        && (is_respelled || before == Some(formula));
    // LibreOffice writes a what-if table as a formula of its own in each cell.
    let was_what_if = || {
        let was_filled = edit
            .from
            .and_then(|(sheet, at)| mapper.old.sheets[sheet].cells.get(at))
            .is_some_and(|it| it.is_filled);
        let calls_table = tokenize(formula)
            .next()
            .is_some_and(|token| token.text == "TABLE");
        calls_table && (was_filled || old_fill == Some(FillKind::DataTable))
    };
    if resave.may_lose_content && (stops_spilling || was_what_if()) {
        Author::LossySave
    } else if is_respelled && old_fill == new_fill {
        Author::Save
    } else {
        Author::Person
    }
}

/// Whether two numbers differ only as the last of their fifteen digits does when it is rounded again.
pub(super) fn differ_in_last_digit(old: Number, new: Number) -> bool {
    let (old, new) = (old.to_f64(), new.to_f64());
    let fourteenth_digit = 10f64.powf(old.abs().max(new.abs()).log10().floor() - 13.0);
    // A little under it, since a step of just that digit is inexact as a double.
    old != new && (old - new).abs() < (0.95 * fourteenth_digit).min(SMALLEST_AMOUNT)
}

/// Only the first cell of a merged range shows, and programs differ in what they keep of the rest.
fn is_under_merged_cells(mapper: &Mapper<'_>, edit: &FormatEdit) -> bool {
    let Some(sheet) = edit.sheet.new.map(|sheet| &mapper.new.sheets[sheet]) else {
        return false;
    };
    let merged = || {
        sheet
            .objects_of(Kind::MergedRange)
            .flat_map(|merged| &merged.ranges)
    };
    // The border of the whole may be kept on the first cell, or on the cells along the edge.
    let is_border = edit.fields.iter().all(|field| field.field == "border");
    let is_unseen = |range: &Range| {
        let unseen = merged().filter_map(|merged| {
            let shows = range.contains(merged.first) && !is_border;
            Some(merged.intersection(*range)?.cell_count() - u64::from(shows))
        });
        unseen.sum::<u64>() == range.cell_count()
    };
    !edit.ranges.is_empty() && edit.ranges.iter().all(is_unseen)
}

/// Whether it is about fonts within text, on a sheet that has none left.
fn drops_fonts_in_text(edit: &FormatEdit) -> bool {
    edit.appearance.rich_text.is_empty()
        && edit
            .fields
            .iter()
            .any(|it| it.field.starts_with("font of "))
}

fn of_object(mapper: &Mapper<'_>, edit: &ObjectEdit) -> Author {
    let (object, resave) = (edit.object(), mapper.resave);
    match (edit.action, object.kind) {
        (Action::Added | Action::Removed, Kind::CellStyle | Kind::Theme) if resave.is_some() => {
            Author::Save
        }
        (Action::Added, Kind::CellStyle) if !mapper.used_styles[1].contain(object, mapper.new) => {
            Author::Save
        }
        (Action::Removed, Kind::CellStyle)
            if !mapper.used_styles[0].contain(object, mapper.old) =>
        {
            Author::Save
        }
        (Action::Removed, _)
            if resave.is_some_and(|it| it.may_lose_content) && is_often_lost(object) =>
        {
            Author::LossySave
        }
        (Action::Added | Action::Removed, _) => Author::Person,
        // Other programs number the drawings anew.
        _ if edit.old_name().is_some() && !(resave.is_some() && object.kind.is_drawing()) => {
            Author::Person
        }
        _ if edit.fields.is_empty() && resave.is_none() => Author::Person,
        _ => {
            let of_field = |field: &FieldChange| match resave {
                _ if is_upkeep(object, field) => Author::Save,
                // openpyxl writes Python's word for nothing where a note has no author.
                _ if field.field == "author"
                    && (field.old.as_deref(), field.new.as_deref()) == (None, Some("None")) =>
                {
                    Author::Save
                }
                Some(resave) => of_field(resave, edit, field),
                None => Author::Person,
            };
            edit.fields
                .iter()
                .map(of_field)
                .max()
                .unwrap_or(Author::Save)
        }
    }
}

/// What libraries and other suites are known to drop.
fn is_often_lost(object: &Object) -> bool {
    use Kind::*;
    match object.kind {
        Chart | Shape | Image | Pivot | Sparkline | RichValue | ConditionalFormat | QueryRange
        | Connection | ExternalLink | Addin | Other => true,
        // A name goes with the link that it reads, or when it is broken.
        Name => {
            let target = object.as_name().refers_to;
            broken_references(target) > 0 || reads_other_workbook(target)
        }
        _ => false,
    }
}

fn reads_other_workbook(formula: &str) -> bool {
    tokenize(formula)
        .any(|token| token.kind == TokenKind::Prefix && Prefix::parse(token.text).book.is_some())
}

/// What changes at any save, in any program.
fn is_upkeep(object: &Object, field: &FieldChange) -> bool {
    let [old, new] = [&field.old, &field.new].map(Option::as_deref);
    match (object.kind, field.field.as_str()) {
        (Kind::Image | Kind::Shape, CROP) => is_same_crop(old, new),
        // Add-ins keep a counter, a time or an id of the last save among the custom properties.
        (Kind::Setting, key) if object.name == "properties" && key.starts_with("custom ") => {
            let words: HashSet<String> = words_of(key).collect();
            let is_about_saves = [
                "save", "saved", "saves", "sync", "synced", "guid", "checksum", "hash",
            ]
            .iter()
            .any(|it| words.contains(*it));
            let is_a_stamp =
                |value: &str| value.contains(|c: char| c.is_ascii_digit()) && !value.contains(' ');
            is_about_saves && old.into_iter().chain(new).all(is_a_stamp)
        }
        _ => false,
    }
}

/// `SaveCode` and `save_code` give `save` and `code`.
fn words_of(name: &str) -> impl Iterator<Item = String> {
    let bytes = name.as_bytes().chunk_by(|a, b| {
        a.is_ascii_alphabetic()
            && b.is_ascii_alphabetic()
            && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    });
    bytes.map(|word| String::from_utf8_lossy(word).to_lowercase())
}

/// The habits of other programs, field by field.
fn of_field(resave: &Resave, edit: &ObjectEdit, change: &FieldChange) -> Author {
    let (kind, key) = (edit.object().kind, change.field.as_str());
    let [old, new] = [&change.old, &change.new].map(Option::as_deref);
    let is_habit = match (kind, key, old, new) {
        (Kind::ConditionalFormat, _, Some("=TRUE"), Some("=1"))
        | (Kind::ConditionalFormat, _, Some("=FALSE"), Some("=0")) => true,
        (_, _, Some(old), Some(new)) if old.starts_with('=') => same_formula(old, new),
        // Each program draws in its own words, and measures columns in its own font.
        (_, "formatting" | "size" | "offset" | "end offset" | "position" | "follows cells", ..) => {
            kind.is_drawing()
        }
        (_, "range", ..) => kind.is_drawing() && edit.action != Action::Moved,
        (Kind::Shape, "type", Some("text box" | "line"), _) => true,
        (Kind::Chart, _, Some("(automatic)"), _) => true,
        // They spell out what Excel leaves to its defaults.
        (Kind::Chart, _, None, _) => key.ends_with("number format"),
        (
            Kind::Print,
            "header margin" | "footer margin",
            None | Some("0.5 in"),
            Some("0.51 in"),
        ) => true,
        (Kind::Print, "paper size", None, _) => true,
        (Kind::Pivot, _, None, _) => key.starts_with("layout"),
        (Kind::Setting, "view show grid lines", _, None) => true,
        (Kind::Setting, "iterate delta", None, _)
        | (Kind::ConditionalFormat, "formula", None, Some("=0")) => true,
        (Kind::ConditionalFormat, _, Some(old), Some(new))
            if old.strip_prefix("auto ") == Some(new) =>
        {
            true
        }
        (Kind::ExternalLink, "target", Some(old), Some(new)) => {
            old.trim_start_matches('/') == new.trim_start_matches("../")
        }
        (Kind::Name, "hidden", _, None) => true,
        // The cells that have the style show any change that matters.
        (Kind::CellStyle, ..) => true,
        (Kind::Chart | Kind::ConditionalFormat, _, Some(_), Some(_)) => {
            resave.only_respells(change)
        }
        _ => false,
    };
    let has_parts_that_get_lost = matches!(
        kind,
        Kind::Chart | Kind::Shape | Kind::Pivot | Kind::Table | Kind::ConditionalFormat
    );
    let is_dropped = new.is_none_or(str::is_empty)
        || (kind == Kind::ConditionalFormat && key == "colors" && is_part_of(new, old));
    // When it drops some links, it numbers the rest anew and forgets the names that read them.
    let is_misdirected = kind == Kind::Name
        && [old, new]
            .into_iter()
            .all(|side| side.is_some_and(reads_other_workbook));
    if is_habit {
        Author::Save
    } else if resave.may_lose_content && (is_misdirected || has_parts_that_get_lost && is_dropped) {
        Author::LossySave
    } else {
        Author::Person
    }
}

/// Whether one list is another without some of its items.
fn is_part_of(part: Option<&str>, whole: Option<&str>) -> bool {
    let [part, whole] =
        [part, whole].map(|list| Vec::from_iter(list.unwrap_or_default().split(", ")));
    part.len() < whole.len() && part[0] == whole[0]
}
