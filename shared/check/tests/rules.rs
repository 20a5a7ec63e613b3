//! Each rule on a slip that it must find, and on the same workbook without it.

use xldiff_check::{Choices, Finding, Options, check, findings_brought_in};
use xldiff_snapshot::{Kind, Snapshot};
use xldiff_testkit::{Book, object, sheet};

fn found(snapshot: &Snapshot) -> Vec<Finding> {
    check(snapshot, &Options::default()).findings
}

fn spell(finding: &Finding) -> String {
    let expected = finding.context.expected.as_deref().unwrap_or_default();
    format!(
        "{} {} {expected}",
        finding.rule.about().0,
        finding.range.unwrap()
    )
    .trim()
    .to_owned()
}

fn failing(snapshot: &Snapshot) -> Vec<String> {
    found(snapshot)
        .iter()
        .filter(|it| it.fails())
        .map(spell)
        .collect()
}

fn model() -> Book {
    let lines = "Tax rate | 0.25

Year | 2024 | 2025 | 2026 | 2027 | 2028
Sales | 100 | 110 | 120 | 130 | 140
Fees | 10 | 11 | 12 | 13 | 14
Grants | 5 | 5 | 6 | 6 | 7
Income

Tax
Net income";
    let book = Book::new().sheet("M", lines);
    book.set("B7:F7", "=SUM(B4:B6)")
        .set("B9:F9", "=B7*$B$1")
        .set("B10:F10", "=B7-B9")
}

#[test]
fn the_model_has_nothing_wrong() {
    assert_eq!(failing(&model().build()), [""; 0]);
}

#[test]
fn a_slip_is_found_with_the_formula_that_would_fit() {
    let slips = [
        ("F10", "=F7+F9", "inconsistent_formula F10 =F7-F9"),
        ("F10", "=F6-F9", "inconsistent_formula F10 =F7-F9"),
        ("D10", "=D7-D9+150", "inconsistent_formula D10 =D7-D9"),
        ("F10", "99", "hardcoded_in_formulas F10 =F7-F9"),
        ("B9:F9", "=B7*B1", "lost_anchor B9:F9 =B7*$B$1"),
        ("B10:F10", "=B7-B8", "empty_reference B10:F10 =B7-B9"),
        ("B7:F7", "=SUM(B4:B5)", "short_total B7:F7 =SUM(B4:B6)"),
        ("B7:F7", "=SUM(B4:B6)+B4", "counted_twice B7:F7"),
        ("B7:F7", "=SUM(B3:B6)", "header_in_total B7:F7 =SUM(B4:B6)"),
        ("B10:F10", "=SUM(B4:B7)", "counted_twice B10:F10"),
        ("H1", "=SUMIF(B4:B6,5,C5:C7)", "unequal_ranges H1"),
        ("H1", "=VLOOKUP(A3,A3:B6,2)", "unsorted_lookup H1"),
    ];
    for (cells, content, finding) in slips {
        assert_eq!(
            failing(&model().set(cells, content).build()),
            [finding],
            "{content}"
        );
    }
}

#[test]
fn another_way_to_write_the_same_is_no_slip() {
    for (cell, content) in [
        ("D7", "=D4+D5+D6"),
        ("D9", "=$B$1*D7"),
        ("D10", "=+D7 - $D9"),
    ] {
        assert_eq!(
            failing(&model().set(cell, content).build()),
            [""; 0],
            "{content}"
        );
    }
}

#[test]
fn a_month_differs_from_the_other_months() {
    let month = |last: &str| {
        format!("a | 1\nb | =B1*2\nc | =B2+1\nd | =B3/B1\ne | =B4*B2\nf | =B5+B1\ng | {last}")
    };
    let book = ["Jan", "Feb", "Apr"]
        .iter()
        .fold(Book::new(), |book, name| book.sheet(name, &month("=B6-B2")));
    assert_eq!(
        failing(&book.sheet("Mar", &month("=B6+B2")).build()),
        ["unlike_other_blocks B7 =B6-B2"]
    );
}

