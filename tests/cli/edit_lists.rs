//! The steps `sort` and `append`.

use rust_xlsxwriter::{Format, FormatBorder};
use serde_json::{Value, json};

use crate::edit::{assert_refused, cell, edit, edited};
use crate::support::{Desk, fill};

fn sort(cells: &str) -> Value {
    json!([{"do": "sort", "cells": cells, "by": "Name"}])
}

fn append() -> Value {
    json!([{"do": "append", "to": "S!A2", "records": [["d", 100]]}])
}

#[test]
fn formats_go_with_their_cells_and_borders_stay() {
    let desk = Desk::new();
    let records = [
        ("Tax", 0.25, "0%"),
        ("Rent", 1200.0, "#,##0"),
        ("Begin", 46023.0, "yyyy-mm-dd"),
    ];
    let (red, bold) = (
        Format::new().set_font_color("#FF0000"),
        Format::new().set_bold(),
    );
    for (name, order) in [("m.xlsx", [0, 1, 2]), ("sorted.xlsx", [2, 1, 0])] {
        desk.build(name, |book| {
            let sheet = fill(book.add_worksheet().set_name("S").unwrap(), "Name | Value");
            for (row, (label, value, code)) in (1..).zip(order.map(|it| records[it])) {
                let border = if row == 3 {
                    FormatBorder::Thick
                } else {
                    FormatBorder::None
                };
                let format = Format::new().set_num_format(code).set_border_bottom(border);
                sheet.write_with_format(row, 1, value, &format).unwrap();
                match label {
                    "Tax" => sheet.write_rich_string_with_format(
                        row,
                        0,
                        &[(&bold, "T"), (&red, "ax")],
                        &red,
                    ),
                    _ => sheet.write(row, 0, label),
                }
                .unwrap();
            }
        });
    }
    assert_eq!(edit(&desk, sort("S!A2:B4"), &[]).err, "");
    assert_eq!(desk.edits_between("sorted.xlsx", "out.xlsx", &[]), [""; 0]);
}

#[test]
fn hidden_rows_are_not_sorted() {
    let desk = Desk::new();
    desk.build("m.xlsx", |book| {
        let sheet = fill(
            book.add_worksheet().set_name("S").unwrap(),
            "Name | Kind\nd | x\nc | y\nb | x\na | y",
        );
        sheet.set_row_hidden(2).unwrap().set_row_hidden(4).unwrap();
    });
    assert_eq!(edit(&desk, sort("S!A2:B5"), &[]).err, "");
    let names = ["A2", "A3", "A4", "A5"].map(|it| cell(&desk, "out.xlsx", it));
    assert_eq!(names.concat().replace('"', ""), "bcda");
}

#[test]
fn a_letter_with_an_accent_sorts_with_its_plain_letter() {
    let names = edited(
        "Name\nÉmile\nZoe\nadam\nÖl\nEve",
        sort("S!A2:A6"),
        "A2 A3 A4 A5 A6",
    );
    assert_eq!(
        names.unwrap().join(" ").replace('"', ""),
        "adam Émile Eve Öl Zoe"
    );
}

#[test]
fn a_running_total_outside_the_list_keeps_its_range() {
    let rows = "Item | Cost | | So far | | Left | Share
a | 5 | | =SUM(B$2:B{r}) | | =SUM(B{r}:B$4) | =B{r}/SUM(B$2:B$4)
b | 6 | | =SUM(B$2:B{r}) | | =SUM(B{r}:B$4) | =B{r}/SUM(B$2:B$4)
c | 89 | | =SUM(B$2:B{r}) | | =SUM(B{r}:B$4) | =B{r}/SUM(B$2:B$4)
| | | | | | | | =SUM(B2:B3) | =SUM(B2:B4)";
    assert_eq!(
        edited(rows, append(), "D4 F3 G4 J5").unwrap(),
        [
            "=SUM(B$2:B4) 100.0",
            "=SUM(B3:B$5) 195.0",
            "=B4/SUM(B$2:B$5) 0.445",
            "=SUM(B2:B4) 100.0"
        ]
    );
}

#[test]
fn ranges_that_are_read_side_by_side_grow_together() {
    let rows = |formula: &str| {
        format!("Item | Cost | | Weight | | {formula}\na | 5 | | 1\nb | 6 | | 2\nc | 7 | | 3")
    };
    for (formula, grown) in [
        ("=SUMPRODUCT(B2:B4,D2:D4)", "=SUMPRODUCT(B2:B5,D2:D5) 38.0"),
        ("=SUMIFS(B2:B4,D2:D4,2)", "=SUMIFS(B2:B5,D2:D5,2) 6.0"),
        (
            "=INDEX(D2:D4,MATCH(7,B2:B4,0))",
            "=INDEX(D2:D5,MATCH(7,B2:B5,0)) 3.0",
        ),
        ("=SUM(B2:B4)+SUM(D2:D4)", "=SUM(B2:B5)+SUM(D2:D4) 124.0"),
    ] {
        assert_eq!(edited(&rows(formula), append(), "F1").unwrap(), [grown]);
    }
    let with_no_room = rows("=SUMPRODUCT(B2:B4*D2:D4)") + "\n | | | 6";
    assert_refused(&with_no_room, append(), "S!D2:D4, which cannot grow");
    assert_refused(
        &rows("=SUMPRODUCT(B2:B4,{1;2;3})"),
        append(),
        "step 1 (append): S!F1 would give #VALUE!",
    );
}

#[test]
fn a_total_of_any_spelling_stays_below_and_counts_the_record_or_the_step_is_refused() {
    let rows = |total: &str| format!("Item | Cost\na | 5\nb | 6\nc | 7\nTotal | {total}");
    assert_eq!(
        edited(&rows("=B2+B3+B4"), append(), "A5 B6").unwrap(),
        ["\"d\"", "=B2+B3+B4+B5 118.0"]
    );
    assert_eq!(
        edited(&rows("| =SUM(B2:B4)"), append(), "C6").unwrap(),
        ["=SUM(B2:B5) 118.0"]
    );
    for total in ["=B2+B3-B4", "=SUM(B2:B3)", "=SUM(B2,B3,B4)"] {
        assert_refused(&rows(total), append(), "S!B5 sums up the list");
    }
    assert_refused(&rows("18"), append(), "B5 is a typed total");
}
