//! What `compare` reports for edits to anything but the content of cells.

use rust_xlsxwriter::{
    Chart, ChartType, ConditionalFormatFormula, Format, Image, ObjectMovement, Shape, Table,
    TableColumn, TableFunction, Worksheet,
};

use crate::support::{Desk, fill, orders};

/// Builds `old.xlsx` and `new.xlsx` from the same few orders, each with its own setting.
fn versions<T>(settings: [T; 2], furnish: impl Fn(&mut Worksheet, &T)) -> Desk {
    let desk = Desk::new();
    for (file, setting) in ["old.xlsx", "new.xlsx"].into_iter().zip(&settings) {
        desk.build(file, |workbook| {
            let sheet = workbook.add_worksheet().set_name("S").unwrap();
            furnish(fill(sheet, &orders(8)), setting);
        });
    }
    desk
}

fn listing(desk: &Desk) -> String {
    desk.run(&["compare", "old.xlsx", "new.xlsx"]).out
}

/// F2 holds "Pay by" and a day, which has the given font.
fn notice(old: (&str, Format), new: (&str, Format)) -> Desk {
    versions([old, new], |sheet, (day, font)| {
        let pieces = [(&Format::default(), "Pay by "), (font, *day)];
        sheet.write_rich_string(1, 5, &pieces).unwrap();
    })
}

#[test]
fn a_font_given_to_part_of_a_text_is_an_edit_in_files_and_snapshots() {
    let bold = Format::new().set_bold();
    let desk = notice(
        ("Friday", bold.clone()),
        ("Friday", bold.set_font_strikethrough()),
    );
    assert_eq!(desk.edits(&[]), ["format modified F2"]);
    assert!(
        listing(&desk).contains("font of \"Friday\": none → strikethrough"),
        "{}",
        listing(&desk)
    );
    desk.run(&["flatten", "old.xlsx", "-o", "old"]);
    assert_eq!(
        desk.files("old")["sheets/01.S.rich_text.txt"],
        b"F2\t8-13: Calibri, 11, bold, theme:dk1\n"
    );
    assert_eq!(
        desk.run(&["compare", "old", "new.xlsx"]).out,
        listing(&desk)
    );
}

#[test]
fn fonts_that_stay_with_edited_words_are_no_second_edit() {
    let bold = Format::new().set_bold();
    let desk = notice(("Friday", bold.clone()), ("next Monday", bold.clone()));
    assert_eq!(desk.edits(&[]), ["value_hardcoded modified F2"]);
    let desk = notice(
        ("Friday", bold),
        ("Monday", Format::new().set_font_color("#FFFFFF")),
    );
    assert_eq!(
        desk.edits(&[]),
        ["value_hardcoded modified F2", "format modified F2"]
    );
}

#[test]
fn a_resized_drawing_is_an_edit_and_one_whose_rows_grew_is_not() {
    let cover = |movement| {
        move |sheet: &mut Worksheet, &(width, row_height): &(u32, u32)| {
            let shape = Shape::textbox()
                .set_width(width)
                .set_object_movement(movement);
            sheet.set_row_height(3, row_height).unwrap();
            sheet.insert_shape(1, 1, &shape).unwrap();
        }
    };
    for movement in [
        ObjectMovement::MoveAndSizeWithCells,
        ObjectMovement::MoveButDontSizeWithCells,
        ObjectMovement::DontMoveOrSizeWithCells,
    ] {
        let desk = versions([(190, 20), (400, 20)], cover(movement));
        assert_eq!(desk.edits(&[]).len(), 1);
        assert!(
            listing(&desk).contains("size: 5.0 x 3.2 cm → 10.6 x 3.2 cm"),
            "{}",
            listing(&desk)
        );
        let desk = versions([(190, 20), (192, 80)], cover(movement));
        assert_eq!(desk.edits(&[]), ["format modified 4:4"]);
    }
}

#[test]
fn a_chart_is_moved_or_resized() {
    let place = |sheet: &mut Worksheet, &(row, height): &(u32, u32)| {
        let mut chart = Chart::new(ChartType::Column);
        chart
            .set_height(height)
            .add_series()
            .set_values("S!$B$2:$B$9");
        sheet.insert_chart(row, 5, &chart).unwrap();
    };
    let edits = |new| versions([(1, 280), new], place).edits(&[]);
    assert_eq!(edits((20, 280)), ["chart moved F21:M35 Chart 1"]);
    assert_eq!(edits((1, 560)), ["chart modified F2:M30 Chart 1"]);
}

