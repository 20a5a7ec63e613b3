//! The facets of a format, each with its text form: a list of words such as `Calibri, 11, bold`.
//!
//! A default has no word, since one program writes it out and another does not. A `String` here is
//! a keyword of ECMA-376, kept as the file spells it. Each facet is parsed from its last word to its
//! first, and what is left over is its name or keyword. So any text prints as it was read, even with
//! a font that is called `Frutiger, bold`.

use serde::{Deserialize, Serialize};

use super::color::Color;
use crate::Number;

pub trait Facet: Default + PartialEq {
    fn words(&self) -> Vec<String>;

    fn parse(text: &str) -> Self;

    fn text(&self) -> String {
        self.words().join(", ")
    }

    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// The words of a text form that have not been parsed yet.
struct Unparsed<'a>(Vec<&'a str>);

impl<'a> Unparsed<'a> {
    fn of(text: &'a str) -> Self {
        Self(text.split(", ").filter(|_| !text.is_empty()).collect())
    }

    fn take<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let value = read(self.0.last()?)?;
        self.0.pop();
        Some(value)
    }

    fn flag(&mut self, word: &str) -> bool {
        self.0.pop_if(|last| *last == word).is_some()
    }

    fn color(&mut self) -> Option<Color> {
        self.take(|word| word.parse().ok())
    }

    fn amount(&mut self, label: &str) -> i32 {
        let read = |word: &str| word.strip_prefix(label)?.strip_prefix(' ')?.parse().ok();
        self.take(read).unwrap_or(0)
    }

    fn rest(self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.0.join(", "))
    }
}

fn exact_number(word: &str) -> Option<Number> {
    Number::parse(word.as_bytes()).filter(|number| number.to_string() == word)
}

fn flag(is_on: bool, word: &str) -> Option<String> {
    is_on.then(|| word.to_owned())
}

fn present(words: impl IntoIterator<Item = Option<String>>) -> Vec<String> {
    words.into_iter().flatten().collect()
}

/// Its text form is such as `Calibri, 11, bold, #FF0000`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Font {
    pub name: Option<String>,
    /// In points.
    pub size: Option<Number>,
    pub bold: bool,
    pub italic: bool,
    /// The kind of line, such as `single` or `double`.
    pub underline: Option<String>,
    pub strikethrough: bool,
    pub outline: bool,
    pub shadow: bool,
    pub superscript: bool,
    pub subscript: bool,
    pub color: Option<Color>,
}

impl Facet for Font {
    fn words(&self) -> Vec<String> {
        let underline = self.underline.as_deref().map(|kind| match kind {
            "single" => "underline".to_owned(),
            kind => format!("underline {kind}"),
        });
        present([
            self.name.clone(),
            self.size.map(|size| size.to_string()),
            flag(self.bold, "bold"),
            flag(self.italic, "italic"),
            underline,
            flag(self.strikethrough, "strikethrough"),
            flag(self.outline, "outline"),
            flag(self.shadow, "shadow"),
            flag(self.superscript, "superscript"),
            flag(self.subscript, "subscript"),
            self.color.map(|color| color.to_string()),
        ])
    }

    fn parse(text: &str) -> Self {
        let mut words = Unparsed::of(text);
        Self {
            color: words.color(),
            subscript: words.flag("subscript"),
            superscript: words.flag("superscript"),
            shadow: words.flag("shadow"),
            outline: words.flag("outline"),
            strikethrough: words.flag("strikethrough"),
            underline: words.take(|word| match word {
                "underline" => Some("single".to_owned()),
                word => word.strip_prefix("underline ").map(str::to_owned),
            }),
            italic: words.flag("italic"),
            bold: words.flag("bold"),
            size: words.take(exact_number),
            name: words.rest(),
        }
    }
}

/// What Excel calls a fill. Its text form is such as `#FFCC00` or `gray125, #000000, #FFFFFF`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Background {
    #[default]
    None,
    Solid(Color),
    /// The colours are the pattern's own and then the one behind it, unless they are automatic.
    Pattern {
        kind: String,
        colors: Vec<Color>,
    },
    /// A gradient without an angle spreads from within the cell.
    Gradient {
        degrees: Option<Number>,
        colors: Vec<Color>,
    },
}

const FROM_WITHIN: &str = "gradient from within";

impl Background {
    pub fn colors(&self) -> &[Color] {
        match self {
            Self::None => &[],
            Self::Solid(color) => std::slice::from_ref(color),
            Self::Pattern { colors, .. } | Self::Gradient { colors, .. } => colors,
        }
    }
}

impl Facet for Background {
    fn words(&self) -> Vec<String> {
        let kind = match self {
            Self::None | Self::Solid(_) => None,
            Self::Pattern { kind, .. } => Some(kind.clone()),
            Self::Gradient { degrees, .. } => {
                Some(degrees.map_or(FROM_WITHIN.to_owned(), |it| format!("gradient {it}°")))
            }
        };
        let colors = self.colors().iter().map(Color::to_string);
        kind.into_iter().chain(colors).collect()
    }

