//! Charts, pictures and shapes. What stands in a group is replaced with its whole group.

use std::collections::{BTreeMap, BTreeSet};

use xldiff_formula::Prefix;
use xldiff_package::editing::Parts;
use xldiff_package::xml::Element;
use xldiff_snapshot::{Kind, Object};

use super::anchors::{carried, cells_of, set_cells};
use super::job::{SheetJob, Stored, for_each_formula};
use super::repointing::Repointing;
use super::vml::is_control;
use crate::error::{Result, WriteError};
use crate::import;
use crate::plan::{NewPart, Output};

const KINDS: [Kind; 3] = [Kind::Shape, Kind::Image, Kind::Chart];

fn names(anchor: &Element) -> impl Iterator<Item = String> {
    anchor.all("cNvPr").map(|it| it.label("name"))
}

/// The anchor that holds an object, of those that are not `taken`.
fn locate(anchors: &[Element], object: &Object, taken: &BTreeSet<usize>) -> Option<usize> {
    let is_grouped = object.ranges.is_empty();
    let free = || (0..anchors.len()).filter(|index| is_grouped || !taken.contains(index));
    let is_there =
        |index: &usize| is_grouped || cells_of(&anchors[*index]) == object.ranges.first().copied();
    let is_named = |index: &usize, name: &str| names(&anchors[*index]).any(|it| it == name);
    let named = |name| free().filter(is_there).find(|index| is_named(index, name));
    named(&object.name).or_else(|| named(""))
}

pub(super) fn drawing_part(parts: &Parts, sheet_part: &str) -> Result<Option<String>> {
    Ok(parts.related(sheet_part, "drawing")?)
}

impl<'a> SheetJob<'a> {
    pub fn drawings(&mut self, output: &mut Output) -> Result<()> {
        let steps = self.tab.steps.iter().copied();
        let steps: Vec<_> = steps
            .filter_map(|it| Some((it, it.operation.object_edit()?)))
            .collect();
        let restacks = steps.iter().any(|(_, it)| it.object().name == "stacking");
        if KINDS.iter().all(|&kind| self.spares(kind, output)) && !restacks {
            return Ok(());
        }
        let edits = steps.iter().filter(|(_, it)| {
            it.object().kind.is_drawing()
                && it.object().name != "background"
                && !is_control(it.object())
        });
        let edits: Vec<_> = edits
            .filter(|_| self.theirs.is_some() || self.tab.old.is_some())
            .collect();
        let their_part = self
            .theirs
            .as_ref()
            .map(|it| drawing_part(&it.side.parts, &it.part));
        let their_part = their_part.transpose()?.flatten();
        let part = match drawing_part(&output.parts, &self.part)? {
            Some(part) => part,
            None if their_part.is_some() && !edits.is_empty() => self.add_drawing_part(output)?,
            None => return Ok(()),
        };
        let theirs = self.theirs.as_ref().zip(their_part);
        let mut root = output.parts.xml(&part)?;
        let offered = match &theirs {
            Some((theirs, part)) if !edits.is_empty() => theirs.side.parts.xml(part)?.children,
            _ => Vec::new(),
        };

        let (mut replaced, mut copied) = (BTreeSet::new(), BTreeSet::new());
        // For each anchor of the source that comes: whose place it takes, and its cells.
        let mut coming = BTreeMap::new();
        let mut repointed = BTreeMap::new();
        for (step, edit) in edits {
            if let Some(repointing) = Repointing::of(step) {
                let anchor = locate(&root.children, edit.object(), &BTreeSet::new());
                repointed
                    .entry(anchor)
                    .or_insert_with(Vec::new)
                    .push(repointing);
                continue;
            }
            let old = edit
                .old
                .as_ref()
                .and_then(|old| locate(&root.children, old, &replaced));
            let new = match step.source_object() {
                Some(new) => locate(&offered, new, &copied),
                // The rest of a group that lost a member.
                None => old
                    .filter(|_| edit.object().ranges.is_empty())
                    .and_then(|old| {
                        let group = root.children[old]
                            .find("grpSp")
                            .and_then(|it| names(it).next())?;
                        offered
                            .iter()
                            .position(|it| names(it).next().as_ref() == Some(&group))
                    }),
            };
            if edit.new.is_some() && new.is_none() {
                let name = &edit.object().name;
                return Err(self.refusal(step, format!("the drawing {name} cannot be copied")));
            }
            replaced.extend(old);
            if let Some(new) = new {
                copied.insert(new);
                let (place, cells) = coming.entry(new).or_insert((None, None));
                *place = place.or(old);
                *cells = cells.or(edit.new.as_ref().and_then(|it| it.ranges.first().copied()));
            }
        }

        let mut anchors = Vec::new();
        for (index, mut anchor) in std::mem::take(&mut root.children).into_iter().enumerate() {
            if let Some(home) = self.home.as_ref().filter(|_| !replaced.contains(&index)) {
                let repointings = repointed.remove(&Some(index)).unwrap_or_default();
                carry(&mut anchor, home, &repointings, &part, output)?;
                anchors.push((index, anchor));
            }
        }
        let ids = anchors.iter().flat_map(|(_, it)| it.all("cNvPr"));
        let mut ids: BTreeSet<u32> = ids.filter_map(|it| it.number("id")).collect();
        for (index, (place, cells)) in coming {
            let Some((theirs, their_part)) = &theirs else {
                break;
            };
            let mut anchor = offered[index].clone();
            import::adopt(self.plan, &mut anchor, their_part, &part, output)?;
            carry(&mut anchor, theirs, &[], &part, output)?;
            cells
                .into_iter()
                .for_each(|cells| set_cells(&mut anchor, cells));
            make_ids_unique(&mut anchor, &mut ids);
            anchors.push((place.unwrap_or(usize::MAX), anchor));
        }
        anchors.sort_by_key(|(place, _)| *place);
        root.children = anchors.into_iter().map(|(_, anchor)| anchor).collect();
        if restacks {
            self.restack(&mut root.children);
        }
        self.save_drawing(&part, &root, output)
    }

