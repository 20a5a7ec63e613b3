//! Many workbooks in one run.

use rust_xlsxwriter::{DocProperties, Format};
use serde_json::{Value, json};

use crate::manual::follow;
use crate::support::{Desk, fill, orders};

const MANUAL: &str = include_str!("../../docs/reference/folders.md");
const PLAN: &str = "Sales | 900\nCosts | 700\nProfit | =B1-B2 -> 200";

fn months() -> Desk {
    let desk = Desk::new();
    for month in ["march", "april"] {
        desk.book(&format!("{month}/plan.xlsx"), &[("Plan", PLAN)]);
    }
    desk.book("march/orders.xlsx", &[("Orders", &orders(12))]);
    let overwritten = orders(12).replace("21 | 12 | =B{r}*C{r}", "21 | 12 | 250");
    desk.book("april/sales/orders 2025.xlsx", &[("Orders", &overwritten)]);
    desk.book("march/notes.xlsx", &[("Notes", "Ask about the lease")]);
    desk.write("april/~$plan.xlsx", "a lock file");
    desk.write("april/stock.xlsx", "PK\u{3}\u{4} cut short");
    desk
}

/// `cost` goes into the one unlocked cell.
fn form(desk: &Desk, name: &str, rows: &str, cost: Option<f64>) {
    desk.build(name, |workbook| {
        let sheet = fill(workbook.add_worksheet().set_name("Budget").unwrap(), rows);
        sheet
            .write_with_format(0, 1, cost, &Format::new().set_unlocked())
            .unwrap();
        workbook.set_properties(&DocProperties::new().set_author("Branch office"));
    });
}

const FORM: &str = "Travel\nOverhead rate | 0.1\nTotal | =B1*(1+B2)";

fn returned(desk: &Desk) {
    form(desk, "form.xlsx", FORM, None);
    form(desk, "returned/north.xlsx", FORM, Some(400.0));
    form(
        desk,
        "returned/south.xlsx",
        &FORM.replace("0.1", "0.05"),
        Some(650.0),
    );
}

fn statuses(report: &Value) -> Vec<String> {
    let brief = |it: &Value| {
        format!(
            "{} {}",
            it["path"].as_str().unwrap(),
            it["status"].as_str().unwrap()
        )
    };
    report["workbooks"]
        .as_array()
        .unwrap()
        .iter()
        .map(brief)
        .collect()
}

#[test]
fn the_manual_s_examples_run() {
    let desk = months();
    returned(&desk);
    crate::links::group(&desk);
    follow(&desk, MANUAL);
}

#[test]
fn a_bad_file_stops_no_other_and_each_report_is_that_of_a_single_run() {
    let desk = months();
    for (command, orders) in [("check", "found"), ("audit", "ok"), ("calc", "found")] {
        let ran = desk.run(&[
            command,
            "april",
            "april/plan.xlsx",
            "april/~$plan.xlsx",
            "--format",
            "json",
        ]);
        let expected = [
            "april/plan.xlsx ok",
            &format!("april/sales/orders 2025.xlsx {orders}"),
            "april/stock.xlsx error",
        ];
        assert_eq!(statuses(&ran.json()), expected, "{command}");
        assert!(
            ran.status == 2 && ran.err.contains("stock.xlsx"),
            "{}",
            ran.err
        );
        let alone = desk.run(&[command, "april/sales/orders 2025.xlsx", "--format", "json"]);
        assert_eq!(ran.json()["workbooks"][1]["report"], alone.json());
    }
    assert_eq!(desk.run(&["check", "march"]).status, 0);
    desk.write("bad.yaml", "tabels: []");
    let ran = desk.run(&["check", "march", "--contract", "bad.yaml"]);
    assert_eq!(
        (ran.status, &*ran.out, ran.err.matches("bad.yaml").count()),
        (2, "", 1)
    );
    assert_eq!(desk.run(&["check", "april/sales"]).status, 1);
    assert_eq!(
        desk.run(&["check", "april/sales", "--baseline", "april/sales"])
            .status,
        0
    );
}

