//! Writes the masked workbook as a new package. It has these parts and no others, so it has no
//! comments, charts, pivots, links, connections, macros, pictures, headers, footers or properties.

use std::io::{self, Cursor, Write};

use xldiff_formula::{CellRef, Expr};
use xldiff_snapshot::{Calendar, Kind, Visibility};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::formats::{style_sheet, theme};
use crate::masker::Masker;
use crate::sheet::{escaped, list, tables};
use crate::words::Role;

const SPREADSHEET: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
const RELATIONSHIP: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
const DRAWING: &str = "http://schemas.openxmlformats.org/drawingml/2006/main";
const CONTENT_TYPE: &str = "application/vnd.openxmlformats-officedocument";

/// What a cell's `cm="1"` points at: that its formula is a dynamic array (MS-XLSX 2.2.4.3).
const DYNAMIC_ARRAYS: &str = concat!(
    r#"<metadataTypes count="1"><metadataType name="XLDAPR" minSupportedVersion="120000" copy="1" "#,
    r#"pasteAll="1" pasteValues="1" merge="1" splitFirst="1" rowColShift="1" clearFormats="1" "#,
    r#"clearComments="1" assign="1" coerce="1" cellMeta="1"/></metadataTypes>"#,
    r#"<futureMetadata name="XLDAPR" count="1"><bk><extLst><ext uri="{bdbb8cdc-fa1e-496e-a857-3c3f30c029c3}" "#,
    r#"xmlns:xda="http://schemas.microsoft.com/office/spreadsheetml/2017/dynamicarray">"#,
    r#"<xda:dynamicArrayProperties fDynamic="1" fCollapsed="0"/></ext></extLst></bk></futureMetadata>"#,
    r#"<cellMetadata count="1"><bk><rc t="1" v="0"/></bk></cellMetadata>"#,
);

/// A part's name, and the last word of the types of its content and of the relationship to it.
struct Part {
    name: String,
    kind: &'static str,
}

struct Package {
    zip: ZipWriter<Cursor<Vec<u8>>>,
    overrides: String,
}

