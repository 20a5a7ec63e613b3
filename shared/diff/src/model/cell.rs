//! One cell, before and after.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xldiff_formula::CellRef;
use xldiff_snapshot::FillKind;

use super::content::{Content, Place};
use super::names::Action;
use super::sheet::SheetRef;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

    pub fn action(&self) -> Action {
        match (&self.old, &self.new) {
            (None, _) => Action::Added,
            (_, None) => Action::Removed,
            _ => Action::Modified,
        }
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
