//! `compact` removes only what nothing reaches.

use rust_xlsxwriter::{Format, Formula};
use xldiff_snapshot::{FormatId, Kind, Snapshot};
use xldiff_writer::compact::{Cleanup, plan, run};

use crate::support::*;

/// Formats run down to row 500. A name reaches row 100, and of two broken names one is used.
fn bloated() -> Snapshot {
    book(|workbook| {
        let sheet = orders(workbook.add_worksheet(), 0)?;
        sheet.write(0, 2, Formula::new("IFERROR(needed,0)"))?;
        let [bold, italic] = [Format::new().set_bold(), Format::new().set_italic()];
        for row in 6..500 {
            let format = if row < 200 { &bold } else { &italic };
            sheet
                .write_blank(row, 0, format)?
                .write_blank(row, 1, format)?;
        }
        workbook.define_name("spare", "=Sheet1!$A$100")?;
        workbook.define_name("needed", "=#REF!")?;
        workbook.define_name("lost", "=#REF!").map(drop)
    })
}

fn compacted(snapshot: &Snapshot) -> Snapshot {
    read(run(snapshot, &plan(snapshot).unwrap()).unwrap().bytes)
}

#[test]
fn what_nothing_reaches_goes_and_a_second_run_changes_nothing() {
    let once = compacted(&bloated());
    let is_formatted =
        |at: &str| once.sheets[0].formats.at(at.parse().unwrap()) != FormatId::DEFAULT;
    assert_eq!(
        ["A100", "B100", "A500"].map(is_formatted),
        [true, false, false]
    );
    let names = Vec::from_iter(once.objects_of(Kind::Name).map(|(_, it)| it.name.as_str()));
    assert_eq!(names, ["needed", "spare"]);
    assert_eq!(once.formats.len(), 2);
    assert_eq!(compacted(&once).original, once.original);
}

#[test]
fn a_plan_can_be_cut_down_but_not_widened_or_used_on_another_file() {
    let snapshot = bloated();
    let mut plan = plan(&snapshot).unwrap();
    plan.operations
        .retain(|it| matches!(it, Cleanup::BrokenName { .. }));
    let output = read(run(&snapshot, &plan).unwrap().bytes);
    assert_eq!(part(&output, SHEET), part(&snapshot, SHEET));
    assert!(
        run(&output, &plan)
            .err()
            .unwrap()
            .to_string()
            .contains("stale")
    );
    plan.operations = vec![Cleanup::EmptyCells {
        sheet: "Sheet1".into(),
        keep: "A1:C6".into(),
        cells: 0,
    }];
    assert!(
        run(&snapshot, &plan)
            .err()
            .unwrap()
            .to_string()
            .contains("may need")
    );
}

/// D1 reads Budget.xlsx and gave `result`. D2 reads Rates.xlsx.
fn linked(result: &str) -> Snapshot {
    const TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let plain = orders_with(|sheet| {
        sheet.write(0, 3, Formula::new("[1]S!A1").set_result(result))?;
        sheet
            .write(1, 3, Formula::new("[2]S!A1").set_result("7"))
            .map(drop)
    });
    let with_link = |snapshot: Snapshot, (number, file): (u32, &str)| {
        let name = format!("externalLinks/externalLink{number}.xml");
        let entry = format!(r#"<externalReference r:id="link{number}"/></externalReferences>"#);
        let link = format!(
            r#"<Relationship Id="link{number}" Type="{TYPES}/externalLink" Target="{name}"/></Relationships>"#
        );
        let path = format!(
            r#"<Relationships><Relationship Id="a" Type="{TYPES}/externalLinkPath" Target="{file}" TargetMode="External"/></Relationships>"#
        );
        patched(
            &snapshot,
            &[
                ("xl/workbook.xml", "</externalReferences>", &entry),
                ("xl/_rels/workbook.xml.rels", "</Relationships>", &link),
                (
                    &format!("xl/{name}"),
                    "",
                    r#"<externalLink><externalBook r:id="a"/></externalLink>"#,
                ),
                (
                    &format!("xl/externalLinks/_rels/externalLink{number}.xml.rels"),
                    "",
                    &path,
                ),
            ],
        )
    };
    let list = "</sheets><externalReferences></externalReferences>";
    let listed = patched(&plain, &[("xl/workbook.xml", "</sheets>", list)]);
    [(1, "Budget.xlsx"), (2, "Rates.xlsx")]
        .into_iter()
        .fold(listed, with_link)
}

fn frozen(snapshot: &Snapshot) -> Result<Snapshot, String> {
    let mut plan = plan(snapshot).unwrap();
    plan.freeze(snapshot, &["budget.xlsx".to_owned()]).unwrap();
    run(snapshot, &plan)
        .map(|it| read(it.bytes))
        .map_err(|it| it.to_string())
}

#[test]
fn a_frozen_link_leaves_its_values_and_the_other_links_work() {
    let output = frozen(&linked("0.30000000000000004")).unwrap();
    let sheet = part(&output, SHEET);
    assert!(
        sheet.contains(r#"<c r="D1"><v>0.30000000000000004</v>"#),
        "{sheet}"
    );
    assert!(sheet.contains("<f>[1]S!A1</f><v>7</v>"), "{sheet}");
    let links = Vec::from_iter(
        output
            .objects_of(Kind::ExternalLink)
            .map(|(_, it)| it.name.as_str()),
    );
    assert_eq!(links, ["Rates.xlsx"]);
}

#[test]
fn a_link_without_its_stored_value_is_not_frozen() {
    let without = patched(&linked("3"), &[(SHEET, "</f><v>3</v>", "</f>")]);
    assert!(
        frozen(&without)
            .unwrap_err()
            .contains("Sheet1!D1 has no stored value")
    );
}

#[test]
fn the_grid_of_a_form_stays_but_not_one_that_no_person_drew() {
    let gridded = |rows: u32| {
        orders_with(|sheet| {
            let boxed = Format::new().set_border(rust_xlsxwriter::FormatBorder::Thin);
            (0..rows * 10).try_for_each(|cell| {
                sheet
                    .write_blank(6 + cell / 10, (cell % 10) as u16, &boxed)
                    .map(drop)
            })
        })
    };
    assert!(part(&compacted(&gridded(200)), SHEET).contains("J206"));
    assert!(!part(&compacted(&gridded(5100)), SHEET).contains("J206"));
}
