//! Modules from two VBA projects go into one.

#[path = "../../../workbook/tests/support/vba.rs"]
#[expect(dead_code, reason = "the reader's tests use the rest")]
mod vba;

use xldiff_package::compound::Streams;
use xldiff_snapshot::Snapshot;

use crate::support::*;

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn compound_file(streams: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = Streams::default();
    for (path, content) in streams {
        file.insert(path, content.to_vec());
    }
    file.write().unwrap()
}

/// A workbook with these modules, each with its code.
fn with_modules(modules: &[(&'static str, &str)]) -> Snapshot {
    let mut project = vba::Project::with_code(b"");
    project.modules = modules
        .iter()
        .map(|(name, code)| (*name, vba::compress(code.as_bytes())))
        .collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, project.bytes()).unwrap();
    book(|workbook| orders(workbook.add_vba_project(&file)?.add_worksheet(), 0).map(drop))
}

#[test]
fn their_changed_and_new_modules_join_ours() {
    let base = with_modules(&[("Module1", "a = 1\r\n"), ("Module2", "b = 1\r\n")]);
    let ours = with_modules(&[("Module1", "a = 2\r\n"), ("Module2", "b = 1\r\n")]);
    let theirs = with_modules(&[
        ("Module1", "a = 1\r\n"),
        ("Module2", "b = 3\r\n"),
        ("Module3", "c = 4\r\n"),
    ]);
    let written = write_from(&ours, &steps(&base, &theirs), &theirs).unwrap();
    let code = Vec::from_iter(written.scripts.iter().filter_map(|it| it.code.as_deref()));
    assert_eq!(code, ["a = 2\n", "b = 3\n", "c = 4\n"]);
}

#[test]
fn a_project_goes_with_its_empty_modules() {
    let old = with_modules(&[
        ("Module1", "a = 1\r\n"),
        ("ThisWorkbook", "Option Explicit\r\n"),
    ]);
    assert_eq!(replay(&old, &orders_with(|_| Ok(()))).vba_project, None);
}

/// A workbook whose sheets each have a name and a code name, and whose one module has this code.
fn with_sheets(sheets: &[(&str, &str)], code: &str) -> Snapshot {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, vba::Project::with_code(code.as_bytes()).bytes()).unwrap();
    book(|workbook| {
        workbook.add_vba_project(&file)?;
        sheets.iter().try_for_each(|&(name, code_name)| {
            let sheet = workbook
                .add_worksheet()
                .set_name(name)?
                .set_vba_name(code_name)?;
            sheet.write(0, 0, name).map(drop)
        })
    })
}

#[test]
fn a_code_name_arrives_with_the_code_that_uses_it_and_the_project_keeps_its_name() {
    let old = with_sheets(&[("Main", "Sheet1")], "Sheet1.Calculate");
    let written = replay(
        &old,
        &with_sheets(&[("Main", "wsMain")], "wsMain.Calculate"),
    );
    assert!(part(&written, SHEET).contains(r#"codeName="wsMain""#));
    assert!(part_names(&written).contains(&"xl/vbaProject.bin".to_owned()));
}

#[test]
fn their_code_may_not_land_on_our_sheet_of_the_same_code_name() {
    use xldiff_diff::{Alignment, LineMap, Operation, Rewriter, SheetPair};
    use xldiff_formula::Axis;

    let base = with_sheets(&[("Main", "Sheet1")], "a = 1");
    let ours = with_sheets(&[("Main", "Sheet1"), ("Payroll", "Sheet2")], "a = 1");
    let theirs = with_sheets(
        &[("Main", "Sheet1"), ("Scratch", "Sheet2")],
        "Sheet2.Cells.Clear",
    );
    let pair = |sheet| {
        SheetPair::new(
            sheet,
            sheet,
            LineMap::identity(Axis::Row),
            LineMap::identity(Axis::Column),
        )
    };
    let names = ["Main", "Scratch", "Payroll"].map(String::from).into();
    let to_output = Rewriter::through(&theirs, Alignment::new(vec![pair(0), pair(1)], 2, 3), names);
    let source = xldiff_writer::SourceWorkbook {
        snapshot: &theirs,
        to_output: &to_output,
    };
    let steps = steps(&base, &theirs);
    match xldiff_writer::write_keeping_results(&ours, &steps, Some(&source)) {
        Err(xldiff_writer::WriteError::Refused { steps: refused, .. }) => {
            assert!(matches!(
                steps[refused[0]].operation,
                Operation::ReplaceScript(_)
            ));
        }
        other => panic!("{:?}", other.map(drop)),
    }
}
