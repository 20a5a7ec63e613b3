//! Form controls, ActiveX controls and embedded objects. Each is in up to three places, which share its
//! number: a shape in the sheet's VML, an entry in the sheet, and a stand-in in the sheet's drawing.

use std::collections::BTreeSet;

use xldiff_package::editing::Parts;
use xldiff_package::xml::Element;
use xldiff_snapshot::Object;

use super::anchors::{legacy_cells, move_legacy, set_cells};
use super::drawings::drawing_part;
use super::job::{SheetJob, for_each_formula};
use super::vml::{is_control, last_shape_id, legacy_part, noted_cell, shape_id};
use crate::WriteStep;
use crate::error::Result;
use crate::import;
use crate::plan::Output;

const LISTS: [&str; 2] = ["controls", "oleObjects"];

/// The two parts that hold a sheet's controls, each with its name. One that is missing is empty.
struct ControlParts {
    legacy: (Option<String>, Element),
    drawing: (Option<String>, Element),
}

fn is_entry(entry: &Element, id: u32) -> bool {
    entry
        .descendants()
        .any(|it| it.number("shapeId") == Some(id))
}

fn is_stand_in(element: &Element, id: u32) -> bool {
    element
        .descendants()
        .any(|it| it.attr("spid") == Some(&format!("_x0000_s{id}")))
}

impl ControlParts {
    fn read(parts: &Parts, sheet_part: &str, root: &Element) -> Result<Self> {
        let read = |part: Option<String>| -> Result<_> {
            let root = part.as_ref().map(|it| parts.xml(it)).transpose()?;
            Ok((part, root.unwrap_or_default()))
        };
        Ok(Self {
            legacy: read(legacy_part(parts, sheet_part, root)?)?,
            drawing: read(drawing_part(parts, sheet_part)?)?,
        })
    }

    /// The place of a control's shape in the VML. Of several over the same cells, the one with its name is taken.
    fn find(&self, control: &Object, taken: &BTreeSet<usize>) -> Option<usize> {
        let has_name = |shape: &Element| {
            let mut names = self
                .drawing
                .1
                .all("cNvPr")
                .filter(|it| shape_id(shape).is_some_and(|id| is_stand_in(it, id)));
            shape.label("id") == control.name || names.any(|it| it.label("name") == control.name)
        };
        let shapes = self
            .legacy
            .1
            .children
            .iter()
            .enumerate()
            .filter(|(index, _)| !taken.contains(index));
        let shapes = shapes.filter(|(_, it)| {
            noted_cell(it).is_none() && legacy_cells(it) == control.ranges.first().copied()
        });
        Some(shapes.min_by_key(|(_, it)| !has_name(it))?.0)
    }

    /// Whether the control's stand-in shares its anchor with other drawings.
    fn is_grouped(&self, id: Option<u32>) -> bool {
        id.is_some_and(|id| self.drawing.1.all("grpSp").any(|it| is_stand_in(it, id)))
    }
}

/// A control that is to be copied from the source, with the number of ours that it replaces.
pub(super) type Coming<'a> = (&'a WriteStep, Option<u32>);

