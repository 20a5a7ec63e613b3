//! What floats over a sheet: charts, pictures, shapes and text boxes.

use std::collections::HashMap;

use xldiff_formula::Range;
use xldiff_package::Relationships;
use xldiff_package::xml::Element;
use xldiff_snapshot::{Fields, Kind, Object};

use super::describe::{self, add_text, paragraphs};
use super::placing::Placing;
use super::{Reader, secrets};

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

/// How much is cut off each side of a picture. The file has it in thousandths of a percent.
fn crop(rectangle: &Element) -> Option<String> {
    let sides = [("l", "left"), ("t", "top"), ("r", "right"), ("b", "bottom")];
    let cuts =
        sides.map(|(key, side)| (side, rectangle.number::<f64>(key).unwrap_or(0.0) / 1000.0));
    let is_cropped = cuts.iter().any(|&(_, cut)| cut != 0.0);
    is_cropped.then(|| cuts.map(|(side, cut)| format!("{side} {cut}%")).join(", "))
}

impl Reader<'_> {
    pub fn drawings(&mut self, links: &Relationships) -> ControlNames {
        let mut controls = ControlNames::new();
        for link in links.of_kind("drawing") {
            let Some(drawing) = self.tree(link) else {
                continue;
            };
            let links = self.links(&link.target);
            let anchors = drawing.children.iter();
            let placed: Vec<_> = anchors
                .flat_map(|anchor| self.things(anchor, &links, &mut controls))
                .collect();
            self.stacking(&placed);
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

    /// Reads what an anchor or a group holds. Gives the name and cells of each that has a place.
    fn things(
        &mut self,
        holder: &Element,
        links: &Relationships,
        controls: &mut ControlNames,
    ) -> Vec<(String, Range)> {
        const THINGS: [&str; 6] = ["grpSp", "sp", "cxnSp", "pic", "graphicFrame", "contentPart"];
        let mut placed = Vec::new();
        for thing in holder
            .children
            .iter()
            .filter(|it| THINGS.contains(&it.name.as_str()))
        {
            if self.is_full() {
                break;
            }
            let place = Placing::of(thing, holder, links);
            let name = thing
                .find("cNvPr")
                .map(|it| describe::text(it, "name"))
                .unwrap_or_default();
            let or = |usual| {
                if name.is_empty() {
                    usual
                } else {
                    name.as_str()
                }
            };
            if thing.name == "grpSp" {
                let count = self.found.objects.len();
                self.things(thing, links, controls);
                // Controls have places of their own, and Excel 2007 keeps a group of them only in VML.
                if self.found.objects.len() == count {
                    continue;
                }
                let mut group = Object::named(Kind::Shape, or("Group"));
                group.fields.text("type", "group");
                place.apply(&mut group);
                self.add(group);
            } else if let Some(stand_in) = thing.find("compatExt").or(thing.find("compatSp")) {
                controls.insert(describe::text(stand_in, "spid"), name);
                continue;
            } else if let Some(chart) = thing
                .find("chart")
                .and_then(|it| links.by_id(it.attr("r:id")?))
            {
                self.chart(chart, or("Chart"), &place);
            } else {
                self.shape(thing, &name, &place, links);
            }
            placed.extend(place.cells.map(|cells| (name, cells)));
        }
        placed
    }

    /// Lists the drawings that share cells with another, from back to front.
    fn stacking(&mut self, placed: &[(String, Range)]) {
        /// Of more than this, all are listed.
        const MOST_COMPARED: usize = 2000;
        let overlaps = |cells: Range| {
            placed
                .iter()
                .filter(|it| it.1.intersection(cells).is_some())
                .nth(1)
                .is_some()
        };
        let mut fields = Fields::default();
        for (name, _) in placed
            .iter()
            .filter(|it| placed.len() > MOST_COMPARED || overlaps(it.1))
        {
            fields.text("drawing", name);
        }
        self.add_fields(Kind::Setting, "stacking", fields);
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
        add_text(
            fields,
            "crop",
            thing.find("srcRect").and_then(crop).unwrap_or_default(),
        );
        fields.text("formatting", describe::look(looks, &["t", "srcRect"]));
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
