//! Binary workbooks, read without a converter.

use crate::support::xlsb::token::{RELATIVE, area, bare, call, cell, int, name, string};
use crate::support::xlsb::{self, calculated, formula, furnished, join, record, row, zeros};
use crate::support::{refusal, text, texts, utf16};

#[track_caller]
fn decoded(tokens: &[Vec<u8>], extra: &[u8]) -> String {
    let snapshot = furnished(&[row(4), calculated(2, 0.0, formula(tokens, extra))]).snapshot();
    text(&snapshot, "Data.formulas.txt")
        .trim_start_matches("C5\t")
        .trim_end()
        .to_owned()
}

#[test]
fn cells_and_each_binary_part_are_readable_text() {
    let snapshot = furnished(&xlsb::varied_cells()).snapshot();
    let mut files = texts(&snapshot);
    files.retain(|_, text| !text.is_empty());
    let listing: String = files
        .iter()
        .map(|(path, text)| format!("--- {path}\n{text}"))
        .collect();
    insta::assert_snapshot!(listing);
    assert_eq!(
        snapshot.warnings.len(),
        1,
        "only the masked password: {:?}",
        snapshot.warnings
    );
}

#[test]
fn operators_brackets_and_spaces_are_as_typed() {
    let space = |place: u8| vec![0x19, 0x40, place, 1];
    let tokens = [
        cell(0, 0),
        space(0),
        int(2),
        space(0),
        bare(3),
        space(4),
        bare(0x15),
        bare(0x13),
        string("a\"b"),
        bare(8),
    ];
    assert_eq!(decoded(&tokens, &[]), r#"=-(A1 + 2 )&"a""b""#);
}

#[test]
fn numbers_have_an_exponent_only_where_excel_gives_one() {
    for (number, expected) in [
        (0.1 + 0.2, "=0.3"),
        (1e-9, "=0.000000001"),
        (1.5e21, "=1.5E+21"),
        (1e-30, "=1E-30"),
    ] {
        assert_eq!(decoded(&[join(&[&0x1Fu8, &number])], &[]), expected);
    }
}

#[test]
fn functions_are_named_and_given_their_arguments() {
    let fixed = join(&[&0x41u8, &27u16]);
    let sum = vec![0x19, 0x10, 0, 0];
    let columns = area((0, 1_048_575), (RELATIVE | 1, 2));
    assert_eq!(
        decoded(&[columns, sum, int(0), fixed], &[]),
        "=ROUND(SUM(B:$C),0)"
    );
    assert_eq!(
        decoded(&[name(2), name(1), bare(0x16), int(1), call(255, 4)], &[]),
        "=XLOOKUP(Rate,,1)"
    );
}

#[test]
fn references_reach_other_sheets_and_workbooks() {
    let on = |span: u16| decoded(&[join(&[&0x5Au8, &span, &1u32, &0x4001u16])], &[]);
    assert_eq!(
        [0, 1, 2].map(on),
        [
            "='Q1 plan'!B$2",
            "='Data:Q1 plan'!B$2",
            "=[Budget.xlsx]Rates!B$2"
        ]
    );
}

#[test]
fn structured_references_name_their_table_and_columns() {
    let list = |flags: u16, first: u16| {
        decoded(
            &[join(&[&0x1918u16, &0u16, &flags, &1u32, &first, &1u16])],
            &[],
        )
    };
    assert_eq!(list(0x01, 1), "=Sales[Unit price]");
    assert_eq!(list(0x41, 0), "=Sales[@Item]");
    assert_eq!(list(0x22, 0), "=Sales[[#Totals],[Item]:[Unit price]]");
    assert_eq!(list(0x04, 0), "=Sales[#All]");
}

#[test]
fn a_table_of_another_workbook_is_spelled_out_after_the_tokens() {
    let short = |text: &str| join(&[&(text.len() as u16), &utf16(text)]);
    let column = |name| join(&[&0u8, &2u16, &short(name)]);
    let token = join(&[&0x1918u16, &2u16, &0x2000u16, &zeros(8)]);
    let (rows, columns) = (8u16, [column("Low"), column("High")].concat());
    let extra = join(&[&1u8, &rows, &short("Rates"), &0u16, &2u8, &columns]);
    assert_eq!(
        decoded(&[token], &extra),
        "=Budget.xlsx!Rates[[#Totals],[Low]:[High]]"
    );
}

#[test]
fn newer_functions_and_their_parameters_are_names() {
    let names = [
        "_xlfn.LAMBDA",
        "_xlpm.x",
        "_xlfn.ANCHORARRAY",
        "_xlfn.SINGLE",
    ];
    let names = names.map(|it| xlsb::defined_name(0x2_000B, it, &[vec![0x1C, 0x1D]]));
    let lambda = [
        name(1),
        name(2),
        name(4),
        name(2),
        call(255, 2),
        call(255, 3),
    ];
    let spill = [name(3), cell(0, 0), call(255, 2)];
    let tokens = [&lambda[..], &spill, &[call(255, 2)]].concat();
    let cells = [row(4), calculated(2, 0.0, formula(&tokens, &[]))];
    let snapshot = xlsb::workbook(xlsb::sheet(&cells, &[]), &names).snapshot();
    assert_eq!(
        text(&snapshot, "Data.formulas.txt"),
        "C5\t=LAMBDA(x,@x)(A1#)\n"
    );
    assert_eq!(text(&snapshot, "defined_names.txt"), "");
}

#[test]
fn an_array_constant_comes_from_after_the_tokens() {
    let values = join(&[
        &2u32,
        &2u32,
        &0u8,
        &1.5,
        &1u8,
        &1u16,
        &utf16("a"),
        &2u8,
        &1u8,
        &4u8,
        &0x2Au32,
    ]);
    assert_eq!(
        decoded(&[join(&[&0x60u8, &zeros(14)])], &values),
        r#"={1.5,"a";TRUE,#N/A}"#
    );
}

#[test]
fn equal_tokens_in_other_cells_are_other_formulas() {
    let cells = [(1, 0), (2, 1), (3, 1)]
        .map(|(at, of)| [row(at), calculated(1, 0.0, formula(&[cell(of, 0)], &[]))]);
    assert_eq!(
        text(&furnished(&cells.concat()).snapshot(), "Data.formulas.txt"),
        "B2\t=A1\nB3\t=A2\nB4\t=A2\n"
    );
}

#[test]
fn a_formula_that_cannot_be_decoded_is_a_fingerprint_and_a_warning() {
    let (unknown, other) = ([int(1), call(999, 1)], [int(2), call(999, 1)]);
    assert!(decoded(&unknown, &[]).starts_with("=UNDECODED(\""));
    assert_ne!(decoded(&unknown, &[]), decoded(&other, &[]));
    let snapshot = furnished(&[row(4), calculated(2, 0.0, formula(&unknown, &[]))]).snapshot();
    assert!(snapshot.warnings[0].starts_with("sheet Data: the formula in C5"));
}

#[test]
fn an_unknown_record_is_a_fingerprint_and_a_warning() {
    let with =
        |value: u32| xlsb::workbook(xlsb::sheet(&[], &[record(9000, &[&value])]), &[]).snapshot();
    assert_ne!(texts(&with(1)), texts(&with(2)));
    assert!(with(1).warnings[0].starts_with("sheet Data: records of type 9000"));
}

#[test]
fn a_block_without_an_end_is_a_warning() {
    let snapshot = xlsb::workbook(xlsb::sheet(&[], &[record(605, &[])]), &[]).snapshot();
    assert!(snapshot.warnings[0].contains("type 606 is missing"));
}

#[test]
fn a_mac_extension_after_the_cells_is_not_a_cell() {
    let with = |rest: &[Vec<u8>]| {
        texts(&xlsb::workbook(xlsb::sheet(&[row(0), xlsb::number(0, 1.0)], rest), &[]).snapshot())
    };
    assert_eq!(
        with(&[
            record(35, &[&0x1_0E02u32]),
            record(2, &[&zeros(12)]),
            record(36, &[])
        ]),
        with(&[])
    );
}

#[test]
fn a_sheet_that_stops_early_is_refused() {
    assert!(refusal(xlsb::workbook(row(0), &[]).zip()).contains("cut off"));
}
