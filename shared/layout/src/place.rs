//! Places in a workbook, as people read them: addresses, labels and displayed values.

use std::collections::HashMap;
use std::fmt;
use std::sync::OnceLock;

use crate::labels::Labels;
use serde::Serialize;
use xldiff_formula::{CellRef, Prefix, Range};
use xldiff_graph::Place;
use xldiff_snapshot::{Formatter, Kind, Number, Sheet, Snapshot, Value};

/// In characters. A cell can hold a page of text, and a report needs only its start.
const LONGEST_VALUE: usize = 200;

/// A number with no format is shown to so many significant digits.
const GENERAL_DIGITS: i32 = 7;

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
            .reduce(|row, column| {
                if row == column {
                    row
                } else {
                    format!("{row} · {column}")
                }
            })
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
        // An accounting format shows 0 as a dash, and General shows fifteen digits.
        let text = match value {
            Value::Number(number) if !text.contains(char::is_alphanumeric) => number.to_string(),
            Value::Number(number) if self.number_format((sheet, at)) == "General" => {
                to_digits(number.to_f64(), GENERAL_DIGITS)
            }
            _ => text,
        };
        (value != Value::Empty).then(|| text.chars().take(LONGEST_VALUE).collect())
    }

    /// Two values of one cell. Where its format would hide that they differ, they get the digits that it takes.
    pub fn display_pair(&self, place: Place, values: [Value<&str>; 2]) -> [Option<String>; 2] {
        let shown = values.map(|value| self.display(place, value));
        if shown[0] != shown[1] || values[0].plain() == values[1].plain() {
            return shown;
        }
        if let [Some(old), Some(new)] = values.map(|value| value.number()) {
            let is_percent = self.number_format(place).contains('%');
            return told_apart([old, new].map(|it| it.to_f64()), is_percent).map(Some);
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

/// Rounds to some significant digits, but keeps all the whole ones.
fn to_digits(number: f64, digits: i32) -> String {
    let decimals =
        (f64::from(digits - 1) - number.abs().log10().floor()).clamp(0.0, 300.0) as usize;
    let rounded = format!("{number:.decimals$}")
        .parse()
        .ok()
        .and_then(Number::from_f64);
    rounded.map_or_else(|| number.to_string(), |it| it.to_string())
}

/// Gives one digit more than it takes to tell two numbers apart.
fn told_apart(numbers: [f64; 2], is_percent: bool) -> [String; 2] {
    let (scale, sign) = if is_percent { (100.0, "%") } else { (1.0, "") };
    let spelled = |digits| numbers.map(|it| to_digits(it * scale, digits) + sign);
    let needed = (2..15).find(|&digits| matches!(spelled(digits), [old, new] if old != new));
    spelled(needed.map_or(15, |digits| digits + 1))
}
