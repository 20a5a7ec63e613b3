//! The shared strings part.

use std::io::Read;

use quick_xml::events::Event;
use xldiff_package::ReadError;

use super::{RawStrings, STRING_LENGTH, plain, stream};

pub fn read_strings(part: impl Read + Send) -> Result<RawStrings, ReadError> {
    stream::streamed(part, |source| {
        let (mut xml, mut buffer) = (stream::reader(source), Vec::new());
        let (mut strings, mut after_string) = (RawStrings::default(), false);
        loop {
            while std::mem::take(&mut after_string)
                && let Some((text, length)) = plain::string(xml.get_mut().fill_buf()?)
            {
                STRING_LENGTH.check(text.len() as u64)?;
                strings.texts.push(&text);
                xml.get_mut().consume(length);
                after_string = true;
            }
            match stream::next(&mut xml, &mut buffer)? {
                Event::Start(start) if start.local_name().as_ref() == "si" => {
                    let (text, marks) =
                        stream::rich_text(&mut xml, &mut buffer, &mut strings.fonts)?;
                    strings.push(&text, marks);
                    after_string = true;
                }
                Event::Empty(start) if start.local_name().as_ref() == "si" => {
                    strings.texts.push("")
                }
                Event::Eof => return Ok(strings),
                _ => {}
            }
        }
    })
}
