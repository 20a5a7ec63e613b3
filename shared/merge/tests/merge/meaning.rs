//! Merges that are clean cell by cell, and must also be right.

use xldiff_snapshot::Kind;
use xldiff_testkit::object;

use super::*;

const LIST: &str = "
    Item   | Qty | Price
    Chairs | 4   | 25
    Desks  | 2   | 140
    Lamps  | 9   | 18
    Rugs   | 1   | 75";

fn list(more: &str) -> Book {
    grid(&format!("{LIST}\n{more}"))
}

/// The reason of the one conflict that there is, whichever side is ours.
#[track_caller]
fn reason(base: &Book, [one, other]: [&Book; 2]) -> String {
    merge([base, other, one]).conflict();
    merge([base, one, other]).conflict().reason.clone()
}

#[test]
fn a_running_balance_runs_on_through_both_sides_rows() {
    let ledger = |more: &str| {
        let last = 5 + more.lines().count();
        list(more)
            .set("D2", "=C2")
            .set(&format!("D3:D{last}"), "=D2+C3")
    };
    merge([
        &ledger(""),
        &ledger("Mats | 3 | 11"),
        &ledger("Pens | 50 | 1"),
    ])
    .equals(&ledger("Mats | 3 | 11\nPens | 50 | 1"))
    .is_clean();
}

#[test]
fn a_new_row_takes_the_other_side_s_new_fill() {
    let mats = list("Mats | 3 | 11");
    let filled = |book: &Book, range| book.clone().set(range, "=B2*C2");
    merges_to(
        &list(""),
        [&filled(&list(""), "D2:D5"), &mats],
        &filled(&mats, "D2:D6"),
    );
    let refilled = |book: &Book, range| book.clone().set(range, "=B2*C2*1.2");
    let sides = [&refilled(&list(""), "D2:D5"), &filled(&mats, "D2:D6")];
    merges_to(
        &filled(&list(""), "D2:D5"),
        sides,
        &refilled(&mats, "D2:D6"),
    );
}

#[test]
fn a_range_with_spare_rows_covers_what_both_typed_there() {
    let book = |more, last| {
        list(more)
            .sheet("Sum", &format!("=SUM(S!C2:C{last})"))
            .name("prices", &format!("S!$C$2:$C${last}"))
    };
    merge([
        &book("", 6),
        &book("Mats | 3 | 11", 6),
        &book("Pens | 50 | 1", 6),
    ])
    .equals(&book("Mats | 3 | 11\nPens | 50 | 1", 7))
    .is_clean();
}

#[test]
fn a_new_total_of_a_whole_list_covers_the_other_side_s_new_record() {
    let with = |book: Book, formula| book.sheet("Sum", "Total").set("B1", formula);
    let [base, ours] = ["", "Mats | 3 | 11"].map(|more| list(more).sheet("Sum", "Total"));
    merges_to(
        &base,
        [&ours, &with(list(""), "=SUM(S!C2:C5)")],
        &with(list("Mats | 3 | 11"), "=SUM(S!C2:C6)"),
    );
    // A part of the list is meant as it stands.
    merges_to(
        &base,
        [&ours, &with(list(""), "=SUM(S!C4:C5)")],
        &with(list("Mats | 3 | 11"), "=SUM(S!C4:C5)"),
    );
    assert!(reason(&base, [&ours, &with(list(""), "=S!C2+S!C3+S!C4+S!C5")]).contains("leaves out"));
}

#[test]
fn a_new_total_may_not_count_the_other_side_s_subtotal() {
    let subtotal =
        |function| LIST.replace("    Lamps", &format!("Sub | | ={function}C2:C3)\nLamps"));
    let total = |formula| list("").set("E1", formula);
    assert!(
        reason(&list(""), [&grid(&subtotal("SUM(")), &total("=SUM(C2:C5)")]).contains("subtotal")
    );
    merge([
        &list(""),
        &grid(&subtotal("SUBTOTAL(9,")),
        &total("=SUBTOTAL(9,C2:C5)"),
    ])
    .is_clean();
}

#[test]
fn a_lookup_by_position_may_not_read_another_column() {
    let wider = grid(
        &LIST
            .replace(" | 4 ", " | 4 | c")
            .replace(" | 2 ", " | 2 | d")
            .replace("Qty", "Qty | Code")
            .replace(" | 9 ", " | 9 | l")
            .replace(" | 1 ", " | 1 | r"),
    );
    let with = |formula| list("").set("A8", formula);
    assert!(
        reason(&list(""), [&wider, &with("=VLOOKUP(A3,A2:C5,3,0)")]).contains("another result")
    );
    merge([&list(""), &wider, &with("=VLOOKUP(A3,A2:C5,2,0)")]).is_clean();
    merge([&list(""), &wider, &with("=INDEX(C2:C5,MATCH(A3,A2:A5,0))")]).is_clean();
}

#[test]
fn pasted_values_may_not_hide_a_changed_input() {
    let base = list("").set("D2:D3", "=B2*C2");
    let pasted = list("").set("D2", "100").set("D3", "280");
    assert!(reason(&base, [&pasted, &base.clone().set("B2", "5")]).contains("as a value"));
    merge([&base, &pasted, &base.clone().set("B5", "5")]).is_clean();
}

