//! Approvals in a tracked folder, while its files and settings change under them.

use std::fs;

use serde_json::Value;

use crate::support::{Desk, Ran};
use crate::track::save;

const BUDGET: &str = "copies/Budget.xlsx";
const ROUTINE: &str = "outputs: [{cell: Sheet1!C1, tolerance: 50%}], approvals: {routine: true}";

fn run(desk: &Desk, args: &[&str]) -> Ran {
    desk.run(&[args, &["--repo", "history.git", "--data-dir", "data"]].concat())
}

fn succeed(desk: &Desk, args: &[&str]) -> String {
    let ran = run(desk, args);
    assert_eq!(ran.status, 0, "{args:?}: {}", ran.err);
    ran.out
}

fn configure(desk: &Desk, keys: &str) {
    desk.write(
        "copies/.xldiff.yaml",
        format!("workbooks: [{{path: Budget*, {keys}}}]"),
    );
}

/// Tracks the folder, and gives the budget's status.
fn tracked(desk: &Desk) -> Value {
    succeed(desk, &["track", "copies"]);
    run(desk, &["status", "Budget.xlsx", "--format=json"]).json()["workbooks"][0].take()
}

fn name(desk: &Desk, approver: &str) {
    desk.git(&["config", "--global", "user.name", approver]);
}

fn with_approved_budget(keys: &str) -> Desk {
    let desk = Desk::new();
    name(&desk, "Controller");
    save(&desk, BUDGET, 1, 100, &[]);
    configure(&desk, keys);
    tracked(&desk);
    succeed(&desk, &["approve", "Budget.xlsx"]);
    desk
}

#[test]
fn a_rejected_edit_is_not_routine_when_it_is_saved_again() {
    let desk = with_approved_budget(ROUTINE);
    save(&desk, BUDGET, 2, 100, &[(0, 101)]);
    assert_eq!(tracked(&desk)["state"], "routine");
    succeed(
        &desk,
        &["approve", "Budget.xlsx", "--reject", "-m", "It is wrong"],
    );
    save(&desk, BUDGET, 3, 100, &[(0, 101)]);
    assert_eq!(tracked(&desk)["state"], "waiting");
}

#[test]
fn settings_that_are_changed_or_deleted_call_nothing_routine() {
    for now in ["[{path: Budget*, approvals: {needed: 2}}]", "[]"] {
        let desk = with_approved_budget(ROUTINE);
        desk.write("copies/.xldiff.yaml", format!("workbooks: {now}"));
        for day in [2, 3] {
            save(&desk, BUDGET, day, 100, &[(0, 101)]);
            assert_eq!(tracked(&desk)["state"], "waiting", "{now}");
        }
    }
}

#[test]
fn a_formula_pasted_over_in_an_ignored_range_is_not_routine() {
    let desk = with_approved_budget(&format!("{ROUTINE}, ignore: {{ranges: [Sheet1!C12]}}"));
    let pasted = desk.run(&["edit", BUDGET, "--set", "Sheet1!C12=5", "-o", "pasted.xlsx"]);
    assert_eq!(pasted.status, 0, "{}", pasted.err);
    fs::rename(desk.path("pasted.xlsx"), desk.path(BUDGET)).unwrap();
    assert_eq!(tracked(&desk)["state"], "waiting");
}

#[test]
fn an_old_file_that_comes_back_after_a_gap_waits() {
    let desk = with_approved_budget("owner: Planning");
    let first = fs::read(desk.path(BUDGET)).unwrap();
    save(&desk, BUDGET, 2, 100, &[(0, 101)]);
    tracked(&desk);
    succeed(&desk, &["approve", "Budget.xlsx"]);
    fs::rename(desk.path(BUDGET), desk.path("copies/Budget old.xlsx")).unwrap();
    assert_eq!(tracked(&desk)["state"], "approved");
    desk.write(BUDGET, first);
    assert_eq!(tracked(&desk)["state"], "waiting");
    fs::remove_dir_all(desk.path("data/tracked")).unwrap();
    assert!(succeed(&desk, &["track", "copies"]).contains("0 versions added"));
}

