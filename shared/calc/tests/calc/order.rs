//! Cycles, spills and what-if tables.

use xldiff_calc::Status;
use xldiff_snapshot::{FillKind, Kind};
use xldiff_testkit::{Book, object, sheet};

use crate::support::{recalculated, standing, value, what_if};

fn iterating(grid: &str) -> Book {
    let setting = object(Kind::Setting, "calculation", "", &[("iterate", "yes")]);
    Book::new().sheet("S", grid).on_workbook(setting)
}

#[test]
fn a_cycle_is_reported_and_a_branch_that_is_not_taken_is_none() {
    let model = sheet("=B1+1 -> 1 | =A1 -> 0 | =A1*2 -> 2 | =IF(TRUE,5,E1) | =D1+1");
    let outcomes = recalculated(&model, "C1 A1 B1 E1");
    assert_eq!(
        Vec::from_iter(outcomes.iter().map(standing)),
        [
            "2 Verified",
            "1 NotCalculated",
            "0 NotCalculated",
            "6 Calculated"
        ]
    );
    assert!(outcomes[1].reason.as_ref().unwrap().contains("circular"));
}

#[test]
fn with_iteration_interest_on_an_average_balance_converges() {
    let grid = "1000 | =0.1*(A1+C1)/2 | =A1+B1 | =ROUND(C1,6)";
    assert_eq!(
        standing(&recalculated(&iterating(grid).build(), "D1")[0]),
        "1105.263158 Calculated"
    );
    // Excel stopped a little short of the limit, and that is no stale result.
    let saved = iterating(
        "1000 | =0.1*(A1+C1)/2 -> 105.2631 | =A1+B1 -> 1105.2631 | =ROUND(C1,6) -> 1105.2631",
    )
    .build();
    assert!(
        recalculated(&saved, "B1 C1 D1")
            .iter()
            .all(|it| it.status == Status::Verified)
    );
    assert_eq!(
        what_if(&saved, "A1", "2000", "D1"),
        ["2210.526316 Calculated"]
    );
}

#[test]
fn cycles_within_cycles_converge_together() {
    let model = iterating("=0.5*B1+1 | =0.25*C1+0.25*A1 | =0.5*B1+2 | =ROUND(A1+B1+C1,9)").build();
    assert_eq!(value(&recalculated(&model, "D1")[0]), "5");
}

#[test]
fn a_cycle_that_runs_away_is_not_calculated() {
    let outcome = &recalculated(&iterating("=A1+1 -> 100").build(), "A1")[0];
    assert_eq!(standing(outcome), "100 NotCalculated");
}

#[test]
fn a_spill_grows_shrinks_and_is_blocked() {
    let model = Book::new()
        .sheet(
            "S",
            "2 | =SEQUENCE(A1) -> 1 | =SUM(B1#) -> 3 | =B3*10 -> 0\n | 2",
        )
        .array(FillKind::Spill, "B1:B2")
        .set("B5", "in the way")
        .build();
    assert_eq!(
        what_if(&model, "A1", "3", "B3 C1 D1"),
        ["3 Calculated", "6 Calculated", "30 Calculated"]
    );
    assert_eq!(
        what_if(&model, "A1", "1", "B2 C1"),
        [" Calculated", "1 Calculated"]
    );
    assert_eq!(what_if(&model, "A1", "5", "B1"), ["#SPILL! Calculated"]);
}

#[test]
fn a_what_if_table_tries_its_values_in_the_model() {
    let model = Book::new()
        .sheet("S", "2 | 3 | 100 | =A1*B1+C1\n\n=D1 | 10 | 20\n1 | =TABLE(A1,B1)\n5\n\n | =D1\n7 | =TABLE(,A1)")
        .array(FillKind::DataTable, "B4:C5")
        .array(FillKind::DataTable, "B8")
        .build();
    let values = recalculated(&model, "B4 C4 B5 C5 B8 D1");
    assert_eq!(
        Vec::from_iter(values.iter().map(value)),
        ["110", "120", "150", "200", "121", "106"]
    );
    assert_eq!(what_if(&model, "C1", "0", "C5"), ["100 Calculated"]);
}
