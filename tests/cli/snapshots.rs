//! What a snapshot holds, and the invariants that tie snapshots to workbooks.

use std::fs;

use rust_xlsxwriter::{Chart, ChartType, ExcelDateTime, Format, Note, Table};

use crate::support::{Desk, V1, V2, fill, orders};

const XLDIFF: &str = env!("CARGO_BIN_EXE_xldiff");

/// A little of everything, with names that are hard on files and on the text form.
fn varied(desk: &Desk, name: &str, units: u32) {
    desk.build(name, |workbook| {
        let sheet = fill(
            workbook
                .add_worksheet()
                .set_name("Q1 <é> \"plan\"")
                .unwrap(),
            &orders(units),
        );
        sheet
            .add_table(0, 0, units, 3, &Table::new())
            .unwrap()
            .insert_note(1, 1, &Note::new("=a\tb:\nc\\"))
            .unwrap();
        sheet
            .write(1, 0, "=not a formula")
            .unwrap()
            .set_column_format(6, &Format::new().set_font_name("A|B"))
            .unwrap();
        sheet
            .set_row_format(20, &Format::new().set_italic())
            .unwrap()
            .write_array_formula(0, 8, 2, 8, "=B2:B4*2")
            .unwrap();
        let mut chart = Chart::new(ChartType::Line);
        chart
            .add_series()
            .set_values(("Q1 <é> \"plan\"", 1, 1, units, 1));
        sheet.insert_chart(30, 0, &chart).unwrap();
        workbook.add_worksheet().set_name("Workbook").unwrap();
        workbook.define_name("Workbook!Local", "=1").unwrap();
    });
}

#[test]
fn cells_are_written_one_to_a_line_and_typed() {
    let desk = Desk::new();
    desk.build("in.xlsx", |workbook| {
        let sheet = fill(
            workbook.add_worksheet().set_name("S").unwrap(),
            "1250.5 | '007 | =sum(A1)+NOW() -> 10",
        );
        let (date, dollars) = (
            Format::new().set_num_format_index(14),
            Format::new().set_num_format("\"$\"#,##0.00"),
        );
        sheet
            .write_with_format(1, 0, ExcelDateTime::from_ymd(2025, 10, 27).unwrap(), &date)
            .unwrap();
        sheet
            .write(1, 1, "a\tb\r\nc\\")
            .unwrap()
            .write(1, 2, true)
            .unwrap()
            .set_cell_format(0, 2, &dollars)
            .unwrap();
    });
    assert_eq!(
        desk.run(&["flatten", "in.xlsx", "-o", "out", "--include-evaluated"])
            .status,
        0
    );
    let text = |path: &str| fs::read_to_string(desk.path("out").join(path)).unwrap();
    let typed = "A1\t1250.5\nB1\t007\ttext\nA2\t2025-10-27\tdate serial=45957 numfmt=14\nB2\ta\\tb\\nc\\\\\nC2\tTRUE\n";
    assert_eq!(text("sheets/01.S.values_hardcoded.txt"), typed);
    assert_eq!(text("sheets/01.S.formulas.txt"), "C1\t=SUM(A1)+NOW()\n");
    assert_eq!(text("results/01.S.txt"), "C1\t10\n");
    assert!(
        text("sheets/01.S.values_evaluated.txt").contains("C1\t$10.00\tcached\nA2\t10/27/2025\n")
    );
    let manifest: serde_json::Value = serde_json::from_str(&text("manifest.json")).unwrap();
    assert_eq!(manifest["volatile_functions"], serde_json::json!(["NOW"]));
}

