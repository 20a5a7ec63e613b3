//! The records of Excel 2010 and later, laid out as MS-XLSB says, against the XML that means the same.

use crate::support::xlsb::token::{int, string};
use crate::support::xlsb::{self, NONE, formula, join, marks, range, record, zeros};
use crate::support::{Parts, rich_data, sample, text};

#[track_caller]
fn assert_twins(file: &str, binary: Parts, xml: Parts) {
    let (binary, xml) = (binary.snapshot(), xml.snapshot());
    assert_eq!(binary.warnings, [""; 0]);
    assert_ne!(text(&xml, file), "");
    assert_eq!(text(&binary, file), text(&xml, file));
}

#[track_caller]
fn assert_connections(records: &[Vec<u8>], xml: &str) {
    let xml = format!("<connections>{xml}</connections>");
    let binary = sheet_with(&[]).link(xlsb::WORKBOOK, "connections", "connections.bin");
    let twin = sample::plain().link(sample::WORKBOOK, "connections", "connections.xml");
    assert_twins(
        "connections.txt",
        binary.with("xl/connections.bin", records.concat()),
        twin.with("xl/connections.xml", xml),
    );
}

fn sheet_with(records: &[Vec<u8>]) -> Parts {
    xlsb::workbook(xlsb::sheet(&[], records), &[])
}

fn xml_sheet_with(elements: &str) -> Parts {
    sample::plain().edit(
        sample::SHEET,
        "</worksheet>",
        &format!("{elements}</worksheet>"),
    )
}

/// A record that holds only an empty `FRTHeader`.
fn blank(kind: u16) -> Vec<u8> {
    record(kind, &[&0u32])
}

/// An `FRTHeader` with a range and any formulas.
fn header(address: &str, formulas: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = join(&[
        &6u32,
        &1u32,
        &2u32,
        &1u32,
        &range(address),
        &(formulas.len() as u32),
    ]);
    for tokens in formulas {
        bytes.extend(join(&[&2u32, &(tokens.len() as u32), &0u32, tokens]));
    }
    bytes
}

fn color(red: u8) -> Vec<u8> {
    vec![5, 255, 0, 0, red, 0, 0, 255]
}

/// A `BrtBeginConditionalFormatting` on A1:A9, and the start of its one rule.
fn rule(kind: u32, template: u32) -> Vec<u8> {
    let block = record(461, &[&1u32, &0u32, &1u32, &range("A1:A9")]);
    [
        block,
        record(463, &[&kind, &template, &NONE, &1u32, &zeros(26), &NONE]),
    ]
    .concat()
}

#[test]
fn a_colour_scale() {
    let records = [
        rule(3, 2),
        marks(&[469]),
        record(471, &[&2u32, &zeros(20)]),
        record(471, &[&5u32, &90.0, &zeros(12)]),
        record(564, &[&color(1)]),
        record(564, &[&color(2)]),
        marks(&[470, 464, 462]),
    ];
    let xml = r#"<conditionalFormatting sqref="A1:A9"><cfRule type="colorScale" priority="1"><colorScale><cfvo type="min"/><cfvo type="percentile" val="90"/><color rgb="FF010000"/><color rgb="FF020000"/></colorScale></cfRule></conditionalFormatting>"#;
    assert_twins(
        "conditional_formats.txt",
        sheet_with(&records),
        xml_sheet_with(xml),
    );
}

#[test]
fn an_icon_set() {
    let records = [
        rule(6, 4),
        record(465, &[&2u32, &0b1110u16]),
        record(471, &[&4u32, &0.0, &1u32, &1u32, &0u32]),
        record(
            471,
            &[&7u32, &0.0, &1u32, &0u32, &11u32, &formula(&[int(5)], &[])],
        ),
        marks(&[466, 464, 462]),
    ];
    let xml = r#"<conditionalFormatting sqref="A1:A9"><cfRule type="iconSet" priority="1"><iconSet iconSet="3Flags" showValue="0" reverse="1"><cfvo type="percent" val="0"/><cfvo type="formula" val="5" gte="0"/></iconSet></cfRule></conditionalFormatting>"#;
    assert_twins(
        "conditional_formats.txt",
        sheet_with(&records),
        xml_sheet_with(xml),
    );
}

