//! Places in a workbook, as people type and read them.

use std::collections::HashMap;
use std::fmt;
use std::sync::OnceLock;

use serde::Serialize;
use xldiff_formula::{CellRef, Prefix, Range};
use xldiff_snapshot::{Formatter, Kind, Labels, Sheet, Snapshot, Value, folded};

/// A range of a named sheet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Spot {
    pub sheet: String,
    pub range: Range,
}

impl Spot {
    pub(crate) fn new(snapshot: &Snapshot, sheet: usize, range: impl Into<Range>) -> Self {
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

#[derive(Debug, thiserror::Error)]
pub enum PlaceError {
    #[error("there is no sheet {name:?}; the workbook has {known}")]
    Sheet { name: String, known: String },
    #[error("{0:?} is neither a cell such as Sheet1!B2, nor a range, nor a name for one")]
    Address(String),
    #[error("say which sheet {0} is on, as in Sheet1!{0}")]
    NoSheet(String),
}

pub(crate) fn find_sheet(snapshot: &Snapshot, name: &str) -> Result<usize, PlaceError> {
    snapshot.find_sheet(name).ok_or_else(|| {
        let known: Vec<String> = snapshot
            .sheets
            .iter()
            .take(20)
            .map(|sheet| format!("{:?}", sheet.name))
            .collect();
        PlaceError::Sheet {
            name: name.to_owned(),
            known: known.join(", "),
        }
    })
}

/// Reads `Model!H101`, `'Q1 plan'!B2:B9` or a defined name. With one sheet, `H101` is enough.
pub fn locate(snapshot: &Snapshot, text: &str) -> Result<(usize, Range), PlaceError> {
    let text = text.trim().trim_start_matches('=');
    let named = snapshot
        .objects_of(Kind::Name)
        .find(|(_, name)| folded(&name.name) == folded(text));
    let target = named
        .and_then(|(_, name)| name.fields.get("refers to"))
        .unwrap_or(text);
    let (sheet, address) = target
        .rsplit_once('!')
        .map_or((None, target), |(sheet, rest)| (Some(sheet), rest));
    let range = address
        .trim()
        .parse()
        .map_err(|_| PlaceError::Address(text.to_owned()))?;
    match sheet {
        Some(sheet) => Ok((
            find_sheet(snapshot, &Prefix::parse(sheet.trim()).sheet)?,
            range,
        )),
        None if snapshot.sheets.len() == 1 => Ok((0, range)),
        None => Err(PlaceError::NoSheet(text.to_owned())),
    }
}

/// What each picture or data type in a cell shows. The cell itself stores `#VALUE!`, and is no error.
pub(crate) fn rich_values(sheet: &Sheet) -> HashMap<CellRef, &str> {
    let shown = sheet.objects_of(Kind::RichValue).filter_map(|object| {
        let text = object.fields.get("text").or(object.fields.get("type"));
        Some((object.ranges.first()?.first, text.unwrap_or_default()))
    });
    shown.collect()
}

/// Cells' labels and displayed values, worked out as they are asked for.
pub(crate) struct Captions<'a> {
    snapshot: &'a Snapshot,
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

    pub fn value(&self, sheet: usize, at: CellRef) -> Option<String> {
        let sheet = &self.snapshot.sheets[sheet];
        let value = sheet
            .cells
            .get(at)
            .map(|cell| cell.value)
            .filter(|value| *value != Value::Empty)?;
        let formatter = self.formatter.get_or_init(|| Formatter::new(self.snapshot));
        Some(
            formatter
                .display(value, sheet.formats.at(at))
                .chars()
                .take(200)
                .collect(),
        )
    }
}
