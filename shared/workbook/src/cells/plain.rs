//! Scans rows, cells and strings that are spelled the ordinary way. It stops before anything else,
//! and before an element that the end of the buffer cuts, so quick-xml decides every hard case.

use std::borrow::Cow;

use xldiff_formula::CellRef;
use xldiff_package::ReadError;
use xldiff_package::xml::scan::Scanner;

use super::raw::{Attributes, Inside, Interpreter, RawCell, RawFormula, RawLine};

/// Takes whole `<c>` elements and row tags from the start of `bytes`; gives how many bytes.
pub(super) fn cells(bytes: &[u8], sheet: &mut Interpreter<'_>) -> Result<usize, ReadError> {
    let mut rest = bytes;
    loop {
        let mut scanner = Scanner(rest);
        if scanner.eat(b"<c") {
            let (mut cell, mut inside) = (RawCell::default(), Inside::default());
            if read_cell(&mut scanner, &mut cell, &mut inside).is_none() {
                break;
            }
            sheet.cell(&cell, &inside)?;
        } else if scanner.eat(b"<row") {
            let mut row = RawLine::default();
            if attributes(&mut scanner, &mut row).is_none() {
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
    let text = t(&mut scanner)?;
    scanner.expect(b"</si>")?;
    Some((text, bytes.len() - scanner.0.len()))
}

/// Reads to the end of a start tag in which no value needs unescaping. Gives whether the element has content.
#[inline(always)]
fn attributes(scanner: &mut Scanner<'_>, element: &mut impl Attributes) -> Option<bool> {
    scanner.attributes(|name, value| {
        element.set(name, value);
        value.iter().all(|&byte| byte > b'&' && byte.is_ascii())
    })
}

#[inline]
fn text<'a>(scanner: &mut Scanner<'a>) -> Option<Cow<'a, str>> {
    let (text, rest) = scanner.0.split_at(memchr::memchr2(b'<', b'\r', scanner.0)?);
    scanner.0 = rest;
    quick_xml::escape::unescape(str::from_utf8(text).ok()?).ok()
}

#[inline]
fn t<'a>(scanner: &mut Scanner<'a>) -> Option<Cow<'a, str>> {
    if !scanner.eat(b"<t>") {
        scanner.expect(b"<t xml:space=\"preserve\">")?;
    }
    let text = text(scanner).filter(|text| !text.contains("_x"))?;
    scanner.expect(b"</t>").map(|()| text)
}

/// Takes the attributes that nearly every cell starts with, without looking their names up.
#[inline(always)]
fn usual_attributes(scanner: &mut Scanner<'_>, cell: &mut RawCell) -> Option<()> {
    if let Some(address) = scanner.0.strip_prefix(b" r=\"")
        && let Some((at, [b'"', rest @ ..])) = CellRef::take(address)
    {
        (cell.at, scanner.0) = (Some(Some(at)), rest);
    }
    if scanner.eat(b" s=\"") {
        cell.set(b"s", scanner.until(b'"', |byte| byte.is_ascii_digit())?);
        scanner.0 = &scanner.0[1..];
    }
    if scanner.eat(b" t=\"s\"") {
        cell.set(b"t", b"s");
    }
    Some(())
}

#[inline(always)]
fn read_cell<'a>(
    scanner: &mut Scanner<'a>,
    cell: &mut RawCell,
    inside: &mut Inside<'a>,
) -> Option<()> {
    usual_attributes(scanner, cell)?;
    if !attributes(scanner, cell)? {
        return Some(());
    }
    if scanner.eat(b"<f") {
        let (mut formula, mut written) = (RawFormula::default(), Cow::Borrowed(""));
        if attributes(scanner, &mut formula)? {
            written = text(scanner)?;
            scanner.expect(b"</f>")?;
        }
        inside.formula = Some((formula, written));
    }
    if scanner.eat(b"<v>") {
        inside.value = Some(
            scanner
                .until(b'<', |byte| byte != b'&' && byte != b'\r')?
                .into(),
        );
        scanner.expect(b"</v>")?;
    } else if scanner.eat(b"<is>") {
        inside.inline = Some(t(scanner)?);
        scanner.expect(b"</is>")?;
    } else if scanner.eat(b"<v/>") {
        inside.value = Some(Cow::Borrowed(b""));
    }
    scanner.expect(b"</c>")
}
