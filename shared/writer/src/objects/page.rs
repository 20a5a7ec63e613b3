//! How a sheet is shown, protected and printed.

use xldiff_diff::Operation;
use xldiff_formula::{Axis, CellRef, Range};
use xldiff_package::xml::Element;
use xldiff_snapshot::{Fields, Kind, Object, Visibility};
use xldiff_workbook::{BREAKS, MARGINS};

use super::job::SheetJob;
use crate::WriteStep;
use crate::error::Result;
use crate::import;
use crate::plan::Output;
use crate::styles::elements;

const VIEW: &[&str] = &["sheetViews/sheetView", "sheetPr", "sheetPr/outlinePr"];
const PAGE_SETUP: &[&str] = &[
    "sheetPr/pageSetUpPr",
    "pageSetup",
    "printOptions",
    "pageMargins",
    "headerFooter",
    "headerFooter/oddHeader",
    "headerFooter/oddFooter",
    "headerFooter/evenHeader",
    "headerFooter/evenFooter",
    "headerFooter/firstHeader",
    "headerFooter/firstFooter",
];
/// Attributes that tie an element to its own workbook or window.
const OWN: [&str; 7] = [
    "r:id",
    "codeName",
    "date1904",
    "tabSelected",
    "workbookViewId",
    "topLeftCell",
    "filterMode",
];

/// Whether a field of the snapshot is about an attribute or element.
fn is_about(key: &str, name: &str) -> bool {
    let (key, name) = (key.replace(' ', ""), name.to_lowercase());
    match key.as_str() {
        "mode" => name == "calcmode",
        "precisionasdisplayed" => name == "fullprecision",
        "password" => ["password", "value", "spincount", "algorithmname"]
            .iter()
            .any(|it| name.ends_with(it)),
        _ => [key.clone(), format!("odd{key}"), key.replace("margin", "")].contains(&name),
    }
}

/// Gives the elements at `paths` what they have in the source, except where the step's object
/// differs from the source's: there the target's own setting has won.
pub(crate) fn take_settings(
    root: &mut Element,
    theirs: &Element,
    paths: &[&str],
    step: &WriteStep,
) {
    let none = Fields::default();
    let wanted = step.operation.object_edit().and_then(|it| it.new.as_ref());
    let [wanted, offered] =
        [wanted, step.source_object()].map(|it| it.map_or(&none, |it| &it.fields));
    let keys = wanted
        .iter()
        .chain(offered.iter())
        .map(|field| field.key.as_str());
    let kept: Vec<&str> = keys
        .filter(|key| wanted.get(key) != offered.get(key))
        .collect();
    let stays = |name: &str| {
        OWN.contains(&name)
            || name.contains(':')
            || name == "xmlns"
            || kept.iter().any(|key| is_about(key, name))
    };
    for path in paths {
        let find = |root| {
            path.split('/')
                .try_fold(root, |at: &Element, name| at.child(name))
        };
        let offered = find(theirs).cloned();
        if offered.is_none() && find(root).is_none() {
            continue;
        }
        let node = path.split('/').fold(&mut *root, |at, name| at.ensure(name));
        let offered = offered.unwrap_or_else(|| with_defaults(&node.name));
        if node.name == "sheetView" && node.attr("workbookViewId").is_none() {
            node.set("workbookViewId", 0);
        }
        node.attributes.retain(|(key, _)| stays(key));
        let taken = offered
            .attributes
            .into_iter()
            .filter(|(key, _)| !stays(key));
        node.attributes.extend(taken);
        if node.name == "pageMargins" {
            let missing = with_defaults(&node.name).attributes.into_iter();
            let missing = Vec::from_iter(missing.filter(|(key, _)| node.attr(key).is_none()));
            node.attributes.extend(missing);
        }
        if !stays(&node.name) {
            node.text = offered.text;
        }
    }
}

/// What an element that is missing stands for. Margins must all be given.
fn with_defaults(name: &str) -> Element {
    let margins = MARGINS.iter().filter(|_| name == "pageMargins");
    margins.fold(Element::new(name), |node, (side, inches)| {
        node.with_attr(side, inches)
    })
}

