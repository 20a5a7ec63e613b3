//! The everyday edits to a model, and how a report words them.

use crate::support::{Desk, edits};

/// Four lines and their total over some quarters. `typed` says in which of them the lines are typed.
fn model(typed: &[bool]) -> String {
    let columns = || ('B'..).zip('A'..).zip(typed).enumerate();
    let mut rows = format!(
        "Line{}\n",
        String::from_iter((1..=typed.len()).map(|it| format!(" | Q{it}")))
    );
    for (row, name) in ["Rent", "Travel", "Legal", "Audit"].iter().enumerate() {
        let cell = |(quarter, ((_, left), &is_typed))| match is_typed {
            true => format!(" | {}", 100 + 37 * row + 7 * quarter),
            false => format!(" | ={left}{{r}}*1.1"),
        };
        rows += &format!("{name}{}\n", String::from_iter(columns().map(cell)));
    }
    rows + "Total"
        + &String::from_iter(columns().map(|(_, ((own, _), _))| format!(" | =SUM({own}2:{own}5)")))
}

const BEFORE: [bool; 5] = [true, true, false, false, false];

#[test]
fn actuals_are_one_edit_and_no_alarm() {
    let desk = Desk::new();
    desk.book("old.xlsx", &[("S", &model(&BEFORE))]);
    desk.book(
        "new.xlsx",
        &[("S", &model(&[true, true, true, false, false]))],
    );
    let said = desk
        .run(&["compare", "old.xlsx", "new.xlsx", "--no-impact"])
        .out;
    assert!(
        said.contains("Q3:")
            && said.contains("actuals typed over the forecast; 4 cells")
            && said.ends_with("1 edit.\n"),
        "{said}"
    );
}

#[test]
fn a_skipped_period_and_a_typed_total_stay_alarms() {
    let overwritten = |new: &str| {
        let mut all = edits(&model(&BEFORE), new, &[]);
        all.retain(|it| it.contains("formula_overwritten"));
        all.len()
    };
    assert_eq!(overwritten(&model(&[true, true, false, true, false])), 4);
    assert_eq!(
        overwritten(&model(&[true, true, true, false, false]).replace("=SUM(D2:D5)", "700")),
        1
    );
}

#[test]
fn new_periods_are_one_edit_beside_a_note() {
    let with_note = |typed: &[bool]| model(typed) + "\n\n | | | | | | Budget agreed | in March";
    let desk = Desk::new();
    desk.book("old.xlsx", &[("S", &with_note(&BEFORE))]);
    desk.book(
        "new.xlsx",
        &[(
            "S",
            &with_note(&[true, true, false, false, false, false, false]),
        )],
    );
    let diff = desk
        .run(&["compare", "old.xlsx", "new.xlsx", "--format=json"])
        .json();
    assert_eq!(diff["summary"]["edits"], 1, "{diff:#}");
}

#[test]
fn carets_point_at_what_was_typed_and_not_at_references_that_followed() {
    let desk = Desk::new();
    let items = "Rent | 120\nTravel | 35\nLegal | 48\n";
    desk.book("old.xlsx", &[("S", &format!("{items}Total | =B1+B2+B3"))]);
    desk.book(
        "new.xlsx",
        &[("S", &format!("Costs\n{items}Total | =B2+B3+B4*1.05"))],
    );
    let said = desk
        .run(&["compare", "old.xlsx", "new.xlsx", "--no-impact"])
        .out;
    assert_eq!(said.matches('^').count(), "*1.05".len(), "{said}");
}

#[test]
fn a_description_keeps_to_one_sheet_or_to_a_budget() {
    let desk = Desk::new();
    let describe = |option: &str| desk.run(&["describe", crate::support::V1, option]).out;
    let [whole, short, one] =
        ["--format=markdown", "--max-tokens=500", "--sheet=summary"].map(describe);
    assert!(
        whole.contains("It works out Net income") && whole.contains("24 periods"),
        "{whole}"
    );
    assert!(
        short.len() < whole.len() / 2 && short.contains("Left out for length"),
        "{short}"
    );
    assert!(
        one.contains("Summary!D6") && !one.contains("in `Model"),
        "{one}"
    );
}
