//! Reads a sheet's part one row at a time.

use std::io::{Cursor, Read};
use std::sync::LazyLock;

use crate::xml::to_text;
use crate::{Package, ReadError};
use memchr::memmem::Finder;

use super::Result;
use crate::xml::Element;
use crate::xml::scan::{Raw, element_end, elements, next_tag};

pub(super) const CHUNK: usize = 256 << 10;

pub struct RowReader<'a> {
    content: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// What comes before this in the buffer has been dealt with.
    done: usize,
    /// The part up to and with the start tag of `sheetData`.
    head: Vec<u8>,
    /// The start of the end tag of `sheetData`, while there may be more rows.
    closer: Option<Vec<u8>>,
    next_row: u32,
}

/// A `<row>` with all that is in it.
pub struct StoredRow {
    pub number: u32,
    /// If not, it follows the row before it.
    pub has_number: bool,
    pub xml: String,
}

/// How an address starts, in a row that [is plain](StoredRow::is_plain).
static ADDRESS: LazyLock<Finder> = LazyLock::new(|| Finder::new(" r=\""));
/// The ends of the names of the elements that hold text, and the marks of unusual spellings.
static NOT_PLAIN: LazyLock<[Finder; 6]> =
    LazyLock::new(|| ["<f", ":f", "is>", "\"str\"", "'", "\n"].map(Finder::new));

impl StoredRow {
    /// Whether it has no formula and no text of its own, so that ` r="` always starts an address.
    pub fn is_plain(&self) -> bool {
        NOT_PLAIN
            .iter()
            .all(|it| it.find(self.xml.as_bytes()).is_none())
    }

    /// Appends it as the row `number`. Only a plain row can take another.
    pub fn push_as(&self, number: u32, out: &mut String) {
        let (bytes, mut done) = (self.xml.as_bytes(), 0);
        let mut digits = itoa::Buffer::new();
        let digits = digits.format(number + 1);
        for start in ADDRESS
            .find_iter(bytes)
            .take_while(|_| number != self.number)
        {
            let start = start + ADDRESS.needle().len();
            let letters = bytes[start..]
                .iter()
                .take_while(|it| it.is_ascii_alphabetic());
            let start = start + letters.count();
            out.push_str(&self.xml[done..start]);
            out.push_str(digits);
            done = start
                + bytes[start..]
                    .iter()
                    .take_while(|it| it.is_ascii_digit())
                    .count();
        }
        out.push_str(&self.xml[done..]);
    }

    pub fn raw(&self) -> Raw<'_> {
        elements(&self.xml).next().unwrap_or_default()
    }
}

impl<'a> RowReader<'a> {
    pub fn new(package: &Package<'a>, part: &str) -> Result<Self> {
        let mut this = Self {
            content: Box::new(package.open(part)?),
            buffer: Vec::new(),
            done: 0,
            head: Vec::new(),
            closer: None,
            next_row: 0,
        };
        this.fill()?;
        if matches!(this.buffer[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            let text = to_text(&package.read(part)?).into_owned();
            this.content = Box::new(Cursor::new(text.into_bytes()));
            this.buffer.clear();
        }
        this.read_head()?;
        Ok(this)
    }

    /// Whether there was more. It doubles what is held, so a long row is not scanned over and over.
    fn fill(&mut self) -> Result<bool> {
        self.buffer.drain(..self.done);
        self.done = 0;
        let mut more = self
            .content
            .by_ref()
            .take(CHUNK.max(self.buffer.len()) as u64);
        Ok(more.read_to_end(&mut self.buffer)? > 0)
    }

    /// A chart sheet has no `sheetData`, and is all head.
    fn read_head(&mut self) -> Result<()> {
        loop {
            let rest = &self.buffer[self.done..];
            let Some(tag) = next_tag(rest) else {
                if self.fill()? {
                    continue;
                }
                return Ok(());
            };
            self.head.extend_from_slice(&rest[..tag.end]);
            self.done += tag.end;
            if tag.name.rsplit(|&byte| byte == b':').next() == Some(b"sheetData") {
                self.closer = (!tag.is_empty).then(|| [b"</", tag.name].concat());
                return Ok(());
            }
        }
    }

    pub fn next_row(&mut self) -> Result<Option<StoredRow>> {
        while self.closer.is_some() {
            let rest = &self.buffer[self.done..];
            let tag = next_tag(rest);
            if tag.as_ref().is_some_and(|tag| tag.name.is_empty()) {
                break;
            }
            let Some((_, end)) = tag.and_then(|tag| element_end(rest, &tag)) else {
                self.fill_or_fail()?;
                continue;
            };
            let xml = str::from_utf8(&rest[..end]).map_err(ReadError::damaged)?;
            self.done += end;
            let start = next_tag(xml.as_bytes()).map_or(0, |tag| tag.start);
            let stated = row_number(&xml[start..]);
            let number = stated.unwrap_or(self.next_row);
            self.next_row = number.saturating_add(1);
            let xml = xml[start..].to_owned();
            return Ok(Some(StoredRow {
                number,
                has_number: stated.is_some(),
                xml,
            }));
        }
        Ok(None)
    }

    fn fill_or_fail(&mut self) -> Result<()> {
        match self.fill()? {
            true => Ok(()),
            false => Err(ReadError::damaged("the XML ends too early")),
        }
    }

    /// The whole sheet but for its rows.
    pub fn into_frame(mut self) -> Result<Element> {
        if let Some(closer) = self.closer.take() {
            let finder = Finder::new(&closer);
            loop {
                if let Some(start) = finder.find(&self.buffer[self.done..]) {
                    self.done += start;
                    break;
                }
                self.done = self
                    .done
                    .max(self.buffer.len().saturating_sub(closer.len()));
                self.fill_or_fail()?;
            }
        }
        self.head.extend_from_slice(&self.buffer[self.done..]);
        self.content.read_to_end(&mut self.head)?;
        Element::parse_verbatim(&to_text(&self.head))
    }
}

/// From zero. Only the start tag is looked at.
fn row_number(row: &str) -> Option<u32> {
    let tag = next_tag(row.as_bytes())?;
    let alone = format!("{}/>", row[..tag.end - 1].trim_end_matches('/'));
    elements(&alone).next()?.number::<u32>("r")?.checked_sub(1)
}
