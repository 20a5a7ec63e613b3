//! A table's rows as CSV. It repeats the cell files for other programs, and is never parsed.

use xldiff_formula::{Axis, Range};

use super::file::{Content, File};
use crate::{Calendar, Cells, Value};

const ROWS_A_PIECE: usize = 1024;

pub(super) fn file<'a>(stem: &str, cells: &'a Cells, range: Range, calendar: Calendar) -> File<'a> {
    let rows = move || cells.rows_between(range.first.row, range.last.row);
    let numbers: Vec<u32> = rows().step_by(ROWS_A_PIECE).map(|row| row.number).collect();
    let count = numbers.len();
    let render = move |piece: usize, out: &mut String| {
        let mut csv = csv::Writer::from_writer(Vec::new());
        let mut record = vec![String::new(); range.extent(Axis::Column) as usize];
        for row in cells
            .rows_between(numbers[piece], range.last.row)
            .take(ROWS_A_PIECE)
        {
            record.iter_mut().for_each(String::clear);
            for cell in row.between(range.first.col, range.last.col).cells() {
                let field = &mut record[(cell.at.col - range.first.col) as usize];
                if let Value::Text(text) | Value::Error(text) = cell.value
                    && text
                        .trim_start_matches(' ')
                        .starts_with(['=', '+', '-', '@', '\t', '\n'])
                {
                    // A spreadsheet that opens the file would run this text as a formula.
                    field.push('\'');
                }
                cell.value.write(calendar, field);
            }
            if record.iter().any(|field| !field.is_empty()) {
                csv.write_record(&record)
                    .expect("a vector takes every write");
            }
        }
        out.push_str(&String::from_utf8_lossy(
            &csv.into_inner().unwrap_or_default(),
        ));
    };
    File::new(
        format!("{stem}.rows.csv"),
        Content::Pieces(count, Box::new(render)),
    )
}
