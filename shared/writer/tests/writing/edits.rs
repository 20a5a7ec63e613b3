//! Each kind of edit arrives, and what it does not touch stays.

use std::process::Command;

use rust_xlsxwriter::{
    Chart, ChartType, ConditionalFormatCell, ConditionalFormatCellRule, DataValidation, Format,
    Formula, Note, Shape, Sparkline, Table, TableColumn, Workbook,
};
use xldiff_snapshot::{Kind, Snapshot};
use xldiff_writer::{Results, WriteStep, calculated, unwritable, write};

use crate::support::*;

/// A sheet with one of everything, from the row `top` on.
pub fn furnish(workbook: &mut Workbook, name: &str, top: u32) -> Built {
    let sheet = orders(workbook.add_worksheet().set_name(name)?, top)?;
    let quantities = (name, top + 1, 1, top + 5, 1);
    let columns = ["Item", "Qty"].map(|header| TableColumn::new().set_header(header));
    let table = Table::new()
        .set_name(format!("Of{name}"))
        .set_columns(&columns);
    sheet.add_table(top, 0, top + 5, 1, &table)?;
    let total = Formula::new(format!("SUM(B{}:B{})", top + 2, top + 6)).set_result("62");
    sheet.write_with_format(
        top + 7,
        1,
        total,
        &Format::new().set_bold().set_num_format("0.0"),
    )?;
    sheet.merge_range(
        top + 9,
        0,
        top + 9,
        2,
        "Signed",
        &Format::new().set_italic(),
    )?;
    sheet.insert_note(top + 2, 0, &Note::new("Ask <Ann>"))?;
    sheet.write_url(top + 10, 0, "https://example.com/terms")?;
    let high = ConditionalFormatCell::new().set_rule(ConditionalFormatCellRule::GreaterThan(10));
    sheet.add_conditional_format(
        top + 1,
        1,
        top + 5,
        1,
        &high.set_format(Format::new().set_bold()),
    )?;
    let choices = DataValidation::new()
        .allow_list_formula(format!("$A${}:$A${}", top + 2, top + 6).as_str().into());
    sheet.add_data_validation(top + 11, 0, top + 11, 0, &choices)?;
    sheet.add_sparkline(top + 7, 2, &Sparkline::new().set_range(quantities))?;
    let mut chart = Chart::new(ChartType::Bar);
    chart.add_series().set_values(quantities);
    sheet.insert_chart(top + 1, 5, &chart)?;
    sheet.insert_shape(top + 20, 1, &Shape::textbox().set_text("Draft"))?;
    sheet
        .set_print_area(top, 0, top + 11, 2)?
        .set_page_breaks(&[top + 9])?;
    sheet
        .set_landscape()
        .set_column_width(0, 30)?
        .set_row_hidden(top + 8)?;
    Ok(())
}

fn total_with(quantity: f64) -> Snapshot {
    orders_with(|sheet| {
        sheet.write(1, 1, quantity)?;
        sheet.write(7, 1, Formula::new("SUM(B2:B6)").set_result("62"))?;
        sheet.write(8, 1, Formula::new("MYRATE(B8)").set_result("1"))?;
        sheet
            .write(9, 1, Formula::new("B3*2").set_result("34"))
            .map(drop)
    })
}

#[test]
fn a_value_keeps_all_its_digits_and_other_parts_keep_their_bytes() {
    let old = total_with(4.0);
    let written = replay(&old, &total_with(0.1 + 0.2));
    assert!(part(&written, SHEET).contains("<v>0.30000000000000004</v>"));
    for name in [
        "xl/styles.xml",
        "xl/sharedStrings.xml",
        "[Content_Types].xml",
    ] {
        assert_eq!(part(&written, name), part(&old, name));
    }
}

#[test]
fn stale_results_are_calculated_or_dropped_and_the_others_stay() {
    let old = patched(
        &total_with(4.0),
        &[("xl/workbook.xml", " fullCalcOnLoad=\"1\"", "")],
    );
    let typed: Vec<WriteStep> = steps(&old, &total_with(5.0))
        .into_iter()
        .map(|it| it.operation.into())
        .collect();
    let results = |it: &Snapshot| ["B8", "B9", "B10"].map(|at| value(it, at));
    let written = write(&old, &typed, None, &calculated).unwrap().snapshot;
    assert_eq!(results(&written), ["63", "", "34"]);
    assert!(part(&written, "xl/workbook.xml").contains("fullCalcOnLoad"));
    let written = write(&old, &typed, None, &|_| Results::default())
        .unwrap()
        .snapshot;
    assert_eq!(results(&written), ["", "", "34"]);
}

#[test]
fn no_result_is_stored_for_a_formula_that_calc_got_wrong_before() {
    let with = |quantity: f64| {
        orders_with(|sheet| {
            sheet.write(1, 1, quantity)?;
            sheet.write(7, 1, Formula::new("B2*2").set_result("9"))?;
            sheet.write(8, 1, Formula::new("B8+1").set_result("10"))?;
            let sound = Formula::new("B2+1").set_result("5");
            sheet.write(9, 1, sound).map(drop)
        })
    };
    let typed = steps(&with(4.0), &with(5.0)).into_iter();
    let typed: Vec<WriteStep> = typed.map(|it| it.operation.into()).collect();
    let written = write(&with(4.0), &typed, None, &calculated).unwrap();
    let results = ["B8", "B9", "B10"].map(|at| value(&written.snapshot, at));
    assert_eq!(results, ["", "", "6"]);
}