#[test]
fn the_order_of_conditional_formats_counts_only_where_they_overlap() {
    let ranked = |sheet: &mut Worksheet, formulas: &[&str; 2]| {
        for formula in formulas {
            let rule = ConditionalFormatFormula::new().set_rule(*formula);
            sheet.add_conditional_format(1, 1, 8, 1, &rule).unwrap();
        }
    };
    let desk = versions([["=B2>9", "=B2>50"], ["=B2>50", "=B2>9"]], ranked);
    assert_eq!(desk.edits(&[]), ["conditional_format modified B2:B9"]);
    assert!(listing(&desk).contains("takes priority: expression =B2>9 → expression =B2>50"));

    let swapped = |range: &str| {
        let (a, b) = (
            "B2:B9\ttype: duplicate values\n",
            format!("{range}\ttype: top10\n"),
        );
        let orders = [format!("{a}{b}"), format!("{b}{a}")];
        snapshots_with(
            "sheets/01.S.conditional_formats.txt",
            [&orders[0], &orders[1]],
        )
        .edits_between("old", "new", &[])
    };
    assert_eq!(swapped("B5:C9"), ["conditional_format modified B5:B9"]);
    assert_eq!(swapped("C2:C9"), [""; 0]);
}

/// What compare says of a query's table, in A:C, whose last column is a person's own.
fn refreshed(old: &str, new: &str) -> String {
    let desk = Desk::new();
    for (folder, rows) in [("old", old), ("new", new)] {
        desk.book("book.xlsx", &[("S", rows)]);
        desk.run(&["flatten", "book.xlsx", "-o", folder]);
        let headers = rows.lines().next().unwrap().split(" | ");
        let columns: String = headers.map(|name| format!("column: {name}\n")).collect();
        let table = format!(
            "name: Orders\nsheet: S\nrange: A1:C{}\n{columns}connection: Warehouse\nown column: Note\n",
            rows.lines().count()
        );
        desk.write(
            &format!("{folder}/tables/Table_Orders.definition.txt"),
            table,
        );
    }
    desk.run(&["compare", "old", "new"]).out
}

