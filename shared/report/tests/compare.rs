//! The reports of a comparison, as a reviewer reads them.

use insta::assert_snapshot;
use xldiff_diff::{Diff, Options};
use xldiff_report::{Length, write_markdown, write_text};
use xldiff_snapshot::Kind;
use xldiff_testkit::{Book, object};

fn compare(old: Book, new: Book) -> Diff {
    xldiff_impact::compare(&old.build(), &new.build(), &Options::default())
}

fn text(diff: &Diff, length: Length) -> String {
    let mut out = Vec::new();
    write_text(diff, length, false, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn markdown(diff: &Diff) -> String {
    let mut out = Vec::new();
    write_markdown(diff, Length::Summarised, usize::MAX, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn sheet(grid: &str) -> Book {
    Book::new().sheet("S", grid)
}

#[test]
fn a_failed_check_opens_the_report() {
    let diff = compare(
        sheet("Assets | 100\nLiabilities | 100\nBalance check | =B1=B2 -> TRUE"),
        sheet("Assets | 100\nLiabilities | 90\nBalance check | =B1=B2 -> FALSE"),
    );
    assert_snapshot!(text(&diff, Length::Summarised) + &markdown(&diff));
}

#[test]
fn a_long_report_is_summarised_with_every_flag_and_all_lists_each_edit() {
    let data = |factor: fn(u32) -> u32| {
        let row = |row: u32| format!("Item {row} | {row} | {} | =C{row}*2\n", 100 * factor(row));
        Book::new().sheet("Data", &String::from_iter((1..=200).map(row)))
    };
    let code = String::from_iter((0..155).map(|line| format!("x = {line}\n")));
    let old = data(|row| 100 * row)
        .module("Rates", &code)
        .module("Kept", "Sub A()\nEnd Sub\n");
    let new = data(|row| row * (101 + row % 12))
        .set("D7", "5")
        .module("Kept", "Sub A()\nEnd Sub\n");
    let diff = compare(old, new);
    assert_snapshot!(text(&diff, Length::Summarised) + &markdown(&diff));
    let all = text(&diff, Length::All);
    assert!(
        all.contains("Item 200: 2000000 → 2180000") && all.contains("-x = 154"),
        "{all}"
    );
}

#[test]
fn no_hash_is_shown_and_no_character_goes_unseen() {
    let book = |hash, text| {
        sheet(text).on_sheet(object(Kind::Image, "Logo", "B2:C3", &[("sha256", hash)]))
    };
    let diff = compare(
        book("15b4600e37741ffd", "North East"),
        book("e7102c1048933b96", "North\u{a0}East\u{200b}"),
    );
    assert_snapshot!(text(&diff, Length::Summarised), @r#"
    S
      A1     "North East" → "North⟨no-break space⟩East⟨zero-width space⟩"
      image  "Logo": content changed

    2 edits.
    "#);
}

#[test]
fn a_result_that_was_not_recalculated_never_reads_as_unchanged() {
    let diff = compare(
        sheet("Rate | 4\nCost | =B1*2 -> 8"),
        sheet("Rate | 5\nCost | =B1*2 -> 8"),
    );
    assert_snapshot!(text(&diff, Length::Summarised));
}
