//! The workbook part: its sheets, defined names and settings.

use std::collections::HashMap;

use xldiff_package::Relationship;
use xldiff_package::xml::Element;
use xldiff_snapshot::{Calendar, Fields, Kind, Object, Sheet, SheetKind, Visibility};

use super::Reader;
use super::describe::{self, add_settings};
use super::table::query_key;

/// The elements of the workbook that a reader takes care of.
const READ: &str = "workbookPr workbookProtection fileSharing sheets externalReferences \
    externalReference definedNames calcPr customWorkbookViews customWorkbookView";
/// Names that Excel keeps for itself: a filter's range, and stand-ins for functions and parameters.
const INTERNAL_NAMES: [&str; 7] = [
    "_xlnm._FilterDatabase",
    "_FilterDatabase",
    "_xlfn.",
    "_xlpm.",
    "_xleta.",
    "_xlop.",
    "_xludf.",
];

pub fn calendar(workbook: &Element) -> Calendar {
    match workbook
        .child("workbookPr")
        .and_then(|it| it.flag("date1904"))
    {
        Some(true) => Calendar::From1904,
        _ => Calendar::From1900,
    }
}

/// A sheet with what the workbook says of it, and nothing in it yet.
pub fn listed_sheet(entry: &Element, link: Option<&Relationship>) -> Sheet {
    Sheet {
        name: describe::text(entry, "name"),
        id: entry.number("sheetId").unwrap_or(0),
        kind: match link.map(|link| link.kind.as_str()) {
            Some("chartsheet") => SheetKind::Chart,
            Some("xlMacrosheet" | "xlIntlMacrosheet") => SheetKind::Macro,
            Some("dialogsheet") => SheetKind::Dialog,
            _ => SheetKind::Worksheet,
        },
        visibility: match entry.attr("state") {
            Some("hidden") => Visibility::Hidden,
            Some("veryHidden") => Visibility::VeryHidden,
            _ => Visibility::Visible,
        },
        ..Sheet::default()
    }
}

/// The defined names, by the place of the sheet that is their scope.
pub fn names_by_scope(workbook: &Element) -> HashMap<Option<usize>, Vec<&Element>> {
    let mut scopes: HashMap<_, Vec<_>> = HashMap::new();
    let sheets = workbook.list("sheets").len();
    for name in workbook.list("definedNames") {
        let scope = name.number("localSheetId").filter(|&sheet| sheet < sheets);
        scopes.entry(scope).or_default().push(name);
    }
    scopes
}

impl Reader<'_> {
    /// On a sheet, call it after its queries are read.
    pub fn names(&mut self, names: &[&Element]) {
        let queries: std::collections::HashSet<String> = self
            .found
            .query_names
            .iter()
            .map(|name| query_key(name))
            .collect();
        for defined in names {
            let name = describe::text(defined, "name");
            let is_internal = INTERNAL_NAMES.iter().any(|start| name.starts_with(start));
            if is_internal || defined.text.is_empty() || queries.contains(&query_key(&name)) {
                continue;
            }
            let mut object = Object::named(Kind::Name, name.trim_start_matches("_xlnm."));
            object.fields.formula(
                xldiff_snapshot::DefinedName::REFERS_TO,
                self.formula(&defined.text),
            );
            add_settings(Some(defined), &mut object.fields);
            self.add(object);
        }
    }

    pub fn workbook_settings(&mut self, workbook: &Element) {
        let mut calculation = Object::named(Kind::Setting, "calculation");
        calculation.fields.text("mode", "automatic");
        for (key, value) in workbook
            .child("calcPr")
            .map(describe::settings)
            .unwrap_or_default()
        {
            match (key.as_str(), value.as_str()) {
                ("calc mode", mode) => {
                    let mode = if mode == "manual" {
                        mode
                    } else {
                        "automatic except data tables"
                    };
                    calculation.fields.0.clear();
                    calculation.fields.text("mode", mode)
                }
                ("iterate count" | "iterate delta", _)
                    if calculation.fields.get("iterate").is_none() =>
                {
                    continue;
                }
                ("full precision", _) => calculation.fields.text("precision as displayed", "yes"),
                _ => calculation.fields.text(key, value),
            };
        }
        self.add(calculation);

        let groups = [
            ("workbookPr", "options"),
            ("workbookProtection", "protection"),
            ("fileSharing", "write protection"),
        ];
        for (element, name) in groups {
            let mut fields = Fields::default();
            add_settings(workbook.child(element), &mut fields);
            self.add_fields(Kind::Setting, name, fields);
        }
        let views = workbook
            .descendants()
            .filter(|it| it.name == "customWorkbookView");
        let mut fields = Fields::default();
        for view in views.filter(|view| view.flag("personalView") != Some(true)) {
            fields.text("view", describe::text(view, "name"));
        }
        self.add_fields(Kind::Setting, "custom views", fields);
        self.unread_elements(workbook, READ);
    }
}
