//! The data model of Power Pivot: its tables, calculated columns, measures and relationships.
//!
//! MS-XLDM calls a table a dimension, and a column an attribute.

use std::collections::{BTreeMap, HashMap};

use sha2::{Digest, Sha256};
use xldiff_package::xml::Element;
use xldiff_package::{ReadError, Relationships};
use xldiff_snapshot::{Fields, Kind, Object};

use super::describe::{self, add_text};
use super::{Reader, secrets};
use crate::data_model::{Backup, Measure, field, measure, statements};
use crate::limits::MODEL_BYTES;
use crate::source::PartReader;

/// Definitions that only repeat the tables and the workbook's connections.
const DERIVED: [&str; 5] = [
    "Database",
    "Cube",
    "MeasureGroup",
    "DataSource",
    "DataSourceView",
];
/// What each save or refresh may change.
const STAMPS: [&str; 5] = [
    "CreatedTimestamp",
    "LastSchemaUpdate",
    "ObjectVersion",
    "ObjectID",
    "PersistLocation",
];

impl Reader<'_> {
    pub fn data_model(&mut self, links: &Relationships) {
        let Some(part) = links.target("powerPivotData") else {
            return;
        };
        // A model that is too large to read is no reason to refuse its workbook.
        let objects = self.attempt(part, |source| {
            let objects = source.read(part).and_then(|bytes| objects(&bytes, source));
            objects.map_err(|error| match error {
                ReadError::Damaged(_) => error,
                other => ReadError::damaged(other),
            })
        });
        objects.into_iter().flatten().for_each(|it| self.add(it));
    }
}

fn objects(bytes: &[u8], source: &PartReader) -> Result<Vec<Object>, ReadError> {
    let backup = Backup::open(bytes)?;
    let mut model = Model::default();
    let mut room = MODEL_BYTES.max;
    // The files with a dollar sign are indexes, which follow from the data.
    for (name, stored) in backup
        .files
        .iter()
        .filter(|it| !it.0.starts_with("H$") && !it.0.starts_with("R$"))
    {
        if name.ends_with(".idf") || name.ends_with(".dictionary") {
            let without_version = name.split_once('.').map_or(&name[..], |it| it.1);
            model
                .data
                .insert(without_version.to_owned(), Sha256::digest(stored).to_vec());
        } else if name.ends_with(".xml") && !name.starts_with("info.") {
            model.add_file(name, source.parse(&backup.inflate(stored, &mut room)?)?);
        }
    }
    Ok(model.objects())
}

#[derive(Default)]
struct Model {
    definitions: Vec<Element>,
    /// What stands for the rows, by keys that begin with the ids of a table and a column.
    data: BTreeMap<String, Vec<u8>>,
}

fn dax(column: &Element) -> Option<&str> {
    Some(&column.child("KeyColumns")?.find("Expression")?.text)
}

fn columns(table: &Element) -> impl Iterator<Item = &Element> {
    table
        .list("Attributes")
        .iter()
        .filter(|it| field(it, "Type") != "RowNumber")
}

/// Adds a field for each child that has some text.
fn add_children(element: &Element, keys: &[(&str, &str)], fields: &mut Fields) {
    for (child, key) in keys {
        add_text(fields, key, field(element, child).trim_matches('\''));
    }
}

impl Model {
    fn add_file(&mut self, name: &str, root: Element) {
        if let Some(versioned) = name.strip_suffix(".tbl.xml") {
            // A column of numbers may be stored as steps from a base.
            let scales = root
                .descendants()
                .filter(|it| it.name == "BaseId" || it.name == "Magnitude");
            let scales = scales
                .map(|it| it.text.as_str())
                .filter(|it| !it.is_empty());
            let table = versioned.rsplit_once('.').map_or(versioned, |it| it.0);
            self.data
                .insert(format!("{table}."), Vec::from_iter(scales).join(" ").into());
        }
        let holders = root
            .children
            .into_iter()
            .filter(|it| it.name == "ObjectDefinition");
        self.definitions.extend(holders.flat_map(|it| it.children));
    }

    fn objects(&self) -> Vec<Object> {
        let of_kind = |kind| self.definitions.iter().filter(move |it| it.name == kind);
        let mut column_names = HashMap::new();
        for table in of_kind("Dimension") {
            column_names.extend(columns(table).map(|column| {
                let name = format!("{}[{}]", field(table, "Name"), field(column, "Name"));
                ((field(table, "ID"), field(column, "ID")), name)
            }));
        }
        let partitions: HashMap<_, _> = of_kind("Partition")
            .map(|it| (field(it, "ID"), it))
            .collect();
        let mut objects = Vec::new();
        for definition in &self.definitions {
            match definition.name.as_str() {
                "Dimension" => {
                    let id = field(definition, "ID");
                    objects.push(self.table(definition, partitions.get(id).copied()));
                    objects.extend(columns(definition).filter_map(|it| {
                        calculated_column(definition, it, column_names.get(&(id, field(it, "ID")))?)
                    }));
                    let relationships = definition.list("Relationships").iter();
                    objects.extend(relationships.map(|it| relationship(it, &column_names)));
                }
                "MdxScript" => objects.extend(script(definition)),
                kind if kind == "Partition" || DERIVED.contains(&kind) => {}
                kind => {
                    let name = format!(
                        "{} {} of the data model",
                        describe::words(kind),
                        field(definition, "Name")
                    );
                    let mut other = Object::named(Kind::Other, name);
                    other
                        .fields
                        .text("sha256", describe::look([definition], &STAMPS));
                    objects.push(other);
                }
            }
        }
        objects
    }

