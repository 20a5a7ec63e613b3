//! Everything in a workbook besides cells and code, in one shape: a name, a place, and fields.
//!
//! One shape means one text form and one comparison. The diff maps an old object's `ranges` and
//! formula fields through the alignment, pairs it with a new one by name, else by place, else by
//! likeness, and reports the fields that still differ.

use std::fmt;

use serde::{Deserialize, Serialize};
use xldiff_formula::Range;

use crate::typed::with_line_feeds;
use crate::{Category, Kind};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldValue {
    Text(String),
    /// Spelled as Excel shows it, without its `=`. A range on the object's own sheet is one too.
    Formula(String),
}

impl FieldValue {
    pub fn as_str(&self) -> &str {
        let (FieldValue::Text(text) | FieldValue::Formula(text)) = self;
        text
    }
}

impl fmt::Display for FieldValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            FieldValue::Text(text) => f.write_str(text),
            FieldValue::Formula(formula) => write!(f, "={formula}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Field {
    pub key: String,
    pub value: FieldValue,
}

/// Ordered fields. A key that repeats is a list: the diff then says "columns added: Region".
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fields(pub Vec<Field>);

impl Fields {
    pub fn text(&mut self, key: impl AsRef<str>, text: impl AsRef<str>) -> &mut Self {
        self.push(
            key.as_ref(),
            FieldValue::Text(with_line_feeds(text.as_ref())),
        )
    }

    pub fn formula(&mut self, key: impl AsRef<str>, formula: impl AsRef<str>) -> &mut Self {
        self.push(
            key.as_ref(),
            FieldValue::Formula(with_line_feeds(formula.as_ref())),
        )
    }

    fn push(&mut self, key: &str, value: FieldValue) -> &mut Self {
        let key = with_line_feeds(key);
        self.0.push(Field { key, value });
        self
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter()
            .find(|field| field.key == key)
            .map(|field| field.value.as_str())
    }

    pub fn all<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.iter()
            .filter(move |field| field.key == key)
            .map(|field| field.value.as_str())
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Field> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Object {
    pub kind: Kind,
    pub name: String,
    /// On the object's own sheet.
    pub ranges: Vec<Range>,
    pub fields: Fields,
    /// The XML of a chart or pivot that could not be read. It is kept, and never compared: give
    /// such an object a `sha256` field too.
    pub raw_xml: Option<String>,
}

impl Object {
    pub fn named(kind: Kind, name: impl AsRef<str>) -> Self {
        Self {
            kind,
            name: with_line_feeds(name.as_ref()),
            ranges: Vec::new(),
            fields: Fields::default(),
            raw_xml: None,
        }
    }

    pub fn at(kind: Kind, ranges: Vec<Range>) -> Self {
        Self {
            ranges,
            ..Self::named(kind, "")
        }
    }

    /// The category of its changes: its kind's, but for the two kinds that hold several things.
    pub fn category(&self, is_on_sheet: bool) -> Category {
        match self.kind {
            Kind::RichValue if self.fields.get("type") == Some("picture") => Category::Image,
            Kind::Setting if is_on_sheet => Category::Sheet,
            kind => kind.info().category,
        }
    }

    /// The ranges as a snapshot lists them: `A1:B2 D4`.
    pub fn place(&self) -> String {
        Range::spell_list(&self.ranges)
    }
}
