//! `styles.bin` as `styles.xml`.

use xldiff_package::xml::Element;

use super::differential::differential;
use super::facets::{
    HORIZONTAL, LINES, PATTERNS, SCHEMES, SCRIPTS, VERTICAL, gradient, underline, value, with_color,
};
use super::record::Record;
use super::tree::{Attributes, TreeAddition, open, skip_block, word};

const GRADIENT: u32 = 0x28;
const TABLE_AREAS: &str = "wholeTable headerRow totalRow firstColumn lastColumn firstRowStripe \
    secondRowStripe firstColumnStripe secondColumnStripe firstHeaderCell lastHeaderCell \
    firstTotalCell lastTotalCell firstSubtotalColumn secondSubtotalColumn thirdSubtotalColumn \
    firstSubtotalRow secondSubtotalRow thirdSubtotalRow blankRow firstColumnSubheading \
    secondColumnSubheading thirdColumnSubheading firstRowSubheading secondRowSubheading \
    thirdRowSubheading pageFieldLabels pageFieldValues";

/// The list of differential formats that the conditional formats of Excel 2010 and later point into.
pub const NEWER_DXFS: &str = "dxfs14";

pub fn decode(record: &mut Record) -> Option<TreeAddition> {
    Some(match record.kind {
        278 => open(record, "styleSheet"),
        615 => open(record, "numFmts"),
        611 => open(record, "fonts"),
        603 => open(record, "fills"),
        613 => open(record, "borders"),
        626 => open(record, "cellStyleXfs"),
        617 => open(record, "cellXfs"),
        619 => open(record, "cellStyles"),
        505 => open(record, "dxfs"),
        1172 => open(record, NEWER_DXFS),
        508 => open(record, "tableStyles"),
        473 => open(record, "colors"),
        565 => open(record, "indexedColors"),
        510 => {
            let style = Element::new("tableStyle").with_bits(record.u16(), "- pivot table");
            TreeAddition::Open(style.with_attr("name", record.skip(4).text()), 511)
        }
        // Recent colours, and the formats and styles of slicers and timelines.
        569 | 1131 | 2096 | 2103 => skip_block(record),
        1025 => TreeAddition::Skip,
        _ => TreeAddition::Leaf(leaf(record)?),
    })
}

fn leaf(record: &mut Record) -> Option<Element> {
    Some(match record.kind {
        44 => Element::new("numFmt")
            .with_attr("numFmtId", record.u16())
            .with_attr("formatCode", record.text()),
        43 => font(record),
        45 => fill(record)?,
        46 => border(record)?,
        47 => cell_format(record)?,
        48 => {
            let (format, flags, builtin) = (record.u32(), record.u16(), record.u8());
            Element::new("cellStyle")
                .with_attr("name", record.skip(1).text())
                .with_attr("xfId", format)
                .with_optional("builtinId", (flags & 1 != 0).then_some(builtin))
                .with_bits(flags, "- hidden customBuiltin")
        }
        507 => differential(record)?,
        1171 => differential(record.skip(4))?,
        512 => Element::new("tableStyleElement")
            .with_attr("type", word(TABLE_AREAS, record.u32())?)
            .with_attr("size", record.u32())
            .with_optional("dxfId", record.index()),
        475 => Element::new("rgbColor")
            .with_attr("rgb", format!("00{}", hex::encode_upper(record.take(3)))),
        _ => return None,
    })
}

fn font(record: &mut Record) -> Element {
    let (twips, flags, weight, script) = (record.u16(), record.u16(), record.u16(), record.u16());
    let [underlined, family, charset, _] = record.array();
    let mut font = with_color(Element::new("font"), record, "color");
    let parts = &mut font.children;
    let effects = [
        (1, "i"),
        (3, "strike"),
        (4, "outline"),
        (5, "shadow"),
        (6, "condense"),
        (7, "extend"),
    ];
    let effects = effects.iter().filter(|(bit, _)| flags >> bit & 1 != 0);
    parts.extend(effects.map(|(_, name)| Element::new(name)));
    parts.extend((weight >= 700).then(|| Element::new("b")));
    parts.extend((underlined != 0).then(|| underline(underlined.into())));
    parts.extend(
        word(SCRIPTS, script)
            .filter(|_| script != 0)
            .map(|it| value("vertAlign", it)),
    );
    parts.push(value("sz", f64::from(twips) / 20.0));
    parts.extend([value("family", family), value("charset", charset)]);
    parts.extend(word(SCHEMES, record.u8()).map(|scheme| value("scheme", scheme)));
    parts.push(value("name", record.text()));
    font
}

fn fill(record: &mut Record) -> Option<Element> {
    let pattern = record.u32();
    let fill = if pattern == GRADIENT {
        let mut gradient = gradient(record.skip(16))?;
        gradient.children = record.list(|record| {
            with_color(Element::new("stop"), record, "color").with_attr("position", record.f64())
        });
        gradient
    } else {
        let fill = Element::new("patternFill").with_attr("patternType", word(PATTERNS, pattern)?);
        let mut fill = with_color(with_color(fill, record, "fgColor"), record, "bgColor");
        // The XML leaves out the system's own two colours, when those are the ones.
        let indexes: Vec<_> = fill.children.iter().map(|it| it.attr("indexed")).collect();
        if indexes == [Some("64"), Some("65")] {
            fill.children.clear();
        }
        fill
    };
    Some(Element::new("fill").with_child(fill))
}

fn border(record: &mut Record) -> Option<Element> {
    let mut border = Element::new("border").with_bits(record.u8(), "diagonalDown diagonalUp");
    for side in ["top", "bottom", "left", "right", "diagonal"] {
        let style = word(LINES, record.u8())?;
        let line = with_color(Element::new(side), record.skip(1), "color");
        if style != "none" {
            border.children.push(line.with_attr("style", style));
        }
    }
    Some(border)
}

fn cell_format(record: &mut Record) -> Option<Element> {
    let parent = Some(record.u16()).filter(|&parent| parent != u16::MAX);
    let mut format = Element::new("xf").with_optional("xfId", parent);
    for name in ["numFmtId", "fontId", "fillId", "borderId"] {
        format.set(name, record.u16());
    }
    let (rotation, indent, flags) = (record.u8(), record.u8(), record.u16());
    let alignment = Element::new("alignment")
        .with_attr("horizontal", word(HORIZONTAL, flags & 7)?)
        .with_attr("vertical", word(VERTICAL, flags >> 3 & 7)?)
        .with_attr("textRotation", rotation)
        .with_attr("indent", indent)
        .with_bits(flags >> 6, "wrapText justifyLastLine shrinkToFit")
        .with_attr("readingOrder", flags >> 10 & 3);
    let protection = Element::new("protection").with_bits(flags >> 12, "locked hidden");
    let format = format.with_bits(flags >> 14, "pivotButton quotePrefix");
    Some(format.with_child(alignment).with_child(protection))
}
