//! The text of a formula's operands: constants, areas and a data table's inputs.

use xldiff_formula::{Area, CellRef, Corner, MAX_COLUMNS, MAX_ROWS, Shape};

use crate::xlsb::record::Record;

pub const COLUMN_IS_RELATIVE: u16 = 0x4000;
pub const ROW_IS_RELATIVE: u16 = 0x8000;

/// A `BErr`, or one of the errors that Excel has added since.
pub fn error(code: u8) -> Option<&'static str> {
    Some(match code {
        0x00 => "#NULL!",
        0x07 => "#DIV/0!",
        0x0F => "#VALUE!",
        0x17 => "#REF!",
        0x1D => "#NAME?",
        0x24 => "#NUM!",
        0x2A => "#N/A",
        0x2B => "#GETTING_DATA",
        _ => return None,
    })
}

pub fn boolean(value: u8) -> String {
    if value == 0 { "FALSE" } else { "TRUE" }.to_owned()
}

pub fn string(input: &mut Record) -> String {
    format!("\"{}\"", input.short_text().replace('"', "\"\""))
}

/// As Excel writes a number in a formula: 15 digits, and an exponent where it would take over 20 places.
pub fn number(value: f64) -> Option<String> {
    let scientific = format!("{value:.14e}");
    let (mantissa, exponent) = scientific.split_once('e')?;
    let plain = scientific.parse::<f64>().ok()?.to_string();
    if plain.trim_start_matches('-').len() <= 20 {
        return Some(plain);
    }
    let mantissa = mantissa.trim_end_matches('0').trim_end_matches('.');
    Some(format!("{mantissa}E{:+03}", exponent.parse::<i32>().ok()?))
}

/// A `PtgExtraArray`.
pub fn array(extra: &mut Record) -> Option<String> {
    let (rows, columns) = (extra.u32(), extra.u32().max(1));
    let mut text = String::from("{");
    for index in 0..u64::from(rows) * u64::from(columns) {
        if index > 0 {
            text.push(if index % u64::from(columns) == 0 {
                ';'
            } else {
                ','
            });
        }
        text += &match extra.u8() {
            0 => number(extra.f64())?,
            1 => string(extra),
            2 => boolean(extra.u8()),
            4 => error(extra.u32().to_le_bytes()[0])?.to_owned(),
            _ => return None,
        };
        extra.sound()?;
    }
    Some(text + "}")
}

/// Relative rows and columns count from `origin`, and wrap round the sheet's edges.
fn corner(row: u32, column: u16, origin: CellRef) -> Corner {
    let (row_fixed, col_fixed) = (
        column & ROW_IS_RELATIVE == 0,
        column & COLUMN_IS_RELATIVE == 0,
    );
    let row = row.wrapping_add(if row_fixed { 0 } else { origin.row });
    let col = u32::from(column) + if col_fixed { 0 } else { origin.col };
    Corner {
        at: CellRef::new(row % MAX_ROWS, col % MAX_COLUMNS),
        row_fixed,
        col_fixed,
    }
}

pub fn cell(input: &mut Record, origin: CellRef) -> String {
    let first = corner(input.u32(), input.u16(), origin);
    let (last, shape) = (first, Shape::Cell);
    Area::new(first, last, shape).to_string()
}

pub fn area(input: &mut Record, origin: CellRef) -> String {
    let rows = (input.u32(), input.u32());
    let first = corner(rows.0, input.u16(), origin);
    let last = corner(rows.1, input.u16(), origin);
    let shape = if first.at.col == 0 && last.at.col == MAX_COLUMNS - 1 {
        Shape::Rows
    } else if first.at.row == 0 && last.at.row == MAX_ROWS - 1 {
        Shape::Columns
    } else {
        Shape::Block
    };
    Area::new(first, last, shape).to_string()
}

/// The formula of a `BrtTable`, after its range.
pub fn data_table(record: &mut Record) -> String {
    let (inputs, flags) = ([record.cell(), record.cell()], record.u8());
    let [first, second] = [0, 1].map(|index| match flags >> (2 + index) & 1 {
        0 => inputs[index].to_string(),
        _ => "#REF!".to_owned(),
    });
    match flags & 3 {
        0 => format!("TABLE(,{first})"),
        1 => format!("TABLE({first},)"),
        _ => format!("TABLE({first},{second})"),
    }
}

/// Operands come in three classes (reference, value, array) that read alike.
pub fn class_free(token: u8) -> u8 {
    match token {
        0x40..=0x7F => token & 0x1F | 0x20,
        _ => token,
    }
}
