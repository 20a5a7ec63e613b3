//! Writes a VBA form and its controls (MS-OFORMS). `padding` fills the gaps, as stray memory does in Excel.

use super::xlsb::{Field, join, zeros};

fn block(major: u8, fields: &[&dyn Field]) -> Vec<u8> {
    let content = join(fields);
    join(&[&0u8, &major, &(content.len() as u16), &content])
}

fn count(text: &str) -> u32 {
    1 << 31 | text.len() as u32
}

fn padded(text: &str, padding: u8) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(text.len().next_multiple_of(4), padding);
    bytes
}

/// A `CommandButtonControl` with a caption, a size, a mouse pointer and a font.
pub fn button(caption: &str, padding: u8) -> Vec<u8> {
    let (pointer, size) = (padded("\u{2}", padding), join(&[&2000u32, &800u32]));
    let text = padded(caption, padding);
    let control = block(2, &[&0x68u32, &count(caption), &pointer, &text, &size]);
    let font = block(
        2,
        &[&5u32, &count("Arial"), &160u32, &padded("Arial", padding)],
    );
    [control, font].concat()
}

/// A `FormControl` with one site, which has a name, the id 7, a size, a class and a place.
fn holding(name: &str, class: u16, size: usize, padding: u8) -> Vec<u8> {
    let (gap, place) = (vec![padding; 2], join(&[&100u32, &-200]));
    let site = block(
        0,
        &[
            &0x1A5u32,
            &count(name),
            &7u32,
            &(size as u32),
            &class,
            &gap,
            &padded(name, padding),
            &place,
        ],
    );
    let sites = join(&[&0u8, &1u8, &gap, &site]);
    let next_id = u32::from(padding);
    join(&[
        &block(4, &[&8u32, &next_id]),
        &zeros(2),
        &1u32,
        &(sites.len() as u32),
        &sites,
    ])
}

/// The streams of the form `Entry`, which has a frame with a button in it.
pub fn form(caption: &str, padding: u8) -> Vec<(String, Vec<u8>)> {
    let button = button(caption, padding);
    let window =
        format!("Begin Entry\r\n Caption = \"Prices\"\r\n TypeInfoVer = {padding}\r\nEnd\r\n");
    vec![
        ("Entry/\u{3}VBFrame".into(), window.into()),
        ("Entry/f".into(), holding("Box", 14, 0, padding)),
        (
            "Entry/i07/f".into(),
            holding("Go", 17, button.len(), padding),
        ),
        ("Entry/i07/o".into(), button),
    ]
}
