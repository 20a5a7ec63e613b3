//! A small file that claims or expands to something huge is refused by a limit's name, within
//! 512 MB and 5 seconds. They are seconds of the processor, so a busy machine makes no difference.

use std::io::{Cursor, Write};
use std::process::Command;

use zip::write::SimpleFileOptions;

use crate::Server;
use crate::extract::complaint;
use crate::support::*;

fn with_xml(before: &str, xml: &str) -> Vec<u8> {
    with_edit(book(1), |part| {
        part.replace(before, &format!("{xml}{before}"))
    })
}

/// One string of 32,000 characters in 60,000 cells would flatten to 2 GB.
fn one_string_everywhere() -> Vec<u8> {
    let short = workbook(|sheet| {
        sheet.write_column(0, 0, vec!["short"; 60_000]).unwrap();
    });
    with_edit(short, |xml| {
        xml.replace(">short<", &format!(">{}<", "x".repeat(32_000)))
    })
}

/// Adds parts of so many megabytes of spaces.
fn with_parts(parts: impl IntoIterator<Item = (String, usize)>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new_append(Cursor::new(book(1))).unwrap();
    for (name, megabytes) in parts {
        let method = match megabytes {
            0 => zip::CompressionMethod::Stored,
            _ => zip::CompressionMethod::Deflated,
        };
        zip.start_file(name, SimpleFileOptions::DEFAULT.compression_method(method))
            .unwrap();
        for _ in 0..megabytes {
            zip.write_all(&vec![b' '; 1 << 20]).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn each_is_refused_within_512_mb_and_5_seconds() {
    let in_sheet = |xml: &str| with_xml("</worksheet>", xml);
    let in_cell = |xml: &str| with_xml("</sheetData>", &format!("<row>{xml}</row>"));
    let (ranges, rules) = ("A1 ".repeat(20_000), "<cfRule/>".repeat(20_000));
    let archive = [("manifest.json", 0), ("workbook/structure.txt", 600)];
    let bombs = [
        (
            "inflation ratio",
            with_parts([("xl/a.xml".to_owned(), 100)]),
        ),
        (
            "archive limit",
            with_parts(archive.map(|(name, size)| (name.to_owned(), size))),
        ),
        (
            "zip entries",
            with_parts((0..50_000).map(|n| (n.to_string(), 0))),
        ),
        ("duplicate", with_parts([("XL/Workbook.xml".to_owned(), 0)])),
        (
            "DOCTYPE",
            with_xml("<worksheet ", "<!DOCTYPE a [<!ENTITY b 'c'>]>"),
        ),
        ("snapshot size", one_string_everywhere()),
        ("XML depth", in_sheet(&"<a>".repeat(100_000))),
        (
            "XML density",
            with_xml("</cellXfs>", &"<xf/>".repeat(5_000_000)),
        ),
        (
            "string length",
            in_cell(&format!(
                r#"<c t="str"><v>{}</v></c>"#,
                "a".repeat(40 << 20)
            )),
        ),
        (
            "formula length",
            in_cell(&format!("<c><f>{}</f></c>", "(".repeat(1_000_000))),
        ),
        (
            "content outside cells",
            in_sheet(&format!(
                r#"<conditionalFormatting sqref="{ranges}">{rules}</conditionalFormatting>"#
            )),
        ),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (limit, bomb) in bombs {
        std::fs::write(folder.path().join("in.xlsx"), bomb).unwrap();
        let capped = r#"ulimit -d 500000 && ulimit -t 5 && exec "$0" flatten in.xlsx -o out"#;
        let mut flatten = Command::new("sh");
        flatten.args(["-c", capped, env!("CARGO_BIN_EXE_xldiff")]);
        flatten
            .env_remove("XLDIFF_SERVER")
            .env("RAYON_NUM_THREADS", "4");
        assert_has(&complaint(flatten.current_dir(&folder)), limit);
    }
}

#[test]
fn a_job_fails_by_the_limit_and_not_by_its_memory_cap() {
    let server = Server::with(&[("MAX_JOB_MEMORY_BYTES", "512000000")]);
    let error = server.failure("flatten", file("file", "a.xlsx", one_string_everywhere()));
    assert_has(&error, "snapshot size limit");
}