#[test]
fn an_edit_goes_only_to_the_record_that_it_was_for() {
    let replaced = list("").set("A3", "Vases").set("B3", "7");
    assert!(
        clashes(&list(""), [&replaced, &list("").set("D3", "disputed")])
            .reason
            .contains("another record")
    );
    let note = object(Kind::Comment, "", "C3", &[("text", "Too dear")]);
    merge([&list(""), &replaced, &list("").on_sheet(note)]).conflict();
    let respelled = list("").set("A3", "Desks, oak").set("B3", "7");
    merge([&list(""), &respelled, &list("").set("C3", "150")]).is_clean();
}

#[test]
fn both_may_not_add_one_key_with_other_content() {
    let merged = merge([&list(""), &list("Mats | 3 | 11"), &list("Mats | 8 | 12")]);
    merged.equals(&list("Mats | 3 | 11"));
    assert_ne!(merged.conflicts, []);
}

#[test]
fn a_sheet_that_kept_its_name_and_its_readers_is_that_sheet() {
    let book = |sheets: &[(&str, &str)]| {
        let book = sheets
            .iter()
            .fold(Book::new(), |book, (name, cells)| book.sheet(name, cells));
        book.sheet("Sum", "=SUM(Costs!C2:C5)")
    };
    let new =
        "Item | Qty | Price\nChairs | 40 | 26\nDesks | 20 | 141\nLamps | 90 | 19\nRugs | 10 | 75";
    let [corrected, both] = [LIST, new].map(|it| it.replace("75", "80"));
    let sides = [
        &book(&[("Old", LIST), ("Costs", new)]),
        &book(&[("Costs", &corrected)]),
    ];
    merges_to(
        &book(&[("Costs", LIST)]),
        sides,
        &book(&[("Old", LIST), ("Costs", &both)]),
    );
}

#[test]
fn a_renamed_sheet_is_the_one_that_its_readers_followed() {
    let read = |book: Book, name: &str| book.sheet("Sum", &format!("=SUM({name}!C2:C5)"));
    let corrected = LIST.replace("75", "80");
    let renamed = |cells| {
        read(
            Book::new().sheet("Copy", LIST).sheet("Costs", cells),
            "Costs",
        )
    };
    merges_to(
        &read(list(""), "S"),
        [&renamed(LIST), &read(grid(&corrected), "S")],
        &renamed(&corrected),
    );
}

#[test]
fn a_row_that_both_filled_is_one_conflict_and_an_answer_fills_it() {
    let filled = |formula| list("").set("D2:D5", formula);
    let books = [&filled("=B2*C2"), &filled("=B2*C2*2"), &filled("=B2*C2*3")];
    let conflict = merge(books).conflict().clone();
    assert_eq!(conflict.range, "D2:D5".parse().ok());
    let by_id = [(conflict.id.clone(), conflict.choice("=B2+C2").unwrap())].into();
    merge_with(
        books,
        &Choices {
            by_id,
            preferred: None,
        },
    )
    .equals(&filled("=B2+C2"))
    .is_clean();
}

#[test]
fn a_rule_arrives_as_they_have_it_where_the_diff_sees_no_edit() {
    let ruled = |rows: &str, range| {
        grid(rows).on_sheet(object(Kind::Validation, "", range, &[("type", "whole")]))
    };
    let longer = LIST.replace("    Rugs", "Mats | 3 | 11\nRugs");
    let theirs = ruled(&longer, "B2:B4");
    let merged = merge([
        &ruled(LIST, "B2:B4"),
        &ruled(LIST, "B2:B4").set("C2", "26"),
        &theirs,
    ]);
    merged.equals(&theirs.set("C2", "26")).is_clean();
}

#[test]
fn both_may_add_a_chart_whose_ranges_excel_keeps_in_names() {
    let with = |book: Book, chart, name: &str, cells| {
        let series = format!("={name}");
        book.on_sheet(object(Kind::Chart, chart, "F2:H9", &[("series", &series)]))
            .name(name, cells)
    };
    let ours = with(list(""), "Ours", "_xlchart.v1.0", "S!$B$2:$B$5");
    let theirs = with(list(""), "Theirs", "_xlchart.v1.0", "S!$C$2:$C$5");
    merge([&list(""), &ours, &theirs])
        .equals(&with(
            ours.clone(),
            "Theirs",
            "_xlchart.v1.1",
            "S!$C$2:$C$5",
        ))
        .is_clean();
}

/// A list whose two last columns stand so many rows further down and columns further right.
fn with_block_moved_by(by: u32, records: &[u32]) -> Book {
    let cells = (0..)
        .zip(records)
        .flat_map(|(row, record)| (0..7).map(move |col| (row, col, record)));
    cells.fold(grid(""), |book, (row, col, record)| {
        let by = if col >= 5 { by } else { 0 };
        let at = xldiff_formula::CellRef::new(row + by, col + by);
        book.set(&at.to_string(), &(100 * record + col).to_string())
    })
}

#[test]
fn a_moved_block_merges_or_conflicts_whichever_side_moved_it() {
    let [base, moved] = [0, 8].map(|by| with_block_moved_by(by, &[1, 2, 3, 4, 5]));
    merges_to(
        &base,
        [&moved, &base.clone().set("G3", "7")],
        &moved.clone().set("O11", "7"),
    );
    let longer = with_block_moved_by(0, &[1, 2, 3, 9, 4, 5]);
    for other in [base.clone().set("O10", "in the way"), longer] {
        for books in [[&base, &moved, &other], [&base, &other, &moved]] {
            assert_ne!(merge(books).conflicts, []);
        }
    }
}