    /// Adds an empty drawing with the root of the source's.
    pub fn add_drawing_part(&mut self, output: &mut Output) -> Result<String> {
        let missing = || WriteError::Unsound("there is no drawing to copy".into());
        let theirs = self.theirs.as_ref().ok_or_else(missing)?;
        let their_part = drawing_part(&theirs.side.parts, &theirs.part)?.ok_or_else(missing)?;
        let mut root = theirs.side.parts.xml(&their_part)?;
        root.children.clear();
        let new = NewPart {
            name: "xl/drawings/drawing1.xml",
            content_type: "application/vnd.openxmlformats-officedocument.drawing+xml",
            link_type: self.plan.target.link_type("drawing"),
            root,
        };
        let (part, id) = output.add_part(&self.part, &new)?;
        self.root.ensure("drawing").set("r:id", id);
        Ok(part)
    }

    pub fn save_drawing(&mut self, part: &str, root: &Element, output: &mut Output) -> Result<()> {
        if root.children.is_empty() && self.root.name == "worksheet" {
            self.root.take("drawing");
            return Ok(output
                .parts
                .remove_links(&self.part, |link| link.target == part)?);
        }
        // SmartArt names the link to its picture in another part.
        let values = root.descendants().flat_map(|it| &it.attributes);
        let used: BTreeSet<&str> = values.map(|(_, value)| value.as_str()).collect();
        let has_diagram = root.find("relIds").is_some();
        output.parts.remove_links(part, |link| {
            !(used.contains(link.id.as_str()) || has_diagram && link.kind() == "diagramDrawing")
        })?;
        Ok(output.parts.update_xml(part, root)?)
    }

    /// Orders the drawings that overlap as the intended sheet lists them, among their own places.
    fn restack(&self, anchors: &mut [Element]) {
        let settings = self.placed(Kind::Setting);
        let order = settings.iter().filter(|it| it.object.name == "stacking");
        let order: Vec<&str> = order
            .flat_map(|it| it.object.fields.all("drawing"))
            .collect();
        let rank = |anchor: &Element| {
            order
                .iter()
                .position(|it| names(anchor).next().as_deref() == Some(it))
        };
        let places: Vec<usize> = (0..anchors.len())
            .filter(|&it| rank(&anchors[it]).is_some())
            .collect();
        let mut listed: Vec<Element> = places.iter().map(|&it| anchors[it].clone()).collect();
        listed.sort_by_key(rank);
        for (place, anchor) in places.into_iter().zip(listed) {
            anchors[place] = anchor;
        }
    }
}

/// Makes an anchor that is now in the output's `part`, and its charts, follow their cells.
fn carry(
    anchor: &mut Element,
    from: &Stored,
    repointings: &[Repointing],
    part: &str,
    output: &mut Output,
) -> Result<()> {
    if let Some(cells) = cells_of(anchor) {
        set_cells(anchor, carried(cells, from));
    }
    let speller = &mut output.speller;
    let mut carry = |text: &mut String| from.side.carry_formula(text, Some(from.sheet), speller);
    for_each_formula(anchor, &mut carry)?;
    let ids: BTreeSet<&str> = anchor
        .all("chart")
        .filter_map(|it| it.attr("r:id"))
        .collect();
    for id in ids {
        let link = output.parts.link(part, Some(id))?;
        let Some((mut chart, part)) =
            link.and_then(|it| Some((output.parts.xml(&it.target).ok()?, it.target)))
        else {
            continue;
        };
        for_each_formula(&mut chart, |text| {
            carry(text)?;
            repointings.iter().for_each(|it| it.in_chart(text));
            Ok(())
        })?;
        if let Some(name) = chart
            .child_mut("pivotSource")
            .and_then(|it| it.child_mut("name"))
        {
            rename_pivot_sheet(&mut name.text, from);
        }
        output.parts.update_xml(&part, &chart)?;
    }
    Ok(())
}

/// A pivot chart names its pivot as `[Book.xlsx]Sheet!Pivot`, without quotes.
fn rename_pivot_sheet(name: &mut String, from: &Stored) {
    let (book, rest) = name.split_at(name.rfind(']').map_or(0, |at| at + 1));
    if let Some((sheet, pivot)) = rest.rsplit_once('!') {
        let now = from
            .side
            .to_output
            .in_object(&format!("{}A:XFD", Prefix::sheet(sheet)), None);
        if let Some((prefix, _)) = now.rsplit_once('!').filter(|_| !now.starts_with('#')) {
            *name = format!("{book}{}!{pivot}", Prefix::parse(prefix).sheet);
        }
    }
}

fn make_ids_unique(anchor: &mut Element, used: &mut BTreeSet<u32>) {
    let own: BTreeSet<u32> = anchor
        .all("cNvPr")
        .filter_map(|it| it.number("id"))
        .collect();
    let mut last = used.iter().chain(&own).copied().max().unwrap_or(0);
    let renumber = |&id: &u32| {
        last = last.saturating_add(1);
        (id, last)
    };
    let new_ids: BTreeMap<u32, u32> = own.intersection(used).map(renumber).collect();
    used.extend(own.iter().chain(new_ids.values()));
    anchor.walk(&mut |node| {
        let new = node.number("id").and_then(|id| new_ids.get(&id));
        if let Some(id) = new.filter(|_| matches!(node.name.as_str(), "cNvPr" | "stCxn" | "endCxn"))
        {
            node.set("id", id);
        }
    });
}
