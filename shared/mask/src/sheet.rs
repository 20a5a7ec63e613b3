//! The XML of one masked sheet and of its tables. What is written here is all that a sheet may keep.

use foldhash::HashMap;
use xldiff_formula::{Axis, CellRef, ERRORS, Expr, Range, SyntaxError};
use xldiff_package::editing::RowWriter;
use xldiff_package::xml::{Element, corners, escaped_text};
use xldiff_package::{Effort, PackedPart, ReadError};
use xldiff_snapshot::{Cell, FillKind, Kind, LineState, Object, Sheet, Value};

use crate::formats::style_of;
use crate::masker::Masker;
use crate::words::Role;

type Tree<'a> = Result<Expr<'a>, SyntaxError>;

pub(crate) fn root(name: &str) -> Element {
    let namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
    Element::new(name).with_attr("xmlns", namespace)
}

/// The tables of a sheet that have their columns.
pub(crate) fn tables(sheet: &Sheet) -> impl Iterator<Item = (Range, &Object)> {
    let tables = sheet
        .objects_of(Kind::Table)
        .filter_map(|it| Some((*it.ranges.first()?, it)));
    tables.filter(|(range, table)| {
        table.as_table().columns().count() == range.extent(Axis::Column) as usize
    })
}

fn set_value(cell: &mut Element, kind: Option<&str>, value: impl ToString) {
    cell.set_or_unset("t", kind);
    cell.children.push(Element::new("v").with_text(value));
}

impl Masker<'_> {
    pub fn sheet(&mut self, index: usize, part: &str) -> Result<PackedPart, ReadError> {
        let sheet = &self.snapshot.sheets[index];
        let mut out = RowWriter::new(part, frame(sheet), Effort::Small)?;
        let styles = Vec::from_iter(self.snapshot.formats.iter().map(style_of));
        let trees = Vec::from_iter(sheet.cells.formulas().iter().map(|formula| formula.tree()));
        // Excel offers to repair a table whose header cells do not spell its columns.
        let with_headers = tables(sheet).filter(|(_, table)| table.as_table().header_rows > 0);
        let headers: HashMap<CellRef, &str> = with_headers
            .flat_map(|(range, table)| {
                table
                    .as_table()
                    .columns()
                    .map(move |(col, name)| (CellRef::new(range.first.row, col), name))
            })
            .collect();
        for row in sheet.cells.rows() {
            let is_hidden = sheet
                .line(Axis::Row, row.number)
                .is_some_and(|it| it.hidden);
            let mut stored = Element::new("row").with_attr("r", row.number + 1);
            stored.set_or_unset("hidden", is_hidden.then_some(1));
            for cell in row.cells().filter(|cell| !cell.is_filled) {
                let style = styles[sheet.formats.at(cell.at).0 as usize];
                let mut masked = Element::new("c")
                    .with_attr("r", cell.at)
                    .with_attr("s", style);
                match (headers.get(&cell.at), cell.formula) {
                    (Some(name), _) => {
                        let header = self.words.stand_in(name, Role::Text).to_owned();
                        self.put_text(header, &mut masked);
                    }
                    (None, Some(id)) => {
                        self.put_formula(&trees[id.index()], index, cell.at, &mut masked)
                    }
                    (None, None) => self.put_value(&cell, &mut masked),
                }
                stored.children.push(masked);
            }
            out.xml += &stored.to_xml("");
            out.flush_if_full()?;
        }
        out.finish()
    }

    fn put_value(&mut self, cell: &Cell<'_>, masked: &mut Element) {
        match cell.value.plain() {
            Value::Text(text) => {
                let stand_in = self.words.text(text);
                self.put_text(stand_in, masked);
            }
            Value::Boolean(truth) => set_value(masked, Some("b"), u8::from(truth)),
            Value::Error(error) => {
                // The first seven are those that every Excel can store.
                let known = ERRORS[..7].iter().find(|it| **it == error);
                set_value(masked, Some("e"), known.unwrap_or(&"#VALUE!"));
            }
            Value::Number(number) => set_value(masked, None, self.numbers.of(number.to_f64())),
            _ => {}
        }
    }

    fn put_text(&mut self, text: String, masked: &mut Element) {
        let next = self.shared_strings.len();
        set_value(
            masked,
            Some("s"),
            self.shared_strings.entry(text).or_insert(next),
        );
    }

    /// The shared strings, once all sheets are written.
    pub fn string_table(&self) -> Element {
        let mut strings = Vec::from_iter(&self.shared_strings);
        strings.sort_unstable_by_key(|&(_, number)| number);
        root("sst").with_children(strings.into_iter().map(|(text, _)| {
            let piece = Element::new("t").with_attr("xml:space", "preserve");
            Element::new("si").with_child(piece.with_text(escaped_text(text)))
        }))
    }

    /// No result is stored: the masked workbook is calculated when it is opened.
    fn put_formula(&mut self, tree: &Tree<'_>, sheet: usize, at: CellRef, masked: &mut Element) {
        let formula = Element::new("f");
        let fill = self.snapshot.sheets[sheet].cells.fill_from(at);
        let spills = fill.is_some_and(|fill| fill.kind == FillKind::Spill);
        masked.set_or_unset("cm", spills.then_some(1));
        masked.children.push(match fill {
            Some(fill) if fill.kind == FillKind::DataTable => {
                data_table(tree, fill.range).unwrap_or(formula.with_text("NA()"))
            }
            Some(fill) => formula
                .with_attr("t", "array")
                .with_attr("ref", corners(fill.range))
                .with_text(self.formula(tree, sheet, at)),
            None => formula.with_text(self.formula(tree, sheet, at)),
        });
    }

    pub fn table(&mut self, range: Range, object: &Object, id: usize) -> Element {
        let name = escaped_text(self.words.stand_in(&object.name, Role::Table));
        let table = object.as_table();
        let columns = (1..).zip(table.column_names()).map(|(id, name)| {
            let name = escaped_text(self.words.stand_in(name, Role::Text)).replace('\n', "_x000A_");
            Element::new("tableColumn")
                .with_attr("id", id)
                .with_attr("name", name)
        });
        root("table")
            .with_attr("id", id)
            .with_attr("name", &name)
            .with_attr("displayName", &name)
            .with_attr("ref", corners(range))
            .with_attr("headerRowCount", table.header_rows)
            .with_attr("totalsRowCount", table.totals_rows)
            .with_child(Element::new("tableColumns").with_children(columns))
    }
}

