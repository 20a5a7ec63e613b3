//! CSV, TSV and the like.

use std::collections::BTreeMap;

use csv::StringRecord;
use xldiff_package::ReadError;

use super::grid::{Grid, cell};

/// Of two that fit equally well the later wins, since it is the less likely to stand inside a value.
const SEPARATORS: [u8; 4] = *b"|,;\t";
/// The separator is chosen by so many records.
const SAMPLE_RECORDS: usize = 200;

fn records(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .delimiter(separator);
    builder.from_reader(text.as_bytes())
}

/// How many records it splits into the most usual number of fields.
fn fit(text: &str, separator: u8) -> usize {
    let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
    let sample = records(text, separator).into_records().take(SAMPLE_RECORDS);
    for record in sample.flatten().filter(|it| it.len() > 1) {
        *counts.entry(record.len()).or_default() += 1;
    }
    counts.into_values().max().unwrap_or(0)
}

/// The separator, and the text without the line `sep=;` by which a file may name it.
fn separator(text: &str) -> (u8, &str) {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', named] = first.trim_matches('"').as_bytes()
    {
        return (*named, rest);
    }
    let fits = SEPARATORS.map(|it| (it, fit(text, it)));
    let best = fits.into_iter().filter(|it| it.1 > 0).max_by_key(|it| it.1);
    (best.map_or(b',', |it| it.0), text)
}

pub fn read(text: &str) -> Result<Grid, ReadError> {
    let (separator, text) = separator(text);
    let mut grid = Grid::default();
    // Where the comma is decimal, Excel separates by semicolons.
    grid.assumes_decimal_point = separator == b',';
    let (mut reader, mut record) = (records(text, separator), StringRecord::new());
    let (mut row, mut start) = (0, 0);
    while reader
        .read_record(&mut record)
        .map_err(ReadError::damaged)?
    {
        let end = reader.position().byte() as usize;
        let written = text[start..end].trim_start_matches('\n');
        // The reader passes over empty lines, but each is a row.
        row += end - start - written.len();
        if end == text.len() && has_open_quote(written, &record) {
            let row = row + 1;
            return Err(ReadError::damaged(format_args!(
                "a quotation mark in row {row} is never closed; the file may be cut off"
            )));
        }
        for (col, field) in record.iter().enumerate().filter(|it| !it.1.is_empty()) {
            // Exports write `="007"` to keep Excel from taking a code for a number.
            let code = field
                .strip_prefix("=\"")
                .and_then(|it| it.strip_suffix('"'));
            match code.filter(|it| !it.contains('"')) {
                Some(code) => grid.add_text(cell(row, col)?, code),
                None => grid.add(cell(row, col)?, field),
            }
        }
        (row, start) = (row + 1, end);
    }
    Ok(grid)
}

/// Whether the last field begins with a quotation mark and runs to the end of the file.
fn has_open_quote(written: &str, record: &StringRecord) -> bool {
    let last = record.iter().next_back().unwrap_or_default();
    !last.is_empty()
        && written.ends_with(&format!("\"{}", last.replace('"', "\"\"")))
        && written.matches('"').count() % 2 == 1
}
