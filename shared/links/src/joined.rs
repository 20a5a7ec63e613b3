//! Several workbooks as one snapshot, so that a calculation or a trace goes through them all.

use xldiff_formula::{Prefix, TokenKind, tokenize};
use xldiff_graph::in_book;
use xldiff_snapshot::{DefinedName, FieldValue, Kind, Object, Snapshot};

/// Adds the sheets and names of a workbook that formulas call `book`. Each is then known as in those
/// formulas, as `[Rates.xlsx]EUR` is. Gives the reason if the two cannot be calculated as one.
pub fn join(whole: &mut Snapshot, book: &str, other: Snapshot) -> Result<(), &'static str> {
    let rounds = |it: &Snapshot| it.calculation_settings().has_precision_as_displayed;
    if whole.calendar != other.calendar {
        return Err("it counts its dates from another year");
    }
    if rounds(whole) != rounds(&other) {
        return Err("only one of the two keeps numbers as they are displayed");
    }
    let known_formats = whole.formats.len() as u32;
    whole.formats.extend(other.formats);
    for mut sheet in other.sheets {
        sheet.name = in_book(book, &sheet.name);
        sheet.formats.shift_ids(known_formats);
        sheet.objects.iter_mut().for_each(|it| qualify(it, book));
        whole.sheets.push(sheet);
    }
    for mut object in other
        .objects
        .into_iter()
        .filter(|it| matches!(it.kind, Kind::Name | Kind::ExternalLink | Kind::Addin))
    {
        qualify(&mut object, book);
        if object.kind == Kind::Name {
            object.name = in_book(book, &object.name);
        }
        whole.objects.push(object);
    }
    whole.vba_project = whole.vba_project.take().or(other.vba_project);
    whole.linked.extend(other.linked);
    whole
        .warnings
        .extend(other.warnings.iter().map(|it| format!("{book}: {it}")));
    Ok(())
}

/// A name may be used from another workbook, so its references have to say which one they mean.
fn qualify(object: &mut Object, book: &str) {
    let is_name = object.kind == Kind::Name;
    for field in object
        .fields
        .0
        .iter_mut()
        .filter(|it| is_name && it.key == DefinedName::REFERS_TO)
    {
        let tokens = tokenize(field.value.as_str()).map(|token| match token.kind {
            TokenKind::Prefix => {
                let prefix = Prefix::parse(token.text);
                let book = prefix
                    .book
                    .clone()
                    .or_else(|| (!prefix.sheet.contains(".xl")).then(|| book.to_owned()));
                Prefix { book, ..prefix }.to_string()
            }
            _ => token.text.to_owned(),
        });
        field.value = FieldValue::Formula(tokens.collect());
    }
}