#[test]
fn everything_follows_inserted_and_deleted_rows_and_a_new_name() {
    let [high, low] =
        [("Orders", 1), ("Orders", 4)].map(|(name, top)| book(|it| furnish(it, name, top)));
    replay(&high, &low);
    replay(&low, &high);
    let renamed = replay(&high, &book(|it| furnish(it, "Sales", 1)));
    let chart = renamed.objects_of(Kind::Chart).next().unwrap().1;
    assert!(
        chart
            .fields
            .get("series")
            .unwrap()
            .contains("Sales!$B$3:$B$7")
    );
}

#[test]
fn objects_come_to_a_plain_sheet_and_go_with_their_parts() {
    let (plain, furnished) = (orders_with(|_| Ok(())), book(|it| furnish(it, "Sheet1", 0)));
    replay(&plain, &furnished);
    let mut left = part_names(&replay(&furnished, &plain));
    left.retain(|name| !part_names(&plain).contains(name));
    assert_eq!(left, [""; 0]);
}

#[test]
fn a_sort_takes_formats_and_formulas_along() {
    let listed = |order: [usize; 6]| {
        book(|workbook| {
            let sheet = workbook.add_worksheet();
            for (row, item) in (0..).zip(order) {
                let format = Format::new().set_font_size(10 + item as u32);
                sheet.write_with_format(row, 0, format!("Item {item}"), &format)?;
                sheet.write(row, 1, item as u32 * 7)?.write(
                    row,
                    2,
                    Formula::new(format!("B{}*2", row + 1)),
                )?;
            }
            Ok(())
        })
    };
    replay(&listed([3, 0, 5, 1, 4, 2]), &listed([0, 1, 2, 3, 4, 5]));
}

#[test]
fn new_formulas_and_text_are_stored_as_excel_stores_them() {
    let new = orders_with(|sheet| {
        sheet.write_dynamic_array_formula(1, 3, 5, 3, "SORT(B2:B6)")?;
        sheet.write_array_formula(1, 4, 2, 4, "B2:B3*2")?;
        sheet.write_string(0, 5, "=1+1 <&> _x0041_ ")?;
        let runs = [
            (&Format::new().set_bold(), "Net"),
            (&Format::new().set_italic(), " total"),
        ];
        sheet.write_rich_string(1, 5, &runs).map(drop)
    });
    let written = replay(&orders_with(|_| Ok(())), &new);
    assert!(
        part(&written, SHEET)
            .contains(r#"cm="1"><f t="array" ref="D2:D6">_xlfn._xlws.SORT(B2:B6)"#)
    );
    assert_eq!(
        ["D2", "D6", "E3"].map(|at| value(&written, at)),
        ["2", "30", "34"]
    );
    assert_eq!(value(&written, "F1"), value(&new, "F1"));
}

#[test]
fn the_copies_of_a_shared_formula_outlive_its_first_cell() {
    let doubled = |first: &str| {
        orders_with(|sheet| {
            sheet
                .write_column(1, 2, [first, "B3*2", "B4*2"].map(Formula::new))
                .map(drop)
        })
    };
    let shared = patched(
        &doubled("B2*2"),
        &[
            (SHEET, "<f>B2*2", r#"<f t="shared" ref="C2:C4" si="0">B2*2"#),
            (SHEET, "<f>B3*2</f>", r#"<f t="shared" si="0"/>"#),
            (SHEET, "<f>B4*2</f>", r#"<f t="shared" si="0"/>"#),
        ],
    );
    assert!(part(&replay(&shared, &doubled("B2*3")), SHEET).contains("<f>B4*2</f>"));
}

#[test]
fn a_workbook_without_shared_strings_gets_some() {
    let numbers = book(|it| it.add_worksheet().write(1, 1, 4).map(drop));
    let written = replay(&numbers, &orders_with(|_| Ok(())));
    assert!(part(&written, "xl/sharedStrings.xml").contains("Lamp"));
}

#[test]
fn a_block_moves_to_another_sheet() {
    let with_orders_on = |index: usize| {
        book(|workbook| {
            for name in ["Draft", "Final"] {
                workbook.add_worksheet().set_name(name)?.write(0, 5, name)?;
            }
            orders(workbook.worksheet_from_index(index)?, 2).map(drop)
        })
    };
    replay(&with_orders_on(0), &with_orders_on(1));
}

#[test]
fn a_signed_workbook_is_not_written() {
    let signed = patched(
        &total_with(4.0),
        &[("_xmlsignatures/sig1.xml", "", "<Signature/>")],
    );
    assert!(unwritable(&signed).unwrap().contains("signed"));
    assert!(write(&signed, &[], None, &calculated).is_err());
}

#[test]
fn libreoffice_reads_what_was_written() {
    let written = replay(
        &orders_with(|_| Ok(())),
        &book(|it| furnish(it, "Sheet1", 2)),
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("out.xlsx"), written.original.unwrap()).unwrap();
    let profile = format!(
        "-env:UserInstallation=file://{}/profile",
        folder.path().display()
    );
    let arguments = [&profile, "--headless", "--convert-to", "csv", "out.xlsx"];
    Command::new("soffice")
        .args(arguments)
        .current_dir(&folder)
        .output()
        .expect("LibreOffice");
    let csv = std::fs::read_to_string(folder.path().join("out.csv")).unwrap();
    assert!(
        csv.contains("Rug,30") && csv.contains(",62") && csv.contains("Signed"),
        "{csv}"
    );
}
