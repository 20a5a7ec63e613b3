//! `edit` and `read`, as a script uses them.

use rust_xlsxwriter::{Chart, ChartType, Table, TableColumn};
use serde_json::{Value, json};

use crate::support::{Desk, Ran, fill};

const COSTS: &str = "Item | Units | Price | Cost
Rent | 1 | 900 | =B{r}*C{r}
Travel | 3 | 50 | =B{r}*C{r}
Audit | 2 | 400 | =B{r}*C{r}
Total | | | =SUM(D2:D4)";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.book(
        "m.xlsx",
        &[
            ("Costs", COSTS),
            ("Plan", "Income | 5000\nNet income | =B1-Costs!D5"),
        ],
    );
    desk
}

pub fn edit(desk: &Desk, steps: Value, options: &[&str]) -> Ran {
    desk.write("steps.json", steps.to_string());
    desk.run(
        &[
            &["edit", "m.xlsx", "-o", "out.xlsx", "--steps", "steps.json"],
            options,
        ]
        .concat(),
    )
}

/// Takes steps on one sheet, `S`. Gives some cells of the result, or the refusal.
pub fn edited(rows: &str, steps: Value, places: &str) -> Result<Vec<String>, String> {
    let desk = Desk::new();
    desk.book("m.xlsx", &[("S", rows)]);
    let ran = edit(&desk, steps, &[]);
    assert_eq!(
        desk.path("out.xlsx").exists(),
        ran.status == 0,
        "{}",
        ran.err
    );
    match ran.status {
        0 => Ok(places
            .split(' ')
            .map(|it| cell(&desk, "out.xlsx", &format!("S!{it}")))
            .collect()),
        _ => Err(ran.err),
    }
}

#[track_caller]
pub fn assert_refused(rows: &str, steps: Value, words: &str) {
    let refusal = edited(rows, steps, "A1").unwrap_err();
    assert!(refusal.contains(words), "{refusal}");
}

/// Gives the formula and the value of one cell.
pub fn cell(desk: &Desk, file: &str, place: &str) -> String {
    let ran = desk.run(&["read", file, place, "--format=json"]);
    let cell = &ran.json()["cells"][0];
    format!(
        "{} {}",
        cell["formula"].as_str().unwrap_or_default(),
        cell["values"][0]
    )
    .trim()
    .to_owned()
}

#[test]
fn every_kind_of_step_leaves_the_formulas_and_results_that_excel_would() {
    let cases = [
        (
            json!([{"do": "set", "cells": "Costs!B2:C2", "value": [[2, "1000"]]}]),
            "Plan!B2",
            "=B1-Costs!D5 2050.0",
        ),
        (
            json!([{"do": "clear", "cells": "Costs!D2"}]),
            "Costs!D5",
            "=SUM(D2:D4) 950.0",
        ),
        (
            json!([{"do": "insert_rows", "at": "Costs!3"}, {"do": "fill", "cells": "Costs!A2:D3"}]),
            "Plan!B2",
            "=B1-Costs!D6 2250.0",
        ),
        (
            json!([{"do": "insert_columns", "at": "Costs!C", "count": 2}]),
            "Costs!F3",
            "=B3*E3 150.0",
        ),
        (
            json!([{"do": "delete_rows", "at": "Costs!3"}]),
            "Costs!D4",
            "=SUM(D2:D3) 1700.0",
        ),
        (
            json!([{"do": "delete_columns", "at": "Costs!A"}]),
            "Plan!B2",
            "=B1-Costs!C5 3150.0",
        ),
        (
            json!([{"do": "move_rows", "at": "Plan!1", "before": "Plan!3"}]),
            "Plan!B1",
            "=B2-Costs!D5 3150.0",
        ),
        (
            json!([{"do": "move_columns", "at": "Costs!C", "before": "Costs!B"}]),
            "Costs!D2",
            "=C2*B2 900.0",
        ),
        (
            json!([{"do": "sort", "cells": "Costs!A2:D4", "by": "Price"}]),
            "Costs!D2",
            "=B2*C2 150.0",
        ),
        (
            json!([{"do": "append", "to": "Costs!A2", "records": [["Legal", 1, 70], {"Item": "Fuel", "Units": 2, "Price": 5}]}]),
            "Costs!D7",
            "=SUM(D2:D6) 1930.0",
        ),
        (
            json!([{"do": "rename_sheet", "sheet": "Costs", "name": "Our costs"}]),
            "Plan!B2",
            "=B1-'Our costs'!D5 3150.0",
        ),
        (
            json!([{"do": "copy_sheet", "sheet": "Plan", "name": "B"}, {"do": "remove_sheet", "sheet": "Plan"}]),
            "B!B2",
            "=B1-Costs!D5 3150.0",
        ),
        (
            json!([{"do": "set_name", "name": "Income", "cells": "Plan!B1"}, {"do": "add_sheet", "name": "N"}, {"do": "set", "cells": "N!A1", "value": "=Income*2"}]),
            "N!A1",
            "=Income*2 10000.0",
        ),
    ];
    for (steps, place, expected) in cases {
        let desk = desk();
        let ran = edit(&desk, steps.clone(), &[]);
        assert_eq!(ran.status, 0, "{steps}: {}", ran.err);
        assert_eq!(cell(&desk, "out.xlsx", place), expected, "{steps}");
    }
}

