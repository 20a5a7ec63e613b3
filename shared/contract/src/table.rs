//! Finds a contract's table in a workbook.

use std::collections::HashMap;

use xldiff_formula::{Axis, CellRef, MAX_ROWS, Range};
use xldiff_snapshot::{Kind, Row, Snapshot, Value, folded};

use crate::terms::TableRules;
use xldiff_layout::find_sheet;
use xldiff_layout::rich_values;

/// Titles and notes may stand above a header.
const HEADER_ROWS: usize = 50;

pub(crate) struct Table<'a> {
    pub sheet: usize,
    rich_values: HashMap<CellRef, &'a str>,
    pub header_row: u32,
    /// Each header, folded, and its column.
    headers: Vec<(String, u32)>,
    /// The rows that are not blank.
    pub rows: Vec<Row<'a>>,
}

/// `None` for a cell that is empty or holds only spaces.
pub(crate) fn filled(value: Value<&str>) -> Option<Value<&str>> {
    value
        .text()
        .is_none_or(|text| !text.trim().is_empty())
        .then_some(value)
}

impl TableRules {
    pub fn title(&self) -> &str {
        [&self.name, &self.table, &self.sheet]
            .into_iter()
            .flatten()
            .next()
            .map_or("", String::as_str)
    }

    /// Every column that a rule names, but for the words of row rules, which may be defined names.
    pub fn columns(&self) -> impl Iterator<Item = &String> {
        let lists = [
            &self.required_columns,
            &self.primary_key,
            &self.not_null,
            &self.sensitive_columns,
        ];
        (lists.into_iter().flat_map(|names| &names.0))
            .chain(self.fields.keys())
            .chain(
                self.foreign_keys
                    .iter()
                    .flat_map(|key| [&key.column].into_iter().chain(&key.as_of)),
            )
            .chain(self.valid_from.iter().chain(&self.valid_to))
            .chain(
                self.roll_forwards
                    .iter()
                    .flat_map(|roll| roll.lines().chain(&roll.by.0).chain(&roll.order_by)),
            )
    }

    pub fn is_sensitive(&self, column: &str) -> bool {
        let marked = self
            .fields
            .iter()
            .filter(|(_, field)| field.sensitive.0)
            .map(|(name, _)| name);
        marked
            .chain(&self.sensitive_columns.0)
            .any(|name| folded(name) == folded(column))
    }
}

impl<'a> Table<'a> {
    pub fn find(snapshot: &'a Snapshot, rules: &TableRules) -> Result<Self, String> {
        let mut range = rules
            .data_range
            .as_deref()
            .and_then(|range| range.trim().parse().ok())
            .unwrap_or(Range::SHEET);
        let mut header_row = rules.header_row.map(|row| (row.0 - 1).min(MAX_ROWS - 1));
        let sheet = match (&rules.table, &rules.sheet) {
            (Some(name), _) => {
                let mut tables = snapshot
                    .objects_of(Kind::Table)
                    .filter(|(_, table)| folded(&table.name) == folded(name));
                let found = tables.find_map(|(sheet, table)| {
                    Some((sheet?, *table.ranges.first()?, table.as_table().totals_rows))
                });
                let (sheet, whole, totals) =
                    found.ok_or_else(|| format!("there is no Excel table {name:?}"))?;
                range = whole.with_span(
                    Axis::Row,
                    (whole.first.row, whole.last.row.saturating_sub(totals)),
                );
                header_row = Some(whole.first.row);
                sheet
            }
            (None, name) => find_sheet(snapshot, name.as_deref().unwrap_or_default())
                .map_err(|error| error.to_string())?,
        };
        let cells = &snapshot.sheets[sheet].cells;
        let headers = |row: Row<'a>| -> Vec<(String, u32)> {
            let within = row.between(range.first.col, range.last.col).cells();
            within
                .map(|cell| (folded(&cell.value.content(snapshot.calendar)), cell.at.col))
                .collect()
        };
        // Unless it is given, the header is the first row with most of the columns that the rules name.
        let words = rules.row_rules.iter().flat_map(|it| it.rule.words());
        let wanted = Vec::from_iter(rules.columns().chain(words).map(|name| folded(name)));
        let score = |row: &Row<'a>| {
            let headers = headers(*row);
            (
                headers
                    .iter()
                    .filter(|(header, _)| wanted.contains(header))
                    .count(),
                if wanted.is_empty() { headers.len() } else { 0 },
            )
        };
        let candidates = cells
            .rows_between(range.first.row.saturating_sub(1), range.last.row)
            .take(HEADER_ROWS);
        let header_row = header_row
            .or_else(|| candidates.rev().max_by_key(score).map(|row| row.number))
            .unwrap_or(0);
        let rows = cells.rows_between(range.first.row.max(header_row + 1), range.last.row);
        let headers = cells.row(header_row).map(headers).unwrap_or_default();
        // Notes beside the table are not its rows.
        let (left, right) = (
            headers.first().map_or(0, |header| header.1),
            headers.last().map_or(0, |header| header.1),
        );
        let rows = rows
            .map(|row| row.between(left, right))
            .filter(|row| row.cells().any(|cell| filled(cell.value).is_some()));
        let mut rows = Vec::from_iter(rows);
        if let Some(label) = &rules.end_before {
            let wanted = folded(label);
            let is_end = |row: &Row<'_>| {
                row.cells()
                    .find_map(|cell| cell.value.text())
                    .is_some_and(|text| folded(text) == wanted)
            };
            let end = rows.iter().position(is_end);
            rows.truncate(end.ok_or_else(|| format!("no row starts with {label:?}"))?);
        }
        Ok(Self {
            sheet,
            rich_values: rich_values(&snapshot.sheets[sheet]),
            header_row,
            rows,
            headers,
        })
    }

    /// The other headers are not named: where the header row is wrong, they would be someone's data.
    pub fn column(&self, name: &str) -> Result<u32, String> {
        let (wanted, row) = (folded(name), self.header_row + 1);
        let mut found = self
            .headers
            .iter()
            .filter(|(header, _)| *header == wanted)
            .map(|&(_, col)| col);
        match (found.next(), found.next()) {
            (Some(col), None) => Ok(col),
            (None, _) => Err(format!("row {row} has no header {name:?}")),
            (Some(a), Some(b)) => Err(format!(
                "the header {name:?} stands twice, in {} and {}",
                CellRef::new(row - 1, a),
                CellRef::new(row - 1, b)
            )),
        }
    }

    pub fn columns<'n>(
        &self,
        names: impl IntoIterator<Item = &'n String>,
    ) -> Result<Vec<u32>, String> {
        names.into_iter().map(|name| self.column(name)).collect()
    }

    pub fn has_header(&self, name: &str) -> bool {
        let wanted = folded(name);
        self.headers.iter().any(|(header, _)| *header == wanted)
    }

    /// Its first header.
    pub fn corner(&self) -> CellRef {
        CellRef::new(self.header_row, self.headers.first().map_or(0, |it| it.1))
    }

    /// `None` for a blank cell.
    pub fn value(&self, row: &Row<'a>, col: u32) -> Option<Value<&'a str>> {
        let cell = row.get(col)?;
        let rich = self.rich_values.get(&cell.at);
        filled(rich.map_or(cell.value, |&text| Value::Text(text)))
    }

    /// Each row's cell in a column, with its value.
    pub fn values(&self, col: u32) -> impl Iterator<Item = (CellRef, Option<Value<&'a str>>)> {
        let rows = self.rows.iter();
        rows.map(move |row| (CellRef::new(row.number, col), self.value(row, col)))
    }
}