#[test]
fn a_data_bar_and_its_extension() {
    let id = vec![7; 16];
    let records = [
        rule(4, 3),
        record(467, &[&vec![10, 90, 1]]),
        record(471, &[&2u32, &zeros(20)]),
        record(471, &[&3u32, &zeros(20)]),
        record(564, &[&color(1)]),
        [marks(&[468]), blank(35), record(1146, &[&0u32, &id])].concat(),
        [marks(&[36, 464, 462]), blank(35), blank(1135)].concat(),
        record(1046, &[&header("A1:A9", &[]), &1u32, &0u32]),
        record(
            1048,
            &[&0u32, &4u32, &zeros(8), &NONE, &zeros(30), &id, &1u32],
        ),
        record(1051, &[&0u32, &vec![0, 100, 1, 2, 1], &0b100u16]),
        record(1050, &[&0u32, &8u32, &zeros(20)]),
        record(1050, &[&0u32, &9u32, &zeros(20)]),
        record(1055, &[&0u32, &color(2)]),
        record(1055, &[&0u32, &color(3)]),
        marks(&[1156, 1049, 1047, 1136, 36]),
    ];
    let xml = r#"<conditionalFormatting sqref="A1:A9"><cfRule type="dataBar" priority="1"><dataBar><cfvo type="min"/><cfvo type="max"/><color rgb="FF010000"/></dataBar><extLst><ext><id>{7}</id></ext></extLst></cfRule></conditionalFormatting>
        <extLst><ext><conditionalFormattings><conditionalFormatting><cfRule type="dataBar" id="{7}"><dataBar minLength="0" maxLength="100" gradient="0" direction="rightToLeft" axisPosition="middle"><cfvo type="autoMin"/><cfvo type="autoMax"/><negativeFillColor rgb="FF020000"/><axisColor rgb="FF030000"/></dataBar></cfRule><sqref>A1:A9</sqref></conditionalFormatting></conditionalFormattings></ext></extLst>"#;
    assert_twins(
        "conditional_formats.txt",
        sheet_with(&records),
        xml_sheet_with(xml),
    );
}

#[test]
fn a_validation_that_an_extension_holds() {
    let records = [
        record(1054, &[&zeros(22)]),
        record(
            1053,
            &[
                &header("B2:B9", &[string("a,b")]),
                &0x103u32,
                &NONE,
                &"No",
                &NONE,
                &NONE,
            ],
        ),
        marks(&[1154]),
    ];
    let xml = r#"<extLst><ext><dataValidations><dataValidation type="list" allowBlank="1" error="No"><formula1><f>"a,b"</f></formula1><sqref>B2:B9</sqref></dataValidation></dataValidations></ext></extLst>"#;
    assert_twins(
        "Data.data_validations.txt",
        sheet_with(&records),
        xml_sheet_with(xml),
    );
}

#[test]
fn a_scenario_beside_slicers_and_a_selection_in_a_pivot() {
    let records = [
        marks(&[133, 307, 247, 248, 308, 134]),
        record(500, &[&0u32, &NONE]),
        record(502, &[&1u16, &1u32, &0u32, &"Low", &"Dry year", &"Finance"]),
        record(504, &[&1u32, &2u32, &zeros(10), &"0.5"]),
        marks(&[503, 501, 1079, 1081, 1082, 1080]),
    ];
    let xml = r#"<scenarios><scenario name="Low" locked="1" user="Finance" comment="Dry year"><inputCells r="C2" val="0.5"/></scenario></scenarios>"#;
    assert_twins(
        "Data.settings.txt",
        sheet_with(&records),
        xml_sheet_with(xml),
    );
}