#[test]
fn formats_and_notes_are_edits_of_their_own() {
    let steps = json!([
        {"do": "format", "cells": "Costs!D2:D5", "number": "#,##0", "bold": true, "fill": "#fff2cc"},
        {"do": "set_note", "cells": "Costs!C2", "text": "From the lease"},
    ]);
    let ran = edit(&desk(), steps, &["--format=json"]);
    assert_eq!(
        ran.json()["summary"]["edits_by_category"],
        json!({"format": 1, "comment": 1}),
        "{}",
        ran.err
    );
}

#[test]
fn a_refused_step_is_named_and_nothing_is_written() {
    let desk = desk();
    let ran = edit(
        &desk,
        json!([{"do": "clear", "cells": "Costs!B2"}, {"do": "set", "cells": "Costs!D3", "value": "=B3*("}]),
        &[],
    );
    assert!(
        ran.status == 2 && ran.err.contains("step 2 (set)") && !desk.path("out.xlsx").exists(),
        "{}",
        ran.err
    );
}

#[test]
fn the_settings_and_only_hold_unless_it_is_forced() {
    let desk = desk();
    let typed_over = || json!([{"do": "insert_rows", "at": "Plan!1"}, {"do": "set", "cells": "Costs!D3", "value": 4000}]);
    assert_eq!(
        edit(&desk, typed_over(), &["--only", "Costs!B2:C4"]).status,
        1
    );
    for setting in [
        "fail_on: [formula_overwritten]",
        "outputs: [{cell: 'Plan!B2', tolerance: 5%}]",
    ] {
        desk.write(
            ".xldiff.yaml",
            format!("workbooks:\n  - path: '*'\n    {setting}"),
        );
        let ran = edit(&desk, typed_over(), &[]);
        assert!(
            ran.status == 1 && !desk.path("out.xlsx").exists(),
            "{setting}: {}",
            ran.err
        );
    }
    assert_eq!(
        edit(&desk, typed_over(), &["--force", "--dry-run"]).status,
        0
    );
    assert!(!desk.path("out.xlsx").exists());
    assert_eq!(edit(&desk, typed_over(), &["--force"]).status, 0);
}

#[test]
fn a_sensitive_cell_stays_hidden_when_a_step_moves_it() {
    let desk = desk();
    desk.write(
        ".xldiff.yaml",
        "workbooks:\n  - path: '*'\n    sensitive: ['Plan!B1']",
    );
    let ran = edit(
        &desk,
        json!([{"do": "insert_rows", "at": "Plan!1"}, {"do": "set", "cells": "Plan!B2", "value": 6789}]),
        &[],
    );
    let said = ran.out + &ran.err + &desk.run(&["read", "m.xlsx"]).out;
    assert!(
        ran.status == 0 && !said.contains("5000") && !said.contains("6789"),
        "{said}"
    );
}

