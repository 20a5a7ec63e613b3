//! `compare` as a command: its options, its formats and its exit status.

use rust_xlsxwriter::Format;

use crate::support::{Desk, V1, V2, fill, orders};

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
fn the_extension_of_the_output_chooses_its_format() {
    let desk = Desk::new();
    let written = |options: &[&str]| {
        desk.run(&[&["compare", V1, V2, "-o"], options].concat());
        std::fs::read_to_string(desk.path(options[0])).ok()
    };
    assert!(written(&["report.JSON"]).unwrap().starts_with('{'));
    assert!(written(&["report.html"]).unwrap().contains("<html"));
    assert!(
        written(&["report.json", "--format", "text"])
            .unwrap()
            .starts_with("Key outputs")
    );
    assert_eq!(written(&["report.xlsx"]), None);
}
