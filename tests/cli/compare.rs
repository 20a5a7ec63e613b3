//! What `compare` reports for each kind of edit.

use rust_xlsxwriter::{
    ConditionalFormatCell, ConditionalFormatCellRule, Format, Note, Table, TableColumn,
};

use crate::support::{Desk, V1, V2, fill, orders};

fn edits(old: &str, new: &str, options: &[&str]) -> Vec<String> {
    let desk = Desk::new();
    desk.book("old.xlsx", &[("S", old)]);
    desk.book("new.xlsx", &[("S", new)]);
    desk.edits(options)
}

fn with_line(rows: &str, at: usize, line: &str) -> String {
    let mut lines: Vec<&str> = rows.lines().collect();
    lines.insert(at - 1, line);
    lines.join("\n") + "\n"
}

#[test]
fn five_edits_are_five_changes_as_the_readme_shows() {
    let ran = Desk::new().run(&["compare", V1, V2]);
    assert_eq!(ran.status, 1);
    assert!(ran.out.contains("\n5 edits, 1 flagged."), "{}", ran.out);
    assert!(
        include_str!("../../README.md").contains(&ran.out),
        "{}",
        ran.out
    );
}

#[test]
fn by_address_the_same_five_edits_are_over_a_thousand_entries() {
    let diff = Desk::new()
        .run(&["compare", V1, V2, "--no-align", "--format", "json"])
        .json();
    assert!(diff["summary"]["entries"].as_u64().unwrap() > 1000);
}

