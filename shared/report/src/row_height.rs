//! How high a row of wrapped text must be. LibreOffice does not work that out when it opens a workbook.

use unicode_width::UnicodeWidthStr;

/// In points.
const LINE: f64 = 15.0;
const HIGHEST_ROW: f64 = 409.0;
/// Lines break between words, and some fonts are wider than Excel's.
const FILLED: f64 = 0.85;

/// In points. Each text comes with the width of its column, in characters.
pub fn row_height<'a>(cells: impl IntoIterator<Item = (&'a str, u16)>) -> f64 {
    let lines = |(text, width): (&str, u16)| {
        let wrapped = text
            .lines()
            .map(|line| line.width() as f64 / (FILLED * f64::from(width)));
        wrapped.map(|count| count.ceil().max(1.0)).sum::<f64>()
    };
    (LINE * cells.into_iter().map(lines).fold(1.0, f64::max)).min(HIGHEST_ROW)
}
