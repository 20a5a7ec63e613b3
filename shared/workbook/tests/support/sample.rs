//! An XML workbook with one of every part.

use base64::prelude::{BASE64_STANDARD, Engine};
use rust_xlsxwriter::*;

use super::{Parts, utf16, vba};

pub const WORKBOOK: &str = "xl/workbook.xml";
pub const SHEET: &str = "xl/worksheets/sheet1.xml";
pub const MASHUP: &str = "customXml/item1.xml";
pub const VBA: &str = "xl/vbaProject.bin";
pub const PIVOT: &str = "xl/pivotTables/pivotTable1.xml";
pub const SECTION: &str = "section Section1;\r\n\r\n[ Description = \"a = b;\" ]\r\n\
    shared #\"Net \"\"sales\"\"\" = let\r\n    // one; two\r\n    Source = Sql.Database(\"db;1\", \"x\")\r\nin\r\n    Source;\r\n\r\n\
    shared Feed = Web.Contents(\"https://example.com/?token=canary\");";

/// One sheet, `Data`, with a few cells.
pub fn plain() -> Parts {
    build(|_| Ok(())).unwrap()
}

fn build(more: fn(&mut Workbook) -> Result<(), XlsxError>) -> Result<Parts, XlsxError> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Data")?;
    sheet.write_row(0, 0, ["Region", "Sales"])?;
    sheet
        .write_column(1, 0, ["North", "South"])?
        .write_column(1, 1, [10, 20])?;
    sheet.write_formula(3, 1, "=SUM(B2:B3)")?;
    more(&mut workbook)?;
    Ok(Parts::unzip(&workbook.save_to_buffer()?))
}

fn furnish(workbook: &mut Workbook) -> Result<(), XlsxError> {
    workbook.define_name("Costs", "=Data!$B$2:$B$3")?;
    workbook.set_properties(&DocProperties::new().set_title("Plan").set_author("Finance"));
    let sheet = workbook.worksheet_from_index(0)?;
    let columns = ["Region", "Sales"].map(|name| TableColumn::new().set_header(name));
    sheet.add_table(
        0,
        0,
        2,
        1,
        &Table::new().set_name("Sales").set_columns(&columns),
    )?;
    sheet.merge_range(8, 0, 8, 2, "Title", &Format::new().set_bold())?;
    sheet.add_data_validation(
        1,
        3,
        4,
        3,
        &DataValidation::new().allow_list_strings(&["Yes", "No"])?,
    )?;
    let above = ConditionalFormatCell::new().set_rule(ConditionalFormatCellRule::GreaterThan(15));
    sheet.add_conditional_format(1, 1, 2, 1, &above.set_format(Format::new().set_bold()))?;
    sheet.add_conditional_format(1, 2, 2, 2, &ConditionalFormatDataBar::new())?;
    sheet.add_sparkline(1, 7, &Sparkline::new().set_range(("Data", 1, 1, 2, 1)))?;
    sheet.write_url_with_text(0, 4, "https://example.com/", "Source")?;
    sheet.insert_note(
        1,
        1,
        &Note::new("Check this")
            .set_author("Finance")
            .add_author_prefix(false),
    )?;
    sheet.insert_shape(11, 0, &Shape::textbox().set_text("In thousands"))?;
    sheet.insert_button(13, 5, &Button::new().set_caption("Run").set_macro("Main"))?;
    let mut chart = Chart::new(ChartType::Column);
    chart.title().set_name("Turnover");
    chart.y_axis().set_max(50);
    chart
        .add_series()
        .set_categories("Data!$A$2:$A$3")
        .set_values("Data!$B$2:$B$3");
    sheet.insert_chart(1, 9, &chart)?;
    sheet.autofilter(20, 0, 24, 1)?;
    sheet.filter_column(1, &FilterCondition::new().add_list_filter("East"))?;
    sheet
        .set_freeze_panes(1, 0)?
        .set_footer("&CDraft")
        .set_landscape()
        .set_page_breaks(&[5])?;
    sheet.protect_with_password("secret");
    Ok(())
}