impl SheetJob<'_> {
    pub fn page(&mut self, output: &mut Output) -> Result<()> {
        self.properties();
        if !self.spares(Kind::Setting, output) {
            self.frozen_panes();
            self.carry_scenarios();
        }
        if !self.spares(Kind::Print, output) {
            for (list, axis, name) in BREAKS {
                self.breaks(list, axis, name);
            }
        }
        let is_visible =
            self.plan.intended.sheets[self.tab.index].visibility == Visibility::Visible;
        if self.tab.old.is_none() || !is_visible {
            // Sheets that are selected together are edited together.
            self.root.walk(&mut |node| node.unset("tabSelected"));
        }
        let pair = self
            .plan
            .target
            .to_output
            .alignment()
            .of_new(self.tab.index);
        if pair.is_some_and(|pair| !pair.is_identity()) {
            // It only remembers the last sort, for the dialog.
            self.root.take("sortState");
        }
        for step in &self.tab.steps {
            self.take_from_source(step, output)?;
        }
        Ok(())
    }

    fn take_from_source(&mut self, step: &WriteStep, output: &mut Output) -> Result<()> {
        let Some((edit, theirs)) = step.operation.object_edit().zip(self.theirs.as_ref()) else {
            return Ok(());
        };
        let whole = match (edit.object().kind, edit.object().name.as_str()) {
            (Kind::Setting, "view") => {
                take_settings(&mut self.root, &theirs.root, VIEW, step);
                let hides = edit
                    .new
                    .as_ref()
                    .and_then(|it| it.fields.get("unused rows"));
                if let Some(sizes) = self.root.child_mut("sheetFormatPr") {
                    sizes.set_or_unset("zeroHeight", hides.map(|_| 1));
                }
                return Ok(());
            }
            (Kind::Print, "page setup") => {
                take_settings(&mut self.root, &theirs.root, PAGE_SETUP, step);
                return Ok(());
            }
            (Kind::Image, "background") => "picture",
            (Kind::Setting, name) if name.starts_with("scenario ") => "scenarios",
            _ => return Ok(()),
        };
        for old in self.root.take(whole) {
            output
                .parts
                .remove_links(&self.part, |it| old.attr("r:id") == Some(&it.id))?;
        }
        if let Some(mut node) = theirs.root.child(whole).cloned() {
            import::adopt(self.plan, &mut node, &theirs.part, &self.part, output)?;
            carry_inputs(&mut node, theirs.side.to_output.alignment(), theirs.sheet);
            self.root.insert(node);
        }
        Ok(())
    }

    fn carry_scenarios(&mut self) {
        if let Some((home, scenarios)) = self.home.as_ref().zip(self.root.child_mut("scenarios")) {
            carry_inputs(scenarios, home.side.to_output.alignment(), home.sheet);
        }
    }

    fn properties(&mut self) {
        let sheet = &self.plan.intended.sheets[self.tab.index];
        let before = self
            .home
            .as_ref()
            .map(|it| &it.side.snapshot.sheets[it.sheet]);
        if before.and_then(|it| it.tab_color.as_ref()) != sheet.tab_color.as_ref() {
            let properties = self.root.ensure("sheetPr");
            properties.take("tabColor");
            if let Some(color) = sheet.tab_color.as_ref().and_then(|it| it.parse().ok()) {
                properties.insert(elements::color("tabColor", color));
            }
        }
        let is_set = self
            .tab
            .operations()
            .any(|it| matches!(it, Operation::SetSheetProperties { .. }));
        if is_set && before.and_then(|it| it.protection.as_ref()) != sheet.protection.as_ref() {
            self.root.take("sheetProtection");
            let theirs = self
                .theirs
                .as_ref()
                .and_then(|it| it.root.child("sheetProtection"));
            if let Some(protection) = theirs.filter(|_| sheet.protection.is_some()) {
                self.root.insert(protection.clone());
            }
        }
    }

    /// Its ranges, unless they are as they were.
    fn changed_ranges(&self, kind: Kind, name: &str) -> Option<Vec<Range>> {
        let ranges =
            |object: Option<&Object>| object.map(|it| it.ranges.clone()).unwrap_or_default();
        let before = self
            .home
            .as_ref()
            .and_then(|home| home.objects(kind).find(|it| it.name == name));
        let mut intended = self.plan.intended.sheets[self.tab.index].objects_of(kind);
        Some(ranges(intended.find(|it| it.name == name))).filter(|now| *now != ranges(before))
    }

    fn frozen_panes(&mut self) {
        let Some(ranges) = self.changed_ranges(Kind::Setting, "frozen panes") else {
            return;
        };
        let view = self.root.ensure("sheetViews").ensure("sheetView");
        view.set(
            "workbookViewId",
            view.number("workbookViewId").unwrap_or(0u32),
        );
        view.children
            .retain(|it| it.name != "pane" && it.name != "selection");
        view.unset("topLeftCell");
        let [rows, columns] = Axis::BOTH.map(|axis| {
            let last = ranges.iter().find(|range| range.is_lines(axis));
            last.map_or(0, |range| range.last.line(axis) + 1)
        });
        let active = match (rows, columns) {
            (0, 0) => return,
            (_, 0) => "bottomLeft",
            (0, _) => "topRight",
            _ => "bottomRight",
        };
        let mut pane = Element::new("pane");
        pane.set_or_unset("xSplit", Some(columns).filter(|&count| count > 0));
        pane.set_or_unset("ySplit", Some(rows).filter(|&count| count > 0));
        pane.set("topLeftCell", CellRef::new(rows, columns));
        view.insert(
            pane.with_attr("activePane", active)
                .with_attr("state", "frozen"),
        );
    }

    fn breaks(&mut self, list: &str, axis: Axis, name: &str) {
        let Some(ranges) = self.changed_ranges(Kind::Print, name) else {
            return;
        };
        let node = |range: &Range| {
            let node = Element::new("brk").with_attr("id", range.first.line(axis));
            node.with_attr("max", axis.other().size() - 1)
                .with_attr("man", 1)
        };
        self.root.set_list(list, ranges.iter().map(node).collect());
        if let Some(list) = self.root.child_mut(list) {
            list.set("count", ranges.len());
            list.set("manualBreakCount", ranges.len());
        }
    }
}

/// Moves the cells that scenarios set.
fn carry_inputs(scenarios: &mut Element, alignment: &xldiff_diff::Alignment, sheet: usize) {
    scenarios.walk(&mut |input| {
        let Some(at) = input
            .number::<Range>("r")
            .filter(|_| input.name == "inputCells")
        else {
            return;
        };
        match alignment.range(sheet, at) {
            Some((_, now)) => input.set("r", now),
            None => input.set("deleted", 1),
        }
    });
}
