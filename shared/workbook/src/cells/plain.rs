//! Scans rows, cells and strings that are spelled the ordinary way. It stops before anything else,
//! and before an element that the end of the buffer cuts, so quick-xml decides every hard case.

use std::borrow::Cow;

use xldiff_formula::CellRef;
use xldiff_package::ReadError;

use super::raw::{Attributes, Inside, Interpreter, RawCell, RawFormula, RawLine};

/// Takes whole `<c>` elements and row tags from the start of `bytes`; gives how many bytes.
pub(super) fn cells(bytes: &[u8], sheet: &mut Interpreter<'_>) -> Result<usize, ReadError> {
    let mut rest = bytes;
    loop {
        let mut scanner = Scanner(rest);
        if scanner.eat(b"<c") {
            let (mut cell, mut inside) = (RawCell::default(), Inside::default());
            if scanner.cell(&mut cell, &mut inside).is_none() {
                break;
            }
            sheet.cell(&cell, &inside)?;
        } else if scanner.eat(b"<row") {
            let mut row = RawLine::default();
            if scanner.attributes(&mut row).is_none() {
                break;
            }
            sheet.row(&row);
        } else if !scanner.eat(b"</row>") {
            break;
        }
        rest = scanner.0;
    }
    Ok(bytes.len() - rest.len())
}

/// Takes one `<si>` that has a single `<t>` from the start of `bytes`; gives its text and length.
#[inline]
pub(super) fn string(bytes: &[u8]) -> Option<(Cow<'_, str>, usize)> {
    let mut scanner = Scanner(bytes);
    scanner.expect(b"<si>")?;
    let text = scanner.t()?;
    scanner.expect(b"</si>")?;
    Some((text, bytes.len() - scanner.0.len()))
}

struct Scanner<'a>(&'a [u8]);

impl<'a> Scanner<'a> {
    #[inline(always)]
    fn eat<const N: usize>(&mut self, literal: &[u8; N]) -> bool {
        self.expect(literal).is_some()
    }

    #[inline(always)]
    fn expect<const N: usize>(&mut self, literal: &[u8; N]) -> Option<()> {
        let (start, rest) = self.0.split_first_chunk::<N>()?;
        (start == literal).then(|| self.0 = rest)
    }

    /// The bytes before the next `end`, if all of them are `allowed`. These runs are a few bytes
    /// long, which a plain loop crosses sooner than memchr.
    #[inline(always)]
    fn until(&mut self, end: u8, allowed: impl Fn(u8) -> bool) -> Option<&'a [u8]> {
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

    /// Reads to the end of a start tag. True if the element has content.
    #[inline(always)]
    fn attributes(&mut self, element: &mut impl Attributes) -> Option<bool> {
        while self.eat(b" ") {
            let name = self.until(b'=', |byte| byte.is_ascii_alphanumeric() || byte == b':')?;
            self.expect(b"=\"")?;
            let value = self.until(b'"', |byte| byte > b'&' && byte.is_ascii())?;
            self.0 = &self.0[1..];
            element.set(name, value);
        }
        if self.eat(b">") {
            return Some(true);
        }
        self.expect(b"/>").map(|()| false)
    }

    #[inline]
    fn text(&mut self) -> Option<Cow<'a, str>> {
        let (text, rest) = self.0.split_at(memchr::memchr2(b'<', b'\r', self.0)?);
        self.0 = rest;
        quick_xml::escape::unescape(str::from_utf8(text).ok()?).ok()
    }

    #[inline]
    fn t(&mut self) -> Option<Cow<'a, str>> {
        if !self.eat(b"<t>") {
            self.expect(b"<t xml:space=\"preserve\">")?;
        }
        let text = self.text().filter(|text| !text.contains("_x"))?;
        self.expect(b"</t>").map(|()| text)
    }

    /// Takes those that nearly every cell starts with, without looking their names up.
    #[inline(always)]
    fn usual_attributes(&mut self, cell: &mut RawCell) -> Option<()> {
        if let Some(address) = self.0.strip_prefix(b" r=\"")
            && let Some((at, [b'"', rest @ ..])) = CellRef::take(address)
        {
            (cell.at, self.0) = (Some(Some(at)), rest);
        }
        if self.eat(b" s=\"") {
            cell.set(b"s", self.until(b'"', |byte| byte.is_ascii_digit())?);
            self.0 = &self.0[1..];
        }
        if self.eat(b" t=\"s\"") {
            cell.set(b"t", b"s");
        }
        Some(())
    }

    #[inline(always)]
    fn cell(&mut self, cell: &mut RawCell, inside: &mut Inside<'a>) -> Option<()> {
        self.usual_attributes(cell)?;
        if !self.attributes(cell)? {
            return Some(());
        }
        if self.eat(b"<f") {
            let (mut formula, mut text) = (RawFormula::default(), Cow::Borrowed(""));
            if self.attributes(&mut formula)? {
                text = self.text()?;
                self.expect(b"</f>")?;
            }
            inside.formula = Some((formula, text));
        }
        if self.eat(b"<v>") {
            inside.value = Some(
                self.until(b'<', |byte| byte != b'&' && byte != b'\r')?
                    .into(),
            );
            self.expect(b"</v>")?;
        } else if self.eat(b"<is>") {
            inside.inline = Some(self.t()?);
            self.expect(b"</is>")?;
        } else if self.eat(b"<v/>") {
            inside.value = Some(Cow::Borrowed(b""));
        }
        self.expect(b"</c>")
    }
}