#[test]
fn with_no_step_stale_results_are_calculated() {
    let desk = desk();
    assert_eq!(desk.run(&["edit", "m.xlsx", "-o", "out.xlsx"]).status, 0);
    assert_eq!(cell(&desk, "out.xlsx", "Plan!B2"), "=B1-Costs!D5 3150.0");
}

#[test]
fn one_old_commit_is_undone_and_the_later_ones_stay() {
    let desk = Desk::new();
    desk.git(&["init", "-q"]);
    let second = COSTS.replace("900", "950").replace("| 400", "| 444");
    for costs in [
        COSTS.to_owned(),
        second.clone(),
        format!(
            "Costs of 2026\n{}",
            second.replace("D2:D4", "D3:D5").replace("| 50", "| 60")
        ),
    ] {
        desk.book("m.xlsx", &[("Costs", &costs)]);
        desk.git(&["add", "m.xlsx"]);
        desk.git(&["commit", "-qm", "Costs"]);
    }
    let prices = |out: &str, cells: &[&str]| {
        let ran = desk.run(
            &[
                &["edit", "m.xlsx", "-o", out, "--undo", "HEAD~1:m.xlsx"],
                cells,
            ]
            .concat(),
        );
        assert_eq!(ran.status, 0, "{}", ran.err);
        ["C3", "C4", "C5"].map(|it| cell(&desk, out, it))
    };
    assert_eq!(prices("all.xlsx", &[]), ["900.0", "60.0", "400.0"]);
    assert_eq!(prices("one.xlsx", &["C2"]), ["900.0", "60.0", "444.0"]);
}

#[test]
fn one_cell_is_undone_although_its_version_also_inserted_a_row() {
    let desk = desk();
    let steps = json!([
        {"do": "insert_rows", "at": "Costs!3"},
        {"do": "set", "cells": "Costs!A3", "value": "Fees"},
        {"do": "set", "cells": "Costs!D5", "value": "777"},
    ]);
    assert_eq!(edit(&desk, steps, &[]).status, 0);
    let line = "edit out.xlsx -o back.xlsx --undo out.xlsx --before m.xlsx Costs!D5";
    let ran = desk.run(&Vec::from_iter(line.split(' ')));
    assert_eq!(ran.status, 0, "{}", ran.err);
    assert_eq!(cell(&desk, "back.xlsx", "Costs!D5"), "=B5*C5 800.0");
    assert!(cell(&desk, "back.xlsx", "Costs!A3").contains("Fees"));
}

#[test]
fn what_is_staged_is_reviewed_and_not_the_working_file() {
    let desk = desk();
    desk.git(&["init", "-q"]);
    desk.git(&["add", "m.xlsx"]);
    assert_eq!(
        desk.run(&["review", "--staged", "--fail-on", "any"]).status,
        1
    );
    desk.git(&["commit", "-qm", "Costs"]);
    desk.book("m.xlsx", &[("Costs", "Nothing")]);
    assert_eq!(
        desk.run(&["review", "--staged", "--fail-on", "any"]).status,
        0
    );
}

#[test]
fn pages_hold_each_cell_once() {
    let desk = desk();
    let ranges = |options: &[&str]| {
        let page = desk
            .run(&[&["read", "m.xlsx", "--format=json"], options].concat())
            .json();
        Vec::from_iter(
            page["cells"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| format!("{}{}", it["sheet"], it["range"])),
        )
    };
    let pages = (1..).map(|page: u32| ranges(&["--max-tokens=40", &format!("--page={page}")]));
    let pages = Vec::from_iter(pages.take_while(|it| !it.is_empty()));
    assert!(pages.len() > 1);
    assert_eq!(pages.concat(), ranges(&[]));
    assert_eq!(ranges(&["--find", "travel"]).len(), 2);
}

