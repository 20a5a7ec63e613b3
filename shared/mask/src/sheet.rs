//! The XML of one masked sheet and of its tables. What is written here is all that a sheet may keep.

use std::fmt::Write;

use foldhash::HashMap;
use xldiff_formula::{Axis, CellRef, ERRORS, Expr, Range, SyntaxError};
use xldiff_snapshot::{Cell, FillKind, Kind, Object, Sheet, Value};

use crate::formats::style_of;
use crate::masker::Masker;
use crate::words::Role;

/// For XML, and for `ST_Xstring`, which has its own escapes for control characters.
pub(crate) fn escaped(text: &str) -> String {
    let text = text.replace("_x", "_x005F_x");
    let spelled = text.chars().map(|c| match c.is_control() {
        true => format!("_x{:04X}_", u32::from(c)),
        false => c.to_string(),
    });
    quick_xml::escape::escape(String::from_iter(spelled)).into_owned()
}

/// The tables of a sheet that have their columns.
pub(crate) fn tables(sheet: &Sheet) -> impl Iterator<Item = (Range, &Object)> {
    let tables = sheet
        .objects_of(Kind::Table)
        .filter_map(|it| Some((*it.ranges.first()?, it)));
    tables.filter(|(range, table)| {
        table.table_columns().count() == range.extent(Axis::Column) as usize
    })
}

