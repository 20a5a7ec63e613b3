//! Inserts, deletes, sorts and moves, and what follows them.

use rust_xlsxwriter::{
    ConditionalFormatCell, ConditionalFormatCellRule, Format, Note, Table, TableColumn,
};

use crate::support::{Desk, edits, fill, orders, with_line};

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
        ["range reordered A1:D20"]
    );
    let (up, mut down) = (sorted(&orders), sorted(&orders));
    down.reverse();
    down[7] = down[7].replace(" | =", "1 | =");
    assert_eq!(
        edits(&beside(&up, &rates), &beside(&down, &rates), &[]),
        ["range reordered A1:D20", "value_hardcoded modified C8"]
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
    let build = |file, top: u32, code: &str| {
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
        })
    };
    build("old.xlsx", 1, "0%");
    build("new.xlsx", 5, "0%");
    assert_eq!(desk.edits(&[]), ["range moved F6:G8"]);
    for code in ["0.0", "General"] {
        build("new.xlsx", 5, code);
        assert_eq!(
            desk.edits(&[]),
            ["range moved F6:G8", "format modified G6:G8"]
        );
    }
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

#[test]
fn a_line_that_took_part_in_a_sort_is_never_also_removed() {
    let old = "5\n\n\n\n\n=A1+A1\n2\n4\n\n1\n=A1+B1\n=A1+A1\n3\n0";
    let new = "5\n\n\n\n\n3\n=A1+B1\n\n2\n\n0\n=A1+A1\n1\n4\n=A1+A1 | | | 4546";
    let found = edits(old, new, &[]);
    assert!(
        !found.contains(&"row removed 11:11".to_owned()),
        "{found:?}"
    );
}

#[test]
fn a_note_and_a_cells_history_follow_a_sort_of_its_list() {
    let desk = Desk::new();
    desk.git(&["init", "--quiet"]);
    for rates in [[4, 1, 6, 2, 5, 3], [1, 2, 3, 4, 5, 6]] {
        desk.build("plan.xlsx", |workbook| {
            let sheet = fill(workbook.add_worksheet().set_name("S").unwrap(), &orders(8));
            sheet.write_column(1, 5, rates).unwrap();
            let row = 1 + rates.iter().position(|&rate| rate == 4).unwrap() as u32;
            sheet.insert_note(row, 5, &Note::new("Agreed")).unwrap();
        });
        desk.git(&["add", "plan.xlsx"]);
        desk.git(&["commit", "--quiet", "--message", "Rates"]);
    }
    assert_eq!(
        desk.edits_between("HEAD~1:plan.xlsx", "plan.xlsx", &[]),
        ["range reordered F2:F7"]
    );
    let blame = desk
        .run(&["blame", "plan.xlsx", "S!F5", "--format", "json"])
        .json();
    assert_eq!(blame["changes"].as_array().unwrap().len(), 1);
    assert_eq!(blame["changes"][0]["cell"], "S!F2");
}
