//! How far each value can be trusted.

use xldiff_calc::Model;
use xldiff_graph::Graph;
use xldiff_snapshot::{Kind, LinkedBook, LinkedName};
use xldiff_testkit::{Book, object, sheet};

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

#[test]
fn a_stale_result_beside_the_way_of_a_what_if_makes_it_uncertain() {
    let model = sheet("100 | =A1*2 -> 150 | =B1+0 -> 150 | 2 | =C1*D1 -> 300 | =D1*2 -> 4");
    assert_eq!(
        what_if(&model, "D1", "3", "E1 F1"),
        ["450 Uncertain from B1", "6 Calculated"]
    );
}

#[test]
fn a_pivot_whose_source_is_fed_makes_a_what_if_uncertain() {
    let model = Book::new()
        .sheet("S", "1 | =A1*2 -> 2 | 2 | =C1*10 -> 20 | 5")
        .on_sheet(object(Kind::Pivot, "P", "C1", &[("source", "=S!B1")]))
        .build();
    assert_eq!(what_if(&model, "A1", "3", "D1"), ["20 Uncertain from C1"]);
    assert_eq!(what_if(&model, "E1", "3", "D1"), ["20 Verified"]);
}

#[test]
fn the_language_is_learned_from_stored_results_and_is_else_uncertain() {
    let shown = r#"46023 | =TEXT(A1,"TT.MM.JJJJ") -> '01.01.2026 | =A1/2&" kg" -> 23011,5 kg | =TEXT(A1,"MMMM") -> Januar"#;
    assert_eq!(
        what_if(&sheet(shown), "A1", "46083", "B1 C1 D1"),
        [
            "02.03.2026 Calculated",
            "23041,5 kg Calculated",
            "März Calculated"
        ]
    );
    let unused = r#"0 | =IF(A1=1,TEXT(46023,"DD/MM/AAAA"),"-") -> -"#;
    assert_eq!(
        what_if(&sheet(unused), "A1", "1", "B1"),
        ["01/01/2026 Uncertain"]
    );
    assert_eq!(
        standings(r#"="01/02/2026"+0 | ="1/31/2026"+0"#, "A1 B1"),
        ["46024 Uncertain", "46053 Calculated"]
    );
}

#[test]
fn a_link_reads_the_values_that_the_file_keeps() {
    let kept = LinkedBook {
        name: "Rates.xlsx".to_owned(),
        sheets: sheet("EUR | 1.25").sheets,
        names: vec![LinkedName {
            name: "Euro".to_owned(),
            scope: None,
            refers_to: "S!$B$1".to_owned(),
        }],
    };
    let grid = r#"2 | =A1*VLOOKUP("EUR",[Rates.xlsx]S!A:B,2,0) -> 2.5 | =A1*Rates.xlsx!Euro | =A1+[Rates.xlsx]S!Z9 | =A1+[Rates.xlsx]T!A1 -> 7"#;
    let model = Book::new()
        .sheet("S", grid)
        .with(|it| it.linked.push(kept))
        .build();
    assert_eq!(
        what_if(&model, "A1", "4", "B1 C1 D1 E1"),
        [
            "5 Calculated",
            "5 Calculated",
            "4 Uncertain",
            "7 NotCalculated"
        ]
    );
}

#[test]
fn a_cycle_counts_only_if_it_is_followed() {
    let count = |grid| xldiff_calc::cycles(&Graph::new(&sheet(grid))).len();
    assert_eq!(count("0 | =IF(A1=1,C1,5) | =B1*2"), 0);
    assert_eq!(count("1 | =IF(A1=1,C1,5) | =B1*2"), 1);
    assert_eq!(count("4 | =INDEX(A1:A2,1)\n=B1"), 0);
    assert_eq!(
        count(
            r#"x | 4 | =SUMIF(A1:A2,"x",B1:B2)
        y | =1/C1"#
        ),
        0
    );
    assert_eq!(
        count(
            r#"x | 4 | =SUMIF(A1:A2,"y",B1:B2)
        y | =1/C1"#
        ),
        1
    );
}

#[test]
fn results_that_a_script_left_out_are_filled_in_where_they_are_sure() {
    let saved = sheet("0 | =1/A1 | =(A1/2 | =Nosuch!A1 | =SUMM(A1) | =NOW() | =MyRate(1)");
    let filled = xldiff_calc::with_missing_results(&saved, Some(&sheet("=MyRate(2) -> 5")));
    let results = filled.sheets[0]
        .cells
        .iter()
        .map(|it| it.value.content(filled.calendar));
    assert_eq!(
        Vec::from_iter(results),
        ["0", "#DIV/0!", "#NAME?", "#REF!", "#NAME?", "", ""]
    );
}
