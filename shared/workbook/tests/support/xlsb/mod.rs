//! Writes binary workbooks (MS-XLSB), record by record.

mod sample;

#[allow(unused_imports)]
pub use sample::{furnished, styles, varied_cells};

use super::{Parts, utf16};

pub const WORKBOOK: &str = "xl/workbook.bin";
pub const SHEET: &str = "xl/worksheets/sheet1.bin";
pub const NONE: u32 = u32::MAX;

/// A field of a record, or a token of a formula.
pub trait Field {
    fn bytes(&self) -> Vec<u8>;
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Field for $number {
            fn bytes(&self) -> Vec<u8> {
                self.to_le_bytes().to_vec()
            }
        }
    )*};
}
numbers!(u8, u16, u32, i32, f64);

impl Field for &str {
    fn bytes(&self) -> Vec<u8> {
        join(&[&(self.encode_utf16().count() as u32), &utf16(self)])
    }
}

impl Field for Vec<u8> {
    fn bytes(&self) -> Vec<u8> {
        self.clone()
    }
}

pub fn join(fields: &[&dyn Field]) -> Vec<u8> {
    fields.iter().flat_map(|field| field.bytes()).collect()
}

pub fn zeros(count: usize) -> Vec<u8> {
    vec![0; count]
}

pub fn record(kind: u16, fields: &[&dyn Field]) -> Vec<u8> {
    let (content, mut bytes) = (join(fields), Vec::new());
    for mut number in [usize::from(kind), content.len()] {
        while number >= 0x80 {
            bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        bytes.push(number as u8);
    }
    [bytes, content].concat()
}

/// Records that have no fields.
pub fn marks(kinds: &[u16]) -> Vec<u8> {
    kinds.iter().flat_map(|&kind| record(kind, &[])).collect()
}

pub fn range(address: &str) -> Vec<u8> {
    let range: xldiff_formula::Range = address.parse().unwrap();
    join(&[
        &range.first.row,
        &range.last.row,
        &range.first.col,
        &range.last.col,
    ])
}

/// Tokens with their size, and the operands that follow them.
pub fn formula(tokens: &[Vec<u8>], extra: &[u8]) -> Vec<u8> {
    let code = tokens.concat();
    join(&[
        &(code.len() as u32),
        &code,
        &(extra.len() as u32),
        &extra.to_vec(),
    ])
}

pub mod token {
    use super::{join, utf16};

    pub const RELATIVE: u16 = 0xC000;

    pub fn bare(token: u8) -> Vec<u8> {
        vec![token]
    }

    pub fn int(number: u16) -> Vec<u8> {
        join(&[&0x1Eu8, &number])
    }

    pub fn string(text: &str) -> Vec<u8> {
        join(&[&0x17u8, &(text.len() as u16), &utf16(text)])
    }

    pub fn cell(row: u32, column: u16) -> Vec<u8> {
        join(&[&0x44u8, &row, &(column | RELATIVE)])
    }

    /// In a shared formula or a rule, so many rows and columns from the cell that it is used in.
    pub fn offset(rows: i32, columns: i16) -> Vec<u8> {
        join(&[&0x4Cu8, &rows, &(columns as u16 | RELATIVE)])
    }

    pub fn area(rows: (u32, u32), columns: (u16, u16)) -> Vec<u8> {
        join(&[&0x25u8, &rows.0, &rows.1, &columns.0, &columns.1])
    }

    pub fn name(number: u32) -> Vec<u8> {
        join(&[&0x23u8, &number])
    }

    pub fn call(function: u16, arguments: u8) -> Vec<u8> {
        join(&[&0x42u8, &arguments, &function])
    }
}

pub fn row(row: u32) -> Vec<u8> {
    record(0, &[&row, &0u32, &300u16, &zeros(7)])
}

pub fn number(column: u32, value: f64) -> Vec<u8> {
    record(5, &[&column, &0u32, &value])
}

pub fn calculated(column: u32, result: f64, formula: Vec<u8>) -> Vec<u8> {
    record(9, &[&column, &0u32, &result, &0u16, &formula])
}

/// A cell that points at the shared or array formula which came with the cell `anchor`.
pub fn pointing(column: u32, result: f64, anchor: (u32, u32)) -> Vec<u8> {
    calculated(
        column,
        result,
        formula(&[join(&[&1u8, &anchor.0])], &anchor.1.to_le_bytes()),
    )
}

pub fn defined_name(flags: u32, name: &str, tokens: &[Vec<u8>]) -> Vec<u8> {
    record(
        39,
        &[&flags, &0u8, &NONE, &name, &formula(tokens, &[]), &NONE],
    )
}

pub fn strings<'a>(texts: impl ExactSizeIterator<Item = &'a str>) -> Vec<u8> {
    let count = texts.len() as u32;
    let items = texts.flat_map(|text| record(19, &[&0u8, &text])).collect();
    [record(159, &[&count, &count]), items, record(160, &[])].concat()
}

pub fn sheet(cells: &[Vec<u8>], rest: &[Vec<u8>]) -> Vec<u8> {
    [
        marks(&[129, 145]),
        cells.concat(),
        marks(&[146]),
        rest.concat(),
        marks(&[130]),
    ]
    .concat()
}

/// A workbook of the sheets `Data` and `Q1 plan`. `records` follow its list of sheets.
pub fn workbook(first_sheet: Vec<u8>, records: &[Vec<u8>]) -> Parts {
    let entry = |id: u32, name: &str| record(156, &[&0u32, &id, &format!("s{id}").as_str(), &name]);
    let sheets = [
        marks(&[143]),
        entry(1, "Data"),
        entry(2, "Q1 plan"),
        marks(&[144]),
    ]
    .concat();
    let types = r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension="bin" ContentType="application/vnd.ms-excel.sheet.binary.macroEnabled.main"/><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/></Types>"#;
    Parts::default()
        .with("[Content_Types].xml", types)
        .link("", "officeDocument", WORKBOOK)
        .with(
            WORKBOOK,
            [marks(&[131]), sheets, records.concat(), marks(&[132])].concat(),
        )
        .link_as(WORKBOOK, "s1", "worksheet", "worksheets/sheet1.bin")
        .link_as(WORKBOOK, "s2", "worksheet", "worksheets/sheet2.bin")
        .with(SHEET, first_sheet)
        .with("xl/worksheets/sheet2.bin", sheet(&[], &[]))
}
