//! Objects: one to a line in the lists, one to a file for tables, charts and pivots.
//!
//! A field is `key: value`. A value that starts with `=` is a formula.

use std::collections::BTreeMap;

use xldiff_formula::Range;

use super::file::File;
use super::loader::Loader;
use super::{lines, sheets, table_csv};
use crate::names::Stems;
use crate::{
    DefinedName, Field, FieldValue, Fields, IfEmpty, Kind, Object, ParseError, Sheet, Snapshot,
    Storage,
};

const NAMES: &str = "workbook/defined_names.txt";
const GLOBAL_SCOPE: &str = "Workbook";
/// Keys that stand for an object's own name and place. A field with such a key is escaped.
const RESERVED: [&str; 3] = ["name", "sheet", "range"];

fn value_text(value: &FieldValue) -> String {
    let text = lines::escaped(value.as_str());
    match value {
        FieldValue::Formula(_) => format!("={text}"),
        FieldValue::Text(_) if text.starts_with('=') => format!("\\{text}"),
        FieldValue::Text(_) => text,
    }
}

fn parse_value(text: &str) -> FieldValue {
    match text.strip_prefix('=') {
        Some(formula) => FieldValue::Formula(lines::unescape(formula).into()),
        None => FieldValue::Text(lines::unescape(text).into()),
    }
}

pub(super) fn field_text(field: &Field) -> String {
    let key = lines::escaped(&field.key).replace(':', "\\:");
    // `\n` would be a line end, so the escape goes before the second letter.
    let key = match RESERVED.contains(&key.as_str()) {
        true => format!("{}\\{}", &key[..1], &key[1..]),
        false => key,
    };
    format!("{key}: {}", value_text(&field.value))
}

pub(super) fn field_lines(fields: &Fields) -> String {
    fields
        .iter()
        .map(|field| field_text(field) + "\n")
        .collect()
}

fn key_and_value(text: &str) -> Option<(&str, &str)> {
    let (key, value) = lines::split_once(text, b':')?;
    Some((key, value.strip_prefix(' ').unwrap_or(value)))
}

pub(super) fn parse_field(text: &str) -> Option<Field> {
    let (key, value) = key_and_value(text)?;
    Some(Field {
        key: lines::unescape(key).into(),
        value: parse_value(value),
    })
}

/// Adds one `key: value` to an object.
fn absorb(object: &mut Object, text: &str) -> Option<()> {
    match key_and_value(text)? {
        ("name", name) => object.name = lines::unescape(name).into(),
        ("range", place) => object.ranges = Range::list(place),
        _ => object.fields.0.push(parse_field(text)?),
    }
    Some(())
}

fn name_field(object: &Object) -> Option<String> {
    (!object.name.is_empty()).then(|| format!("name: {}", lines::escaped(&object.name)))
}

fn range_field(object: &Object) -> Option<String> {
    (!object.ranges.is_empty()).then(|| format!("range: {}", object.place()))
}

fn line(object: &Object) -> String {
    let (first, second) = match object.kind.is_known_by_place() {
        true => (object.place(), name_field(object)),
        false => (lines::escaped(&object.name), range_field(object)),
    };
    let columns = [first]
        .into_iter()
        .chain(second)
        .chain(object.fields.iter().map(field_text));
    let text = columns.collect::<Vec<_>>().join("\t");
    // An empty line is no object.
    if text.is_empty() {
        "\t\n".to_owned()
    } else {
        text + "\n"
    }
}

fn parse_line(kind: Kind, line: &str) -> Option<Object> {
    let mut columns = line.split('\t');
    let mut object = match kind.is_known_by_place() {
        true => Object::at(kind, Range::list(columns.next()?)),
        false => Object::named(kind, lines::unescape(columns.next()?)),
    };
    columns
        .filter(|text| !text.is_empty())
        .try_for_each(|text| absorb(&mut object, text))?;
    Some(object)
}

fn name_line(scope: Option<&str>, name: &Object) -> String {
    let scope = match scope {
        None => GLOBAL_SCOPE.to_owned(),
        Some(GLOBAL_SCOPE) => format!("\\{GLOBAL_SCOPE}"),
        Some(sheet) => lines::escaped(sheet),
    };
    let mut fields = name.fields.iter().peekable();
    let target = fields.next_if(|field| field.key == DefinedName::REFERS_TO);
    let target = target.map_or_else(String::new, |field| value_text(&field.value));
    let columns = [lines::escaped(&name.name), scope, target].into_iter();
    let columns = columns
        .chain(range_field(name))
        .chain(fields.map(field_text));
    columns.collect::<Vec<_>>().join("\t") + "\n"
}

fn list_path(stem: Option<&str>, folder: &str, list: &str) -> String {
    match stem {
        Some(stem) => format!("sheets/{stem}.{list}.txt"),
        None => format!("{folder}/{list}.txt"),
    }
}

