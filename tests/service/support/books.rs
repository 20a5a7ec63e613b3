//! Workbooks to send.

use std::io::{Cursor, Write};
use std::process::Command;

use rust_xlsxwriter::{DocProperties, ExcelDateTime, Formula, Workbook, Worksheet};
use zip::write::SimpleFileOptions;

use super::output;

/// One sheet, "Model". The same content gives the same bytes.
pub fn workbook(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let created = ExcelDateTime::from_ymd(2025, 1, 1).unwrap();
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));
    fill(workbook.add_worksheet().set_name("Model").unwrap());
    workbook.save_to_buffer().unwrap()
}

/// B1 is the price, and B3 is twice that.
pub fn book(price: u32) -> Vec<u8> {
    workbook(|sheet| {
        sheet
            .write_column(0, 0, ["Price", "Units", "Revenue"])
            .unwrap();
        sheet.write_column(0, 1, [price, 2]).unwrap();
        let revenue = Formula::new("=B1*B2").set_result((price * 2).to_string());
        sheet.write(2, 1, revenue).unwrap();
    })
}

/// Rows of a label and three random numbers.
pub fn long_book(rows: u32, seed: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    workbook(|sheet| {
        for row in 0..rows {
            sheet.write(row, 0, format!("Item {row}")).unwrap();
            sheet
                .write_row(row, 1, [(); 3].map(|()| random.u32(..)))
                .unwrap();
        }
    })
}

/// Adds a part of random bytes, which makes a file large and yet quick to read.
pub fn padded(book: Vec<u8>, size: usize) -> Vec<u8> {
    let mut noise = vec![0; size];
    fastrand::Rng::with_seed(size as u64).fill(&mut noise);
    with_part(book, "xl/media/noise.png", &noise)
}

pub fn with_part(book: Vec<u8>, name: &str, content: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new_append(Cursor::new(book)).unwrap();
    let stored = SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored);
    zip.start_file(name, stored).unwrap();
    zip.write_all(content).unwrap();
    zip.finish().unwrap().into_inner()
}

/// The workbook as LibreOffice saves it in Excel 97's format.
pub fn as_xls(book: Vec<u8>) -> Vec<u8> {
    saved_by_libreoffice(book, "xls")
}

pub fn saved_by_libreoffice(book: Vec<u8>, extension: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("book.xlsx"), book).unwrap();
    let profile = format!(
        "-env:UserInstallation=file://{}/profile",
        folder.path().display()
    );
    let convert = [
        &profile,
        "--headless",
        "--convert-to",
        extension,
        "--outdir",
        "saved",
        "book.xlsx",
    ];
    output(Command::new("soffice").args(convert).current_dir(&folder));
    std::fs::read(folder.path().join(format!("saved/book.{extension}"))).unwrap()
}

/// Enough of an OpenDocument spreadsheet to be handed to the converter.
pub fn ods() -> Vec<u8> {
    let empty = zip::ZipWriter::new(Cursor::new(Vec::new()))
        .finish()
        .unwrap();
    let kind = b"application/vnd.oasis.opendocument.spreadsheet";
    let typed = with_part(empty.into_inner(), "mimetype", kind);
    with_part(typed, "content.xml", b"<document-content/>")
}

/// Passes the XML of each part through `edit`.
pub fn with_edit(book: Vec<u8>, edit: impl Fn(String) -> String) -> Vec<u8> {
    let mut old = zip::ZipArchive::new(Cursor::new(book)).unwrap();
    let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..old.len() {
        let mut part = old.by_index(index).unwrap();
        let name = String::from_utf8_lossy(part.name_raw()).into_owned();
        let xml = edit(std::io::read_to_string(&mut part).unwrap());
        new.start_file(name, SimpleFileOptions::DEFAULT).unwrap();
        new.write_all(xml.as_bytes()).unwrap();
    }
    new.finish().unwrap().into_inner()
}

/// Adds a database connection.
pub fn with_connection(book: Vec<u8>, connection: &str) -> Vec<u8> {
    let last = r#"Target="styles.xml"/>"#;
    let link = r#"<Relationship Id="db" Target="connections.xml" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/connections"/>"#;
    let linked = with_edit(book, |xml| xml.replace(last, &format!("{last}{link}")));
    let xml = format!(
        r#"<connections><connection id="1" name="Ledger" type="1"><dbPr connection="{connection}"/></connection></connections>"#
    );
    with_part(linked, "xl/connections.xml", xml.as_bytes())
}

/// Each entry of a comparison that follows from no other, in a few words, with what a save would have done.
pub fn changes_between(folder: &std::path::Path, old: &str, new: &str) -> Vec<String> {
    let mut compare = super::xldiff(folder);
    let ran = compare
        .args(["compare", old, new, "--format=json"])
        .output()
        .unwrap();
    let diff: serde_json::Value = serde_json::from_slice(&ran.stdout).unwrap();
    let entries = diff["diff_json"].as_array().unwrap().iter();
    let brief = |entry: &serde_json::Value| {
        let place = entry["cell"].as_str().or(entry["range"].as_str());
        let words = [entry["category"].as_str(), entry["action"].as_str(), place];
        Vec::from_iter(words.into_iter().flatten()).join(" ")
    };
    let own = entries.filter(|it| it["part_of"].is_null() || it["part_of"] == "save");
    own.map(brief).collect()
}