#[test]
fn the_same_bytes_give_the_same_snapshot_in_any_setting() {
    let desk = Desk::new();
    varied(&desk, "in.xlsx", 8000);
    let settings = [
        ("a", "1", "UTC", "C"),
        ("b", "7", "Asia/Tokyo", "tr_TR.UTF-8"),
    ];
    for (folder, threads, zone, locale) in settings {
        let env = [
            ("RAYON_NUM_THREADS", threads),
            ("TZ", zone),
            ("LC_ALL", locale),
            ("SOURCE_DATE_EPOCH", "1761568496"),
        ];
        assert_eq!(
            desk.run_with(XLDIFF, &["flatten", "in.xlsx", "-o", folder], &env)
                .status,
            0
        );
    }
    assert!(desk.files("a") == desk.files("b"));
    assert!(
        String::from_utf8_lossy(&desk.files("a")["manifest.json"]).contains("2025-10-27T12:34:56Z")
    );
}

#[test]
fn a_snapshot_parsed_and_written_again_is_the_same_text() {
    let desk = Desk::new();
    varied(&desk, "in.xlsx", 9);
    desk.run(&["flatten", "in.xlsx", "-o", "first"]);
    desk.run(&["flatten", "first", "-o", "second"]);
    assert!(desk.files("first") == desk.files("second"));
    assert!(
        String::from_utf8_lossy(&desk.files("first")["tables/Table_Table1.rows.csv"])
            .contains("\n'=not a formula,")
    );
}

#[test]
fn comparing_files_and_comparing_their_snapshots_agree() {
    let desk = Desk::new();
    varied(&desk, "a.xlsx", 9);
    varied(&desk, "b.xlsx", 12);
    for (old, new) in [(V1, V2), ("a.xlsx", "b.xlsx")] {
        for (file, snapshot) in [(old, "old"), (new, "new.zip"), (old, "old.tar.gz")] {
            assert_eq!(desk.run(&["flatten", file, "-o", snapshot]).status, 0);
        }
        for format in ["json", "unified", "html"] {
            let compare = |old, new| desk.run(&["compare", old, new, "--format", format]).out;
            assert!(compare(old, new).len() > 500);
            assert_eq!(compare("old", "new.zip"), compare(old, new));
            assert_eq!(compare("old.tar.gz", new), compare(old, new));
        }
    }
}

#[test]
fn a_snapshot_checked_out_with_windows_line_ends_is_the_same() {
    let desk = Desk::new();
    varied(&desk, "in.xlsx", 9);
    desk.run(&["flatten", "in.xlsx", "-o", "out"]);
    for (path, bytes) in desk
        .files("out")
        .into_iter()
        .filter(|(path, _)| !path.starts_with("original"))
    {
        desk.write(
            &format!("out/{path}"),
            String::from_utf8(bytes).unwrap().replace('\n', "\r\n"),
        );
    }
    assert_eq!(
        desk.run(&["compare", "out", "in.xlsx"]).out,
        "No changes.\n"
    );
}

#[test]
fn a_save_is_not_a_change() {
    let desk = Desk::new();
    varied(&desk, "in.xlsx", 9);
    let profile = format!(
        "-env:UserInstallation=file://{}",
        desk.path("profile").display()
    );
    for (from, to) in [("in.xlsx", "1"), ("1/in.xlsx", "2"), ("2/in.xlsx", "3")] {
        let saved = desk.run_with(
            "soffice",
            &[
                &profile,
                "--headless",
                "--convert-to",
                "xlsx",
                "--outdir",
                to,
                from,
            ],
            &[],
        );
        assert_eq!(saved.status, 0, "{}", saved.err);
    }
    assert_eq!(
        desk.run(&["compare", "2/in.xlsx", "3/in.xlsx"]).out,
        "No changes.\n"
    );
}

