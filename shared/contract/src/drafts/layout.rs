//! The tables that rules can be drafted for, and how a contract finds each again when it has grown.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use xldiff_formula::{Axis, CellRef, Formula, Range, column_name};
use xldiff_snapshot::{Cell, Cells, Kind, Row, Snapshot, folded};

use super::super::table::filled;
use xldiff_layout::Captions;
use xldiff_layout::find_tables;

pub(super) struct Layout<'a> {
    pub snapshot: &'a Snapshot,
    pub sheet: usize,
    /// That of the Excel table, or else of the sheet. A sheet's later tables get a number.
    pub name: String,
    /// The keys by which a contract finds it.
    pub entry: Json,
    /// Those whose header is text, and stands once.
    pub columns: Vec<Column<'a>>,
    pub rows: Vec<u32>,
    /// Whether its entry ends at a fixed row.
    is_fixed: bool,
}

pub(super) struct Column<'a> {
    pub col: u32,
    pub header: String,
    /// Those that hold something.
    pub cells: Vec<Cell<'a>>,
}

/// The formula that most rows of a column have.
pub(super) struct Family<'a> {
    pub formula: &'a Formula,
    pub first: CellRef,
    pub exceptions: Vec<CellRef>,
}

impl<'a> Layout<'a> {
    pub fn all(snapshot: &'a Snapshot, captions: &Captions<'a>) -> Vec<Self> {
        let mut all = Vec::new();
        for (index, sheet) in snapshot.sheets.iter().enumerate() {
            let tables = find_tables(sheet, captions.labels(index)).into_iter();
            let layouts =
                tables.filter_map(|(range, name)| Self::new(snapshot, index, range, name));
            for (number, mut layout) in (1..).zip(layouts) {
                if number > 1 && layout.entry.get("table").is_none() {
                    layout.name += &format!(" {number}");
                }
                all.push(layout);
            }
        }
        all
    }

    fn new(
        snapshot: &'a Snapshot,
        index: usize,
        range: Range,
        table: Option<String>,
    ) -> Option<Self> {
        let sheet = &snapshot.sheets[index];
        let (cells, Range { first, last }) = (&sheet.cells, range);
        let within = |row: Row<'a>| row.between(first.col, last.col);
        let headers = Vec::from_iter(within(cells.row(first.row)?).cells());
        // Under a timeline the rows are the lines of a model, and no records.
        if headers.len() < 2 || headers.iter().any(|cell| cell.value.text().is_none()) {
            return None;
        }
        let mut rows = Vec::from_iter(cells.rows_between(first.row + 1, last.row).map(within));
        let (mut entry, mut is_fixed) = (json!({"table": table}), false);
        if let Some(name) = &table {
            let table = sheet
                .objects_of(Kind::Table)
                .find(|it| it.name == *name)?
                .as_table();
            rows.retain(|row| table.header_rows > 0 && row.number + table.totals_rows <= last.row);
        } else {
            let [left, right] = [first.col, last.col].map(column_name);
            entry = json!({"sheet": sheet.name, "header_row": first.row + 1, "data_range": format!("{left}:{right}")});
            let below = cells.rows_between(first.row + 1, u32::MAX).map(within);
            let mut below = below.filter(|row| row.cells().next().is_some());
            let end = below.find(|row| row.number > last.row || is_total(cells, row));
            rows.retain(|row| end.is_none_or(|end| row.number < end.number));
            let label = end.as_ref().and_then(first_text);
            let is_unique = |label: &&str| {
                rows.iter()
                    .filter_map(first_text)
                    .all(|it| folded(it) != folded(label))
            };
            match label.filter(is_unique) {
                Some(label) => entry["end_before"] = label.trim().into(),
                None if end.is_some() => {
                    entry["data_range"] = range
                        .with_span(Axis::Row, (first.row + 1, rows.last()?.number))
                        .to_string()
                        .into();
                    is_fixed = true;
                }
                None => {}
            }
        }
        rows.retain(|row| row.cells().any(|cell| filled(cell.value).is_some()));
        let column = |header: &Cell<'a>| {
            let text = filled(header.value)?.text()?;
            let namesakes = headers
                .iter()
                .filter(|it| it.value.text().map(folded) == Some(folded(text)));
            let cells = rows.iter().filter_map(|row| row.get(header.at.col));
            (namesakes.count() == 1).then(|| Column {
                col: header.at.col,
                header: Vec::from_iter(text.split_whitespace()).join(" "),
                cells: cells
                    .filter(|cell| cell.formula.is_some() || filled(cell.value).is_some())
                    .collect(),
            })
        };
        (rows.len() > 1).then(|| Self {
            snapshot,
            sheet: index,
            name: table.unwrap_or_else(|| sheet.name.clone()),
            entry,
            columns: headers.iter().filter_map(column).collect(),
            rows: rows.iter().map(|row| row.number).collect(),
            is_fixed,
        })
    }

    pub fn header(&self, col: u32) -> Option<&str> {
        Some(&self.columns.iter().find(|it| it.col == col)?.header)
    }

    pub fn family(&self, column: &Column<'a>) -> Option<Family<'a>> {
        let mut counts = BTreeMap::new();
        for id in column.cells.iter().filter_map(|cell| cell.formula) {
            *counts.entry(id).or_insert(0) += 1;
        }
        let (id, count) = counts.into_iter().max_by_key(|&(_, count)| count)?;
        let (own, others): (Vec<&Cell<'_>>, Vec<_>) = column
            .cells
            .iter()
            .partition(|cell| cell.formula == Some(id));
        (2 * count > self.rows.len()).then(|| Family {
            formula: self.snapshot.sheets[self.sheet].cells.formula(id),
            first: own[0].at,
            exceptions: others.iter().map(|cell| cell.at).collect(),
        })
    }

    /// A contract with this table, and `rule`'s keys in it.
    pub fn contract(&self, rule: Json) -> Json {
        let keys = [&self.entry, &rule]
            .into_iter()
            .filter_map(Json::as_object)
            .flatten();
        json!({"tables": [Json::from_iter(keys.map(|(key, value)| (key.clone(), value.clone())))]})
    }

    pub fn question(&self) -> Option<String> {
        self.is_fixed.then(|| format!(
            "Can {} grow? Its rules end at row {}; as an Excel table it would take in new rows.",
            self.name,
            self.rows.last().map_or(0, |row| row + 1)
        ))
    }
}

fn first_text<'a>(row: &Row<'a>) -> Option<&'a str> {
    row.cells()
        .find_map(|cell| cell.value.text())
        .filter(|text| !text.trim().is_empty())
}

/// It says so, or it sums the cells above it.
fn is_total(cells: &Cells, row: &Row<'_>) -> bool {
    let label = first_text(row).map(folded).unwrap_or_default();
    ["total", "totals", "grand total"].contains(&label.trim_end_matches(':'))
        || row.cells().any(|cell| {
            let Some(formula) = cell.formula.map(|id| cells.formula(id)) else {
                return false;
            };
            let is_above = |range: Range| {
                range.span(Axis::Column) == (cell.at.col, cell.at.col)
                    && range.cell_count() > 1
                    && range.last.row < cell.at.row
            };
            let mut own = formula.references().filter(|it| it.prefix.is_empty());
            ["SUM(", "SUBTOTAL("]
                .iter()
                .any(|it| formula.without_areas().starts_with(it))
                && own.any(|it| is_above(it.area.placed_at(cell.at).range()))
        })
}