#[test]
fn the_data_model_after_the_list_of_slicers() {
    let records = [
        [blank(1070), blank(1072), marks(&[1073, 1071])].concat(),
        [blank(2121), blank(2123)].concat(),
        record(2125, &[&0u32, &"S_1", &"Sales", &"Query"]),
        [marks(&[2124]), blank(2126)].concat(),
        record(2128, &[&0u32, &"Sales", &"Day", &"Dates", &"Date"]),
        marks(&[2127, 2122]),
    ];
    let xml = r#"<extLst><ext><dataModel><modelTables><modelTable id="S_1" name="Sales" connection="Query"/></modelTables><modelRelationships><modelRelationship fromTable="Sales" fromColumn="Day" toTable="Dates" toColumn="Date"/></modelRelationships></dataModel></ext></extLst></workbook>"#;
    assert_twins(
        "workbook/other_content.txt",
        xlsb::workbook(xlsb::sheet(&[], &[]), &records),
        sample::plain().edit(sample::WORKBOOK, "</workbook>", xml),
    );
}

#[test]
fn a_connection_to_the_data_model() {
    let records = [
        marks(&[429]),
        record(
            201,
            &[&zeros(8), &8u16, &5u32, &1u32, &1u32, &0u8, &"Model"],
        ),
        record(205, &[&0x7Cu8, &1000u32, &0u8]),
        marks(&[206]),
        record(2109, &[&0u32, &2u8, &""]),
        record(2116, &[&0u32, &"Sales"]),
        marks(&[2110, 202, 430]),
    ];
    let xml = r#"<connection id="1" name="Model" type="5"><olapPr sendLocale="1" rowDrillCount="1000"/><extLst><ext><connection id="" model="1"><rangePr sourceName="Sales"/></connection></ext></extLst></connection>"#;
    assert_connections(&records, xml);
}

#[test]
fn formats_keep_their_places_among_records_that_are_unknown_or_written_twice() {
    let fill = |red| record(507, &[&0u32, &1u16, &2u16, &12u16, &color(red)]);
    let alternate =
        |content: Vec<u8>| [record(37, &[&1u16, &0u32]), content, marks(&[38])].concat();
    let styles = [
        marks(&[278, 505]),
        [alternate(fill(1)), alternate(fill(1)), blank(9000), fill(2)].concat(),
        marks(&[506, 2103, 2102, 2104, 279]),
    ];
    let records = [
        record(461, &[&1u32, &0u32, &1u32, &range("A1:A9")]),
        record(463, &[&2u32, &27u32, &1u32, &1u32, &zeros(26), &NONE]),
        marks(&[464, 462]),
    ];
    let snapshot = sheet_with(&records)
        .link(xlsb::WORKBOOK, "styles", "styles.bin")
        .with("xl/styles.bin", styles.concat())
        .snapshot();
    assert!(text(&snapshot, "conditional_formats.txt").contains("fill: #020000"));
    assert_eq!(
        snapshot.warnings,
        ["xl/styles.bin: records of type 9000 are compared only by fingerprint"]
    );
}

#[test]
fn text_in_two_fonts() {
    let rich = join(&[&1u8, &"\u{1F600}a b", &2u32, &3u16, &1u16, &4u16, &0u16]);
    let cells = [
        xlsb::row(0),
        record(7, &[&zeros(12)]),
        record(62, &[&1u32, &0u32, &rich]),
    ];
    let binary = xlsb::workbook(xlsb::sheet(&cells, &[]), &[])
        .link(xlsb::WORKBOOK, "sharedStrings", "sharedStrings.bin")
        .with("xl/sharedStrings.bin", record(19, &[&rich]))
        .link(xlsb::WORKBOOK, "styles", "styles.bin")
        .with("xl/styles.bin", xlsb::styles());
    let font = r#"<sz val="11"/><rFont val="Arial"/>"#;
    let item = format!(
        "<si><r><t>\u{1F600}a</t></r><r><rPr><b/>{font}</rPr><t> </t></r><r><rPr>{font}</rPr><t>b</t></r></si>"
    );
    let plain = "<si><t>x</t></si>".repeat(2);
    let xml = sample::plain().with(
        "xl/sharedStrings.xml",
        format!("<sst>{item}{item}{plain}</sst>"),
    );
    assert_twins("rich_text.txt", binary, xml);
}

