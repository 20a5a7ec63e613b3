//! Where a typed value goes, and what it becomes there.

use serde_json::{Value, json};

use crate::edit::{assert_refused, edited};
use crate::support::Desk;

fn set(assignments: &[(&str, &str)]) -> Value {
    let step =
        |&(cells, value): &(&str, &str)| json!({"do": "set", "cells": cells, "value": value});
    assignments.iter().map(step).collect()
}

#[test]
fn a_formula_with_several_results_spills() {
    let steps = set(&[
        ("S!C1", "=SORT(A1:A3)"),
        ("S!E1", "=SUM(C1#)"),
        ("S!F1", "=A1:A3*2"),
        ("S!G1", "=INDEX(A1:B3,0,1)"),
    ]);
    assert_eq!(
        edited("3 | =F3+1\n1\n2", steps, "C1 C3 E1 B1 G3").unwrap(),
        [
            "=SORT(A1:A3) 1.0",
            "3.0",
            "=SUM(C1#) 6.0",
            "=F3+1 5.0",
            "2.0"
        ]
    );
}

#[test]
fn a_spill_grows_and_shrinks_with_later_steps() {
    let after = |step: Value| {
        let steps = json!([{"do": "set", "cells": "S!C1", "value": "=SEQUENCE(A1)"}, step]);
        edited("3 | =SUM(C2:C9)", steps, "C2 C4 B1")
            .unwrap()
            .join(" ")
    };
    let count = |count: u32| json!({"do": "set", "cells": "S!A1", "value": count});
    assert_eq!(after(count(4)), "2.0 4.0 =SUM(C2:C9) 9.0");
    assert_eq!(after(count(1)), "null null =SUM(C2:C9) 0.0");
    assert_eq!(
        after(json!({"do": "insert_rows", "at": "S!2"})),
        "2.0 null =SUM(C3:C10) 3.0"
    );
}

#[test]
fn a_step_that_blocks_a_spill_or_cuts_it_is_refused() {
    let (rows, spill) = ("2\n\n | | note", ("S!C1", "=SEQUENCE(A1)"));
    assert_refused(
        rows,
        set(&[("S!C1", "=A1:A3"), ("S!E1", "1")]),
        "step 1 (set): S!C1 would give #SPILL!",
    );
    assert_refused(
        rows,
        set(&[spill, ("S!A1", "3")]),
        "step 2 (set): S!C1 would give #SPILL!",
    );
    assert_refused(
        rows,
        set(&[spill, ("S!C2", "3")]),
        "step 2 (set): C1:C2 is one array",
    );
}

const RENT: &str = "Line | Jan | Feb | Total
Rent | 1 | 2 | =SUM(B2:C2)
Wages | 3 | =B3*2 | =B3+C3";

#[test]
fn a_label_stands_for_its_values_and_not_for_their_total() {
    assert_eq!(
        edited(RENT, set(&[("Rent", "9")]), "C2 D2").unwrap(),
        ["9.0", "=SUM(B2:C2) 18.0"]
    );
    assert_eq!(
        edited(RENT, json!([{"do": "clear", "cells": "Rent"}]), "D2").unwrap(),
        ["=SUM(B2:C2) 0.0"]
    );
    assert_refused(RENT, set(&[("Wages", "9")]), "S!B3, S!C3");

    let desk = Desk::new();
    desk.book("m.xlsx", &[("S", &RENT.replace("C2)", "C2) -> 3"))]);
    let what_if = desk.run(&["calc", "m.xlsx", "--set", "Rent=9", "D2"]);
    assert!(what_if.out.contains("18"), "{}{}", what_if.out, what_if.err);
}

#[test]
fn a_label_that_looks_like_an_address_is_not_taken_for_one() {
    let rows = "Year | Sales\nFY24 | 3\nB1 | 4";
    let steps = set(&[
        ("FY24", "9"),
        ("A4", "FY25"),
        ("B4", "1"),
        ("FY25", "2"),
        ("S!\"B1\"", "5"),
    ]);
    assert_eq!(
        edited(rows, steps, "B2 B3 B4 FY24").unwrap(),
        ["9.0", "5.0", "2.0", "null"]
    );
    for place in ["S!FY24", "B1"] {
        assert_refused(rows, set(&[(place, "9")]), "both a cell and a label");
    }
    assert_eq!(
        edited(rows, set(&[("S!$FY$24", "9")]), "FY24").unwrap(),
        ["9.0"]
    );
}

#[test]
fn a_sign_begins_a_formula() {
    let steps = set(&[
        ("S!B1", "+A1*2"),
        ("S!C1", "-A1"),
        ("S!D1", "-2"),
        ("S!E1", "-"),
    ]);
    assert_eq!(
        edited("5", steps, "B1 C1 D1 E1").unwrap(),
        ["=+A1*2 10.0", "=-A1 -5.0", "-2.0", "\"-\""]
    );
    assert_refused(
        "5",
        set(&[("S!B1", "+1-555-0100")]),
        "could be a formula or text",
    );
}

#[test]
fn read_gives_a_result_in_full_and_tells_it_from_a_typed_value() {
    let desk = Desk::new();
    desk.build("m.xlsx", |book| {
        let formula = rust_xlsxwriter::Formula::new("=1234566+1").set_result("1234567");
        let thousands = rust_xlsxwriter::Format::new().set_num_format("#,##0,");
        book.add_worksheet()
            .write_dynamic_array_formula(0, 2, 1, 2, "=SEQUENCE(2)")
            .unwrap()
            .write_formula_with_format(0, 0, formula, &thousands)
            .unwrap();
    });
    let ran = desk.run(&["read", "m.xlsx"]);
    assert!(ran.out.contains("→ 1234567"), "{}", ran.out);
    assert!(ran.out.contains("C2 (array) →"), "{}", ran.out);
}

#[test]
fn spilled_results_never_stay_behind_as_typed_values() {
    let then = |step: Value| json!([{"do": "set", "cells": "S!C2", "value": "=SEQUENCE(3)"}, step]);
    let deleted = edited(
        "1",
        then(json!({"do": "delete_rows", "at": "S!2"})),
        "C2 C3",
    );
    assert_eq!(deleted.unwrap(), ["null", "null"]);
    for (at, before) in [("S!3", "S!9"), ("S!1", "S!3")] {
        let step = json!({"do": "move_rows", "at": at, "before": before});
        assert_refused("1 | | 7", then(step), "C2:C4 is one array");
    }
}
