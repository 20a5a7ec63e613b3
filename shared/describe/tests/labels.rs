//! What cells are called, how they are found by that, and which are a model's outputs.

use xldiff_describe::describe;
use xldiff_graph::Graph;
use xldiff_layout::{key_outputs, locate};
use xldiff_snapshot::{Labels, Snapshot};
use xldiff_testkit::{Book, sheet};

const MODEL: &str = "
    Acme valuation
            |       | FY25 | FY26   | FY27
    Revenue |       | 100  | =C3*(1+$B$11) | =D3*(1+$B$11)

    Method  | SLM
    Life    | Years | 10   | 10     | 10

    Net income |    | =C3-C6 | =D3-D6 | =E3-E6

    WACC    | 0.1   |      | Shares | 5
    Growth  | =5%   |      |        | 7
    Share price | =SUM(C8:E8)/B10/E10
    Check   | =B12-B12
    Price with a margin | =B12*1.1";

fn label(snapshot: &Snapshot, cell: &str) -> String {
    let (labels, at) = (
        Labels::new(&snapshot.sheets[0], snapshot.calendar),
        cell.parse().unwrap(),
    );
    Vec::from_iter([labels.row(at), labels.column(at)].into_iter().flatten()).join(" · ")
}

#[test]
fn a_label_comes_from_the_cell_s_own_block_or_from_the_timeline() {
    let model = sheet(MODEL);
    let labels = ["D3", "D8", "B10", "E10", "E11"].map(|cell| label(&model, cell));
    assert_eq!(
        labels,
        ["Revenue · FY26", "Net income · FY26", "WACC", "Shares", ""]
    );
}

#[test]
fn a_header_serves_later_sections_of_its_own_shape() {
    let budget = sheet("Item | Plan | Actual\nRent | 1 | 2\n\nTravel | 3 | 4\n\nRate | 5");
    assert_eq!(label(&budget, "C4"), "Travel · Actual");
    assert_eq!(label(&budget, "B6"), "Rate");
}

#[test]
fn a_cell_is_found_by_its_label_as_people_type_it() {
    let model = sheet(MODEL);
    let found = |text| locate(&model, text).unwrap().1.to_string();
    assert_eq!(found(" wacc: "), "B10");
    assert_eq!(found("Method"), "B5");
    assert_eq!(found("Life"), "C6:E6");
    for text in [
        "Net income · FY26",
        "S!net income, fy26",
        "Net  income FY26",
    ] {
        assert_eq!(found(text), "D8");
    }
    assert!(locate(&model, "Net income FY30").is_err());
}

#[test]
fn a_label_that_stands_twice_lists_its_places() {
    let book = Book::new()
        .sheet("Plan", "Tax | 1")
        .sheet("Actual", "Tax | 2")
        .build();
    insta::assert_snapshot!(locate(&book, "tax").unwrap_err(), @r#""tax" is the label of several places; give the address of one: Plan!B1 (1), Actual!B1 (2)"#);
    assert_eq!(locate(&book, "Actual!Tax").unwrap().0, 1);
}

#[test]
fn a_key_output_need_not_be_final_and_a_check_is_none() {
    let model = sheet(MODEL);
    let outputs = key_outputs(&Graph::new(&model), 2);
    let labels = Vec::from_iter(outputs.into_iter().filter_map(|output| output.label));
    assert_eq!(labels, ["Share price", "Net income · FY27"]);
}

#[test]
fn a_description_opens_with_purpose_and_inputs_and_counts_leftover_names() {
    let model = Book::new().sheet("S", MODEL).name("old", "#REF!").build();
    let description = describe(&model);
    assert_eq!(description.purpose, ["Acme valuation"]);
    let mut inputs = description.main_inputs.iter();
    assert!(inputs.any(|input| input.formula.as_deref() == Some("=5%")));
    assert_eq!(description.leftover_names, 1);
}
