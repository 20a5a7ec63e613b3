//! A formula that is filled down a long list shares indexes and stretches with its neighbours.

use xldiff_calc::{Model, Scalar};
use xldiff_graph::Graph;
use xldiff_snapshot::Snapshot;
use xldiff_testkit::Book;

use crate::support::{change, place, standing};

/// The columns are a unique key, an account, an amount and a date. `@` stands for the last row.
const FORMULAS: &str = r#"
    SUBTOTAL(3,A$1:A1)+SUBTOTAL(9,C$1:C1)
    COUNTIF(B$1:B1,B1)+SUMIF(B$1:B1,B1,C$1:C1)
    MAX(C$1:C1)+SUM(C1:C$@)+MIN(C1:C$@)
    XLOOKUP(B1,B:B,C:C,0,0,-1)+XMATCH(B1,B$1:B1,0,-1)
    XLOOKUP(C1+0.001,C$1:C$@,D$1:D$@,0,-1)+XMATCH(C1-0.001,C$1:C$@,1,-1)
    RANK(C1,C$1:C$@)+LARGE(C:C,ROW())+COUNTIF(C:C,">"&C1)
    COUNTIF(A:A,"*"&MID(A1,2,5)&"*")+MATCH(B1&"*",B:B,0)
    SUMPRODUCT((B$1:B$@=B1)*C$1:C$@)+SUMPRODUCT(--(A$1:A$@=A1),C$1:C$@,D$1:D$@)
    SUMPRODUCT((C$1:C$@<C1)*(MONTH(D$1:D$@)=MONTH(D1)))+SUMPRODUCT((B$1:B1=B1)*1)
    SUMIFS(C:C,D:D,">="&D1-30,D:D,"<="&D1)+COUNTIFS(B:B,B1,C:C,"<="&C1)
"#;

fn list(rows: usize, formula: &str) -> Snapshot {
    let mut random = fastrand::Rng::with_seed(3);
    let row = |row: usize| {
        let (account, amount) = (random.u32(..20), random.u32(..100_000));
        format!(
            "K{} | A{account} | {amount}E-2 | {}\n",
            1_000_000 + row * 7919 % 1_000_003,
            45_000 + row * 365 / rows
        )
    };
    let book = Book::new().sheet("S", &String::from_iter((0..rows).map(row)));
    book.set(
        &format!("E1:E{rows}"),
        &format!("={}", formula.replace('@', &rows.to_string())),
    )
    .build()
}

/// Gives the column's values, and the steps that they took.
fn calculated(snapshot: &Snapshot, rows: usize) -> (Vec<f64>, u64) {
    let graph = Graph::new(snapshot);
    let model = Model::new(&graph);
    let (before, scenario) = (model.budget(), model.recalculation());
    let value = |row| {
        scenario
            .outcome(place(snapshot, &format!("E{row}")))
            .value
            .as_ref()
            .and_then(Scalar::number)
            .unwrap()
    };
    ((1..=rows).map(value).collect(), before - model.budget())
}

#[test]
fn the_work_grows_with_the_rows_and_each_row_gets_what_it_would_get_alone() {
    const ROWS: usize = 6000;
    for formula in FORMULAS.trim().lines().map(str::trim) {
        let snapshot = list(ROWS, formula);
        let (values, steps) = calculated(&snapshot, ROWS);
        let (_, fewer_steps) = calculated(&list(ROWS / 4, formula), ROWS / 4);
        assert!(
            steps < 8 * fewer_steps,
            "{formula}: {fewer_steps} steps became {steps}"
        );

        let (graph, cells) = (Graph::new(&snapshot), &snapshot.sheets[0].cells);
        for row in (ROWS / 2..=ROWS).step_by(599) {
            let (cell, model) = (format!("E{row}"), Model::new(&graph));
            let (_, at) = place(&snapshot, &cell);
            // With `+0`, a `SUMPRODUCT` is no longer seen as a sum under conditions.
            let plain = cells
                .formula(cells.get(at).unwrap().formula.unwrap())
                .text(at)
                .replace("SUMPRODUCT(", "SUMPRODUCT(0+");
            let alone = model
                .trusting(&[change(&snapshot, &cell, &plain)])
                .outcome((0, at));
            let alone = alone.value.unwrap().number().unwrap();
            assert!(
                (alone - values[row - 1]).abs() <= 1e-12 * alone.abs(),
                "{plain}: {alone} or {}",
                values[row - 1]
            );
        }
    }
}

#[test]
fn a_sliding_window_has_the_values_and_the_statuses_of_its_own_cells() {
    const ROWS: usize = 400;
    const WINDOW: usize = 70;
    // B200 stores a stale result, which only the windows over it may doubt.
    let row = |row: usize| {
        let stored = if row == 200 { 0 } else { 2 * row };
        let sum: usize = (row..(row + WINDOW).min(ROWS + 1))
            .filter(|&it| it != 200)
            .map(|it| 2 * it * it)
            .sum();
        let last = row + WINDOW - 1;
        format!(
            "{row} | =A{row}*2 -> {stored} | =SUMPRODUCT(A{row}:A{last},B{row}:B{last}) -> {sum}\n"
        )
    };
    let snapshot = Book::new()
        .sheet("S", &String::from_iter((1..=ROWS).map(row)))
        .build();
    let graph = Graph::new(&snapshot);
    let outcome = |scenario: &xldiff_calc::Scenario<'_>, row: usize| {
        standing(&scenario.outcome(place(&snapshot, &format!("C{row}"))))
    };
    let changes = [change(&snapshot, "A300", "0.5")];
    for rows in [Vec::from_iter(1..=ROWS), Vec::from_iter((1..=ROWS).rev())] {
        let model = Model::new(&graph);
        let (afresh, changed) = (model.recalculation(), model.what_if(&changes));
        for row in rows {
            let alone = Model::new(&graph);
            assert_eq!(outcome(&afresh, row), outcome(&alone.recalculation(), row));
            assert_eq!(
                outcome(&changed, row),
                outcome(&alone.what_if(&changes), row)
            );
        }
        assert!(
            outcome(&afresh, 150).ends_with("from B200")
                && outcome(&afresh, 201).ends_with("Verified")
        );
    }
}
