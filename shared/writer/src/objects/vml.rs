//! The VML part of a sheet, which draws the boxes of notes and defines form controls.

use xldiff_formula::{CellRef, Range};
use xldiff_package::editing::Parts;
use xldiff_package::xml::Element;
use xldiff_snapshot::{Kind, Object};

use super::anchors::{carried, cells_of, move_legacy, set_cells};
use super::job::{SheetJob, for_each_formula};
use crate::error::Result;
use crate::plan::{NewPart, Output};

const EMPTY_DRAWING: &str = r#"<xml xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office" xmlns:x="urn:schemas-microsoft-com:office:excel"><o:shapelayout v:ext="edit"><o:idmap v:ext="edit" data="1"/></o:shapelayout></xml>"#;
const NOTE_TYPE: &str = r#"<v:shapetype id="_x0000_t202" coordsize="21600,21600" o:spt="202" path="m,l,21600r21600,l21600,xe"><v:stroke joinstyle="miter"/><v:path gradientshapeok="t" o:connecttype="rect"/></v:shapetype>"#;
/// The box of a note on A1.
const NOTE: &str = r##"<v:shape type="#_x0000_t202" style="position:absolute;width:144pt;height:75pt;visibility:hidden" fillcolor="#ffffe1"><v:shadow on="t" obscured="t"/><v:textbox/><x:ClientData ObjectType="Note"><x:MoveWithCells/><x:SizeWithCells/><x:Anchor>1, 15, 0, 2, 4, 15, 5, 2</x:Anchor><x:AutoFill>False</x:AutoFill><x:Row>0</x:Row><x:Column>0</x:Column></x:ClientData></v:shape>"##;
/// Each number in `o:idmap` stands for so many ids of shapes.
const IDS_PER_BLOCK: u32 = 1024;

/// The cell whose note a shape draws.
pub(super) fn noted_cell(shape: &Element) -> Option<CellRef> {
    let data = shape
        .child("ClientData")
        .filter(|it| it.attr("ObjectType") == Some("Note"))?;
    let number = |name| data.child(name)?.text.trim().parse().ok();
    Some(CellRef::new(number("Row")?, number("Column")?))
}

pub(super) fn is_control(object: &Object) -> bool {
    let form = object.fields.get("type").unwrap_or_default();
    object.kind == Kind::Shape && (form.ends_with(" control") || form.starts_with("embedded "))
}

/// The number by which the sheet and its drawing know a shape.
pub(super) fn shape_id(shape: &Element) -> Option<u32> {
    shape
        .attr("o:spid")
        .or(shape.attr("id"))?
        .strip_prefix("_x0000_s")?
        .parse()
        .ok()
}

pub(super) fn last_shape_id(drawing: &Element) -> u32 {
    drawing
        .all("shape")
        .filter_map(shape_id)
        .max()
        .unwrap_or(IDS_PER_BLOCK)
}

pub(super) fn legacy_part(
    parts: &Parts,
    sheet_part: &str,
    root: &Element,
) -> Result<Option<String>> {
    let id = root.child("legacyDrawing").and_then(|it| it.attr("r:id"));
    Ok(parts
        .link(sheet_part, id)?
        .map(|link| link.target)
        .filter(|it| parts.has(it)))
}

/// The box of a note at `at`: `before`, moved along, or else a new one.
pub(super) fn note_box(before: Option<Element>, at: CellRef) -> Result<Element> {
    let mut shape = before.map_or_else(|| Element::parse_verbatim(NOTE), Ok)?;
    let was = noted_cell(&shape).unwrap_or(at);
    let data = shape.ensure("ClientData");
    data.ensure("Row").text = at.row.to_string();
    data.ensure("Column").text = at.col.to_string();
    let [rows, columns] =
        [(at.row, was.row), (at.col, was.col)].map(|(a, b)| a.wrapping_sub(b).cast_signed());
    if let Some(anchor) = data.child_mut("Anchor") {
        move_legacy(anchor, |cells| {
            let moved = cells
                .first
                .offset(rows, columns)
                .zip(cells.last.offset(rows, columns));
            moved.map_or(cells, |(first, last)| Range::new(first, last))
        });
    }
    Ok(shape)
}

impl SheetJob<'_> {
    /// Makes controls and embedded objects follow their cells.
    pub fn legacy_drawing(&mut self, output: &mut Output) -> Result<()> {
        let Some(home) = self
            .home
            .as_ref()
            .filter(|_| !self.spares(Kind::Shape, output))
        else {
            return Ok(());
        };
        let speller = &mut output.speller;
        let mut carry =
            |text: &mut String| home.side.carry_formula(text, Some(home.sheet), speller);
        self.root.try_walk(&mut |node| {
            if node.name != "controlPr" && node.name != "objectPr" {
                return Ok(());
            }
            if let Some(cells) = cells_of(node) {
                set_cells(node, carried(cells, home));
            }
            for_each_formula(node, &mut carry)
        })?;
        let properties = output.parts.links_of(&self.part, "ctrlProp")?.into_iter();
        let drawing = legacy_part(&output.parts, &self.part, &self.root)?;
        for part in properties.map(|link| link.target).chain(drawing) {
            let mut root = output.parts.xml(&part)?;
            for_each_formula(&mut root, &mut carry)?;
            root.walk(&mut |data| {
                let is_control = data.attr("ObjectType").is_some_and(|it| it != "Note");
                if let Some(anchor) = data.child_mut("Anchor").filter(|_| is_control) {
                    move_legacy(anchor, |cells| carried(cells, home));
                }
            });
            output.parts.update_xml(&part, &root)?;
        }
        Ok(())
    }

    pub fn add_legacy_part(&mut self, output: &mut Output) -> Result<String> {
        let new = NewPart {
            name: "xl/drawings/vmlDrawing1.vml",
            content_type: "application/vnd.openxmlformats-officedocument.vmlDrawing",
            link_type: self.plan.target.link_type("vmlDrawing"),
            root: Element::parse_verbatim(EMPTY_DRAWING)?,
        };
        let (part, id) = output.add_part(&self.part, &new)?;
        self.root.ensure("legacyDrawing").set("r:id", id);
        Ok(part)
    }

    /// Replaces the boxes of the sheet's notes. Those without an id get one.
    pub fn set_note_boxes(&mut self, boxes: Vec<Element>, output: &mut Output) -> Result<()> {
        let part = match legacy_part(&output.parts, &self.part, &self.root)? {
            Some(part) => part,
            None if boxes.is_empty() => return Ok(()),
            None => self.add_legacy_part(output)?,
        };
        let mut root = output.parts.xml(&part)?;
        let mut last_id = last_shape_id(&root);
        root.children.retain(|shape| noted_cell(shape).is_none());
        if !root
            .all("shapetype")
            .any(|it| it.attr("id") == Some("_x0000_t202"))
        {
            root.children.push(Element::parse_verbatim(NOTE_TYPE)?);
        }
        for mut shape in boxes {
            if shape.attr("id").is_none() {
                last_id += 1;
                shape.set("id", format!("_x0000_s{last_id}"));
                shape.set("type", "#_x0000_t202");
            }
            root.children.push(shape);
        }
        if root
            .children
            .iter()
            .all(|it| matches!(it.name.as_str(), "shapelayout" | "shapetype"))
        {
            self.root.take("legacyDrawing");
            return Ok(output
                .parts
                .remove_links(&self.part, |link| link.target == part)?);
        }
        Ok(output.parts.update_xml(&part, &root)?)
    }
}
