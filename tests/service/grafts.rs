//! `edit --from` and `merge`, on copies that another program saved.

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

/// Has the script save `copy.xlsx`, and gives the command that grafts it.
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

/// Adds a part to the original, and a relationship to it in `links`.
fn attach(desk: &Desk, links: &str, kind: &str, part: &str, xml: &str) {
    let end = "</Relationships>";
    let link = format!(
        r#"<Relationship Id="rId9{}" Type="http://schemas.{kind}" Target="/{part}"/>{end}"#,
        part.len()
    );
    respell(desk, links, end, &link);
    let book = std::fs::read(desk.path("m.xlsx")).unwrap();
    std::fs::write(desk.path("m.xlsx"), with_part(book, part, xml.as_bytes())).unwrap();
}

/// A1 has a thread, and an XML map fills B1.
fn with_thread_and_map() -> Desk {
    const ID: &str = "{00000000-0000-0000-0000-000000000001}";
    const MAIN: &str = r#"xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main""#;
    const THREADS: &str =
        r#"xmlns="http://schemas.microsoft.com/office/spreadsheetml/2018/threadedcomments""#;
    let book = workbook(|sheet| {
        sheet.set_name("Plan").unwrap();
        sheet.write_row(0, 0, [1, 2]).unwrap();
        sheet.write_row(2, 0, 1..13).unwrap();
        let stand_in = Note::new("[Threaded comment] Comment: Is this net?");
        let stand_in = stand_in
            .set_author(format!("tc={ID}"))
            .add_author_prefix(false);
        sheet.insert_note(0, 0, &stand_in).unwrap();
    });
    let desk = Desk::new();
    std::fs::write(desk.path("m.xlsx"), book).unwrap();
    let (of_book, of_sheet) = (
        "xl/_rels/workbook.xml.rels",
        "xl/worksheets/_rels/sheet1.xml.rels",
    );
    let parts = [
        (
            of_book,
            "microsoft.com/office/2017/10/relationships/person",
            "xl/persons/person.xml",
            format!(
                r#"<personList {THREADS}><person displayName="Audit" id="{ID}"/></personList>"#
            ),
        ),
        (
            of_sheet,
            "microsoft.com/office/2017/10/relationships/threadedComment",
            "xl/threadedComments/threadedComment1.xml",
            format!(
                r#"<ThreadedComments {THREADS}><threadedComment ref="A1" personId="{ID}" id="{ID}"><text>Is this net?</text></threadedComment></ThreadedComments>"#
            ),
        ),
        (
            of_book,
            "openxmlformats.org/officeDocument/2006/relationships/xmlMaps",
            "xl/xmlMaps.xml",
            format!(
                r#"<MapInfo {MAIN} SelectionNamespaces=""><Schema ID="S"/><Map ID="1" Name="Order" RootElement="order" SchemaID="S"/></MapInfo>"#
            ),
        ),
        (
            of_sheet,
            "openxmlformats.org/officeDocument/2006/relationships/tableSingleCells",
            "xl/tables/tableSingleCells1.xml",
            format!(
                r#"<singleXmlCells {MAIN}><singleXmlCell id="1" r="B1" connectionId="0"><xmlCellPr id="1" uniqueName="total"><xmlPr mapId="1" xpath="/order/total" xmlDataType="double"/></xmlCellPr></singleXmlCell></singleXmlCells>"#
            ),
        ),
    ];
    for (links, kind, part, xml) in parts {
        attach(&desk, links, kind, part, &xml);
    }
    desk
}

/// Merges `copy.xlsx` with a copy that sets K1, once as theirs and once as ours.
fn merges(desk: &Desk) -> impl Iterator<Item = std::process::Output> {
    let set = ["edit", "m.xlsx", "--set", "Plan!K1=7", "-o", "other.xlsx"];
    output(xldiff(&desk.path("")).args(set));
    let orders = [["other.xlsx", "copy.xlsx"], ["copy.xlsx", "other.xlsx"]];
    orders.into_iter().map(|sides| {
        let mut merge = xldiff(&desk.path(""));
        merge
            .args(["merge", "-o", "out.xlsx", "m.xlsx"])
            .args(sides);
        merge.output().unwrap()
    })
}

