//! `edit --from`, on copies that openpyxl saved.

use std::process::Command;

use rust_xlsxwriter::*;

use crate::extract::{Desk, complaint};
use crate::support::*;

/// It has one of most things that openpyxl's save changes.
fn original() -> Desk {
    let mut book = Workbook::new();
    book.set_properties(&DocProperties::new().set_manager("Finance"));
    book.read_only_recommended();
    let sheet = book.add_worksheet().set_name("Plan").unwrap();
    let (bold, plain) = (Format::new().set_bold(), Format::new());
    sheet.write_column(0, 0, [3, 1, 2]).unwrap();
    let sorted = Formula::new("=SORT(A1:A3)").set_result("1");
    sheet
        .write_dynamic_array_formula(0, 1, 2, 1, sorted)
        .unwrap();
    sheet.write_column(1, 1, [2, 3]).unwrap();
    let words = [(&plain, "Net "), (&bold, "sales")];
    sheet.write_rich_string(4, 0, &words).unwrap();
    sheet.write(5, 0, "7").unwrap();
    sheet
        .ignore_error(5, 0, IgnoreError::NumberStoredAsText)
        .unwrap();
    let money = Format::new().set_num_format("0.00");
    sheet.set_column_format(3, &money).unwrap();
    sheet.set_column_width(4, 20).unwrap();
    sheet.merge_range(7, 0, 7, 2, "Notes", &bold).unwrap();
    sheet.write(7, 1, "Under the merged range").unwrap();
    sheet.set_footer("&C&12Page &P &\"-,Italic\"Draft");
    let bars = ConditionalFormatDataBar::new();
    sheet.add_conditional_format(0, 0, 2, 0, &bars).unwrap();
    let mut chart = Chart::new(ChartType::Line);
    chart.add_series().set_values("Plan!$A$1:$A$3");
    chart.title().set_name("Units");
    chart.set_name("Units");
    sheet.insert_chart(10, 0, &chart).unwrap();
    sheet
        .insert_shape(0, 8, &Shape::textbox().set_text("Draft"))
        .unwrap();
    let rule = ConditionalFormatCell::new().set_rule(ConditionalFormatCellRule::LessThan(0));
    sheet
        .add_conditional_format(0, 3, 2, 3, &rule.set_format(&bold))
        .unwrap();
    book.add_chartsheet().insert_chart(0, 0, &chart).unwrap();
    let desk = Desk::new();
    book.save(desk.path("m.xlsx")).unwrap();
    desk
}

fn graft(desk: &Desk, script: &str) -> Command {
    let script = format!(
        "import openpyxl
from openpyxl.styles import Font, PatternFill
from openpyxl.comments import Comment
book = openpyxl.load_workbook('m.xlsx'); sheet = book['Plan']
{script}
book.save('copy.xlsx')"
    );
    output(
        tool("python")
            .args(["-c", &script])
            .current_dir(desk.path("")),
    );
    let mut command = xldiff(&desk.path(""));
    command.args(["edit", "m.xlsx", "--from", "copy.xlsx", "-o", "out.xlsx"]);
    command
}

/// Rewrites a part of the original, for what the fixture's writer cannot make.
fn respell(desk: &Desk, part: &str, old: &str, new: &str) {
    let script = "import sys, zipfile
part, old, new = sys.argv[1:]
with zipfile.ZipFile('m.xlsx') as book: parts = {name: book.read(name) for name in book.namelist()}
assert old.encode() in parts[part], parts[part]
parts[part] = parts[part].replace(old.encode(), new.encode(), 1)
with zipfile.ZipFile('m.xlsx', 'w') as book:
    for name, content in parts.items(): book.writestr(name, content)";
    output(
        tool("python")
            .args(["-c", script, part, old, new])
            .current_dir(desk.path("")),
    );
}

#[test]
fn a_script_that_sets_one_number_makes_one_edit() {
    let desk = original();
    let sheet = "xl/worksheets/sheet1.xml";
    respell(
        &desk,
        "xl/workbook.xml",
        "<workbookPr ",
        "<workbookPr filterPrivacy=\"1\" ",
    );
    // The row has a fitted height, an empty text, and a plain cell in a column that has a format.
    let row = r#"<row r="9" ht="30"><c r="A9" t="inlineStr"><is><t></t></is></c><c r="D9"/></row>"#;
    respell(&desk, sheet, "</sheetData>", &format!("{row}</sheetData>"));
    let said = graft(&desk, "sheet['D2'] = 5").output().unwrap();
    assert_has(
        &String::from_utf8_lossy(&said.stderr),
        "the look of the chart \"Units\" on Plan",
    );
    assert_eq!(
        changes_between(&desk.path(""), "m.xlsx", "out.xlsx"),
        ["value_hardcoded added D2"]
    );
}

#[test]
fn edits_that_look_like_the_habits_of_a_save_come_through() {
    let cases = [
        (
            "sheet.column_dimensions['G'].width = 30",
            "format modified G:G",
        ),
        ("sheet.row_dimensions[2].height = 30", "format modified 2:2"),
        (
            "sheet['A5'].fill = PatternFill('solid', fgColor='FFFF00')",
            "format modified A5",
        ),
        (
            "sheet['A8'].font = Font(name='Calibri', size=20)",
            "format modified A8",
        ),
        ("sheet.page_setup.paperSize = 8", "print modified"),
        (
            "sheet['A1'].comment = Comment('Why?', 'Audit')",
            "comment added A1",
        ),
        (
            "del sheet.conditional_formatting['D1:D3']",
            "conditional_format removed D1:D3",
        ),
        (
            "sheet['B1'].value.text = '=_xlfn._xlws.SORT(A1:A3,1,-1)'",
            "formula modified B1",
        ),
        ("sheet.oddFooter.center.size = 9", "print modified"),
        ("book.create_sheet('Extra')", "sheet added"),
    ];
    for (script, change) in cases {
        let desk = original();
        output(&mut graft(&desk, script));
        assert_eq!(
            changes_between(&desk.path(""), "m.xlsx", "out.xlsx"),
            [change],
            "{script}"
        );
    }
}

#[test]
fn an_edit_that_cannot_be_parted_from_the_damage_is_refused() {
    let cases = [
        ("sheet['B2'] = 9", "which the formula in B1 fills"),
        (
            "sheet._charts[0].title = 'Sales'",
            "the title of the chart \"Units\"",
        ),
    ];
    for (script, reason) in cases {
        let desk = original();
        assert_has(&complaint(&mut graft(&desk, script)), reason);
        assert!(!desk.path("out.xlsx").exists());
    }
}
