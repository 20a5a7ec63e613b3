//! Builds a snapshot in a few lines, for tests.
//!
//! ```
//! let snapshot = xldiff_testkit::Book::new()
//!     .sheet("Sales", "
//!         Item   | Qty | Amount
//!         Chairs | 4   | =B2*price -> 100
//!     ")
//!     .set("E1", "25")
//!     .name("price", "Sales!$E$1")
//!     .build();
//! assert_eq!(xldiff_testkit::listing(&snapshot).lines().last(), Some("Sales!C2 =B2*price"));
//! ```
//!
//! A cell is written as one would type it: a number, `TRUE`, `#N/A`, `2026-01-31`, text, or
//! `=formula`. `'007` is text. After a formula, ` -> value` gives its stored result.

use std::collections::BTreeMap;

use xldiff_formula::{CellRef, ERRORS, Formula, Range};
use xldiff_snapshot::{Calendar, CellsBuilder, Fields, Fill, FillKind, Format, FormatId};
use xldiff_snapshot::{FormatsBuilder, Kind, Number, Object, Provenance, Script, ScriptKind};
use xldiff_snapshot::{Sheet, Snapshot, TextId, Value};

/// A workbook of one sheet, named `S`.
pub fn sheet(grid: &str) -> Snapshot {
    Book::new().sheet("S", grid).build()
}

/// Each formula and typed value on a line of its own: `Sales!B2 4`.
pub fn listing(snapshot: &Snapshot) -> String {
    let mut text = String::new();
    for sheet in &snapshot.sheets {
        for cell in sheet.cells.iter().filter(|cell| !cell.is_filled) {
            let content = sheet.cells.content(&cell, snapshot.calendar);
            text += &format!("{}!{} {content}\n", sheet.name, cell.at);
        }
    }
    text
}

/// An object with fields. A value that starts with `=` is a formula. `ranges` reads `A1:B2 D4`.
pub fn object(kind: Kind, name: &str, ranges: &str, fields: &[(&str, &str)]) -> Object {
    let mut object = Object::named(kind, name);
    object.ranges = Range::list(ranges);
    for (key, value) in fields {
        match value.strip_prefix('=') {
            Some(formula) => object.fields.formula(key, formula),
            None => object.fields.text(key, value),
        };
    }
    object
}

/// A workbook in the making. What belongs to a sheet goes to the one that was added last.
#[derive(Clone)]
pub struct Book {
    snapshot: Snapshot,
    drafts: Vec<Draft>,
}

#[derive(Clone, Default)]
struct Draft {
    cells: BTreeMap<CellRef, String>,
    fills: Vec<Fill>,
    formats: Vec<(Range, FormatId)>,
}

impl Default for Book {
    fn default() -> Self {
        Self::new()
    }
}

impl Book {
    pub fn new() -> Self {
        Self {
            snapshot: Snapshot::new(Provenance::default()),
            drafts: Vec::new(),
        }
    }

    /// Adds a sheet. A line of `grid` is a row from A1 on, and `|` parts its cells.
    pub fn sheet(mut self, name: &str, grid: &str) -> Self {
        let mut draft = Draft::default();
        let grid = grid.strip_prefix('\n').unwrap_or(grid);
        for (row, line) in (0..).zip(grid.lines()) {
            for (col, content) in (0..).zip(line.split('|')) {
                draft
                    .cells
                    .insert(CellRef::new(row, col), content.trim_matches(' ').to_owned());
            }
        }
        self.drafts.push(draft);
        let id = self.drafts.len() as u32;
        self.snapshot.sheets.push(Sheet {
            name: name.to_owned(),
            id,
            ..Sheet::default()
        });
        self
    }

    /// Types into a cell, or fills a range as dragging does. Empty content clears.
    pub fn set(mut self, range: &str, content: &str) -> Self {
        let range: Range = range.parse().expect("a range");
        let (typed, result) = content.split_at(content.find(" -> ").unwrap_or(content.len()));
        let formula = typed
            .strip_prefix('=')
            .map(|text| Formula::parse(text, range.first));
        for at in range.cells() {
            let filled = formula.as_ref().map(|formula| formula.text(at) + result);
            self.draft()
                .cells
                .insert(at, filled.unwrap_or_else(|| content.to_owned()));
        }
        self
    }

