//! The records that binary parts are made of (MS-XLSB 2.1.4), and the structures that many share.

use std::io::Read;

use xldiff_formula::{CellRef, MAX_COLUMNS, MAX_ROWS, Range};
use xldiff_package::ReadError;
use xldiff_package::bytes::utf16;

use crate::limits::RECORD_BYTES;

const BUFFER: usize = 1 << 16;
/// Two bytes of type and four of size.
const LONGEST_HEADER: usize = 6;

/// A formula in reverse Polish order (`rgce`), and the operands too large for a token (`rgcb`).
#[derive(Debug, Clone, Copy, Default)]
pub struct Tokens<'a> {
    pub code: &'a [u8],
    pub extra: &'a [u8],
}

/// Streams the records of a part.
pub struct Records<R> {
    source: R,
    buffer: Vec<u8>,
    start: usize,
}

impl<R: Read> Records<R> {
    pub fn new(source: R) -> Self {
        Self {
            source,
            buffer: Vec::new(),
            start: 0,
        }
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<Record<'_>>, ReadError> {
        self.want(LONGEST_HEADER)?;
        if self.start == self.buffer.len() {
            return Ok(None);
        }
        let cut_off = || ReadError::damaged("its last record is cut off");
        let kind = self.seven_bit_number(2).ok_or_else(cut_off)? as u16;
        let size = self.seven_bit_number(4).ok_or_else(cut_off)?;
        self.want(size)?;
        let content = self.buffer[self.start..].get(..size).ok_or_else(cut_off)?;
        self.start += size;
        Ok(Some(Record::new(kind, content)))
    }

    #[inline]
    fn seven_bit_number(&mut self, longest: usize) -> Option<usize> {
        let mut number = 0;
        for index in 0..longest {
            let byte = *self.buffer.get(self.start)?;
            self.start += 1;
            number |= usize::from(byte & 0x7F) << (7 * index);
            if byte < 0x80 {
                break;
            }
        }
        Some(number)
    }

    #[inline]
    fn want(&mut self, count: usize) -> Result<(), ReadError> {
        if self.buffer.len() - self.start >= count {
            return Ok(());
        }
        self.refill(count)
    }

    #[cold]
    fn refill(&mut self, count: usize) -> Result<(), ReadError> {
        RECORD_BYTES.check(count as u64)?;
        self.buffer.drain(..self.start);
        self.start = 0;
        let mut more = self.source.by_ref().take(count.max(BUFFER) as u64);
        more.read_to_end(&mut self.buffer)?;
        Ok(())
    }
}

/// One record's fields, read in order. Past its end they read as zero, and [`Record::sound`] fails.
#[derive(Debug, Clone)]
pub struct Record<'a> {
    pub kind: u16,
    rest: &'a [u8],
    sound: bool,
}

impl<'a> Record<'a> {
    pub fn new(kind: u16, content: &'a [u8]) -> Self {
        Self {
            kind,
            rest: content,
            sound: true,
        }
    }

    /// Whether every field read so far was really there.
    pub fn sound(&self) -> Option<()> {
        self.sound.then_some(())
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    #[inline]
    pub fn take(&mut self, count: usize) -> &'a [u8] {
        let split = self.rest.split_at_checked(count);
        self.sound &= split.is_some();
        let (taken, rest) = split.unwrap_or_default();
        self.rest = rest;
        taken
    }

    #[inline]
    pub fn skip(&mut self, count: usize) -> &mut Self {
        self.take(count);
        self
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        self.take(N).try_into().unwrap_or([0; N])
    }

    #[inline]
    pub fn u8(&mut self) -> u8 {
        u8::from_le_bytes(self.array())
    }

    #[inline]
    pub fn u16(&mut self) -> u16 {
        u16::from_le_bytes(self.array())
    }

    #[inline]
    pub fn u32(&mut self) -> u32 {
        u32::from_le_bytes(self.array())
    }

    #[inline]
    pub fn i32(&mut self) -> i32 {
        i32::from_le_bytes(self.array())
    }

