//! Names, notes, tables and code.

use xldiff_snapshot::Kind;
use xldiff_testkit::object;

use super::*;

#[test]
fn their_name_and_note_follow_our_inserted_row() {
    let note = |cell| object(Kind::Comment, "", cell, &[("text", "Check this")]);
    let (base, inserted) = (
        grid("Tax | 0.25\nGrowth | 0.03"),
        grid("Tax | 0.25\nFee | 40\nGrowth | 0.03"),
    );
    let theirs = base.clone().name("growth", "S!$B$2").on_sheet(note("B2"));
    merges_to(
        &base,
        [&inserted, &theirs],
        &inserted
            .clone()
            .name("growth", "S!$B$3")
            .on_sheet(note("B3")),
    );
}

#[test]
fn a_new_formula_follows_a_renamed_name() {
    let book = |name: &str| grid(&format!("Tax | 0.25\nDue | =100*{name}")).name(name, "S!$B$1");
    merges_to(
        &book("rate"),
        [&book("tax"), &book("rate").set("C2", "=rate+1")],
        &book("tax").set("C2", "=tax+1"),
    );
}

#[test]
fn one_name_for_two_things_is_a_conflict() {
    let base = grid(PRICES);
    let conflict = clashes(
        &base,
        [
            &base.clone().name("total", "S!$D$6"),
            &base.clone().name("Total", "S!$B$6"),
        ],
    );
    assert_eq!(conflict.name.as_deref(), Some("Total"));
}

#[test]
fn overlapping_merged_ranges_are_a_conflict() {
    let merged = |range| grid(PRICES).on_sheet(object(Kind::MergedRange, "", range, &[]));
    clashes(&grid(PRICES), [&merged("A8:B8"), &merged("B8:C8")]);
}

#[test]
fn a_table_takes_the_records_that_each_side_added() {
    let table = |rows: &str| {
        let cells = format!("Item | Qty\nRugs | 1\nDesks | 2\n{rows}");
        grid(&cells).table("Stock", &format!("A1:B{}", cells.lines().count()))
    };
    merge([&table(""), &table("Mats | 3"), &table("Pens | 50")])
        .equals(&table("Mats | 3\nPens | 50"))
        .is_clean();
    clashes(&table(""), [&table("Mats | 3"), &table("Mats | 4")]);
}

#[test]
fn code_is_merged_by_module_and_by_line() {
    let book = |first: u32, last: u32, other: u32| {
        let code = format!("Sub A()\n  x = {first}\nEnd Sub\n\nSub B()\n  y = {last}\nEnd Sub\n");
        grid(PRICES)
            .module("Main", &code)
            .module("Tools", &format!("Const N = {other}\n"))
    };
    merges_to(
        &book(1, 1, 1),
        [&book(2, 1, 1), &book(1, 3, 4)],
        &book(2, 3, 4),
    );
    clashes(&book(1, 1, 1), [&book(2, 1, 1), &book(5, 1, 1)]);
}

#[test]
fn a_merged_range_does_not_hide_the_other_side_s_value() {
    let merged = grid(PRICES).on_sheet(object(Kind::MergedRange, "", "F2:G3", &[]));
    clashes(&grid(PRICES), [&merged, &grid(PRICES).set("G3", "500")]);
}

#[test]
fn a_typed_date_does_not_shift_with_the_other_side_s_date_system() {
    let switched = grid(PRICES).with(|it| it.calendar = xldiff_snapshot::Calendar::From1904);
    clashes(
        &grid(PRICES),
        [&switched, &grid(PRICES).set("F1", "2026-01-31")],
    );
}
