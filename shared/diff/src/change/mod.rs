//! One entry of a diff.

mod json;
mod names;

use serde::Serialize;
use xldiff_formula::{CellRef, Range};
use xldiff_snapshot::{ValueType, Visibility};

pub use names::{Action, Category, Flag, PartOf};

use crate::Impact;

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub category: Category,
    pub action: Action,
    /// The new name whenever the sheet survives.
    pub sheet: Option<String>,
    /// The new address; the old one for what went with a row, column or sheet.
    pub cell: Option<CellRef>,
    /// Only where it differs from `cell`.
    pub old_cell: Option<CellRef>,
    pub ranges: Vec<Range>,
    /// Only where they differ from `ranges`.
    pub old_ranges: Vec<Range>,
    /// For the three categories of cells.
    pub content: Option<Content>,
    pub labels: Option<Box<Labels>>,
    pub part_of: Option<PartOf>,
    /// Shared by the cells that one fill changed in one way.
    pub group: Option<u32>,
    pub flags: Vec<Flag>,
    /// What the edit feeds. Of a group, its first entry has it.
    pub impact: Option<Box<Impact>>,
    /// Boxed, since nearly all entries of a long diff are plain cells.
    pub about: Option<Box<About>>,
}

/// A cell before and after: a formula with its `=`, or a value as a snapshot spells it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Content {
    pub old: Option<(String, ValueType)>,
    pub new: Option<(String, ValueType)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels {
    pub row: Option<String>,
    pub column: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct About {
    /// Of the table, chart, module and so on; the new one if it was renamed.
    pub name: Option<String>,
    pub old_name: Option<String>,
    /// A sentence for people.
    pub details: Option<String>,
    /// A unified diff of code or text.
    pub diff: Option<String>,
    pub data: Data,
    /// For an entry of the category `sheet`.
    pub sheet: Option<SheetDetails>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SheetDetails {
    /// Among the tabs, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_index: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<Visibility>,
}

/// Whatever else a program may want of an entry.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Data {
    /// What differs in an object or a format.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldChange>,
    /// Of a sort: for each line that took part, its old number and its new one, from 1.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub order: Vec<(u32, u32)>,
    /// Lines were filled or emptied where they stood, so nothing shifted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub in_place: bool,
    /// The sheet that a block came from, if it is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_sheet: Option<String>,
    /// The names and cells, as `Sheet!A1`, in which a deletion left `#REF!`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub broken: Vec<String>,
    /// The totals, as `Sheet!A1`, that stop just short of new lines.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub totals: Vec<String>,
    /// The range that an array formula fills, before and after: `array D2:D9`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct FieldChange {
    pub field: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Change {
    pub(crate) fn new(category: Category, action: Action, sheet: Option<&str>) -> Self {
        Self {
            category,
            action,
            sheet: sheet.map(str::to_owned),
            cell: None,
            old_cell: None,
            ranges: Vec::new(),
            old_ranges: Vec::new(),
            content: None,
            labels: None,
            part_of: None,
            group: None,
            flags: Vec::new(),
            impact: None,
            about: None,
        }
    }

    pub(crate) fn about_mut(&mut self) -> &mut About {
        self.about.get_or_insert_default()
    }

    pub(crate) fn flag(&mut self, flag: Flag, applies: bool) {
        if let (true, Err(place)) = (applies, self.flags.binary_search(&flag)) {
            self.flags.insert(place, flag);
        }
    }

    pub fn is_edit(&self) -> bool {
        self.part_of.is_none()
    }

    pub fn name(&self) -> Option<&str> {
        self.about.as_ref()?.name.as_deref()
    }

    pub fn details(&self) -> Option<&str> {
        self.about.as_ref()?.details.as_deref()
    }

    pub fn data(&self) -> Option<&Data> {
        self.about.as_ref().map(|about| &about.data)
    }

    /// Its cell, or the rectangle around its ranges.
    pub fn place(&self) -> Option<Range> {
        self.cell
            .map(Range::from)
            .or_else(|| self.ranges.iter().copied().reduce(Range::union))
    }
}
