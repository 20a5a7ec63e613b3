//! Finds the rows and cells of a sheet, and their attributes, without copying or unescaping them.
//!
//! The reader of cells drives the [`Scanner`] itself, and leaves to quick-xml what is unusual. All else
//! here is for a sheet that has been read, and so is well-formed. None of its elements holds another
//! of its own name, so an element ends at the first end tag with that name.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memchr;
use memchr::memmem::Finder;

static ROW_END: LazyLock<Finder> = LazyLock::new(|| Finder::new("</row"));

/// One element, as it is written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Raw<'a> {
    /// Without its prefix.
    pub name: &'a str,
    attributes: &'a str,
    pub inner: &'a str,
    pub whole: &'a str,
}

struct Attribute<'a> {
    pub name: &'a [u8],
    pub value: &'a str,
    /// With the space before it.
    pub whole: &'a str,
}

/// A cursor over XML. After a method has given `None`, the cursor is of no further use.
pub struct Scanner<'a>(pub &'a [u8]);

impl<'a> Scanner<'a> {
    #[inline(always)]
    pub fn eat<const N: usize>(&mut self, literal: &[u8; N]) -> bool {
        self.expect(literal).is_some()
    }

    #[inline(always)]
    pub fn expect<const N: usize>(&mut self, literal: &[u8; N]) -> Option<()> {
        let (start, rest) = self.0.split_first_chunk::<N>()?;
        (start == literal).then(|| self.0 = rest)
    }

    /// The bytes before the next `end`, if all of them are `allowed`. These runs are a few bytes
    /// long, which a plain loop crosses sooner than memchr.
    #[inline(always)]
    pub fn until(&mut self, end: u8, allowed: impl Fn(u8) -> bool) -> Option<&'a [u8]> {
        let length = self
            .0
            .iter()
            .position(|&byte| byte == end || !allowed(byte))?;
        let (taken, rest) = self.0.split_at(length);
        (rest[0] == end).then(|| {
            self.0 = rest;
            taken
        })
    }

    /// The name and the value of the attribute that comes next in a start tag.
    #[inline(always)]
    fn attribute(&mut self) -> Option<(&'a [u8], &'a [u8])> {
        let name = self.until(b'=', |byte| byte != b'>')?.trim_ascii();
        let (&quote @ (b'"' | b'\''), rest) = self.0[1..].trim_ascii_start().split_first()? else {
            return None;
        };
        self.0 = rest;
        let value = self.until(quote, |_| true)?;
        self.0 = &self.0[1..];
        Some((name, value))
    }

    /// Reads from a start tag's name to its end, unless `take` refuses an attribute. Gives whether
    /// the element has content.
    #[inline(always)]
    pub fn attributes(&mut self, mut take: impl FnMut(&'a [u8], &'a [u8]) -> bool) -> Option<bool> {
        loop {
            let rest = self.0.trim_ascii_start();
            let is_spaced = rest.len() < self.0.len();
            self.0 = rest;
            match rest.first()? {
                b'>' => return self.expect(b">").map(|()| true),
                b'/' => return self.expect(b"/>").map(|()| false),
                _ if is_spaced => self
                    .attribute()
                    .filter(|&(name, value)| take(name, value))?,
                _ => return None,
            };
        }
    }
}

/// A start tag or an end tag.
pub(crate) struct Tag<'a> {
    pub start: usize,
    pub end: usize,
    /// The name has its prefix. That of an end tag is empty.
    pub name: &'a [u8],
    pub is_empty: bool,
}

/// The next tag, past text and comments. `None` if `xml` ends before it does.
pub(crate) fn next_tag(xml: &[u8]) -> Option<Tag<'_>> {
    let mut start = memchr(b'<', xml)?;
    while let Some(closer) = closer_of(&xml[start..]) {
        start += memchr::memmem::find(&xml[start..], closer)?;
        start += memchr(b'<', &xml[start..])?;
    }
    let ends_name = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b'>' | b'/');
    let rest = &xml[start + 1..];
    let (name, rest) = rest.split_at(rest.iter().position(ends_name)?);
    let mut scanner = Scanner(rest);
    if name.is_empty() {
        scanner.until(b'>', |_| true)?;
    }
    let has_content = scanner.attributes(|_, _| true)?;
    Some(Tag {
        start,
        end: xml.len() - scanner.0.len(),
        name,
        is_empty: !has_content,
    })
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
pub(crate) fn element_end(xml: &[u8], tag: &Tag<'_>) -> Option<(usize, usize)> {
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
pub fn elements(mut xml: &str) -> impl Iterator<Item = Raw<'_>> {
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
    fn attributes(&self) -> impl Iterator<Item = Attribute<'a>> + use<'a> {
        let mut rest = self.attributes;
        std::iter::from_fn(move || {
            let mut scanner = Scanner(rest.as_bytes());
            let (name, value) = scanner.attribute()?;
            let whole;
            (whole, rest) = rest.split_at(rest.len() - scanner.0.len());
            let value = &whole[whole.len() - 1 - value.len()..whole.len() - 1];
            Some(Attribute { name, value, whole })
        })
    }

    pub fn attr(&self, name: &str) -> Option<&'a str> {
        Some(
            self.attributes()
                .find(|it| it.name == name.as_bytes())?
                .value,
        )
    }

    pub fn number<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.attr(name)?.trim().parse().ok()
    }

    pub fn is_on(&self, name: &str) -> bool {
        matches!(self.attr(name), Some("1" | "true"))
    }

    /// Appends its attributes, but for those named.
    pub fn push_attributes_except(&self, left_out: &[&str], out: &mut String) {
        let kept = self
            .attributes()
            .filter(|it| left_out.iter().all(|name| name.as_bytes() != it.name));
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
