//! A small file that claims or expands to something huge is refused with the limit's name.

use crate::support::sample::{self, SHEET, WORKBOOK};
use crate::support::xlsb::{self, token};
use crate::support::{Parts, compound_file, refusal, vba};

#[track_caller]
fn assert_refused(parts: Parts, reason: &str) {
    let message = refusal(parts.zip());
    assert!(
        message.contains(reason),
        "{message} should mention {reason}"
    );
}

fn with_cells(cells: &str) -> Parts {
    sample::plain().with(
        SHEET,
        format!("<worksheet><sheetData>{cells}</sheetData></worksheet>"),
    )
}

fn with_extra(xml: &str) -> Parts {
    sample::plain().edit(SHEET, "</worksheet>", &format!("{xml}</worksheet>"))
}

/// The zip, with the directory claiming this inflated size for each of its last `parts`.
fn claiming(size: u32, parts: usize) -> Vec<u8> {
    let mut bytes = sample::plain().zip();
    let entries = (0..bytes.len())
        .rev()
        .filter(|&at| bytes[at..].starts_with(b"PK\x01\x02"));
    for entry in Vec::from_iter(entries.take(parts)) {
        bytes[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
    }
    bytes
}

#[test]
fn sizes_in_the_zip_directory() {
    assert!(refusal(claiming(0xF000_0000, 3)).contains("limit on inflated size"));
    assert!(refusal(claiming(100 << 20, 1)).contains("limit on inflation ratio"));
    assert!(refusal(claiming(10, 1)).contains("larger than the inflated size"));
}

#[test]
fn zip_entries() {
    let mut parts = sample::plain();
    parts
        .0
        .extend((0..50_000).map(|number| (number.to_string(), Vec::new())));
    let message = refusal(parts.zip_with(zip::CompressionMethod::STORE));
    assert!(message.contains("limit on zip entries"), "{message}");
}

#[test]
fn duplicate_entries() {
    assert_refused(
        sample::plain().with("XL/Workbook.xml", "<workbook/>"),
        "duplicate",
    );
    let mut bytes = sample::plain().with("xl/workbooX.xml", "<workbook/>").zip();
    while let Some(at) = bytes.windows(8).position(|window| window == b"workbooX") {
        bytes[at + 7] = b'k';
    }
    assert!(refusal(bytes).contains("duplicate"));
}

#[test]
fn a_doctype_in_any_part_that_is_read() {
    for part in [
        WORKBOOK,
        SHEET,
        "xl/sharedStrings.xml",
        "xl/styles.xml",
        "xl/charts/chart1.xml",
    ] {
        assert_refused(
            sample::furnished().edit(part, "?>", "?><!DOCTYPE a [<!ENTITY b 'c'>]>"),
            "DOCTYPE",
        );
    }
}

#[test]
fn xml_depth_and_size() {
    assert_refused(
        with_extra(&("<a>".repeat(200) + &"</a>".repeat(200))),
        "limit on XML depth",
    );
    assert_refused(
        with_extra(&r#"<a b="" c="" d=""/>"#.repeat(500_001)),
        "limit on XML size",
    );
}

#[test]
fn much_xml_from_few_bytes() {
    let styles = |count| {
        sample::plain().edit(
            "xl/styles.xml",
            "</cellXfs>",
            &("<xf/>".repeat(count) + "</cellXfs>"),
        )
    };
    assert_refused(styles(1_000_000), "limit on XML density");
    assert_refused(styles(300_000), "limit on styles");
}

#[test]
fn string_and_formula_length() {
    let long = "1+".repeat(600_000);
    assert_refused(
        with_cells(&format!("<row><c><f>{}1</f></c></row>", &long[..200_000])),
        "limit on formula length",
    );
    let text = format!(r#"<row><c t="inlineStr"><is><t>{long}</t></is></c></row>"#);
    assert_refused(with_cells(&text), "limit on string length");
}

#[test]
fn a_deeply_nested_formula_is_read() {
    let formula = "(".repeat(30_000) + "1" + &")".repeat(30_000);
    let snapshot = with_cells(&format!("<row><c><f>{formula}</f></c></row>")).snapshot();
    assert!(crate::support::text(&snapshot, "formulas.txt").contains(&formula));
}

#[test]
fn one_long_string_in_every_cell() {
    let row = format!("<row>{}</row>", r#"<c t="s"><v>0</v></c>"#.repeat(100));
    let strings = format!("<sst><si><t>{}</t></si></sst>", "a".repeat(32_000));
    assert_refused(
        with_cells(&row.repeat(200)).with("xl/sharedStrings.xml", strings),
        "snapshot size",
    );
}

#[test]
fn sheets_and_parts_named_many_times() {
    let listed = |count| r#"<sheet name="A" sheetId="2" r:id="rId1"/>"#.repeat(count) + "</sheets>";
    assert_refused(
        sample::plain().edit(WORKBOOK, "</sheets>", &listed(10_000)),
        "limit on sheets",
    );
    let padded = with_extra(&format!("<!--{}-->", " ".repeat(1 << 20)));
    assert_refused(
        padded.edit(WORKBOOK, "</sheets>", &listed(100)),
        "limit on rereading",
    );
}

#[test]
fn many_rules_over_many_ranges() {
    let (ranges, rules) = ("A1 ".repeat(20_000), "<cfRule/>".repeat(20_000));
    let block =
        format!(r#"<conditionalFormatting sqref="{ranges}">{rules}</conditionalFormatting>"#);
    assert_refused(with_extra(&block), "limit on content outside cells");
}

#[test]
fn vba_that_expands_without_end() {
    let full_chunk = [0x03, 0xB0, 0b10, b'a', 0xFC, 0x0F];
    let mut project = vba::Project::with_code(b"");
    project.modules[0].1 = [vec![1], full_chunk.repeat(20_000)].concat();
    assert_refused(
        sample::plain().with_vba(project.bytes()),
        "limit on VBA size",
    );
}

#[test]
fn password_hashing_without_end() {
    let info = r#"<encryption><encryptedKey spinCount="4000000000" keyBits="128" cipherAlgorithm="AES" cipherChaining="ChainingModeCBC" hashAlgorithm="SHA1"/></encryption>"#;
    let info = [&[4, 0, 4, 0, 0x40, 0, 0, 0], info.as_bytes()].concat();
    let file = compound_file(&[("EncryptionInfo", &info), ("EncryptedPackage", &[0; 24])]);
    assert!(refusal(file).contains("limit on password hashing"));
}

#[test]
fn binary_records_and_formulas() {
    assert_refused(
        xlsb::workbook(vec![6, 0xFF, 0xFF, 0xFF, 0x7F], &[]),
        "limit on xlsb record size",
    );
    let cell = |column| {
        let names = vec![token::name(1); 200];
        let tokens = [vec![token::int(column)], names, vec![token::call(4, 201)]].concat();
        xlsb::calculated(column.into(), 0.0, xlsb::formula(&tokens, &[]))
    };
    let sheet = xlsb::sheet(&Vec::from_iter((0..1500).map(cell)), &[]);
    let name = xlsb::defined_name(0, &"n".repeat(255), &[token::int(1)]);
    assert_refused(
        xlsb::workbook(sheet, &[name]),
        "limit on xlsb formula expansion",
    );
}

/// Runs two of the tests above again, in a process with those caps. They are seconds of the processor,
/// so a busy machine makes no difference.
#[cfg(target_os = "linux")]
#[test]
fn vba_and_xlsb_are_refused_within_512_mb_and_5_seconds() {
    let capped = r#"ulimit -d 500000 && ulimit -t 5 && exec "$0" --exact "limits::$1""#;
    for test in [
        "vba_that_expands_without_end",
        "binary_records_and_formulas",
    ] {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", capped]).env("RAYON_NUM_THREADS", "4");
        let ran = shell.arg(std::env::current_exe().unwrap()).arg(test);
        let ran = ran.output().unwrap();
        let said = String::from_utf8_lossy(&ran.stdout);
        assert!(said.contains("ok. 1 passed"), "{test}: {ran:?}");
    }
}
