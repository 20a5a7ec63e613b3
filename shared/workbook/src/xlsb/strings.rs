//! The shared strings, and the text in several fonts that they and cells can hold.

use std::io::Read;

use xldiff_package::ReadError;

use super::record::{Record, Records};
use crate::cells::{Marks, RawStrings, RunFont, STRING_LENGTH};

const ITEM: u16 = 19;

pub fn strings(content: impl Read) -> Result<RawStrings, ReadError> {
    let (mut records, mut strings) = (Records::new(content), RawStrings::default());
    let mut text = String::new();
    while let Some(mut record) = records.next()? {
        if record.kind == ITEM {
            let marks = rich_text(&mut record, &mut text);
            let cut_off = || ReadError::damaged("a shared string is cut off");
            record.sound().ok_or_else(cut_off)?;
            STRING_LENGTH.check(text.len() as u64)?;
            strings.push(&text, marks);
        }
    }
    Ok(strings)
}

/// A `RichStr`. Each run gives its font and where it starts, counted in UTF-16.
#[inline]
pub fn rich_text(record: &mut Record, text: &mut String) -> Marks {
    let (has_runs, mut marks) = (record.u8() & 1 != 0, Marks::default());
    record.text_into(text);
    if !has_runs {
        return marks;
    }
    let runs = record.list(|run| (run.u16(), RunFont::Listed(run.u16().into())));
    let (mut runs, mut font, mut offset) = (runs.into_iter().peekable(), None, 0);
    let mut start = 0;
    for (at, character) in text.char_indices() {
        while let Some((_, next)) = runs.next_if(|&(first, _)| usize::from(first) <= offset) {
            marks.push(&text[start..at], font);
            (start, font) = (at, Some(next));
        }
        offset += character.len_utf16();
    }
    marks.push(&text[start..], font);
    marks
}
