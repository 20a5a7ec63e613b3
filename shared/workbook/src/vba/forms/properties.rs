//! The blocks in which Microsoft Forms keeps properties (MS-OFORMS 2.1.1).
//!
//! A block has a mask of the properties that differ from their defaults, then their values. The padding
//! between values holds whatever was in memory, so two saves of one control differ in their bytes.

use xldiff_package::bytes::{Bytes, utf16};
use xldiff_package::{ReadError, fingerprint};

/// Names and values, spelled as in the XML that Excel writes for a control when it writes no binary.
pub type Properties = Vec<(&'static str, String)>;

/// One word for each bit of a mask, from the lowest: `-` for none, `Name=value` for a property that the
/// bit alone sets, or else `Name:type`. A type is an integer's size in bytes, `text`, `texts`, `pair`,
/// `picture` or `font`.
pub type Layout = &'static str;

pub const FONT: Layout = "FontName:text FontEffects:4 FontHeight:4 - FontCharSet:1 \
    FontPitchAndFamily:1 ParagraphAlign:1 FontWeight:2";
const IS_ONE_BYTE_EACH: u32 = 1 << 31;
/// How the class id of a `StdFont` begins. The other kind of font is a block.
const STANDARD_FONT: u32 = 0x0BE3_5203;

/// Reads a block, and the pictures and fonts that follow it.
pub fn read(input: &mut Bytes, layout: Layout) -> Result<Properties, ReadError> {
    let size = input.skip(2)?.u16()?;
    let mut block = Block::new(input.take(size.into())?);
    let words = layout.split(' ');
    let mut mask = u64::from(block.integer(4)?);
    if words.clone().count() > 32 {
        mask |= u64::from(block.integer(4)?) << 32;
    }
    let present = words
        .zip(0..)
        .filter(|(word, bit)| mask >> bit & 1 != 0 && *word != "-");
    let mut numbers = Vec::new();
    for (word, _) in present {
        let (name, kind) = word.split_once([':', '=']).unwrap_or_default();
        let size = match kind {
            _ if word.contains('=') => 0,
            "pair" => 0,
            "1" => 1,
            "2" | "picture" | "font" => 2,
            _ => 4,
        };
        numbers.push((name, kind, size, block.integer(size)?));
    }
    block.align(4)?;
    let mut properties = Vec::new();
    for (name, kind, size, number) in numbers {
        let value = match kind {
            "text" => block.text(number, 1)?,
            "texts" => Block::new(block.rest.take(number as usize)?).texts()?,
            "pair" => format!("{};{}", block.integer(4)? as i32, block.integer(4)? as i32),
            "picture" => fingerprint(input.skip(20)?.sized()?),
            "font" => {
                properties.extend(font(input)?);
                continue;
            }
            value if size == 0 => value.to_owned(),
            _ => number.to_string(),
        };
        properties.push((name, value));
    }
    if !block.rest.is_empty() {
        return Err(ReadError::damaged("a control has unknown properties"));
    }
    Ok(properties)
}

/// A `GuidAndFont`.
fn font(input: &mut Bytes) -> Result<Properties, ReadError> {
    let class = input.u32()?;
    input.skip(12)?;
    if class != STANDARD_FONT {
        return read(input, FONT);
    }
    let (effects, weight, height) = (input.skip(3)?.u8()?, input.u16()?, input.u32()?);
    let length = input.u8()?;
    Ok(vec![
        ("FontName", latin1(input.take(length.into())?)),
        ("FontEffects", effects.to_string()),
        ("FontHeight", height.to_string()),
        ("FontWeight", weight.to_string()),
    ])
}

fn latin1(bytes: &[u8]) -> String {
    encoding_rs::mem::decode_latin1(bytes).into_owned()
}

/// Values that each begin at a multiple of their size.
struct Block<'a> {
    rest: Bytes<'a>,
    size: usize,
}

impl<'a> Block<'a> {
    fn new(content: &'a [u8]) -> Self {
        Self {
            rest: Bytes(content),
            size: content.len(),
        }
    }

    fn align(&mut self, multiple: usize) -> Result<(), ReadError> {
        let offset = self.size - self.rest.0.len();
        self.rest
            .take(offset.next_multiple_of(multiple) - offset)
            .map(drop)
    }

    fn integer(&mut self, size: usize) -> Result<u32, ReadError> {
        self.align(size.max(1))?;
        let bytes = self.rest.take(size)?.iter().rev();
        Ok(bytes.fold(0, |number, &byte| number << 8 | u32::from(byte)))
    }

    /// `unit` is the number of bytes that one of `count` stands for, if the text is in UTF-16.
    fn text(&mut self, count: u32, unit: usize) -> Result<String, ReadError> {
        let length = (count & !IS_ONE_BYTE_EACH) as usize;
        let text = match count & IS_ONE_BYTE_EACH {
            0 => utf16(self.rest.take(length * unit)?),
            _ => latin1(self.rest.take(length)?),
        };
        self.align(4).map(|()| text)
    }

    fn texts(mut self) -> Result<String, ReadError> {
        let mut texts = Vec::new();
        while !self.rest.is_empty() {
            let count = self.integer(4)?;
            texts.push(self.text(count, 2)?);
        }
        Ok(texts.join(";"))
    }
}
