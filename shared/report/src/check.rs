//! A check's findings, for a terminal and as SARIF 2.1.0.

use std::collections::BTreeSet;
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use xldiff_check::{Check, Finding, Severity};
use xldiff_formula::Prefix;

use crate::text::{FAINT, OLD, PLACE, RISK, paint};
use crate::wording::counted;
use crate::{printable, write_json};

pub(crate) const URI_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

fn place(finding: &Finding) -> Option<String> {
    Some(format!(
        "{}{}",
        Prefix::sheet(finding.sheet.as_ref()?),
        finding.range?
    ))
}

pub(crate) fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

pub fn write_check(check: &Check, color: bool, out: &mut dyn Write) -> io::Result<()> {
    for finding in &check.findings {
        let style = if finding.severity == Severity::Error {
            OLD.bold()
        } else {
            RISK
        };
        let place = paint(
            color,
            PLACE,
            place(finding).as_deref().unwrap_or("contract"),
        );
        let rule = paint(color, FAINT, &format!("[{}]", finding.rule.about().0));
        writeln!(
            out,
            "{place}: {}: {} {rule}",
            paint(color, style, level(finding.severity)),
            printable(&finding.message)
        )?;
    }
    let gap = if check.findings.is_empty() { "" } else { "\n" };
    writeln!(out, "{gap}{}", conclusion(check))
}

pub(crate) fn conclusion(check: &Check) -> String {
    let mut text = match check.findings.len() {
        0 if check.in_baseline > 0 => "No new findings.".to_owned(),
        0 => "No findings.".to_owned(),
        count => format!("{}.", counted(count, "finding")),
    };
    if check.rows_tested > 0 {
        text += &format!(
            " The contract tested {}.",
            counted(check.rows_tested, "row")
        );
    }
    if check.in_baseline > 0 {
        text += &format!(" Already in the baseline: {}.", check.in_baseline);
    }
    text
}

/// `path` is the workbook's, from the root of its repo. A workbook has no lines, and code scanning
/// needs one, so each result is on line 1 and names its cells.
pub fn write_sarif(check: &Check, path: &str, out: &mut dyn Write) -> io::Result<()> {
    let uri = uri(path);
    let rules: BTreeSet<_> = check
        .findings
        .iter()
        .map(|finding| finding.rule.about())
        .collect();
    let rules: Vec<_> = rules
        .iter()
        .map(|(id, text)| json!({"id": id, "shortDescription": {"text": text}}))
        .collect();
    let result = |finding: &Finding| {
        let (rule, place) = (finding.rule.about().0, place(finding));
        let text = place.as_ref().map_or(finding.message.clone(), |place| {
            format!("{place}: {}", finding.message)
        });
        let logical: Vec<_> = place
            .iter()
            .map(|place| json!({"fullyQualifiedName": place}))
            .collect();
        json!({
            "ruleId": rule,
            "level": level(finding.severity),
            "message": {"text": sarif_text(&text)},
            "locations": [{
                "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}},
                "logicalLocations": logical,
            }],
            "partialFingerprints": {"primaryLocationLineHash": xldiff_snapshot::sha256(format!("{rule} {text}").as_bytes())},
        })
    };
    write_json(
        &sarif_log(path, rules, check.findings.iter().map(result).collect()),
        out,
    )
}

fn uri(path: &str) -> String {
    let path = path.replace('\\', "/");
    utf8_percent_encode(
        path.trim_start_matches("./").trim_end_matches('/'),
        URI_PATH,
    )
    .to_string()
}

/// An upload to code scanning replaces the last one with its id, so the id names what was checked.
pub(crate) fn sarif_log(checked: &str, rules: Vec<Value>, results: Vec<Value>) -> Value {
    let run = json!({
        "tool": {"driver": {"name": "xldiff", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
        "automationDetails": {"id": format!("xldiff/{}/", uri(checked))},
        "results": results,
    });
    json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
}

/// Brackets would make a link, and braces a placeholder (SARIF 3.11.5, 3.11.6).
pub(crate) fn sarif_text(text: &str) -> String {
    let text = text.replace('[', "\\[").replace(']', "\\]");
    text.replace('{', "{{").replace('}', "}}")
}
