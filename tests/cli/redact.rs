//! `--redact`, on workbooks with a secret in every place that a report can quote.

use rust_xlsxwriter::{
    Chart, ChartType, DataValidation, DocProperties, Format, Note, Table, TableColumn, Url,
};

use crate::support::Desk;

/// Every text holds the first, and every number the second.
const SECRETS: [&str; 2] = ["zebra", "7654"];

fn secretive(desk: &Desk, file: &str, version: u32) {
    let secret = |place: &str| format!("zebra_{place}{version}");
    desk.build(file, |workbook| {
        workbook.set_properties(
            &DocProperties::new()
                .set_title(secret("title"))
                .set_custom_property(secret("key"), "yes"),
        );
        workbook.define_name(secret("name"), "=Data!$B$2").unwrap();
        let sheet = workbook.add_worksheet().set_name("Data").unwrap();
        for row in 1..6 {
            sheet.write(row, 0, format!("zebra {row}")).unwrap();
            sheet
                .write(
                    row,
                    1,
                    765_400 + row + if row == 2 { version * 10 } else { 0 },
                )
                .unwrap();
        }
        let columns =
            ["zebra_item".to_owned(), secret("header")].map(|it| TableColumn::new().set_header(it));
        sheet
            .add_table(
                0,
                0,
                5,
                1,
                &Table::new().set_name(secret("table")).set_columns(&columns),
            )
            .unwrap();
        sheet.write(7, 0, "Net income of zebra").unwrap();
        let total =
            rust_xlsxwriter::Formula::new("=SUM(B2:B6)").set_result(format!("7654{version}"));
        sheet.write(7, 1, total).unwrap();
        sheet
            .write_formula(
                0,
                4,
                format!("=IF(A2=\"{}\",1,0)", secret("literal")).as_str(),
            )
            .unwrap();
        sheet
            .write_with_format(
                1,
                4,
                1,
                &Format::new().set_num_format(format!("0 \"{}\"", secret("format"))),
            )
            .unwrap();
        sheet
            .insert_note(
                2,
                4,
                &Note::new(secret("note")).set_author(secret("author")),
            )
            .unwrap();
        sheet
            .write_url(
                3,
                4,
                Url::new(format!("https://example.com/{}", secret("link"))),
            )
            .unwrap();
        sheet
            .add_data_validation(
                4,
                4,
                4,
                4,
                &DataValidation::new()
                    .allow_list_strings(&[secret("list")])
                    .unwrap(),
            )
            .unwrap();
        sheet.set_header(secret("page"));
        let mut chart = Chart::new(ChartType::Bar);
        chart
            .set_name(secret("chart"))
            .add_series()
            .set_values("Data!$B$2:$B$6")
            .set_name(&secret("series"));
        sheet.insert_chart(9, 4, &chart).unwrap();
    });
}

/// The command tells a secret without the flag, and with it only the place.
#[track_caller]
fn assert_redacts(desk: &Desk, args: &[&str], place: &str) {
    let has_secret = |text: &str| {
        SECRETS
            .iter()
            .any(|secret| text.to_lowercase().replace(',', "").contains(secret))
    };
    let (plain, redacted) = (desk.run(args), desk.run(&[args, &["--redact"]].concat()));
    assert!(has_secret(&plain.out), "{args:?}: {}", plain.err);
    assert_eq!(redacted.status, plain.status);
    assert!(redacted.out.contains(place), "{}", redacted.out);
    assert!(
        !has_secret(&redacted.out) && !has_secret(&redacted.err),
        "{args:?}: {}{}",
        redacted.out,
        redacted.err
    );
}

#[test]
fn no_format_of_a_comparison_tells_a_secret() {
    let desk = Desk::new();
    secretive(&desk, "old.xlsx", 1);
    secretive(&desk, "new.xlsx", 2);
    for format in ["text", "json", "unified", "markdown", "html"] {
        assert_redacts(
            &desk,
            &[
                "compare",
                "old.xlsx",
                "new.xlsx",
                "--all",
                "--include-evaluated",
                "--format",
                format,
            ],
            "B3",
        );
    }
    assert_eq!(desk.edits(&["--redact"]).len(), desk.edits(&[]).len());
}

#[test]
fn nor_does_a_review_of_a_changed_or_an_added_workbook() {
    let desk = Desk::new();
    desk.git(&["init", "--quiet"]);
    for (version, files) in [(1, &["a.xlsx"][..]), (2, &["a.xlsx", "b.xlsx"])] {
        files
            .iter()
            .for_each(|file| secretive(&desk, file, version));
        desk.git(&["add", "*.xlsx"]);
        desk.git(&["commit", "--quiet", "--message", "Change the data"]);
    }
    assert_redacts(&desk, &["review", "HEAD~1..HEAD"], "B3");
}

#[test]
fn nor_does_a_check() {
    let desk = Desk::new();
    secretive(&desk, "a.xlsx", 1);
    desk.write(
        "contract.yaml",
        "tables:\n- sheet: Data\n  header_row: 1\n  fields:\n    zebra_header1: { max: 5 }\n",
    );
    for format in ["text", "json", "sarif"] {
        assert_redacts(
            &desk,
            &[
                "check",
                "a.xlsx",
                "--contract",
                "contract.yaml",
                "--format",
                format,
            ],
            "B2",
        );
    }
}
