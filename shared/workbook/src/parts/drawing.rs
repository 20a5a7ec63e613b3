//! What floats over a sheet: charts, pictures, shapes and text boxes.

use std::collections::HashMap;

use xldiff_snapshot::{Kind, Object};

use super::describe::{self, add_text, paragraphs};
use super::placing::Placing;
use super::{Reader, secrets};
use crate::package::Relationships;
use crate::xml::Element;

/// The names of form controls, by the id of the VML shape that defines each.
pub type ControlNames = HashMap<String, String>;

fn form(thing: &Element) -> &str {
    let attribute = |element, name| thing.find(element)?.attr(name);
    match thing.name.as_str() {
        "pic" => "picture",
        "contentPart" => "ink",
        "graphicFrame" => attribute("graphicData", "uri")
            .and_then(|uri| uri.rsplit('/').next())
            .unwrap_or("frame"),
        _ if thing.find("cNvSpPr").and_then(|it| it.flag("txBox")) == Some(true) => "text box",
        _ => attribute("prstGeom", "prst").unwrap_or("freeform"),
    }
}

impl Reader<'_> {
    pub fn drawings(&mut self, links: &Relationships) -> ControlNames {
        let mut controls = ControlNames::new();
        for link in links.of_kind("drawing") {
            let Some(drawing) = self.tree(link) else {
                continue;
            };
            let links = self.links(&link.target);
            for anchor in &drawing.children {
                self.things(anchor, &Placing::of(anchor), &links, &mut controls);
            }
        }
        for link in links.of_kind("image") {
            // The pictures of controls and embedded objects are previews, which Excel draws anew.
            self.book.source.mark_read(&link.target);
        }
        controls
    }

    pub fn background(&mut self, sheet: &Element, links: &Relationships) {
        if let Some(picture) = sheet.child("picture") {
            let mut object = Object::named(Kind::Image, "background");
            object
                .fields
                .text("sha256", self.linked_hash(links, picture.attr("r:id")));
            self.add(object);
        }
    }

    fn things(
        &mut self,
        group: &Element,
        place: &Placing,
        links: &Relationships,
        controls: &mut ControlNames,
    ) {
        for thing in &group.children {
            match thing.name.as_str() {
                _ if self.is_full() => return,
                "grpSp" => self.things(thing, &place.of_member(thing, links), links, controls),
                "sp" | "cxnSp" | "pic" | "graphicFrame" | "contentPart" => {
                    let place = &place.of_member(thing, links);
                    let name = thing.find("cNvPr").map(|it| describe::text(it, "name"));
                    let name = name.unwrap_or_default();
                    let chart = thing
                        .find("chart")
                        .and_then(|it| links.by_id(it.attr("r:id")?));
                    if let Some(stand_in) = thing.find("compatExt").or(thing.find("compatSp")) {
                        controls.insert(describe::text(stand_in, "spid"), name);
                    } else if let Some(chart) = chart {
                        self.chart(chart, if name.is_empty() { "Chart" } else { &name }, place);
                    } else {
                        self.shape(thing, &name, place, links);
                    }
                }
                _ => {}
            }
        }
    }

    fn shape(&mut self, thing: &Element, name: &str, place: &Placing, links: &Relationships) {
        let kind = if thing.name == "pic" {
            Kind::Image
        } else {
            Kind::Shape
        };
        let form = describe::words(form(thing));
        let mut object = Object::named(kind, if name.is_empty() { &form } else { name });
        let fields = &mut object.fields;
        if kind == Kind::Shape {
            fields.text("type", &form);
        }
        match thing.attr("textlink").filter(|link| !link.is_empty()) {
            Some(link) => drop(fields.formula("text", self.formula(link))),
            None => add_text(
                fields,
                "text",
                thing.child("txBody").map(paragraphs).unwrap_or_default(),
            ),
        }
        // A camera picture is drawn anew from its cells.
        let camera = thing.find("cameraTool").and_then(|it| it.attr("cellRange"));
        if let Some(cells) = camera {
            fields.formula("shows", self.formula(cells));
        }
        for picture in thing
            .descendants()
            .filter(|it| it.name == "blip" || it.name.ends_with("Blip") || it.name == "imgLayer")
        {
            let hash = self.linked_hash(links, picture.attr("r:embed").or(picture.attr("r:link")));
            if camera.is_none() {
                add_text(fields, "sha256", hash);
            }
        }
        let looks = thing
            .children
            .iter()
            .filter(|it| !it.name.starts_with("nv"));
        fields.text("formatting", describe::look(looks, &["t"]));
        place.apply(&mut object);
        self.add(object);
    }

    /// The hash of a related part or, for a file outside the workbook, its address.
    pub fn linked_hash(&mut self, links: &Relationships, id: Option<&str>) -> String {
        match id.and_then(|id| links.by_id(id)) {
            Some(link) if link.external => format!("at {}", secrets::in_address(&link.target)),
            Some(link) => self.hash(&link.target),
            None => String::new(),
        }
    }
}
