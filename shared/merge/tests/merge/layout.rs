//! Rows, columns and sheets.

use super::*;

const WITH_CODES: &str = "
    Item   | Code | Qty | Price | Amount
    Chairs | c1   | 4   | 25    | =C2*D2
    Stools | s7   | 6   | 12    | =C3*D3
    Desks  | d2   | 2   | 140   | =C4*D4
    Lamps  | l3   | 9   | 18    | =C5*D5
    Rugs   | r4   | 1   | 75    | =C6*D6
    Total  |      |     |       | =SUM(E2:E6)";
const WITHOUT_LAMPS: &str = "
    Item   | Qty | Price | Amount
    Chairs | 4   | 25    | =B2*C2
    Desks  | 2   | 140   | =B3*C3
    Rugs   | 1   | 75    | =B4*C4
    Total  |     |       | =SUM(D2:D4)";
const LIST: &str = "Item | Qty | Price\nRugs | 1 | 75\nDesks | 2 | 140\nLamps | 9 | 18\nChairs | 4 | 25\nBins | 7 | 6";

#[test]
fn a_value_and_a_new_formula_follow_the_other_side_s_inserts() {
    let typed = grid(PRICES).set("B4", "11").set("D8", "=D6/B4");
    merges_to(
        &grid(PRICES),
        [&grid(WITH_CODES), &typed],
        &grid(WITH_CODES).set("C5", "11").set("E9", "=E7/C5"),
    );
}

#[test]
fn a_deleted_row_goes_unless_the_other_side_needs_it() {
    let (base, deleted) = (grid(PRICES), grid(WITHOUT_LAMPS));
    merges_to(
        &base,
        [&deleted, &base.clone().set("C5", "80")],
        &deleted.clone().set("C4", "80"),
    );
    let changed = base.clone().set("B4", "10");
    clashes(&base, [&deleted, &changed]);
    preferring_theirs([&base, &deleted, &changed])
        .equals(&changed)
        .is_clean();
    let referring = base.clone().set("F2", "=C4");
    for sides in [[&base, &deleted, &referring], [&base, &referring, &deleted]] {
        let merged = merge(sides);
        assert!(!merged.conflicts.is_empty() && !listing(&merged.snapshot).contains("#REF!"));
    }
}

#[test]
fn rows_added_in_one_place_are_all_kept_ours_first() {
    let with = |rows: &str| grid(&format!("{LIST}\n{rows}"));
    let (ours, theirs) = (
        with("Mats | 3 | 11\nPens | 50 | 1"),
        with("Pens | 50 | 1\nSofas | 1 | 600"),
    );
    merge([&grid(LIST), &ours, &theirs])
        .equals(&with("Mats | 3 | 11\nPens | 50 | 1\nSofas | 1 | 600"))
        .is_clean();
}

#[test]
fn one_record_added_twice_with_different_values_is_a_conflict() {
    let with = |row: &str| grid(&format!("{LIST}\n{row}"));
    let conflict = clashes(
        &grid(LIST),
        [&with("Mats | 3 | 11"), &with("Mats | 3 | 12")],
    );
    assert_eq!(conflict.cell.unwrap().to_string(), "C7");
}

#[test]
fn an_edit_follows_its_record_through_a_sort() {
    let sorted = grid(
        "Item | Qty | Price\nBins | 7 | 6\nChairs | 4 | 25\nDesks | 2 | 140\nLamps | 9 | 18\nRugs | 1 | 75",
    );
    merges_to(
        &grid(LIST),
        [&sorted, &grid(LIST).set("B2", "3")],
        &sorted.clone().set("B6", "3"),
    );
}

#[test]
fn an_edit_follows_a_row_that_was_moved() {
    let moved = grid(
        "Item | Qty | Price\nDesks | 2 | 140\nLamps | 9 | 18\nChairs | 4 | 25\nRugs | 1 | 75\nBins | 7 | 6",
    );
    merges_to(
        &grid(LIST),
        [&moved, &grid(LIST).set("C2", "70")],
        &moved.clone().set("C5", "70"),
    );
}

#[test]
fn an_edit_to_one_of_several_equal_rows_is_not_guessed() {
    let rows = |count: usize| {
        grid(&format!(
            "Item | Qty\n{}End | 9",
            "Bolt | 1\n".repeat(count)
        ))
    };
    let merged = merge([&rows(4), &rows(3), &rows(4).set("B3", "2")]);
    assert!(!merged.conflicts.is_empty());
}

#[test]
fn nor_is_whether_both_deleted_the_same_of_several_equal_rows() {
    let rows = |count: usize| {
        grid(&format!(
            "Item | Qty\n{}End | 9",
            "Bolt | 1\n".repeat(count)
        ))
    };
    let saved_apart = rows(3).with(|it| it.provenance.original_sha256 = "another".into());
    clashes(&rows(4), [&rows(3), &saved_apart]);
    merges_to(&rows(4), [&rows(3), &rows(3)], &rows(3));
    let last = |count: usize| grid(&format!("Item | Qty\n{}", "Bolt | 1\n".repeat(count)));
    clashes(
        &last(4),
        [
            &last(3),
            &last(3).with(|it| it.provenance.original_sha256 = "another".into()),
        ],
    );
}

