//! Places in a workbook, as people read them: addresses, labels and displayed values.

use std::collections::HashMap;
use std::fmt;
use std::sync::OnceLock;

use serde::Serialize;
use xldiff_formula::{CellRef, Prefix, Range};
use xldiff_graph::Place;
use xldiff_snapshot::{Formatter, Kind, Labels, Sheet, Snapshot, Value};

/// In characters. A cell can hold a page of text, and a report needs only its start.
const LONGEST_VALUE: usize = 200;

/// A range of a named sheet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Spot {
    pub sheet: String,
    pub range: Range,
}

impl Spot {
    pub fn new(snapshot: &Snapshot, sheet: usize, range: impl Into<Range>) -> Self {
        Self {
            sheet: snapshot.sheets[sheet].name.clone(),
            range: range.into(),
        }
    }
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", Prefix::sheet(&self.sheet), self.range)
    }
}

/// What each picture or data type in a cell shows. The cell itself stores `#VALUE!`, and is no error.
pub fn rich_values(sheet: &Sheet) -> HashMap<CellRef, &str> {
    let shown = sheet.objects_of(Kind::RichValue).filter_map(|object| {
        let text = object.fields.get("text").or(object.fields.get("type"));
        Some((object.ranges.first()?.first, text.unwrap_or_default()))
    });
    shown.collect()
}

/// Cells' labels and displayed values, worked out as they are asked for.
pub struct Captions<'a> {
    pub snapshot: &'a Snapshot,
    labels: Vec<OnceLock<Labels<'a>>>,
    formatter: OnceLock<Formatter>,
}

impl<'a> Captions<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self {
            snapshot,
            labels: snapshot.sheets.iter().map(|_| OnceLock::new()).collect(),
            formatter: OnceLock::new(),
        }
    }

    pub fn labels(&self, sheet: usize) -> &Labels<'a> {
        self.labels[sheet]
            .get_or_init(|| Labels::new(&self.snapshot.sheets[sheet], self.snapshot.calendar))
    }

    /// The labels that all cells of a range share: `Revenue · Q3`, `Revenue`, `Q3`.
    pub fn label(&self, sheet: usize, range: Range) -> Option<String> {
        let (labels, Range { first, last }) = (self.labels(sheet), range);
        let row = (first.row == last.row).then(|| labels.row(first));
        let column = (first.col == last.col).then(|| labels.column(first));
        [row, column]
            .into_iter()
            .flatten()
            .flatten()
            .reduce(|row, column| format!("{row} · {column}"))
    }

    pub fn number_format(&self, (sheet, at): Place) -> &'a str {
        &self
            .snapshot
            .format(self.snapshot.sheets[sheet].formats.at(at))
            .number
    }

    /// What a cell stores, as Excel displays it.
    pub fn value(&self, sheet: usize, at: CellRef) -> Option<String> {
        let cell = self.snapshot.sheets[sheet].cells.get(at)?;
        self.display((sheet, at), cell.value)
    }

    /// Any value, as Excel would display it in a cell. `None` for an empty one.
    pub fn display(&self, (sheet, at): Place, value: Value<&str>) -> Option<String> {
        let formatter = self.formatter.get_or_init(|| Formatter::new(self.snapshot));
        let text = formatter.display(value, self.snapshot.sheets[sheet].formats.at(at));
        (value != Value::Empty).then(|| text.chars().take(LONGEST_VALUE).collect())
    }

    /// Two values of one cell. Where its format would hide that they differ, they are given in full.
    pub fn display_pair(&self, place: Place, values: [Value<&str>; 2]) -> [Option<String>; 2] {
        let shown = values.map(|value| self.display(place, value));
        if shown[0] != shown[1] || values[0].plain() == values[1].plain() {
            return shown;
        }
        values.map(|value| match value {
            Value::Text(text) => Some(format!(
                "{:?}",
                text.chars().take(LONGEST_VALUE).collect::<String>()
            )),
            other => Some(other.plain().content(self.snapshot.calendar)),
        })
    }
}
