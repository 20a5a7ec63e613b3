//! What is copied from another workbook gets the ids of the one that it comes into.

use rust_xlsxwriter::{Button, Format, Note, Table};
use xldiff_snapshot::{Kind, Snapshot};

use crate::support::*;

const MAIN: &str = r#"xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main""#;
const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const BOOK: &str = "xl/workbook.xml";

/// The workbook with one more part, to which `owner` links with the id `rId90`.
fn with_part(snapshot: &Snapshot, owner: &str, link_type: &str, name: &str, xml: &str) -> Snapshot {
    let listing = xldiff_package::Package::relationships_part(owner);
    let link = format!(
        r#"<Relationship Id="rId90" Type="{link_type}" Target="/{name}"/></Relationships>"#
    );
    let alone = format!(
        r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{link}"#
    );
    let linking = match part_names(snapshot).contains(&listing) {
        true => (listing.as_str(), "</Relationships>", link.as_str()),
        false => (listing.as_str(), "", alone.as_str()),
    };
    patched(snapshot, &[linking, (name, "", xml)])
}

fn plain() -> Snapshot {
    orders_with(|_| Ok(()))
}

/// Ours with the edits that lead from the plain workbook to theirs.
fn copied(ours: &Snapshot, theirs: &Snapshot) -> Snapshot {
    write_from(ours, &steps(&plain(), theirs), theirs).unwrap()
}