fn changes(desk: &Desk) -> Vec<String> {
    changes_between(&desk.path(""), "m.xlsx", "out.xlsx")
}

#[test]
fn threads_and_xml_maps_outlive_a_script() {
    let desk = with_thread_and_map();
    let said = graft(&desk, "sheet['D2'] = 5").output().unwrap();
    assert_has(&String::from_utf8_lossy(&said.stderr), "the comment at A1");
    assert_eq!(changes(&desk), ["value_hardcoded added D2"]);
    let mut out =
        zip::ZipArchive::new(std::fs::File::open(desk.path("out.xlsx")).unwrap()).unwrap();
    for part in ["xl/xmlMaps.xml", "xl/tables/tableSingleCells1.xml"] {
        assert!(out.by_name(part).is_ok(), "{part}");
    }
    std::fs::remove_file(desk.path("out.xlsx")).unwrap();
    let mut retyped = graft(&desk, "sheet['A1'].comment.text += ' No.'");
    assert_has(&complaint(&mut retyped), "a thread that its save destroyed");
}

#[test]
fn a_merge_takes_a_scripts_edit_and_none_of_its_damage() {
    for desk in [original(), with_thread_and_map()] {
        graft(
            &desk,
            "sheet['D2'] = 5; sheet.column_dimensions['G'].width = 30",
        );
        for merge in merges(&desk) {
            assert!(merge.status.success(), "{merge:?}");
            let mut changes = changes(&desk);
            changes.sort();
            let wanted = [
                "format modified G:G",
                "value_hardcoded added D2",
                "value_hardcoded added K1",
            ];
            assert_eq!(changes, wanted);
        }
    }
}

#[test]
fn an_edit_that_cannot_be_parted_from_the_damage_is_a_conflict() {
    let cases = [
        ("sheet['B2'] = 9", "cannot be parted"),
        ("sheet._charts.clear()", "probably lost it"),
    ];
    for (script, reason) in cases {
        let desk = original();
        graft(&desk, script);
        for merge in merges(&desk) {
            assert_eq!(merge.status.code(), Some(1), "{merge:?}");
            assert_has(&String::from_utf8_lossy(&merge.stdout), reason);
        }
    }
}

#[test]
fn sizes_that_were_set_in_libreoffice_come_through() {
    let plan = |is_edited: bool| {
        workbook(|sheet| {
            sheet.set_name("Plan").unwrap();
            sheet.write_row(0, 0, [1, 2, 3]).unwrap();
            sheet.set_column_width(0, 12).unwrap();
            sheet.set_column_width(4, 20).unwrap();
            if is_edited {
                sheet.set_column_width(2, 30).unwrap();
                sheet.set_column_width(4, 21).unwrap();
                sheet.set_row_height(0, 40).unwrap();
                sheet.set_paper_size(8);
            }
        })
    };
    let desk = Desk::new();
    std::fs::write(desk.path("m.xlsx"), plan(false)).unwrap();
    std::fs::write(
        desk.path("copy.xlsx"),
        saved_by_libreoffice(plan(true), "xlsx"),
    )
    .unwrap();
    let assert_resized = |ran: &std::process::Output| {
        assert!(ran.status.success(), "{ran:?}");
        let script = "import openpyxl
sheet = openpyxl.load_workbook('out.xlsx')['Plan']
print([int(sheet.column_dimensions[it].width) for it in 'ACE'], round(sheet.row_dimensions[1].height))";
        let mut python = tool("python");
        let sizes = python
            .args(["-c", script])
            .current_dir(desk.path(""))
            .output()
            .unwrap();
        assert_eq!(
            String::from_utf8_lossy(&sizes.stdout).trim(),
            "[12, 30, 21] 40"
        );
    };
    let from = ["edit", "m.xlsx", "--from", "copy.xlsx", "-o", "out.xlsx"];
    let grafted = xldiff(&desk.path("")).args(from).output().unwrap();
    assert_resized(&grafted);
    assert_has(&String::from_utf8_lossy(&grafted.stderr), "(paper size)");
    merges(&desk).for_each(|merge| assert_resized(&merge));
}
