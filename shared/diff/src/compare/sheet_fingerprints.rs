//! A pair of sheets with the fingerprints of their cells.

use xldiff_formula::CellRef;
use xldiff_snapshot::Cells;

use crate::align::Fingerprints;
use crate::mapping::{Mapper, SheetPair};

pub(crate) struct SheetFingerprints<'a> {
    pub mapper: &'a Mapper<'a>,
    pub pair: &'a SheetPair,
    /// For the old sheet, then the new.
    pub prints: [Fingerprints<'a>; 2],
}

impl<'a> SheetFingerprints<'a> {
    pub fn new(mapper: &'a Mapper<'a>, pair: &'a SheetPair) -> Self {
        let sheets = [&mapper.old.sheets[pair.old], &mapper.new.sheets[pair.new]];
        let prints = sheets.map(|sheet| Fingerprints::new(&sheet.cells, mapper.options));
        Self {
            mapper,
            pair,
            prints,
        }
    }

    pub fn cells(&self, side: usize) -> &'a Cells {
        let Self { mapper, pair, .. } = self;
        &[&mapper.old.sheets[pair.old], &mapper.new.sheets[pair.new]][side].cells
    }

    /// The fingerprint in an old row, and in a column that is known by its new place.
    pub fn old_print(&self, row: u32, col: u32) -> Option<u32> {
        let at = CellRef::new(row, self.pair.columns.backward(col)?);
        self.prints[0].of(&self.cells(0).get(at)?)
    }
}
