//! Where a workbook's data and functions come from: links, connections, queries and add-ins.

use std::collections::{BTreeSet, HashMap};

use percent_encoding::percent_decode_str;
use xldiff_package::Relationships;
use xldiff_package::xml::Element;
use xldiff_snapshot::{Fields, Kind, Object, Script, ScriptKind};

use super::describe::{self, add_text};
use super::{Reader, linked, secrets};
use crate::mashup;

impl Reader<'_> {
    /// Gives the file name of each link, in the order by which formulas number them.
    pub fn external_links(&mut self, workbook: &Element, links: &Relationships) -> Vec<String> {
        let references = workbook.list("externalReferences").iter();
        let references = references.filter(|it| it.name == "externalReference");
        let name = |reference: &Element| {
            let link = links.by_id(reference.attr("r:id")?)?;
            let root = self.tree(link)?;
            let object = external_link(root.children.first()?, &self.links(&link.target));
            let name = object.name.clone();
            self.found
                .linked
                .extend(linked::read(&name, root.children.first()?));
            if [".xla", ".xlam", ".xll"]
                .iter()
                .any(|end| name.to_lowercase().ends_with(end))
            {
                self.add(Object {
                    kind: Kind::Addin,
                    ..object
                });
            } else {
                self.add(object);
            }
            Some(name)
        };
        references
            .map(name)
            .map(Option::unwrap_or_default)
            .collect()
    }

    /// Gives the name of each connection, by id.
    pub fn connections(&mut self, links: &Relationships) -> HashMap<u32, String> {
        let mut names = HashMap::new();
        for list in self.trees(links, "connections") {
            for connection in list.children("connection") {
                let name = describe::text(connection, "name");
                let mut object = Object::named(Kind::Connection, &name);
                let kinds = ["ODBC", "DAO", "file", "web", "OLE DB", "text", "ADO", "DSP"];
                let kind = connection
                    .number::<usize>("type")
                    .and_then(|it| kinds.get(it.checked_sub(1)?));
                object.fields.text("type", kind.unwrap_or(&"data model"));
                for element in connection.descendants() {
                    self.connection_fields(element, &mut object.fields);
                }
                names.extend(
                    connection
                        .number("id")
                        .map(|id| (id, name.chars().take(255).collect())),
                );
                self.add(object);
            }
        }
        names
    }

    fn connection_fields(&self, element: &Element, fields: &mut Fields) {
        if !matches!(
            element.name.as_str(),
            "connection" | "dbPr" | "webPr" | "textPr"
        ) {
            let summary = secrets::in_text(&describe::summary(element));
            return add_text(fields, &describe::words(&element.name), summary);
        }
        for (key, value) in describe::settings(element) {
            match key.as_str() {
                "connection" => fields.text(
                    "connection string",
                    secrets::in_text(without_mashup(&value)),
                ),
                "url" | "source file" | "odc file" | "edit page" => {
                    fields.text(key, secrets::in_address(&value))
                }
                _ => fields.text(key, secrets::in_text(&value)),
            };
        }
    }

    pub fn queries(&mut self, links: &Relationships) -> Vec<Script> {
        let mut scripts = Vec::new();
        for link in links.of_kind("customXml") {
            // Other custom XML belongs to other programs, and is fingerprinted whether it parses or not.
            let root = self
                .book
                .source
                .peek(&link.target)
                .and_then(|it| self.book.source.parse(&it));
            let Some(root) = root.ok().filter(|root| root.name == "DataMashup") else {
                continue;
            };
            self.book.source.mark_read(&link.target);
            let queries = self.attempt(&link.target, |_| mashup::queries(&root.text));
            scripts.extend(queries.into_iter().flatten().map(|query| Script {
                kind: ScriptKind::Query,
                code: Some(super::code::line_feeds(&secrets::in_query(
                    &query.name,
                    &query.code,
                ))),
                name: query.name,
                fields: Fields::default(),
            }));
        }
        scripts
    }

    /// A workbook names the functions that it takes from XLL and COM add-ins, but not the add-ins.
    pub fn addin_functions(&mut self, functions: BTreeSet<String>) {
        let mut fields = Fields::default();
        for function in functions {
            fields.text("function", function);
        }
        self.add_fields(Kind::Addin, "add-in functions", fields);
    }

    /// The add-ins from Office's store that the workbook opens in a pane or on a sheet.
    pub fn web_addins(&mut self) {
        let parts = self
            .book
            .source
            .package
            .parts()
            .iter()
            .map(|part| part.name.as_str());
        for part in parts.filter(|part| part.contains("webextensions/webextension")) {
            let root = self.attempt(part, |source| source.parse(&source.read(part)?));
            if let Some(reference) = root.as_ref().and_then(|root| root.child("reference")) {
                let mut object = Object::named(Kind::Addin, describe::text(reference, "id"));
                object.fields.text("type", "web add-in");
                add_text(
                    &mut object.fields,
                    "store",
                    describe::text(reference, "storeType"),
                );
                self.add(object);
            }
        }
    }
}

fn external_link(link: &Element, links: &Relationships) -> Object {
    let target = match link.attr("r:id").and_then(|id| links.by_id(id)) {
        Some(file) => secrets::in_address(&file.target),
        None => format!(
            "{}|{}",
            describe::text(link, "ddeService"),
            describe::text(link, "ddeTopic")
        ),
    };
    let target = percent_decode_str(&target).decode_utf8_lossy();
    let path = target.split('?').next().unwrap_or_default();
    let file = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let mut object = Object::named(Kind::ExternalLink, format!("{file:.255}"));
    object.fields.text("target", &target);
    match link.name.as_str() {
        "ddeLink" => drop(object.fields.text("type", "DDE")),
        "oleLink" => drop(
            object
                .fields
                .text("type", format!("OLE {}", describe::text(link, "progId"))),
        ),
        _ => {}
    }
    object
}

/// Early versions of Power Query end a connection string with an encoded copy of all the queries.
fn without_mashup(connection: &str) -> &str {
    let copies = ["Extended Properties=\"UEsD", "Extended Properties=UEsD"];
    let start = copies.iter().find_map(|copy| connection.find(copy));
    &connection[..start.unwrap_or(connection.len())]
}
