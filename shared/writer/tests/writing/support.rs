//! Builds workbooks, and writes the edits of one into another.

use rust_xlsxwriter::{Workbook, Worksheet, XlsxError};
use xldiff_diff::{Operation, Options, Rewriter, compare};
use xldiff_package::Package;
use xldiff_snapshot::Snapshot;
use xldiff_writer::{SourceWorkbook, WriteError, WriteStep, calculated, write};

pub type Built = Result<(), XlsxError>;

pub fn read(bytes: Vec<u8>) -> Snapshot {
    xldiff_workbook::read(bytes, &Default::default()).unwrap()
}

pub fn book(build: impl FnOnce(&mut Workbook) -> Built) -> Snapshot {
    let mut workbook = Workbook::new();
    build(&mut workbook).unwrap();
    read(workbook.save_to_buffer().unwrap())
}

/// A workbook whose one sheet has the [`orders`], and what `build` adds.
pub fn orders_with(build: impl FnOnce(&mut Worksheet) -> Built) -> Snapshot {
    book(|workbook| build(orders(workbook.add_worksheet(), 0)?))
}

/// A heading and five orders in A:B, from the row `top` on.
pub fn orders(sheet: &mut Worksheet, top: u32) -> Result<&mut Worksheet, XlsxError> {
    sheet.write_row(top, 0, ["Item", "Qty"])?;
    sheet.write_column(top + 1, 0, ["Desk", "Lamp", "Chair", "Shelf", "Rug"])?;
    sheet.write_column(top + 1, 1, [4, 17, 9, 2, 30])
}

pub fn steps(old: &Snapshot, new: &Snapshot) -> Vec<WriteStep> {
    let step = |operation: Operation| WriteStep {
        original: Some(operation.clone()),
        operation,
    };
    let changes = compare(old, new, &Options::default()).changes;
    changes
        .into_iter()
        .map(|change| step(change.operation))
        .collect()
}

pub fn write_from(
    target: &Snapshot,
    steps: &[WriteStep],
    source: &Snapshot,
) -> Result<Snapshot, WriteError> {
    let source = SourceWorkbook {
        snapshot: source,
        to_output: &Rewriter::new(source, []),
    };
    Ok(write(target, steps, Some(&source), &calculated)?.snapshot)
}

/// `old` with the edits that lead to `new`. No edit may be left between the two.
pub fn replay(old: &Snapshot, new: &Snapshot) -> Snapshot {
    let written = write_from(old, &steps(old, new), new).unwrap();
    let left = compare(&written, new, &Options::default());
    assert_eq!(left.summary.edits, 0, "{:?}", left.changes);
    written
}

pub fn part_names(snapshot: &Snapshot) -> Vec<String> {
    let package = Package::new(snapshot.original.as_ref().unwrap()).unwrap();
    package
        .parts()
        .iter()
        .map(|part| part.name.clone())
        .collect()
}

pub fn part(snapshot: &Snapshot, name: &str) -> String {
    let package = Package::new(snapshot.original.as_ref().unwrap()).unwrap();
    String::from_utf8(package.read(name).unwrap()).unwrap()
}

/// The workbook with text replaced in some parts, for what the builder cannot write. A part that
/// is missing counts as empty.
pub fn patched(snapshot: &Snapshot, patches: &[(&str, &str, &str)]) -> Snapshot {
    use xldiff_package::{Effort, PartWriter, repack};
    let mut texts = std::collections::BTreeMap::new();
    for &(name, from, to) in patches {
        let is_there = part_names(snapshot).iter().any(|it| it == name);
        let text: &mut String = texts.entry(name).or_insert_with(|| {
            if is_there {
                part(snapshot, name)
            } else {
                String::new()
            }
        });
        assert!(text.contains(from), "{name} lacks {from}: {text}");
        *text = text.replacen(from, to, 1);
    }
    let pack = |(name, text): (&str, String)| {
        let mut writer = PartWriter::new(name, Effort::Quick).unwrap();
        writer.write(text.as_bytes()).unwrap();
        writer.finish().unwrap()
    };
    let parts = texts.into_iter().map(pack).collect();
    read(repack(snapshot.original.as_ref().unwrap(), |_| true, parts).unwrap())
}

pub const SHEET: &str = "xl/worksheets/sheet1.xml";

/// What a cell of the first sheet holds or, for a formula, gave.
pub fn value(snapshot: &Snapshot, at: &str) -> String {
    let cell = snapshot.sheets[0].cells.get(at.parse().unwrap());
    cell.map(|it| it.value.content(snapshot.calendar))
        .unwrap_or_default()
}
