//! The data model of Power Pivot.

use xldiff_snapshot::Snapshot;

use crate::support::{sample, text, texts, utf16};

const TABLES: [(&str, &str); 2] = [
    (
        "S1.4.dim.xml",
        "<Dimension><Name>Sales</Name><ID>S1</ID><Attributes>
        <Attribute><Name>RowNumber</Name><ID>RowNumber</ID><Type>RowNumber</Type></Attribute>
        <Attribute><Name>Product</Name><ID>c1</ID></Attribute>
        <Attribute><Name>Net</Name><ID>c2</ID><KeyColumns><KeyColumn><Source><Expression>[Gross]*0.8</Expression></Source></KeyColumn></KeyColumns></Attribute>
        </Attributes><Relationships><Relationship><Visible>false</Visible>
        <FromRelationshipEnd><Multiplicity>Many</Multiplicity><DimensionID>S1</DimensionID><Attributes><Attribute><AttributeID>c1</AttributeID></Attribute></Attributes></FromRelationshipEnd>
        <ToRelationshipEnd><Multiplicity>One</Multiplicity><DimensionID>P1</DimensionID><Attributes><Attribute><AttributeID>k</AttributeID></Attribute></Attributes></ToRelationshipEnd>
        </Relationship></Relationships></Dimension>",
    ),
    (
        "P1.2.dim.xml",
        "<Dimension><Name>Products</Name><ID>P1</ID><Attributes><Attribute><Name>Id</Name><ID>k</ID></Attribute></Attributes></Dimension>",
    ),
];

/// Each file is one chunk that did not shrink, and has a checksum that we do not look at.
fn backup(files: &[(&str, String)]) -> Vec<u8> {
    let (mut body, mut directory, mut log) = (Vec::new(), String::new(), String::new());
    let mut store = |key: &str, content: &[u8], body: &mut Vec<u8>| {
        let (offset, size) = (4096 + body.len(), content.len() + 4);
        directory += &format!(
            "<BackupFile><Path>{key}</Path><Size>{size}</Size><m_cbOffsetHeader>{offset}</m_cbOffsetHeader></BackupFile>"
        );
        body.extend(content.iter().chain(b"CRC."));
    };
    for (key, (name, content)) in files.iter().enumerate() {
        let size = (content.len() as u16).to_le_bytes();
        store(
            &key.to_string(),
            &[&size, &size, content.as_bytes()].concat(),
            &mut body,
        );
        log += &format!(
            r"<BackupFile><Path>C:\Temp\{name}</Path><StoragePath>{key}</StoragePath></BackupFile>"
        );
    }
    store(
        "LOG",
        &utf16(&format!("\u{feff}<BackupLog>{log}</BackupLog>")),
        &mut body,
    );
    let directory = utf16(&format!("<VirtualDirectory>{directory}</VirtualDirectory>"));
    let mut header = utf16(&format!(
        "\u{feff}STREAM_STORAGE_SIGNATURE_)!@#$%^&*(<BackupLog><ErrorCode>true</ErrorCode><ApplyCompression>true</ApplyCompression>\
        <m_cbOffsetHeader>{}</m_cbOffsetHeader><DataSize>{}</DataSize></BackupLog>",
        4096 + body.len(),
        directory.len()
    ));
    header.resize(4096, 0);
    [header, body, directory].concat()
}

fn model(measure: &str, rows_file: &str, rows: &str) -> Vec<u8> {
    let script = format!(
        "<MdxScript><Commands><Command><Text>CALCULATE;\n-- Measures\nCREATE MEASURE 'Sales'[Total]={measure};</Text></Command></Commands>
        <CalculationProperties><CalculationProperty><CalculationReference>[Total]</CalculationReference><FormatString>'0.0'</FormatString></CalculationProperty></CalculationProperties></MdxScript>"
    );
    let definitions = TABLES
        .into_iter()
        .chain([("MdxScript.9.scr.xml", script.as_str())]);
    let files = definitions.map(|(name, xml)| {
        (
            name,
            format!("<Load><ObjectDefinition>{xml}</ObjectDefinition></Load>"),
        )
    });
    backup(&Vec::from_iter(files.chain([(rows_file, rows.to_owned())])))
}

fn with(model: Vec<u8>) -> Snapshot {
    let parts = sample::plain().with("xl/model/item.data", model);
    parts
        .link(sample::WORKBOOK, "powerPivotData", "model/item.data")
        .snapshot()
}

#[test]
fn measures_columns_and_relationships_are_text() {
    let snapshot = with(model("SUM([Net])", "1.S1.c1.0.idf", "rows"));
    assert_eq!(snapshot.warnings, [""; 0]);
    let file = |name: &str| text(&snapshot, &format!("model/{name}.txt"));
    assert_eq!(
        file("measures"),
        "Total\tDAX: SUM([Net])\ttable: Sales\tformat: 0.0\n"
    );
    assert!(
        include_str!("../../../../docs/reference/snapshot-parts.md").contains(&file("measures"))
    );
    assert_eq!(file("calculated_columns"), "Sales[Net]\tDAX: [Gross]*0.8\n");
    assert_eq!(
        file("relationships"),
        "Sales[Product] to Products[Id]\tcardinality: many to one\tactive: no\n"
    );
    assert!(file("tables").contains("Sales\tcolumn: Product\trows sha256: "));
}

#[test]
fn an_edit_changes_only_its_own_file_and_a_new_version_number_none() {
    let before = texts(&with(model("1", "1.S1.c1.0.idf", "rows")));
    let changed = |model| {
        let after = texts(&with(model)).into_iter();
        Vec::from_iter(
            after
                .filter(|(path, text)| before[path] != *text)
                .map(|it| it.0),
        )
    };
    assert_eq!(
        changed(model("2", "1.S1.c1.0.idf", "rows")),
        ["model/measures.txt"]
    );
    assert_eq!(
        changed(model("1", "1.S1.c1.0.idf", "more")),
        ["model/tables.txt"]
    );
    assert_eq!(changed(model("1", "7.S1.c1.0.idf", "rows")), [""; 0]);
}

#[test]
fn a_damaged_model_is_fingerprinted_with_a_warning() {
    let whole = model("1", "1.S1.c1.0.idf", "rows");
    let snapshot = with(whole[..whole.len() - 40].to_vec());
    assert!(snapshot.warnings[0].starts_with("xl/model/item.data: could not be read"));
    assert!(text(&snapshot, "other_content.txt").contains("xl/model/item.data\tsha256"));
}