pub(super) fn write<'a>(snapshot: &'a Snapshot, files: &mut Vec<File<'a>>) {
    for &kind in Kind::ALL {
        match kind.info().storage {
            Storage::List {
                folder,
                file,
                if_empty,
            } => {
                for (owner, stem) in owners(snapshot) {
                    let objects =
                        owner.map_or(&snapshot.objects, |it| &snapshot.sheets[it].objects);
                    let text: String = objects
                        .iter()
                        .filter(|it| it.kind == kind)
                        .map(line)
                        .collect();
                    let is_kept = match if_empty {
                        IfEmpty::Omit => false,
                        IfEmpty::KeepOnSheet => owner.is_some(),
                        IfEmpty::KeepOnWorkbook => owner.is_none(),
                    };
                    if is_kept || !text.is_empty() {
                        files.push(File::text(list_path(stem.as_deref(), folder, file), text));
                    }
                }
            }
            Storage::Document {
                start,
                end,
                names_are_unique,
            } => {
                let mut stems = Stems::default();
                for (owner, object) in snapshot.objects_of(kind) {
                    let sheet = owner.map(|index| &snapshot.sheets[index]);
                    let stem = match sheet.filter(|_| !names_are_unique) {
                        Some(sheet) => {
                            stems.take(start, &format!("{}.{}", sheet.name, object.name))
                        }
                        None => stems.take(start, &object.name),
                    };
                    files.push(File::text(format!("{stem}{end}"), document(sheet, object)));
                    if let Some(xml) = &object.raw_xml {
                        files.push(
                            File::bytes(format!("{stem}.xml"), xml.as_bytes()).recorded_only(),
                        );
                    }
                    if let (Kind::Table, Some(sheet), Some(&range)) =
                        (kind, sheet, object.ranges.first())
                    {
                        files.push(table_csv::file(
                            &stem,
                            &sheet.cells,
                            range,
                            snapshot.calendar,
                        ));
                    }
                }
            }
            Storage::DefinedNames => {
                let names = snapshot.objects_of(kind).map(|(owner, name)| {
                    name_line(owner.map(|index| &*snapshot.sheets[index].name), name)
                });
                files.push(File::text(NAMES, names.collect()));
            }
        }
    }
}

/// Each sheet, by its index and the stem of its files, and then the workbook, which has neither.
fn owners(snapshot: &Snapshot) -> impl Iterator<Item = (Option<usize>, Option<String>)> {
    let sheets = snapshot.sheets.iter().enumerate();
    let sheets = sheets.map(|(index, sheet)| (Some(index), Some(sheets::stem(index, &sheet.name))));
    sheets.chain([(None, None)])
}

fn document(sheet: Option<&Sheet>, object: &Object) -> String {
    let sheet_field = sheet.map(|sheet| format!("sheet: {}", lines::escaped(&sheet.name)));
    let head = [name_field(object), sheet_field, range_field(object)].into_iter();
    let head: String = head.flatten().map(|text| text + "\n").collect();
    head + &field_lines(&object.fields)
}

/// Reads the objects of a snapshot whose sheets are there.
pub(super) fn parse(loader: &Loader<'_>, snapshot: &mut Snapshot) -> Result<(), ParseError> {
    let names = snapshot.sheets.iter().map(|sheet| sheet.name.as_str());
    let places: BTreeMap<&str, usize> = names.zip(0..).collect();
    let place = |name: &str| places.get(&*lines::unescape(name)).copied();
    let mut found: Vec<(Option<usize>, Object)> = Vec::new();

    for (owner, stem) in owners(snapshot) {
        for &kind in Kind::ALL {
            let Storage::List { folder, file, .. } = kind.info().storage else {
                continue;
            };
            let path = list_path(stem.as_deref(), folder, file);
            lines::each(&path, &loader.optional(&path)?, |line| {
                parse_line(kind, line).map(|object| found.push((owner, object)))
            })?;
        }
    }
    lines::each(NAMES, &loader.optional(NAMES)?, |line| {
        let mut columns = line.split('\t');
        let mut name = Object::named(Kind::Name, lines::unescape(columns.next()?));
        let owner = match columns.next()? {
            GLOBAL_SCOPE => None,
            sheet => Some(place(sheet)?),
        };
        if let Some(target) = columns.next().filter(|target| !target.is_empty()) {
            name.fields.0.push(Field {
                key: DefinedName::REFERS_TO.to_owned(),
                value: parse_value(target),
            });
        }
        columns.try_for_each(|text| absorb(&mut name, text))?;
        found.push((owner, name));
        Some(())
    })?;
    for &kind in Kind::ALL {
        let Storage::Document { start, end, .. } = kind.info().storage else {
            continue;
        };
        for path in loader.paths().filter(|path| path.starts_with(start)) {
            let Some(stem) = path.strip_suffix(end) else {
                continue;
            };
            let (mut owner, mut object) = (None, Object::named(kind, ""));
            lines::each(path, &loader.required(path)?, |line| {
                match key_and_value(line)? {
                    ("sheet", sheet) => place(sheet).map(|index| owner = Some(index)),
                    _ => absorb(&mut object, line),
                }
            })?;
            object.raw_xml =
                Some(loader.optional(&format!("{stem}.xml"))?).filter(|xml| !xml.is_empty());
            found.push((owner, object));
        }
    }
    for (owner, object) in found {
        match owner {
            Some(index) => snapshot.sheets[index].objects.push(object),
            None => snapshot.objects.push(object),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use crate::{Kind, Manifest, Object, Provenance, Sheet, Snapshot};

    #[test]
    fn an_object_of_every_kind_is_written_and_read_back() {
        let mut snapshot = Snapshot::new(Provenance::default());
        let mut sheet = Sheet {
            name: "S".to_owned(),
            ..Sheet::default()
        };
        for &kind in Kind::ALL {
            let mut object = Object::named(kind, "Thing");
            object.ranges.push("B2:C3".parse().unwrap());
            object.fields.text("note", format!("{kind:?}"));
            sheet.objects.push(object);
        }
        snapshot.sheets.push(sheet);
        let mut stored: BTreeMap<String, Vec<u8>> = BTreeMap::new();
        for file in snapshot.files() {
            let earlier = stored.insert(file.path.clone(), file.to_bytes().into());
            assert_eq!(earlier, None, "two kinds share {}", file.path);
        }
        let manifest = serde_json::to_vec(&Manifest::new(&snapshot, Vec::new())).unwrap();
        stored.insert(Manifest::PATH.to_owned(), manifest);
        assert_eq!(
            Snapshot::parse(&stored).unwrap().sheets[0].objects,
            snapshot.sheets[0].objects
        );
    }
}