#[test]
fn a_copy_that_comes_to_light_after_the_approval_is_a_risk() {
    let desk = with_approved_budget("owner: Planning");
    save(&desk, "copies/Budget v3.xlsx", 3, 100, &[(3, 1)]);
    tracked(&desk);
    succeed(&desk, &["approve", "Budget.xlsx"]);
    save(&desk, "copies/Budget v2.xlsx", 2, 100, &[(7, 2)]);
    assert!(
        tracked(&desk)["risk"]
            .to_string()
            .contains("was not made from: 1 (+3)")
    );
}

#[test]
fn a_sensitive_address_keeps_its_cell_when_other_settings_change() {
    let desk = Desk::new();
    let rows = |salary| format!("Rent | 10\nSalary | {salary}\nTravel | 30\nPower | 40\n");
    desk.book("copies/Budget v1.xlsx", &[("Plan", &rows(73519))]);
    configure(&desk, "sensitive: [Plan!B2]");
    tracked(&desk);
    desk.book(
        "copies/Budget v2.xlsx",
        &[("Plan", &format!("Cleaning | 12\n{}", rows(81234)))],
    );
    tracked(&desk);
    configure(&desk, "sensitive: [Plan!B2, Plan!B5], owner: Planning");
    tracked(&desk);
    let shown = succeed(&desk, &["approve", "Budget.xlsx", "--dry-run"]);
    assert!(
        shown.contains("Salary") && !shown.contains("81234"),
        "{shown}"
    );
}

#[test]
fn every_entry_that_matches_a_copy_counts() {
    let desk = Desk::new();
    save(&desk, "copies/Budget v1.xlsx", 1, 100, &[]);
    let entries = "[{path: '*', owner: Planning}, {path: Budget v*, approvals: {needed: 2}}]";
    desk.write("copies/.xldiff.yaml", format!("workbooks: {entries}"));
    let status = tracked(&desk);
    assert_eq!(status["owner"], "Planning");
    assert_eq!(status["approvals_missing"], 2);
}

#[test]
fn a_name_with_a_percent_sign_is_found_as_it_is_typed() {
    let desk = Desk::new();
    save(&desk, "copies/Margin 50% up.xlsx", 1, 100, &[]);
    succeed(&desk, &["track", "copies"]);
    desk.write(
        "all.yaml",
        "workbooks: [{path: Margin 50% up*, owner: Sales}, {path: Gone.xlsx}]",
    );
    let ran = run(&desk, &["configure", "all.yaml"]);
    assert!(
        ran.out.contains("for 1 workbook") && ran.err.contains("\"Gone.xlsx\" matches no"),
        "{}",
        ran.err
    );
    assert_eq!(
        desk.run(&["log", "Margin 50% up.xlsx", "--repo", "history.git"])
            .status,
        0
    );
}

#[test]
fn a_report_with_hidden_values_signs_off_only_its_own_version() {
    let desk = with_approved_budget("sensitive: [Sheet1!B1]");
    save(&desk, BUDGET, 2, 100, &[(0, 7500)]);
    tracked(&desk);
    succeed(
        &desk,
        &["approve", "Budget.xlsx", "--dry-run", "-o", "report.xlsx"],
    );
    let complaint = || {
        run(
            &desk,
            &["approve", "Budget.xlsx", "--sign-off", "report.xlsx"],
        )
        .err
    };
    assert!(
        complaint().contains("nothing in it is signed off"),
        "{}",
        complaint()
    );
    save(&desk, BUDGET, 3, 100, &[(0, 9999)]);
    tracked(&desk);
    assert!(
        complaint().contains("names another version"),
        "{}",
        complaint()
    );
}

#[test]
fn nobody_approves_their_own_edit_under_another_persons_save() {
    let desk = with_approved_budget("owner: Planning");
    save(&desk, BUDGET, 2, 100, &[(0, 101)]);
    tracked(&desk);
    desk.build(BUDGET, |book| {
        crate::support::fill(book.add_worksheet(), &crate::track::costs(100, &[(0, 101)]));
    });
    tracked(&desk);
    name(&desk, "Planning");
    let ran = run(&desk, &["approve", "Budget.xlsx"]);
    assert!(
        ran.status != 0 && ran.err.contains("that nobody has approved"),
        "{}",
        ran.err
    );
}
