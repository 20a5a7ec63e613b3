//! Form controls, ActiveX controls and embedded objects, from the VML that every version of Excel writes.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;
use xldiff_formula::Range;
use xldiff_package::Relationships;
use xldiff_package::compound::Streams;
use xldiff_package::xml::{Element, to_text};
use xldiff_snapshot::{Fields, Kind, Object};

use super::Reader;
use super::describe::{self, add_text};
use super::drawing::ControlNames;
use super::placing::{cell_at, macro_name};
use super::rules::all;
use crate::vba::activex_properties;

/// The children of `ClientData` that say what a control does. The others are about its look.
const FORMULAS: [(&str, &str); 4] = [
    ("FmlaLink", "linked cell"),
    ("FmlaRange", "list"),
    ("FmlaTxbx", "text"),
    ("FmlaPict", "shows"),
];
const VALUES: [&str; 5] = ["Min", "Max", "Inc", "SelType", "ListItem"];
const STATES: [&str; 3] = ["Checked", "Sel", "Val"];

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
            object
                .ranges
                .extend(corners.into_iter().flatten().reduce(Range::union));
            match embedded.get(id).filter(|_| kind == "Pict") {
                Some(element) => self.embedded(element, links, &mut object.fields),
                None => add_text(
                    &mut object.fields,
                    "type",
                    describe::words(kind) + " control",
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
            let name = setting.name.as_str();
            if VALUES.contains(&name) || !is_linked && STATES.contains(&name) {
                add_text(fields, &describe::words(&setting.name), setting.text.trim());
            }
        }
    }

    /// Of an embedded document, or of the state of another maker's control.
    fn content_hash(&mut self, links: &Relationships, owner: &Element) -> String {
        let streams = self
            .linked_bytes(links, owner)
            .and_then(|it| Streams::read(&it).ok());
        streams.map_or_else(
            || self.linked_hash(links, owner.attr("r:id")),
            |it| it.fingerprint(),
        )
    }

    fn linked_bytes(&self, links: &Relationships, owner: &Element) -> Option<Vec<u8>> {
        let link = links
            .by_id(owner.attr("r:id")?)
            .filter(|link| !link.external)?;
        self.book.source.read(&link.target).ok()
    }

    fn embedded(&mut self, element: &Element, links: &Relationships, fields: &mut Fields) {
        if element.name == "oleObject" {
            let program = describe::text(element, "progId");
            fields.text("type", format!("embedded {program}"));
            return add_text(fields, "sha256", self.content_hash(links, element));
        }
        fields.text("type", "ActiveX control");
        let Some(link) = element.attr("r:id").and_then(|id| links.by_id(id)) else {
            return;
        };
        let Some(control) = self.tree(link) else {
            return;
        };
        add_text(fields, "class", describe::text(&control, "classid"));
        // Excel keeps the properties in the XML, or else in a binary part.
        let links = self.links(&link.target);
        let binary = self
            .linked_bytes(&links, &control)
            .and_then(|it| activex_properties(&it));
        if binary.is_none() {
            add_text(fields, "sha256", self.content_hash(&links, &control));
        }
        let listed = control.children.iter().map(|property| {
            let value = match property.find("picture") {
                Some(picture) => self.linked_hash(&links, picture.attr("r:id")),
                None if property.children.is_empty() => describe::text(property, "value"),
                None => describe::look(&property.children, &[]),
            };
            (property.attr("name").unwrap_or_default(), value)
        });
        // Excel measures a control anew on each screen.
        let properties = listed.chain(binary.into_iter().flatten());
        for (name, value) in properties.filter(|(name, _)| *name != "Size") {
            add_text(fields, &describe::words(name), value);
        }
    }
}