#[test]
fn a_row_reads_the_year_before() {
    let years = "Year | 2024 | 2025 | 2026 | 2027\n";
    let book = |link| {
        let sales = Book::new().sheet("Sales", &format!("{years}Revenue | 1 | 2 | 3 | 4"));
        sales
            .sheet("M", &format!("{years}Revenue"))
            .set("C2:E2", link)
            .build()
    };
    assert_eq!(
        failing(&book("=Sales!B2")),
        ["wrong_period C2:E2 =Sales!C2"]
    );
    assert_eq!(failing(&book("=Sales!C2")), [""; 0]);
}

#[test]
fn a_lookup_is_judged_by_its_list() {
    let list = |last: &str, range: &str| {
        failing(&sheet(&format!(
            "saw | 1\nawl | 2\n7 | 3\nvice | 4\n{last} | 5 | | =VLOOKUP(A2,{range},2,FALSE)"
        )))
    };
    assert_eq!(list("file", "A1:B5"), [""; 0]);
    assert_eq!(
        list("file", "A1:B4"),
        ["short_range D5 =VLOOKUP(A2,A1:B5,2,FALSE)"]
    );
    assert_eq!(list("'7", "A1:B5"), ["repeated_key D5"]);
}

#[test]
fn totals_side_by_side_cover_the_same_rows() {
    let book =
        sheet("Cost | New | Old\na | 1\nb | 2 | 3\nc | 4 | 5\nTotal | =SUM(B2:B4) | =SUM(C3:C4)");
    assert_eq!(failing(&book), ["uneven_totals C5 =SUM(C2:C4)"]);
}

#[test]
fn the_corner_of_a_table_may_add_up_either_way() {
    let table = Book::new().sheet("S", "1 | 2 | 3 | 6 | 1 | 1 | 1\n4 | 5 | 6 | 15 | 1 | 1 | 1");
    let table = table.set("A3:G3", "=SUM(A1:A2)").set("D3", "=SUM(A3:C3)");
    assert_eq!(failing(&table.build()), [""; 0]);
}

#[test]
fn a_typed_total_must_be_the_sum() {
    let total = |typed| {
        failing(&sheet(&format!(
            "a | 10 | 10\nb | 20 | 20\nTotal | =SUM(B1:B2) | {typed}"
        )))
    };
    assert_eq!(
        (total(33), total(30)),
        (vec!["typed_total C3 =SUM(C1:C2)".to_owned()], vec![])
    );
}

#[test]
fn a_calculation_finds_stale_results_and_hidden_errors() {
    let book = sheet("2 | 12 kg | =IFERROR(A1*B1,0) -> 0\n=A1*3 -> 5\n=IFERROR(A1/0,0) -> 0");
    assert_eq!(failing(&book), ["hidden_error C1", "stale_result A2"]);
}

#[test]
fn the_finding_that_moves_an_output_most_is_first() {
    let book = sheet(
        "a | 1\nb | 1\nc | 1\nSmall | =SUM(B1:B2) -> 2\n\nd | 1\ne | 1\nf | 50\nLarge | =SUM(B6:B7) -> 2\n\nShare price | =B4+B9 -> 4",
    );
    let effects = found(&book)
        .into_iter()
        .map(|it| (it.context.label.unwrap(), it.context.effects[0].new));
    assert_eq!(
        Vec::from_iter(effects),
        [("Large".to_owned(), 54.0), ("Small".to_owned(), 5.0)]
    );
}