impl Package {
    fn write(&mut self, name: &str, root: &str, attributes: &str, content: &str) -> io::Result<()> {
        self.zip.start_file(
            name,
            SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Deflated),
        )?;
        write!(
            self.zip,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<{root}{attributes}>{content}</{root}>"
        )
    }

    fn add(
        &mut self,
        name: String,
        kind: &'static str,
        attributes: &str,
        content: &str,
    ) -> io::Result<Part> {
        let (root, content_type) = match kind {
            "officeDocument" => ("workbook", "sheet.main"),
            "sharedStrings" => ("sst", kind),
            "styles" => ("styleSheet", kind),
            "sheetMetadata" => ("metadata", kind),
            _ => (kind, kind),
        };
        let (namespace, family) = match kind {
            "theme" => (DRAWING, ""),
            _ => (SPREADSHEET, "spreadsheetml."),
        };
        let attributes = format!(r#" xmlns="{namespace}" xmlns:r="{RELATIONSHIP}"{attributes}"#);
        self.write(&name, root, &attributes, content)?;
        self.overrides += &format!(
            r#"<Override PartName="/{name}" ContentType="{CONTENT_TYPE}.{family}{content_type}+xml"/>"#
        );
        Ok(Part { name, kind })
    }

    /// The relationships are numbered from `rId1`, in the order of `targets`.
    fn relate(&mut self, source: &str, targets: &[Part]) -> io::Result<()> {
        if targets.is_empty() {
            return Ok(());
        }
        let links = (1..).zip(targets).map(|(number, Part { name, kind })| {
            format!(
                r#"<Relationship Id="rId{number}" Type="{RELATIONSHIP}/{kind}" Target="/{name}"/>"#
            )
        });
        let name = xldiff_package::Package::relationships_part(source);
        let namespace = format!(r#" xmlns="{PACKAGE}/relationships""#);
        self.write(
            name.trim_start_matches('/'),
            "Relationships",
            &namespace,
            &String::from_iter(links),
        )
    }

    fn finish(mut self) -> io::Result<Vec<u8>> {
        let types = format!(
            r#"<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>{}"#,
            self.overrides
        );
        self.write(
            "[Content_Types].xml",
            "Types",
            &format!(r#" xmlns="{PACKAGE}/content-types""#),
            &types,
        )?;
        Ok(self.zip.finish()?.into_inner())
    }
}

impl Masker<'_> {
    pub fn workbook(&mut self) -> io::Result<Vec<u8>> {
        let mut package = Package {
            zip: ZipWriter::new(Cursor::new(Vec::new())),
            overrides: String::new(),
        };
        let (mut parts, mut table_count) = (Vec::new(), 0);
        for (index, sheet) in self.snapshot.sheets.iter().enumerate() {
            let part = package.add(
                format!("xl/worksheets/sheet{}.xml", index + 1),
                "worksheet",
                "",
                &self.sheet(index),
            )?;
            let mut table_parts = Vec::new();
            for (range, table) in tables(sheet) {
                table_count += 1;
                let (attributes, content) = self.table(range, table, table_count);
                table_parts.push(package.add(
                    format!("xl/tables/table{table_count}.xml"),
                    "table",
                    &attributes,
                    &content,
                )?);
            }
            package.relate(&part.name, &table_parts)?;
            parts.push(part);
        }
        parts.push(package.add("xl/styles.xml".to_owned(), "styles", "", &style_sheet())?);
        parts.push(package.add(
            "xl/metadata.xml".to_owned(),
            "sheetMetadata",
            "",
            DYNAMIC_ARRAYS,
        )?);
        parts.push(package.add(
            "xl/theme/theme1.xml".to_owned(),
            "theme",
            r#" name="Office""#,
            &theme(),
        )?);
        parts.push(package.add(
            "xl/sharedStrings.xml".to_owned(),
            "sharedStrings",
            "",
            &self.string_table(),
        )?);
        let main = package.add(
            "xl/workbook.xml".to_owned(),
            "officeDocument",
            "",
            &self.main_part(),
        )?;
        package.relate(&main.name, &parts)?;
        package.relate("", &[main])?;
        package.finish()
    }

    fn main_part(&mut self) -> String {
        let snapshot = self.snapshot;
        let sheets = (1..).zip(&snapshot.sheets).map(|(number, sheet)| {
            let name = escaped(self.words.stand_in(&sheet.name, Role::Sheet));
            let state = if sheet.visibility == Visibility::Visible {
                "visible"
            } else {
                "hidden"
            };
            format!(
                r#"<sheet name="{name}" sheetId="{number}" state="{state}" r:id="rId{number}"/>"#
            )
        });
        let sheets = list("sheets", sheets);
        let names = std::mem::take(&mut self.names).into_iter().map(|defined| {
            let name = escaped(self.words.stand_in(defined.name, Role::Name));
            let scope = defined
                .scope
                .map(|sheet| format!(r#" localSheetId="{sheet}""#))
                .unwrap_or_default();
            let formula = self.formula(
                &Expr::parse(defined.formula),
                defined.scope.unwrap_or(0),
                CellRef::default(),
            );
            format!(
                r#"<definedName name="{name}"{scope}>{}</definedName>"#,
                quick_xml::escape::partial_escape(&formula)
            )
        });
        let names = list("definedNames", names);
        let is_1904 = u8::from(snapshot.calendar == Calendar::From1904);
        let first_visible = snapshot
            .sheets
            .iter()
            .position(|it| it.visibility == Visibility::Visible)
            .unwrap_or(0);
        let mut settings = snapshot.objects_of(Kind::Setting);
        let iterates = u8::from(settings.any(|(_, it)| it.fields.get("iterate").is_some()));
        format!(
            r#"<workbookPr date1904="{is_1904}"/><bookViews><workbookView activeTab="{first_visible}"/></bookViews>{sheets}{names}<calcPr iterate="{iterates}" fullCalcOnLoad="1"/>"#
        )
    }
}
