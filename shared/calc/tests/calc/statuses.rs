//! How far each value can be trusted.

use xldiff_calc::Model;
use xldiff_graph::Graph;
use xldiff_testkit::{Book, sheet};

use crate::support::{change, place, recalculated, standing, what_if};

fn standings(grid: &str, cells: &str) -> Vec<String> {
    recalculated(&sheet(grid), cells)
        .iter()
        .map(standing)
        .collect()
}

#[test]
fn a_stale_result_differs_and_those_after_it_name_it() {
    assert_eq!(
        standings(
            "2 | =A1*10 -> 30 | =B1+1 -> 31 | =A1+1 -> 3 | =D1*2",
            "B1 C1 D1 E1"
        ),
        [
            "20 Differs",
            "21 Uncertain from B1",
            "3 Verified",
            "6 Calculated"
        ]
    );
}

#[test]
fn a_formula_that_is_not_calculated_keeps_its_result_and_spoils_no_other() {
    assert_eq!(
        standings(
            "=MyRate(1) -> 5 | =A1*2 -> 10 | =A1+1 | =NOW() | =IFERROR(D1,0)",
            "A1 B1 C1 D1 E1"
        ),
        [
            "5 NotCalculated",
            "10 Verified",
            "6 Uncertain from A1",
            "none NotCalculated",
            "none NotCalculated from D1"
        ]
    );
}

#[test]
fn a_what_if_is_calculated_only_through_verified_formulas() {
    let model = sheet(
        "2 | =A1*10 -> 20 | =A1*10 -> 99 | =C1+1 -> 100 | =MyRate(A1) -> 7 | =E1+B1 -> 27 | =B1+H1 -> 25 | =RAND() -> 5",
    );
    assert_eq!(
        what_if(&model, "A1", "3", "B1 C1 D1 E1 F1 G1"),
        [
            "30 Calculated",
            "30 Uncertain",
            "31 Uncertain from C1",
            "7 NotCalculated",
            "37 Uncertain from E1",
            "35 Calculated"
        ]
    );
}

#[test]
fn a_cell_can_be_set_to_a_formula_or_cleared() {
    let model = sheet("2 | 5 | =SUM(A1:B2) -> 7 | =COUNT(A:B) -> 2");
    assert_eq!(
        what_if(&model, "B2", "=A1*B1", "C1 D1"),
        ["17 Calculated", "3 Calculated"]
    );
    assert_eq!(
        what_if(&model, "A1", "", "C1 D1"),
        ["5 Calculated", "1 Calculated"]
    );
}

#[test]
fn a_what_if_reaches_formulas_that_the_graph_cannot_follow() {
    let model = sheet(
        "1 | =INDIRECT(\"A1\") -> 1 | =B1*2 -> 2 | =OFFSET(A1,1,0) -> 4 | =SUMIF(F1:F2,1,A1) -> 1 | 1\n4",
    );
    let graph = Graph::new(&model);
    let prepared = Model::new(&graph);
    let fed = prepared.what_if(&[change(&model, "A1", "9")]).fed();
    assert_eq!(
        fed,
        ["A1", "B1", "C1", "E1"].map(|cell| place(&model, cell))
    );
    assert_eq!(
        what_if(&model, "A1", "9", "C1 D1"),
        ["18 Calculated", "4 Verified"]
    );
}

#[test]
fn the_work_of_a_what_if_follows_the_cells_that_it_feeds() {
    let steps = |rows: usize| {
        let model = Book::new()
            .sheet("S", "")
            .set(&format!("A1:A{rows}"), "1")
            .set(&format!("B1:B{rows}"), "=A1*2 -> 2")
            .set(&format!("C1:C{rows}"), "=B1+1 -> 3")
            .build();
        let graph = Graph::new(&model);
        let prepared = Model::new(&graph);
        let before = prepared.budget();
        let outcome = prepared
            .what_if(&[change(&model, "A5", "2")])
            .outcome(place(&model, "C5"));
        assert_eq!(standing(&outcome), "5 Calculated");
        before - prepared.budget()
    };
    assert_eq!(steps(10), steps(10_000));
}

#[test]
fn a_truth_value_may_be_stored_as_one_or_zero() {
    assert_eq!(
        standings("2 | =A1=2 -> 1 | =A1=3 -> 0 | =A1=3 -> 1", "B1 C1 D1"),
        ["TRUE Verified", "FALSE Verified", "FALSE Differs"]
    );
}
