//! What a program did when it saved is no edit, and never hides one.

use insta::assert_snapshot;
use xldiff_snapshot::Kind;
use xldiff_testkit::{Book, object};

use crate::{diff, edits, sheet};

fn saved_by(application: &str, book: Book) -> Book {
    book.with(|snapshot| _ = snapshot.metadata.text("application", application))
}

fn only_saved(old: Book, new: Book) -> bool {
    let summary = diff(&old.build(), &new.build()).summary;
    summary.edits == 0 && summary.by_save > 0
}

#[test]
fn a_fifteenth_digit_is_rounding_unless_it_could_be_an_id_or_an_amount() {
    let is_rounding = |old, new| only_saved(sheet(old), sheet(new));
    assert!(is_rounding("2.24", "2.24000000000001"));
    assert!(is_rounding("2.8", "2.79999999999999"));
    assert!(!is_rounding("2.24", "2.2400000000001"));
    assert!(!is_rounding("123456789012345", "123456789012346"));
    assert!(!is_rounding("1234567890123.45", "1234567890123.46"));
}

#[test]
fn a_style_is_an_edit_only_if_a_cell_has_its_look() {
    let style = || {
        object(
            Kind::CellStyle,
            "Input",
            "",
            &[("number", "General"), ("fill", "#FFCC99")],
        )
    };
    assert!(only_saved(sheet("1"), sheet("1").on_workbook(style())));
    let used = sheet("1").on_workbook(style()).format("A1", |it| {
        it.fill = xldiff_snapshot::Facet::parse("#FFCC99")
    });
    assert_snapshot!(edits(sheet("1"), used), @r#"
    format modified S!A1
    format added "style Input"
    "#);
}

#[test]
fn a_crop_may_be_rounded_but_not_changed() {
    let cropped = |left: f64| {
        let crop = format!("left {left}%, top 0%, right 0%, bottom 0%");
        sheet("1").on_sheet(object(Kind::Image, "Logo", "B2:C3", &[("crop", &crop)]))
    };
    assert!(only_saved(cropped(4.589), cropped(4.579)));
    assert!(!only_saved(cropped(4.589), cropped(12.0)));
}

#[test]
fn an_add_ins_save_counter_is_no_edit_but_a_typed_property_is() {
    let with = |key, value| {
        sheet("1").on_workbook(object(Kind::Setting, "properties", "", &[(key, value)]))
    };
    assert!(only_saved(
        with("custom SaveCode", "450634"),
        with("custom SaveCode", "395377")
    ));
    assert!(!only_saved(
        with("custom Account", "450634"),
        with("custom Account", "395377")
    ));
}

#[test]
fn another_programs_spelling_of_a_format_is_told_from_a_new_format() {
    let old = sheet("1 | 2")
        .on_workbook(object(Kind::Theme, "colors", "", &[("accent1", "#4472C4")]))
        .format("A1:B1", |it| {
            it.fill = xldiff_snapshot::Facet::parse("theme:accent1+40%")
        });
    let new = sheet("1 | 2")
        .format("A1", |it| {
            it.fill = xldiff_snapshot::Facet::parse("#8FAADC")
        })
        .format("B1", |it| {
            it.fill = xldiff_snapshot::Facet::parse("#FF0000")
        });
    assert_snapshot!(edits(saved_by("Microsoft Excel", old), saved_by("LibreOffice/7.4", new)), @"format modified S!B1");
}

#[test]
fn what_a_script_dropped_is_flagged_beside_the_edit_that_it_made() {
    let old = sheet("4 | =A1*2 -> 8")
        .on_sheet(object(Kind::Shape, "Box", "D2:F5", &[("text", "Read me")]))
        .on_sheet(object(Kind::Comment, "", "A1", &[("text", "Check")]));
    let new = saved_by(
        "Microsoft Excel Compatible / Openpyxl 3.1.5",
        sheet("5 | =A1*2"),
    );
    assert_snapshot!(edits(saved_by("Microsoft Excel", old), new), @r#"
    value_hardcoded modified S!A1
    comment removed S!A1
    shape removed S!D2:F5 "Box" [content_lost]
    workbook removed "stored results" [content_lost]
    "#);
}

#[test]
fn a_shape_that_was_removed_in_excel_is_not_lost() {
    let old = sheet("4").on_sheet(object(Kind::Shape, "Box", "D2:F5", &[("text", "Read me")]));
    let found = edits(
        saved_by("LibreOffice/7.4", old),
        saved_by("Microsoft Macintosh Excel", sheet("4")),
    );
    assert_snapshot!(found, @r#"shape removed S!D2:F5 "Box""#);
}