impl Masker<'_> {
    /// The content of a `worksheet` element.
    pub fn sheet(&mut self, index: usize) -> String {
        let sheet = &self.snapshot.sheets[index];
        let mut xml = columns(sheet) + "<sheetData>";
        self.write_rows(index, &mut xml);
        xml += "</sheetData>";
        let merged = sheet
            .objects_of(Kind::MergedRange)
            .flat_map(|it| &it.ranges);
        xml += &list(
            "mergeCells",
            merged.map(|range| format!(r#"<mergeCell ref="{}"/>"#, corners(*range))),
        );
        let parts =
            (1..=tables(sheet).count()).map(|number| format!(r#"<tablePart r:id="rId{number}"/>"#));
        xml + &list("tableParts", parts)
    }

    fn write_rows(&mut self, index: usize, xml: &mut String) {
        let sheet = &self.snapshot.sheets[index];
        let styles = Vec::from_iter(self.snapshot.formats.iter().map(style_of));
        let trees = Vec::from_iter(sheet.cells.formulas().iter().map(|formula| formula.tree()));
        // Excel offers to repair a table whose header cells do not spell its columns.
        let with_headers = tables(sheet).filter(|(_, table)| table.table_margins().0 > 0);
        let headers: HashMap<CellRef, &str> = with_headers
            .flat_map(|(range, table)| {
                table
                    .table_columns()
                    .map(move |(col, name)| (CellRef::new(range.first.row, col), name))
            })
            .collect();
        for row in sheet.cells.rows() {
            let is_hidden = sheet
                .line(Axis::Row, row.number)
                .is_some_and(|it| it.hidden);
            let _ = write!(
                xml,
                r#"<row r="{}"{}>"#,
                row.number + 1,
                if is_hidden { r#" hidden="1""# } else { "" }
            );
            for cell in row.cells().filter(|cell| !cell.is_filled) {
                let content = match (headers.get(&cell.at), cell.formula) {
                    (Some(name), _) => {
                        let header = self.words.stand_in(name, Role::Text).to_owned();
                        self.text_content(header)
                    }
                    (None, Some(id)) => self.formula_content(&trees[id.index()], index, cell.at),
                    (None, None) => self.value_content(&cell),
                };
                let style = styles[sheet.formats.at(cell.at).0 as usize];
                let _ = write!(xml, r#"<c r="{}" s="{style}"{content}</c>"#, cell.at);
            }
            *xml += "</row>";
        }
    }

    /// A cell's further attributes, the end of its tag, and its children.
    fn value_content(&mut self, cell: &Cell<'_>) -> String {
        match cell.value.plain() {
            Value::Text(text) => {
                let stand_in = self.words.text(text);
                self.text_content(stand_in)
            }
            Value::Boolean(truth) => format!(r#" t="b"><v>{}</v>"#, u8::from(truth)),
            Value::Error(error) => {
                // The first seven are those that every Excel can store.
                let known = ERRORS[..7]
                    .iter()
                    .find(|it| **it == error)
                    .unwrap_or(&"#VALUE!");
                format!(r#" t="e"><v>{known}</v>"#)
            }
            Value::Number(number) => format!("><v>{}</v>", self.numbers.of(number.to_f64())),
            _ => ">".to_owned(),
        }
    }

    fn text_content(&mut self, text: String) -> String {
        let next = self.shared_strings.len();
        let number = self.shared_strings.entry(text).or_insert(next);
        format!(r#" t="s"><v>{number}</v>"#)
    }

    /// The content of the `sst` element, once all sheets are written.
    pub fn string_table(&self) -> String {
        let mut strings = Vec::from_iter(&self.shared_strings);
        strings.sort_unstable_by_key(|&(_, number)| number);
        let item = |(text, _): (&String, _)| {
            format!(r#"<si><t xml:space="preserve">{}</t></si>"#, escaped(text))
        };
        strings.into_iter().map(item).collect()
    }

    /// No result is stored: the masked workbook is calculated when it is opened.
    fn formula_content(
        &mut self,
        tree: &Result<Expr<'_>, SyntaxError>,
        sheet: usize,
        at: CellRef,
    ) -> String {
        let fill = self.snapshot.sheets[sheet].cells.fill_from(at);
        if let Some(table) = fill.filter(|fill| fill.kind == FillKind::DataTable) {
            return data_table(tree, table.range).unwrap_or_else(|| "><f>NA()</f>".to_owned());
        }
        let text = self.formula(tree, sheet, at);
        let text = quick_xml::escape::partial_escape(&text);
        match fill.map(|fill| (fill.kind, corners(fill.range))) {
            Some((FillKind::Spill, range)) => {
                format!(r#" cm="1"><f t="array" ref="{range}">{text}</f>"#)
            }
            Some((_, range)) => format!(r#"><f t="array" ref="{range}">{text}</f>"#),
            None => format!("><f>{text}</f>"),
        }
    }

    /// The attributes and the content of a `table` element.
    pub fn table(&mut self, range: Range, table: &Object, id: usize) -> (String, String) {
        let name = escaped(self.words.stand_in(&table.name, Role::Table));
        let (header_rows, totals_rows) = table.table_margins();
        let attributes = format!(
            r#" id="{id}" name="{name}" displayName="{name}" ref="{}" headerRowCount="{header_rows}" totalsRowCount="{totals_rows}""#,
            corners(range)
        );
        let columns = (1..).zip(table.table_columns()).map(|(id, (_, name))| {
            format!(
                r#"<tableColumn id="{id}" name="{}"/>"#,
                escaped(self.words.stand_in(name, Role::Text))
            )
        });
        (attributes, list("tableColumns", columns))
    }
}

/// From `TABLE(row input, column input)`.
fn data_table(tree: &Result<Expr<'_>, SyntaxError>, range: Range) -> Option<String> {
    let Ok(Expr::Call(call)) = tree else {
        return None;
    };
    let input = |index: usize| match call.arguments.get(index) {
        Some(Expr::Area { area, .. }) => Some(area.placed_at(range.first).range().first),
        _ => None,
    };
    let inputs = match (input(0), input(1)) {
        (Some(row), Some(column)) => format!(r#"dt2D="1" dtr="1" r1="{row}" r2="{column}""#),
        (Some(row), None) => format!(r#"dtr="1" r1="{row}""#),
        (None, column) => format!(r#"r1="{}""#, column?),
    };
    Some(format!(
        r#"><f t="dataTable" ref="{}" {inputs}/>"#,
        corners(range)
    ))
}

/// Widths are rounded to whole characters.
fn columns(sheet: &Sheet) -> String {
    const USUAL_WIDTH: f64 = 9.0;
    const WIDEST: f64 = 255.0;
    let columns = sheet.columns.iter().map(|it| {
        let width = it
            .size
            .map_or(USUAL_WIDTH, |size| size.to_f64().round().clamp(1.0, WIDEST));
        let (first, last, hidden) = (it.first + 1, it.last + 1, u8::from(it.hidden));
        format!(
            r#"<col min="{first}" max="{last}" width="{width}" customWidth="1" hidden="{hidden}"/>"#
        )
    });
    list("cols", columns)
}

/// A file spells even whole columns by their corners.
fn corners(range: Range) -> String {
    match range.first == range.last {
        true => range.first.to_string(),
        false => format!("{}:{}", range.first, range.last),
    }
}

/// An element around some others, or nothing if there are none.
pub(crate) fn list(name: &str, items: impl Iterator<Item = String>) -> String {
    match String::from_iter(items) {
        items if items.is_empty() => items,
        items => format!("<{name}>{items}</{name}>"),
    }
}