#[test]
fn what_a_person_types_in_a_querys_table_is_no_part_of_its_refresh() {
    let old = "SKU | Units | Note\nK-1 | 5 | new\nK-2 | 7 | late\nK-3 | 9\n";
    let new = old.replace('5', "6").replace("late", "paid") + "K-4 | 2\nK-5 | 3";
    insta::assert_snapshot!(refreshed(old, &new), @r#"
    S
      query  "Orders" at A1:C6 refreshed: 2 rows added, 1 cell changed (B2: 5 → 6)
      C3     K-2 · Note: "late" → "paid"

    2 edits.
    "#);
    assert!(refreshed(old, &old.replace("Units", "Pieces")).ends_with("\"Pieces\"\n\n1 edit.\n"));
}

#[test]
fn the_functions_of_add_ins_are_listed() {
    let desk = Desk::new();
    desk.book(
        "book.xlsx",
        &[("S", "=_xll.BDP(B1)"), ("T", "=_xll.BDH(B1)+_xll.BDP(B2)")],
    );
    desk.run(&["flatten", "book.xlsx", "-o", "out"]);
    assert_eq!(
        desk.files("out")["workbook/addins.txt"],
        b"add-in functions\tfunction: BDH\tfunction: BDP\n"
    );
}

/// Two snapshots that differ in one file.
fn snapshots_with(path: &str, texts: [&str; 2]) -> Desk {
    let desk = versions([(), ()], |_, ()| {});
    for (folder, text) in ["old", "new"].into_iter().zip(texts) {
        desk.run(&["flatten", "old.xlsx", "-o", folder]);
        desk.write(&format!("{folder}/{path}"), text);
    }
    desk
}

#[test]
fn a_sub_added_to_a_module_is_a_new_macro_and_an_edited_one_is_not() {
    let code = "Sub Total()\n    x = 1\nEnd Sub\n";
    let edits = |new: &str| {
        let desk = snapshots_with("vba/Module_Tools.bas", [code, new]);
        for folder in ["old", "new"] {
            desk.write(
                &format!("{folder}/vba/modules.txt"),
                "Tools\tModule_Tools.bas\n",
            );
        }
        desk.edits_between("old", "new", &[])
    };
    assert_eq!(edits(&code.replace('1', "2")), ["vba modified Tools"]);
    assert_eq!(
        edits(&code.replace("Total", "TOTAL")),
        ["vba modified Tools case_only"]
    );
    assert_eq!(
        edits(&format!("{code}Private Sub Auto_Open()\nEnd Sub\n")),
        ["vba modified Tools new_macro"]
    );
}

#[test]
fn a_connection_to_another_source_counts_as_new() {
    let connection = "Sales\tconnection string: Server=a\tinterval: 5\n";
    let edits = |new: &str| {
        snapshots_with("workbook/connections.txt", [connection, new]).edits_between(
            "old",
            "new",
            &[],
        )
    };
    assert_eq!(
        edits(&connection.replace('5', "9")),
        ["connection modified Sales"]
    );
    assert_eq!(
        edits(&connection.replace("=a", "=b")),
        ["connection modified Sales new_connection"]
    );
}

#[test]
fn two_pictures_that_swap_cells_are_two_edits() {
    let picture = |name: &str| {
        let mut png =
            b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0crc!\0\0\0\0IEND"
                .to_vec();
        png.extend(name.as_bytes());
        Image::new_from_buffer(&png).unwrap()
    };
    let desk = versions([["lamp", "desk"], ["desk", "lamp"]], |sheet, names| {
        sheet.write(0, 4, "Photo").unwrap();
        for (row, name) in (1..).zip(names) {
            sheet.embed_image(row, 4, &picture(name)).unwrap();
        }
    });
    assert_eq!(
        desk.edits(&[]),
        ["image modified E2 E2", "image modified E3 E3"]
    );
    desk.book(
        "old.xlsx",
        &[("S", &orders(8).replace("Sales", "Sales | Photo"))],
    );
    assert_eq!(desk.edits(&[]), ["image added E2 E2", "image added E3 E3"]);
}

#[test]
fn a_checkbox_is_a_format() {
    let desk = versions(
        [Format::new(), Format::new().set_checkbox()],
        |sheet, format| {
            sheet.insert_checkbox(1, 4, true).unwrap();
            sheet.write_boolean_with_format(2, 4, true, format).unwrap();
        },
    );
    assert_eq!(desk.edits(&[]), ["format modified E3"]);
}

#[test]
fn a_header_that_is_typed_over_is_one_edit_though_its_table_follows() {
    let table = |sheet: &mut Worksheet, (header, total): &(&str, TableFunction)| {
        let column = |name: &str| TableColumn::new().set_header(name);
        let columns = [
            column("SKU"),
            column(header).set_total_function(total.clone()),
            column("Price"),
        ];
        sheet
            .add_table(
                0,
                0,
                9,
                2,
                &Table::new().set_columns(&columns).set_total_row(true),
            )
            .unwrap();
    };
    let edits = |new| versions([("Units", TableFunction::Sum), new], table).edits(&[]);
    assert_eq!(
        edits(("Pieces", TableFunction::Sum)),
        ["value_hardcoded modified B1"]
    );
    assert!(
        edits(("Units", TableFunction::Max)).contains(&"table modified A1:C10 Table1".to_owned())
    );
}

#[test]
fn a_drawing_that_is_turned_or_brought_to_the_front_is_an_edit() {
    let arrow = "Arrow\trange: B2:C4\ttype: right arrow";
    let turned = snapshots_with(
        "sheets/01.S.shapes.txt",
        [arrow, &format!("{arrow}\trotation: 180°")],
    );
    assert_eq!(
        turned.edits_between("old", "new", &[]),
        ["shape modified B2:C4 Arrow"]
    );

    let stacked = |new: &str| {
        let old = "stacking\tdrawing: Plan\tdrawing: Actual";
        snapshots_with("sheets/01.S.settings.txt", [old, new]).edits_between("old", "new", &[])
    };
    assert_eq!(
        stacked("stacking\tdrawing: Actual\tdrawing: Plan"),
        ["sheet modified"]
    );
    assert_eq!(
        stacked("stacking\tdrawing: Plan\tdrawing: Logo\tdrawing: Actual"),
        [""; 0]
    );
}
