//! The risks that `compare` flags.

use rust_xlsxwriter::{Table, TableColumn};

use crate::support::{Desk, edits, fill, orders, with_line};

#[test]
fn a_row_just_past_a_total_is_flagged_and_one_inside_is_not() {
    let old = orders(8) + "Total | | | =SUM(D2:D9)";
    let line = "K-900 | 5 | 2 | =B{r}*C{r}";
    assert_eq!(
        edits(&old, &with_line(&old, 10, line), &[]),
        ["row added 10:10 outside_range"]
    );
    assert_eq!(
        edits(&old, &with_line(&old, 5, line).replace("D9", "D10"), &[]),
        ["row added 5:5"]
    );
}

#[test]
fn a_total_over_a_defined_name_can_miss_a_row_too() {
    let (desk, old) = (Desk::new(), orders(8) + "Total | | | =SUM(Takings)");
    let new = with_line(&old, 10, "K-900 | 5 | 2 | =B{r}*C{r}");
    for (file, rows) in [("old.xlsx", &old), ("new.xlsx", &new)] {
        desk.build(file, |workbook| {
            fill(workbook.add_worksheet().set_name("S").unwrap(), rows);
            workbook.define_name("Takings", "=S!$D$2:$D$9").unwrap();
        });
    }
    assert_eq!(desk.edits(&[]), ["row added 10:10 outside_range"]);
}

#[test]
fn references_that_stayed_behind_are_stale() {
    let old = orders(8) + "Top | =B9";
    assert_eq!(
        edits(&old, &with_line(&old, 3, "K-900 | 5 | 2"), &[]),
        ["row added 3:3", "formula modified B11 stale_reference"]
    );
}

#[test]
fn a_deletion_names_the_cells_that_it_broke() {
    let desk = Desk::new();
    desk.book(
        "old.xlsx",
        &[("S", &orders(8)), ("T", "Third | =S!B4*2\nLast | =S!B9")],
    );
    let without = orders(8)
        .lines()
        .filter(|line| !line.starts_with("K-003"))
        .collect::<Vec<_>>()
        .join("\n");
    desk.book(
        "new.xlsx",
        &[("S", &without), ("T", "Third | =S!#REF!*2\nLast | =S!B8")],
    );
    assert_eq!(desk.edits(&[]), ["row removed 4:4 broken_reference"]);
    assert!(
        desk.run(&["compare", "old.xlsx", "new.xlsx"])
            .out
            .contains("leaves #REF! in T!B1")
    );
}

#[test]
fn risky_cell_edits_are_flagged() {
    let old = orders(8);
    let new = old.replace("K-004 | 48 | 3 | =B{r}*C{r}", "K-004 | '48 | 3 | =B{r}*C2");
    assert_eq!(
        edits(&old, &new, &[]),
        [
            "value_hardcoded modified B5 type_changed",
            "formula modified D5 inconsistent_formula"
        ]
    );
}

#[test]
fn a_number_typed_just_above_a_total_is_flagged() {
    let old = orders(8) + "\nTotal | | | =SUM(D2:D9)";
    let new = old.replace("\n\n", "\n | | | 500\n");
    assert_eq!(
        edits(&old, &new, &[]),
        ["value_hardcoded added D10 outside_range"]
    );
}

#[test]
fn a_columns_name_that_another_column_took_is_a_stale_reference() {
    let desk = Desk::new();
    for (file, headers) in [
        ("old.xlsx", ["SKU", "Units", "Price"]),
        ("new.xlsx", ["SKU", "Price", "Units"]),
    ] {
        desk.build(file, |workbook| {
            let sheet = fill(
                workbook.add_worksheet(),
                &(orders(8) + "\n=SUM(Sales[Units])"),
            );
            let columns = headers.map(|header| TableColumn::new().set_header(header));
            sheet
                .add_table(
                    0,
                    0,
                    8,
                    2,
                    &Table::new().set_name("Sales").set_columns(&columns),
                )
                .unwrap();
        });
    }
    assert!(
        desk.edits(&[])
            .contains(&"formula modified A11 stale_reference".to_owned())
    );
}
