//! What a masked workbook keeps, what it loses, and whether the self-check can tell.

use xldiff_calc::Scalar;
use xldiff_impact::{CalcOptions, calculate};
use xldiff_mask::{MAP, Masked, reverse};
use xldiff_snapshot::{FillKind, Kind, Snapshot};
use xldiff_testkit::{Book, listing, object};

const WORKBOOK: &str = "package/masked.xlsx";

fn model() -> Book {
    Book::new()
        .sheet(
            "Falcon deal",
            "
            Customer  | Amount    | Signed     | Fee
            Initech   | 48250.75  | 2026-01-31 | =Deals[@Amount]*margin
            Umbrella  | 1200      | 2025-06-30 | =Deals[@Amount]*margin
            Total due | =SUM(Deals[Amount])+7500 -> 56950.75",
        )
        .table("Deals", "A1:D3")
        .on_sheet(object(
            Kind::Comment,
            "",
            "B2",
            &[("text", "Walk away under 40000")],
        ))
        .format("B2", |format| format.number = "0 \"Zorkmids\"".to_owned())
        .sheet(
            "Summary",
            r#"
            Commission | 0.035
            Lookup     | =VLOOKUP("UMBRELLA",'Falcon deal'!A2:B3,2,FALSE)='Falcon deal'!B3
            Large      | =COUNTIF(Deals[Amount],">5000")*12/365
            Outside    | =[Budget.xlsx]Plan!A1+Secretive(TEXT(B1,"0 \Z"))
            Sorted     | =LET(sums,SORT(Deals[Amount]),sums)"#,
        )
        .array(FillKind::Spill, "B5:B6")
        .name("margin", "Summary!$B$1")
}

fn masked_workbook(masked: &Masked) -> Snapshot {
    xldiff_workbook::read(masked.files[WORKBOOK].clone(), &Default::default()).unwrap()
}

#[test]
fn the_logic_stays_and_the_values_go() {
    let masked = mask(&model().build(), false).unwrap();
    assert_eq!(masked.manifest.raw_value_occurrences, 0);
    insta::assert_snapshot!(listing(&masked_workbook(&masked)));
}

#[test]
fn lookups_and_criteria_find_what_they_found() {
    let masked = masked_workbook(&mask(&model().build(), false).unwrap());
    let cells = vec!["SheetX2!B2:B3".to_owned()];
    let results = calculate(
        &xldiff_graph::Graph::new(&masked),
        &CalcOptions {
            cells,
            set: Vec::new(),
        },
    )
    .unwrap()
    .cells;
    assert_eq!(results[0].value, Scalar::Boolean(true));
    assert_eq!(results[1].value, Scalar::Number(12.0 / 365.0));
}

#[test]
fn labels_can_be_kept_and_the_records_of_a_list_are_none() {
    let staff =
        ["Ames", "Bock", "Cole", "Dorn", "Eyre", "Fisk"].map(|name| format!("{name} | 52000\n"));
    let model = model().sheet("Staff", &format!("Person | Pay\n{}", staff.concat()));
    let text = listing(&masked_workbook(&mask(&model.build(), true).unwrap()));
    for kept in [
        "Falcon deal!A1 Customer",
        "=Deals[@Amount]*margin",
        "A4 Total due",
        "Commission",
        "Pay",
    ] {
        assert!(text.contains(kept), "{kept} is not in {text}");
    }
    assert!(
        !text.contains("Initech") && !text.contains("Ames"),
        "{text}"
    );
}

#[test]
fn the_self_check_finds_a_leak_in_any_file_and_inside_the_zip() {
    let original = model().build();
    let Masked {
        mut files, secrets, ..
    } = mask(&original, false).unwrap();
    let mut with = |name: &str, bytes: Vec<u8>| {
        files.insert(format!("package/{name}"), bytes);
        let count = secrets.in_package(&files).unwrap();
        files.remove(&format!("package/{name}"));
        count
    };
    assert_eq!(
        with(
            "notes.md",
            b"INITECH owes 48,250.75 zorkmids, so walk".to_vec()
        ),
        4
    );
    assert_eq!(with("falcon.md", Vec::new()), 1);
    // Another workbook's labels are these secrets, and its synthetic 1001 is none.
    let other = Book::new().sheet("Umbrella", "Initech | 99").build();
    assert_eq!(
        with(
            "other.xlsx",
            mask(&other, true).unwrap().files[WORKBOOK].clone()
        ),
        2
    );
}

#[test]
fn a_workbook_that_holds_every_word_of_a_package_is_not_refused() {
    let first = mask(&model().build(), false).unwrap();
    let package = xldiff_package::Package::new(&first.files[WORKBOOK]).unwrap();
    let parts = package
        .parts()
        .iter()
        .map(|part| package.read(&part.name).unwrap());
    let shared = first
        .files
        .iter()
        .filter(|(name, _)| name.starts_with("package/") && *name != WORKBOOK);
    let all = Vec::from_iter(
        parts.chain(shared.map(|(name, bytes)| [name.as_bytes(), b" ", bytes].concat())),
    )
    .join(&b' ');
    let note = object(
        Kind::Comment,
        "",
        "A1",
        &[("text", &String::from_utf8(all).unwrap())],
    );
    let second = mask(&model().on_sheet(note).build(), false).unwrap();
    assert_eq!(
        second.manifest.raw_value_occurrences, 0,
        "a word is missing from own_words.txt"
    );
}

#[test]
fn no_synthetic_number_is_a_real_one() {
    let masked = mask(
        &xldiff_testkit::sheet("1001 | 1002 | 3002 | 0.17 | -0.5"),
        false,
    )
    .unwrap();
    let values = Vec::from_iter(
        listing(&masked_workbook(&masked))
            .lines()
            .map(|line| line[11..].to_owned()),
    );
    assert_eq!(values, ["9001", "9002", "9003", "0.017", "-0.027"]);
}

#[test]
fn a_reply_gets_the_real_names_back() {
    let masked = mask(&model().build(), false).unwrap();
    let map = String::from_utf8(masked.files[MAP].clone()).unwrap();
    let reversed = reverse(
        "On SheetX1, use =sheetx1!B2*NameX1 for *TextX5*, not TextX999.",
        &map,
    )
    .unwrap();
    assert_eq!(
        reversed.text,
        "On Falcon deal, use ='Falcon deal'!B2*margin for *Initech*, not TextX999."
    );
    assert_eq!(reversed.unknown, ["TextX999"]);
}

fn mask(
    snapshot: &xldiff_snapshot::Snapshot,
    keeps_labels: bool,
) -> Result<xldiff_mask::Masked, xldiff_mask::MaskError> {
    xldiff_mask::mask(snapshot, keeps_labels, xldiff_report::write_description)
}
