//! The pieces that cell formats and differential formats are both made of.

use xldiff_package::xml::Element;

use super::record::Record;
use super::tree::{Attributes, word};

pub const PATTERNS: &str = "none solid mediumGray darkGray lightGray darkHorizontal darkVertical \
    darkDown darkUp darkGrid darkTrellis lightHorizontal lightVertical lightDown lightUp lightGrid \
    lightTrellis gray125 gray0625";
pub const LINES: &str = "none thin medium dashed dotted thick double hair mediumDashed dashDot \
    mediumDashDot dashDotDot mediumDashDotDot slantDashDot";
pub const HORIZONTAL: &str = "general left center right fill justify centerContinuous distributed";
pub const VERTICAL: &str = "top center bottom justify distributed";
pub const SCRIPTS: &str = "baseline superscript subscript";
pub const SCHEMES: &str = "none major minor";

/// A `BrtColor`, or `None` if it says that no colour is set.
pub fn color(record: &mut Record, name: &str) -> Option<Element> {
    let (kind, index, tint) = (record.u8() >> 1, record.u8(), record.u16() as i16);
    let [red, green, blue, alpha] = record.array();
    let color = Element::new(name);
    let color = match kind {
        0 => color.with_attr("auto", 1),
        1 => color.with_attr("indexed", index),
        2 => color.with_attr("rgb", hex::encode_upper([alpha, red, green, blue])),
        3 => color.with_attr("theme", index),
        _ => return None,
    };
    Some(color.with_optional("tint", (tint != 0).then(|| f64::from(tint) / 32767.0)))
}

pub fn with_color(mut element: Element, record: &mut Record, name: &str) -> Element {
    element.children.extend(color(record, name));
    element
}

pub fn value(name: &str, value: impl ToString) -> Element {
    Element::new(name).with_attr("val", value)
}

pub fn underline(code: u16) -> Element {
    let style = match code {
        0x01 => "single",
        0x02 => "double",
        0x21 => "singleAccounting",
        0x22 => "doubleAccounting",
        _ => "none",
    };
    value("u", style)
}

pub fn gradient(record: &mut Record) -> Option<Element> {
    let kind = word("linear path", record.u32())?;
    let mut gradient = Element::new("gradientFill");
    gradient = gradient.with_optional("type", Some(kind).filter(|&kind| kind != "linear"));
    for name in ["degree", "left", "right", "top", "bottom"] {
        gradient = gradient.with_optional(name, Some(record.f64()).filter(|&it| it != 0.0));
    }
    Some(gradient)
}
