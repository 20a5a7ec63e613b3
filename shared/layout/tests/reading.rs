//! What cells are called, how they are found by that, and which are a model's outputs.

use xldiff_graph::Graph;
use xldiff_layout::Labels;
use xldiff_layout::{Captions, check_cells, input_ranges, key_outputs, locate, main_inputs};
use xldiff_snapshot::Snapshot;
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
    insta::assert_snapshot!(locate(&book, "tax").unwrap_err(), @r#""tax" is the label of several places; give the address of one: Plan!B1, Actual!B1"#);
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
fn a_row_keeps_its_label_across_blank_cells_spacers_units_notes_and_codes() {
    let model = sheet(
        "
        Code    | Line    |   | Unit  | Q1 | Q2 | Q3 |  | FY25
        ACC-100 | Revenue |   | USD m | 1  | 2  | 3  |  | 6
        ACC-200 | CAPEX   |   | USD m | 5  |    |    |  | 5",
    );
    assert_eq!(
        ["G2", "I2", "I3"].map(|cell| label(&model, cell)),
        ["Revenue · Q3", "Revenue · FY25", "CAPEX · FY25"]
    );
    let side_by_side = sheet("Rate | 0.05 | | | | | 24\nYears | 2 | | | | | 12");
    assert_eq!(label(&side_by_side, "G1"), "");
}

#[test]
fn counters_and_unit_factors_are_no_inputs_and_a_rate_is() {
    let model = sheet(
        "
        Inputs
        Tax rate         | 0.3
        Months in a year | 12
        Price            | 40

        Time  | 1 | 2 | 3 | 4
        Sales | =B6*$B$4*(1-$B$2)/$B$3 | =C6*$B$4*(1-$B$2)/$B$3 | =D6*$B$4*(1-$B$2)/$B$3 | =E6*$B$4*(1-$B$2)/$B$3",
    );
    let graph = Graph::new(&model);
    let inputs = main_inputs(&graph, &input_ranges(&graph), 10);
    assert_eq!(
        Vec::from_iter(inputs.iter().map(|it| it.cells.to_string())),
        ["B2", "B4"]
    );
}

#[test]
fn the_last_line_of_a_statement_is_its_output_in_any_language() {
    for [item, cost, last] in [
        ["Umsatz", "Material", "Jahresüberschuss"],
        ["收入", "成本", "净利润"],
        ["Tulot", "Menot", "Voitto"],
    ] {
        let model = sheet(&format!(
            "{item} | 900\nx | 0.4\n{cost} | =B1*B2 -> 360\ny | =B1*0.1 -> 90\n{last} | =B1-B3-B4 -> 450"
        ));
        assert_eq!(
            key_outputs(&Graph::new(&model), 1)[0].label.as_deref(),
            Some(last)
        );
    }
}

#[test]
fn a_check_is_known_by_how_it_is_built() {
    let model = sheet(
        "Varat | =D1*2 -> 200 | | 100\nVelat | =D1+100 -> 200\nTäsmää | =B1=B2 -> TRUE\nKytkin | =D1=100 -> TRUE",
    );
    let captions = Captions::new(&model);
    assert_eq!(
        Vec::from_iter(check_cells(&model, &captions).map(|it| it.1.to_string())),
        ["B3"]
    );
}

#[test]
fn two_numbers_get_the_digits_that_tell_them_apart() {
    let model = Book::new()
        .sheet("S", "0.093183525538385 | 0.092362112315958 | 0")
        .format("A1", |it| it.number = "0%".into())
        .format("C1", |it| it.number = "0;-0;-".into())
        .build();
    let [old, new, zero] =
        ["A1", "B1", "C1"].map(|it| model.sheets[0].cells.get(it.parse().unwrap()).unwrap());
    let captions = Captions::new(&model);
    assert_eq!(
        captions
            .display_pair((0, old.at), [old.value, new.value])
            .map(Option::unwrap),
        ["9.32%", "9.24%"]
    );
    assert_eq!(captions.value(0, zero.at).unwrap(), "0");
}
