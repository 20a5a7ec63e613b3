use insta::assert_snapshot;
use xldiff_snapshot::Kind;
use xldiff_testkit::object;

use crate::{edits, sheet};

#[test]
fn only_a_function_that_totals_can_leave_a_number_out() {
    let with = |formula, last| sheet(&format!("Times || {formula}\n1\n2\n3\n{last}"));
    let added = |formula| edits(with(formula, ""), with(formula, "4"));
    assert_snapshot!(added("=MIN(A2:A4)"), @"value_hardcoded added S!A5 [outside_range]");
    assert_snapshot!(added("=MINUTE(A2:A4)"), @"value_hardcoded added S!A5");
}

#[test]
fn a_string_that_spells_an_error_is_no_broken_reference() {
    let new = sheet(r##"=IF(B1="#REF!",0,B1)"##);
    assert_snapshot!(edits(sheet("=B1"), new), @"formula modified S!A1");
}

#[test]
fn formulas_pasted_as_values_are_one_edit_however_far_apart() {
    let old = sheet(
        "Rent | 900 | =B1*12 -> 10800\nNote\nPower | 40 | =B3*12 -> 480\nWater | 5 | =B4*12 -> 60",
    );
    let new = sheet("Rent | 900 | 10800\nNote\nPower | 40 | 480\nWater | 5 | 75");
    assert_snapshot!(edits(old, new), @r"
    formula modified S!C1:C3 ×2 [pasted_as_values] [formula_overwritten]
    formula modified S!C4 [formula_overwritten]
    ");
}

#[test]
fn a_column_of_years_turned_into_text_is_one_edit() {
    let new = sheet("a | '2024\nb | '2025\nc | '2026");
    assert_snapshot!(edits(sheet("a | 2024\nb | 2025\nc | 2026"), new), @"value_hardcoded modified S!B1:B3 ×3 [type_changed]");
}

#[test]
fn losing_the_macro_project_is_one_edit() {
    let old = sheet("1")
        .module("A", "Sub One()\nEnd Sub\n")
        .module("B", "Sub Two()\nEnd Sub\n");
    assert_snapshot!(edits(old, sheet("1")), @r#"vba removed "A" ×2 [macros_removed]"#);
}

#[test]
fn manual_calculation_is_flagged_when_it_is_turned_on() {
    let mode =
        |mode| sheet("1").on_workbook(object(Kind::Setting, "calculation", "", &[("mode", mode)]));
    assert_snapshot!(edits(mode("automatic"), mode("manual")), @r#"workbook modified "calculation" [manual_calculation]"#);
    assert_snapshot!(edits(mode("manual"), mode("automatic")), @r#"workbook modified "calculation""#);
}
