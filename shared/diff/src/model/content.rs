//! What a cell holds. A long diff has millions of these, so most take 24 bytes and no allocation.

use ecow::EcoString;
use serde::{Deserialize, Serialize};
use xldiff_formula::CellRef;
use xldiff_snapshot::{Calendar, Cell, Fill, Number, Snapshot, TextRun, Value, ValueType};

/// A cell of a workbook: the index of its sheet among the tabs, and its address.
pub type Place = (usize, CellRef);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Content(Form);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Form {
    /// Its type and text say all that there is to say.
    Plain(ValueType, EcoString),
    Detailed(Box<Details>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Details {
    kind: ValueType,
    text: EcoString,
    /// A text value is in `text`. Empty for a formula.
    value: Value<()>,
    fill: Option<Fill>,
    fonts: Box<[TextRun]>,
}

impl From<Details> for Content {
    fn from(details: Details) -> Self {
        let is_plain = details.fill.is_none()
            && details.fonts.is_empty()
            && details.value == spelled_value(details.kind, &details.text);
        Self(match is_plain {
            true => Form::Plain(details.kind, details.text),
            false => Form::Detailed(Box::new(details)),
        })
    }
}

impl Details {
    fn new(kind: ValueType, text: &str, value: Value<()>) -> Self {
        Self {
            kind,
            text: text.into(),
            value,
            fill: None,
            fonts: Box::default(),
        }
    }
}

fn spelled_value(kind: ValueType, text: &str) -> Value<()> {
    match kind {
        ValueType::Number => Number::parse(text.as_bytes()).map_or(Value::Empty, Value::Number),
        ValueType::Text => Value::Text(()),
        ValueType::Error => Value::Error(()),
        ValueType::Boolean => Value::Boolean(text == "TRUE"),
        ValueType::Formula | ValueType::Date => Value::Empty,
    }
}

impl Content {
    pub(crate) fn of(snapshot: &Snapshot, sheet: usize, cell: &Cell<'_>) -> Option<Self> {
        let sheet = &snapshot.sheets[sheet];
        let text = sheet.cells.content(cell, snapshot.calendar);
        let value = match cell.formula {
            Some(_) => Value::Empty,
            None => cell.value.map(drop),
        };
        Some(Self::from(Details {
            fill: sheet.cells.fill_from(cell.at),
            fonts: sheet.rich_text.at(cell.at).into(),
            ..Details::new(cell.value_type()?, &text, value)
        }))
    }

    /// `None` for an empty cell, and for one that an array formula elsewhere fills.
    pub fn at(snapshot: &Snapshot, (sheet, at): Place) -> Option<Self> {
        let cell = snapshot.sheets[sheet]
            .cells
            .get(at)
            .filter(|cell| !cell.is_filled)?;
        Self::of(snapshot, sheet, &cell)
    }

    /// `formula` is without its `=`.
    pub fn of_formula(formula: &str, fill: Option<Fill>) -> Self {
        Self::from(Details {
            fill,
            ..Details::new(ValueType::Formula, &format!("={formula}"), Value::Empty)
        })
    }

    /// `None` for an empty value.
    pub fn of_value(value: Value<&str>, calendar: Calendar) -> Option<Self> {
        Self::shown(value.content(calendar), value)
    }

    /// Stands for any content of its type: `[number]`, `[other number]`.
    pub fn hidden(kind: ValueType, prefix: &str) -> Self {
        let text = format!("[{prefix}{kind:?}]").to_lowercase();
        Details::new(kind, &text, Value::Empty).into()
    }

    /// A result, spelled as `text`.
    pub(crate) fn shown(text: String, value: Value<&str>) -> Option<Self> {
        Some(Details::new(value.value_type()?, &text, value.map(drop)).into())
    }

    /// A formula with its `=`, or a value as a snapshot spells it.
    pub fn text(&self) -> &str {
        match &self.0 {
            Form::Plain(_, text) => text,
            Form::Detailed(details) => &details.text,
        }
    }

    pub fn kind(&self) -> ValueType {
        match &self.0 {
            Form::Plain(kind, _) => *kind,
            Form::Detailed(details) => details.kind,
        }
    }

    pub fn is_formula(&self) -> bool {
        self.kind() == ValueType::Formula
    }

    /// The formula without its `=`.
    pub fn formula(&self) -> Option<&str> {
        self.text().strip_prefix('=').filter(|_| self.is_formula())
    }

    pub fn value(&self) -> Value<&str> {
        let value = match &self.0 {
            Form::Plain(kind, text) => spelled_value(*kind, text),
            Form::Detailed(details) => details.value,
        };
        value.map(|()| self.text())
    }

    pub fn fill(&self) -> Option<Fill> {
        self.details()?.fill
    }

    /// The parts of the text that have a font of their own.
    pub fn fonts(&self) -> &[TextRun] {
        self.details().map_or(&[], |details| &details.fonts)
    }

    fn details(&self) -> Option<&Details> {
        match &self.0 {
            Form::Plain(..) => None,
            Form::Detailed(details) => Some(details),
        }
    }
}
