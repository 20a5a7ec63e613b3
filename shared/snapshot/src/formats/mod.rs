//! How cells look, in three layers: a cell's own format, else its row's, else its column's.

pub(crate) mod builder;
pub(crate) mod color;
pub(crate) mod facets;
pub(crate) mod format;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xldiff_formula::{Axis, CellRef, Range};

/// A place in [`crate::Snapshot::formats`], where no two formats look the same.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct FormatId(pub u32);

impl FormatId {
    pub const DEFAULT: FormatId = FormatId(0);
}

/// Neighbouring columns with one format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Run {
    pub first: u16,
    pub last: u16,
    pub format: FormatId,
}

impl Run {
    /// The format at a column, among sorted runs.
    #[inline]
    pub fn find(runs: &[Run], col: u32) -> Option<FormatId> {
        let run = runs.get(runs.partition_point(|run| u32::from(run.last) < col))?;
        (u32::from(run.first) <= col).then_some(run.format)
    }
}

/// Neighbouring rows that are formatted alike.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Band {
    pub first: u32,
    pub last: u32,
    pub row_format: Option<FormatId>,
    runs: std::ops::Range<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Formats {
    columns: Vec<Run>,
    bands: Vec<Band>,
    runs: Vec<Run>,
}

impl Formats {
    /// The formats of whole columns.
    pub fn columns(&self) -> &[Run] {
        &self.columns
    }

    /// Top to bottom. Rows in no band look like their columns.
    pub fn bands(&self) -> &[Band] {
        &self.bands
    }

    /// The cells of a band that differ from their row or column.
    pub fn runs(&self, band: &Band) -> &[Run] {
        &self.runs[band.runs.clone()]
    }

    pub fn band(&self, row: u32) -> Option<&Band> {
        let band = self.bands.get(self.bands.partition_point(|b| b.last < row));
        band.filter(|band| band.first <= row)
    }

    #[inline]
    pub fn in_band(&self, band: Option<&Band>, col: u32) -> FormatId {
        band.and_then(|band| Run::find(self.runs(band), col).or(band.row_format))
            .or_else(|| Run::find(&self.columns, col))
            .unwrap_or_default()
    }

    /// Makes it fit a list of formats in which `count` others stand before its own.
    pub fn shift_ids(&mut self, count: u32) {
        let runs = self
            .columns
            .iter_mut()
            .chain(&mut self.runs)
            .map(|run| &mut run.format);
        runs.chain(self.bands.iter_mut().flat_map(|band| &mut band.row_format))
            .for_each(|id| id.0 += count);
    }

    pub fn at(&self, cell: CellRef) -> FormatId {
        self.in_band(self.band(cell.row), cell.col)
    }

    /// The layer of whole rows, as few ranges.
    pub fn row_ranges(&self) -> Vec<(Range, FormatId)> {
        let mut ranges: Vec<(Range, FormatId)> = Vec::new();
        for band in &self.bands {
            match (band.row_format, ranges.last_mut()) {
                (Some(format), Some((range, before)))
                    if format == *before && range.last.row + 1 == band.first =>
                {
                    range.last.row = band.last;
                }
                (Some(format), _) => {
                    ranges.push((Range::lines(Axis::Row, band.first, band.last), format));
                }
                (None, _) => {}
            }
        }
        ranges
    }

    /// The layer of cells as rectangles, in the order of their first cells.
    pub fn cell_ranges(&self) -> Vec<(Range, FormatId)> {
        let mut ranges: Vec<(Range, FormatId)> = Vec::new();
        let mut open: BTreeMap<u16, usize> = BTreeMap::new();
        for band in &self.bands {
            for run in self.runs(band) {
                let first = CellRef::new(band.first, run.first.into());
                let last = CellRef::new(band.last, run.last.into());
                match open.get(&run.first).map(|&index| &mut ranges[index]) {
                    Some((above, format))
                        if *format == run.format
                            && above.last.col == last.col
                            && above.last.row + 1 == first.row =>
                    {
                        above.last = last;
                    }
                    _ => {
                        open.insert(run.first, ranges.len());
                        ranges.push((Range { first, last }, run.format));
                    }
                }
            }
        }
        ranges
    }
}
