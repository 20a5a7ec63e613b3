//! `edit` and `read`, as a script uses them.

use serde_json::{Value, json};

use crate::support::{Desk, Ran};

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

fn edit(desk: &Desk, steps: Value, options: &[&str]) -> Ran {
    desk.write("steps.json", steps.to_string());
    desk.run(
        &[
            &["edit", "m.xlsx", "-o", "out.xlsx", "--steps", "steps.json"],
            options,
        ]
        .concat(),
    )
}

/// Gives the formula and the value of one cell.
fn cell(desk: &Desk, file: &str, place: &str) -> String {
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