impl<'a> SheetJob<'a> {
    /// Removes the controls that steps remove or replace.
    pub fn take_out_controls(&mut self, output: &mut Output) -> Result<Vec<Coming<'a>>> {
        let edits = self
            .tab
            .steps
            .iter()
            .filter_map(|&step| Some((step, step.operation.object_edit()?)));
        let edits = Vec::from_iter(
            edits.filter(|(_, it)| is_control(it.object()) && self.tab.old.is_some()),
        );
        if edits.is_empty() {
            return Ok(Vec::new());
        }
        let mut ours = ControlParts::read(&output.parts, &self.part, &self.root)?;
        let (mut coming, mut gone, mut ids) = (Vec::new(), BTreeSet::new(), Vec::new());
        for (step, edit) in edits {
            let index = edit.old.as_ref().and_then(|old| ours.find(old, &gone));
            let id = index.and_then(|index| shape_id(&ours.legacy.1.children[index]));
            if edit.old.is_some() && (index.is_none() || ours.is_grouped(id)) {
                return Err(self.refusal(step, "a control in a group cannot be changed".into()));
            }
            gone.extend(index);
            ids.extend(id);
            coming.extend(edit.new.is_some().then_some((step, id)));
        }
        let mut links = BTreeSet::new();
        self.root.walk(&mut |list| {
            let is_list = LISTS.contains(&list.name.as_str());
            for entry in list
                .children
                .extract_if(.., |it| is_list && ids.iter().any(|&id| is_entry(it, id)))
            {
                links.extend(
                    entry
                        .descendants()
                        .filter_map(|it| it.attr("r:id"))
                        .map(str::to_owned),
                );
            }
        });
        self.root.children.retain(|it| {
            !it.descendants()
                .any(|list| LISTS.contains(&list.name.as_str()) && list.children.is_empty())
        });
        // Controls that look alike share their picture.
        let used = BTreeSet::from_iter(self.root.descendants().filter_map(|it| it.attr("r:id")));
        output.parts.remove_links(&self.part, |it| {
            links.contains(&it.id) && !used.contains(it.id.as_str())
        })?;
        gone.into_iter()
            .rev()
            .for_each(|index| drop(ours.legacy.1.children.remove(index)));
        let pictures = BTreeSet::from_iter(
            ours.legacy
                .1
                .descendants()
                .flat_map(|it| &it.attributes)
                .map(|it| &it.1),
        );
        if let Some(part) = &ours.legacy.0 {
            output
                .parts
                .remove_links(part, |it| !pictures.contains(&it.id))?;
        }
        ours.drawing
            .1
            .children
            .retain(|anchor| !ids.iter().any(|&id| is_stand_in(anchor, id)));
        for (part, root) in [ours.legacy, ours.drawing] {
            part.into_iter()
                .try_for_each(|part| output.parts.update_xml(&part, &root))?;
        }
        Ok(coming)
    }

    /// Copies controls from the source.
    pub fn put_in_controls(&mut self, coming: Vec<Coming<'a>>, output: &mut Output) -> Result<()> {
        let Some(source) = self.theirs.as_ref().filter(|_| !coming.is_empty()) else {
            return Ok(());
        };
        let theirs = ControlParts::read(&source.side.parts, &source.part, &source.root)?;
        let (side, sheet, their_part, their_root) = (
            source.side,
            source.sheet,
            source.part.clone(),
            source.root.clone(),
        );
        if legacy_part(&output.parts, &self.part, &self.root)?.is_none() {
            self.add_legacy_part(output)?;
        }
        if theirs.drawing.0.is_some() && drawing_part(&output.parts, &self.part)?.is_none() {
            self.add_drawing_part(output)?;
        }
        let mut ours = ControlParts::read(&output.parts, &self.part, &self.root)?;
        let [legacy, drawing] =
            [&ours.legacy, &ours.drawing].map(|it| it.0.clone().unwrap_or_default());
        let mut used = BTreeSet::from_iter(ours.legacy.1.all("shape").filter_map(shape_id));
        used.extend(
            ours.drawing
                .1
                .all("cNvPr")
                .filter_map(|it| it.number::<u32>("id")),
        );
        let mut last_id = coming
            .iter()
            .filter_map(|it| it.1)
            .fold(last_shape_id(&ours.legacy.1), u32::max);
        let mut copied = BTreeSet::new();
        for (step, old_id) in coming {
            let index = step.source_object().and_then(|it| theirs.find(it, &copied));
            let shape = index.map(|index| &theirs.legacy.1.children[index]);
            let cells = step
                .operation
                .object_edit()
                .and_then(|it| it.object().ranges.first().copied());
            let Some((shape, cells)) = shape
                .zip(cells)
                .filter(|(shape, _)| !theirs.is_grouped(shape_id(shape)))
            else {
                return Err(self.refusal(step, "a control in a group cannot be copied".into()));
            };
            copied.extend(index);
            let id = old_id.filter(|id| !used.contains(id)).unwrap_or_else(|| {
                last_id = (last_id + 1..)
                    .find(|id| !used.contains(id))
                    .unwrap_or(last_id);
                last_id
            });
            let their_id = shape_id(shape).unwrap_or(0);
            let copy = |element: &Element,
                        from: &str,
                        into: &str,
                        output: &mut Output|
             -> Result<Element> {
                let mut element = element.clone();
                import::adopt(self.plan, &mut element, from, into, output)?;
                for_each_formula(&mut element, |text| {
                    side.carry_formula(text, Some(sheet), &mut output.speller)
                })?;
                set_cells(&mut element, cells);
                element.walk(&mut |node| renumber(node, their_id, id, cells));
                Ok(element)
            };
            let kind = shape.attr("type").map(|it| it.trim_start_matches('#'));
            let is_its_type = |it: &&Element| it.name == "shapetype" && it.attr("id") == kind;
            if !ours.legacy.1.children.iter().any(|it| is_its_type(&it)) {
                ours.legacy
                    .1
                    .children
                    .extend(theirs.legacy.1.children.iter().find(is_its_type).cloned());
            }
            ours.legacy.1.children.push(copy(
                shape,
                theirs.legacy.0.as_deref().unwrap_or_default(),
                &legacy,
                output,
            )?);
            if let Some(anchor) = theirs
                .drawing
                .1
                .children
                .iter()
                .find(|it| is_stand_in(it, their_id))
            {
                ours.drawing.1.children.push(copy(
                    anchor,
                    theirs.drawing.0.as_deref().unwrap_or_default(),
                    &drawing,
                    output,
                )?);
            }
            for holder in &their_root.children {
                let Some(list) = holder
                    .descendants()
                    .find(|it| LISTS.contains(&it.name.as_str()))
                else {
                    continue;
                };
                let Some(entry) = list.children.iter().find(|it| is_entry(it, their_id)) else {
                    continue;
                };
                let entry = copy(entry, &their_part, &self.part, output)?;
                for properties in entry.descendants().filter_map(|it| it.attr("r:id")) {
                    let link = output
                        .parts
                        .link(&self.part, Some(properties))?
                        .filter(|it| it.kind() == "ctrlProp");
                    if let Some(link) = link {
                        let mut root = output.parts.xml(&link.target)?;
                        for_each_formula(&mut root, |text| {
                            side.carry_formula(text, Some(sheet), &mut output.speller)
                        })?;
                        output.parts.update_xml(&link.target, &root)?;
                    }
                }
                add_entry(&mut self.root, holder, &list.name, entry);
            }
        }
        output.parts.update_xml(&legacy, &ours.legacy.1)?;
        match ours.drawing.0 {
            Some(part) => self.save_drawing(&part, &ours.drawing.1, output),
            None => Ok(()),
        }
    }
}

/// Gives an element of a copied control its new number and, in VML, its cells.
fn renumber(node: &mut Element, old: u32, new: u32, cells: xldiff_formula::Range) {
    for (key, value) in &mut node.attributes {
        if *value == format!("_x0000_s{old}") {
            *value = format!("_x0000_s{new}");
        } else if key == "shapeId" || (key == "id" && node.name == "cNvPr") {
            *value = new.to_string();
        }
    }
    if node.name == "Anchor" {
        move_legacy(node, |_| cells);
    }
}

/// Puts an entry into the sheet's list. If there is none, `holder` is how the source wraps its own.
fn add_entry(sheet: &mut Element, holder: &Element, list: &str, entry: Element) {
    if sheet.find(list).is_none() {
        let mut empty = holder.clone();
        empty.walk(&mut |it| it.children.retain(|_| it.name != list));
        sheet.insert(empty);
    }
    let mut entry = Some(entry);
    sheet.walk(&mut |it| it.children.extend(entry.take_if(|_| it.name == list)));
}
