//! Objects: one to a line in the lists, one to a file for tables, charts and pivots.
//!
//! A field is `key: value`. A value that starts with `=` is a formula.

use std::collections::BTreeMap;

use xldiff_formula::Range;

use super::parse::Loader;
use super::{File, lines, sheets, table_csv};
use crate::names::Stems;
use crate::{Field, FieldValue, Fields, Kind, Object, ParseError, Snapshot};

/// Each kind's list: its name after a sheet's stem, and its folder if it is the workbook's.
const LISTS: [(Kind, &str, &str); 20] = [
    (Kind::MergedRange, "workbook", "merged_ranges"),
    (Kind::Validation, "workbook", "data_validations"),
    (Kind::Comment, "workbook", "comments"),
    (Kind::ConditionalFormat, "workbook", "conditional_formats"),
    (Kind::Hyperlink, "workbook", "hyperlinks"),
    (Kind::RichValue, "workbook", "rich_values"),
    (Kind::Filter, "workbook", "filters"),
    (Kind::Sparkline, "workbook", "sparklines"),
    (Kind::Print, "workbook", "print"),
    (Kind::Shape, "workbook", "shapes"),
    (Kind::Image, "workbook", "images"),
    (Kind::QueryRange, "workbook", "query_ranges"),
    (Kind::Setting, "workbook", "settings"),
    (Kind::Other, "workbook", "other_content"),
    (Kind::ExternalLink, "workbook", "external_links"),
    (Kind::Connection, "workbook", "connections"),
    (Kind::Addin, "workbook", "addins"),
    (Kind::VbaReference, "vba", "references"),
    (Kind::CellStyle, "styles", "cell_styles"),
    (Kind::Theme, "styles", "theme"),
];
/// The lists that are there even when they are empty.
const ALWAYS_ON_SHEET: [Kind; 3] = [Kind::MergedRange, Kind::Validation, Kind::Comment];
const ALWAYS_ON_WORKBOOK: [Kind; 5] = [
    Kind::ExternalLink,
    Kind::Connection,
    Kind::Addin,
    Kind::CellStyle,
    Kind::Theme,
];

/// The kinds with a file each: what its path starts and ends with.
const DOCUMENTS: [(Kind, &str, &str); 3] = [
    (Kind::Table, "tables/Table_", ".definition.txt"),
    (Kind::Chart, "charts/Chart_", ".metadata.txt"),
    (Kind::Pivot, "pivots/Pivot_", ".definition.txt"),
];

const NAMES: &str = "workbook/defined_names.txt";
const GLOBAL_SCOPE: &str = "Workbook";
const REFERS_TO: &str = "refers to";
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
    let target = fields.next_if(|field| field.key == REFERS_TO);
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
    let sheets = snapshot.sheets.iter().enumerate();
    let owners = sheets.map(|(i, sheet)| (Some(sheets::stem(i, &sheet.name)), &sheet.objects));
    for (stem, objects) in owners.chain([(None, &snapshot.objects)]) {
        let always = if stem.is_some() {
            &ALWAYS_ON_SHEET[..]
        } else {
            &ALWAYS_ON_WORKBOOK
        };
        for (kind, folder, list) in LISTS {
            let text: String = objects
                .iter()
                .filter(|o| o.kind == kind)
                .map(line)
                .collect();
            if !text.is_empty() || always.contains(&kind) {
                files.push(File::text(list_path(stem.as_deref(), folder, list), text));
            }
        }
    }
    let sheet_of = |index: Option<usize>| index.map(|index| &snapshot.sheets[index]);
    let names = snapshot.objects_of(Kind::Name);
    let names = names.map(|(i, name)| name_line(sheet_of(i).map(|sheet| &*sheet.name), name));
    files.push(File::text(NAMES, names.collect()));

    let mut stems = Stems::default();
    for (kind, start, end) in DOCUMENTS {
        for (index, object) in snapshot.objects_of(kind) {
            let sheet = sheet_of(index);
            let stem = match sheet.filter(|_| kind != Kind::Table) {
                Some(sheet) => stems.take(start, &format!("{}.{}", sheet.name, object.name)),
                None => stems.take(start, &object.name),
            };
            let sheet_field = sheet.map(|sheet| format!("sheet: {}", lines::escaped(&sheet.name)));
            let head = [name_field(object), sheet_field, range_field(object)].into_iter();
            let head: String = head.flatten().map(|text| text + "\n").collect();
            files.push(File::text(
                format!("{stem}{end}"),
                head + &field_lines(&object.fields),
            ));
            if let Some(xml) = &object.raw_xml {
                files.push(File::bytes(format!("{stem}.xml"), xml.as_bytes()).recorded_only());
            }
            if let (Kind::Table, Some(sheet), Some(&range)) = (kind, sheet, object.ranges.first()) {
                files.push(table_csv::file(
                    &stem,
                    &sheet.cells,
                    range,
                    snapshot.calendar,
                ));
            }
        }
    }
}

/// Reads the objects of a snapshot whose sheets are there.
pub(super) fn parse(loader: &Loader<'_>, snapshot: &mut Snapshot) -> Result<(), ParseError> {
    let names = snapshot.sheets.iter().map(|sheet| sheet.name.as_str());
    let places: BTreeMap<&str, usize> = names.clone().zip(0..).collect();
    let place = |name: &str| places.get(&*lines::unescape(name)).copied();
    let mut found: Vec<(Option<usize>, Object)> = Vec::new();

    let stems = names
        .enumerate()
        .map(|(index, name)| (Some(index), Some(sheets::stem(index, name))));
    for (owner, stem) in stems.chain([(None, None)]) {
        for (kind, folder, list) in LISTS {
            let path = list_path(stem.as_deref(), folder, list);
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
                key: REFERS_TO.to_owned(),
                value: parse_value(target),
            });
        }
        columns.try_for_each(|text| absorb(&mut name, text))?;
        found.push((owner, name));
        Some(())
    })?;
    for (kind, start, end) in DOCUMENTS {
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