#[test]
fn each_workbook_has_its_own_settings() {
    let desk = months();
    desk.write(
        "march/.xldiff.yaml",
        "workbooks: [{path: plan.xlsx, checks: [Profit]}]",
    );
    let report = desk.run(&["check", "march", "--format", "json"]).json();
    assert_eq!(
        statuses(&report),
        [
            "march/notes.xlsx ok",
            "march/orders.xlsx ok",
            "march/plan.xlsx found"
        ]
    );
}

#[test]
fn folders_are_paired_by_path_and_then_by_content() {
    let desk = months();
    let ran = desk.run(&["compare", "march", "april", "--format", "json"]);
    let report = ran.json();
    let expected = [
        "notes.xlsx removed",
        "plan.xlsx ok",
        "sales/orders 2025.xlsx found",
        "stock.xlsx added",
    ];
    assert_eq!(statuses(&report), expected);
    assert_eq!(
        (ran.status, &report["workbooks"][2]["old_path"]),
        (1, &json!("orders.xlsx"))
    );
    assert_eq!(desk.run(&["compare", "march", "march"]).status, 0);
    for words in [
        &["compare", "march", "april/plan.xlsx"][..],
        &["compare", "march", "april", "-o", "all.html"],
    ] {
        assert_eq!(desk.run(words).status, 2, "{words:?}");
    }
}

#[test]
fn a_copy_may_change_only_its_input_cells() {
    let desk = Desk::new();
    returned(&desk);
    let outcome = |options: &[&str]| {
        let report = desk
            .run(
                &[
                    &[
                        "compare",
                        "--template",
                        "form.xlsx",
                        "returned",
                        "--format",
                        "json",
                    ],
                    options,
                ]
                .concat(),
            )
            .json();
        (
            report["input_cells"].clone(),
            statuses(&report).join(", ").replace("returned/", ""),
        )
    };
    assert_eq!(
        outcome(&[]),
        (
            json!("unlocked"),
            "north.xlsx ok, south.xlsx found".to_owned()
        )
    );
    assert_eq!(
        outcome(&["--input", "B1:B2"]),
        (json!("named"), "north.xlsx ok, south.xlsx ok".to_owned())
    );
    desk.book("form.xlsx", &[("Budget", FORM)]);
    desk.book(
        "returned/south.xlsx",
        &[("Budget", &FORM.replace("=B1*(1+B2)", "650"))],
    );
    assert_eq!(
        outcome(&[]),
        (
            json!("guessed"),
            "north.xlsx ok, south.xlsx found".to_owned()
        )
    );
}

#[test]
fn sarif_names_what_was_checked_so_that_uploads_stay_apart() {
    let desk = months();
    for (given, id) in [
        (
            "./april/sales/orders 2025.xlsx",
            "xldiff/april/sales/orders%202025.xlsx/",
        ),
        ("april/", "xldiff/april/"),
    ] {
        let run = &desk.run(&["check", given, "--format", "sarif"]).json()["runs"][0];
        let place = &run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"];
        assert_eq!(
            [&run["automationDetails"]["id"], &place["uri"]],
            [id, "april/sales/orders%202025.xlsx"]
        );
    }
}

#[cfg(feature = "server")]
#[test]
fn extract_commits_each_workbook_under_its_path() {
    let desk = months();
    desk.git(&["init", "--quiet", "--bare", "snapshots.git"]);
    let ran = desk.run(&[
        "extract",
        "april",
        "--repo",
        "snapshots.git",
        "--origin-path",
        "close",
    ]);
    assert!(
        ran.status == 2 && ran.out.ends_with("2 committed, 1 with an error.\n"),
        "{}{}",
        ran.out,
        ran.err
    );
    for path in ["close/plan.xlsx", "close/sales/orders 2025.xlsx"] {
        let log = desk
            .run(&["log", path, "--repo", "snapshots.git", "--format", "json"])
            .json();
        assert_eq!(log["versions"].as_array().unwrap().len(), 1);
    }
}
