//! Tells from their tokens that formulas are copies of one another, which is quicker than decoding them.

use xldiff_formula::{CellRef, MAX_COLUMNS, MAX_ROWS};

use super::operand::{COLUMN_IS_RELATIVE, ROW_IS_RELATIVE, class_free};
use crate::xlsb::record::{Record, Tokens};

impl Tokens<'_> {
    /// Writes a key that is equal for a cell's formula and its copies in other cells, so that a filled
    /// column is decoded once.
    pub fn relative_key(self, host: CellRef, key: &mut Vec<u8>) -> Option<()> {
        key.clear();
        key.extend_from_slice(self.code);
        let mut at = 0;
        while let Some(&token) = key.get(at) {
            at += 1;
            let count = |from| Some(usize::from(Record::new(0, key.get(from..from + 2)?).u16()));
            let (size, corners) = match class_free(token) {
                0x03..=0x16 => (0, 0),
                0x17 => (2 + 2 * count(at)?, 0),
                0x18 if key.get(at) == Some(&0x19) => (13, 0),
                0x19 if key.get(at) == Some(&0x04) => (5 + 2 * count(at + 1)?, 0),
                0x1C | 0x1D => (1, 0),
                0x1E | 0x21 | 0x29 => (2, 0),
                0x19 | 0x22 => (3, 0),
                0x23 => (4, 0),
                0x26..=0x28 | 0x2A | 0x39 => (6, 0),
                0x1F | 0x3C => (8, 0),
                0x2B => (12, 0),
                0x20 | 0x3D => (14, 0),
                0x24 => (6, 1),
                0x25 => (12, 2),
                0x3A => (8, 1),
                0x3B => (14, 2),
                _ => return None,
            };
            at += size;
            make_relative(key.get_mut(at - 6 * corners..at)?, corners, host)?;
        }
        key.extend_from_slice(self.extra);
        key.extend_from_slice(&self.code.len().to_le_bytes());
        Some(())
    }
}

/// Gives up on a relative area that spans the sheet, which reads as `A:A` only in this one cell.
fn make_relative(area: &mut [u8], corners: usize, host: CellRef) -> Option<()> {
    let (rows, columns) = area.split_at_mut(4 * corners);
    let (rows, columns) = (rows.as_chunks_mut::<4>().0, columns.as_chunks_mut::<2>().0);
    for (row, column) in rows.iter_mut().zip(columns) {
        let (number, flags) = (u32::from_le_bytes(*row), u16::from_le_bytes(*column));
        if flags & ROW_IS_RELATIVE != 0 {
            (number < MAX_ROWS - 1).then_some(())?;
            *row = number.wrapping_sub(host.row).to_le_bytes();
        }
        if flags & COLUMN_IS_RELATIVE != 0 {
            let mask = (MAX_COLUMNS - 1) as u16;
            (flags & mask < mask).then_some(())?;
            *column = (flags & !mask | flags.wrapping_sub(host.col as u16) & mask).to_le_bytes();
        }
    }
    Some(())
}
