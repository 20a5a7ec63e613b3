//! Reads the fonts, fills, borders, alignment and protection of formats (ECMA-376 part 1, 18.8).

use xldiff_package::xml::Element;
use xldiff_snapshot::{Background, Border, BorderLine, Color, Edge, Font, Number};
use xldiff_snapshot::{Placement, Protection};

use super::colors::Palette;

/// In bytes. It is longer than any name or code that Excel takes.
const LONGEST_NAME: usize = 1024;
/// Excel's gradients have two or three.
const MOST_STOPS: usize = 64;

/// Each format repeats its names and keywords, so their length is bounded.
pub(super) fn bounded(text: &str) -> String {
    text[..text.floor_char_boundary(LONGEST_NAME)].to_owned()
}

fn keyword(text: Option<&str>, default: &str) -> Option<String> {
    let text = text.filter(|&text| text != default)?;
    Some(bounded(text).replace('\r', "\n"))
}

/// Excel keeps sizes and angles in single precision, and some programs write out more digits.
fn measure(value: f32) -> Option<Number> {
    Number::parse(value.to_string().as_bytes())
}

fn color(parent: &Element, name: &str, palette: &Palette) -> Option<Color> {
    palette.color(parent.child(name)?)
}

pub(super) fn font(font: &Element, palette: &Palette) -> Font {
    let value = |name| font.child(name).and_then(|child| child.attr("val"));
    let on = |name| {
        font.child(name)
            .is_some_and(|child| child.flag("val") != Some(false))
    };
    let name = value("scheme").and_then(|scheme| palette.theme_font(scheme));
    let name = name.or(value("name")).or(value("rFont"));
    let underline = font.child("u").map(|it| it.attr("val").unwrap_or("single"));
    Font {
        name: name.map(|name| bounded(name).replace('\r', "\n")),
        size: value("sz").and_then(|size| measure(size.parse().ok()?)),
        bold: on("b"),
        italic: on("i"),
        underline: keyword(underline, "none"),
        strikethrough: on("strike"),
        outline: on("outline"),
        shadow: on("shadow"),
        superscript: value("vertAlign") == Some("superscript"),
        subscript: value("vertAlign") == Some("subscript"),
        color: color(font, "color", palette),
    }
}

pub(super) fn fill(fill: &Element, palette: &Palette) -> Background {
    if let Some(gradient) = fill.child("gradientFill") {
        let stops = gradient.children("stop").take(MOST_STOPS);
        let degrees = measure(gradient.number("degree").unwrap_or(0.0));
        return Background::Gradient {
            degrees: degrees.filter(|_| gradient.attr("type") != Some("path")),
            colors: Vec::from_iter(stops.filter_map(|stop| color(stop, "color", palette))),
        };
    }
    let Some(pattern) = fill.child("patternFill") else {
        return Background::None;
    };
    let [front, back] = ["fgColor", "bgColor"].map(|name| color(pattern, name, palette));
    match (keyword(pattern.attr("patternType"), "none"), front) {
        (None, _) => Background::None,
        (Some(kind), Some(color)) if kind == "solid" => Background::Solid(color),
        (Some(kind), _) => Background::Pattern {
            colors: Vec::from_iter(front.into_iter().chain(back).filter(|_| kind != "solid")),
            kind,
        },
    }
}

/// In a `<dxf>` a solid fill is the default, and its colour is the background's.
pub(super) fn differential_fill(element: &Element, palette: &Palette) -> Background {
    let is_solid = |pattern: &&Element| matches!(pattern.attr("patternType"), None | Some("solid"));
    match element.child("patternFill").filter(is_solid) {
        Some(pattern) => (color(pattern, "bgColor", palette))
            .or_else(|| color(pattern, "fgColor", palette))
            .map_or(Background::None, Background::Solid),
        None => fill(element, palette),
    }
}

pub(super) fn border(border: &Element, palette: &Palette) -> Border {
    let slants = |way| border.flag(way) == Some(true);
    // Strict OOXML says start and end.
    let edges = [
        (Edge::Left, "left", true),
        (Edge::Left, "start", true),
        (Edge::Right, "right", true),
        (Edge::Right, "end", true),
        (Edge::Top, "top", true),
        (Edge::Bottom, "bottom", true),
        (Edge::Vertical, "vertical", true),
        (Edge::Horizontal, "horizontal", true),
        (Edge::DiagonalUp, "diagonal", slants("diagonalUp")),
        (Edge::DiagonalDown, "diagonal", slants("diagonalDown")),
    ];
    let line = |(edge, name, is_drawn)| {
        let line = border.child(name).filter(|_| is_drawn)?;
        Some(BorderLine {
            edge,
            style: keyword(line.attr("style"), "none")?,
            color: color(line, "color", palette),
        })
    };
    Border(edges.into_iter().filter_map(line).collect())
}

pub(super) fn alignment(alignment: &Element) -> Placement {
    let on = |name| alignment.flag(name) == Some(true);
    let amount = |name| alignment.number(name).unwrap_or(0);
    Placement {
        horizontal: keyword(alignment.attr("horizontal"), "general"),
        vertical: keyword(alignment.attr("vertical"), "bottom"),
        wrap: on("wrapText"),
        shrink: on("shrinkToFit"),
        indent: amount("indent"),
        rotation: amount("textRotation"),
        reading_order: amount("readingOrder"),
        checkbox: false,
    }
}

/// A checkbox is all that an `xfComplement` can add to a cell format.
pub(super) fn placement(xf: &Element) -> Placement {
    Placement {
        checkbox: xf.find("xfComplement").is_some(),
        ..xf.child("alignment").map(alignment).unwrap_or_default()
    }
}

pub(super) fn protection(protection: &Element) -> Protection {
    Protection {
        unlocked: protection.flag("locked") == Some(false),
        formula_hidden: protection.flag("hidden") == Some(true),
    }
}
