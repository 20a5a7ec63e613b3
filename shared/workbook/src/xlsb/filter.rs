//! The records of an AutoFilter, which sheets, tables and pivots share.

use xldiff_package::xml::Element;

use super::record::Record;
use super::rules::ICON_SETS;
use super::tree::{Attributes, TreeAddition, skip_block, word};

const OPERATORS: &str = "- lessThan equal lessThanOrEqual greaterThan notEqual greaterThanOrEqual";
pub const PERIODS: &str = "tomorrow today yesterday nextWeek thisWeek lastWeek nextMonth thisMonth \
    lastMonth nextQuarter thisQuarter lastQuarter nextYear thisYear lastYear yearToDate Q1 Q2 Q3 Q4 \
    M1 M2 M3 M4 M5 M6 M7 M8 M9 M10 M11 M12";
const DATE_PARTS: [&str; 6] = ["year", "month", "day", "hour", "minute", "second"];

pub fn decode(record: &mut Record) -> Option<TreeAddition> {
    let element = match record.kind {
        161 => Element::new("autoFilter").with_attr("ref", record.range()),
        163 => Element::new("filterColumn")
            .with_attr("colId", record.u32())
            .with_bits(record.u16(), "hiddenButton !showButton"),
        165 => Element::new("filters").with_bits(record.u32(), "blank"),
        172 => Element::new("customFilters").with_bits(record.u32(), "and"),
        // The last sort, which only fills in its dialog.
        530 => return Some(skip_block(record)),
        _ => return criterion(record).map(TreeAddition::Leaf),
    };
    Some(TreeAddition::Open(element, record.kind + 1))
}

fn criterion(record: &mut Record) -> Option<Element> {
    Some(match record.kind {
        167 => Element::new("filter").with_attr("val", record.text()),
        168 => Element::new("colorFilter")
            .with_optional("dxfId", record.index())
            .with_bits(record.u32(), "cellColor"),
        169 => Element::new("iconFilter")
            .with_optional("iconSet", word(ICON_SETS, record.u32()))
            .with_optional("iconId", record.index()),
        170 => Element::new("top10")
            .with_bits(record.u8(), "top percent")
            .with_attr("val", record.f64()),
        171 => {
            let kind = match record.u32() {
                kind @ 8.. => word(PERIODS, kind - 8),
                kind => word("null aboveAverage belowAverage", kind),
            };
            Element::new("dynamicFilter").with_attr("type", kind?)
        }
        174 => {
            let (kind, operator) = (record.u8(), word(OPERATORS, record.u8())?);
            let value = match kind {
                4 => record.f64().to_string(),
                6 => record.skip(8).text(),
                8 => record.u8().to_string(),
                0x0C | 0x0E => " ".to_owned(),
                _ => return None,
            };
            let filter = Element::new("customFilter").with_attr("operator", operator);
            filter.with_attr("val", value)
        }
        175 => {
            let date = [record.u16(), record.u16(), record.u32() as u16];
            let time = [record.u16(), record.u16(), record.u16()];
            let grouping = record.skip(6).u32() as usize;
            let mut item = Element::new("dateGroupItem");
            item.set("dateTimeGrouping", DATE_PARTS.get(grouping)?);
            for (name, value) in DATE_PARTS[..=grouping].iter().zip(date.iter().chain(&time)) {
                item.set(name, value);
            }
            item
        }
        _ => return None,
    })
}
