//! What each edit did to an output.

use insta::assert_snapshot;
use xldiff_diff::Options;
use xldiff_testkit::{Book, sheet};

/// A line for each step, and one for what is left. The parts must add up.
fn bridge_of(old: &xldiff_snapshot::Snapshot, new: &xldiff_snapshot::Snapshot) -> String {
    let diff =
        xldiff_impact::reconcile(old, new, &Options::default(), &["Net".to_owned()]).unwrap();
    let bridge = &diff.results.outputs[0];
    let mut lines = String::new();
    for step in &bridge.steps {
        let name = |&entry: &usize| {
            let change = &diff.changes[entry];
            change
                .place()
                .map_or_else(|| change.category().to_string(), |place| place.to_string())
        };
        let names = Vec::from_iter(step.entries.iter().map(name)).join(" ");
        lines += &format!("{names} {} {:?}\n", step.amount.shown, step.status);
    }
    let parts = bridge
        .steps
        .iter()
        .map(|step| &step.amount)
        .chain(&bridge.unexplained);
    let sum: f64 = parts.map(|amount| amount.change).sum();
    assert!((bridge.old_value.unwrap() + sum - bridge.new_value.unwrap()).abs() < 1e-9);
    lines.extend(
        bridge
            .unexplained
            .as_ref()
            .map(|rest| format!("rest {}: {}", rest.shown, bridge.reason.as_ref().unwrap())),
    );
    lines
}

fn bridge(old: &str, new: &str) -> String {
    bridge_of(&sheet(old), &sheet(new))
}

const MODEL: &str = "
    Tax   | 0.25
    Sales | 1000
    Rent  | -200
    Power | -100
    Gross | =SUM(B2:B4) -> 700
    Net   | =B5*(1-B1) -> 525";

#[test]
fn a_rate_and_an_inserted_row_each_get_their_step() {
    let new = "
        Tax     | 0.5
        Sales   | 1000
        Rent    | -200
        Freight | -40
        Power   | -100
        Gross   | =SUM(B2:B5) -> 660
        Net     | =B6*(1-B1) -> 330";
    assert_snapshot!(bridge(MODEL, new), @r"
    B1 −175 Calculated
    4:4 −20 Calculated
    ");
}

#[test]
fn a_deleted_row_is_applied_to_the_old_workbook() {
    let new = "Tax | 0.25\nSales | 1100\nPower | -100\nGross | =SUM(B2:B3) -> 1000\nNet | =B4*(1-B1) -> 750";
    assert_snapshot!(bridge(MODEL, new), @r"
    3:3 +150 Calculated
    B2 +75 Calculated
    ");
}

#[test]
fn edits_share_a_step_when_the_output_is_an_error_between_them() {
    let old = "Sales | 1000\nRent | 200\nPower | 100\nNet | =B1-B2-B3 -> 700";
    assert_snapshot!(bridge(old, "Sales | 1000\nPower | 100\nNet | =B1-B2 -> 900"), @"2:2 B3 +200 Calculated");
}

#[test]
fn a_redefined_name_has_its_step() {
    let book = |target, result| {
        let grid = format!("Low | 2\nHigh | 5\nNet | =100*rate -> {result}");
        Book::new().sheet("S", &grid).name("rate", target).build()
    };
    assert_snapshot!(bridge_of(&book("S!$B$1", 200), &book("S!$B$2", 500)), @"name +300 Calculated");
}

#[test]
fn results_that_a_script_left_out_are_calculated() {
    let new = "Tax | 0.25\nSales | 1200\nRent | -200\nPower | -100\nGross | =SUM(B2:B4)\nNet | =B5*(1-B1)";
    assert_snapshot!(bridge(MODEL, new), @"B2 +150 Calculated");
}

#[test]
fn a_stale_result_is_its_own_line_and_makes_the_step_uncertain() {
    assert_snapshot!(bridge(MODEL, &MODEL.replace("1000", "1200")), @r"
    B2 +150 Uncertain
    rest −150: a stored result on the way is stale, or cannot be calculated
    ");
}

#[test]
fn a_refreshed_link_is_not_put_down_to_an_edit() {
    let book = |units, rate, net| {
        format!("Units | {units}\nRate | =[Rates.xlsx]EUR!A1 -> {rate}\nNet | =B1*B2 -> {net}")
    };
    let lines = bridge(&book(10, 2, 20), &book(11, 3, 33));
    assert!(
        lines.starts_with("B1 +3 ") && lines.contains("rest +10"),
        "{lines}"
    );
}
