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