    fn parse(text: &str) -> Self {
        if let Ok(color) = text.parse() {
            return Self::Solid(color);
        }
        let mut words = Unparsed::of(text);
        let mut colors = Vec::from_iter(std::iter::from_fn(|| words.color()));
        colors.reverse();
        let Some(kind) = words.rest() else {
            return Self::None;
        };
        let angle = kind.strip_prefix("gradient ");
        let degrees = angle.and_then(|it| exact_number(it.strip_suffix('°')?));
        match degrees.is_some() || kind == FROM_WITHIN {
            true => Self::Gradient { degrees, colors },
            false => Self::Pattern { kind, colors },
        }
    }
}

crate::named_enum! {
    /// Where a line of a border runs. Only tables have the two inner ones.
    Edge {
        Left = "left",
        Right = "right",
        Top = "top",
        Bottom = "bottom",
        Vertical = "vertical",
        Horizontal = "horizontal",
        DiagonalUp = "diagonal-up",
        DiagonalDown = "diagonal-down",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BorderLine {
    pub edge: Edge,
    /// Such as `thin` or `mediumDashed`.
    pub style: String,
    pub color: Option<Color>,
}

/// Its text form is such as `top thin, bottom double #000000`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Border(pub Vec<BorderLine>);

impl Facet for Border {
    fn words(&self) -> Vec<String> {
        let word = |BorderLine { edge, style, color }: &BorderLine| match color {
            Some(color) => format!("{edge} {style} {color}"),
            None => format!("{edge} {style}"),
        };
        self.0.iter().map(word).collect()
    }

    fn parse(text: &str) -> Self {
        let line = |word: &str| {
            let (edge, rest) = word.split_once(' ')?;
            let colored = rest.rsplit_once(' ');
            let colored = colored.and_then(|(style, color)| Some((style, color.parse().ok()?)));
            Some(BorderLine {
                edge: edge.parse().ok()?,
                style: colored.map_or(rest, |(style, _)| style).to_owned(),
                color: colored.map(|(_, color)| color),
            })
        };
        Self(text.split(", ").filter_map(line).collect())
    }
}

/// How a value stands in its cell. Its text form is such as `center, wrap, indent 1`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Placement {
    pub horizontal: Option<String>,
    pub vertical: Option<String>,
    pub wrap: bool,
    pub shrink: bool,
    pub indent: i32,
    pub rotation: i32,
    pub reading_order: i32,
    /// The cell draws its value as a checkbox.
    pub checkbox: bool,
}

impl Facet for Placement {
    fn words(&self) -> Vec<String> {
        let amount = |label, amount| (amount != 0).then(|| format!("{label} {amount}"));
        present([
            self.horizontal.clone(),
            self.vertical.as_ref().map(|it| format!("vertical {it}")),
            flag(self.wrap, "wrap"),
            flag(self.shrink, "shrink"),
            amount("indent", self.indent),
            amount("rotation", self.rotation),
            amount("reading order", self.reading_order),
            flag(self.checkbox, "checkbox"),
        ])
    }

    fn parse(text: &str) -> Self {
        let mut words = Unparsed::of(text);
        Self {
            checkbox: words.flag("checkbox"),
            reading_order: words.amount("reading order"),
            rotation: words.amount("rotation"),
            indent: words.amount("indent"),
            shrink: words.flag("shrink"),
            wrap: words.flag("wrap"),
            vertical: words.take(|word| word.strip_prefix("vertical ").map(str::to_owned)),
            horizontal: words.rest(),
        }
    }
}

/// What holds for a cell once its sheet is protected. Its text form is `unlocked, formula hidden`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Protection {
    pub unlocked: bool,
    pub formula_hidden: bool,
}

impl Facet for Protection {
    fn words(&self) -> Vec<String> {
        present([
            flag(self.unlocked, "unlocked"),
            flag(self.formula_hidden, "formula hidden"),
        ])
    }

    fn parse(text: &str) -> Self {
        let mut words = Unparsed::of(text);
        Self {
            formula_hidden: words.flag("formula hidden"),
            unlocked: words.flag("unlocked"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prints_as_read<T: Facet>(texts: &[&str]) {
        for text in texts.iter().chain(&[""]) {
            assert_eq!(T::parse(text).text(), *text);
        }
    }

    #[test]
    fn a_facet_prints_as_it_was_read() {
        prints_as_read::<Font>(&[
            "Arial, 10.5, bold, underline double, subscript, theme:dk2-25%",
            "Frutiger, bold, 9, italic",
            ", 11",
        ]);
        prints_as_read::<Background>(&["#FFCC00", "solid", "gradient 90°, #000000, theme:lt1"]);
        prints_as_read::<Border>(&["left thin, diagonal-up mediumDashed #FF0000"]);
        prints_as_read::<Placement>(&["center, vertical top, wrap, rotation 90, checkbox"]);
        prints_as_read::<Protection>(&["unlocked, formula hidden"]);
    }

    #[test]
    fn a_word_in_the_name_of_a_font_is_no_style() {
        let font = Font::parse("Frutiger, bold, 9, italic");
        assert_eq!(font.name.as_deref(), Some("Frutiger, bold"));
        assert!(font.italic && !font.bold);
    }
}
