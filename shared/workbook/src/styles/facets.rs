//! Fonts, fills, borders, alignment and protection in words. Defaults say nothing, since one
//! program writes them out and another does not.

use xldiff_package::xml::Element;

use super::Palette;

fn joined(words: impl IntoIterator<Item = Option<String>>) -> String {
    words
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(", ")
        .replace('\r', "\n")
}

fn word(present: bool, word: &str) -> Option<String> {
    present.then(|| word.to_owned())
}

fn color(parent: &Element, name: &str, palette: &Palette) -> Option<String> {
    palette.describe(parent.child(name)?)
}

pub(super) fn font(font: &Element, palette: &Palette) -> String {
    let value = |name| font.child(name).and_then(|child| child.attr("val"));
    let on = |name| {
        font.child(name)
            .is_some_and(|child| child.flag("val") != Some(false))
    };
    let underline = font.child("u").and_then(|line| match line.attr("val") {
        Some("none") => None,
        Some("single") | None => Some("underline".to_owned()),
        Some(kind) => Some(format!("underline {kind}")),
    });
    let name = value("scheme").and_then(|scheme| palette.theme_font(scheme));
    let size = value("sz").and_then(|size| size.parse::<f32>().ok());
    joined([
        name.or(value("name")).or(value("rFont")).map(str::to_owned),
        size.map(|size| size.to_string()),
        word(on("b"), "bold"),
        word(on("i"), "italic"),
        underline,
        word(on("strike"), "strikethrough"),
        word(on("outline"), "outline"),
        word(on("shadow"), "shadow"),
        value("vertAlign")
            .filter(|&place| place != "baseline")
            .map(str::to_owned),
        color(font, "color", palette),
    ])
}

pub(super) fn fill(fill: &Element, palette: &Palette) -> String {
    if let Some(gradient) = fill.child("gradientFill") {
        let shape = match gradient.attr("type") {
            Some("path") => "gradient from within".to_owned(),
            _ => format!("gradient {}°", gradient.number("degree").unwrap_or(0.0f32)),
        };
        let stops = gradient
            .children("stop")
            .map(|stop| color(stop, "color", palette));
        return joined([Some(shape)].into_iter().chain(stops));
    }
    let Some(pattern) = fill.child("patternFill") else {
        return String::new();
    };
    let front = color(pattern, "fgColor", palette);
    match pattern.attr("patternType").unwrap_or("none") {
        "none" => String::new(),
        "solid" => front.unwrap_or_else(|| "solid".to_owned()),
        kind => joined([
            Some(kind.to_owned()),
            front,
            color(pattern, "bgColor", palette),
        ]),
    }
}

/// In a `<dxf>` a solid fill is the default, and its colour is the background's.
pub(super) fn differential_fill(element: &Element, palette: &Palette) -> String {
    let is_solid = |pattern: &&Element| matches!(pattern.attr("patternType"), None | Some("solid"));
    match element.child("patternFill").filter(is_solid) {
        Some(pattern) => (color(pattern, "bgColor", palette))
            .or_else(|| color(pattern, "fgColor", palette))
            .unwrap_or_default(),
        None => fill(element, palette),
    }
}

pub(super) fn border(border: &Element, palette: &Palette) -> String {
    let slants = |way| border.flag(way) == Some(true);
    // Strict OOXML says start and end.
    let sides = [
        ("left", "left", true),
        ("left", "start", true),
        ("right", "right", true),
        ("right", "end", true),
        ("top", "top", true),
        ("bottom", "bottom", true),
        ("vertical", "vertical", true),
        ("horizontal", "horizontal", true),
        ("diagonal-up", "diagonal", slants("diagonalUp")),
        ("diagonal-down", "diagonal", slants("diagonalDown")),
    ];
    joined(sides.map(|(side, name, drawn)| {
        let line = border.child(name).filter(|_| drawn)?;
        let style = line.attr("style").filter(|&style| style != "none")?;
        Some(match color(line, "color", palette) {
            Some(color) => format!("{side} {style} {color}"),
            None => format!("{side} {style}"),
        })
    }))
}

pub(super) fn alignment(alignment: &Element) -> String {
    let on = |name| alignment.flag(name) == Some(true);
    let amount = |name, label: &str| {
        let amount = alignment
            .number::<i32>(name)
            .filter(|&amount| amount != 0)?;
        Some(format!("{label} {amount}"))
    };
    let vertical = alignment
        .attr("vertical")
        .filter(|&place| place != "bottom");
    joined([
        alignment
            .attr("horizontal")
            .filter(|&place| place != "general")
            .map(str::to_owned),
        vertical.map(|place| format!("vertical {place}")),
        word(on("wrapText"), "wrap"),
        word(on("shrinkToFit"), "shrink"),
        amount("indent", "indent"),
        amount("textRotation", "rotation"),
        amount("readingOrder", "reading order"),
    ])
}

/// A cell format's alignment, and whether it draws a checkbox, which is all that an `xfComplement` can add.
pub(super) fn layout(xf: &Element) -> String {
    let alignment = xf.child("alignment").map(alignment);
    joined([
        alignment.filter(|words| !words.is_empty()),
        word(xf.find("xfComplement").is_some(), "checkbox"),
    ])
}

pub(super) fn protection(protection: &Element) -> String {
    joined([
        word(protection.flag("locked") == Some(false), "unlocked"),
        word(protection.flag("hidden") == Some(true), "formula hidden"),
    ])
}
