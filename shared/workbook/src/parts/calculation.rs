//! The calculation chain: the formula cells in the order in which Excel last calculated them.

use std::collections::HashMap;
use std::io::{BufReader, Read};

use quick_xml::events::Event;
use xldiff_formula::{CellRef, Prefix};
use xldiff_package::ReadError;
use xldiff_package::xml::Element;

use super::describe;
use crate::limits::PART_BYTES;
use crate::source::{PartReader, is_binary};
use crate::xlsb;

/// Lines of `Sheet!A1`. The chain is only a record, so one that is too long for a part is cut short.
pub fn chain(source: &PartReader, part: &str, sheets: &[Element]) -> Result<String, ReadError> {
    let prefix = |sheet| {
        format!(
            "{:.255}",
            Prefix::sheet(&describe::text(sheet, "name")).to_string()
        )
    };
    let prefixes: HashMap<u32, String, foldhash::fast::RandomState> = sheets
        .iter()
        .map(|sheet| (sheet.number("sheetId").unwrap_or(0), prefix(sheet)))
        .collect();
    let mut lines = String::new();
    let mut add = |sheet: u32, cell: CellRef| {
        if let Some(prefix) = prefixes
            .get(&sheet)
            .filter(|_| lines.len() < PART_BYTES.max as usize)
        {
            lines.push_str(prefix);
            cell.write(&mut lines);
            lines.push('\n');
        }
    };
    let content = source.open(part)?;
    if is_binary(part) {
        xlsb::calculation_chain(content, &mut add)?;
    } else {
        from_xml(content, &mut add)?;
    }
    Ok(lines)
}

/// A cell names its sheet only where that differs from the cell before.
fn from_xml(content: impl Read, add: &mut impl FnMut(u32, CellRef)) -> Result<(), ReadError> {
    let mut reader = quick_xml::Reader::from_reader(BufReader::with_capacity(1 << 16, content));
    let (mut buffer, mut sheet) = (Vec::new(), 0);
    loop {
        buffer.clear();
        let entry = match reader.read_event_into(&mut buffer)? {
            Event::Start(entry) | Event::Empty(entry) => entry,
            Event::Eof => return Ok(()),
            _ => continue,
        };
        let mut cell = None;
        for attribute in entry.attributes().with_checks(false).flatten() {
            match attribute.key.0 {
                "r" => cell = CellRef::parse(attribute.value.as_bytes()),
                "i" => sheet = attribute.value.parse().unwrap_or(sheet),
                _ => {}
            }
        }
        if let Some(cell) = cell {
            add(sheet, cell);
        }
    }
}
