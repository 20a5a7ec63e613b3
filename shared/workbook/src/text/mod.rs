//! Tables that are saved as text, read as a workbook of one sheet.
//!
//! `delimited` and `html` find the cells, and `grid` collects them.

mod delimited;
mod grid;
mod html;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use xldiff_package::ReadError;
use xldiff_snapshot::Snapshot;

use grid::Grid;

pub fn from_delimited(bytes: &[u8]) -> Result<Snapshot, ReadError> {
    read(bytes, delimited::read)
}

pub fn from_html(bytes: &[u8]) -> Result<Snapshot, ReadError> {
    read(bytes, html::read)
}

fn read(
    bytes: &[u8],
    find_cells: fn(&str) -> Result<Grid, ReadError>,
) -> Result<Snapshot, ReadError> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, encoding, is_damaged) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    if is_damaged {
        let encoding = encoding.name();
        return Err(ReadError::damaged(format_args!(
            "some of its text is not valid {encoding}"
        )));
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut snapshot = find_cells(text.trim_end_matches('\x1a'))?.finish();
    if !encoding.name().starts_with("UTF") {
        snapshot.warnings.push(format!(
            "the file is not in Unicode, so it was read as {}; if letters look wrong, save it as UTF-8",
            encoding.name()
        ));
    }
    Ok(snapshot)
}
