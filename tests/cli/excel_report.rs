//! `--format xlsx`

use std::fs;
use std::io::{Cursor, Read};

use crate::manual::follow;
use crate::support::{Desk, V1, V2};

const OLD: &str = "Salary | 47123\nRent | 900\nTotal | =B1+B2 -> 48023\nRemark | none";

/// The text of the snapshot's files whose paths hold `part`.
fn flattened(desk: &Desk, workbook: &str, part: &str) -> String {
    let ran = desk.run(&["flatten", workbook, "-o", "snapshot"]);
    assert_eq!((ran.status, &*ran.err), (0, ""));
    let files = desk
        .files("snapshot")
        .into_iter()
        .filter(|(path, _)| path.contains(part));
    files
        .map(|(_, bytes)| String::from_utf8(bytes).unwrap())
        .collect()
}

fn all_parts(desk: &Desk, workbook: &str) -> String {
    let mut zip =
        zip::ZipArchive::new(Cursor::new(fs::read(desk.path(workbook)).unwrap())).unwrap();
    let mut text = String::new();
    for index in 0..zip.len() {
        zip.by_index(index)
            .unwrap()
            .read_to_string(&mut text)
            .unwrap();
    }
    text
}

#[track_caller]
fn assert_has(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "{piece:?} is not in:\n{text}");
    }
}

#[test]
fn the_manual_s_example_lists_links_colours_and_notes_the_edits() {
    let desk = Desk::new();
    desk.write("model-v1.xlsx", fs::read(V1).unwrap());
    desk.write("model-v2.xlsx", fs::read(V2).unwrap());
    follow(&desk, include_str!("../../docs/reference/excel-report.md"));
    let list = flattened(&desk, "changes.xlsx", "01.Changes");
    assert_has(
        &list,
        &[
            "Sign-off",
            "5 edits",
            "formula overwritten",
            "'Key Assumptions'!B3",
        ],
    );
    assert_has(
        &flattened(&desk, "changes.xlsx", "Key Assumptions"),
        &["Was: 0.25", "#FFEB9C"],
    );
    assert_has(
        &flattened(&desk, "changes.xlsx", ".Model."),
        &["Was: =E23*(1+Inputs!$B$2)", "#FFC7CE", "#C6EFCE"],
    );
    assert_has(
        &flattened(&desk, "findings.xlsx", "01.Findings"),
        &["hardcoded_in_formulas", "G23"],
    );
    for report in ["changes.xlsx", "findings.xlsx"] {
        let mut edits = desk.edits_between(V2, report, &["--ignore-category", "format,comment"]);
        edits.retain(|edit| !edit.starts_with("sheet added"));
        assert_eq!(edits, [""; 0]);
    }
    let again = desk.run(&["check", V2, "-o", "findings.xlsx"]);
    assert!(
        again.status == 2 && again.err.contains("would replace it"),
        "{}",
        again.err
    );
}

#[test]
fn a_cell_s_text_stays_text() {
    let desk = Desk::new();
    desk.book("old.xlsx", &[("Changes", OLD)]);
    let new = OLD
        .replace("none", "'=HYPERLINK(\"x\")<b>&")
        .replace("=B1+B2", "=B1-B2");
    desk.book("new.xlsx", &[("Changes", &new)]);
    assert_eq!(
        desk.run(&["compare", "old.xlsx", "new.xlsx", "-o", "report.xlsx"])
            .status,
        1
    );
    assert_eq!(flattened(&desk, "report.xlsx", "01.Changes 2.formulas"), "");
    assert_has(
        &flattened(&desk, "report.xlsx", "01.Changes 2.values"),
        &["=B1+B2", "=HYPERLINK(", "<b>&"],
    );
}

#[test]
fn no_part_of_the_report_holds_a_sensitive_value() {
    let desk = Desk::new();
    desk.book("old.xlsx", &[("Pay", OLD)]);
    desk.book(
        "new.xlsx",
        &[(
            "Pay",
            &OLD.replace("47123", "51987").replace("900", "97531"),
        )],
    );
    desk.write(
        ".xldiff.yaml",
        "workbooks: [{path: '*', sensitive: [Pay!B1]}]",
    );
    desk.write(
        "contract.yaml",
        "tables: [{sheet: Pay, header_row: 2, sensitive_columns: 97531}]",
    );
    desk.write(
        "misfit.yaml",
        "tables: [{sheet: Pay, sensitive_columns: Wage}]",
    );
    desk.write(
        "rule.yaml",
        "tables: [{sheet: Pay, header_row: 2, row_rules: Rent = Pay!B1}]",
    );
    for (line, expected) in [
        (
            "check new.xlsx --no-settings --contract misfit.yaml",
            [false; 3],
        ),
        ("check new.xlsx --contract rule.yaml", [false, false, true]),
        (
            "compare old.xlsx new.xlsx --no-settings",
            [true, true, true],
        ),
        ("compare old.xlsx new.xlsx", [false, false, true]),
        (
            "compare old.xlsx new.xlsx --no-settings --redact",
            [false; 3],
        ),
        ("check new.xlsx", [false, false, true]),
        (
            "check new.xlsx --no-settings --contract contract.yaml",
            [false; 3],
        ),
    ] {
        let ran = desk.run(&Vec::from_iter(
            line.split(' ').chain(["-o", "report.xlsx"]),
        ));
        assert!(ran.status < 2, "{line}: {}", ran.err);
        let parts = all_parts(&desk, "report.xlsx");
        assert_eq!(
            ["47123", "51987", "97531"].map(|value| parts.contains(value)),
            expected,
            "{line}"
        );
        fs::remove_file(desk.path("report.xlsx")).unwrap();
    }
}
