//! What lies outside cells: its text, what is no change to it, and what damage to it costs.

use crate::support::sample::{PIVOT, SHEET, VBA, WORKBOOK, furnished};
use crate::support::{Parts, text, texts};

const CHART: &str = "xl/charts/chart1.xml";
const DRAWING: &str = "xl/drawings/drawing1.xml";
const CACHE: &str = "xl/pivotCache/pivotCacheDefinition1.xml";

/// The files that differ from those of the furnished workbook.
fn changed(parts: &Parts) -> Vec<String> {
    let (old, new) = (texts(&furnished().snapshot()), texts(&parts.snapshot()));
    let paths = std::collections::BTreeSet::from_iter(old.keys().chain(new.keys()));
    paths
        .into_iter()
        .filter(|&path| old.get(path) != new.get(path))
        .cloned()
        .collect()
}

#[test]
fn each_part_is_readable_text() {
    let mut files = texts(&furnished().snapshot());
    files.retain(|path, _| !path.starts_with("styles/"));
    let listing: String = files
        .iter()
        .map(|(path, text)| format!("--- {path}\n{text}"))
        .collect();
    insta::assert_snapshot!(listing);
}

#[test]
fn what_a_save_rewrites_is_no_change() {
    let saved = furnished()
        .edit(
            WORKBOOK,
            "<workbookPr ",
            r#"<workbookPr date1904="false" showObjects="all" "#,
        )
        .edit(
            WORKBOOK,
            "<calcPr ",
            r#"<calcPr iterate="false" iterateDelta="0.0001" "#,
        )
        .edit(
            SHEET,
            "<sheetView ",
            r#"<sheetView topLeftCell="A9" zoomScale="85" showZeros="true" "#,
        )
        .edit(
            SHEET,
            r#"priority="1""#,
            r#"priority="-7" aboveAverage="0" rank="0" text="""#,
        )
        .edit(
            SHEET,
            "<dataValidation ",
            r#"<dataValidation operator="equal" errorStyle="stop" "#,
        )
        .edit(SHEET, r#"left="0.7""#, r#"left="0.700694444444444""#)
        .edit(CHART, "<c:axId val=\"5", "<c:axId val=\"7")
        .edit(CHART, "<c:v>20</c:v>", "<c:v>21</c:v>")
        .edit(
            CHART,
            "<c:grouping ",
            r#"<c:varyColors val="0"/><c:grouping "#,
        )
        .edit(DRAWING, "<xdr:rowOff>0<", "<xdr:rowOff>360<")
        .edit(CACHE, "45000", "45001")
        .edit(CACHE, "</sharedItems>", r#"<s v="West"/></sharedItems>"#)
        .edit("xl/connections.xml", "canary", "another")
        .edit("docProps/core.xml", "Finance", "Audit")
        .with("xl/printerSettings/printerSettings1.bin", "printer");
    assert_eq!(changed(&saved), [""; 0]);
}

#[test]
fn what_has_no_reader_still_shows() {
    let unknown_element = furnished().edit(
        SHEET,
        "</extLst></worksheet>",
        r#"<ext><novelty level="2"/></ext></extLst></worksheet>"#,
    );
    assert_eq!(
        text(&unknown_element.snapshot(), "Data.other_content.txt"),
        "novelty\tnovelty: level: 2\n"
    );
    assert_eq!(
        changed(&furnished().with("xl/model/item.data", "rows")),
        ["workbook/other_content.txt"]
    );
    let recolored = furnished().edit(CHART, "<c:cat>", r#"<c:spPr><a:noFill/></c:spPr><c:cat>"#);
    assert_eq!(
        changed(&recolored),
        ["charts/Chart_Data.Chart 1.metadata.txt"]
    );
}

#[test]
fn a_damaged_part_costs_only_itself_and_a_warning() {
    for (part, folder) in [(CHART, "charts/"), (PIVOT, "pivots/"), (VBA, "vba/")] {
        let damaged = furnished().with(part, "<broken");
        let name = part.rsplit('/').next().unwrap();
        assert!(
            damaged
                .snapshot()
                .warnings
                .iter()
                .any(|warning| warning.contains(name))
        );
        let changed = changed(&damaged);
        assert!(
            !changed.is_empty() && changed.iter().all(|path| path.starts_with(folder)),
            "{changed:?}"
        );
    }
    assert_eq!(
        text(
            &furnished().with(CHART, "<broken").snapshot(),
            "Chart 1.xml"
        ),
        "<broken"
    );
}

#[test]
fn secrets_are_masked_and_warned_of() {
    let snapshot = furnished().snapshot();
    assert!(
        texts(&snapshot)
            .values()
            .all(|text| !text.contains("canary"))
    );
    assert_eq!(snapshot.warnings.len(), 1);
    assert!(snapshot.warnings[0].contains("original workbook still holds it"));
}

#[test]
fn a_rule_reads_as_it_does_in_the_first_cell_of_its_first_range() {
    let rule = r#"<conditionalFormatting sqref="A30 C29"><cfRule type="expression"><formula>A29>$A$1</formula></cfRule></conditionalFormatting><dataValidations"#;
    let rules = text(
        &furnished().edit(SHEET, "<dataValidations", rule).snapshot(),
        "conditional_formats.txt",
    );
    assert!(
        rules.contains("C29 A30\ttype: expression\tformula: =C29>$A$1"),
        "{rules}"
    );
}

#[test]
fn a_picture_is_known_by_its_hash() {
    let picture = r#"<xdr:oneCellAnchor><xdr:from><xdr:col>2</xdr:col><xdr:row>30</xdr:row></xdr:from><xdr:pic><xdr:nvPicPr><xdr:cNvPr id="9" name="Logo"/></xdr:nvPicPr><xdr:blipFill><a:blip r:embed="image"/></xdr:blipFill></xdr:pic></xdr:oneCellAnchor></xdr:wsDr>"#;
    let parts = furnished().edit(DRAWING, "</xdr:wsDr>", picture).link(
        DRAWING,
        "image",
        "../media/image7.png",
    );
    let parts = parts.with("xl/media/image7.png", "pixels");
    let expected = format!(
        "Logo\trange: C31\tsha256: {}",
        xldiff_snapshot::sha256(b"pixels")
    );
    assert!(text(&parts.snapshot(), "images.txt").starts_with(&expected));
    assert_eq!(changed(&parts), ["sheets/01.Data.images.txt"]);
}

#[test]
fn a_cell_that_stores_a_value_error_shows_what_it_really_holds() {
    const METADATA: &str = r#"<metadata><metadataTypes><metadataType name="XLRICHVALUE"/></metadataTypes>
        <futureMetadata name="XLRICHVALUE"><bk><rvb i="1"/></bk><bk><rvb i="0"/></bk></futureMetadata>
        <valueMetadata><bk><rc t="1" v="0"/></bk><bk><rc t="1" v="1"/></bk></valueMetadata></metadata>"#;
    const STRUCTURES: &str = r#"<rvStructures><s t="_error"><k n="errorType"/></s>
        <s t="_linkedentity2"><k n="_DisplayString"/></s></rvStructures>"#;
    const VALUES: &str = r#"<rvData><rv s="0"><v>8</v></rv><rv s="1"><v>Norway</v></rv></rvData>"#;
    const CELLS: &str = r#"<row r="40"><c t="e" vm="1"><v>#VALUE!</v></c>
        <c t="e" vm="2"><f>A1:A9</f><v>#VALUE!</v></c></row></sheetData>"#;
    let mut parts = furnished().edit(SHEET, "</sheetData>", CELLS);
    for (kind, xml) in [
        ("sheetMetadata", METADATA),
        ("rdRichValueStructure", STRUCTURES),
        ("rdRichValue", VALUES),
    ] {
        parts = parts
            .link(WORKBOOK, kind, &format!("{kind}.xml"))
            .with(&format!("xl/{kind}.xml"), xml);
    }
    let snapshot = parts.snapshot();
    assert_eq!(
        text(&snapshot, "Data.rich_values.txt"),
        "A40\ttype: data type\ttext: Norway\n"
    );
    let result = snapshot.sheets[0]
        .cells
        .get("B40".parse().unwrap())
        .unwrap();
    assert_eq!(result.value, xldiff_snapshot::Value::Error("#SPILL!"));
}

#[test]
fn a_chart_that_is_hidden_or_runs_a_macro_says_so() {
    let parts = furnished()
        .edit(
            DRAWING,
            r#"graphicFrame macro="""#,
            r#"graphicFrame macro="[0]!Refresh""#,
        )
        .edit(DRAWING, r#"name="Chart 1""#, r#"name="Chart 1" hidden="1""#);
    let chart = text(&parts.snapshot(), "Chart 1.metadata.txt");
    assert!(chart.contains("macro: Refresh\nhidden: yes\n"), "{chart}");
}

#[test]
fn a_group_has_the_place_and_its_members_a_share_of_it() {
    const GROUP: &str = r#"<xdr:oneCellAnchor><xdr:from><xdr:col>10</xdr:col><xdr:row>3</xdr:row></xdr:from>
        <xdr:grpSp><xdr:nvGrpSpPr><xdr:cNvPr name="Legend"/></xdr:nvGrpSpPr>
        <xdr:grpSpPr><a:xfrm><a:ext cx="720000" cy="360000"/><a:chOff x="100" y="0"/><a:chExt cx="400" cy="200"/></a:xfrm></xdr:grpSpPr>
        <xdr:sp><xdr:nvSpPr><xdr:cNvPr name="Arrow"/></xdr:nvSpPr>
        <xdr:spPr><a:xfrm rot="5400000" flipH="1"><a:off x="200" y="0"/><a:ext cx="200" cy="50"/></a:xfrm></xdr:spPr></xdr:sp>
        </xdr:grpSp></xdr:oneCellAnchor></xdr:wsDr>"#;
    let snapshot = furnished().edit(DRAWING, "</xdr:wsDr>", GROUP).snapshot();
    assert!(
        text(&snapshot, "Data.settings.txt")
            .contains("stacking\tdrawing: Chart 1\tdrawing: Legend\n")
    );
    let shapes = text(&snapshot, "shapes.txt");
    for line in [
        "Legend\trange: K4\ttype: group\tsize: 2.0 x 1.0 cm\tfollows cells: in place only\n",
        "offset in group: 25 x 0 %\tsize in group: 50 x 25 %\trotation: 90°\tflipped sideways: yes\n",
    ] {
        assert!(shapes.contains(line), "{shapes}");
    }
}
