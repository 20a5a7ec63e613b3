//! `xldiff merge`, on real files.

use std::fs;

use crate::support::{Desk, Ran};

pub const BASE: &str = "Item | Qty | Price | Amount
Chairs | 4 | 25 | =B2*C2 -> 100
Desks | 2 | 140 | =B3*C3 -> 280
Lamps | 9 | 18 | =B4*C4 -> 162
Total | | | =SUM(D2:D4) -> 542";
/// With a new column and a new row, and another price for desks.
pub const OURS: &str = "Item | Code | Qty | Price | Amount
Chairs | c1 | 4 | 25 | =C2*D2 -> 100
Stools | s7 | 6 | 12 | =C3*D3 -> 72
Desks | d2 | 2 | 150 | =C4*D4 -> 300
Lamps | l3 | 9 | 18 | =C5*D5 -> 162
Total | | | | =SUM(E2:E5) -> 634";

pub fn more_lamps(rows: &str) -> String {
    rows.replace("| 9 |", "| 11 |")
}

/// Theirs has more lamps, and the given price for desks.
fn three_versions(their_price: u32) -> Desk {
    let desk = Desk::new();
    desk.book("base.xlsx", &[("Order", BASE)]);
    desk.book("ours.xlsx", &[("Order", OURS)]);
    desk.book(
        "theirs.xlsx",
        &[(
            "Order",
            &more_lamps(BASE).replace("140", &their_price.to_string()),
        )],
    );
    desk
}

fn merge(desk: &Desk, options: &[&str]) -> Ran {
    desk.run(
        &[
            &[
                "merge",
                "base.xlsx",
                "ours.xlsx",
                "theirs.xlsx",
                "-o",
                "merged.xlsx",
            ],
            options,
        ]
        .concat(),
    )
}

#[track_caller]
pub fn assert_holds(desk: &Desk, file: &str, rows: &str) {
    let expected = Desk::new();
    expected.book("expected.xlsx", &[("Order", rows)]);
    let ran = desk.run(&[
        "compare",
        file,
        expected.path("expected.xlsx").to_str().unwrap(),
    ]);
    assert_eq!(ran.status, 0, "{}{}", ran.out, ran.err);
}

#[test]
fn their_value_lands_where_its_cell_is_now_and_the_total_is_calculated() {
    let desk = three_versions(140);
    let ran = merge(&desk, &[]);
    assert_eq!(
        (ran.status, &*ran.out, &*ran.err),
        (0, "Merged, with 1 edit from theirs.\n", "")
    );
    assert_holds(&desk, "merged.xlsx", &more_lamps(OURS));
    desk.run(&["flatten", "merged.xlsx", "-o", "merged"]);
    assert!(
        fs::read_to_string(desk.path("merged/results/01.Order.txt"))
            .unwrap()
            .contains("E6\t670")
    );
}

#[test]
fn a_conflict_keeps_ours_and_reads_as_the_manual_shows() {
    let desk = three_versions(160);
    let ran = merge(&desk, &[]);
    assert_eq!(ran.status, 1);
    assert!(
        ran.out.contains("Order!D4  Desks · Price")
            && include_str!("../../docs/reference/merge.md").contains(&ran.out),
        "{}",
        ran.out
    );
    assert_holds(&desk, "merged.xlsx", &more_lamps(OURS));
}