/// A sheet without its rows. The links to its tables are numbered from `rId1`.
fn frame(sheet: &Sheet) -> Element {
    let mut frame = root("worksheet").with_child(Element::new("sheetData"));
    frame.set_list("cols", sheet.columns.iter().map(column).collect());
    let merged = sheet
        .objects_of(Kind::MergedRange)
        .flat_map(|it| &it.ranges);
    let merged = merged.map(|range| Element::new("mergeCell").with_attr("ref", corners(*range)));
    frame.set_list("mergeCells", merged.collect());
    let link = |number| Element::new("tablePart").with_attr("r:id", format!("rId{number}"));
    frame.set_list(
        "tableParts",
        (1..=tables(sheet).count()).map(link).collect(),
    );
    frame
}

/// The `<f>` for `TABLE(row input, column input)`.
fn data_table(tree: &Tree<'_>, range: Range) -> Option<Element> {
    let Ok(Expr::Call(call)) = tree else {
        return None;
    };
    let input = |index: usize| match call.arguments.get(index) {
        Some(Expr::Area { area, .. }) => Some(area.placed_at(range.first).range().first),
        _ => None,
    };
    let (by_row, by_column) = (input(0), input(1));
    let mut table = Element::new("f")
        .with_attr("t", "dataTable")
        .with_attr("ref", corners(range));
    table.set_or_unset("dt2D", by_row.and(by_column).map(|_| 1));
    table.set_or_unset("dtr", by_row.map(|_| 1));
    table.set("r1", by_row.or(by_column)?);
    table.set_or_unset("r2", by_row.and(by_column));
    Some(table)
}

/// A width is rounded to whole characters.
fn column(state: &LineState) -> Element {
    const USUAL_WIDTH: f64 = 9.0;
    const WIDEST: f64 = 255.0;
    let width = state
        .size
        .map(|size| size.to_f64().round().clamp(1.0, WIDEST));
    Element::new("col")
        .with_attr("min", state.first + 1)
        .with_attr("max", state.last + 1)
        .with_attr("width", width.unwrap_or(USUAL_WIDTH))
        .with_attr("customWidth", 1)
        .with_attr("hidden", u8::from(state.hidden))
}
