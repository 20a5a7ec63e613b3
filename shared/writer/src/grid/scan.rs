//! Finds rows, cells and their attributes in XML without copying or unescaping it.
//!
//! The reader has already found the sheet well-formed, and none of these elements holds another of
//! its own name. So an element ends at the first end tag with its name.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memchr;
use memchr::memmem::Finder;

static ROW_END: LazyLock<Finder> = LazyLock::new(|| Finder::new("</row"));

/// One element, as it is written.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Raw<'a> {
    /// Without its prefix.
    pub name: &'a str,
    attributes: &'a str,
    pub inner: &'a str,
    pub whole: &'a str,
}

pub(crate) struct Attribute<'a> {
    pub name: &'a str,
    pub value: &'a str,
    /// With the space before it.
    pub whole: &'a str,
}

/// A start tag or an end tag.
pub(super) struct Tag<'a> {
    pub start: usize,
    pub end: usize,
    /// With its prefix. Empty for an end tag.
    pub name: &'a [u8],
    pub is_empty: bool,
}

/// The next tag, past text and comments. `None` if `xml` ends before it does.
pub(super) fn next_tag(xml: &[u8]) -> Option<Tag<'_>> {
    let mut start = memchr(b'<', xml)?;
    while let Some(closer) = closer_of(&xml[start..]) {
        start += memchr::memmem::find(&xml[start..], closer)?;
        start += memchr(b'<', &xml[start..])?;
    }
    let ends_name = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b'>' | b'/');
    let name_end = start + 1 + xml[start + 1..].iter().position(ends_name)?;
    let mut quote = None;
    for (offset, &byte) in xml[name_end..].iter().enumerate() {
        match (quote, byte) {
            (None, b'>') => {
                let end = name_end + offset + 1;
                return Some(Tag {
                    start,
                    end,
                    name: &xml[start + 1..name_end],
                    is_empty: xml[end - 2] == b'/',
                });
            }
            (None, b'"' | b'\'') => quote = Some(byte),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
    }
    None
}

/// What ends the comment, character data or processing instruction that `xml` starts with.
fn closer_of(xml: &[u8]) -> Option<&'static [u8]> {
    match xml {
        [_, b'!', b'-', ..] => Some(b"-->"),
        [_, b'!', b'[', ..] => Some(b"]]>"),
        [_, b'?', ..] => Some(b"?>"),
        _ => None,
    }
}

/// Where the content of the element that `tag` opens ends, and where its end tag does.
pub(super) fn element_end(xml: &[u8], tag: &Tag<'_>) -> Option<(usize, usize)> {
    if tag.is_empty {
        return Some((tag.end, tag.end));
    }
    // A row is long, and full of other end tags.
    if tag.name == b"row" {
        let start = tag.end + ROW_END.find(&xml[tag.end..])?;
        return Some((start, start + memchr(b'>', &xml[start..])? + 1));
    }
    let mut at = tag.end;
    loop {
        at += memchr(b'/', &xml[at..])? + 1;
        if xml[at - 2] == b'<'
            && let Some(rest) = xml[at..].strip_prefix(tag.name)
            && let Some(rest) = rest.trim_ascii_start().strip_prefix(b">")
        {
            return Some((at - 2, xml.len() - rest.len()));
        }
    }
}

/// The elements that follow one another in `xml`.
pub(crate) fn elements(mut xml: &str) -> impl Iterator<Item = Raw<'_>> {
    std::iter::from_fn(move || {
        let tag = next_tag(xml.as_bytes())?;
        let (inner_end, end) = element_end(xml.as_bytes(), &tag)?;
        let name_end = tag.start + 1 + tag.name.len();
        let prefix = tag.name.iter().position(|&byte| byte == b':');
        let raw = Raw {
            name: &xml[tag.start + 1 + prefix.map_or(0, |colon| colon + 1)..name_end],
            attributes: xml.get(name_end..tag.end - 1 - usize::from(tag.is_empty))?,
            inner: &xml[tag.end..inner_end],
            whole: &xml[tag.start..end],
        };
        xml = &xml[end..];
        Some(raw)
    })
}

impl<'a> Raw<'a> {
    pub fn attributes(&self) -> impl Iterator<Item = Attribute<'a>> + use<'a> {
        let mut rest = self.attributes;
        std::iter::from_fn(move || {
            // These runs are a few bytes long, which a plain loop crosses sooner than memchr.
            let bytes = rest.as_bytes();
            let open = bytes.iter().position(|byte| matches!(byte, b'"' | b'\''))?;
            let length = bytes[open + 1..]
                .iter()
                .position(|&byte| byte == bytes[open])?;
            let whole;
            (whole, rest) = rest.split_at(open + length + 2);
            let name = whole[..open].trim_ascii().strip_suffix('=')?;
            Some(Attribute {
                name: name.trim_ascii_end(),
                value: &whole[open + 1..=open + length],
                whole,
            })
        })
    }

    pub fn attr(&self, name: &str) -> Option<&'a str> {
        Some(self.attributes().find(|it| it.name == name)?.value)
    }

    pub fn number<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.attr(name)?.trim().parse().ok()
    }

    pub fn is_on(&self, name: &str) -> bool {
        matches!(self.attr(name), Some("1" | "true"))
    }

    /// Appends its attributes, but for those named.
    pub fn push_attributes_except(&self, left_out: &[&str], out: &mut String) {
        let kept = self.attributes().filter(|it| !left_out.contains(&it.name));
        out.extend(kept.map(|it| it.whole));
    }

    pub fn child(&self, name: &str) -> Option<Raw<'a>> {
        elements(self.inner).find(|child| child.name == name)
    }

    pub fn text(&self) -> Cow<'a, str> {
        quick_xml::escape::unescape(self.inner).unwrap_or(self.inner.into())
    }

    /// The cells of a row, each with its column. One without an address follows the one before.
    pub fn cells(&self) -> impl Iterator<Item = (u32, Raw<'a>)> + use<'a> {
        let mut next = 0;
        let cells = elements(self.inner).filter(|cell| cell.name == "c");
        cells.map(move |cell| {
            let address = cell.attr("r").map(str::as_bytes);
            let col = address.and_then(xldiff_formula::CellRef::parse);
            let col = col.map_or(next, |at| at.col);
            next = col + 1;
            (col, cell)
        })
    }
}
