//! CSV, and the exports that are only called `.xls`.

use xldiff_snapshot::Snapshot;
use xldiff_workbook::{ReadError, ReadOptions};

use crate::support::{text, texts, utf16};

fn read(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Snapshot, ReadError> {
    let options = ReadOptions {
        filename: name.to_owned(),
        ..ReadOptions::default()
    };
    xldiff_workbook::read(bytes.into(), &options)
}

/// As `A1 content`, with `(text)` after text that looks like something else.
fn cells(snapshot: &Snapshot) -> Vec<String> {
    let plain = |line: &str| {
        line.split("\tdate")
            .next()
            .unwrap()
            .replace("\ttext", " (text)")
            .replace('\t', " ")
    };
    text(snapshot, "values_hardcoded.txt")
        .lines()
        .map(plain)
        .collect()
}

fn refusal(name: &str, bytes: &str) -> String {
    read(name, bytes).map(drop).unwrap_err().to_string()
}

#[test]
fn each_way_that_excel_saves_a_table_gives_the_same_cells() {
    let clean = read(
        "a.csv",
        "Café,Amount,Due\n\"Tea, green\",1250.5,2026-01-31\n\nCups,-3,2026-02-01\n",
    )
    .unwrap();
    assert_eq!(
        cells(&clean).join("|"),
        "A1 Café|B1 Amount|C1 Due|A2 Tea, green|B2 1250.5|C2 2026-01-31|A4 Cups|B4 -3|C4 2026-02-01"
    );
    let saved: [(&str, Vec<u8>); 5] = [
        ("us.csv", "\u{feff}Café,Amount,Due\r\n\"Tea, green\",\"1,250.50\",1/31/2026\r\n,,\r\nCups,(3),2/1/2026\r\n".into()),
        ("de.CSV", b"Caf\xe9;Amount;Due\r\nTea, green;1.250,50;31.01.2026\r\n;;\r\nCups;3-;01.02.2026\r\n".into()),
        ("mac.csv", "sep=|\rCafé|Amount|Due\rTea, green|1 250,5|31/01/26\r\rCups|-3|01/02/26".into()),
        ("unicode.txt", utf16("\u{feff}Café\tAmount\tDue\r\nTea, green\t1250.5\t31-Jan-26\r\n\r\nCups\t-3\t1-Feb-26\r\n")),
        ("export.xls", "Café\tAmount\tDue\nTea, green\t1'250.50\t2026/01/31\n\nCups\t-3\t2026/02/01\n\x1a".into()),
    ];
    for (name, bytes) in saved {
        assert_eq!(texts(&read(name, bytes).unwrap()), texts(&clean), "{name}");
    }
}

#[test]
fn codes_and_formulas_stay_text_and_units_stay_visible() {
    let snapshot = read(
        "a.csv",
        "007,=\"12\",4111111111111112,=1+1,12E3,+442071234567,1.2.3,27%,$5,TRUE",
    )
    .unwrap();
    let shown = cells(&snapshot).join("|").replace(" (text)", "");
    assert_eq!(
        shown,
        "A1 007|B1 12|C1 4111111111111112|D1 =1+1|E1 12E3|F1 +442071234567|G1 1.2.3|H1 0.27|I1 5|J1 TRUE"
    );
    let kinds = snapshot.sheets[0]
        .cells
        .iter()
        .map(|it| it.value.text().is_some());
    assert_eq!(kinds.take_while(|&is_text| is_text).count(), 7);
    assert!(text(&snapshot, "cell_formats.txt").contains("\"$\""));
}

#[test]
fn a_last_zero_counts_among_versions_and_accounts_and_not_among_amounts() {
    let snapshot = read(
        "a.csv",
        "Account,Build,Account balance\n1000.10,3.10,7.50\n1000.2,4.0.2,8\n",
    )
    .unwrap();
    assert_eq!(
        cells(&snapshot)[3..6],
        ["A2 1000.10 (text)", "B2 3.10 (text)", "C2 7.5"]
    );
}

#[test]
fn a_value_with_two_readings_follows_its_column_or_stays_text_with_a_warning() {
    let told = read("a.csv", "1.250;01/02/2026\n2,5;13/02/2026\n").unwrap();
    assert_eq!(cells(&told)[..2], ["A1 1250", "B1 2026-02-01"]);
    assert!(told.warnings.is_empty());
    let untold = read("a.csv", "1.250;01/02/2026\n2.500;x\n").unwrap();
    assert_eq!(cells(&untold)[..2], ["A1 1.250 (text)", "B1 01/02/2026"]);
    assert!(
        untold.warnings[0].starts_with("A1 holds 1.250")
            && untold.warnings[0].contains("all 2 such")
    );
    assert!(untold.warnings[1].contains("which of its numbers is the month"));
}

#[test]
fn broken_or_oversized_text_is_refused_with_the_cause() {
    assert!(refusal("a.csv", "a,b\n1,\"two\n3,4\n").contains("row 2 is never closed"));
    assert_eq!(
        cells(&read("a.csv", "a,5\" nail").unwrap())[1],
        "B1 5\" nail"
    );
    assert!(refusal("a.csv", &format!("{}x", ",".repeat(20_000))).contains("limit on columns"));
    assert!(refusal("a.csv", &format!("{}x", "\n".repeat(1 << 20))).contains("limit on rows"));
    assert!(refusal("a.csv", "<!doctype html><p>Sign in").contains("HTML page"));
    assert!(refusal("a.xlsx", "a,b\n").contains("ends in .csv"));
}

#[test]
fn an_html_export_is_laid_out_as_in_excel() {
    let page = r#"<html><head><title>Export</title><style>td { color: red }</style></head>
        <h1>Trial balance</h1>
        <table><tr><th rowspan=2>Account<th colspan=2>2026<tr><th>Debit<th>Credit
        <tr><td style='mso-number-format:"\@"'>4000</td><td x:num="1250.504">1,250.50</td><td>&nbsp;</td></tr>
        <tr><td><a href="http://127.0.0.1:9/x">R&amp;D<br>costs</a><td x:fmla="=B4*2" x:num=2501>2,501<td>(7.5)
        </table>Printed today"#;
    let snapshot = read("ledger.xls", page).unwrap();
    assert_eq!(
        cells(&snapshot).join("|"),
        "A1 Trial balance|A2 Account|B2 2026|B3 Debit|C3 Credit|A4 4000 (text)|B4 1250.504|A5 R&D\\ncosts|C5 -7.5|A6 Printed today"
    );
    assert_eq!(text(&snapshot, "formulas.txt"), "B5\t=B4*2\n");
    assert_eq!(text(&snapshot, "merged_ranges.txt"), "A2:A3\nB2:C2\n");
    assert!(text(&snapshot, "hyperlinks.txt").contains("127.0.0.1:9/x"));
    assert_ne!(
        texts(&read("ledger.xls", page.replace("red", "blue")).unwrap()),
        texts(&snapshot)
    );
}

#[test]
fn a_page_that_is_no_export_is_refused() {
    assert!(refusal("a.xls", "<table><td><input type=password>").contains("asks for a password"));
    assert!(refusal("a.xls", "<html><frameset>").contains("in other files"));
    assert!(refusal("a.xls", "<html>Not found").contains("no table"));
    assert!(
        refusal("a.xls", "<table><td rowspan=60000 colspan=16000>")
            .contains("limit on merged cells")
    );
}

#[test]
fn xml_spreadsheet_2003_is_read_and_nothing_that_it_links_to_is_fetched() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = format!("http://{}/", listener.local_addr().unwrap());
    let xml = format!(
        r#"<?xml version="1.0"?><?mso-application progid="Excel.Sheet"?>
        <Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
        <Worksheet ss:Name="Ledger"><Table><Row><Cell ss:HRef="{address}"><Data ss:Type="String">Rent</Data></Cell>
        <Cell ss:Index="3"><Data ss:Type="Number">1250.5</Data></Cell>
        <Cell ss:Formula="=RC[-1]*2"><Data ss:Type="Number">2501</Data></Cell>
        <Cell ss:Formula="=WEBSERVICE(&quot;{address}&quot;)"/></Row></Table></Worksheet></Workbook>"#
    );
    let snapshot = read("ledger.xls", xml.clone()).unwrap();
    assert_eq!(cells(&snapshot), ["A1 Rent", "C1 1250.5"]);
    assert!(text(&snapshot, "Ledger.formulas.txt").starts_with("D1\t=C1*2\n"));
    read(
        "page.xls",
        format!("<link rel=stylesheet href={address}><table><td><img src={address}>1"),
    )
    .unwrap();
    assert!(listener.accept().is_err());
    assert!(
        refusal("a.xls", &xml.replace("<Workbook", "<!DOCTYPE x><Workbook")).contains("DOCTYPE")
    );
}
