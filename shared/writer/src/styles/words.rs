//! Makes XML from the words in which a snapshot says how something looks.

use crate::package::Node;

/// A cell's theme numbers have light before dark, unlike the theme part.
const ROLES: [&str; 12] = [
    "lt1", "dk1", "lt2", "dk2", "accent1", "accent2", "accent3", "accent4", "accent5", "accent6",
    "hlink", "folHlink",
];

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(", ").filter(|word| !word.is_empty())
}

/// From `#RRGGBB` or `theme:accent1+40%`. `None` for a word that is no colour.
pub(crate) fn color(element: &str, word: &str) -> Option<Node> {
    let (base, tint) = word.split_at(word.find(['+', '-']).unwrap_or(word.len()));
    let mut node = match base.strip_prefix("theme:") {
        Some(role) => Node::new(element).with("theme", ROLES.iter().position(|it| *it == role)?),
        None => Node::new(element).with("rgb", format!("FF{}", base.strip_prefix('#')?)),
    };
    let percent = tint.trim_end_matches('%').parse::<f64>().ok();
    node.set_or_unset("tint", percent.map(|percent| percent / 100.0));
    Some(node)
}

/// `element` is `font`, or `rPr` for a run of text.
pub(crate) fn font(element: &str, text: &str) -> Node {
    const ORDER: [&str; 9] = [
        "b",
        "i",
        "strike",
        "outline",
        "shadow",
        "u",
        "vertAlign",
        "sz",
        "color",
    ];
    let name = if element == "rPr" { "rFont" } else { "name" };
    let mut font = Node::new(element);
    for word in words(text) {
        font.children.push(match word {
            "bold" => Node::new("b"),
            "italic" => Node::new("i"),
            "strikethrough" => Node::new("strike"),
            "outline" | "shadow" => Node::new(word),
            "underline" => Node::new("u"),
            "superscript" | "subscript" => Node::new("vertAlign").with("val", word),
            _ if word.parse::<f32>().is_ok() => Node::new("sz").with("val", word),
            _ => match word.strip_prefix("underline ") {
                Some(kind) => Node::new("u").with("val", kind),
                None => color("color", word).unwrap_or_else(|| Node::new(name).with("val", word)),
            },
        });
    }
    let rank = |node: &Node| ORDER.iter().position(|it| *it == node.name);
    font.children
        .sort_by_key(|node| rank(node).unwrap_or(ORDER.len()));
    font
}

pub(super) fn fill(text: &str) -> Node {
    let first = words(text).next().unwrap_or("none");
    let kind = if color("color", first).is_some() {
        "solid"
    } else {
        first
    };
    let mut pattern = Node::new("patternFill").with("patternType", kind);
    let colors = words(text).filter(|word| color("color", word).is_some());
    let colors = ["fgColor", "bgColor"].into_iter().zip(colors);
    pattern.children = colors
        .filter_map(|(name, word)| color(name, word))
        .collect();
    Node::new("fill").with_child(pattern)
}

pub(super) fn border(text: &str) -> Node {
    let mut border = Node::new("border");
    border.children = ["left", "right", "top", "bottom", "diagonal"]
        .map(Node::new)
        .into();
    for line in words(text) {
        let mut pieces = line.split(' ');
        let side = match pieces.next().unwrap_or_default() {
            "diagonal-up" => {
                border.set("diagonalUp", 1);
                "diagonal"
            }
            "diagonal-down" => {
                border.set("diagonalDown", 1);
                "diagonal"
            }
            side => side,
        };
        let side = border.ensure(side);
        side.set_or_unset("style", pieces.next());
        side.children = Vec::from_iter(pieces.next().and_then(|word| color("color", word)));
    }
    border
}

pub(super) fn alignment(text: &str) -> Node {
    let mut alignment = Node::new("alignment");
    for word in words(text) {
        match word.rsplit_once(' ').unwrap_or((word, "")) {
            ("wrap", _) => alignment.set("wrapText", 1),
            ("shrink", _) => alignment.set("shrinkToFit", 1),
            ("vertical", place) => alignment.set("vertical", place),
            ("indent", amount) => alignment.set("indent", amount),
            ("rotation", amount) => alignment.set("textRotation", amount),
            ("reading order", order) => alignment.set("readingOrder", order),
            ("checkbox", _) => {}
            (place, _) => alignment.set("horizontal", place),
        }
    }
    alignment
}

pub(super) fn protection(text: &str) -> Node {
    let mut protection = Node::new("protection");
    for word in words(text) {
        match word {
            "unlocked" => protection.set("locked", 0),
            _ => protection.set("hidden", 1),
        }
    }
    protection
}
