//! Cells whose text is in more than one font.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xldiff_formula::CellRef;

use crate::Font;

/// Characters of a cell's text that name a font of their own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextRun {
    /// Unicode characters from zero, `end` being the first that is not in the run.
    pub start: u32,
    pub end: u32,
    pub font: Arc<Font>,
}

/// In order and not overlapping. All cells with one shared string share them.
pub type TextRuns = Arc<[TextRun]>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RichText(Vec<(CellRef, TextRuns)>);

impl RichText {
    /// Cells may come in any order. Of two at one address, the later counts.
    pub fn new(mut cells: Vec<(CellRef, TextRuns)>) -> Self {
        cells.reverse();
        cells.sort_by_key(|&(at, _)| at);
        cells.dedup_by_key(|&mut (at, _)| at);
        cells.retain(|(_, runs)| !runs.is_empty());
        Self(cells)
    }

    pub fn at(&self, at: CellRef) -> &[TextRun] {
        let found = self.0.binary_search_by_key(&at, |&(at, _)| at);
        found.map_or(&[], |index| &self.0[index].1)
    }

    /// In row-major order.
    pub fn iter(&self) -> impl Iterator<Item = (CellRef, &[TextRun])> {
        self.0.iter().map(|(at, runs)| (*at, &runs[..]))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