#[test]
fn conflicts_are_settled_by_a_side_or_by_a_file_of_answers() {
    let desk = three_versions(160);
    assert_eq!(merge(&desk, &["--prefer", "theirs"]).status, 0);
    assert_holds(
        &desk,
        "merged.xlsx",
        &more_lamps(OURS).replace("150", "160"),
    );

    let id = merge(&desk, &["--format", "json"]).json()["conflicts"][0]["id"].take();
    let resolve = |json: String| {
        desk.write("answers.json", json);
        merge(&desk, &["--resolve", "answers.json"])
    };
    assert_eq!(resolve(format!("\u{feff}{{{id}: \"$155\"}}\r\n")).status, 0);
    assert_holds(
        &desk,
        "merged.xlsx",
        &more_lamps(OURS).replace("150", "155"),
    );
    for (json, cause) in [
        (format!(r#"{{{id}: "thiers"}}"#), "not clearly one"),
        (
            r#"{"0123456789": "ours"}"#.to_owned(),
            "no conflict of this merge",
        ),
        ("ours".to_owned(), "must be a JSON object"),
    ] {
        let ran = resolve(json);
        assert!(
            ran.status == 2 && ran.err.contains("answers.json") && ran.err.contains(cause),
            "{}",
            ran.err
        );
    }
}

#[test]
fn if_only_one_side_edited_its_file_is_the_result() {
    let desk = three_versions(140);
    for [ours, theirs] in [["base", "ours"], ["ours", "base"], ["ours", "ours"]] {
        let files = ["base", ours, theirs].map(|name| format!("{name}.xlsx"));
        assert_eq!(
            desk.run(&[
                "merge",
                &files[0],
                &files[1],
                &files[2],
                "-o",
                "merged.xlsx"
            ])
            .status,
            0
        );
        assert!(
            fs::read(desk.path("merged.xlsx")).unwrap()
                == fs::read(desk.path("ours.xlsx")).unwrap()
        );
    }
}

#[test]
fn a_fault_that_only_the_merge_brings_about_is_a_warning() {
    let desk = Desk::new();
    for (name, rows) in [
        ("base", "Fee | 5\nTax | 2"),
        ("ours", "Fee | =B2*2\nTax | 2"),
        ("theirs", "Fee | 5\nTax | =B1/2"),
    ] {
        desk.book(&format!("{name}.xlsx"), &[("Order", rows)]);
    }
    let ran = merge(&desk, &[]);
    assert!(
        ran.status == 0 && ran.err.contains("new after the merge: Order!B1"),
        "{}",
        ran.err
    );
}

#[test]
fn a_workbook_that_cannot_be_written_gets_its_conflicts_and_no_output() {
    let desk = three_versions(160);
    let mut package = zip::ZipWriter::new_append(
        fs::File::options()
            .read(true)
            .write(true)
            .open(desk.path("ours.xlsx"))
            .unwrap(),
    )
    .unwrap();
    package
        .start_file(
            "_xmlsignatures/sig1.xml",
            zip::write::SimpleFileOptions::DEFAULT,
        )
        .unwrap();
    std::io::Write::write_all(&mut package, b"<Signature/>").unwrap();
    package.finish().unwrap();
    let ran = merge(&desk, &[]);
    assert!(
        ran.status == 2 && ran.out.contains("Order!D4") && ran.out.contains("signed"),
        "{}{}",
        ran.out,
        ran.err
    );
    assert!(!desk.path("merged.xlsx").exists());
}

#[test]
fn a_base_that_is_one_of_the_copies_is_refused_unless_it_is_forced() {
    let desk = Desk::new();
    let dearer = BASE.replace("140", "150");
    for (name, rows, day) in [
        ("ours", BASE, 2),
        ("base", &dearer, 9),
        ("theirs", &more_lamps(BASE), 10),
    ] {
        desk.build(&format!("{name}.xlsx"), |workbook| {
            let saved = rust_xlsxwriter::ExcelDateTime::from_ymd(2026, 3, day).unwrap();
            workbook.set_properties(
                &rust_xlsxwriter::DocProperties::new().set_creation_datetime(&saved),
            );
            crate::support::fill(workbook.add_worksheet(), rows);
        });
    }
    let refused = merge(&desk, &[]);
    assert_eq!(refused.status, 2);
    assert!(
        refused.err.contains("ours.xlsx seems to be the base"),
        "{}",
        refused.err
    );
    assert_eq!(merge(&desk, &["--force"]).status, 0);
}

#[test]
fn any_number_of_copies_merge_and_each_is_named() {
    let desk = Desk::new();
    let base = "Rent | 1\nTravel | 2\nAudit | 3\nLegal | 4";
    desk.book("base.xlsx", &[("S", base)]);
    for (name, old, new) in [
        ("a", "1", "10"),
        ("b", "2", "20"),
        ("c", "3", "30"),
        ("d", "2", "21"),
    ] {
        desk.book(&format!("{name}.xlsx"), &[("S", &base.replace(old, new))]);
    }
    let merge = |more: &[&str]| {
        desk.run(
            &[
                &["merge", "base.xlsx", "a.xlsx", "b.xlsx", "c.xlsx"],
                more,
                &["-o", "all.xlsx"],
            ]
            .concat(),
        )
    };
    assert_eq!(merge(&[]).status, 0);
    assert_eq!(desk.edits_between("base.xlsx", "all.xlsx", &[]).len(), 3);
    let disputed = merge(&["d.xlsx"]);
    assert!(
        disputed.status == 1 && disputed.out.contains("Theirs: d.xlsx"),
        "{}",
        disputed.out
    );
}
