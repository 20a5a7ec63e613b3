//! What formulas read, what that reaches, and where it runs in a circle.

use xldiff_formula::Range;
use xldiff_graph::{Graph, Place, Reach};
use xldiff_snapshot::Snapshot;
use xldiff_testkit::{Book, sheet};

/// What a formula in `S!H2` reads, and then what it cannot resolve.
fn reads(formula: &str) -> String {
    let snapshot = Book::new()
        .sheet("Data", "Item | Qty\n a | 1\n b | 2")
        .table("Stock", "A1:B3")
        .sheet("S", "")
        .set("H2", formula)
        .name("rate", "S!$F$9")
        .name("start", "S!$A$1")
        .name("filled", "OFFSET(S!$A$1,0,0,COUNTA(S!$C:$C))")
        .name("itself", "itself+S!$B$7")
        .build();
    let graph = Graph::new(&snapshot);
    let (run, links) = (&graph.runs[0], graph.links(&graph.runs[0]));
    let cells = links.cells.iter().map(|link| {
        let range = link.area.placed_at(run.range.first).range();
        format!("{}!{range}", snapshot.sheets[link.sheet].name)
    });
    let words = links.books.iter().chain(&links.unresolved).cloned();
    Vec::from_iter(cells.chain(words)).join(", ")
}

#[test]
fn a_formula_reads_what_its_functions_read() {
    let formulas = [
        "=SUM(TOROW(A1:B3))",
        "=ROW(A1)+ROWS((rate))+ROWS(filled)",
        "=BYROW(A1:B3,MAX)",
        "=CELL(\"filename\",A1)&CELL(\"contents\",A2)",
        "=LET(rate,B2,rate*2)+RATE(1,2,3)",
        "=LET(x,1,x+typo)",
        "=SUM(start:rate,S!A1:S!B2)",
        "=SUM(Stock[Qty],Stock[@Item],Stock[Price])",
        "=SUM(Data:S!A1,B:.B)+[Plan.xlsx]Q1!A1+MyMacro(itself)",
        "=SUM(A1",
    ];
    let lines = formulas.map(|formula| format!("{formula}\n    {}", reads(formula)));
    insta::assert_snapshot!(lines.join("\n"));
}

fn spelled(places: impl IntoIterator<Item = Place>) -> String {
    Vec::from_iter(places.into_iter().map(|(_, at)| at.to_string())).join(" ")
}

fn reached(snapshot: &Snapshot, from: &str) -> String {
    let graph = Graph::new(snapshot);
    let mut reach = Reach::new(&graph, usize::MAX);
    reach.feed(0, from.parse::<Range>().unwrap(), 1);
    reach.spread();
    spelled(reach.cells())
}

#[test]
fn an_input_reaches_only_the_part_of_a_run_that_it_feeds() {
    let snapshot = Book::new()
        .sheet("S", "")
        .set("A1:A5", "1")
        .set("B1:B5", "=SUM(A$1:A1)")
        .set("C1:C5", "=B1*2")
        .build();
    assert_eq!(Graph::new(&snapshot).runs.len(), 2);
    assert_eq!(reached(&snapshot, "A4"), "B4 B5 C4 C5");
}

#[test]
fn a_cycle_is_found_and_a_running_total_is_none() {
    let snapshot = sheet("=B1 | =SUM(C1:C3) | 1\n=A1 | =ROW(B2) | =A1+1\n=A2");
    let cycles = Graph::new(&snapshot).cycles();
    assert_eq!(
        Vec::from_iter(cycles.into_iter().map(spelled)),
        ["A1 B1 C2"]
    );
}

#[test]
fn a_sum_across_sheets_is_one_span_that_reads_only_those_sheets() {
    let snapshot = Book::new()
        .sheet("Total", "=SUM(Jan:Mar!B2:C2)")
        .sheet("Jan", "=1 | | | =2\n=3 | 5 | | =4")
        .sheet("Feb", "")
        .sheet("Mar", "=1\n | | =Total!A1")
        .sheet("Apr", "\n | =Total!A1")
        .build();
    let graph = Graph::new(&snapshot);
    assert_eq!(graph.links(&graph.runs[0]).cells.spans.len(), 1);
    let cell: Range = "B2".parse().unwrap();
    let readers = (0..5).map(|sheet| graph.dependents(sheet, cell).count());
    assert_eq!(Vec::from_iter(readers), [0, 1, 1, 1, 0]);
    let cycles = graph.cycles().into_iter();
    assert_eq!(Vec::from_iter(cycles.map(spelled)), ["A1 C2"]);
}
