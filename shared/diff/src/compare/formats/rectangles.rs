//! Gathers cells whose formats changed alike into few ranges.

use foldhash::HashMap;
use xldiff_formula::{CellRef, Range};

use crate::mapping::{Mapper, SheetPair};
use crate::model::{FieldChange, FormatEdit, FormatOrigin};

/// Takes rectangles from top to bottom, and joins each to an equally wide one just above it.
#[derive(Default)]
pub(super) struct Rectangles {
    pub ranges: Vec<Range>,
    /// By its columns, the index of the lowest range so far.
    lowest: HashMap<(u32, u32), usize>,
}

impl Rectangles {
    pub fn add(&mut self, range: Range) {
        let columns = (range.first.col, range.last.col);
        match self
            .lowest
            .get(&columns)
            .map(|&index| &mut self.ranges[index])
        {
            Some(above) if above.last.row + 1 == range.first.row => above.last.row = range.last.row,
            _ => {
                self.lowest.insert(columns, self.ranges.len());
                self.ranges.push(range);
            }
        }
    }

    /// `cells` are in row-major order.
    pub fn around(cells: &[CellRef]) -> Vec<Range> {
        let mut this = Self::default();
        for run in cells.chunk_by(|a, b| (a.row, a.col + 1) == (b.row, b.col)) {
            this.add(Range::new(run[0], run[run.len() - 1]));
        }
        this.ranges
    }
}

pub(in crate::compare) fn format_edit(
    mapper: &Mapper<'_>,
    pair: &SheetPair,
    ranges: Vec<Range>,
    fields: Vec<FieldChange>,
) -> FormatEdit {
    FormatEdit {
        sheet: mapper.sheets.of_new(pair.new),
        ranges,
        origin: FormatOrigin::Person,
        fields,
        appearance: mapper.sheets.appearance(mapper.new, pair.new),
    }
}
