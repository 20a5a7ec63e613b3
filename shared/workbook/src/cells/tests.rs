use std::io::BufReader;

use xldiff_formula::Spelling;
use xldiff_package::xml::Element;
use xldiff_snapshot::{Calendar, FillKind};

use super::*;

const STYLES: &str = r#"<styleSheet><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>"#;

const STRINGS: &str = "<sst><si><t>shared</t></si><si><r><t>a_x000D_\n😀</t></r>\
    <r><rPr><b/></rPr><t>b</t></r><r><rPr><b val='1'></b></rPr><t>c</t></r><r><t>d</t></r></si></sst>";

/// Reads through a buffer of `capacity` bytes. One byte leaves every element to quick-xml.
fn read(rows: &str, capacity: usize) -> SheetContent {
    let styles = Styles::read(Some(&Element::parse(STYLES.as_bytes()).unwrap()), None);
    let context = Context {
        strings: &read_strings(STRINGS.as_bytes()).unwrap().finish(&styles),
        styles: &styles,
        rich_values: &[],
        spelling: &Spelling::default(),
        calendar: Calendar::From1900,
    };
    let xml = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    let mut source = BufReader::with_capacity(capacity, xml.as_bytes());
    sheet::parse(&mut source, context).unwrap().0
}

fn listing(sheet: &SheetContent) -> Vec<String> {
    let cells = sheet.cells.iter().filter(|cell| !cell.is_filled);
    let content = |cell| sheet.cells.content(&cell, Calendar::From1900);
    cells
        .map(|cell| format!("{} {}", cell.at, content(cell)))
        .collect()
}

const EVERY_KIND: &str = concat!(
    r#"<row r="1" ht="30" customHeight="1" x14ac:dyDescent="0.25"><c r="A1"><v>1.50</v></c>"#,
    r#"<c r="B1" t="s"><v>0</v></c><c r="C1" s="1"><v>45957</v></c><c r="D1" s="1"/></row>"#,
    r#"<row><c><f t="shared" ref="A2:B2" si="0">sum(A1)&amp;"&lt;"</f><v/></c>"#,
    r#"<c t="str"><f t="shared" si="0"/><v>a&amp;b</v></c><c t="b"><v>1</v></c></row>"#,
    "<row r='4' hidden='1'>\r\n <c r='A4' t='inlineStr'><is><t>a\r\nb_x0009_</t></is></c>",
    r#"<c t="inlineStr"><is><t xml:space="preserve"> é&#33;</t></is></c><!-- <c/> -->"#,
    r#"<c t="e"><v>#N/A</v></c><c t="d" s="1"><v>2025-10-27T12:00:00Z</v></c></row>"#,
    r#"<row r="5"><c r="A5" cm="1"><f t="array" ref="A5:B5">A1:B1</f><v>1</v></c>"#,
    r#"<c r="B5"><v>2</v></c></row>"#,
);

#[test]
fn every_kind_of_cell_is_read() {
    let sheet = read(EVERY_KIND, 4096);
    let expected = [
        "A1 1.5",
        "B1 shared",
        "C1 2025-10-27",
        "A2 =SUM(A1)&\"<\"",
        "B2 =SUM(B1)&\"<\"",
        "C2 TRUE",
        "A4 a\nb\t",
        "B4  é!",
        "C4 #N/A",
        "D4 2025-10-27T12:00:00",
        "A5 =A1:B1",
    ];
    assert_eq!(listing(&sheet), expected);
    assert_eq!(sheet.cells.fills()[0].kind, FillKind::Spill);
    assert!(sheet.rows[1].hidden && sheet.warnings.is_empty());
}

#[test]
fn the_plain_scanner_and_quick_xml_agree_wherever_the_buffer_ends() {
    let slow = read(EVERY_KIND, 1);
    for capacity in 2..EVERY_KIND.len() + 50 {
        let fast = read(EVERY_KIND, capacity);
        assert!(fast.cells.iter().eq(slow.cells.iter()), "at {capacity}");
        assert_eq!(listing(&fast), listing(&slow));
        assert_eq!((&fast.formats, &fast.rows), (&slow.formats, &slow.rows));
    }
}

#[test]
fn cells_out_of_order_are_sorted_and_find_their_shared_formula() {
    let rows = concat!(
        r#"<row r="2"><c r="B2"><f t="shared" si="3"/></c><c r="A2"><v>1</v></c></row>"#,
        r#"<row r="1"><c r="B1"><f t="shared" ref="B1:B2" si="3">A1*2</f></c></row>"#,
    );
    assert_eq!(listing(&read(rows, 4096)), ["B1 =A1*2", "A2 1", "B2 =A2*2"]);
}

#[test]
fn a_cell_that_cannot_be_read_is_named_in_a_warning() {
    let sheet = read(r#"<row><c t="s"><v>9</v></c><c><v>1,5</v></c></row>"#, 4096);
    assert_eq!(listing(&sheet), ["B1 1,5"]);
    assert!(sheet.warnings[0].starts_with("A1") && sheet.warnings[1].starts_with("B1"));
}

#[test]
fn rich_strings_lose_their_reading_guides() {
    let xml = "<sst><si><t>a</t></si><si><t>b</t></si><si/>\
        <si><r><t>東</t></r><r><rPr><b/></rPr><t>京</t></r><rPh><t>キョウ</t></rPh></si></sst>";
    let texts = read_strings(xml.as_bytes()).unwrap().texts;
    let all: Vec<&str> = (0..texts.len()).map(|index| texts.get(index)).collect();
    assert_eq!(all, ["a", "b", "", "東京"]);
}

#[test]
fn runs_count_the_characters_that_the_snapshot_has() {
    let inline = "<is><r><rPr><rFont val='Arial'/><i/></rPr><t>x</t></r><r><t>y</t></r></is>";
    let rows = format!(
        "<row><c t='s'><v>1</v></c><c t='s'><v>0</v></c><c t='inlineStr'>{inline}</c></row>"
    );
    let sheet = read(&rows, 4096);
    assert_eq!(listing(&sheet), ["A1 a\n😀bcd", "B1 shared", "C1 xy"]);
    let runs = sheet.rich_text.iter().flat_map(|(at, runs)| {
        runs.iter().map(move |run| {
            format!(
                "{at} {}..{} {}",
                run.start,
                run.end,
                xldiff_snapshot::Facet::text(&*run.font)
            )
        })
    });
    assert_eq!(
        runs.collect::<Vec<_>>(),
        ["A1 3..5 bold", "C1 0..1 Arial, italic"]
    );
}