    /// Says that the formula in the range's first cell fills it. Its other cells are results.
    pub fn array(mut self, kind: FillKind, range: &str) -> Self {
        let range = range.parse().expect("a range");
        self.draft().fills.push(Fill { kind, range });
        self
    }

    /// Formats a range, which must overlap no other.
    pub fn format(mut self, range: &str, change: impl FnOnce(&mut Format)) -> Self {
        let mut format = Format::default();
        change(&mut format);
        let formats = &mut self.snapshot.formats;
        let known = formats.iter().position(|known| *known == format);
        let id = FormatId(known.unwrap_or(formats.len()) as u32);
        formats.extend(known.is_none().then_some(format));
        self.draft()
            .formats
            .push((range.parse().expect("a range"), id));
        self
    }

    /// Adds a table, whose columns are named by the cells of its first row.
    pub fn table(mut self, name: &str, range: &str) -> Self {
        let mut table = object(Kind::Table, name, range, &[]);
        let Range { first, last } = table.ranges[0];
        for col in first.col..=last.col {
            table
                .fields
                .text("column", &self.draft().cells[&CellRef::new(first.row, col)]);
        }
        self.on_sheet(table)
    }

    /// Defines a name for the whole workbook.
    pub fn name(self, name: &str, refers_to: &str) -> Self {
        self.on_workbook(object(
            Kind::Name,
            name,
            "",
            &[("refers to", &format!("={refers_to}"))],
        ))
    }

    pub fn on_sheet(self, object: Object) -> Self {
        self.with_sheet(|sheet| sheet.objects.push(object))
    }

    pub fn on_workbook(mut self, object: Object) -> Self {
        self.snapshot.objects.push(object);
        self
    }

    /// Adds a VBA module.
    pub fn module(mut self, name: &str, code: &str) -> Self {
        self.snapshot.vba_project.get_or_insert_default();
        self.snapshot.scripts.push(Script {
            kind: ScriptKind::Module,
            name: name.to_owned(),
            code: Some(code.to_owned()),
            fields: Fields::default(),
        });
        self
    }

    /// Changes anything else of the sheet, such as its visibility.
    pub fn with_sheet(mut self, change: impl FnOnce(&mut Sheet)) -> Self {
        change(self.snapshot.sheets.last_mut().expect("a sheet"));
        self
    }

    /// Changes anything else of the workbook, such as who saved it.
    pub fn with(mut self, change: impl FnOnce(&mut Snapshot)) -> Self {
        change(&mut self.snapshot);
        self
    }

    pub fn build(self) -> Snapshot {
        let mut snapshot = self.snapshot;
        for (sheet, draft) in snapshot.sheets.iter_mut().zip(self.drafts) {
            let mut cells = CellsBuilder::default();
            for (&at, content) in &draft.cells {
                let (formula, typed) = match content.strip_prefix('=') {
                    Some(rest) => {
                        let (text, result) = rest.split_once(" -> ").unwrap_or((rest, ""));
                        (Some(cells.formula(Formula::parse(text, at))), result)
                    }
                    None => (None, content.as_str()),
                };
                let value = typed_value(typed, &mut cells);
                cells.push(at, value, formula);
            }
            draft.fills.into_iter().for_each(|fill| cells.fill(fill));
            sheet.cells = cells.finish();
            sheet.formats = FormatsBuilder::of_rectangles(draft.formats);
        }
        snapshot.put_in_order();
        snapshot
    }

    fn draft(&mut self) -> &mut Draft {
        self.drafts.last_mut().expect("a sheet")
    }
}

fn typed_value(typed: &str, cells: &mut CellsBuilder) -> Value<TextId> {
    const SHORT_DATE: u32 = 14;
    if let Some(number) = Number::parse(typed.as_bytes()) {
        return Value::Number(number);
    }
    if let Some(serial) = Calendar::default().parse_serial(typed) {
        return Value::Date {
            serial,
            format_id: SHORT_DATE,
        };
    }
    match typed {
        "" => Value::Empty,
        "TRUE" | "FALSE" => Value::Boolean(typed == "TRUE"),
        _ if ERRORS.contains(&typed) => Value::Error(cells.text(typed)),
        _ => Value::Text(cells.text(typed.strip_prefix('\'').unwrap_or(typed))),
    }
}
