//! The rules that need no settings, on what they must find and what they must pass over.

use xldiff_check::{Options, check};
use xldiff_snapshot::Snapshot;
use xldiff_testkit::{Book, sheet};

fn findings(snapshot: &Snapshot, baseline: Option<&Snapshot>) -> Vec<String> {
    let findings = check(
        snapshot,
        &Options {
            baseline,
            ..Options::default()
        },
    )
    .findings
    .into_iter();
    findings
        .map(|it| format!("{} {}", it.rule.about().0, it.range.unwrap()))
        .collect()
}

#[test]
fn an_average_of_past_years_may_leave_the_forecasts_out() {
    let along = |total| {
        findings(
            &sheet(&format!("Margin | 1 | 2 | 3 | 4 | 5 | ={total}(B1:D1)")),
            None,
        )
    };
    assert!(along("AVERAGE").is_empty());
    assert_eq!(along("SUM"), ["short_total G1"]);
    let down = |labels: [&str; 4]| {
        let rows = labels.map(|label| format!("{label} | 1\n")).concat();
        findings(&sheet(&(rows + "Mean | =AVERAGE(B1:B3)")), None)
    };
    assert!(down(["2022", "2023", "2024", "2025"]).is_empty());
    assert_eq!(down(["a", "b", "c", "d"]), ["short_total B5"]);
}

#[test]
fn a_sum_of_typed_numbers_is_found_and_a_conversion_is_not() {
    let inputs = "=245009+40000 | =1000*60 | =1+5% | =5%\n=SUM(A1:D1) | =2+3";
    assert_eq!(findings(&sheet(inputs), None), ["typed_adjustment A1"]);
}

#[test]
fn a_function_s_name_is_not_taken_for_another_s() {
    let book =
        sheet("=SUMX2MY2(B1:B2,C1:C2) -> 0 | '12\n=IFNA(1/0,ARENA()) -> #N/A\n=NA() -> #N/A");
    let mut found = findings(&book, None);
    found.retain(|it| !it.starts_with("stale_result"));
    assert_eq!(found, ["error_value A2"]);
}

#[test]
fn new_and_known_findings_add_up_to_all() {
    let broken = |ranges: &[&str]| {
        let book = Book::new().sheet("S", "Costs");
        ranges
            .iter()
            .fold(book, |book, range| book.set(range, "=#REF!"))
            .build()
    };
    let (old, new) = (broken(&["B1:B5", "D1:D5"]), broken(&["B1:B5", "D1:E5"]));
    assert_eq!(findings(&new, None).len(), 2);
    assert_eq!(findings(&new, Some(&old)), ["broken_reference E1:E5"]);
    assert_eq!(
        check(
            &new,
            &Options {
                baseline: Some(&old),
                ..Options::default()
            }
        )
        .in_baseline,
        1
    );
}
