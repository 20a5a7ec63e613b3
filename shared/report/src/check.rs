//! A check's findings, for a terminal and as SARIF 2.1.0.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use xldiff_check::{Check, Finding, Severity};
use xldiff_formula::Prefix;

use crate::text::{FAINT, OLD, PLACE, RISK, paint};
use crate::wording::{counted, shortened};
use crate::{printable, write_json};

pub(crate) const URI_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub(crate) fn place(finding: &Finding) -> Option<String> {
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
        Severity::Note => "note",
    }
}

/// So many notes of one rule are shown in a terminal.
const MOST_NOTES: usize = 3;
/// Code scanning refuses a run with more.
pub(crate) const MOST_SARIF_RESULTS: usize = 25_000;
const LONGEST_FORMULA: usize = 200;

/// Gives the lines under a finding: its label and formula, the one that would fit, and what that would do.
pub(crate) fn details(finding: &Finding) -> Vec<String> {
    let context = &finding.context;
    let formula = |text: &String| shortened(text, LONGEST_FORMULA).to_string();
    let own = context
        .label
        .iter()
        .cloned()
        .chain(context.formula.iter().map(formula))
        .reduce(|label, formula| format!("{label}: {formula}"));
    let expected = context
        .expected
        .iter()
        .map(|it| format!("This would fit: {}", formula(it)));
    let effects = context.effects.iter().map(|effect| {
        let place = format!("{}{}", Prefix::sheet(&effect.sheet), effect.cell);
        let name = effect
            .label
            .as_ref()
            .map_or(place.clone(), |label| format!("{label} ({place})"));
        format!(
            "With it, {name} goes {} → {}",
            effect.shown[0].trim(),
            effect.shown[1].trim()
        )
    });
    own.into_iter().chain(expected).chain(effects).collect()
}

pub fn write_check(check: &Check, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut notes = BTreeMap::new();
    for finding in &check.findings {
        let count = notes.entry(finding.rule).or_insert(0);
        *count += usize::from(!finding.fails());
        if !finding.fails() && *count > MOST_NOTES {
            continue;
        }
        let style = match finding.severity {
            Severity::Error => OLD.bold(),
            Severity::Warning => RISK,
            Severity::Note => FAINT,
        };
        let place = paint(
            color,
            PLACE,
            place(finding).as_deref().unwrap_or("contract"),
        );
        let rule = paint(color, FAINT, &format!("[{}]", finding.rule.about().0));
        let level = paint(color, style, level(finding.severity));
        writeln!(
            out,
            "{place}: {level}: {} {rule}",
            printable(&finding.message)
        )?;
        for line in details(finding) {
            writeln!(out, "    {}", printable(&line))?;
        }
        if let Some(id) = finding.context.id.as_ref().filter(|_| finding.fails()) {
            writeln!(out, "    {}", paint(color, FAINT, &format!("id: {id}")))?;
        }
    }
    for (rule, count) in notes.into_iter().filter(|it| it.1 > MOST_NOTES) {
        writeln!(
            out,
            "{} of {} not shown; --format json lists all.",
            counted(count - MOST_NOTES, "more note"),
            rule.about().0
        )?;
    }
    let gap = if check.findings.is_empty() { "" } else { "\n" };
    writeln!(out, "{gap}{}", conclusion(check))
}

pub(crate) fn conclusion(check: &Check) -> String {
    let failing = check.findings.iter().filter(|it| it.fails()).count();
    let mut text = match failing {
        0 if check.in_baseline > 0 => "No new findings.".to_owned(),
        0 => "No findings.".to_owned(),
        count => format!("{}.", counted(count, "finding")),
    };
    if let notes @ 1.. = check.findings.len() - failing {
        text += &format!(" Worth a look: {}.", counted(notes, "note"));
    }
    if check.accepted > 0 {
        text += &format!(" Accepted in the settings: {}.", check.accepted);
    }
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
            "message": {"text": sarif_text(&[vec![text.clone()], details(finding)].concat().join("\n"))},
            "locations": [{
                "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}},
                "logicalLocations": logical,
            }],
            "partialFingerprints": {"primaryLocationLineHash": xldiff_snapshot::sha256(format!("{rule} {text}").as_bytes())},
        })
    };
    write_json(
        &sarif_log(
            path,
            rules,
            check
                .findings
                .iter()
                .take(MOST_SARIF_RESULTS)
                .map(result)
                .collect(),
        ),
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
pub(crate) fn sarif_log(checked: &str, rules: Vec<Value>, mut results: Vec<Value>) -> Value {
    results.sort_by_key(|it| ["error", "warning"].map(|level| it["level"] != level));
    results.truncate(MOST_SARIF_RESULTS);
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
