//! Refuses a small workbook that stands for a huge text, such as one long string in every cell.

use xldiff_formula::Axis;

use crate::{Font, Kind, Sheet, Snapshot, TooLarge};

/// A workbook may give this much text, and `PER_BYTE` more for each of its bytes. Real ones give
/// 3 to 50 times their size.
const BASE: u64 = 128 << 20;
const PER_BYTE: u64 = 200;
/// An address and its separators.
const LINE: usize = 12;

/// Only a font's name can be long.
fn font_size(font: &Font) -> usize {
    LINE + font.name.as_ref().map_or(0, String::len)
}

impl Snapshot {
    /// `file_size` is that of the workbook. This takes one pass over the cells, and renders none.
    pub fn check_size(&self, file_size: usize) -> Result<(), TooLarge> {
        let limit = BASE + PER_BYTE * file_size as u64;
        let mut size = self.sheets.iter().map(|sheet| self.text_size(sheet)).sum();
        // Cells share their runs, so there can be too many even to count.
        let rich_cells = self.sheets.iter().flat_map(|sheet| sheet.rich_text.iter());
        let mut runs = rich_cells.flat_map(|(_, runs)| runs);
        while size <= limit
            && let Some(run) = runs.next()
        {
            size += (LINE + font_size(&run.font)) as u64;
        }
        if size > limit {
            return Err(TooLarge { size, limit });
        }
        Ok(())
    }

    fn text_size(&self, sheet: &Sheet) -> u64 {
        let cells = &sheet.cells;
        let content = cells.iter().map(|cell| {
            let formula = cell.formula.map_or(0, |id| {
                let formula = cells.formula(id);
                formula.without_areas().len() + 4 * formula.references().len()
            });
            (LINE + formula + cell.value.text().map_or(0, str::len)) as u64
        });
        let content: u64 = content.sum();
        let tables = sheet
            .objects_of(Kind::Table)
            .flat_map(|table| &table.ranges);
        let csv = tables.map(|range| {
            let rows = cells.rows_between(range.first.row, range.last.row).len() as u64;
            let columns = u64::from(range.extent(Axis::Column));
            rows * columns
                + content * (rows * columns).min(cells.len() as u64) / (1 + cells.len() as u64)
        });
        let runs = sheet
            .formats
            .bands()
            .iter()
            .flat_map(|band| sheet.formats.runs(band));
        let formats = runs.map(|run| {
            let format = self.format(run.format);
            (format.number.len() + font_size(&format.font) + LINE * format.fill.colors().len())
                as u64
        });
        content + csv.sum::<u64>() + formats.sum::<u64>()
    }
}
