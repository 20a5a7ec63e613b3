//! What was typed, and how cells look.

use xldiff_diff::Content;
use xldiff_snapshot::{FillKind, Format};

use super::*;

#[test]
fn different_cells_merge_and_an_equal_edit_counts_once() {
    let base = grid(PRICES);
    let both = base.clone().set("C5", "80");
    merges_to(
        &base,
        [&both.clone().set("B2", "5"), &both.clone().set("C3", "")],
        &both.clone().set("B2", "5").set("C3", ""),
    );
}

#[test]
fn one_cell_changed_twice_is_a_conflict_with_its_labels_and_three_values() {
    let base = grid(PRICES);
    let (ours, theirs) = (base.clone().set("C3", "150"), base.clone().set("C3", "160"));
    let conflict = clashes(&base, [&ours, &theirs]);
    let told = [
        &conflict.row_label,
        &conflict.column_label,
        &conflict.base,
        &conflict.ours,
        &conflict.theirs,
    ];
    assert_eq!(
        told.map(|it| it.as_deref().unwrap()),
        ["Desks", "Price", "140", "150", "160"]
    );

    preferring_theirs([&base, &ours, &theirs])
        .equals(&theirs)
        .is_clean();
    let typed = Choice::Value(Some(Content::of_formula("C2*6", None)));
    let choices = Choices {
        by_id: [(conflict.id, typed)].into(),
        preferred: None,
    };
    merge_with([&base, &ours, &theirs], &choices)
        .equals(&base.clone().set("C3", "=C2*6"))
        .is_clean();
}

#[test]
fn clearing_what_the_other_changed_is_a_conflict() {
    let base = grid(PRICES);
    let conflict = clashes(
        &base,
        [&base.clone().set("B4", ""), &base.clone().set("B4", "10")],
    );
    assert_eq!((conflict.ours, conflict.theirs), (None, Some("10".into())));
}

#[test]
fn a_value_in_the_way_of_a_new_array_formula_is_a_conflict() {
    let base = grid(PRICES);
    let array = base
        .clone()
        .set("F2:F5", "0")
        .set("F2", "=B2:B5*2")
        .array(FillKind::Array, "F2:F5");
    clashes(&base, [&base.clone().set("F4", "7"), &array]);
}

#[test]
fn a_font_and_a_fill_on_one_cell_are_both_kept() {
    let base = grid(PRICES);
    let bold = |format: &mut Format| format.font.bold = true;
    let fill = |color: &'static str| {
        move |format: &mut Format| format.fill = xldiff_snapshot::Facet::parse(color)
    };
    let both = base
        .clone()
        .format("A1:B1", bold)
        .format("C2", fill("#FFFF00"))
        .format("C1", |it| (bold(it), fill("#FFFF00")(it)).1);
    let yellow = base.clone().format("C1:C2", fill("#FFFF00"));
    merges_to(&base, [&base.clone().format("A1:C1", bold), &yellow], &both);
    clashes(
        &base,
        [&base.clone().format("C1:C2", fill("#FF0000")), &yellow],
    );
}

#[test]
fn an_edit_that_cannot_be_written_is_a_conflict() {
    let base = grid(PRICES);
    let [base, ours, theirs] = [
        base.clone(),
        base.clone().set("B2", "5"),
        base.set("B3", "3").set("B4", "8"),
    ]
    .map(Book::build);
    let refusal = |step: &xldiff_merge::MergeStep, _: &xldiff_diff::Rewriter<'_>| {
        (step.change.cell()?.row == 2).then(|| "no room".to_owned())
    };
    let plan =
        Merge::new(&base, &ours, &theirs, &Options::default()).plan(&Choices::default(), &refusal);
    assert_eq!((plan.steps.len(), plan.conflicts.len()), (1, 1));
    assert_eq!(
        (&*plan.conflicts[0].reason, &plan.conflicts[0].choices[..]),
        ("no room", &["ours"][..])
    );
}