#[test]
fn an_upgrade_is_not_a_change() {
    let desk = Desk::new();
    desk.run(&["flatten", V1, "-o", "old"]);
    let rewrite = |path: &str, from, to| {
        desk.write(
            path,
            fs::read_to_string(desk.path(path))
                .unwrap()
                .replace(from, to),
        )
    };
    rewrite("old/sheets/03.Summary.formulas.txt", "SUM(", "_xlfn.SUM(");
    assert_eq!(desk.run(&["compare", "old", V1]).status, 1);
    rewrite(
        "old/manifest.json",
        "\"reader\": \"",
        "\"reader\": \"earlier ",
    );
    let reread = desk.run(&["compare", "old", V1]);
    assert_eq!((reread.status, &*reread.err), (0, ""));
    fs::remove_dir_all(desk.path("old/original")).unwrap();
    assert!(
        desk.run(&["compare", "old", V1])
            .err
            .contains("different revisions of the reader")
    );
    rewrite(
        "old/manifest.json",
        "\"format_version\": 1",
        "\"format_version\": 2",
    );
    assert!(
        desk.run(&["compare", "old", V1])
            .err
            .contains("upgrade xldiff")
    );
}

#[test]
fn git_applies_the_patch_and_gets_the_new_snapshot() {
    let desk = Desk::new();
    varied(&desk, "varied.xlsx", 9);
    for (index, (old, new)) in [(V1, V2), (V2, "varied.xlsx"), ("varied.xlsx", V1)]
        .into_iter()
        .enumerate()
    {
        let (patched, wanted) = (format!("patched{index}"), format!("wanted{index}"));
        desk.run(&["flatten", old, "-o", &patched]);
        desk.run(&["flatten", new, "-o", &wanted]);
        desk.run(&["compare", old, new, "--format", "unified", "-o", "patch"]);
        desk.git(&["-C", &patched, "apply", "--whitespace=nowarn", "../patch"]);
        let [patched, wanted] = [patched, wanted].map(|folder| {
            let recorded = [
                "manifest",
                "original/",
                "results/",
                "workbook/metadata",
                "styles/number_formats",
            ];
            desk.files(&folder)
                .into_iter()
                .filter(|(path, _)| !recorded.iter().any(|start| path.starts_with(start)))
                .collect::<Vec<_>>()
        });
        assert!(patched == wanted, "{old} to {new}");
    }
}

#[test]
fn flatten_replaces_a_snapshot_and_nothing_else() {
    let desk = Desk::new();
    desk.write("notes/todo.txt", "keep");
    assert_eq!(desk.run(&["flatten", V1, "-o", "notes"]).status, 2);
    assert_eq!(desk.files("notes").len(), 1);
    desk.run(&["flatten", V1, "-o", "out"]);
    assert_eq!(desk.run(&["flatten", V2, "-o", "out"]).status, 0);
    assert!(
        desk.files("out")
            .keys()
            .all(|path| !path.contains("Inputs"))
    );
    desk.write("out/sheets/mine.txt", "keep");
    assert!(
        desk.run(&["flatten", V1, "-o", "out"])
            .err
            .contains("sheets/mine.txt")
    );
}

#[test]
fn a_flatten_that_is_cut_off_leaves_no_half_snapshot() {
    let desk = Desk::new();
    desk.book("large.xlsx", &[("S", &orders(5000))]);
    desk.run(&["flatten", V1, "-o", "out"]);
    let before = desk.files("out");
    for folder in ["out", "fresh", "fresh.zip"] {
        // The limit on a file's size kills it part of the way through.
        let script = format!("ulimit -f 64; '{XLDIFF}' flatten large.xlsx -o {folder} || exit 9");
        assert_eq!(desk.run_with("sh", &["-c", &script], &[]).status, 9);
    }
    assert!(desk.files("out") == before && !desk.path("fresh").exists());
    assert!(!desk.path("fresh.zip").exists());
    desk.run(&["flatten", V1, "-o", "next"]);
    assert!(
        desk.files("")
            .keys()
            .all(|path| !path.starts_with(".xldiff-"))
    );
}

#[test]
fn the_manuals_two_csv_exports_differ_in_one_cell() {
    let desk = Desk::new();
    desk.write("january.csv", "Account,Amount\nRent,1250.5\nFuel,80\n");
    desk.write("february.csv", "Account;Amount\r\nRent;1300\r\nFuel;80\r\n");
    crate::manual::follow(&desk, include_str!("../../docs/reference/formats.md"));
}
