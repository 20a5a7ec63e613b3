//! quick-xml over a large part, which another thread inflates meanwhile.

use std::io::{self, BufRead, Cursor, Read};
use std::sync::mpsc;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, Writer};
use xldiff_package::{ReadError, xml};

use super::STRING_LENGTH;
use super::raw::Attributes;
use super::rich::{Marks, RunFonts};
use crate::limits::{Limit, PART_BYTES, XML_DEPTH};

const CHUNK: usize = 256 << 10;
const CHUNKS_AHEAD: usize = 4;
/// Excel writes under 300.
const RUN_FONT_LENGTH: Limit = Limit {
    name: "run font length",
    max: 2048,
    unit: "bytes",
};

pub(super) type Xml<'a> = Reader<&'a mut dyn BufRead>;

pub(super) fn reader(source: &mut dyn BufRead) -> Xml<'_> {
    let mut reader = Reader::from_reader(source);
    // It does not see the tags that the plain scanner takes.
    reader.config_mut().check_end_names = false;
    reader.config_mut().allow_unmatched_ends = true;
    reader
}

/// Calls `parse` with the part as UTF-8.
pub(super) fn streamed<T>(
    mut part: impl Read + Send,
    parse: impl FnOnce(&mut dyn BufRead) -> Result<T, ReadError>,
) -> Result<T, ReadError> {
    let mut first = chunk(&mut part, Vec::new())?;
    if first.starts_with(&[0xff, 0xfe]) || first.starts_with(&[0xfe, 0xff]) {
        part.take(PART_BYTES.max).read_to_end(&mut first)?;
        PART_BYTES.check(first.len() as u64)?;
        return parse(&mut xml::to_text(&first).as_bytes());
    }
    if first.len() < CHUNK {
        return parse(&mut first.as_slice());
    }
    // A browser gives WebAssembly no threads.
    if cfg!(target_arch = "wasm32") {
        return parse(&mut Cursor::new(first).chain(io::BufReader::with_capacity(CHUNK, part)));
    }
    let (send_full, full) = mpsc::sync_channel(CHUNKS_AHEAD);
    let (send_used, used) = mpsc::channel();
    std::thread::scope(|scope| {
        std::thread::Builder::new().spawn_scoped(scope, move || {
            loop {
                let next = chunk(&mut part, used.try_recv().unwrap_or_default());
                let is_last = !next.as_ref().is_ok_and(|bytes| bytes.len() == CHUNK);
                if send_full.send(next).is_err() || is_last {
                    break;
                }
            }
        })?;
        parse(&mut Chunks {
            current: Cursor::new(first),
            full,
            send_used,
        })
    })
}

fn chunk(part: &mut impl Read, mut bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    bytes.resize(CHUNK, 0);
    let mut filled = 0;
    while filled < CHUNK {
        match part.read(&mut bytes[filled..])? {
            0 => break,
            read => filled += read,
        }
    }
    bytes.truncate(filled);
    Ok(bytes)
}

struct Chunks {
    current: Cursor<Vec<u8>>,
    full: mpsc::Receiver<io::Result<Vec<u8>>>,
    send_used: mpsc::Sender<Vec<u8>>,
}

impl BufRead for Chunks {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.current.fill_buf()?.is_empty()
            && let Ok(next) = self.full.recv()
        {
            let used = std::mem::replace(&mut self.current, Cursor::new(next?));
            // The other thread may have ended, and then needs no buffer.
            let _ = self.send_used.send(used.into_inner());
        }
        self.current.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.current.consume(amount);
    }
}

impl Read for Chunks {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.current.read(out)
    }
}

pub(super) fn attributes<T: Attributes>(start: &BytesStart<'_>) -> Result<T, ReadError> {
    let mut element = T::default();
    for attribute in start.attributes().with_checks(false) {
        let attribute = attribute.map_err(quick_xml::Error::from)?;
        let value = attribute.normalized_value(quick_xml::XmlVersion::Implicit1_0)?;
        element.set(attribute.key.0.as_bytes(), value.as_bytes());
    }
    Ok(element)
}

pub(super) fn next<'b>(xml: &mut Xml<'_>, buffer: &'b mut Vec<u8>) -> Result<Event<'b>, ReadError> {
    buffer.clear();
    match xml.read_event_into(buffer)? {
        Event::DocType(_) => Err(xml::doctype_refused()),
        event => Ok(event),
    }
}

pub(super) fn cut_off() -> ReadError {
    ReadError::damaged("the XML ends too early")
}

/// Reads to the end of the element just opened, and gives its own text.
pub(super) fn text(xml: &mut Xml<'_>, buffer: &mut Vec<u8>) -> Result<String, ReadError> {
    let (mut text, mut depth) = (String::new(), 0);
    loop {
        match next(xml, buffer)? {
            Event::Start(_) => depth += 1,
            Event::End(_) if depth == 0 => return Ok(text),
            Event::End(_) => depth -= 1,
            Event::Text(piece) if depth == 0 => text.push_str(&piece.xml10_content()),
            Event::CData(piece) if depth == 0 => text.push_str(&piece.xml10_content()),
            Event::GeneralRef(name) if depth == 0 => text.push(xml::resolve_reference(&name)?),
            Event::Eof => return Err(cut_off()),
            _ => {}
        }
        XML_DEPTH.check(depth)?;
        STRING_LENGTH.check(text.len() as u64)?;
    }
}

/// Reads to the end of the `<si>` or `<is>` just opened. Gives its text, free of escapes and
/// without the reading guides (`<rPh>`) of East Asian text, and the fonts of its runs.
pub(super) fn rich_text(
    xml: &mut Xml<'_>,
    buffer: &mut Vec<u8>,
    fonts: &mut RunFonts,
) -> Result<(String, Marks), ReadError> {
    let (mut whole, mut marks) = (String::new(), Marks::default());
    let (mut in_run, mut font) = (false, None);
    loop {
        match next(xml, buffer)? {
            Event::Start(start) => match start.local_name().as_ref() {
                "r" if !in_run => in_run = true,
                "rPr" if in_run => font = Some(fonts.add(&properties(xml, buffer)?)?),
                "t" => {
                    let piece = text(xml, buffer)?;
                    let piece = xml::decode_escapes(&piece);
                    marks.push(&piece, font);
                    whole.push_str(&piece);
                    STRING_LENGTH.check(whole.len() as u64)?;
                }
                _ => drop(text(xml, buffer)?),
            },
            Event::End(_) if in_run => (in_run, font) = (false, None),
            Event::End(_) => return Ok((whole, marks)),
            Event::Eof => return Err(cut_off()),
            _ => {}
        }
    }
}

/// The `<rPr>` just opened, as a document of its own.
fn properties(xml: &mut Xml<'_>, buffer: &mut Vec<u8>) -> Result<Vec<u8>, ReadError> {
    let mut font = b"<font>".to_vec();
    loop {
        let (start, has_content) = match next(xml, buffer)? {
            Event::Start(start) => (start, true),
            Event::Empty(start) => (start, false),
            Event::End(_) => return Ok([&font[..], b"</font>"].concat()),
            Event::Eof => return Err(cut_off()),
            _ => continue,
        };
        Writer::new(&mut font).write_event(Event::Empty(start))?;
        RUN_FONT_LENGTH.check(font.len() as u64)?;
        if has_content {
            text(xml, buffer)?;
        }
    }
}
