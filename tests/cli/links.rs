//! The map of the links between workbooks.

use std::io::{Cursor, Read, Write};

use serde_json::json;
use zip::write::SimpleFileOptions;

use crate::support::Desk;

const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// A workbook whose sheet `Data` has `own` in B1, and reads B1 of that sheet in `target`, cached as `cached`.
fn linking(desk: &Desk, name: &str, own: u32, target: &str, cached: u32) {
    desk.book(
        name,
        &[(
            "Data",
            &format!("Own | {own}\nLinked | =[1]Data!B1 -> {cached}"),
        )],
    );
    let mut old =
        zip::ZipArchive::new(Cursor::new(std::fs::read(desk.path(name)).unwrap())).unwrap();
    let link = format!(
        r#"<externalLink xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="{RELATIONSHIPS}">
        <externalBook r:id="rId1"><sheetNames><sheetName val="Data"/></sheetNames><sheetDataSet><sheetData sheetId="0">
        <row r="1"><cell r="B1"><v>{cached}</v></cell></row></sheetData></sheetDataSet></externalBook></externalLink>"#
    );
    let path = format!(
        r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="rId1"
        Type="{RELATIONSHIPS}/externalLinkPath" Target="{target}" TargetMode="External"/></Relationships>"#
    );
    let mut parts = vec![
        ("xl/externalLinks/externalLink1.xml".to_owned(), link),
        (
            "xl/externalLinks/_rels/externalLink1.xml.rels".to_owned(),
            path,
        ),
    ];
    for index in 0..old.len() {
        let (mut part, mut text) = (old.by_index(index).unwrap(), String::new());
        part.read_to_string(&mut text).unwrap();
        let name = part.name().unwrap().to_string();
        let references =
            r#"</sheets><externalReferences><externalReference r:id="link"/></externalReferences>"#;
        let relationship = format!(
            r#"<Relationship Id="link" Type="{RELATIONSHIPS}/externalLink" Target="externalLinks/externalLink1.xml"/></Relationships>"#
        );
        parts.push(match &*name {
            "xl/_rels/workbook.xml.rels" => (name, text.replace("</Relationships>", &relationship)),
            _ => (name, text.replace("</sheets>", references)),
        });
    }
    let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        new.start_file(name, SimpleFileOptions::default()).unwrap();
        new.write_all(text.as_bytes()).unwrap();
    }
    desk.write(name, new.finish().unwrap().into_inner());
}

pub fn group(desk: &Desk) {
    linking(desk, "group/budget.xlsx", 900, "rates.xlsx", 19);
    linking(desk, "group/rates.xlsx", 21, "budget.xlsx", 900);
    linking(desk, "group/report.xlsx", 1, "forecast.xlsx", 5);
}

#[test]
fn a_link_is_current_stale_broken_or_outside() {
    let desk = Desk::new();
    desk.book("all/rates.xlsx", &[("Data", "Rate | 21")]);
    desk.book("all/renamed.xlsx", &[("Other", "Rate | 21")]);
    for (target, cached, status, exit_status) in [
        ("rates.xlsx", 21, "current", 0),
        (r"file:///C:\Finance\Rates.xlsx", 21, "current", 0),
        ("rates.xlsx", 19, "stale", 1),
        ("renamed.xlsx", 21, "broken", 1),
        ("gone.xlsx", 21, "broken", 1),
        ("../elsewhere.xlsx", 21, "outside", 1),
    ] {
        linking(&desk, "all/budget.xlsx", 900, target, cached);
        let ran = desk.run(&["audit", "all", "--format", "json"]);
        assert_eq!(
            (&ran.json()["links"][0]["status"], ran.status),
            (&json!(status), exit_status),
            "{target}"
        );
        assert_eq!(ran.json()["cycles"], json!([]));
    }
}

#[test]
fn a_circle_is_named_and_sensitive_values_are_not() {
    let desk = Desk::new();
    group(&desk);
    let map = || {
        desk.run(&["audit", "group", "--links", "--format", "json"])
            .json()
    };
    assert_eq!(
        map()["cycles"],
        json!([["group/budget.xlsx", "group/rates.xlsx"]])
    );
    assert_eq!(
        map()["links"][0]["stale"],
        json!([{"address": "Data!B1", "cached": "19", "source": "21"}])
    );
    desk.write(
        ".xldiff.yaml",
        "workbooks: [{path: rates.xlsx, sensitive: [B1]}]",
    );
    assert_eq!(
        [
            &map()["links"][0]["values_stale"],
            &map()["links"][0]["stale"]
        ],
        [&json!(1), &json!([])]
    );
}

#[test]
fn a_what_if_and_a_trace_go_through_the_workbooks_beside_one_only_if_asked() {
    let desk = Desk::new();
    linking(&desk, "all/quote.xlsx", 1, "below/rates.xlsx", 38);
    desk.book(
        "all/below/rates.xlsx",
        &[("Data", "Rate | =B2*2 -> 42\nBase | 21")],
    );
    let linked = |options: &[&str]| {
        let asked = [
            "calc",
            "all/quote.xlsx",
            "--cell",
            "Data!B2",
            "--format",
            "json",
        ];
        let cell = &desk.run(&[&asked, options].concat()).json()["cells"][0];
        (cell["value"].clone(), cell["status"].clone())
    };
    assert_eq!(linked(&[]), (json!(38.0), json!("verified")));
    assert_eq!(linked(&["--follow-links"]), (json!(42.0), json!("differs")));
    assert_eq!(
        linked(&["--follow-links", "--set", "[rates.xlsx]Data!B2=5"]).0,
        json!(10.0)
    );

    let options = [
        "all/quote.xlsx",
        "Data!B2",
        "--follow-links",
        "--format",
        "json",
    ];
    let report = |command: &[&str]| desk.run(&[command, &options].concat()).json();
    assert!(
        report(&["trace"])
            .to_string()
            .contains("'[rates.xlsx]Data'!B2")
    );
    let input = &report(&["sensitivity", "--step", "10%"])["outputs"][0]["inputs"][0];
    assert_eq!(
        (&input["sheet"], &input["up"]),
        (&json!("[rates.xlsx]Data"), &json!(4.2))
    );
}

#[test]
fn a_link_is_not_followed_out_of_the_folder_or_to_sensitive_cells() {
    let desk = Desk::new();
    linking(&desk, "all/quote.xlsx", 1, "../rates.xlsx", 38);
    desk.book("rates.xlsx", &[("Data", "Rate | 42")]);
    let report = desk
        .run(&[
            "calc",
            "all/quote.xlsx",
            "--follow-links",
            "--format",
            "json",
        ])
        .json();
    assert_eq!(report["cells"][0]["value"], json!(38.0));
    assert!(
        report["warnings"][0]
            .as_str()
            .unwrap()
            .contains("is not followed")
    );

    linking(&desk, "all/quote.xlsx", 1, "pay/rates.xlsx", 38);
    desk.book("all/pay/rates.xlsx", &[("Data", "Rate | 42")]);
    desk.write(
        "all/pay/.xldiff.yaml",
        "workbooks: [{path: '*', sensitive: [Data!B1]}]",
    );
    let refused = desk.run(&["calc", "all/quote.xlsx", "--follow-links"]);
    assert!(refused.status == 2 && refused.err.contains("sensitive"));
}
