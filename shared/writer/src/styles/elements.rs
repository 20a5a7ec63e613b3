//! The XML of the facets of a format (ECMA-376 part 1, 18.8).

use xldiff_package::xml::Element;
use xldiff_snapshot::{Background, BaseColor, Border, Color, Edge, Font, Placement, Protection};

pub(crate) fn color(element: &str, color: Color) -> Element {
    let mut node = match color.base {
        BaseColor::Theme(role) => Element::new(element).with_attr("theme", role),
        BaseColor::Rgb([red, green, blue]) => {
            Element::new(element).with_attr("rgb", format!("FF{red:02X}{green:02X}{blue:02X}"))
        }
    };
    let tint = f64::from(color.tint) / 100.0;
    node.set_or_unset("tint", (color.tint != 0).then_some(tint));
    node
}

/// `element` is `font`, or `rPr` for a run of text.
pub(crate) fn font(element: &str, font: &Font) -> Element {
    let name = if element == "rPr" { "rFont" } else { "name" };
    let flag = |is_on: bool, name| is_on.then(|| Element::new(name));
    let valued = |name, value: &str| Element::new(name).with_attr("val", value);
    Element::new(element).with_children(
        [
            flag(font.bold, "b"),
            flag(font.italic, "i"),
            flag(font.strikethrough, "strike"),
            flag(font.outline, "outline"),
            flag(font.shadow, "shadow"),
            font.underline.as_deref().map(|kind| valued("u", kind)),
            font.superscript.then(|| valued("vertAlign", "superscript")),
            font.subscript.then(|| valued("vertAlign", "subscript")),
            font.size.map(|size| valued("sz", &size.to_string())),
            font.color.map(|it| color("color", it)),
            font.name.as_deref().map(|it| valued(name, it)),
        ]
        .into_iter()
        .flatten(),
    )
}

pub(super) fn fill(fill: &Background) -> Element {
    let pattern = |kind: &str| {
        let colors = ["fgColor", "bgColor"].into_iter().zip(fill.colors());
        let pattern = Element::new("patternFill").with_attr("patternType", kind);
        pattern.with_children(colors.map(|(name, it)| color(name, *it)))
    };
    Element::new("fill").with_child(match fill {
        Background::None => pattern("none"),
        Background::Solid(_) => pattern("solid"),
        Background::Pattern { kind, .. } => pattern(kind),
        // A snapshot does not say where the stops are, so they are spread evenly.
        Background::Gradient { degrees, colors } => {
            let gaps = colors.len().saturating_sub(1).max(1) as f64;
            let stops = colors.iter().enumerate().map(|(index, it)| {
                let stop = Element::new("stop").with_attr("position", index as f64 / gaps);
                stop.with_child(color("color", *it))
            });
            let gradient = Element::new("gradientFill").with_children(stops);
            match degrees {
                Some(degrees) => gradient.with_attr("degree", degrees),
                None => gradient.with_attr("type", "path"),
            }
        }
    })
}

pub(super) fn border(lines: &Border) -> Element {
    let sides = ["left", "right", "top", "bottom", "diagonal"];
    let mut border = Element::new("border").with_children(sides.map(Element::new));
    for line in &lines.0 {
        let slant = match line.edge {
            Edge::DiagonalUp => Some("diagonalUp"),
            Edge::DiagonalDown => Some("diagonalDown"),
            _ => None,
        };
        slant.into_iter().for_each(|way| border.set(way, 1));
        let side = border.ensure(slant.map_or(line.edge.name(), |_| "diagonal"));
        side.set("style", &line.style);
        side.children = Vec::from_iter(line.color.map(|it| color("color", it)));
    }
    border
}

pub(super) fn alignment(placement: &Placement) -> Element {
    let mut node = Element::new("alignment");
    node.set_or_unset("horizontal", placement.horizontal.as_ref());
    node.set_or_unset("vertical", placement.vertical.as_ref());
    for (name, amount) in [
        ("wrapText", placement.wrap.into()),
        ("shrinkToFit", placement.shrink.into()),
        ("indent", placement.indent),
        ("textRotation", placement.rotation),
        ("readingOrder", placement.reading_order),
    ] {
        node.set_or_unset(name, (amount != 0).then_some(amount));
    }
    node
}

pub(super) fn protection(protection: Protection) -> Element {
    let mut node = Element::new("protection");
    node.set_or_unset("locked", protection.unlocked.then_some(0));
    node.set_or_unset("hidden", protection.formula_hidden.then_some(1));
    node
}
