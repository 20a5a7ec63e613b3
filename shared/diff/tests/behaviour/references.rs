//! What Excel rewrites by itself is no edit, and what it does not rewrite is one.

use insta::assert_snapshot;
use xldiff_testkit::Book;

use crate::{diff, edits, sheet, told};

const SALES: &str = "
    Item   | Qty | Price
    Chairs | 4   | 25
    Desks  | 2   | 90
    Lamps  | 7   | 12";

#[test]
fn a_total_grows_with_its_table() {
    let old = sheet(SALES)
        .table("Sales", "A1:C4")
        .set("E1", "=SUM(B2:B4)");
    let grown = || sheet(&format!("{SALES}\nRugs | 1 | 60")).table("Sales", "A1:C5");
    assert_snapshot!(edits(old, grown().set("E1", "=SUM(B2:B5)")), @"row added S!5:5 +4");

    let part = sheet(SALES)
        .table("Sales", "A1:C4")
        .set("E1", "=SUM(B3:B4)");
    assert_snapshot!(edits(part, grown().set("E1", "=SUM(B3:B5)")), @r"
    formula modified S!E1
    row added S!5:5 +4
    ");
}

#[test]
fn a_span_of_a_tables_columns_shrinks_when_its_end_is_deleted() {
    let book = |grid, range, formula| sheet(grid).table("Sales", range).sheet("Sum", formula);
    let old = book(
        "Item|Qty|Tax|Price\nChairs|4|1|25\nDesks|2|3|90",
        "A1:D3",
        "=SUM(Sales[[Qty]:[Price]])",
    );
    let new = book(
        "Item|Qty|Tax\nChairs|4|1\nDesks|2|3",
        "A1:C3",
        "=SUM(Sales[[Qty]:[Tax]])",
    );
    assert_snapshot!(edits(old, new), @"column removed S!D:D +4");
}

fn months(order: &[&str], formula: &str) -> Book {
    let month =
        |book: Book, name: &&str| book.sheet(name, &format!("Rent {name} | 1\nPower {name} | 2"));
    order.iter().fold(Book::new().sheet("Year", formula), month)
}

#[test]
fn an_end_sheet_that_is_moved_past_the_other_end_leaves_the_span() {
    let old = months(&["Jan", "Feb", "Mar"], "=SUM(Jan:Mar!B2)");
    assert_snapshot!(edits(old, months(&["Feb", "Mar", "Jan"], "=SUM(Feb:Mar!B2)")), @"sheet moved Jan");
}

#[test]
fn a_span_of_sheets_does_not_follow_a_row_that_one_of_them_gained() {
    let with_row = |formula| {
        let year = Book::new().sheet("Year", formula);
        year.sheet("Jan", "Title\nRent Jan | 1\nPower Jan | 2")
            .sheet("Feb", "Rent Feb | 1\nPower Feb | 2")
    };
    let old = || months(&["Jan", "Feb"], "=SUM(Jan:Feb!B2)");
    assert_snapshot!(edits(old(), with_row("=SUM(Jan:Feb!B2)")), @"row added Jan!1:1 +1 [stale_reference]");
    assert!(edits(old(), with_row("=SUM(Jan:Feb!B3)")).starts_with("formula modified Year!A1"));
}

#[test]
fn trimming_a_range_is_an_edit() {
    assert_snapshot!(edits(sheet("=SUM(B:B)"), sheet("=SUM(B:.B)")), @"formula modified S!A1");
}

#[test]
fn the_last_result_inside_a_google_formula_is_no_edit() {
    let export = |pair: &str, rate: f64| {
        sheet(&format!(
            r#"=IFERROR(__xludf.DUMMYFUNCTION("GOOGLEFINANCE(""{pair}"")"),{rate})"#
        ))
        .build()
    };
    assert_eq!(
        diff(&export("USDGBP", 1.08), &export("USDGBP", 1.09)).changes,
        []
    );
    assert_snapshot!(told(&diff(&export("USDGBP", 1.08), &export("USDEUR", 1.08))), @"formula modified S!A1");
}

#[test]
fn a_renamed_name_and_a_renamed_column_are_rewritten_in_formulas() {
    let old = sheet(SALES)
        .table("Sales", "A1:C4")
        .name("rate", "S!$E$2")
        .set("E1", "=SUM(Sales[Qty])*rate");
    let new = sheet(SALES)
        .set("B1", "Units")
        .table("Sales", "A1:C4")
        .name("vat", "S!$E$2");
    assert_snapshot!(edits(old, new.set("E1", "=SUM(Sales[Units])*vat")), @r#"
    value_hardcoded modified S!B1 +1
    name renamed "vat"
    "#);
}

#[test]
fn a_thousand_names_can_be_renamed_while_their_cells_shift() {
    let book = |prefix: &str, top: usize| {
        let rows = (0..1200).map(|n| format!("Item {n} | {n} | ={prefix}_{n}*2\n"));
        let book = sheet(&("Title\n".repeat(top) + &String::from_iter(rows)));
        (0..1200).fold(book, |book, n| {
            book.name(&format!("{prefix}_{n}"), &format!("S!$B${}", n + top + 1))
        })
    };
    let told = edits(book("cost", 1), book("price", 2));
    let renames = told.lines().filter(|it| it.starts_with("name renamed"));
    assert_eq!((renames.count(), told.lines().count()), (1200, 1201));
}

#[test]
fn a_search_that_is_cut_short_gives_a_warning() {
    let book = |prefix: &str| {
        let names = (0..501).map(|n| format!("{prefix}{n}"));
        names.fold(Book::new(), |book, name| book.sheet(&name, &name))
    };
    let warnings = crate::diff(&book("Old").build(), &book("New").build()).warnings;
    assert!(warnings[0].starts_with("too many sheets came and went"));
}
