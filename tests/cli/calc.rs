//! `calc` and `sensitivity`.

use serde_json::json;

use crate::support::{Desk, V1};

const MODEL: &str = "Tax rate | 0.25
Profit | 1600
Tax | =B1*B2 -> 400
Net income | =B2-B3 -> 1200";

fn desk_with(rows: &str) -> Desk {
    let desk = Desk::new();
    desk.book("in.xlsx", &[("S", rows)]);
    desk
}

#[test]
fn a_sound_workbook_is_verified() {
    let ran = Desk::new().run(&["calc", V1]);
    assert_eq!(
        (ran.status, ran.out.as_str()),
        (0, "1,019 cells: 1,019 verified.\n")
    );
}

#[test]
fn a_stale_result_is_named_where_it_begins() {
    let desk = desk_with(&(MODEL.replace("0.25", "0.27") + "\nPrinted | =TODAY() -> 46000"));
    let ran = desk.run(&["calc", "in.xlsx"]);
    assert_eq!(ran.status, 1);
    insta::assert_snapshot!(ran.out);
    let json = desk.run(&["calc", "in.xlsx", "--format", "json"]).json();
    assert_eq!(
        json["cells"][1],
        json!({"sheet": "S", "cell": "B4", "value": 1168.0, "type": "number", "stored": 1200.0,
               "status": "uncertain", "begins_at": "S!B3"})
    );
}

#[test]
fn a_what_if_takes_labels_and_changes_no_file() {
    let desk = desk_with(MODEL);
    let before = desk.files(".");
    let ran = desk.run(&["calc", "in.xlsx", "--set", "tax rate=27%"]);
    assert_eq!(ran.status, 0);
    insta::assert_snapshot!(ran.out);
    let set = [
        "--set",
        "B3==B2*b1+100",
        "--cell",
        "Net income",
        "--format",
        "json",
    ];
    let json = desk.run(&[&["calc", "in.xlsx"], &set[..]].concat()).json();
    assert_eq!(
        (&json["cells"][0]["value"], &json["summary"]["cells"]),
        (&json!(1100.0), &json!(1))
    );
    assert_eq!(desk.files("."), before);
}

#[test]
fn a_value_that_could_be_misread_is_refused() {
    let desk = desk_with(MODEL);
    for (set, said) in [
        ("B2=1,600", "not clearly one"),
        ("B2", "give a cell and a value"),
        ("B2==SUM(", "ends too early"),
        ("Nowhere!B2=1", "there is no sheet"),
    ] {
        let ran = desk.run(&["calc", "in.xlsx", "--set", set]);
        assert!(
            ran.status == 2 && ran.err.contains(said),
            "{set}: {}",
            ran.err
        );
    }
}

#[test]
fn sensitivity_ranks_the_inputs_and_keeps_a_switch_from_the_top() {
    let rows =
        MODEL.replace("=B2-B3 ->", "=CHOOSE(B5,0,B2-B3) ->") + "\n<b>Case</b> | 2\nUnused | 7";
    let desk = desk_with(&rows);
    insta::assert_snapshot!(desk.run(&["sensitivity", "in.xlsx"]).out);
    let html = desk
        .run(&["sensitivity", "in.xlsx", "B4", "--format", "html"])
        .out;
    assert!(html.contains("&lt;b&gt;Case") && !html.contains("<b>"));
    assert_eq!(html.matches("<rect").count(), 6);
    assert_eq!(desk.run(&["sensitivity", "in.xlsx", "B1"]).status, 2);
}