    fn table(&self, table: &Element, partition: Option<&Element>) -> Object {
        let mut object = Object::named(Kind::ModelTable, field(table, "Name"));
        let fields = &mut object.fields;
        for column in columns(table).filter(|it| dax(it).is_none()) {
            fields.text("column", field(column, "Name"));
        }
        let query = partition.and_then(|it| it.find("QueryDefinition"));
        add_text(
            fields,
            "query",
            secrets::in_text(query.map_or("", |it| it.text.trim())),
        );
        for hierarchy in table.list("Hierarchies") {
            let levels =
                Vec::from_iter(hierarchy.list("Levels").iter().map(|it| field(it, "Name")));
            fields.text(
                format!("hierarchy {}", field(hierarchy, "Name")),
                levels.join(", "),
            );
        }
        for column in columns(table).filter(|it| dax(it).is_none()) {
            let name = field(column, "Name");
            let stored = column.path(&["KeyColumns", "KeyColumn", "DataType"]);
            add_text(
                fields,
                &format!("type of {name}"),
                stored.map_or("", |it| &it.text),
            );
            add_text(
                fields,
                &format!("format of {name}"),
                field(column, "FormatString"),
            );
            add_text(
                fields,
                &format!("{name} sorted by"),
                sort_column(table, column),
            );
        }
        fields.text("rows sha256", self.rows_hash(table));
        object
    }

    /// The calculated columns are left out, since they only follow.
    fn rows_hash(&self, table: &Element) -> String {
        let id = field(table, "ID");
        let given = columns(table).filter(|it| dax(it).is_none());
        let mut hasher = Sha256::new();
        hasher.update(
            self.data
                .get(&format!("{id}."))
                .map_or(&[][..], Vec::as_slice),
        );
        for start in given.map(|it| format!("{id}.{}.", field(it, "ID"))) {
            let files = self
                .data
                .range(start.clone()..)
                .take_while(|it| it.0.starts_with(&start));
            files.for_each(|(_, hash)| hasher.update(hash));
        }
        hex::encode(hasher.finalize())
    }
}

fn calculated_column(table: &Element, column: &Element, name: &str) -> Option<Object> {
    let mut object = Object::named(Kind::CalculatedColumn, name);
    object.fields.text("DAX", dax(column)?.trim());
    let keys = [("FormatString", "format"), ("Description", "description")];
    add_children(column, &keys, &mut object.fields);
    add_text(&mut object.fields, "sorted by", sort_column(table, column));
    Some(object)
}

/// The name of the column that gives this one its order, or nothing.
fn sort_column<'a>(table: &'a Element, column: &'a Element) -> &'a str {
    let id = field(column, "OrderByAttributeID");
    let other = columns(table).find(|it| !id.is_empty() && field(it, "ID") == id);
    other.map_or(id, |it| field(it, "Name"))
}

fn relationship(relationship: &Element, column_names: &HashMap<(&str, &str), String>) -> Object {
    let ends = ["FromRelationshipEnd", "ToRelationshipEnd"].map(|it| relationship.child(it));
    let [from, to] = ends.map(|end| {
        let ids = end.and_then(|it| {
            Some((
                field(it, "DimensionID"),
                it.find("AttributeID")?.text.as_str(),
            ))
        });
        ids.and_then(|it| column_names.get(&it))
            .map_or("?", String::as_str)
    });
    let [many, one] = ends.map(|end| {
        end.map_or("", |it| field(it, "Multiplicity"))
            .to_lowercase()
    });
    let mut object = Object::named(Kind::Relationship, format!("{from} to {to}"));
    let is_active = field(relationship, "Visible") != "false";
    object
        .fields
        .text("cardinality", format!("{many} to {one}"));
    object
        .fields
        .text("active", if is_active { "yes" } else { "no" });
    object
}

/// The measures, and one object for the other statements, such as those that make a KPI.
fn script(script: &Element) -> Vec<Object> {
    let properties = script.list("CalculationProperties").iter();
    let properties: HashMap<_, _> = properties
        .map(|it| (field(it, "CalculationReference"), it))
        .collect();
    let (mut objects, mut others) = (
        Vec::new(),
        Object::named(Kind::Other, "script of the data model"),
    );
    for statement in script
        .list("Commands")
        .iter()
        .flat_map(|it| statements(field(it, "Text")))
    {
        let Some(Measure { table, name, dax }) = measure(statement) else {
            // Excel starts every script with the same three.
            if statement != "CALCULATE" && !statement.contains("[__") {
                others.fields.text("statement", statement);
            }
            continue;
        };
        let mut object = Object::named(Kind::Measure, &name);
        object.fields.text("DAX", dax).text("table", table);
        if let Some(own) = properties.get(format!("[{}]", name.replace(']', "]]")).as_str()) {
            let keys = [
                ("FormatString", "format"),
                ("Description", "description"),
                ("Visible", "visible"),
            ];
            add_children(own, &keys, &mut object.fields);
        }
        objects.push(object);
    }
    objects.extend(Some(others).filter(|it| !it.fields.is_empty()));
    objects
}
