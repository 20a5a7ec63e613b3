//! A cell's format, known by what it looks like and never by its index.

use serde::{Deserialize, Serialize};

use super::facets::{Background, Border, Facet, Font, Placement, Protection};
use crate::Fields;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Format {
    /// The number format's code, such as `#,##0.00`.
    pub number: String,
    pub font: Font,
    pub fill: Background,
    pub border: Border,
    pub align: Placement,
    pub protection: Protection,
}

impl Default for Format {
    fn default() -> Self {
        Self {
            number: "General".to_owned(),
            font: Font::default(),
            fill: Background::None,
            border: Border::default(),
            align: Placement::default(),
            protection: Protection::default(),
        }
    }
}

impl Format {
    /// The name and the words of each facet but the number format.
    pub fn facets(&self) -> [(&'static str, Vec<String>); 5] {
        [
            ("font", self.font.words()),
            ("fill", self.fill.words()),
            ("border", self.border.words()),
            ("align", self.align.words()),
            ("protection", self.protection.words()),
        ]
    }

    /// Sets a facet from its text form. `None` if no facet has that name.
    pub fn set_facet(&mut self, name: &str, text: &str) -> Option<()> {
        match name {
            "number" => text.clone_into(&mut self.number),
            "font" => self.font = Facet::parse(text),
            "fill" => self.fill = Facet::parse(text),
            "border" => self.border = Facet::parse(text),
            "align" => self.align = Facet::parse(text),
            "protection" => self.protection = Facet::parse(text),
            _ => return None,
        }
        Some(())
    }

    /// The format of a named style. `None` for a table's style, which has many.
    pub fn of_style(style: &Fields) -> Option<Self> {
        style.get("number")?;
        let mut format = Self::default();
        for field in style.iter() {
            format.set_facet(&field.key, field.value.as_str());
        }
        Some(format)
    }

    /// Gives a named style this format.
    pub fn add_to_style(&self, style: &mut Fields) {
        style.text("number", &self.number);
        for (name, words) in self.facets().iter().filter(|it| !it.1.is_empty()) {
            style.text(name, words.join(", "));
        }
    }
}