    #[inline]
    pub fn f64(&mut self) -> f64 {
        f64::from_le_bytes(self.array())
    }

    /// An `RkNumber`: an integer or the top of a double, perhaps in hundredths.
    #[inline]
    pub fn packed_number(&mut self) -> f64 {
        let packed = self.i32();
        let number = match packed & 2 {
            0 => f64::from_bits(u64::from(packed as u32 & !3) << 32),
            _ => f64::from(packed >> 2),
        };
        if packed & 1 == 0 {
            number
        } else {
            number / 100.0
        }
    }

    /// An index, where -1 means none.
    pub fn index(&mut self) -> Option<u32> {
        u32::try_from(self.i32()).ok()
    }

    pub fn utf16(&mut self, units: usize) -> String {
        utf16(self.take(units.saturating_mul(2)))
    }

    /// An `XLNullableWideString`.
    pub fn optional_text(&mut self) -> Option<String> {
        let units = self.u32();
        (units != u32::MAX).then(|| self.utf16(units as usize))
    }

    /// An `XLWideString`.
    pub fn text(&mut self) -> String {
        self.optional_text().unwrap_or_default()
    }

    /// An `XLWideString`, into a buffer that the caller uses again.
    #[inline]
    pub fn text_into(&mut self, text: &mut String) {
        let size = self.u32() as usize;
        let units = self.take(size.saturating_mul(2)).as_chunks().0.iter();
        let characters = char::decode_utf16(units.copied().map(u16::from_le_bytes));
        text.clear();
        text.extend(characters.map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER)));
    }

    /// Text that is only there if this bit of `flags` is set.
    pub fn text_if(&mut self, flags: impl Into<u32>, bit: u32) -> Option<String> {
        (flags.into() >> bit & 1 != 0).then(|| self.text())
    }

    /// Text with a 16-bit length.
    pub fn short_text(&mut self) -> String {
        let units = self.u16();
        self.utf16(units.into())
    }

    /// Items that follow their 32-bit count. Each must read at least a byte.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.index().unwrap_or(0))
            .map_while(|_| Some(item(self)).filter(|_| self.sound))
            .collect()
    }

    pub fn cell(&mut self) -> CellRef {
        let (row, column) = (self.u32(), self.u32());
        CellRef::new(row.min(MAX_ROWS - 1), column.min(MAX_COLUMNS - 1))
    }

    /// An `RfX`.
    pub fn range(&mut self) -> Range {
        let rows = [self.u32(), self.u32()].map(|row| row.min(MAX_ROWS - 1));
        let columns = [self.u32(), self.u32()].map(|column| column.min(MAX_COLUMNS - 1));
        Range::new(
            CellRef::new(rows[0], columns[0]),
            CellRef::new(rows[1], columns[1]),
        )
    }

    /// An `SqRfX`.
    pub fn ranges(&mut self) -> Vec<Range> {
        self.list(Self::range)
    }

    #[inline]
    pub fn tokens(&mut self) -> Tokens<'a> {
        let size = self.u32();
        let code = self.take(size as usize);
        let size = self.u32();
        Tokens {
            code,
            extra: self.take(size as usize),
        }
    }

    /// The ranges and formulas of an `FRTHeader`, with which the records of Excel 2010 and later begin.
    pub fn future_header(&mut self) -> (Vec<Range>, Vec<Tokens<'a>>) {
        let flags = self.u32();
        let (mut ranges, mut formulas) = (Vec::new(), Vec::new());
        if flags & 1 != 0 {
            ranges = self.list(|record| record.skip(4).range());
        }
        if flags & 2 != 0 {
            ranges.extend(self.list(|record| record.skip(4).ranges()).concat());
        }
        if flags & 4 != 0 {
            formulas = self.list(|record| {
                let sizes = (record.skip(4).u32(), record.u32());
                Tokens {
                    code: record.take(sizes.0 as usize),
                    extra: record.take(sizes.1 as usize),
                }
            });
        }
        (ranges, formulas)
    }
}
