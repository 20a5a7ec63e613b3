use insta::assert_snapshot;
use xldiff_formula::CellRef;
use xldiff_snapshot::{Kind, LineState};
use xldiff_testkit::{Book, object};

use crate::{edits, sheet};

const COSTS: &str = "
    Item  | Qty | Price
    Rent  | 1   | 900
    Power | 12  | 40
    Water | 4   | 15
    Total |     | =SUM(C2:C4)";

#[test]
fn an_inserted_row_has_its_cells_and_its_note_under_it() {
    let new = sheet(
        "
        Item  | Qty | Price
        Rent  | 1   | 900
        Gas   | 3   | 70
        Power | 12  | 40
        Water | 4   | 15
        Total |     | =SUM(C2:C5)",
    )
    .on_sheet(object(Kind::Comment, "", "A3", &[("text", "New contract")]))
    .format("A3:C3", |format| {
        format.fill = xldiff_snapshot::Facet::parse("#FFFF00")
    });
    assert_snapshot!(edits(sheet(COSTS), new), @"row added S!3:3 +4");
}

#[test]
fn renaming_and_moving_a_sheet_rewrites_what_refers_to_it() {
    let old = Book::new()
        .sheet("Costs", COSTS)
        .sheet("Sum", "=Costs!C5*2")
        .name("total", "Costs!$C$5");
    let new = Book::new()
        .sheet("Sum", "='All costs'!C5*2")
        .sheet("All costs", COSTS)
        .name("total", "'All costs'!$C$5");
    assert_snapshot!(edits(old, new), @r"
    sheet moved Sum
    sheet renamed All costs
    ");
}

#[test]
fn a_removed_sheet_takes_its_cells_along_and_breaks_its_readers() {
    let old = Book::new()
        .sheet("Sum", "Costs | =Costs!C5")
        .sheet("Costs", COSTS);
    let new = Book::new().sheet("Sum", "Costs | =#REF!C5");
    assert_snapshot!(edits(old, new), @"sheet removed Costs +14 [broken_reference]");
}

#[test]
fn hiding_a_row_and_editing_a_module_can_be_applied() {
    let hidden = LineState {
        first: 2,
        last: 2,
        hidden: true,
        ..LineState::default()
    };
    let old = sheet(COSTS).module("Tools", "Sub A()\nEnd Sub\n");
    let new = sheet(COSTS)
        .module("Tools", "Sub A()\nBeep\nEnd Sub\n")
        .with_sheet(|it| it.rows.push(hidden));
    assert_snapshot!(edits(old, new), @r#"
    row modified S!3:3
    vba modified "Tools"
    "#);
}

#[test]
fn a_record_added_to_one_of_two_lists_is_one_edit_beside_the_sort() {
    let beside = |list: &[&str]| {
        let row = |(row, record): (usize, &&str)| format!("{record} || note {row} | {}\n", 7 * row);
        let grid: String = list.iter().enumerate().map(row).collect();
        sheet(&grid).set("E10", "end")
    };
    let old = beside(&[
        "Fig|1|a",
        "Date|2|b",
        "Plum|3|c",
        "Apple|4|d",
        "Kiwi|5|e",
        "Cherry|6|f",
        "Lime|7|g",
        "||",
    ]);
    let new = beside(&[
        "Apple|4|d",
        "Cherry|6|f",
        "Date|2|b",
        "Fig|1|a",
        "Grape|8|h",
        "Kiwi|5|e",
        "Lime|7|g",
        "Plum|3|c",
    ]);
    assert_snapshot!(edits(old, new), @r"
    range reordered S!A1:C8
    value_hardcoded added S!A5:C5 ×3
    ");
}

/// A list of four columns that starts at `corner`, with a rate beside it.
fn list_beside_a_rate(corner: CellRef, records: u32) -> Book {
    let cells = (0..records).flat_map(|row| (0..4).map(move |col| (row, col)));
    let beside = sheet("").set("J5", "Rate").set("K5", "1.2");
    cells.fold(beside, |book, (row, col)| {
        let at = CellRef::new(corner.row + row, corner.col + col);
        book.set(&at.to_string(), &(10 * row + col).to_string())
    })
}

#[test]
fn a_pasted_block_that_is_most_of_its_sheet_is_one_move() {
    let moved = |(row, col), records| {
        let [old, new] = [CellRef::new(0, 0), CellRef::new(row, col)];
        edits(
            list_beside_a_rate(old, records),
            list_beside_a_rate(new, records),
        )
    };
    assert_snapshot!(moved((2, 0), 12), @"range moved S!A3:D14");
    assert_snapshot!(moved((6, 0), 12), @"range moved S!A7:D18");
    assert_snapshot!(moved((19, 0), 12), @"range moved S!A20:D31");
    assert_snapshot!(moved((19, 1), 12), @"range moved S!B20:E31");
    assert_snapshot!(moved((2, 2), 12), @"range moved S!C3:F14");
    assert_snapshot!(moved((2, 0), 6000), @"range moved S!A3:D6002");
}