#[test]
fn a_pivot_brings_its_cache_and_its_number_format() {
    let shown_as = |code| {
        orders_with(|it| {
            it.write_with_format(1, 1, 4, &Format::new().set_num_format(code))
                .map(drop)
        })
    };
    let cache = format!(
        r#"<pivotCacheDefinition {MAIN}><cacheSource type="worksheet"><worksheetSource ref="A1:B6" sheet="Sheet1"/></cacheSource>
        <cacheFields><cacheField name="Item"><sharedItems/></cacheField><cacheField name="Qty"><sharedItems/></cacheField></cacheFields></pivotCacheDefinition>"#
    );
    let pivot = format!(
        r#"<pivotTableDefinition {MAIN} name="Totals" cacheId="7" dataCaption="Values"><location ref="E1:E2" firstHeaderRow="1" firstDataRow="1" firstDataCol="0"/>
        <pivotFields><pivotField/><pivotField dataField="1"/></pivotFields><dataFields><dataField name="All" fld="1" numFmtId="164"/></dataFields></pivotTableDefinition>"#
    );
    let (pivot_part, cache_part) = (
        "xl/pivotTables/pivotTable1.xml",
        "xl/pivotCache/pivotCacheDefinition1.xml",
    );
    let theirs = patched(
        &plain(),
        &[(
            "xl/styles.xml",
            "<fonts",
            r#"<numFmts><numFmt numFmtId="164" formatCode="0.000"/></numFmts><fonts"#,
        )],
    );
    let theirs = with_part(
        &theirs,
        SHEET,
        &format!("{OFFICE}/pivotTable"),
        pivot_part,
        &pivot,
    );
    let theirs = with_part(
        &theirs,
        pivot_part,
        &format!("{OFFICE}/pivotCacheDefinition"),
        cache_part,
        &cache,
    );
    let theirs = with_part(
        &theirs,
        BOOK,
        &format!("{OFFICE}/pivotCacheDefinition"),
        cache_part,
        "",
    );
    let listed = r#"<pivotCaches><pivotCache cacheId="7" r:id="rId90"/></pivotCaches></workbook>"#;
    let theirs = patched(&theirs, &[(BOOK, "</workbook>", listed)]);
    let written = copied(&shown_as("0.0000"), &theirs);
    assert!(part(&written, pivot_part).contains(r#"numFmtId="165""#));
    assert!(part(&written, "xl/styles.xml").contains(r#"numFmtId="165" formatCode="0.000""#));
    assert!(part(&written, BOOK).contains("<pivotCache "));
}

#[test]
fn a_query_on_a_sheet_that_we_have_brings_its_defined_name() {
    let theirs = orders_with(|it| it.add_table(0, 3, 2, 3, &Table::new()).map(drop));
    let connections = format!(
        r#"<connections {MAIN}><connection id="4" name="Prices" type="5"><dbPr connection="Provider=x" command="y"/></connection></connections>"#
    );
    let query = format!(r#"<queryTable {MAIN} name="ExternalData_1" connectionId="4"/>"#);
    let name = r#"</sheets><definedNames><definedName name="ExternalData_1" localSheetId="0" hidden="1">Sheet1!$D$1:$D$3</definedName></definedNames>"#;
    let theirs = with_part(
        &theirs,
        BOOK,
        &format!("{OFFICE}/connections"),
        "xl/connections.xml",
        &connections,
    );
    let theirs = with_part(
        &theirs,
        "xl/tables/table1.xml",
        &format!("{OFFICE}/queryTable"),
        "xl/queryTables/queryTable1.xml",
        &query,
    );
    let written = copied(&plain(), &patched(&theirs, &[(BOOK, "</sheets>", name)]));
    assert!(part(&written, BOOK).contains(">Sheet1!$D$1:$D$3<"));
    assert!(part(&written, "xl/queryTables/queryTable1.xml").contains(r#"connectionId="1""#));
}

#[test]
fn a_thread_brings_its_author_and_whom_it_mentions() {
    const THREADS: &str =
        r#"xmlns="http://schemas.microsoft.com/office/spreadsheetml/2018/threadedcomments""#;
    const LINKS: &str = "http://schemas.microsoft.com/office/2017/10/relationships";
    let people =
        ["A", "B", "C"].map(|id| format!(r#"<person displayName="User {id}" id="{{{id}}}"/>"#));
    let people = format!("<personList {THREADS}>{}</personList>", people.concat());
    let thread = format!(
        r#"<ThreadedComments {THREADS}><threadedComment ref="B2" personId="{{A}}" id="{{1}}"><text>@User B too few?</text>
        <mentions><mention mentionpersonId="{{B}}" mentionId="{{2}}" startIndex="0" length="7"/></mentions></threadedComment></ThreadedComments>"#
    );
    let theirs = orders_with(|it| it.insert_note(1, 1, &Note::new("Thread")).map(drop));
    let theirs = with_part(
        &theirs,
        BOOK,
        &format!("{LINKS}/person"),
        "xl/persons/person.xml",
        &people,
    );
    let theirs = with_part(
        &theirs,
        SHEET,
        &format!("{LINKS}/threadedComment"),
        "xl/threadedComments/threadedComment1.xml",
        &thread,
    );
    let people = part(&replay(&plain(), &theirs), "xl/persons/person.xml");
    assert_eq!(
        ["{A}", "{B}", "{C}"].map(|id| people.contains(id)),
        [true, true, false]
    );
}

#[test]
fn a_data_table_arrives_and_follows_its_input() {
    let with_table = |top: u32| {
        let plain = book(|it| {
            orders(it.add_worksheet(), top)?
                .write_column(top + 1, 3, [777, 778])
                .map(drop)
        });
        let attributes = format!(
            r#"t="dataTable" ref="D{}:D{}" dt2D="0" dtr="0" r1="B{}""#,
            top + 2,
            top + 3,
            top + 6
        );
        patched(
            &plain,
            &[(SHEET, "<v>777</v>", &format!("<f {attributes}/><v>777</v>"))],
        )
    };
    let arrived = replay(&plain(), &with_table(0));
    let shifted = part(&replay(&arrived, &with_table(2)), SHEET);
    assert!(
        shifted.contains(r#"ref="D4:D5""#) && shifted.contains(r#"r1="B8""#),
        "{shifted}"
    );
}

#[test]
fn a_button_comes_changes_and_goes_beside_a_note() {
    let with = |buttons: &[(u32, &str)]| {
        orders_with(|sheet| {
            for &(row, caption) in buttons {
                sheet.insert_button(row, 4, &Button::new().set_caption(caption))?;
            }
            sheet.insert_note(0, 0, &Note::new("Hello")).map(drop)
        })
    };
    let stages = [
        &[(1, "Run")][..],
        &[(1, "Run"), (8, "Stop")],
        &[(1, "Go"), (8, "Stop")],
        &[],
    ];
    stages.into_iter().fold(plain(), |before, buttons| {
        let written = replay(&before, &with(buttons));
        assert_eq!(written.objects_of(Kind::Shape).count(), buttons.len());
        written
    });
}

#[test]
fn a_checkbox_brings_the_part_that_defines_it() {
    let written = replay(
        &plain(),
        &orders_with(|it| it.insert_checkbox(1, 4, true).map(drop)),
    );
    assert!(
        part_names(&written)
            .iter()
            .any(|it| it.contains("featurePropertyBag"))
    );
}