#[test]
fn a_renamed_name_is_followed_but_a_function_of_that_name_is_not() {
    let desk = desk();
    let steps = |to: &str| {
        json!([
            {"do": "set_name", "name": "Sum", "cells": "Plan!B1"},
            {"do": "set", "cells": "Plan!B3", "value": "=LET(Taken,2,SUM(Sum,Taken))"},
            {"do": "rename_name", "name": "Sum", "to": to},
        ])
    };
    assert!(
        edit(&desk, steps("Taken"), &[])
            .err
            .contains("uses the word Taken")
    );
    assert_eq!(edit(&desk, steps("Income"), &[]).status, 0);
    assert_eq!(
        cell(&desk, "out.xlsx", "Plan!B3"),
        "=LET(Taken,2,SUM(Income,Taken)) 5002.0"
    );
}

/// The list is in A1:B3, with a total, a name for its first amount, and a chart.
fn desk_with_chart(is_table: bool) -> Desk {
    let desk = Desk::new();
    desk.build("m.xlsx", |book| {
        book.define_name("First", "=Costs!$B$2").unwrap();
        let sheet = book.add_worksheet().set_name("Costs").unwrap();
        let total = if is_table {
            "=SUM(Spent[Cost])"
        } else {
            "=SUM(Costs!B2:B3)"
        };
        fill(
            sheet,
            &format!("Item | Cost | | {total} | =First\nRent | 900\nTravel | 50"),
        );
        if is_table {
            let columns = ["Item", "Cost"].map(|it| TableColumn::new().set_header(it));
            let table = Table::new().set_name("Spent").set_columns(&columns);
            sheet.add_table(0, 0, 2, 1, &table).unwrap();
        }
        let mut chart = Chart::new(ChartType::Column);
        chart
            .add_series()
            .set_categories("Costs!$A$2:$A$3")
            .set_values("Costs!$B$2:$B$3");
        sheet.insert_chart(1, 5, &chart).unwrap();
    });
    desk
}

fn series(desk: &Desk) -> String {
    desk.run(&["flatten", "out.xlsx", "-o", "snapshot"]);
    let files = desk.files("snapshot").into_iter();
    let charts = files.filter(|(path, _)| path.contains("Chart_"));
    charts
        .map(|(_, text)| String::from_utf8(text).unwrap())
        .collect()
}

#[test]
fn a_chart_shows_the_appended_records() {
    for is_table in [false, true] {
        let desk = desk_with_chart(is_table);
        let ran = edit(
            &desk,
            json!([{"do": "append", "to": "Costs!A2", "records": [{"Item": "Fuel", "Cost": 7}]}]),
            &[],
        );
        assert_eq!((ran.status, &*ran.err), (0, ""));
        assert!(cell(&desk, "out.xlsx", "Costs!D1").ends_with(" 957.0"));
        let series = series(&desk);
        assert!(
            series.contains("Costs!$A$2:$A$4,Costs!$B$2:$B$4"),
            "{series}"
        );
    }
}

#[test]
fn a_copied_sheet_reads_its_own_cells_names_and_tables() {
    for (is_table, total) in [
        (false, "=SUM(B!B2:B3) 51.0"),
        (true, "=SUM(Spent_2[Cost]) 51.0"),
    ] {
        let desk = desk_with_chart(is_table);
        let steps = json!([
            {"do": "copy_sheet", "sheet": "Costs", "name": "B"},
            {"do": "set", "cells": "B!B2", "value": 1},
        ]);
        let ran = edit(&desk, steps, &[]);
        assert_eq!(ran.status, 0, "{}", ran.err);
        let cells = ["B!D1", "B!E1", "Costs!E1"].map(|it| cell(&desk, "out.xlsx", it));
        assert_eq!(cells, [total, "=First 1.0", "=First 900.0"]);
        assert!(
            ["B!$B$2:$B$3", "Costs!$B$2:$B$3"]
                .iter()
                .all(|it| series(&desk).contains(it))
        );
    }
}