#[test]
fn a_new_sheet_s_formulas_follow_a_rename_and_inserts() {
    let renamed = Book::new().sheet("Price list", WITH_CODES);
    let added = grid(PRICES).sheet("Summary", "Sales | =S!D6");
    merges_to(
        &grid(PRICES),
        [&renamed, &added],
        &renamed.clone().sheet("Summary", "Sales | ='Price list'!E7"),
    );
}

#[test]
fn sheets_clash_over_a_removal_a_rename_and_a_new_name() {
    let base = grid(PRICES).sheet("List", LIST);
    clashes(&base, [&grid(PRICES), &base.clone().set("B2", "3")]);
    clashes(
        &base,
        [
            &grid(PRICES).sheet("Stock", LIST),
            &grid(PRICES).sheet("Goods", LIST),
        ],
    );
    clashes(
        &base,
        [
            &base.clone().sheet("Notes", "Mine"),
            &base.clone().sheet("Notes", "Yours"),
        ],
    );
}

#[test]
fn a_removed_sheet_that_a_conflict_keeps_has_the_sheets_that_it_reads() {
    let book = |note: &str| {
        grid(PRICES)
            .sheet("Rates", "VAT | 0.2")
            .sheet("Factors", "Gross | =1+Rates!B1")
            .sheet("Quote", &format!("Price | =50*Factors!B1\nNote | {note}"))
    };
    let (base, changed, emptied) = (book("Draft"), book("Sent"), grid(PRICES));
    let conflict = clashes(&base, [&changed, &emptied]);
    assert_eq!(
        conflict.theirs.unwrap(),
        "removed the sheet, and Rates, Factors, which it reads"
    );
    preferring_theirs([&base, &emptied, &changed]).equals(&changed);
    preferring_theirs([&base, &changed, &emptied]).equals(&emptied);
}

#[test]
fn their_order_of_tabs_is_taken() {
    let base = grid(PRICES).sheet("List", LIST).sheet("Notes", "Draft");
    let moved = |notes| {
        Book::new()
            .sheet("Notes", notes)
            .sheet("S", PRICES)
            .sheet("List", LIST)
    };
    merges_to(
        &base,
        [&moved("Draft"), &base.clone().set("A1", "Final")],
        &moved("Final"),
    );
}

/// `LIST`, with its first row last.
const ROTATED: &str = "Item | Qty | Price\nDesks | 2 | 140\nLamps | 9 | 18\nChairs | 4 | 25\nBins | 7 | 6\nRugs | 1 | 75";

#[test]
fn a_new_total_keeps_all_its_rows_when_the_other_side_reorders_them() {
    let total = |cells| grid(cells).set("E1", "=SUM(B2:B6)");
    merges_to(&grid(LIST), [&grid(ROTATED), &total(LIST)], &total(ROTATED));
}

#[test]
fn a_new_reference_to_some_of_the_reordered_rows_is_a_conflict() {
    let sorted = "Item | Qty | Price\nBins | 7 | 6\nChairs | 4 | 25\nDesks | 2 | 140\nLamps | 9 | 18\nRugs | 1 | 75";
    let (base, part) = (grid(LIST), grid(LIST).set("E1", "=SUM(B2:B3)"));
    for reordered in [grid(ROTATED), grid(sorted)] {
        for sides in [[&base, &reordered, &part], [&base, &part, &reordered]] {
            assert!(merge(sides).conflict().reason.contains("in a new order"));
        }
    }
}

#[test]
fn two_entries_on_one_date_are_two_records() {
    let ledger = |rows: &str| {
        grid(&format!(
            "Date | Account | Debit | Credit\n2026-01-02 | Cash | 10 |\n2026-01-03 | Fees | | 4\n{rows}"
        ))
    };
    let [debit, credit] = ["2026-01-04 | Bank | 900 |", "2026-01-04 | Bank | | 5000"];
    merge([&ledger(""), &ledger(debit), &ledger(credit)])
        .equals(&ledger(&format!("{debit}\n{credit}")))
        .is_clean();
    let [debit, credit] = [debit, credit].map(|row| ledger(&row.replace("2026-01-04", "No. 7")));
    clashes(&ledger(""), [&debit, &credit]);
}

#[test]
fn a_total_and_a_name_that_each_stretched_cover_both_new_records() {
    let book = |rows: &str| {
        let last = 6 + rows.lines().count();
        grid(&format!("{LIST}\n{rows}"))
            .sheet("Sum", &format!("=SUM(S!B2:B{last})"))
            .name("all", &format!("S!$A$2:$C${last}"))
    };
    merge([&book(""), &book("Mats | 3 | 11"), &book("Pens | 50 | 1")])
        .equals(&book("Mats | 3 | 11\nPens | 50 | 1"))
        .is_clean();
}