#[test]
fn the_exit_status_tells_same_different_and_trouble() {
    let desk = Desk::new();
    let same = desk.run(&["compare", V1, V1]);
    assert_eq!((same.status, &*same.out), (0, "No changes.\n"));
    let trouble = desk.run(&["compare", V1, "missing.xlsx"]);
    assert_eq!((trouble.status, &*trouble.out), (2, ""));
    assert!(trouble.err.contains("missing.xlsx"));
}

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
fn references_tell_which_of_many_equal_rows_was_deleted() {
    let schedule =
        |rows: usize| "Start | 100\n".to_owned() + &"Month | 5\n".repeat(rows) + "End | 1";
    let desk = Desk::new();
    let readers = |rows: &mut dyn Iterator<Item = String>| {
        rows.map(|cell| format!("=S!{cell}\n")).collect::<String>()
    };
    desk.book(
        "old.xlsx",
        &[
            ("S", &schedule(60)),
            ("T", &readers(&mut (2..62).map(|row| format!("B{row}")))),
        ],
    );
    let shifted = |row: u32| {
        if row == 20 {
            "#REF!".to_owned()
        } else {
            format!("B{}", row - u32::from(row > 20))
        }
    };
    desk.book(
        "new.xlsx",
        &[
            ("S", &schedule(59)),
            ("T", &readers(&mut (2..62).map(shifted))),
        ],
    );
    assert_eq!(desk.edits(&[]), ["row removed 20:20 broken_reference"]);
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
fn a_sort_is_one_edit_and_an_edit_within_it_another() {
    let old = orders(40);
    let mut lines: Vec<&str> = old.lines().collect();
    lines[1..].sort_by_key(|line| line.split('|').nth(1));
    let found = edits(
        &old,
        &lines.join("\n").replace("K-007 | 58", "K-007 | 1000"),
        &[],
    );
    assert!(
        matches!(&found[..], [sort, edit] if sort.starts_with("row reordered") && edit.starts_with("value_hardcoded modified B")),
        "{found:?}"
    );
}

#[test]
fn one_of_two_lists_side_by_side_is_sorted_alone() {
    let rates: Vec<String> = (1..=20)
        .map(|n| format!("Zone {n} | {}", n * 7 % 23))
        .collect();
    let orders: Vec<String> = orders(20).lines().skip(1).map(str::to_owned).collect();
    let sorted = |list: &[String]| {
        let mut list = list.to_vec();
        list.sort_by_key(|line| {
            line.split('|')
                .nth(1)
                .unwrap()
                .trim()
                .parse::<u32>()
                .unwrap()
        });
        list
    };
    let beside = |left: &[String], right: &[String]| {
        let lines = left
            .iter()
            .zip(right)
            .map(|(a, b)| format!("{a} | | {b}\n"));
        lines.collect::<String>()
    };
    let old = beside(&orders, &rates);
    assert_eq!(
        edits(&old, &beside(&sorted(&orders), &rates), &[]),
        ["range reordered A1:C20"]
    );
    let new = beside(&orders, &sorted(&rates)).replace("K-004 | 48", "K-004 | 49");
    assert_eq!(
        edits(&old, &new, &[]),
        ["range reordered F1:G20", "value_hardcoded modified B4"]
    );
}

#[test]
fn values_that_trade_places_out_of_order_are_no_sort() {
    let rates = |rates: [u32; 6]| {
        (1..)
            .zip(rates)
            .map(|(n, rate)| format!("Zone {n} | North | {rate}\n"))
            .collect::<String>()
    };
    let found = edits(&rates([5, 9, 2, 7, 4, 8]), &rates([9, 2, 7, 4, 8, 5]), &[]);
    assert!(
        found.iter().all(|edit| !edit.contains("reordered")),
        "{found:?}"
    );
}

#[test]
fn a_block_that_was_moved_and_formatted_anew_is_two_edits() {
    let desk = Desk::new();
    for (file, top, code) in [("old.xlsx", 1, "0"), ("new.xlsx", 5, "0%")] {
        desk.build(file, |workbook| {
            let sheet = fill(workbook.add_worksheet().set_name("S").unwrap(), &orders(8));
            for (row, fee) in (top..).zip(["Bank", "Audit", "Legal"]) {
                sheet
                    .write_with_format(row, 5, fee, &Format::new().set_bold())
                    .unwrap();
                sheet
                    .write_with_format(row, 6, row - top + 40, &Format::new().set_num_format(code))
                    .unwrap();
            }
        });
    }
    assert_eq!(
        desk.edits(&[]),
        ["range moved F6:G8", "format modified G6:G8"]
    );
}

#[test]
fn a_named_key_decides_what_is_the_same_row() {
    let (old, new) = (orders(8), orders(8).replace("K-004", "K-444"));
    assert_eq!(edits(&old, &new, &[]), ["value_hardcoded modified A5"]);
    assert_eq!(
        edits(&old, &new, &["--key", " sku "]),
        ["row removed 5:5", "row added 5:5"]
    );
}

#[test]
fn a_block_cut_to_another_sheet_is_one_move() {
    let desk = Desk::new();
    desk.book(
        "old.xlsx",
        &[
            (
                "S",
                "Fees | =SUM(D1:D3) | Bank | 41\nTax | 2 | Audit | 42\nRent | 3 | Legal | 43",
            ),
            ("T", "Notes | Draft"),
        ],
    );
    desk.book(
        "new.xlsx",
        &[
            ("S", "Fees | =SUM(T!B3:B5)\nTax | 2\nRent | 3"),
            ("T", "Notes | Draft\n\nBank | 41\nAudit | 42\nLegal | 43"),
        ],
    );
    assert_eq!(desk.edits(&[]), ["range moved A3:B5"]);
}

#[test]
fn one_fill_is_shown_once_with_its_changed_tokens_marked() {
    let desk = Desk::new();
    desk.book("old.xlsx", &[("S", &orders(30))]);
    desk.book(
        "new.xlsx",
        &[("S", &orders(30).replace("*C{r}", "*C{r}*1.2"))],
    );
    insta::assert_snapshot!(desk.run(&["compare", "old.xlsx", "new.xlsx"]).out, @r"
    S
      D2:D31  Sales: (30 cells, as in D2)
              - =B2*C2
              + =B2*C2*1.2
                      ^^^^

    1 edit.
    ");
}

#[test]
fn what_is_tolerated_or_ignored_is_counted() {
    let desk = Desk::new();
    desk.book(
        "old.xlsx",
        &[("S", "a | 1.00 | 1000 | 5 | 6"), ("Log", "run | 1")],
    );
    desk.book(
        "new.xlsx",
        &[("S", "a | 1.01 | 1001 | 7 | 8"), ("Log", "run | 2")],
    );
    let options = [
        "--tolerance",
        "0.01",
        "--relative-tolerance",
        "0.001",
        "--ignore-sheet",
        "log",
        "--ignore-range",
        "S!D:D",
    ];
    assert_eq!(desk.edits(&options), ["value_hardcoded modified E1"]);
    assert!(
        desk.run(&[&["compare", "old.xlsx", "new.xlsx"], &options[..]].concat())
            .out
            .contains("Ignored: 4 changes.")
    );
    assert_eq!(
        desk.edits(&["--ignore-category", "format,value_hardcoded"]),
        [""; 0]
    );
    assert_eq!(
        desk.run(&[
            "compare",
            "old.xlsx",
            "new.xlsx",
            "--ignore-range",
            "nonsense"
        ])
        .status,
        2
    );
}

#[test]
fn objects_and_formats_follow_an_insert_and_renames() {
    let desk = Desk::new();
    for (file, down, name, table) in [
        ("old.xlsx", 0, "Rate", "Orders"),
        ("new.xlsx", 1, "TaxRate", "Sales"),
    ] {
        desk.build(file, |workbook| {
            let rows = format!(
                "Title | 0.25 | =SUM({table}[Units])*{name}\n{}{}",
                "\n".repeat(down as usize + 1),
                orders(6)
            );
            let sheet = fill(workbook.add_worksheet().set_name("S").unwrap(), &rows);
            let columns = ["SKU", "Units", "Price", "Sales"]
                .map(|header| TableColumn::new().set_header(header));
            sheet
                .add_table(
                    2 + down,
                    0,
                    8 + down,
                    3,
                    &Table::new().set_name(table).set_columns(&columns),
                )
                .unwrap();
            sheet
                .insert_note(4 + down, 1, &Note::new("Check"))
                .unwrap()
                .set_row_hidden(6 + down)
                .unwrap();
            sheet
                .merge_range(11 + down, 0, 11 + down, 3, "End", &Format::new().set_bold())
                .unwrap();
            let rule =
                ConditionalFormatCell::new().set_rule(ConditionalFormatCellRule::GreaterThan(50));
            sheet
                .add_conditional_format(3 + down, 1, 8 + down, 1, &rule)
                .unwrap();
            workbook.define_name(name, "=S!$B$1").unwrap();
        });
    }
    assert_eq!(
        desk.edits(&[]),
        [
            "row added 3:3",
            "table renamed A4:D10 Sales",
            "name renamed TaxRate"
        ]
    );
}

#[test]
fn one_format_change_over_a_range_is_one_entry() {
    let desk = Desk::new();
    desk.book("old.xlsx", &[("S", &orders(8))]);
    desk.build("new.xlsx", |workbook| {
        let sheet = fill(workbook.add_worksheet().set_name("S").unwrap(), &orders(8));
        sheet
            .set_range_format(1, 1, 8, 2, &Format::new().set_num_format("yyyy-mm-dd"))
            .unwrap();
    });
    assert_eq!(desk.edits(&[]), ["format modified B2:C9"]);
}

#[test]
fn evaluated_values_are_compared_as_displayed_when_asked_for() {
    let desk = Desk::new();
    desk.book("old.xlsx", &[("S", "Drawn | =RAND() -> 0.25")]);
    desk.book("new.xlsx", &[("S", "Drawn | =RAND() -> 0.5")]);
    assert_eq!(desk.edits(&[]), [""; 0]);
    assert_eq!(
        desk.edits(&["--include-evaluated"]),
        ["value_evaluated modified B1"]
    );
    desk.run(&["flatten", "old.xlsx", "-o", "old", "--include-evaluated"]);
    assert!(
        desk.run(&["compare", "old", "new.xlsx"])
            .err
            .contains("only one side has evaluated values")
    );
}

#[test]
fn a_workbooks_text_stays_text_in_every_format() {
    let desk = Desk::new();
    let hostile = "</script><img src=x> `` [a](http://b.example) @team \u{1b}[31m";
    desk.book("old.xlsx", &[("<b>", &format!("{hostile} | 1"))]);
    desk.book("new.xlsx", &[("<b>", &format!("{hostile} | {hostile}"))]);
    let render = |format| {
        desk.run(&["compare", "old.xlsx", "new.xlsx", "--format", format])
            .out
    };
    assert!(render("text").contains(r"\u{1b}[31m") && !render("text").contains('\u{1b}'));
    assert!(!render("html").contains("<img") && render("html").contains(r"\u003cimg"));
    let markdown = render("markdown");
    let outside_code: String = markdown.split("```").step_by(2).collect();
    assert!(
        ["<img", "<b>", "[a]", "http://", "@team"]
            .iter()
            .all(|markup| !outside_code.contains(markup)),
        "{markdown}"
    );
}

#[test]
fn a_row_that_a_script_deleted_is_a_row_though_no_reference_followed() {
    let fixed = |line: (u32, &str)| line.1.replace("{r}", &line.0.to_string()) + "\n";
    let old: String = (1..).zip(orders(20).lines()).map(fixed).collect();
    let new: String = old
        .split_inclusive('\n')
        .filter(|line| !line.starts_with("K-005"))
        .collect();
    assert_eq!(
        edits(&old, &new, &[])[..2],
        ["row removed 6:6", "formula modified D6 stale_reference"]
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
fn numbers_within_the_tolerance_align() {
    let row = |n: u32, drift: f64| {
        [1, 3, 7]
            .map(|by| (f64::from(n * by) + drift).to_string())
            .join("|")
            + "\n"
    };
    let [old, new] = [0.0, 1e-7].map(|drift| (1..15).map(|n| row(n, drift)).collect::<String>());
    assert_eq!(
        edits(
            &old,
            &with_line(&new, 6, "91 | 92 | 93"),
            &["--tolerance", "0.001"]
        ),
        ["row added 6:6"]
    );
}