pub fn furnished() -> Parts {
    let cache = r#"<pivotCacheDefinition refreshedDate="45000" recordCount="2"><cacheSource type="worksheet"><worksheetSource ref="A1:B3" sheet="Data"/></cacheSource><cacheFields><cacheField name="Region"><sharedItems><s v="North"/><s v="South"/></sharedItems></cacheField><cacheField name="Sales"/></cacheFields></pivotCacheDefinition>"#;
    let pivot = r#"<pivotTableDefinition name="Summary" cacheId="1"><location ref="T3:U6"/><pivotFields><pivotField axis="axisRow"><items><item x="0"/><item x="1" h="1"/></items></pivotField><pivotField dataField="1"/></pivotFields><rowFields><field x="0"/></rowFields><dataFields><dataField name="Total" fld="1"/></dataFields></pivotTableDefinition>"#;
    let connections = r#"<connections><connection id="1" name="Ledger" type="1" refreshedVersion="6"><dbPr connection="DSN=ledger;PWD=canary" command="SELECT 1"/></connection></connections>"#;
    let thread = r#"<ThreadedComments><threadedComment ref="A2" personId="{1}" id="{2}" dT="2025-01-01"><text>Why?</text></threadedComment><threadedComment ref="A2" personId="{1}" parentId="{2}"><text>Growth</text></threadedComment></ThreadedComments>"#;
    let reference = r#"</sheets><externalReferences><externalReference r:id="externalLink"/></externalReferences>"#;
    build(furnish)
        .unwrap()
        .link(
            WORKBOOK,
            "pivotCacheDefinition",
            "pivotCache/pivotCacheDefinition1.xml",
        )
        .with("xl/pivotCache/pivotCacheDefinition1.xml", cache)
        .link(SHEET, "pivotTable", "../pivotTables/pivotTable1.xml")
        .with(PIVOT, pivot)
        .link(
            PIVOT,
            "pivotCacheDefinition",
            "../pivotCache/pivotCacheDefinition1.xml",
        )
        .link(WORKBOOK, "connections", "connections.xml")
        .with("xl/connections.xml", connections)
        .link(
            SHEET,
            "threadedComment",
            "../threadedComments/threadedComment1.xml",
        )
        .with("xl/threadedComments/threadedComment1.xml", thread)
        .link(WORKBOOK, "person", "persons/person.xml")
        .with(
            "xl/persons/person.xml",
            r#"<personList><person displayName="Audit" id="{1}"/></personList>"#,
        )
        .edit(WORKBOOK, "</sheets>", reference)
        .link(WORKBOOK, "externalLink", "externalLinks/externalLink1.xml")
        .with(
            "xl/externalLinks/externalLink1.xml",
            r#"<externalLink><externalBook r:id="externalLinkPath"/></externalLink>"#,
        )
        .link(
            "xl/externalLinks/externalLink1.xml",
            "externalLinkPath",
            "file:///C:/Plans/Q1%20budget.xlsx",
        )
        .with_mashup(&mashup(SECTION.as_bytes()))
        .with_vba(vba::Project::with_code(b"Sub Main()\r\nEnd Sub\r\n").bytes())
}

/// The binary stream of a DataMashup (MS-QDEFF 2.2).
pub fn mashup(section: &[u8]) -> Vec<u8> {
    let package = Parts::default().with("Formulas/Section1.m", section);
    let package = package.zip_with(zip::CompressionMethod::STORE);
    [
        &[0; 4][..],
        &(package.len() as u32).to_le_bytes(),
        &package,
        &[0; 12],
    ]
    .concat()
}

impl Parts {
    pub fn with_mashup(self, stream: &[u8]) -> Self {
        let item = format!(
            "\u{FEFF}<DataMashup>{}</DataMashup>",
            BASE64_STANDARD.encode(stream)
        );
        self.link(WORKBOOK, "customXml", "../customXml/item1.xml")
            .with(MASHUP, utf16(&item))
    }

    pub fn with_vba(self, project: Vec<u8>) -> Self {
        self.link(WORKBOOK, "vbaProject", "vbaProject.bin")
            .with(VBA, project)
    }
}
