//! One cell, before and after.

use std::sync::Arc;

use xldiff_formula::CellRef;
use xldiff_snapshot::{Calendar, Cell, Fill, FillKind, Snapshot, TextRun, Value, ValueType};

use super::sheet::SheetRef;

/// A cell of a workbook: the index of its sheet among the tabs, and its address.
pub type Place = (usize, CellRef);

#[derive(Clone, Debug, PartialEq)]
pub struct CellEdit {
    pub sheet: Arc<SheetRef>,
    /// Where the cell was. `None` if it came with a new row, column or sheet.
    pub from: Option<Place>,
    /// Where it is on `sheet`. `None` if it went with its row, column or sheet.
    pub to: Option<CellRef>,
    pub old: Option<Content>,
    pub new: Option<Content>,
}

impl CellEdit {
    /// The new address, or the old one of a cell that has no new one.
    pub fn at(&self) -> CellRef {
        self.to.or(self.from.map(|(_, at)| at)).unwrap_or_default()
    }

    pub fn new_place(&self) -> Option<Place> {
        self.sheet.new.zip(self.to)
    }

    pub fn has_formula(&self) -> bool {
        self.old.iter().chain(&self.new).any(Content::is_formula)
    }

    /// Before and after, the range that the formula fills: `array D2:D9`.
    pub fn fill_notes(&self) -> [Option<String>; 2] {
        [&self.old, &self.new].map(|side| {
            let fill = side.as_ref()?.fill()?;
            Some(match fill.kind {
                FillKind::Spill => fill.kind.name().to_owned(),
                kind => format!("{} {}", kind.name(), fill.range),
            })
        })
    }
}

/// What a cell holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Content {
    /// A formula with its `=`, or a value as a snapshot spells it.
    pub text: Box<str>,
    pub kind: ValueType,
    /// A typed value, whose text is in `text`. Empty for a formula.
    value: Value<()>,
    /// Boxed, since a long diff holds millions of cells that have neither.
    extras: Option<Box<Extras>>,
}

#[derive(Clone, Debug, PartialEq)]
struct Extras {
    fill: Option<Fill>,
    fonts: Vec<TextRun>,
}

impl Content {
    pub(crate) fn of(snapshot: &Snapshot, sheet: usize, cell: &Cell<'_>) -> Option<Self> {
        let sheet = &snapshot.sheets[sheet];
        let (fill, fonts) = (sheet.cells.fill_from(cell.at), sheet.rich_text.at(cell.at));
        let has_extras = fill.is_some() || !fonts.is_empty();
        Some(Self {
            text: sheet.cells.content(cell, snapshot.calendar).into(),
            kind: cell.value_type()?,
            value: if cell.formula.is_some() {
                Value::Empty
            } else {
                cell.value.map(drop)
            },
            extras: has_extras.then(|| {
                Box::new(Extras {
                    fill,
                    fonts: fonts.to_vec(),
                })
            }),
        })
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
        Self {
            text: format!("={formula}").into(),
            kind: ValueType::Formula,
            value: Value::Empty,
            extras: fill.map(|fill| {
                Box::new(Extras {
                    fill: Some(fill),
                    fonts: Vec::new(),
                })
            }),
        }
    }

    /// `None` for an empty value.
    pub fn of_value(value: Value<&str>, calendar: Calendar) -> Option<Self> {
        Self::shown(value.content(calendar), value)
    }

    /// Stands for any content of its type: `[number]`, `[other number]`.
    pub(crate) fn hidden(kind: ValueType, prefix: &str) -> Self {
        Self {
            text: format!("[{prefix}{kind:?}]").to_lowercase().into(),
            kind,
            value: Value::Empty,
            extras: None,
        }
    }

    /// A result, spelled as `text`.
    pub(crate) fn shown(text: String, value: Value<&str>) -> Option<Self> {
        Some(Self {
            text: text.into(),
            kind: value.value_type()?,
            value: value.map(drop),
            extras: None,
        })
    }

    pub fn is_formula(&self) -> bool {
        self.kind == ValueType::Formula
    }

    /// The formula without its `=`.
    pub fn formula(&self) -> Option<&str> {
        self.text.strip_prefix('=').filter(|_| self.is_formula())
    }

    pub fn value(&self) -> Value<&str> {
        self.value.map(|()| &*self.text)
    }

    pub fn fill(&self) -> Option<Fill> {
        self.extras.as_ref()?.fill
    }

    /// The parts of the text that have a font of their own.
    pub fn fonts(&self) -> &[TextRun] {
        self.extras.as_ref().map_or(&[], |extras| &extras.fonts)
    }
}