#[test]
fn a_table_follows_its_columns_and_its_headers() {
    let desk = Desk::new();
    desk.build("m.xlsx", |book| {
        let sheet = book.add_worksheet().set_name("Costs").unwrap();
        fill(
            sheet,
            "Item | Note | Cost | Gross | | =SUM(Spent[Gross])\nRent | a | 900\nTravel | b | 50",
        );
        let mut columns =
            ["Item", "Note", "Cost", "Gross"].map(|it| TableColumn::new().set_header(it));
        columns[3] = columns[3]
            .clone()
            .set_formula("Spent[[#This Row],[Cost]]*2");
        let table = Table::new().set_name("Spent").set_columns(&columns);
        sheet.add_table(0, 0, 2, 3, &table).unwrap();
    });
    let refused = edit(
        &desk,
        json!([{"do": "set", "cells": "Costs!B1", "value": "cost"}]),
        &[],
    );
    assert!(
        refused.err.contains("two columns headed"),
        "{}",
        refused.err
    );
    let steps = json!([
        {"do": "delete_columns", "at": "Costs!B"},
        {"do": "insert_columns", "at": "Costs!B", "count": 2},
        {"do": "set", "cells": "Costs!C1", "value": [[2027, "Net", "Total"]]},
        {"do": "move_columns", "at": "Costs!E", "before": "Costs!A"},
    ]);
    let ran = edit(&desk, steps, &[]);
    assert_eq!(ran.status, 0, "{}", ran.err);
    assert_eq!(
        cell(&desk, "out.xlsx", "Costs!G1"),
        "=SUM(Spent[Total]) 1900.0"
    );
    desk.run(&["flatten", "out.xlsx", "-o", "snapshot"]);
    let mut files = desk
        .files("snapshot")
        .into_values()
        .filter_map(|it| String::from_utf8(it).ok());
    let table = files.find(|it| it.contains("column: ")).unwrap();
    let columns = Vec::from_iter(table.lines().filter_map(|it| it.strip_prefix("column: ")));
    assert_eq!(columns, ["Total", "Item", "Column1", "2027", "Net"]);
    assert!(
        table.contains("formula of Total: =Spent[@Net]*2"),
        "{table}"
    );
}

#[test]
fn a_timeline_is_extended_by_filling_whole_columns() {
    let desk = Desk::new();
    desk.build("m.xlsx", |book| {
        let sheet = book.add_worksheet().set_name("Plan").unwrap();
        fill(
            sheet,
            "Year | 2026 | =B1+1\nSales | 10 | =B2*2\nCosts | 4 | =B3+1\nProfit | =B2-B3 | =C2-C3",
        );
        let stray = rust_xlsxwriter::Format::new().set_num_format("0.0");
        for (row, col) in [(1, 3), (3, 3), (3, 4)] {
            sheet.write_blank(row, col, &stray).unwrap();
        }
    });
    let ran = edit(&desk, json!([{"do": "fill", "cells": "Plan!C:E"}]), &[]);
    assert!(
        ran.status == 0 && !ran.out.contains("removed"),
        "{}{}",
        ran.out,
        ran.err
    );
    assert_eq!(cell(&desk, "out.xlsx", "Plan!E4"), "=E2-E3 73.0");
}

#[test]
fn a_sheet_stays_while_others_read_its_table() {
    let steps = json!([
        {"do": "add_sheet", "name": "Totals"},
        {"do": "set", "cells": "Totals!A1", "value": "=SUM(Spent[Cost])"},
        {"do": "remove_sheet", "sheet": "Costs"},
    ]);
    let ran = edit(&desk_with_chart(true), steps, &[]);
    assert!(
        ran.status == 2 && ran.err.contains("read its table Spent"),
        "{}",
        ran.err
    );
}

#[test]
fn a_result_that_was_calculated_and_did_not_move_is_not_called_stale() {
    let desk = Desk::new();
    desk.book(
        "m.xlsx",
        &[("S", "Cost | 5 | 9\nHighest | =MAX(B1:C1) -> 9")],
    );
    let ran = edit(
        &desk,
        json!([{"do": "set", "cells": "S!B1", "value": 6}]),
        &[],
    );
    assert!(
        ran.out.contains("5 → 6")
            && !ran.out.contains("stale")
            && !ran.out.contains("recalculated"),
        "{}",
        ran.out
    );
}
