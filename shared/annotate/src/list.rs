//! The first sheet: a line for each edit or finding, with a link to its cells and room to sign it off.

use rust_xlsxwriter::{DataValidation, DocProperties, ExcelDateTime, Format, FormatAlign};
use rust_xlsxwriter::{FormatBorder, FormatUnderline, Url, Workbook, Worksheet, XlsxError};
use xldiff_formula::{Axis, Range};
use xldiff_report::{Line, Worklist, row_height};
use xldiff_snapshot::{SheetKind, Snapshot, Visibility};

use crate::marks::color;

/// A sheet takes 65,530 links.
const MOST_LINES: usize = 65_000;
/// In characters. A row cannot be made high enough to show much more.
const LONGEST_TEXT: usize = 2000;
const HEADER_ROW: u32 = 4;
pub(crate) const SIGN_OFF: &str = "Sign-off";
pub(crate) const COMMENT: &str = "Comment";
const SIGN_OFFS: [&str; 3] = ["Accepted", "Rejected", "Question"];

/// It has a fixed time of creation, so that the same report is the same bytes.
pub(crate) fn blank_workbook() -> Workbook {
    let mut workbook = Workbook::new();
    workbook.set_properties(
        &DocProperties::new()
            .set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1).unwrap_or_default()),
    );
    workbook
}

pub(crate) fn header_format() -> Format {
    Format::new()
        .set_bold()
        .set_font_color("#FFFFFF")
        .set_background_color("#44546A")
}

/// A workbook with that one sheet. `marked` is the workbook that it will be put into.
pub(crate) fn workbook(
    list: &Worklist,
    marked: &Snapshot,
    remarks: &[String],
) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = blank_workbook();
    let sheet = workbook
        .add_worksheet()
        .set_name(free_name(list.name, marked))?;
    let shown = &list.lines[..list.lines.len().min(MOST_LINES)];
    let cut = format!(
        "Only the first {MOST_LINES} of {} lines are listed.",
        list.lines.len()
    );
    let cut = (shown.len() < list.lines.len()).then_some(&cut);
    let summary = [&list.summary].into_iter().chain(cut).chain(remarks);
    let summary = Vec::from_iter(summary.map(String::as_str)).join(" ");
    sheet.write_string_with_format(
        0,
        0,
        &list.title,
        &Format::new().set_bold().set_font_size(14),
    )?;
    sheet.write_string(1, 0, short(&summary))?;
    for (col, &(tone, meaning)) in (0..).zip(list.legend) {
        sheet.write_string_with_format(
            2,
            col,
            meaning,
            &Format::new().set_background_color(color(tone)),
        )?;
    }

    let columns = [
        &[("Sheet", 18), ("Where", 13)],
        list.columns,
        &[(SIGN_OFF, 12), (COMMENT, 30)],
    ]
    .concat();
    for (col, &(title, width)) in (0..).zip(&columns) {
        sheet.write_string_with_format(HEADER_ROW, col, title, &header_format())?;
        sheet.set_column_width(col, width)?;
    }
    let (last_row, last_col) = (HEADER_ROW + shown.len() as u32, columns.len() as u16 - 1);
    for (row, line) in (HEADER_ROW + 1..).zip(shown) {
        write_line(sheet, row, last_col, line, marked)?;
        sheet.set_row_height(
            row,
            row_height(line.cells().zip(columns.iter().map(|it| it.1))),
        )?;
    }
    if !shown.is_empty() {
        // People may type their initials in place of a choice.
        let choices = DataValidation::new()
            .allow_list_strings(&SIGN_OFFS)?
            .show_error_message(false);
        sheet.add_data_validation(
            HEADER_ROW + 1,
            last_col - 1,
            last_row,
            last_col - 1,
            &choices,
        )?;
        sheet.autofilter(HEADER_ROW, 0, last_row, last_col)?;
    }
    sheet
        .set_freeze_panes(HEADER_ROW + 1, 0)?
        .set_screen_gridlines(false);
    sheet.set_landscape().set_print_fit_to_pages(1, 0);
    workbook.save_to_buffer()
}

/// Every text is written as a string, so an old formula is shown and never calculated.
fn write_line(
    sheet: &mut Worksheet,
    row: u32,
    last_col: u16,
    line: &Line,
    marked: &Snapshot,
) -> Result<(), XlsxError> {
    let plain = Format::new()
        .set_text_wrap()
        .set_align(FormatAlign::Top)
        .set_num_format("@");
    let plain = plain
        .set_border(FormatBorder::Thin)
        .set_border_color("#D9D9D9");
    let texts = line.cells().chain(std::iter::repeat(""));
    for (col, text) in (0..=last_col).zip(texts) {
        sheet.write_string_with_format(row, col, short(text), &plain)?;
    }
    let place = match line.tone {
        Some(tone) => plain.set_background_color(color(tone)),
        None => plain,
    };
    match line.place.and_then(|place| link(marked, place)) {
        Some(link) => {
            let format = place
                .set_font_color("#0563C1")
                .set_underline(FormatUnderline::Single);
            sheet.write_url_with_format(row, 1, Url::new(link).set_text(&line.subject), &format)?
        }
        None => sheet.write_string_with_format(row, 1, &line.subject, &place)?,
    };
    Ok(())
}

/// `None` where Excel cannot go: to a hidden sheet, or one with no cells.
fn link(workbook: &Snapshot, (sheet, range): (usize, Range)) -> Option<String> {
    let sheet = &workbook.sheets[sheet];
    let is_lines = Axis::BOTH.into_iter().any(|axis| range.is_lines(axis));
    let cells = if is_lines { range.first.into() } else { range };
    (sheet.visibility == Visibility::Visible && sheet.kind == SheetKind::Worksheet)
        .then(|| format!("internal:'{}'!{cells}", sheet.name.replace('\'', "''")))
}

pub(crate) fn short(text: &str) -> String {
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

fn free_name(name: &str, workbook: &Snapshot) -> String {
    let numbered = (2..).map(|number| format!("{name} {number}"));
    let mut names = [name.to_owned()].into_iter().chain(numbered);
    names
        .find(|name| workbook.sheet_index(name).is_none())
        .unwrap_or_default()
}
