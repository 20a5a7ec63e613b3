//! Differential formats: what a conditional format or a table's style changes of a cell's look.

use xldiff_package::xml::Element;

use super::facets::{
    HORIZONTAL, LINES, PATTERNS, SCHEMES, SCRIPTS, VERTICAL, color, gradient, underline, value,
    with_color,
};
use super::record::Record;
use super::tree::word;

/// A `BrtDXF`: a list of `XFProp`s, each of which sets one thing.
pub fn differential(record: &mut Record) -> Option<Element> {
    let mut dxf = Element::new("dxf");
    for _ in 0..record.skip(4).u16() {
        let (kind, size) = (record.u16(), usize::from(record.u16()));
        let mut property = Record::new(kind, record.take(size.checked_sub(4)?));
        set_property(&mut dxf, &mut property)?;
        property.sound()?;
    }
    let order = [
        "font",
        "numFmt",
        "fill",
        "alignment",
        "border",
        "protection",
    ];
    dxf.children
        .sort_by_key(|facet| order.iter().position(|name| *name == facet.name));
    Some(dxf)
}

fn set_property(dxf: &mut Element, property: &mut Record) -> Option<()> {
    const PATTERN: &[&str] = &["fill", "patternFill"];
    let kind = property.kind;
    let mut set = |path, name, value: &dyn ToString| at(dxf, path).set(name, value.to_string());
    match kind {
        0 => set(PATTERN, "patternType", &word(PATTERNS, property.u8())?),
        13 => set(&["border"], "diagonalUp", &property.u8()),
        14 => set(&["border"], "diagonalDown", &property.u8()),
        15 => set(
            &["alignment"],
            "horizontal",
            &word(HORIZONTAL, property.u8())?,
        ),
        16 => set(&["alignment"], "vertical", &word(VERTICAL, property.u8())?),
        17..=22 => {
            let names = "textRotation indent readingOrder wrapText justifyLastLine shrinkToFit";
            set(&["alignment"], word(names, kind - 17)?, &property.u8());
        }
        38 => set(&["numFmt"], "formatCode", &property.short_text()),
        41 => set(&["numFmt"], "numFmtId", &property.u16()),
        42 => set(&["alignment"], "relativeIndent", &(property.u16() as i16)),
        43 => set(&["protection"], "locked", &property.u8()),
        44 => set(&["protection"], "hidden", &property.u8()),
        1 => at(dxf, PATTERN).children.extend(color(property, "fgColor")),
        2 => at(dxf, PATTERN).children.extend(color(property, "bgColor")),
        3 => at(dxf, &["fill"]).children = vec![gradient(property)?],
        4 => {
            let stop = Element::new("stop").with_attr("position", property.skip(2).f64());
            let stops = &mut at(dxf, &["fill", "gradientFill"]).children;
            stops.push(with_color(stop, property, "color"));
        }
        6..=12 => {
            let side = word(
                "top bottom left right diagonal vertical horizontal",
                kind - 6,
            )?;
            let line = with_color(Element::new(side), property, "color");
            let line = match word(LINES, property.u16())? {
                "none" => Element::new(side),
                style => line.with_attr("style", style),
            };
            at(dxf, &["border"]).children.push(line);
        }
        23 => {}
        5 => at(dxf, &["font"]).children.extend(color(property, "color")),
        _ => at(dxf, &["font"]).children.push(font_property(property)?),
    }
    Some(())
}

fn font_property(property: &mut Record) -> Option<Element> {
    Some(match property.kind {
        24 => value("name", property.short_text()),
        25 => value("b", u8::from(property.u16() >= 700)),
        26 => underline(property.u16()),
        27 => value("vertAlign", word(SCRIPTS, property.u16())?),
        kind @ 28..=35 => {
            let names = "i strike outline shadow condense extend charset family";
            value(word(names, kind - 28)?, property.u8())
        }
        36 => value("sz", f64::from(property.u32()) / 20.0),
        37 => value("scheme", word(SCHEMES, property.u8()).unwrap_or("none")),
        _ => return None,
    })
}

/// The element at a path, made if it is not there yet.
fn at<'a>(root: &'a mut Element, path: &[&str]) -> &'a mut Element {
    path.iter().fold(root, |parent, name| {
        let found = parent.children.iter().position(|child| child.name == *name);
        let index = found.unwrap_or_else(|| {
            parent.children.push(Element::new(name));
            parent.children.len() - 1
        });
        &mut parent.children[index]
    })
}
