//! The list of sheets, and each sheet's own properties, rows and columns.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xldiff_formula::{Axis, Range, column_name};

use super::file::File;
use super::loader::Loader;
use super::{cells, lines, rich_text};
use crate::{LineState, Number, ParseError, Sheet, SheetKind, Snapshot, Visibility, escape_name};

const STRUCTURE: &str = "workbook/structure.txt";

#[derive(Serialize, Deserialize)]
struct Metadata {
    #[serde(rename = "sheetId")]
    sheet_id: u32,
    kind: SheetKind,
    visible: bool,
    state: Visibility,
    tab_color: Option<String>,
    protection: Option<String>,
}

/// `01.Inputs`
pub(super) fn stem(index: usize, name: &str) -> String {
    format!("{:02}.{}", index + 1, escape_name(name))
}

fn paths(stem: &str) -> (String, String) {
    (
        format!("sheets/{stem}.metadata.json"),
        format!("sheets/{stem}.rows_columns.txt"),
    )
}

pub(super) fn write(snapshot: &Snapshot, files: &mut Vec<File<'_>>) {
    let mut structure = String::new();
    for (index, sheet) in snapshot.sheets.iter().enumerate() {
        let (name, state) = (lines::escaped(&sheet.name), sheet.visibility.name());
        structure += &format!("{}\t{name}\tsheetId={}\t{state}", index + 1, sheet.id);
        if let Some(color) = &sheet.tab_color {
            structure += &format!("\ttab_color={}", lines::escaped(color));
        }
        structure.push('\n');

        let metadata = Metadata {
            sheet_id: sheet.id,
            kind: sheet.kind,
            visible: sheet.visibility == Visibility::Visible,
            state: sheet.visibility,
            tab_color: sheet.tab_color.clone(),
            protection: sheet.protection.clone(),
        };
        let json = serde_json::to_string_pretty(&metadata).expect("plain fields serialise");
        let (metadata_path, lines_path) = paths(&stem(index, &sheet.name));
        files.push(File::text(metadata_path, json + "\n"));

        let columns = sheet
            .columns
            .iter()
            .map(|state| state_line(Axis::Column, state));
        let rows = sheet.rows.iter().map(|state| state_line(Axis::Row, state));
        let text: String = columns.chain(rows).collect();
        if !text.is_empty() {
            files.push(File::text(lines_path, text));
        }
    }
    files.push(File::text(STRUCTURE, structure));
}

fn state_line(axis: Axis, state: &LineState) -> String {
    let (mut line, size) = match axis {
        Axis::Row => (format!("{}:{}", state.first + 1, state.last + 1), "height"),
        Axis::Column => (
            format!("{}:{}", column_name(state.first), column_name(state.last)),
            "width",
        ),
    };
    line.extend(state.hidden.then_some("\thidden"));
    line.extend((state.level > 0).then(|| format!("\tlevel={}", state.level)));
    line.extend(state.size.map(|number| format!("\t{size}={number}")));
    line + "\n"
}

fn parse_state(line: &str) -> Option<(Axis, LineState)> {
    let mut columns = line.split('\t');
    let place = columns.next()?;
    let is_rows = place.starts_with(|c: char| c.is_ascii_digit());
    let axis = if is_rows { Axis::Row } else { Axis::Column };
    let (first, last) = place.parse::<Range>().ok()?.span(axis);
    let mut state = LineState {
        first,
        last,
        ..LineState::default()
    };
    for column in columns {
        match column.split_once('=').unwrap_or((column, "")) {
            ("hidden", "") => state.hidden = true,
            ("level", level) => state.level = level.parse().ok()?,
            ("height" | "width", size) => state.size = Some(Number::parse(size.as_bytes())?),
            _ => return None,
        }
    }
    Some((axis, state))
}

/// The sheets with their cells, but without formats and objects.
pub(super) fn parse(loader: &Loader<'_>) -> Result<Vec<Sheet>, ParseError> {
    let mut names = Vec::new();
    lines::each(STRUCTURE, &loader.required(STRUCTURE)?, |line| {
        line.split('\t')
            .nth(1)
            .map(|name| names.push(lines::unescape(name).into_owned()))
    })?;
    let sheets = names.into_par_iter().enumerate();
    let sheets: Vec<_> = sheets
        .map(|(index, name)| parse_sheet(loader, index, name))
        .collect();
    sheets.into_iter().collect()
}

fn parse_sheet(loader: &Loader<'_>, index: usize, name: String) -> Result<Sheet, ParseError> {
    let stem = stem(index, &name);
    let (metadata_path, lines_path) = paths(&stem);
    let metadata: Metadata = serde_json::from_str(&loader.required(&metadata_path)?)
        .map_err(|error| ParseError::damaged(&metadata_path, error))?;
    let (mut rows, mut columns) = (Vec::new(), Vec::new());
    lines::each(&lines_path, &loader.optional(&lines_path)?, |line| {
        parse_state(line).map(|(axis, state)| match axis {
            Axis::Row => rows.push(state),
            Axis::Column => columns.push(state),
        })
    })?;
    Ok(Sheet {
        name,
        id: metadata.sheet_id,
        kind: metadata.kind,
        visibility: metadata.state,
        tab_color: metadata.tab_color,
        protection: metadata.protection,
        cells: cells::parse(loader, &stem)?,
        rich_text: rich_text::parse(loader, &stem)?,
        rows: LineState::tidy(rows),
        columns: LineState::tidy(columns),
        ..Sheet::default()
    })
}
