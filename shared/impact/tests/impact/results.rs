//! What a comparison says of the stored results.

use xldiff_diff::{Diff, Doubt, Flag, Options, ResultList};
use xldiff_testkit::sheet;

fn compare(old: &str, new: &str) -> Diff {
    xldiff_impact::compare(&sheet(old), &sheet(new), &Options::default())
}

fn cells(list: &ResultList) -> Vec<String> {
    list.cells
        .iter()
        .map(|it| it.output.cell.to_string())
        .collect()
}

fn flagged(diff: &Diff, flag: Flag) -> Vec<String> {
    let changes = diff
        .changes
        .iter()
        .filter(|change| change.flags.contains(&flag));
    changes
        .map(|change| change.place().unwrap().to_string())
        .collect()
}

#[test]
fn a_new_error_is_put_down_to_the_edit_that_feeds_where_it_begins() {
    let old = sheet("Total | =B4+B5 -> 3.5\nCost | 10\nUnits | 4\nEach | =B2/B3 -> 2.5\nFee | 1");
    let new =
        sheet("Total | =B4+B5 -> #DIV/0!\nCost | 10\nUnits | 0\nEach | =B2/B3 -> #DIV/0!\nFee | 2");
    for impact in [true, false] {
        let diff = xldiff_impact::compare(
            &old,
            &new,
            &Options {
                impact,
                ..Options::default()
            },
        );
        assert_eq!(cells(&diff.results.new_errors), ["B4", "B1"]);
        assert_eq!(flagged(&diff, Flag::NewError), ["B3"]);
        assert_eq!(diff.summary.edits_by_flag[&Flag::NewError], 1);
    }
}

#[test]
fn a_deleted_reference_is_put_down_to_the_deletion_alone() {
    let diff = compare(
        "Price | 10\nUnits | 4\nFee | 1\nTax | 3\nTotal | =B1*B2 -> 40",
        "Price | 12\nFee | 1\nTax | 3\nTotal | =B1*#REF! -> #REF!",
    );
    assert_eq!(flagged(&diff, Flag::NewError), ["2:2"]);
}

#[test]
fn a_test_that_is_stored_as_a_number_fails_from_one_to_zero() {
    let book = |amount, result| format!("Assets | {amount}\nBalance check | =B1=100 -> {result}");
    let (passing, failing) = (book(100, 1), book(90, 0));
    let diff = compare(&passing, &failing);
    assert_eq!(cells(&diff.results.failed_checks), ["B2"]);
    assert!(diff.results.outputs.is_empty());
    assert_eq!(compare(&failing, &passing).results.failed_checks.count, 0);
}

#[test]
fn a_check_of_one_and_zero_passes_with_what_it_gives_when_its_amounts_agree() {
    for (formula, good, bad) in [
        ("IF(B1=B2,1,0)", 1, 0),
        ("IF(B1<>B2,0,1)", 1, 0),
        ("IF(ROUND(B1-B2,2)=0,1,0)", 1, 0),
        ("IF(ABS(B1-B2)<0.01,1,0)", 1, 0),
        ("IF(ABS(B1-B2)>0.01,0,1)", 1, 0),
        ("IF(B1=B2,0,1)", 0, 1),
        ("IF(ABS(B1-B2)>0.01,1,0)", 0, 1),
        ("IF(B1-B2<0,1,0)", 0, 1),
        ("IF(B1=90,1,0)", 0, 1),
        ("IF(B1=-90,1,0)", 0, 1),
        ("IF(B1=90%,1,0)", 0, 1),
    ] {
        let book = |amount, result| {
            format!("Assets | {amount}\nFunding | 100\nBalance check | ={formula} -> {result}")
        };
        let (passing, failing) = (book(100, good), book(90, bad));
        assert_eq!(
            cells(&compare(&passing, &failing).results.failed_checks),
            ["B3"],
            "{formula}"
        );
        assert_eq!(
            compare(&failing, &passing).results.failed_checks.count,
            0,
            "{formula}"
        );
    }
}

#[test]
fn a_check_is_known_by_its_label_or_its_own_words() {
    let fails = |label: &str, before: &str, after: &str| {
        let book = |amount, result| format!("Assets | {amount}\n{label} | =F(B1) -> {result}");
        flagged(
            &compare(&book(100, before), &book(90, after)),
            Flag::CheckFailed,
        ) == ["B1"]
    };
    assert!(fails("Balance check", "TRUE", "FALSE"));
    assert!(fails("Balance check", "0", "-10"));
    assert!(fails("Status", "OK", "Error"));
    assert!(fails("Any errors", "FALSE", "TRUE"));
    assert!(!fails("Balance check", "FALSE", "TRUE"));
    assert!(!fails("Is large", "TRUE", "FALSE"));
    assert!(!fails("Closing balance", "0", "-10"));
}

#[test]
fn a_refreshed_link_is_named_beside_an_edit_that_it_has_nothing_to_do_with() {
    let diff = compare(
        "Gross | =B2*2 -> 133\nRate | =[Rates.xlsx]EUR!A1 -> 66.5\nUnits | 1\nDouble | =B3*2 -> 2",
        "Gross | =B2*2 -> 154\nRate | =[Rates.xlsx]EUR!A1 -> 77\nUnits | 2\nDouble | =B3*2 -> 4",
    );
    let unexplained = &diff.results.unexplained;
    assert_eq!(cells(unexplained), ["B2", "B1"]);
    assert_eq!(
        unexplained.cells[0].reason.as_deref(),
        Some("it reads another workbook, Rates.xlsx")
    );
}

#[test]
fn the_clock_and_a_deleted_row_explain_their_results() {
    let clock = compare(
        "=TODAY() -> 46000 | =A1+1 -> 46001",
        "=TODAY() -> 46005 | =A1+1 -> 46006",
    );
    assert_eq!(
        (clock.results.unexplained.count, clock.results.volatile),
        (0, 2)
    );
    let deleted = compare(
        "a | 1\nb | 2\nc | 3\nSum | =SUM(B1:B3) -> 6",
        "a | 1\nb | 2\nSum | =SUM(B1:B2) -> 3",
    );
    assert_eq!(deleted.results.unexplained.count, 0);
}

#[test]
fn results_that_cannot_be_fresh_are_doubted() {
    let doubt = |new| compare("4 | =A1*2 -> 8", new).results.doubt;
    assert_eq!(doubt("5 | =A1*2 -> 10"), None);
    assert_eq!(doubt("5 | =A1*2 -> 8"), Some(Doubt::Unmoved));
    assert_eq!(doubt("5 | =A1*2"), Some(Doubt::Missing));
}
