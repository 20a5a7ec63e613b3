//! Writes the masked workbook as a new package. It has these parts and no others, so it has no
//! comments, charts, pivots, links, connections, macros, pictures, headers, footers or properties.

use xldiff_formula::{CellRef, Expr};
use xldiff_package::editing::{Link, Parts};
use xldiff_package::xml::{Element, escaped_text};
use xldiff_package::{Effort, ReadError};
use xldiff_snapshot::{Calendar, Visibility};

use crate::masker::Masker;
use crate::sheet::{root, tables};
use crate::words::Role;

const MAIN: &str = "xl/workbook.xml";

/// The parts that every masked workbook has, each with its kind. No cell uses the theme, but validators
/// ask for one. A cell's `cm="1"` points into the metadata, which marks a dynamic array (MS-XLSX 2.2.4.3).
const FIXED_PARTS: [(&str, &str, &str); 3] = [
    (
        "xl/styles.xml",
        "styles",
        include_str!("fixed_parts/styles.xml"),
    ),
    (
        "xl/theme/theme1.xml",
        "theme",
        include_str!("fixed_parts/theme.xml"),
    ),
    (
        "xl/metadata.xml",
        "sheetMetadata",
        include_str!("fixed_parts/metadata.xml"),
    ),
];

/// Declares a part that `owner` links to, and gives the link's id. `kind` is the last word of the link's type.
fn declare(parts: &mut Parts, owner: &str, name: &str, kind: &str) -> Result<String, ReadError> {
    let content = match kind {
        "theme" => kind.to_owned(),
        "officeDocument" => "spreadsheetml.sheet.main".to_owned(),
        _ => format!("spreadsheetml.{kind}"),
    };
    parts.add(
        name,
        &format!("application/vnd.openxmlformats-officedocument.{content}+xml"),
    );
    let kind =
        format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
    parts.add_link(owner, Link::to_part(&kind, name))
}

impl Masker<'_> {
    pub fn workbook(&mut self) -> Result<Vec<u8>, ReadError> {
        let mut parts = Parts::blank()?;
        declare(&mut parts, "", MAIN, "officeDocument")?;
        let (mut sheets, mut table_count) = (Vec::new(), 0);
        for (index, sheet) in self.snapshot.sheets.iter().enumerate() {
            let part = format!("xl/worksheets/sheet{}.xml", index + 1);
            let id = declare(&mut parts, MAIN, &part, "worksheet")?;
            parts.put_streamed(&part, self.sheet(index, &part)?);
            for (range, table) in tables(sheet) {
                table_count += 1;
                let name = format!("xl/tables/table{table_count}.xml");
                declare(&mut parts, &part, &name, "table")?;
                parts.put_xml(&name, &self.table(range, table, table_count));
            }
            let is_visible = sheet.visibility == Visibility::Visible;
            let entry = Element::new("sheet")
                .with_attr(
                    "name",
                    escaped_text(self.words.stand_in(&sheet.name, Role::Sheet)),
                )
                .with_attr("sheetId", index + 1)
                .with_attr("state", if is_visible { "visible" } else { "hidden" });
            sheets.push(entry.with_attr("r:id", id));
        }
        for (name, kind, xml) in FIXED_PARTS {
            declare(&mut parts, MAIN, name, kind)?;
            parts.put(name, xml.into());
        }
        let strings = "xl/sharedStrings.xml";
        declare(&mut parts, MAIN, strings, "sharedStrings")?;
        parts.put_xml(strings, &self.string_table());
        parts.put_xml(MAIN, &self.main_part(sheets));
        parts.finish(Effort::Small)
    }

    fn main_part(&mut self, sheets: Vec<Element>) -> Element {
        let snapshot = self.snapshot;
        let names = std::mem::take(&mut self.names).into_iter().map(|defined| {
            let name = escaped_text(self.words.stand_in(defined.name, Role::Name));
            let mut element = Element::new("definedName").with_attr("name", name);
            element.set_or_unset("localSheetId", defined.scope);
            let (tree, sheet) = (Expr::parse(defined.formula), defined.scope.unwrap_or(0));
            element.with_text(self.formula(&tree, sheet, CellRef::default()))
        });
        let mut workbook = root("workbook");
        workbook.set_list("definedNames", names.collect());
        let first_visible = sheets
            .iter()
            .position(|it| it.attr("state") == Some("visible"));
        let view = workbook.ensure("bookViews").ensure("workbookView");
        view.set("activeTab", first_visible.unwrap_or(0));
        workbook.set_list("sheets", sheets);
        let is_1904 = snapshot.calendar == Calendar::From1904;
        workbook
            .ensure("workbookPr")
            .set("date1904", u8::from(is_1904));
        let calculation = workbook.ensure("calcPr");
        calculation.set(
            "iterate",
            u8::from(snapshot.calculation_settings().iterates),
        );
        calculation.set("fullCalcOnLoad", 1);
        workbook
    }
}
