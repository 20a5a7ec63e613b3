//! Form controls, ActiveX controls and embedded objects, from the VML that every version of Excel writes.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;
use xldiff_snapshot::{Fields, Kind, Object};

use super::Reader;
use super::describe::{self, add_text};
use super::drawing::{ControlNames, cell_at, macro_name};
use super::rules::all;
use crate::compound::Streams;
use crate::fingerprint;
use crate::package::Relationships;
use crate::xml::{Element, to_text};

/// The children of `ClientData` that say what a control does. The others are about its look.
const FORMULAS: [(&str, &str); 4] = [
    ("FmlaLink", "linked cell"),
    ("FmlaRange", "list"),
    ("FmlaTxbx", "text"),
    ("FmlaPict", "shows"),
];
const VALUES: [&str; 5] = ["Min", "Max", "Inc", "SelType", "ListItem"];

/// VML is HTML of a sort: Excel leaves its line breaks unclosed, and writes conditional comments.
static NOT_XML: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"</?br ?/?>|<!\[(if [^\]]*|endif)\]>").expect("it is a constant"));

impl Reader<'_> {
    pub fn controls(&mut self, sheet: &Element, links: &Relationships, names: &ControlNames) {
        let embedded: HashMap<String, &Element> = all(sheet, "control")
            .chain(all(sheet, "oleObject"))
            .map(|element| {
                (
                    format!("_x0000_s{}", describe::text(element, "shapeId")),
                    element,
                )
            })
            .collect();
        let Some(link) = sheet
            .child("legacyDrawing")
            .and_then(|it| links.by_id(it.attr("r:id")?))
        else {
            return;
        };
        let drawing = self.attempt(&link.target, |source| {
            let bytes = source.read(&link.target)?;
            let text = to_text(&bytes);
            if text.matches("ObjectType=").count() == text.matches("ObjectType=\"Note\"").count() {
                return Ok(Element::default());
            }
            source.parse(NOT_XML.replace_all(&text, " ").as_bytes())
        });
        let previews = self.links(&link.target);
        for shape in drawing.iter().flat_map(|drawing| all(drawing, "shape")) {
            let Some(data) = shape.child("ClientData") else {
                continue;
            };
            let kind = data.attr("ObjectType").unwrap_or_default();
            if kind == "Note" {
                continue;
            }
            if let Some(preview) = shape
                .child("imagedata")
                .and_then(|it| previews.by_id(it.attr("relid")?))
            {
                self.book.source.mark_read(&preview.target);
            }
            let id = shape.attr("spid").or(shape.attr("id")).unwrap_or_default();
            let own_name = shape.attr("spid").map(|_| describe::text(shape, "id"));
            let name = own_name.or_else(|| names.get(id).cloned());
            let mut object = Object::named(Kind::Shape, name.as_deref().unwrap_or(kind));
            let anchor = data.child("Anchor").map_or("", |anchor| &anchor.text);
            let number = |index| anchor.split(',').nth(index)?.trim().parse().ok();
            let corners = [cell_at(number(2), number(0)), cell_at(number(6), number(4))];
            object.ranges.extend(
                corners
                    .into_iter()
                    .flatten()
                    .reduce(xldiff_formula::Range::union),
            );
            match embedded.get(id).filter(|_| kind == "Pict") {
                Some(element) => self.embedded(element, links, &mut object.fields),
                None => drop(
                    object
                        .fields
                        .text("type", format!("{} control", describe::words(kind))),
                ),
            }
            self.control(shape, data, &mut object.fields);
            self.add(object);
        }
    }

    fn control(&self, shape: &Element, data: &Element, fields: &mut Fields) {
        let caption = shape
            .child("textbox")
            .into_iter()
            .flat_map(Element::descendants);
        let caption: Vec<&str> = caption
            .flat_map(|piece| piece.text.split_whitespace())
            .collect();
        add_text(fields, "caption", caption.join(" "));
        for (name, key) in FORMULAS {
            if let Some(formula) = data.child(name) {
                fields.formula(key, self.formula(&formula.text));
            }
        }
        add_text(
            fields,
            "macro",
            macro_name(data.child("FmlaMacro").map_or("", |it| &it.text)),
        );
        // A linked control's state is its cell's value, and is reported there.
        let is_linked = data.child("FmlaLink").is_some();
        for setting in &data.children {
            let is_state = matches!(setting.name.as_str(), "Checked" | "Sel" | "Val");
            if if is_state {
                !is_linked
            } else {
                VALUES.contains(&setting.name.as_str())
            } {
                add_text(fields, &describe::words(&setting.name), setting.text.trim());
            }
        }
    }

    /// A compound file is laid out anew at each save, with new times and a new preview.
    fn document_hash(&self, part: &str) -> Option<String> {
        let streams = Streams::read(&self.book.source.read(part).ok()?).ok()?;
        let is_content = |path: &str| {
            !path.contains(['\u{2}', '\u{3}'])
                && !path.ends_with("\u{1}Ole")
                && !path.ends_with("CompObj")
        };
        let content: Vec<&[u8]> = streams
            .all()
            .filter(|(path, _)| is_content(path))
            .map(|(_, it)| it)
            .collect();
        Some(fingerprint(&content.concat()))
    }

    fn embedded(&mut self, element: &Element, links: &Relationships, fields: &mut Fields) {
        if element.name == "oleObject" {
            fields.text(
                "type",
                format!("embedded {}", describe::text(element, "progId")),
            );
            let link = element.attr("r:id").and_then(|id| links.by_id(id));
            let content = link
                .filter(|link| !link.external)
                .and_then(|link| self.document_hash(&link.target));
            return add_text(
                fields,
                "sha256",
                content.unwrap_or_else(|| self.linked_hash(links, element.attr("r:id"))),
            );
        }
        fields.text("type", "ActiveX control");
        let Some(link) = element.attr("r:id").and_then(|id| links.by_id(id)) else {
            return;
        };
        if let Some(control) = self.tree(link) {
            add_text(fields, "class", describe::text(&control, "classid"));
            // Excel measures a control anew on each screen.
            for property in control
                .children
                .iter()
                .filter(|it| it.attr("name") != Some("Size"))
            {
                describe::add_tree(property, fields);
            }
            let links = self.links(&link.target);
            add_text(
                fields,
                "sha256",
                self.linked_hash(&links, control.attr("r:id")),
            );
        }
    }
}