#[test]
fn a_pivot_that_repeats_its_labels_and_filters_a_cube() {
    let records = [
        record(280, &[&0u32, &0x6400u32, &0xC0u32, &zeros(20), &"Summary"]),
        marks(&[287]),
        record(285, &[&0x1000_0100u32, &0u32, &0x140u32, &zeros(8)]),
        record(1061, &[&0u32, &1u8]),
        marks(&[286, 288, 316, 318, 328]),
        record(330, &[&"[Region].&[North]"]),
        marks(&[331, 329, 319, 317, 1064, 1065, 315]),
    ];
    let binary = xlsb::furnished(&[]).with("xl/pivotTables/pivotTable1.bin", records.concat());
    let pivot = r#"<pivotTableDefinition name="Summary"><pivotFields><pivotField><extLst><ext><pivotField fillDownLabels="1"/></ext></extLst></pivotField></pivotFields><pivotHierarchies><pivotHierarchy><members><member name="[Region].&amp;[North]"/></members></pivotHierarchy></pivotHierarchies></pivotTableDefinition>"#;
    for parts in [binary, sample::furnished().with(sample::PIVOT, pivot)] {
        let text = text(&parts.snapshot(), "Summary.definition.txt");
        assert!(text.contains("shown member: [Region].&[North]\n"), "{text}");
        assert!(
            text.contains("layout of Region: fill down labels: yes\n"),
            "{text}"
        );
        assert!(!text.contains("undecoded"), "{text}");
    }
}

#[test]
fn a_data_type_in_a_cell() {
    let cells = [
        xlsb::row(0),
        record(50, &[&1u32]),
        record(3, &[&zeros(8), &0x0Fu8]),
    ];
    let binary = xlsb::workbook(xlsb::sheet(&cells, &[]), &[]);
    let sheet = r#"<worksheet><sheetData><row r="1"><c r="A1" t="e" vm="1"><v>#VALUE!</v></c></row></sheetData></worksheet>"#;
    let xml = sample::plain().with(sample::SHEET, sheet);
    assert_twins(
        "rich_values.txt",
        rich_data::binary(binary),
        rich_data::xml(xml),
    );
}

#[test]
fn how_a_query_refreshes() {
    let query = [
        record(447, &[&0x1BA9u32, &0u16, &1u32, &"Feed"]),
        marks(&[448]),
    ];
    let binary = sheet_with(&[])
        .link(xlsb::SHEET, "queryTable", "../query.bin")
        .with("xl/query.bin", query.concat());
    let query = r#"<queryTable name="Feed" connectionId="1" autoFormatId="16" refreshOnLoad="1" growShrinkType="overwriteClear" fillFormulas="1"/>"#;
    let xml = sample::plain()
        .link(sample::SHEET, "queryTable", "../query.xml")
        .with("xl/query.xml", query);
    assert!(text(&xml.snapshot(), "query_ranges.txt").contains("refresh on load: yes"));
    assert_twins("query_ranges.txt", binary, xml);
}

#[test]
fn a_connection_to_a_text_file() {
    let records = [
        marks(&[429]),
        record(201, &[&zeros(8), &8u16, &6u32, &1u32, &1u32, &0u8, &"Feed"]),
        record(
            538,
            &[&0x1_1001u32, &0u16, &2u32, &b',', &b'.', &"feed.csv"],
        ),
        [marks(&[540]), record(542, &[&3u32, &0u32])].concat(),
        marks(&[541, 539, 202, 430]),
    ];
    let xml = r#"<connection id="1" name="Feed" type="6"><textPr prompt="0" firstRow="2" sourceFile="feed.csv" decimal="," thousands="." tab="0" semicolon="1"><textFields><textField type="DMY"/></textFields></textPr></connection>"#;
    assert_connections(&records, xml);
}
