//! Some rows of a workbook, each as a few stretches of cells, so that a filled formula stands once.

use serde::Serialize;
use serde_json::{Value as Json, json};
use xldiff_formula::{CellRef, Range};
use xldiff_layout::{Captions, PlaceError, find_sheet, locate};
use xldiff_snapshot::{Cell, Kind, Snapshot, Value};

/// A longer stretch is cut in two, so that a row of any width fits on pages.
const MOST_CELLS: usize = 40;

#[derive(Debug, Serialize)]
pub struct Stretch {
    pub sheet: String,
    pub range: Range,
    pub label: Option<String>,
    /// There is one for each cell, or none if no cell has a header.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<Option<String>>,
    /// This is the first cell's formula. The others have it filled.
    pub formula: Option<String>,
    /// The row above has the same formula, filled down.
    #[serde(skip)]
    pub is_filled_down: bool,
    /// The cells show further results of an array formula, and were not typed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_in_array: bool,
    pub values: Vec<Json>,
    /// Each value is spelled in full, since a number format may round it, scale it or hide its sign.
    #[serde(skip)]
    pub shown: Vec<String>,
}

/// A place is what [`locate`] takes, or the name of a table or a sheet. With none, all sheets are meant.
pub fn excerpt_ranges(
    snapshot: &Snapshot,
    places: &[String],
) -> Result<Vec<(usize, Range)>, PlaceError> {
    let table = |name: &str| {
        let (sheet, table) = snapshot
            .objects_of(Kind::Table)
            .find(|(_, it)| it.name.eq_ignore_ascii_case(name))?;
        sheet.zip(table.as_table().range)
    };
    let sheet = |name: &str| {
        find_sheet(snapshot, name.trim_end_matches('!').trim_matches('\''))
            .ok()
            .map(|it| (it, Range::SHEET))
    };
    match places {
        [] => Ok((0..snapshot.sheets.len())
            .map(|it| (it, Range::SHEET))
            .collect()),
        _ => places
            .iter()
            .map(|it| {
                table(it)
                    .or_else(|| sheet(it))
                    .map_or_else(|| locate(snapshot, it), Ok)
            })
            .collect(),
    }
}

/// With `search`, only the rows in which a value or a formula holds that text.
pub fn stretches<'a>(
    captions: &'a Captions<'a>,
    ranges: Vec<(usize, Range)>,
    search: Option<&str>,
) -> impl Iterator<Item = Stretch> + use<'a> {
    let (snapshot, search) = (captions.snapshot, search.map(str::to_lowercase));
    let rows = ranges.into_iter().flat_map(move |(sheet, range)| {
        let rows = snapshot.sheets[sheet]
            .cells
            .rows_between(range.first.row, range.last.row);
        rows.map(move |row| (sheet, row.between(range.first.col, range.last.col)))
    });
    let found = rows.filter(move |&(sheet, row)| {
        let texts = |cell: Cell<'_>| {
            [
                snapshot.sheets[sheet]
                    .cells
                    .content(&cell, snapshot.calendar),
                cell.value.content(snapshot.calendar),
            ]
        };
        search.as_ref().is_none_or(|search| {
            row.cells()
                .flat_map(texts)
                .any(|it| it.to_lowercase().contains(search))
        })
    });
    found.flat_map(move |(sheet, row)| {
        let cells = Vec::from_iter(row.cells());
        let alike = cells.chunk_by(|a, b| {
            a.formula == b.formula && a.is_filled == b.is_filled && a.at.col + 1 == b.at.col
        });
        Vec::from_iter(
            alike
                .flat_map(|it| it.chunks(MOST_CELLS))
                .map(|it| stretch(captions, sheet, it)),
        )
    })
}

fn stretch(captions: &Captions<'_>, index: usize, cells: &[Cell<'_>]) -> Stretch {
    let (snapshot, first, last) = (captions.snapshot, cells[0], cells[cells.len() - 1]);
    let (sheet, labels) = (&snapshot.sheets[index], captions.labels(index));
    let headers = Vec::from_iter(cells.iter().map(|it| labels.column(it.at)));
    let has_it_above = |at: CellRef| {
        at.offset(-1, 0)
            .and_then(|it| sheet.cells.get(it))
            .is_some_and(|it| it.formula == first.formula)
    };
    let shown = |cell: &Cell<'_>| match cell.value {
        Value::Text(text) => json!(text).to_string(),
        Value::Empty => "(no result)".to_owned(),
        value => value.content(snapshot.calendar),
    };
    let value = |cell: &Cell<'_>| match cell.value {
        Value::Empty => Json::Null,
        Value::Number(number) => json!(number.to_f64()),
        Value::Boolean(truth) => json!(truth),
        other => json!(other.content(snapshot.calendar)),
    };
    Stretch {
        sheet: sheet.name.clone(),
        range: Range::new(first.at, last.at),
        label: labels.row(last.at),
        headers: if headers.iter().any(Option::is_some) {
            headers
        } else {
            Vec::new()
        },
        formula: first
            .formula
            .map(|id| sheet.cells.formula(id).text(first.at)),
        is_filled_down: first.formula.is_some() && cells.iter().all(|it| has_it_above(it.at)),
        is_in_array: first.is_filled,
        values: cells.iter().map(value).collect(),
        shown: cells.iter().map(shown).collect(),
    }
}
