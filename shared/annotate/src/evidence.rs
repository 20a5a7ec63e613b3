//! An evidence pack as a workbook.

use rust_xlsxwriter::{Format, FormatAlign};
use xldiff_report::evidence::Pack;
use xldiff_report::row_height;

use crate::error::Error;
use crate::list::{blank_workbook, header_format};

/// A cell holds 32,767 UTF-16 units. A longer text goes on in the rows below.
const MOST_CHARACTERS: usize = 16_000;

/// Every text is written as a string, so a formula is shown and never calculated.
pub fn pack_workbook(pack: &Pack) -> Result<Vec<u8>, Error> {
    let mut workbook = blank_workbook();
    let plain = Format::new()
        .set_text_wrap()
        .set_align(FormatAlign::Top)
        .set_num_format("@");
    for table in pack.sheets() {
        let sheet = workbook.add_worksheet().set_name(table.name)?;
        for (col, &(title, width)) in (0..).zip(&table.columns) {
            sheet.write_string_with_format(0, col, title, &header_format())?;
            sheet.set_column_width(col, width)?;
        }
        let mut row = 1;
        for texts in &table.rows {
            sheet.set_row_height(
                row,
                row_height(
                    texts
                        .iter()
                        .zip(&table.columns)
                        .map(|(text, it)| (&**text, it.1)),
                ),
            )?;
            let mut next_row = row + 1;
            for (col, text) in (0..).zip(texts) {
                for (own_row, piece) in
                    (row..).zip(Vec::from_iter(text.chars()).chunks(MOST_CHARACTERS))
                {
                    sheet.write_string_with_format(
                        own_row,
                        col,
                        String::from_iter(piece),
                        &plain,
                    )?;
                    next_row = next_row.max(own_row + 1);
                }
            }
            row = next_row;
        }
        sheet
            .set_freeze_panes(1, 0)?
            .set_landscape()
            .set_print_fit_to_pages(1, 0);
    }
    Ok(workbook.save_to_buffer()?)
}
