//! Formulas that would take too long, too much memory or too much stack, or reach outside.

use xldiff_calc::{Model, Status};
use xldiff_graph::Graph;
use xldiff_snapshot::FillKind;
use xldiff_testkit::Book;

use crate::support::{place, recalculated, standing, value};

fn is_refused(formula: &str) -> bool {
    let model = Book::new()
        .sheet("S", "1 | | =A1+1")
        .set("B1", formula)
        .array(FillKind::Spill, "B1")
        .name("forever", "LAMBDA(n,forever(n+1))")
        .name("itself", "itself+1")
        .build();
    let outcomes = recalculated(&model, "B1 C1");
    assert_eq!(value(&outcomes[1]), "2");
    outcomes[0].status == Status::NotCalculated && outcomes[0].reason.is_some()
}

#[test]
fn a_bomb_is_not_calculated_and_harms_no_other_formula() {
    for formula in [
        "=SEQUENCE(1E9)",
        "=SEQUENCE(\"1E5\",\"1E5\")",
        "=forever(1)",
        "=itself",
        "=MAKEARRAY(1E6,1E4,LAMBDA(r,c,1))",
        "=SUM(ROW(D:D)*COLUMN(2:2))",
        "=MUNIT(1E5)",
        "=EXPAND(1,1E6,1E4)",
        "=T.INV.2T(0.5,2E9)",
        "=MULTINOMIAL(2,2,2E9)",
        "=WORKDAY(1,1E12)",
        &format!("={}1{}", "(".repeat(5000), ")".repeat(5000)),
    ] {
        assert!(is_refused(formula), "{formula}");
    }
}

#[test]
fn nothing_outside_the_workbook_is_reached() {
    for formula in [
        "=WEBSERVICE(\"http://localhost/\")",
        "=INFO(\"directory\")",
        "=CELL(\"filename\",A1)",
        "=TODAY()",
        "=RAND()",
        "=[Other.xlsx]S!A1",
    ] {
        assert!(is_refused(formula), "{formula}");
    }
}

#[test]
fn a_long_chain_takes_no_stack() {
    let model = Book::new()
        .sheet("S", "")
        .set("A1:A100000", "=A2+1")
        .build();
    assert_eq!(
        standing(&recalculated(&model, "A1")[0]),
        "100000 Calculated"
    );
}

#[test]
fn filled_totals_and_lookups_take_work_in_step_with_their_rows() {
    let steps = |rows: usize| {
        let formula = "=SUM(A$1:A1)/SUM(A:A)+MAX(A:A)+MATCH(A1,A:A,0)+SUMIFS(A:A,A:A,A1)";
        let model = Book::new()
            .sheet("S", "")
            .set(&format!("A1:A{rows}"), "=ROW()")
            .set(&format!("B1:B{rows}"), formula)
            .set("C1", "=COUNT(B:B)")
            .build();
        let graph = Graph::new(&model);
        let prepared = Model::new(&graph);
        let before = prepared.budget();
        assert_eq!(
            value(&prepared.recalculation().outcome(place(&model, "C1"))),
            rows.to_string()
        );
        before - prepared.budget()
    };
    assert!(steps(4000) < 5 * steps(1000));
}

#[test]
fn a_spent_budget_leaves_the_stored_results() {
    let model = Book::new().sheet("S", "1 | =A1+1 -> 2").build();
    let graph = Graph::new(&model);
    let prepared = Model::new(&graph);
    prepared.set_budget(0);
    assert_eq!(
        standing(&prepared.recalculation().outcome(place(&model, "B1"))),
        "2 NotCalculated"
    );
}
