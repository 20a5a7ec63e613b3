//! Impact, `trace`, `check` with no settings, `audit` and `describe`.

use rust_xlsxwriter::{Format, Table, TableColumn};
use serde_json::{Value, json};

use crate::support::{Desk, V1, fill, orders};

pub fn findings(desk: &Desk, options: &[&str]) -> Vec<String> {
    let ran = desk.run(&[&["check", "in.xlsx", "--format", "json"], options].concat());
    let brief = |finding: &Value| {
        ["rule", "range"]
            .iter()
            .filter_map(|key| finding[key].as_str())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let found: Vec<String> = ran.json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(brief)
        .collect();
    assert_eq!(ran.status, i32::from(!found.is_empty()));
    found
}

fn clean() -> String {
    orders(12) + "Total | | | =SUM(D2:D13)\nShare | =D2/D14"
}

#[test]
fn check_finds_each_planted_fault_and_passes_the_clean_twin() {
    let desk = Desk::new();
    let row = "K-006 | 21 | 12 | =B{r}*C{r}";
    for (from, to, expected) in [
        ("", "", &[][..]),
        (row, "K-006 | 21 | 12 | 252", &["hardcoded_in_formulas D7"]),
        (
            row,
            "K-006 | 21 | 12 | =B{r}*C6",
            &["inconsistent_formula D7"],
        ),
        (row, "K-006 | '21 | 12 | =B{r}*C{r}", &["number_as_text B7"]),
        (row, "K-006 | 21 | 12 | =B{r} * C{r}", &[]),
        ("D2:D13", "D2:D11", &["short_total D14"]),
        ("D2:D13", "D4:D13", &["short_total D14"]),
        ("SUM(D2:D13)", "ROUND(SUM(D2:D12),2)", &["short_total D14"]),
        ("SUM(D2:D13)", "SUM(D2:D12)-D13", &[]),
        (
            "*C{r}\nTotal",
            "*C{r}+500\nTotal",
            &["inconsistent_formula D13"],
        ),
        ("D2:D13", "D2:D14", &["circular_reference D14"]),
        ("=D2/D14", "=#REF!/D14", &["broken_reference B15"]),
        (
            "=D2/D14",
            "=D2/0 -> #DIV/0! | =B15*2 -> #DIV/0!",
            &["error_value B15"],
        ),
    ] {
        assert!(clean().contains(from));
        desk.book("in.xlsx", &[("S", &clean().replacen(from, to, 1))]);
        assert_eq!(findings(&desk, &[]), expected, "{to}");
    }
}

#[test]
fn the_target_of_an_interpolation_is_an_input_and_no_slip() {
    let desk = Desk::new();
    let years = "1 | =A1+1 | =B1+1 | =C1+1 | =D1+1 | =E1+1";
    let path = "0 | =A2+$H2 | =B2+$H2 | =C2+$H2 | =D2+$H2 | 9 | | ";
    for (step, expected) in [
        ("=(F2-A2)/5", &[][..]),
        ("2", &["hardcoded_in_formulas F2"]),
    ] {
        desk.book("in.xlsx", &[("S", &format!("{years}\n{path}{step}"))]);
        assert_eq!(findings(&desk, &[]), expected, "{step}");
    }
}

#[test]
fn a_baseline_excuses_its_findings_wherever_they_moved() {
    let desk = Desk::new();
    let faulty = orders(12).replace("K-006 | 21 | 12 | =B{r}*C{r}", "K-006 | 21 | 12 | 252");
    desk.book("old.xlsx", &[("S", &faulty)]);
    desk.book(
        "in.xlsx",
        &[(
            "Renamed",
            &format!("Title\n{}", faulty.replace("K-009 | 31", "K-009 | '31")),
        )],
    );
    assert_eq!(
        findings(&desk, &[]),
        ["hardcoded_in_formulas D8", "number_as_text B11"]
    );
    assert_eq!(
        findings(&desk, &["--baseline", "old.xlsx"]),
        ["number_as_text B11"]
    );
    let sarif = desk.run(&["check", "in.xlsx", "--format", "sarif"]).json();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(
        (&result["ruleId"], &result["level"]),
        (&json!("hardcoded_in_formulas"), &json!("warning"))
    );
    assert_eq!(
        result["locations"][0]["logicalLocations"][0]["fullyQualifiedName"],
        "Renamed!D8"
    );
}

#[test]
fn an_edit_names_the_outputs_that_it_reaches() {
    let desk = Desk::new();
    let model = |rate, tax, net| {
        format!(
            "Tax rate | {rate}\nProfit | 1600\nTax | =B1*B2 -> {tax}\nNet income | =B2-B3 -> {net}"
        )
    };
    desk.book("old.xlsx", &[("S", &model(0.25, 400, 1200))]);
    desk.book("new.xlsx", &[("S", &model(0.27, 432, 1168))]);
    let text = desk.run(&["compare", "old.xlsx", "new.xlsx"]).out;
    assert!(
        text.contains("Tax rate: 0.25 → 0.27") && text.contains("feeds 2 cells"),
        "{text}"
    );
    assert!(
        text.contains("Net income (S!B4): 1200 → 1168") && text.contains("Net income −32"),
        "{text}"
    );
    desk.run(&["flatten", "new.xlsx", "-o", "new"]);
    desk.write("new/results/01.S.txt", "");
    assert!(
        desk.run(&["compare", "old.xlsx", "new"])
            .out
            .contains("1200 → 1168 (−32, calculated here)")
    );
}

#[test]
fn trace_goes_through_names_and_tables_and_admits_what_it_cannot_see() {
    let desk = Desk::new();
    desk.build("in.xlsx", |workbook| {
        let columns =
            ["SKU", "Units", "Price", "Sales"].map(|header| TableColumn::new().set_header(header));
        let sheet = fill(
            workbook.add_worksheet().set_name("Data").unwrap(),
            &orders(5),
        );
        sheet
            .add_table(
                0,
                0,
                5,
                3,
                &Table::new().set_name("Orders").set_columns(&columns),
            )
            .unwrap();
        let rows =
            "Rate | 0.2\nTax | =SUM(Orders[Sales])*Rate\nDue | =B2+1\nOther | =INDIRECT(\"B\"&1)";
        fill(workbook.add_worksheet().set_name("Tax 25").unwrap(), rows);
        workbook.define_name("Rate", "='Tax 25'!$B$1").unwrap();
    });
    insta::assert_snapshot!(desk.run(&["trace", "in.xlsx", "tax 25!b2"]).out, @r"
    'Tax 25'!B2  Tax  =SUM(Orders[Sales])*Rate → 0

    Fed by
      'Tax 25'!B1  Rate  0.2
      Data!D2:D6  Sales  =B2*C2
        Data!B2:B6  Units
        Data!C2:C6  Price

    Feeds
      'Tax 25'!B3  Due  =B2+1 → 0

    Unresolved: these may read any cell
      'Tax 25'!B4  INDIRECT
    ");
    assert!(
        desk.run(&["trace", "in.xlsx", "'Tax 25'!B3"])
            .out
            .contains("nothing that can be traced")
    );
    assert!(
        desk.run(&["trace", "in.xlsx", "Rate", "--format", "mermaid"])
            .out
            .contains("n0 --> n1")
    );
    assert!(
        desk.run(&["trace", "in.xlsx", "Nowhere!A1"])
            .err
            .contains("the workbook has \"Data\"")
    );
}

#[test]
fn a_filled_run_over_a_whole_column_is_one_node() {
    let desk = Desk::new();
    desk.book(
        "in.xlsx",
        &[("S", &"1 | =SUM(A:A) | =SUM(B$1:B{r})\n".repeat(20_000))],
    );
    let trace = desk
        .run(&["trace", "in.xlsx", "A7", "--format", "json"])
        .json();
    let addresses: Vec<&Value> = trace["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|node| &node["address"])
        .collect();
    assert_eq!(addresses, ["S!A7", "S!B1:B20000", "S!C1:C20000"]);
    assert_eq!(
        (&trace["complete"], &trace["cycles"]),
        (&json!(true), &json!([]))
    );
}

#[test]
fn audit_finds_the_formats_that_bloat_a_sheet() {
    let desk = Desk::new();
    desk.build("in.xlsx", |workbook| {
        let sheet = fill(workbook.add_worksheet(), &orders(9));
        for (row, col) in (10..5000).flat_map(|row| (0..4).map(move |col| (row, col))) {
            sheet
                .write_blank(row, col, &Format::new().set_bold())
                .unwrap();
        }
    });
    let audit = desk.run(&["audit", "in.xlsx", "--format", "json"]).json();
    let sheet = &audit["sheets"][0];
    assert_eq!(
        [&sheet["content_extent"], &sheet["format_extent"]],
        ["A1:D10", "A11:D5000"]
    );
    assert_eq!(sheet["formatted_beyond_content"], 4 * 4990);
    assert!(
        2 * audit["savings"][0]["bytes"].as_u64().unwrap() > audit["file_bytes"].as_u64().unwrap()
    );
}

#[test]
fn audit_names_the_cells_behind_a_link_and_masks_its_folder() {
    let desk = Desk::new();
    desk.book("in.xlsx", &[("S", "Plan | 1")]);
    desk.run(&["flatten", "in.xlsx", "-o", "in"]);
    desk.write("in/sheets/01.S.formulas.txt", "C1\t=[Budget.xlsx]Plan!A1\n");
    desk.write(
        "in/workbook/external_links.txt",
        "Budget.xlsx\ttarget: file:///deals/falcon/Budget.xlsx\n",
    );
    let masked = desk.run(&["audit", "in"]).out;
    assert!(
        masked.contains("1 cell: S!C1") && !masked.contains("falcon"),
        "{masked}"
    );
    assert!(
        desk.run(&["audit", "in", "--reveal-paths"])
            .out
            .contains("falcon")
    );
}

#[test]
fn describe_gives_inputs_outputs_families_and_the_flow() {
    let description = Desk::new()
        .run(&["describe", V1, "--format", "json"])
        .json();
    let formulas = description["sheets"]
        .as_array()
        .unwrap()
        .iter()
        .map(|sheet| sheet["formulas"].as_u64().unwrap());
    assert_eq!(formulas.sum::<u64>(), 1019);
    assert_eq!(
        description["flow"][1],
        json!({"from": "Model", "to": "Summary", "formulas": 10})
    );
    let markdown = Desk::new().run(&["describe", V1]).out;
    for line in [
        "## Inputs in `Inputs!B2:B3`",
        "- `Inputs!B3` Tax rate · Value: 25.0%",
        "`=B2*(1+Inputs!$B$2)` (600 cells)",
        "- `Summary!B7:D7` Net margin:",
    ] {
        assert!(markdown.contains(line), "{line} is not in {markdown}");
    }
}

#[test]
fn a_chunk_s_hash_changes_only_with_its_own_text() {
    let desk = Desk::new();
    let chunks = |rate: &str| {
        desk.book(
            "Q1 plan.xlsx",
            &[
                ("Tax rates", &format!("Rate | {rate}\nDouble | =B1*2")),
                ("Data", &orders(5)),
            ],
        );
        desk.run(&["describe", "Q1 plan.xlsx", "--format", "json"])
            .json()["chunks"]
            .as_array()
            .unwrap()
            .clone()
    };
    let (before, after) = (chunks("0.2"), chunks("0.3"));
    let changed = after.iter().filter(|new| {
        before
            .iter()
            .all(|old| old["content_hash"] != new["content_hash"])
    });
    assert_eq!(
        Vec::from_iter(changed.map(|it| &it["source_uri"])),
        ["Q1%20plan.xlsx#'Tax%20rates'!B1"]
    );
    let markdown = desk.run(&["describe", "Q1 plan.xlsx"]).out;
    assert!(
        after
            .iter()
            .all(|chunk| markdown.contains(chunk["text"].as_str().unwrap()))
    );

    desk.write("model-v1.xlsx", std::fs::read(V1).unwrap());
    crate::manual::follow(
        &desk,
        include_str!("../../docs/reference/analyses.md")
            .split("For a search index")
            .nth(1)
            .unwrap(),
    );
}
