//! A worksheet part: its cells are streamed, and the rest is handed back as a tree.

use std::io::{BufRead, Read};

use quick_xml::Writer;
use quick_xml::events::Event;
use xldiff_package::ReadError;
use xldiff_package::xml::Element;

use super::raw::{Inside, Interpreter};
use super::stream::{self, Xml, attributes};
use super::{Context, SheetBuilder, SheetContent, plain};
use crate::limits::PART_BYTES;

/// The tree is the part's root, without `<sheetData>` and with no `<col>` in `<cols>`.
pub fn read_sheet(
    part: impl Read + Send,
    context: Context<'_>,
) -> Result<(SheetContent, Element), ReadError> {
    stream::streamed(part, |source| parse(source, context))
}

pub(super) fn parse(
    source: &mut dyn BufRead,
    context: Context<'_>,
) -> Result<(SheetContent, Element), ReadError> {
    let (mut xml, mut buffer) = (stream::reader(source), Vec::new());
    let mut sheet = Interpreter::new(SheetBuilder::new(context));
    let (mut rest, mut depth) = (Writer::new(Vec::new()), 0usize);
    loop {
        let event = stream::next(&mut xml, &mut buffer)?;
        match &event {
            Event::Start(start) | Event::Empty(start) => {
                let has_content = matches!(event, Event::Start(_));
                match (depth, start.local_name().as_ref()) {
                    (1, "sheetData") if has_content => rows(&mut xml, &mut sheet)?,
                    (1, "sheetData") => {}
                    (2, "col") => {
                        sheet.columns(&attributes(start)?);
                        if has_content {
                            stream::text(&mut xml, &mut Vec::new())?;
                        }
                    }
                    _ => {
                        depth += usize::from(has_content);
                        rest.write_event(event)?;
                    }
                }
            }
            Event::Eof => return Ok((sheet.finish(), Element::parse(rest.get_ref())?)),
            _ => {
                depth = depth.saturating_sub(matches!(event, Event::End(_)).into());
                rest.write_event(event)?;
            }
        }
        PART_BYTES.check(rest.get_ref().len() as u64)?;
    }
}

fn rows(xml: &mut Xml<'_>, sheet: &mut Interpreter<'_>) -> Result<(), ReadError> {
    let (mut buffer, mut inner) = (Vec::new(), Vec::new());
    let mut after_tag = true;
    loop {
        // After text, quick-xml has already looked at the next `<`.
        if after_tag {
            let bytes = xml.get_mut().fill_buf()?;
            let taken = plain::cells(bytes, sheet)?;
            xml.get_mut().consume(taken);
        }
        let event = stream::next(xml, &mut buffer)?;
        after_tag = matches!(event, Event::Start(_) | Event::Empty(_) | Event::End(_));
        match &event {
            Event::Start(start) | Event::Empty(start) => {
                let has_content = matches!(event, Event::Start(_));
                match start.local_name().as_ref() {
                    "row" => sheet.row(&attributes(start)?),
                    "c" if has_content => {
                        let inside = inside(xml, &mut inner, &mut sheet.builder)?;
                        sheet.cell(&attributes(start)?, &inside)?
                    }
                    "c" => sheet.cell(&attributes(start)?, &Inside::default())?,
                    _ if has_content => drop(stream::text(xml, &mut inner)?),
                    _ => {}
                }
            }
            Event::End(end) if end.local_name().as_ref() == "sheetData" => return Ok(()),
            Event::Eof => return Err(stream::cut_off()),
            _ => {}
        }
    }
}

fn inside(
    xml: &mut Xml<'_>,
    buffer: &mut Vec<u8>,
    builder: &mut SheetBuilder<'_>,
) -> Result<Inside<'static>, ReadError> {
    let (mut inside, mut inner) = (Inside::default(), Vec::new());
    loop {
        let event = stream::next(xml, buffer)?;
        let (start, has_content) = match &event {
            Event::Start(start) => (start, true),
            Event::Empty(start) => (start, false),
            Event::End(_) => return Ok(inside),
            Event::Eof => return Err(stream::cut_off()),
            _ => continue,
        };
        let name = start.local_name();
        let text = match (has_content, name.as_ref()) {
            (false, _) => String::new(),
            (true, "is") => {
                let (text, marks) = stream::rich_text(xml, &mut inner, &mut builder.fonts)?;
                builder.mark_next(&marks);
                text
            }
            (true, _) => stream::text(xml, &mut inner)?,
        };
        match name.as_ref() {
            "f" => inside.formula = Some((attributes(start)?, text.into())),
            "v" => inside.value = Some(text.into_bytes().into()),
            "is" => inside.inline = Some(text.into()),
            _ => {}
        }
    }
}
