//! How a sheet is printed: paper, scale, margins, headers and page breaks.

use xldiff_formula::{Axis, Range};
use xldiff_package::xml::{Element, decode_escapes};
use xldiff_snapshot::{Fields, Kind, Object};

use super::Reader;
use super::describe::{self, add_settings, add_text};

/// Excel's "Normal" margins, in inches.
pub const MARGINS: [(&str, f64); 6] = [
    ("left", 0.7),
    ("right", 0.7),
    ("top", 0.75),
    ("bottom", 0.75),
    ("header", 0.3),
    ("footer", 0.3),
];

/// For each list of page breaks: its element, its axis, and the name of its object.
pub const BREAKS: [(&str, Axis, &str); 2] = [
    ("rowBreaks", Axis::Row, "page breaks above"),
    ("colBreaks", Axis::Column, "page breaks left of"),
];

impl Reader<'_> {
    pub fn printing(&mut self, sheet: &Element) {
        let mut fields = Fields::default();
        add_settings(sheet.path(&["sheetPr", "pageSetUpPr"]), &mut fields);
        if let Some(setup) = sheet.child("pageSetup") {
            add_setup(setup, &mut fields);
        }
        add_settings(sheet.child("printOptions"), &mut fields);
        if let Some(margins) = sheet.child("pageMargins") {
            add_margins(margins, &mut fields);
        }
        let texts = sheet.list("headerFooter");
        if texts.iter().any(|text| !text.text.is_empty()) {
            add_settings(sheet.child("headerFooter"), &mut fields);
        }
        for text in texts {
            let key = describe::words(&text.name);
            add_text(
                &mut fields,
                key.trim_start_matches("odd "),
                decode_escapes(&text.text),
            );
        }
        self.add_fields(Kind::Print, "page setup", fields);

        for (list, axis, name) in BREAKS {
            let manual = sheet
                .list(list)
                .iter()
                .filter(|it| it.flag("man") == Some(true));
            let lines = manual.filter_map(|it| it.number("id").filter(|&line| line < axis.size()));
            let mut breaks = Object::named(Kind::Print, name);
            breaks.ranges = lines.map(|line| Range::lines(axis, line, line)).collect();
            if !breaks.ranges.is_empty() {
                self.add(breaks);
            }
        }
    }
}

fn add_setup(setup: &Element, fields: &mut Fields) {
    // The scale and the number of pages exclude one another, and a scale or paper size of 0 is none.
    let fits = fields.get("fit to page").is_some();
    for (key, value) in describe::settings(setup) {
        let is_used = match key.as_str() {
            "fit to width" | "fit to height" => fits,
            "scale" => !fits && value != "0",
            _ => value != "0" && value != "default",
        };
        if is_used {
            fields.text(key, value);
        }
    }
    let first = setup.attr("firstPageNumber").filter(|&first| first != "1");
    if let (Some(first), Some(true)) = (first, setup.flag("useFirstPageNumber")) {
        fields.text("first page number", first);
    }
}

fn add_margins(margins: &Element, fields: &mut Fields) {
    for (side, usual) in MARGINS {
        // Programs convert to and from their own units, which moves the later digits.
        let inches = margins
            .number::<f64>(side)
            .map(|inches| (inches * 100.0 + 0.05).round() / 100.0);
        if let Some(inches) = inches.filter(|&inches| inches != usual) {
            fields.text(format!("{side} margin"), format!("{inches} in"));
        }
    }
}
