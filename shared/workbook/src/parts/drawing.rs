//! What floats over a sheet: charts, pictures, shapes and text boxes.
//!
//! A thing's place is the cells under it. Where the drawing also gives its size or position on the
//! page, that is kept too: lines that come, go or grow change one of the two, and a person both.

use std::collections::HashMap;

use xldiff_formula::{CellRef, Range};
use xldiff_snapshot::{Kind, Object};

use super::describe::{self, add_text, paragraphs};
use super::{Reader, secrets};
use crate::package::Relationships;
use crate::xml::Element;

/// The names of form controls, by the id of the VML shape that defines each.
pub type ControlNames = HashMap<String, String>;

pub fn cell_at(row: Option<i32>, column: Option<i32>) -> Option<Range> {
    CellRef::default().offset(row?, column?).map(Range::from)
}

/// Where a thing is. The members of a group all have the group's.
#[derive(Default)]
pub struct Placing {
    cells: Option<Range>,
    position: Option<String>,
    size: Option<String>,
}

impl Placing {
    fn of(anchor: &Element) -> Self {
        const EMU_PER_CM: f64 = 360_000.0;
        let corner = |name| {
            let line = |axis| anchor.path(&[name, axis])?.text.trim().parse().ok();
            cell_at(line("row"), line("col"))
        };
        // A chart's frame has zeros for these.
        let frame = anchor.find("xfrm").filter(|frame| {
            let size = frame.child("ext");
            size.is_some_and(|size| size.attributes.iter().any(|(_, value)| value != "0"))
        });
        let measure = |own, framed, keys: [&str; 2]| {
            let pair = anchor.child(own).or_else(|| frame?.child(framed))?;
            let [x, y] = keys.map(|key| pair.number::<f64>(key).map(|emu| emu / EMU_PER_CM));
            Some(format!("{:.1} x {:.1} cm", x?, y?))
        };
        // A thing that does not move with cells is over different ones after each insertion.
        let is_fixed = anchor.name == "absoluteAnchor" || anchor.attr("editAs") == Some("absolute");
        let position = measure("pos", "off", ["x", "y"]).filter(|_| is_fixed);
        let cells =
            corner("from").map(|first| corner("to").map_or(first, |last| first.union(last)));
        Self {
            cells: cells.filter(|_| position.is_none()),
            position,
            size: measure("ext", "ext", ["cx", "cy"]),
        }
    }

    pub fn apply(&self, object: &mut Object) {
        object.ranges.extend(self.cells);
        for (key, measure) in [("position", &self.position), ("size", &self.size)] {
            add_text(
                &mut object.fields,
                key,
                measure.as_deref().unwrap_or_default(),
            );
        }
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
                "grpSp" => self.things(thing, place, links, controls),
                "sp" | "cxnSp" | "pic" | "graphicFrame" | "contentPart" => {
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
        let is_text_box = thing.find("cNvSpPr").and_then(|it| it.flag("txBox")) == Some(true);
        let form = match thing.name.as_str() {
            "pic" => "picture",
            "contentPart" => "ink",
            "graphicFrame" => thing
                .find("graphicData")
                .and_then(|it| it.attr("uri")?.rsplit('/').next())
                .unwrap_or("frame"),
            _ if is_text_box => "text box",
            _ => thing
                .find("prstGeom")
                .and_then(|it| it.attr("prst"))
                .unwrap_or("freeform"),
        };
        let form = describe::words(form);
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
        add_text(
            fields,
            "macro",
            macro_name(thing.attr("macro").unwrap_or_default()),
        );
        if let Some(properties) = thing.find("cNvPr") {
            let link = properties
                .child("hlinkClick")
                .and_then(|it| links.by_id(it.attr("r:id")?));
            add_text(
                fields,
                "link",
                link.map(|it| secrets::in_address(&it.target))
                    .unwrap_or_default(),
            );
            add_text(fields, "alt text", describe::text(properties, "descr"));
            if properties.flag("hidden") == Some(true) {
                fields.text("hidden", "yes");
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

/// Without the `[0]!` that stands for this workbook.
pub fn macro_name(stored: &str) -> &str {
    stored.trim().trim_start_matches("[0]!")
}