#[test]
fn an_effect_that_rests_on_a_stale_result_is_left_out() {
    let effects = |stored_rate: &str| {
        let book = sheet(&format!(
            "a | 1\nb | 1\nc | 1\nTotal | =SUM(B1:B2) -> 2\n\nBase | 5\nRate | =B6*2 -> {stored_rate}\n\nShare price | =B4*B7 -> 20"
        ));
        let mut findings = found(&book).into_iter();
        let total = findings.find(|it| it.context.label.as_deref() == Some("Total"));
        Vec::from_iter(
            total
                .unwrap()
                .context
                .effects
                .iter()
                .map(|it| (it.cell.to_string(), it.new)),
        )
    };
    assert!(effects("10").contains(&("B9".to_owned(), 30.0)));
    assert!(effects("7").iter().all(|(cell, _)| cell != "B9"));
}

#[test]
fn an_accepted_finding_lasts_through_an_insert_and_lapses_with_its_formula() {
    let book = |top: &str, total: &str| {
        sheet(&format!("{top}a | 1\nb | 2\nc | 3\nd | 4\nTotal | {total}"))
    };
    let id = found(&book("", "=SUM(B1:B3)"))[0]
        .context
        .id
        .clone()
        .unwrap();
    let choices: Choices =
        serde_json::from_value(serde_json::json!({"accept": {id: "d is a memo"}})).unwrap();
    let options = Options {
        choices,
        ..Options::default()
    };
    let moved = check(&book("Costs\n", "=SUM(B2:B4)"), &options);
    assert_eq!((moved.passed, moved.accepted), (true, 1));
    assert!(!check(&book("", "=SUM(B1:B2)"), &options).passed);
}

#[test]
fn a_rule_that_is_made_a_note_fails_nothing() {
    let choices = serde_json::from_str(r#"{"rules": {"lost_anchor": "note"}}"#).unwrap();
    let checked = check(
        &model().set("B9:F9", "=B7*B1").build(),
        &Options {
            choices,
            ..Options::default()
        },
    );
    assert_eq!((checked.passed, checked.findings.len()), (true, 1));
}

#[test]
fn a_comparison_has_only_the_findings_that_its_edits_brought_in() {
    let flawed = || model().set("B7:F7", "=SUM(B4:B5)");
    let (old, new) = (flawed().build(), flawed().set("B9:F9", "=B7*B1").build());
    let diff = xldiff_diff::compare(&old, &new, &Default::default());
    let findings = findings_brought_in([&old, &new], &diff, &Choices::default());
    assert_eq!(
        Vec::from_iter(findings.iter().map(spell)),
        ["lost_anchor B9:F9 =B7*$B$1"]
    );
}

#[test]
fn assumptions_and_units_are_judged_by_their_formats() {
    let between = [
        ("type", "decimal"),
        ("operator", "between"),
        ("formula", "=0"),
        ("second formula", "=1"),
    ];
    let lines = "Year | 2024 | 2025 | 2026 | 2027 | 2028
Growth | 0.03 | 0.03 | 4 | 0.04 | 0.03
Sales | 100 | 110 | 120 | 130 | 140
Tax
Grown

Discount | 0.1
Both | =B7*Inputs!B3*Inputs!B1";
    let book = Book::new()
        .sheet(
            "Inputs",
            "Tax rate | 0.21\nInflation | 0.02\nDiscount | 0.08",
        )
        .format("B1:B3", |it| it.number = "0%".into())
        .sheet("M", lines)
        .format("B2:F2", |it| it.number = "0%".into())
        .format("B3:F3", |it| it.number = "$#,##0".into())
        .set("B4:F4", "=B3*0.21")
        .set("B5:F5", "=B3+B2")
        .on_sheet(object(Kind::Validation, "", "B2:F2", &between));
    let expected = [
        "invalid_value D2",
        "out_of_scale D2",
        "typed_rate B4:F4 =B3*Inputs!$B$1",
        "mixed_units B5:F5",
        "unused_input B2",
        "repeated_input B7",
    ];
    assert_eq!(
        Vec::from_iter(found(&book.build()).iter().map(spell)),
        expected
    );
}
