//! How a sheet is shown and protected, and what else it holds that has no reader.

use xldiff_formula::{Axis, Range};
use xldiff_package::xml::Element;
use xldiff_snapshot::{Fields, Kind, Object};

use super::Reader;
use super::describe::{self, add_settings};
use super::rules::{all, ranges};

/// The elements of a sheet that a reader takes care of.
const READ: &str = "sheetPr sheetViews sheetFormatPr cols sheetProtection protectedRanges \
    protectedRange scenarios autoFilter mergeCells conditionalFormatting conditionalFormattings \
    dataValidations hyperlinks hyperlink printOptions pageMargins pageSetup headerFooter rowBreaks \
    colBreaks ignoredErrors drawing legacyDrawing legacyDrawingHF drawingHF picture oleObjects \
    controls tableParts sparklineGroups";

/// For a protected sheet, whether it has a password and what stays allowed.
pub fn protection(sheet: &Element) -> Option<String> {
    let protection = sheet.child("sheetProtection")?;
    protection
        .flag("sheet")
        .or(protection.flag("content"))
        .filter(|&on| on)?;
    let settings = describe::settings(protection);
    let mut text = String::from("protected");
    if settings.iter().any(|(key, _)| key == "password") {
        text += " with a password";
    }
    // Each attribute says whether the action is locked.
    let action = |key: &str| match key {
        "objects" | "scenarios" => format!("edit {key}"),
        _ => key.to_owned(),
    };
    for (locked, heading) in [("yes", "also locks"), ("no", "allows")] {
        let actions = settings.iter().filter(|(_, value)| value == locked);
        let actions: Vec<String> = actions.map(|(key, _)| action(key)).collect();
        if !actions.is_empty() {
            text += &format!("; {heading}: {}", actions.join(", "));
        }
    }
    Some(text)
}

impl Reader<'_> {
    pub fn view(&mut self, sheet: &Element) {
        let view = sheet.path(&["sheetViews", "sheetView"]);
        let mut fields = Fields::default();
        add_settings(view, &mut fields);
        add_settings(sheet.child("sheetPr"), &mut fields);
        add_settings(sheet.path(&["sheetPr", "outlinePr"]), &mut fields);
        if sheet
            .child("sheetFormatPr")
            .and_then(|sizes| sizes.flag("zeroHeight"))
            == Some(true)
        {
            fields.text("unused rows", "hidden");
        }
        self.add_fields(Kind::Setting, "view", fields);

        let pane = view.and_then(|view| view.child("pane"));
        if let Some(pane) = pane.filter(|pane| pane.attr("state").is_some_and(|it| it != "split")) {
            // The last frozen row and column, since lines inserted before them are frozen too.
            let mut frozen = Object::named(Kind::Setting, "frozen panes");
            for (axis, count) in [(Axis::Row, "ySplit"), (Axis::Column, "xSplit")] {
                let last = (pane.number::<f64>(count).unwrap_or(0.0) as u32).checked_sub(1);
                let last = last.filter(|&last| last < axis.size());
                frozen
                    .ranges
                    .extend(last.map(|last| Range::lines(axis, last, last)));
            }
            self.add(frozen);
        }
    }

    pub fn sheet_extras(&mut self, sheet: &Element) {
        for range in all(sheet, "protectedRange") {
            let name = format!("editable range {}", describe::text(range, "name"));
            let mut object = Object::named(Kind::Setting, name);
            object.ranges = ranges(range);
            add_settings(Some(range), &mut object.fields);
            self.add(object);
        }
        for ignored in all(sheet, "ignoredError") {
            let checks = describe::settings(ignored)
                .into_iter()
                .map(|(check, _)| check);
            let name = format!("ignored errors: {}", Vec::from_iter(checks).join(", "));
            let mut object = Object::named(Kind::Setting, name);
            object.ranges = ranges(ignored);
            self.add(object);
        }
        for scenario in sheet.list("scenarios") {
            let name = format!("scenario {}", describe::text(scenario, "name"));
            let mut object = Object::named(Kind::Setting, name);
            add_settings(Some(scenario), &mut object.fields);
            for input in scenario.children("inputCells") {
                let value = describe::text(input, "val").replace('"', "\"\"");
                object.fields.formula(
                    "input",
                    format!("{}=\"{value}\"", describe::text(input, "r")),
                );
            }
            self.add(object);
        }
        self.unread_elements(sheet, READ);
    }

    /// Describes the children of a root, and those of its extensions, that are not among the `read`.
    pub fn unread_elements(&mut self, root: &Element, read: &str) {
        let extensions = root
            .list("extLst")
            .iter()
            .flat_map(|extension| &extension.children);
        for element in root
            .children
            .iter()
            .filter(|it| it.name != "extLst")
            .chain(extensions)
        {
            if !read
                .split_ascii_whitespace()
                .any(|name| name == element.name)
            {
                let mut fields = Fields::default();
                describe::add_tree(element, &mut fields);
                self.add_fields(Kind::Other, &describe::words(&element.name), fields);
            }
        }
    }
}
