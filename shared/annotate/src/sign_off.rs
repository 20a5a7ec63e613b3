//! Reads back the sign-offs and comments that a person put into a report.

use std::collections::HashMap;

use xldiff_report::{Line, Worklist};
use xldiff_snapshot::{Row, Snapshot};

use crate::list::{COMMENT, SIGN_OFF, short};

pub struct SignOff {
    /// `Model!B7`
    pub place: String,
    /// This is the cell of the report that holds the sign-off.
    pub cell: String,
    pub word: String,
    pub comment: String,
    /// A line about the whole workbook, such as a key output, needs no sign-off.
    pub is_edit: bool,
}

/// These columns tell a line from the others. The effects are left out, since they depend on options.
const TELLING: [&str; 5] = ["Sheet", "Where", "Change", "Old", "New"];
const VERSION_MARK: &str = ", whose SHA-256 starts with ";
const ABOUT_WORKBOOK: &str = "workbook";

fn text(row: Row<'_>, col: u32, report: &Snapshot) -> String {
    let content = row.get(col).map(|cell| {
        cell.value.text().map_or_else(
            || cell.value.content(report.calendar).to_string(),
            String::from,
        )
    });
    plain(&content.unwrap_or_default())
}

/// Programs differ in how they save a line end.
fn plain(text: &str) -> String {
    text.replace('\r', "").trim().to_owned()
}

/// The lines of a report with hidden values would fit other versions too, so its title ends with this.
pub fn version_mark(sha256: &str) -> String {
    format!("{VERSION_MARK}{sha256:.12}")
}

/// Fails unless the report lists exactly the edits of `expected`, which lead to the version with this hash.
/// Its lines may have been sorted.
pub fn read_sign_offs(
    report: &Snapshot,
    expected: &Worklist,
    sha256: &str,
) -> Result<Vec<SignOff>, String> {
    let is_header = |row: &Row<'_>| row.cells().any(|it| it.value.text() == Some(SIGN_OFF));
    let list = report
        .sheets
        .iter()
        .find(|sheet| sheet.cells.rows().any(|row| is_header(&row)));
    let title = list.and_then(|it| {
        it.cells
            .rows()
            .next()?
            .cells()
            .find_map(|it| it.value.text())
    });
    if title.is_some_and(|it| it.contains(VERSION_MARK) && !it.contains(&version_mark(sha256))) {
        return Err("its title names another version, so it is a report of other files".to_owned());
    }
    let rows = list.map(|sheet| sheet.cells.rows().skip_while(|row| !is_header(row)));
    let found = rows.and_then(|mut rows| Some((rows.next()?, rows)));
    let (header, rows) = found.ok_or(format!(
        "it has no column {SIGN_OFF}, so it is no report of xldiff's"
    ))?;
    let column = |title: &str| {
        let cell = header.cells().find(|it| it.value.text() == Some(title));
        cell.map(|it| it.at.col)
            .ok_or(format!("its list has no column {title}"))
    };
    let telling: Vec<u32> = TELLING
        .iter()
        .map(|title| column(title))
        .collect::<Result<_, _>>()?;
    let (sign_off, comment) = (column(SIGN_OFF)?, column(COMMENT)?);

    let is_edit = |key: &[String]| !(key[0].is_empty() && key[1] == ABOUT_WORKBOOK);
    let mut missing: HashMap<Vec<String>, usize> = HashMap::new();
    for line in &expected.lines[expected.notices..] {
        *missing.entry(key_of(line, expected)).or_default() += 1;
    }
    let mut sign_offs = Vec::new();
    for row in rows {
        let key = Vec::from_iter(telling.iter().map(|&col| text(row, col, report)));
        if key.iter().all(String::is_empty) {
            continue;
        }
        let place = if key[0].is_empty() {
            key[1].clone()
        } else {
            format!("{}!{}", key[0], key[1])
        };
        let count = missing.get_mut(&key).filter(|count| **count > 0);
        if count.is_none() && is_edit(&key) {
            return Err(format!(
                "its line for {place} is not an edit of this version, so it is a report of other files"
            ));
        }
        let is_edit = count.map(|count| *count -= 1).is_some();
        let cell = row
            .get(sign_off)
            .map(|it| it.at.to_string())
            .unwrap_or_default();
        sign_offs.push(SignOff {
            place,
            cell,
            word: text(row, sign_off, report),
            comment: text(row, comment, report),
            is_edit,
        });
    }
    match missing.into_iter().filter(|it| it.1 > 0).min() {
        Some((key, _)) => Err(format!(
            "it has no line for the edit at {} {}, so it is a report of other files, or a line was deleted",
            key[0], key[1]
        )),
        None => Ok(sign_offs),
    }
}

fn key_of(line: &Line, list: &Worklist) -> Vec<String> {
    let titles = ["Sheet", "Where"]
        .into_iter()
        .chain(list.columns.iter().map(|it| it.0));
    let telling = titles
        .zip(line.cells())
        .filter(|(title, _)| TELLING.contains(title));
    telling.map(|(_, text)| plain(&short(text))).collect()
}
