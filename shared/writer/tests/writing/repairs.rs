//! What makes Excel offer to repair a file is never written.

use rust_xlsxwriter::{Format, Formula, Table};
use xldiff_package::{ContentTypes, Package, xml::Element};
use xldiff_snapshot::Snapshot;
use xldiff_writer::WriteError;

use crate::edits::furnish;
use crate::support::*;

fn xml(snapshot: &Snapshot, name: &str) -> Element {
    Element::parse(part(snapshot, name).as_bytes()).unwrap()
}

/// Why the edits from `base` to `theirs` cannot go into `ours`.
fn clash(base: &Snapshot, ours: &Snapshot, theirs: &Snapshot) -> String {
    match write_from(ours, &steps(base, theirs), theirs) {
        Err(WriteError::Refused { steps, reason }) if !steps.is_empty() => reason,
        other => panic!("{:?}", other.map(drop)),
    }
}

#[test]
fn new_elements_stand_in_the_order_of_the_schema() {
    let furnished = book(|it| furnish(it, "Sheet1", 0));
    let written = replay(&orders_with(|_| Ok(())), &furnished);
    let order = |it| Vec::from_iter(xml(it, SHEET).children.into_iter().map(|it| it.name));
    let mut found = order(&written);
    found.retain(|name| order(&furnished).contains(name));
    assert_eq!(found, order(&furnished));
}

#[test]
fn an_added_sheet_has_ids_of_its_own_and_every_part_a_content_type() {
    let both = book(|it| furnish(it, "Returns", 30).and_then(|()| furnish(it, "Orders", 0)));
    let written = replay(&book(|it| furnish(it, "Orders", 0)), &both);
    let ids = ["xl/tables/table1.xml", "xl/tables/table2.xml"]
        .map(|it| xml(&written, it).number::<u32>("id"));
    assert_ne!(ids[0], ids[1]);
    assert_ne!(written.sheets[0].id, written.sheets[1].id);
    let package = Package::new(written.original.as_ref().unwrap()).unwrap();
    let types = ContentTypes::read(&package).unwrap();
    for name in part_names(&written)
        .iter()
        .filter(|it| *it != ContentTypes::PART)
    {
        assert!(
            types.of(name).is_some_and(|it| it != "application/xml"),
            "{name}"
        );
    }
    let back = replay(&written, &book(|it| furnish(it, "Orders", 0)));
    assert!(!part(&back, ContentTypes::PART).contains("table2"));
}

#[test]
fn the_calculation_chain_goes_when_a_formula_does() {
    const TYPE: &str =
        "http://schemas.openxmlformats.org/officeDocument/2006/relationships/calcChain";
    let link = format!(
        r#"<Relationship Id="rId99" Type="{TYPE}" Target="calcChain.xml"/></Relationships>"#
    );
    let old = patched(
        &orders_with(|it| it.write(0, 3, Formula::new("B2")).map(drop)),
        &[
            (
                "xl/calcChain.xml",
                "",
                r#"<calcChain><c r="D1" i="1"/></calcChain>"#,
            ),
            ("xl/_rels/workbook.xml.rels", "</Relationships>", &link),
        ],
    );
    let written = replay(&old, &orders_with(|_| Ok(())));
    assert!(
        !part_names(&written)
            .iter()
            .any(|name| name.contains("calcChain"))
    );
    assert!(!part(&written, "xl/_rels/workbook.xml.rels").contains("calcChain"));
}

#[test]
fn merged_ranges_may_not_overlap() {
    let merged = |col| {
        orders_with(|it| {
            it.merge_range(9, col, 9, col + 1, "", &Format::new())
                .map(drop)
        })
    };
    assert!(clash(&orders_with(|_| Ok(())), &merged(0), &merged(1)).contains("overlap"));
}

#[test]
fn a_header_cell_may_not_part_from_its_table() {
    let ours = orders_with(|it| it.add_table(0, 0, 5, 1, &Table::new()).map(drop));
    let theirs = orders_with(|it| it.write(0, 1, "Count").map(drop));
    assert!(clash(&orders_with(|_| Ok(())), &ours, &theirs).contains("header cells"));
}

#[test]
fn a_name_may_not_stand_twice() {
    let named = |name: &str| {
        book(|it| {
            orders(it.add_worksheet(), 0)?;
            it.define_name(name, "=Sheet1!$B$2").map(drop)
        })
    };
    assert!(
        clash(&orders_with(|_| Ok(())), &named("rate"), &named("Rate")).contains("another name")
    );
}

fn table_on(range: (u32, u16, u32, u16)) -> impl Fn(&mut rust_xlsxwriter::Worksheet) -> Built {
    move |sheet| {
        sheet
            .add_table(range.0, range.1, range.2, range.3, &Table::new())
            .map(drop)
    }
}

#[test]
fn a_table_may_not_come_under_a_filter() {
    let filtered = orders_with(|it| it.autofilter(0, 0, 5, 1).map(drop));
    let reason = clash(
        &orders_with(|_| Ok(())),
        &filtered,
        &orders_with(table_on((0, 0, 5, 1))),
    );
    assert!(reason.contains("overlap a table"), "{reason}");
}

#[test]
fn a_table_needs_a_row_and_headers_that_are_text() {
    let sound = orders_with(table_on((0, 0, 5, 1)));
    assert_eq!(xldiff_writer::damage(&sound), None);
    let damage = |patch| xldiff_writer::damage(&patched(&sound, &[patch])).unwrap();
    assert!(damage(("xl/tables/table1.xml", "A1:B6", "A1:B1")).contains("no row"));
    assert!(damage((SHEET, r#"r="B1" t="s""#, r#"r="B1""#)).contains("not text"));
}

#[test]
fn arrays_may_not_overlap() {
    let array = |top| {
        orders_with(move |it| {
            it.write_array_formula(top, 3, top + 2, 3, Formula::new("B2:B4"))
                .map(drop)
        })
    };
    assert!(clash(&orders_with(|_| Ok(())), &array(0), &array(1)).contains("overlap"));
}

#[test]
fn a_formula_may_not_read_a_column_that_its_table_lacks() {
    let narrow = orders_with(table_on((0, 0, 5, 0)));
    let reading =
        orders_with(|it| table_on((0, 0, 5, 1))(it.write_formula(8, 3, "SUM(Table1[Qty])")?));
    assert!(clash(&orders_with(table_on((0, 0, 5, 1))), &narrow, &reading).contains("is gone"));
}

#[test]
fn a_sheet_that_is_hidden_is_no_longer_selected() {
    let two = |hides| {
        book(|it| {
            orders(it.add_worksheet(), 0)?.set_hidden(hides);
            it.add_worksheet().set_active(hides);
            Ok(())
        })
    };
    assert!(part(&two(false), SHEET).contains("tabSelected"));
    assert!(!part(&replay(&two(false), &two(true)), SHEET).contains("tabSelected"));
}
