//! The review sheet: a row for each rule, which an expert fills in with Excel.

use rust_xlsxwriter::{DataValidation, Format, FormatAlign, FormatBorder, Workbook, XlsxError};
use xldiff_report::{counted, row_height};
use xldiff_snapshot::{Row, Snapshot, folded};

use crate::error::{Refusal, Result};
use crate::records::Verdict;
use crate::rule::{Rule, to_yaml};

const RULE: &str = "Rule";
const SAYS: &str = "What it says";
const TESTED: &str = "What is tested";
const VERDICT: &str = "Verdict";
const REVIEWER: &str = "Reviewer";
const NOTE: &str = "Note";

/// Each with its width. The expert fills in the last three.
const COLUMNS: [(&str, u16); 8] = [
    (RULE, 22),
    (SAYS, 38),
    (TESTED, 44),
    ("Machine's result", 24),
    ("Open questions", 36),
    (VERDICT, 12),
    (REVIEWER, 18),
    (NOTE, 36),
];
const VERDICT_COLUMN: u16 = 5;
const HEADER_ROW: u32 = 3;
const ADVICE: &str = "Does each rule mean what the business means? Choose a verdict, and give your name. \
                      To reject a rule or ask about it, add a note, with no amounts or identifiers.";

/// One row that an expert filled in.
pub struct SheetVerdict {
    /// An index into the registry.
    pub rule: usize,
    pub verdict: Verdict,
    pub by: String,
    pub note: String,
}

fn says(rule: &Rule) -> String {
    Vec::from_iter(
        [rule.title()]
            .into_iter()
            .chain(rule.written.meaning.as_deref()),
    )
    .join("\n")
}

fn tested(rule: &Rule) -> String {
    to_yaml(&rule.written.contract).trim_end().to_owned()
}

fn result(rule: &Rule) -> String {
    let lines = rule.evidence().iter().map(|it| {
        format!(
            "\n{}: {} in {}",
            it.workbook,
            counted(it.faults, "fault"),
            counted(it.rows, "row")
        )
    });
    format!("{}{}", rule.status(), String::from_iter(lines.take(5)))
}

/// An `.xlsx`. Every cell is text.
pub fn review_sheet(rules: &[&Rule]) -> Result<Vec<u8>> {
    write(rules).map_err(|why| Refusal(format!("cannot make the review sheet: {why}")))
}

fn write(rules: &[&Rule]) -> std::result::Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Review")?;
    sheet.write_string_with_format(
        0,
        0,
        "Rules to review",
        &Format::new().set_bold().set_font_size(14),
    )?;
    sheet.write_string(1, 0, ADVICE)?;
    let header = Format::new()
        .set_bold()
        .set_font_color("#FFFFFF")
        .set_background_color("#44546A");
    for (col, (title, width)) in (0..).zip(COLUMNS) {
        sheet
            .set_column_width(col, width)?
            .write_string_with_format(HEADER_ROW, col, title, &header)?;
    }
    let shown = Format::new().set_text_wrap().set_align(FormatAlign::Top);
    let shown = shown
        .set_border(FormatBorder::Thin)
        .set_border_color("#D9D9D9");
    let to_fill = shown
        .clone()
        .set_background_color("#FFF2CC")
        .set_num_format("@");
    for (row, rule) in (HEADER_ROW + 1..).zip(rules) {
        let texts = [
            rule.id.clone(),
            says(rule),
            tested(rule),
            result(rule),
            rule.open_questions().join("\n"),
        ];
        let widths = COLUMNS.map(|(_, width)| width);
        sheet.set_row_height(
            row,
            row_height(texts.iter().map(String::as_str).zip(widths)),
        )?;
        sheet.write_row_with_format(row, 0, texts, &shown)?;
        sheet.write_row_with_format(row, VERDICT_COLUMN, [""; 3], &to_fill)?;
    }
    let last_row = HEADER_ROW + rules.len().max(1) as u32;
    let choices = DataValidation::new().allow_list_strings(&["Approve", "Reject", "Question"])?;
    sheet.add_data_validation(
        HEADER_ROW + 1,
        VERDICT_COLUMN,
        last_row,
        VERDICT_COLUMN,
        &choices,
    )?;
    sheet
        .set_freeze_panes(HEADER_ROW + 1, 1)?
        .set_screen_gridlines(false);
    sheet.set_landscape().set_print_fit_to_pages(1, 0);
    workbook.save_to_buffer()
}

/// The rows that have a verdict. Each must show its rule as the registry has it now.
pub fn read_review_sheet(workbook: &Snapshot, registry: &[Rule]) -> Result<Vec<SheetVerdict>> {
    let columns = |row: Row<'_>| {
        let column = |title| {
            row.cells().find(|cell| {
                cell.value
                    .text()
                    .is_some_and(|it| folded(it) == folded(title))
            })
        };
        let found =
            [RULE, SAYS, TESTED, VERDICT, REVIEWER, NOTE].map(|title| Some(column(title)?.at.col));
        <[u32; 6]>::try_from(found.into_iter().collect::<Option<Vec<_>>>()?).ok()
    };
    let mut sheets = workbook.sheets.iter().map(|sheet| &sheet.cells);
    let found = sheets.find_map(|cells| {
        cells
            .rows()
            .find_map(|row| Some((cells, row.number, columns(row)?)))
    });
    let (cells, header_row, columns) =
        found.ok_or_else(|| Refusal::of("it is no review sheet: its headers are missing"))?;
    let mut verdicts = Vec::new();
    for row in cells.rows_between(header_row + 1, u32::MAX) {
        let text = |col| {
            row.get(col)
                .map(|cell| cell.value.content(workbook.calendar))
                .unwrap_or_default()
        };
        let [id, said, shown, verdict, by, note] = columns.map(text);
        let refusal = |why: &str| Refusal(format!("row {}: {why}", row.number + 1));
        let verdict = match &*folded(&verdict) {
            "" if note.trim().is_empty() => continue,
            "approve" | "approved" => Verdict::Approved,
            "reject" | "rejected" => Verdict::Rejected,
            "question" => Verdict::Question,
            _ => {
                return Err(refusal(
                    "the verdict is none of Approve, Reject and Question",
                ));
            }
        };
        let index = registry.iter().position(|rule| rule.id == id.trim());
        let index = index.ok_or_else(|| refusal("the registry has no such rule"))?;
        let rule = &registry[index];
        if !said.split_whitespace().eq(says(rule).split_whitespace())
            || !shown.split_whitespace().eq(tested(rule).split_whitespace())
        {
            return Err(refusal(&format!(
                "{} is not as the registry has it now; export the sheet again",
                rule.id
            )));
        }
        verdicts.push(SheetVerdict {
            rule: index,
            verdict,
            by,
            note,
        });
    }
    match verdicts.is_empty() {
        true => Err(Refusal::of("no row has a verdict")),
        false => Ok(verdicts),
    }
}
